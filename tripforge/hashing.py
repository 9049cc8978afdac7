"""Digests of files and values, and random streams that depend on a key alone."""

import hashlib
import os
from pathlib import Path
from random import Random

import msgspec

OWN_PREFIX = ".tripforge"  # begins the name of each ledger, lock and half-written file of ours
_CLUTTER = {".DS_Store", "__pycache__", "Thumbs.db", "desktop.ini", "lost+found"}


def digest(*values: object) -> str:
    """The SHA-256 of JSON-like values, whatever the order of their keys and sets."""
    return hashlib.sha256(msgspec.json.encode(values, order="deterministic")).hexdigest()


def keyed_random(*key: object) -> Random:
    """A private random stream. Neighbouring keys give unrelated streams."""
    return Random(int(digest(*key)[:16], 16))


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _is_content(name: str) -> bool:
    return name not in _CLUTTER and not name.startswith(OWN_PREFIX) and not name.endswith(".pyc")


def visible_names(folder: Path) -> list[str]:
    """A folder's entries without hidden ones and the clutter that systems leave; none if there is no such folder."""
    names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208 (much quicker than Path objects)
    return [name for name in names if not name.startswith(".") and name not in _CLUTTER]


def tree_files(root: Path) -> list[str]:
    """Every file under `root` as a sorted relative POSIX path, without system clutter and our own bookkeeping."""
    found = []
    for folder, folders, names in os.walk(root):
        folders[:] = filter(_is_content, folders)
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        found += [prefix + name for name in names if _is_content(name)]
    return sorted(found)


def tree_fingerprint(root: Path) -> str:
    """What `find . -type f | LC_ALL=C sort | xargs sha256sum | sha256sum` prints inside `root`."""
    listing = "".join(f"{file_sha256(root / name)}  ./{name}\n" for name in tree_files(root))
    return hashlib.sha256(listing.encode()).hexdigest()
