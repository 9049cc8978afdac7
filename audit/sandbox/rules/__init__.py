"""The rules for one language. Each module has a `check(database)` that yields faults, and is found by being here."""
