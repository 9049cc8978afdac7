"""`python -m tripforge_cli` is the `tripforge` command."""

from tripforge_cli.main import main

if __name__ == "__main__":
    main()
