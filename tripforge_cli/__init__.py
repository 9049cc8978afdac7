"""The `tripforge` command."""
