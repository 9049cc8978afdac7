"""Comparing what a text was read to say with its record, its programs and its source."""
