"""Deciding findings by hand: on a local page, in a sheet, or in ChinaTravel's adjudication file."""
