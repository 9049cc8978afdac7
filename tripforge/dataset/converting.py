"""Copying a dataset's records and plans from one layout into the other."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from tripforge.dataset.layout import PARTS, Layout, UidFolder
from tripforge.dataset.storing import shard_files
from tripforge.errors import InputError
from tripforge.queries import check_uid
from tripforge.reading import read_text
from tripforge.writing import write_bytes


def _uids_in(folder: UidFolder, uids: Sequence[str]) -> list[str]:
    """Those that the folder has a file for. It may have no other."""
    names = set(folder.names())
    if strays := names.difference(uid + folder.ending for uid in uids):
        raise InputError(f"{folder.path / min(strays)} belongs to no listed record. Move it away.")
    return [check_uid(uid, folder.path) for uid in uids if uid + folder.ending in names]


def _converted(name: str, folder: UidFolder, order: Sequence[str], *, sharded: bool) -> Iterator[tuple[str, bytes]]:
    files = map(folder.file, uids := _uids_in(folder, order))
    if sharded:
        return shard_files(name, zip(uids, (read_text(file).encode() for file in files), strict=True))
    return ((f"{name}/{file.name}", file.read_bytes()) for file in files)


def copy_records(source: Path, target: Path, order: Sequence[str], *, sharded: bool) -> list[str]:
    """Write a dataset's folders of records and plans into another folder. Returns the names of the new files."""
    written = []
    for name, folder in Layout(source).folders.items():
        for path, content in _converted(name, folder, order, sharded=sharded):
            write_bytes(target / path, content)
            written.append(path)
    return written


def pack_in_place(stage: Path, order: Sequence[str]) -> None:
    """Put the records and plans of a staged dataset into shards."""
    loose = stage / ".files"
    loose.mkdir()
    for name in PARTS:
        if (stage / name).is_dir():
            (stage / name).rename(loose / name)
    copy_records(loose, stage, order, sharded=True)
    shutil.rmtree(loose)
