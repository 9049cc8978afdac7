"""Repairing queries: by rule first, by model second, and only where the audit then passes."""
