"""Checks that turn data into findings, and the reports that show them."""
