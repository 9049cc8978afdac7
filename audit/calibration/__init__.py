"""Measuring the audit on planted faults."""
