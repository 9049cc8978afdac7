"""Digests of files and values, and random streams that depend on a key alone."""

import hashlib
import os
from pathlib import Path
from random import Random

import msgspec

_CLUTTER = {".DS_Store", "__pycache__", "Thumbs.db"}


def digest(*values: object) -> str:
    """The SHA-256 of JSON-like values, whatever the order of their keys and sets."""
    return hashlib.sha256(msgspec.json.encode(values, order="deterministic")).hexdigest()


def keyed_random(*key: object) -> Random:
    """A private random stream. Neighbouring keys give unrelated streams."""
    return Random(int(digest(*key)[:16], 16))


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def tree_files(root: Path) -> list[str]:
    """Every file under `root` as a sorted relative POSIX path, without the clutter that systems leave."""
    found = []
    for folder, folders, names in os.walk(root):
        folders[:] = set(folders) - _CLUTTER
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        found += [prefix + name for name in names if name not in _CLUTTER and not name.endswith(".pyc")]
    return sorted(found)


def tree_fingerprint(root: Path) -> str:
    """What `find . -type f | LC_ALL=C sort | xargs sha256sum | sha256sum` prints inside `root`."""
    listing = "".join(f"{file_sha256(root / name)}  ./{name}\n" for name in tree_files(root))
    return hashlib.sha256(listing.encode()).hexdigest()
