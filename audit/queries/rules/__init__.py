"""The rules on a record's programs. Each module has its codes and `check(subject)`, and is run because it is here."""
