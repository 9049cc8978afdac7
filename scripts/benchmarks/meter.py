"""`python meter.py COST.json COMMAND...` runs a command and writes what its whole process tree used.

It is a small process of its own because on Linux a child's peak memory starts at its parent's.
"""

import ctypes
import json
import os
import resource
import sys
import time
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def main(cost_file: str, *command: str) -> int:
    linux = sys.platform == "linux"
    if linux:  # adopt the workers that the command does not wait for, so that they count too
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(command[0], command, os.environ), 0)
    wall = time.perf_counter() - start
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = usage.ru_maxrss / (2**10 if linux else 2**20)
    cost = {"cpu": usage.ru_utime + usage.ru_stime, "wall": wall, "megabytes": megabytes}
    Path(cost_file).write_text(json.dumps(cost), encoding="utf-8")
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
