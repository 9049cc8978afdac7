"""Trying a split on agents: tools, agents and resumable runs."""
