"""The kinds of the catalog, one module a family. Each module lists its own in `KINDS`."""
