"""Canonical sandboxes, checksummed releases and the two hubs."""
