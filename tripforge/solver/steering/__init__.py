"""Edits that pull a draft towards a query's requirements."""
