"""Tool calls from short-lived processes, whose cursor waits in a file."""

import sys
from pathlib import Path

import msgspec

from trials.toolbox import Arguments
from trials.tools.session import Cursor, Result, SandboxTools
from trials.tools.splits import Splits
from tripforge.hashing import digest
from tripforge.sandbox import Sandbox
from tripforge.sandbox.locate import data_home
from tripforge.version import VERSION
from tripforge.writing import write_bytes


def call_as(client: str, sandbox: Sandbox, name: str, arguments: Arguments, splits: Splits | None = None) -> Result:
    """Call a tool with the cursor that this client last left on this sandbox."""
    file: Path = data_home() / "cursors" / f"{digest(VERSION, str(sandbox.root.resolve()), client)[:32]}.json"
    try:
        cursor = msgspec.json.decode(file.read_bytes(), type=Cursor)
    except (OSError, msgspec.DecodeError):
        cursor = Cursor()
    result = SandboxTools(sandbox, splits, cursor=cursor).call(name, arguments)
    try:
        write_bytes(file, msgspec.json.encode(cursor))
    except OSError as error:
        print(f"next_page will not follow this result: {error}. Set TRIPFORGE_HOME.", file=sys.stderr)
    return result
