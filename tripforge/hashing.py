"""Digests of files and values, and random streams that depend on a key alone."""

import hashlib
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
    relative = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in relative if _CLUTTER.isdisjoint(path.parts) and path.suffix != ".pyc")


def tree_fingerprint(root: Path) -> str:
    """What `find . -type f | LC_ALL=C sort | xargs sha256sum | sha256sum` prints inside `root`."""
    listing = "".join(f"{file_sha256(root / name)}  ./{name}\n" for name in tree_files(root))
    return hashlib.sha256(listing.encode()).hexdigest()
