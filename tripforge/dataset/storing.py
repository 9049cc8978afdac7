"""Writing a dataset's records and plans in either layout. Callers use the names of upstream's, as `data/<uid>.json`."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from tripforge.batching import batched
from tripforge.dataset import shards
from tripforge.dataset.layout import PARTS
from tripforge.dataset.shards import INDEX_FILE, PENDING_FILE, SHARD_FILES, Listing, Part, ShardEntry, StoredFile
from tripforge.errors import InputError
from tripforge.outputs import OutputFolder
from tripforge.reading import read_text


def _split(name: str) -> tuple[str, str]:
    """The folder and the uid."""
    folder, _, file = name.rpartition("/")
    return folder, sys.intern(file.partition(".")[0])  # every folder has the same uids


class HeldFiles:
    """What a run, finished or killed, has left of its records. `is_whole` vouches for a file on the disk."""

    def __init__(self, path: Path, is_whole: Callable[[str], bool]) -> None:
        self.path = path
        self._is_whole = is_whole
        self._entries: defaultdict[str, dict[str, ShardEntry]] = defaultdict(dict)  # by folder and uid
        self._listings: dict[str, Listing] = {}  # of the whole shards, by name
        self._pending_ends: dict[str, int] = {}  # by folder
        for folder, part in PARTS.items():
            for file in sorted((path / folder).glob(SHARD_FILES)):
                if is_whole(name := f"{folder}/{file.name}"):
                    found = list(shards.scan(file, part))
                    self._entries[folder] |= {entry.stem: entry for entry in found}
                    ends = [end for end, _ in groupby(found, attrgetter("end"))]
                    self._listings[name] = Listing([entry.stem for entry in found], ends)
            if (pending := path / folder / PENDING_FILE).is_file():
                for entry in shards.scan(pending, part):
                    self._entries[folder][entry.stem] = entry
                    self._pending_ends[folder] = entry.end

    def has(self, name: str) -> bool:
        folder, uid = _split(name)
        return uid in self._entries[folder] or self._is_whole(name)

    def file(self, name: str) -> StoredFile:
        """A file of its own is never older than a line."""
        folder, uid = _split(name)
        entry = self._entries[folder].get(uid)
        return entry if entry and not self._is_whole(name) else self.path / name


class DatasetFiles(HeldFiles):
    """The records in an output folder. Whatever layout they had, `finish` leaves them all in the one asked for."""

    def __init__(self, folder: OutputFolder, *, sharded: bool) -> None:
        if not folder.resumed:
            _remove_pending(folder.path)
        super().__init__(folder.path, folder.has)
        self.resumed = folder.resumed
        self._folder, self._sharded = folder, sharded
        self._pending: dict[str, Path] = {}

    def write(self, name: str, content: bytes) -> None:
        if not self._sharded:
            self._folder.write(name, content)
            return
        folder, uid = _split(name)
        self._append(folder, uid, shards.unpacked(PARTS[folder], content), name)
        self._folder.remove(name)

    def finish(self, names: Iterable[str]) -> None:
        """Keep these files, in this order, and no other of any record. Files that others put there stay."""
        uids: defaultdict[str, list[str]] = defaultdict(list)
        kept: set[str] = set()
        for name in names:
            folder, uid = _split(name)
            uids[folder].append(uid)
            if not self._sharded:
                kept.add(name)
                if isinstance(file := self.file(name), ShardEntry):
                    self._folder.write(name, file.read_bytes())
        if self._sharded:
            for folder in PARTS.keys() & uids.keys():
                kept.update(self._pack(folder, uids[folder]))
        self._folder.remove(*(name for name in self._folder.names if _split(name)[0] in PARTS and name not in kept))
        _remove_pending(self.path)

    def _append(self, folder: str, uid: str, content: bytes, where: object) -> None:
        part, pending = PARTS[folder], self._pending_file(folder)
        # A block of one line goes into its shard as it is. Any other is packed again there.
        block = shards.block_of([_line(part, uid, content, where)], level=6 if part.lines_a_block == 1 else 1)
        with pending.open("ab") as stream:
            start = stream.tell()
            stream.write(block)
        self._entries[folder][uid] = ShardEntry(pending, part, uid, start, start + len(block))

    def _pending_file(self, folder: str) -> Path:
        if folder not in self._pending:
            if not shards.has_shards(self.path / folder):  # so that a killed run leaves a folder that is known as ours
                self._folder.write(f"{folder}/{INDEX_FILE}", shards.index_bytes(PARTS[folder], []))
            self._pending[folder] = self.path / folder / PENDING_FILE
            with self._pending[folder].open("ab") as stream:
                stream.truncate(self._pending_ends.get(folder, 0))  # a kill can tear the last block
        return self._pending[folder]

    def _pack(self, folder: str, uids: Sequence[str]) -> list[str]:
        """Write the shards that change, and the index. Returns the names of all that the folder is to hold."""
        part, entries, index = PARTS[folder], self._entries[folder], f"{folder}/{INDEX_FILE}"
        planned = {f"{folder}/{name}": members for name, members in shards.in_shards(uids)}
        changing = {name: members for name, members in planned.items() if not self._is_as_planned(name, members)}
        # All their lines are pending before any shard is replaced, so a kill loses none.
        for members in changing.values():
            for uid in members:
                file = self.file(f"{folder}/{uid}{part.ending}")
                if isinstance(file, Path) or file.shard.name != PENDING_FILE:
                    self._append(folder, uid, read_text(file).encode(), file)
        if changing:
            self._folder.remove(index)
        for name, members in changing.items():
            blocks = [_block(part, [entries[uid] for uid in block]) for block in batched(members, part.lines_a_block)]
            self._folder.write(name, b"".join(blocks))
            self._listings[name] = shards.listing_of(members, blocks)
        self._folder.write(index, shards.index_bytes(part, (self._listings[name] for name in planned)))
        return [*planned, index]

    def _is_as_planned(self, shard: str, uids: list[str]) -> bool:
        if shard not in self._listings or self._listings[shard].uids != uids:
            return False
        folder, path = _split(shard)[0], self.path / shard
        files = (self.file(f"{folder}/{uid}{PARTS[folder].ending}") for uid in uids)
        return all(isinstance(file, ShardEntry) and file.shard == path for file in files)


def _line(part: Part, uid: str, content: bytes, where: object) -> bytes:
    try:
        return part.line(uid, content)
    except ValueError as error:
        raise InputError(f"{where} is not valid JSON, so it cannot go into a shard: {error}.") from error


def _block(part: Part, pending: Sequence[ShardEntry]) -> bytes:
    if part.lines_a_block == 1:
        return pending[0].block()
    return shards.block_of(part.line(entry.stem, entry.compact_json()) for entry in pending)


def _remove_pending(root: Path) -> None:
    for folder in PARTS:
        with suppress(FileNotFoundError, NotADirectoryError):
            (root / folder / PENDING_FILE).unlink()


def shard_files(folder: str, contents: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    """The name and bytes of each shard, and of the index, for a folder that is written in one go from uids and JSON."""
    part, listings = PARTS[folder], []
    lines = ((uid, _line(part, uid, content, f"{folder}/{uid}{part.ending}")) for uid, content in contents)
    for name, members in shards.in_shards(lines):
        blocks = [shards.block_of(line for _, line in block) for block in batched(members, part.lines_a_block)]
        listings.append(shards.listing_of([uid for uid, _ in members], blocks))
        yield f"{folder}/{name}", b"".join(blocks)
    if listings:
        yield f"{folder}/{INDEX_FILE}", shards.index_bytes(part, listings)
