"""Keeping two runs out of one output."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tripforge.errors import InputError
from tripforge.hashing import OWN_PREFIX
from tripforge.writing import naming_full_disk

LOCK_FILE = f"{OWN_PREFIX}-lock"


@contextmanager
def locked(lock_file: Path, output: Path, wait_seconds: float = 0) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file, timeout=wait_seconds)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing to {output}. Wait for it, or choose another folder.") from None
    try:
        with naming_full_disk(output):
            yield
    finally:
        if os.name == "posix":
            lock_file.unlink(missing_ok=True)
        lock.release()
