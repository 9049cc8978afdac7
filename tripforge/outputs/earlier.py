"""Outputs that have no ledger but say for themselves what they are: releases, and the folders of version 0.1.0."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from tripforge.hashing import tree_files
from tripforge.reading import read_json, typed


class Earlier(NamedTuple):
    """What an earlier run of the same job left in a folder."""

    files: Mapping[str, str]  # the SHA-256 of each file as it was written; empty where that was not recorded
    inputs: Mapping[str, object] | None = None  # None where they were not recorded

    @classmethod
    def of_whole(cls, folder: Path, inputs: Mapping[str, object] | None = None) -> "Earlier":
        """All of a folder's visible files, with no checksums."""
        return cls({name: "" for name in tree_files(folder) if not name.startswith(".")}, inputs)


# Gives None for a folder that the job did not write.
ReadEarlier = Callable[[Path], Earlier | None]


def stamped_settings(folder: Path) -> Earlier | None:
    """A folder whose settings version 0.1.0 kept in `.settings`."""
    stamp = folder / ".settings"
    if not stamp.is_file():
        return None
    return Earlier.of_whole(folder, typed(read_json(stamp), dict[str, object], stamp))
