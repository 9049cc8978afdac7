"""Where the `tripforge` command starts. It imports nothing before it can answer Ctrl-C."""

import sys

_INTERRUPTED = 130


def start() -> None:
    try:
        from tripforge_cli.main import main

        main()
    except KeyboardInterrupt:
        pass
    except SystemExit as stop:
        if stop.code != _INTERRUPTED:
            raise
    print("Interrupted. Repeat the command to go on.", file=sys.stderr)
    sys.exit(_INTERRUPTED)


if __name__ == "__main__":
    start()
