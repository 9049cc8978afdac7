"""The note that `fetch` keeps beside what it stored, and the licence that derived data takes from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from sandbox_export.licenses import DEFAULT_LICENSE
from tripforge.errors import InputError
from tripforge.reading import read_json, refuse_newer
from tripforge.sandbox.locate import fetched_sandbox

SOURCE_FILE = "source.json"
_FORMAT_VERSION = 1


@dataclass
class Fetched:
    """What was fetched: the content of `source.json`."""

    hub: str
    repository: str
    revision: str
    pinned: bool  # this is the revision that tripforge knows
    format_version: int = _FORMAT_VERSION
    release_version: str | None = None
    license: str | None = None
    sha256: dict[str, str] = field(default_factory=dict)  # of each download
    fingerprints: dict[str, str] = field(default_factory=dict)  # of each database
    splits: dict[str, int] = field(default_factory=dict)  # file -> queries
    requests: dict[str, int] = field(default_factory=dict)  # the same for files of texts with no trip or programs
    files: list[str] = field(default_factory=list)  # everything stored
    faults: dict[str, str] = field(default_factory=dict)  # a split that could not be stored -> why
    warnings: list[str] = field(default_factory=list)


def read_note(folder: Path) -> Fetched | None:
    if not (path := folder / SOURCE_FILE).is_file():
        return None
    try:
        note = msgspec.convert(read_json(path), Fetched)
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is not a note of `fetch`: {error}. Move {folder} away and fetch again.") from error
    refuse_newer(note.format_version, _FORMAT_VERSION, path)
    return note


def inherited_license(fingerprints: Iterable[str | None]) -> str:
    """The licence on the fetched sandbox's card if the data came from that sandbox, else ChinaTravel's current one."""
    note = read_note(fetched_sandbox())
    if note and note.license and not set(fingerprints).isdisjoint(note.fingerprints.values()):
        return note.license
    return DEFAULT_LICENSE
