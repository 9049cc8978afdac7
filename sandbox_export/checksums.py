"""Checksum lists in the format of `sha256sum`, and the paths that they may hold."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from tripforge.errors import TripforgeError
from tripforge.hashing import file_sha256, tree_files

SUMS_FILE = "SHA256SUMS"

Sums = Mapping[str, str]  # relative POSIX path -> SHA-256

_LINE = re.compile(r"([0-9a-fA-F]{64}) [ *](?:\./)?(.+)")
_UNSAFE_PATH = re.compile(r"(^|/)\.{0,2}(/|$)|[\\:\x00-\x1f\x7f\ud800-\udfff]")


def safe_path(path: str, where: object) -> str:
    """A relative path that stays inside its folder on every system and fits on one line of a list."""
    if _UNSAFE_PATH.search(path):
        raise TripforgeError(
            f"{where} names {path!r}. Only plain relative paths in UTF-8 are allowed, with no `..`, `:` or `\\`."
        )
    return path


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def folder_sums(root: Path) -> dict[str, str]:
    """The SHA-256 of every file. A name that is not UTF-8 is given with escapes, so that it can be reported."""
    return {path.encode(errors="backslashreplace").decode(): file_sha256(root / path) for path in tree_files(root)}


def sums_under(folder: str, sums: Sums) -> dict[str, str]:
    """The entries inside one folder, with paths relative to it."""
    prefix = f"{folder}/"
    return {path.removeprefix(prefix): digest for path, digest in sums.items() if path.startswith(prefix)}


def sums_bytes(sums: Sums) -> bytes:
    return "".join(f"{sums[path]}  {path}\n" for path in sorted(sums)).encode()


def parse_sums(text: str, where: object) -> dict[str, str]:
    sums: dict[str, str] = {}
    for number, line in enumerate(re.split(r"\r?\n", text), 1):
        if not line.strip():
            continue
        if not (match := _LINE.fullmatch(line)) or match[2] in sums:
            raise TripforgeError(f"{where}, line {number} is not a SHA-256 and a new path. Get a fresh copy.")
        sums[safe_path(match[2], where)] = match[1].lower()
    return sums


def differences(listed: Sums, found: Sums) -> dict[str, str]:
    """Each path that is `changed`, `missing` or `extra`, in order."""
    return {
        path: "extra" if path not in listed else "missing" if path not in found else "changed"
        for path in sorted({path for path, _ in listed.items() ^ found.items()})
    }
