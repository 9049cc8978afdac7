"""`python -m tripforge` is the `tripforge` command."""

from tripforge_cli.__main__ import start

if __name__ == "__main__":
    start()
