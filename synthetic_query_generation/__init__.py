"""Trips to seed plans to constraints to records."""
