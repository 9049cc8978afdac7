"""The text rules. Each module has its codes and `check(reading)`, and is run because it is here."""
