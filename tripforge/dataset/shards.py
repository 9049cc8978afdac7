"""Shards: a folder's `<uid>.json` files as the lines of a few files of gzipped JSONL, with an index beside them.

A shard is a row of gzip members, called blocks, of a few lines each. Any tool reads it as one stream, and with the
index one record is read by unpacking its block alone.
"""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from tripforge.batching import batched
from tripforge.errors import InputError
from tripforge.hashing import OWN_PREFIX
from tripforge.reading import MAX_FILE_BYTES, read_json, refuse_newer, typed
from tripforge.writing import gzip_bytes

Member = TypeVar("Member")

FORMAT_VERSION = 1
INDEX_FILE = "shards.index.json.gz"
SHARD_FILES = "shard-*.jsonl.gz"
# Lines wait here, a block each and in any order, until the run ends and puts them into shards.
PENDING_FILE = f"{OWN_PREFIX}-pending.jsonl.gz"
RECORDS_A_SHARD = 1000
REMEDY = "Repeat the command that made the dataset, or get a fresh copy."

_GZIP = 16 + zlib.MAX_WBITS
_SCAN_BYTES = 2**14


class Part(NamedTuple):
    """How the files of one folder become lines."""

    ending: str
    key: str | None  # under which a line has the file's content, beside `uid`; None if the content is the line
    lines_a_block: int  # enough to fill gzip's window, since more would slow a look-up and save little

    def line(self, uid: str, content: bytes) -> bytes:
        compact = msgspec.json.format(content, indent=-1)
        return self._opening(uid) + compact + b"}" if self.key else compact

    def content(self, uid: str, line: bytes) -> bytes:
        if not self.key:
            return line
        if not line.startswith(opening := self._opening(uid)):
            raise ValueError("it is not where the index says")
        return line[len(opening) : -1]

    def _opening(self, uid: str) -> bytes:
        return f'{{"uid":"{uid}","{self.key}":'.encode()


RECORDS = Part(".json", None, 16)
PLANS = Part(".json", "plan", 8)
PLAN_LISTS = Part(".json.gz", "plans", 1)
_PARTS_BY_KEY = {part.key: part for part in (RECORDS, PLANS, PLAN_LISTS)}


@lru_cache(maxsize=4)  # records are often read in their order
def _lines_of(block: bytes) -> list[bytes]:
    unpacker = zlib.decompressobj(_GZIP)
    text = unpacker.decompress(block, MAX_FILE_BYTES)
    if not unpacker.eof:
        raise ValueError("it stops short")
    return io.BytesIO(text).readlines()


class ShardEntry(msgspec.Struct, frozen=True, gc=False):
    """A file that is kept as a line of a shard. It is read as its `Path` would be, by any process."""

    shard: Path
    part: Part
    stem: str  # the uid
    start: int  # of its block in the shard
    end: int
    position: int = 0  # of its line in the block

    def __str__(self) -> str:
        return f"{self.shard}, record {self.stem}"

    @property
    def name(self) -> str:
        return self.stem + self.part.ending

    def is_file(self) -> bool:
        return True

    def block(self) -> bytes:
        with self.shard.open("rb", buffering=0) as stream:
            stream.seek(self.start)
            return stream.read(self.end - self.start)

    def compact_json(self) -> bytes:
        try:
            return self.part.content(self.stem, _lines_of(self.block())[self.position].rstrip())
        except OSError as error:
            raise InputError(f"Cannot read {self.shard}: {error.strerror}. {REMEDY}") from error
        except (ValueError, IndexError, zlib.error) as error:
            raise InputError(f"{self.shard} is damaged, or was packed again by another tool. {REMEDY}") from error

    def text_bytes(self) -> bytes:
        """The text that the file would have."""
        if self.name.endswith(".gz"):
            return self.compact_json()
        return msgspec.json.format(self.compact_json(), indent=2) + b"\n"

    def read_bytes(self) -> bytes:
        return gzipped_file(self.text_bytes()) if self.name.endswith(".gz") else self.text_bytes()


StoredFile = Path | ShardEntry


class Listing(msgspec.Struct):
    """What the index says of one shard."""

    uids: list[str]
    block_ends: list[int]


class _Index(msgspec.Struct):
    format_version: int
    key: str | None
    lines_a_block: int
    shards: list[Listing]


class _Line(msgspec.Struct):
    uid: str


def shard_name(number: int) -> str:
    return SHARD_FILES.replace("*", f"{number:05}")


def gzipped_file(content: bytes) -> bytes:
    """A `<uid>.json.gz`. This level is nearly as small as the default, in half the time."""
    return gzip_bytes(content, level=3)


def unpacked(part: Part, file_bytes: bytes) -> bytes:
    return gzip.decompress(file_bytes) if part.ending.endswith(".gz") else file_bytes


def block_of(lines: Iterable[bytes], level: int = 6) -> bytes:
    return gzip_bytes(b"\n".join([*lines, b""]), level)


def in_shards(records: Iterable[Member]) -> Iterator[tuple[str, list[Member]]]:
    """The name and the records of each shard."""
    for number, members in enumerate(batched(records, RECORDS_A_SHARD)):
        yield shard_name(number), members


def listing_of(uids: list[str], blocks: Iterable[bytes]) -> Listing:
    return Listing(uids, list(accumulate(map(len, blocks))))


def index_bytes(part: Part, listings: Iterable[Listing]) -> bytes:
    return gzip_bytes(msgspec.json.encode(_Index(FORMAT_VERSION, part.key, part.lines_a_block, list(listings))))


def scan(file: Path, part: Part) -> Iterator[ShardEntry]:
    """The entries of a file of blocks, found without an index, as far as the blocks are whole."""
    with file.open("rb") as stream:
        while True:
            start, unpacker, text = stream.tell(), zlib.decompressobj(_GZIP), b""
            try:
                while not unpacker.eof and (chunk := stream.read(_SCAN_BYTES)):
                    text += unpacker.decompress(chunk)
                uids = [msgspec.json.decode(line, type=_Line).uid for line in text.splitlines()]
            except (zlib.error, ValueError):
                return
            if not unpacker.eof:
                return
            end = stream.seek(-len(unpacker.unused_data), 1)
            yield from (ShardEntry(file, part, uid, start, end, position) for position, uid in enumerate(uids))


def has_shards(folder: Path) -> bool:
    return (folder / INDEX_FILE).is_file() or (folder / shard_name(0)).is_file()


class Shards(Mapping[str, ShardEntry]):
    """The entries of a folder of shards, by uid."""

    def __init__(self, folder: Path) -> None:
        if (folder / PENDING_FILE).exists():
            raise InputError(f"The run that writes {folder} has not finished. Wait for it, or repeat its command.")
        index = _read_index(folder / INDEX_FILE)
        self._part = _PARTS_BY_KEY[index.key]._replace(lines_a_block=index.lines_a_block)
        self._block_ends = [listing.block_ends for listing in index.shards]
        self._files = [folder.absolute() / shard_name(number) for number in range(len(index.shards))]
        self._stride = max((len(listing.uids) for listing in index.shards), default=1)
        self._places = {
            uid: place
            for number, listing in enumerate(index.shards)
            for place, uid in enumerate(listing.uids, number * self._stride)
        }

    def __getitem__(self, uid: str) -> ShardEntry:
        number, line = divmod(self._places[uid], self._stride)
        block, position = divmod(line, self._part.lines_a_block)
        ends = self._block_ends[number]
        return ShardEntry(self._files[number], self._part, uid, ends[block - 1] if block else 0, ends[block], position)

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def sizes(self) -> dict[Path, int]:
        """What each shard should have."""
        return {file: ends[-1] for file, ends in zip(self._files, self._block_ends, strict=True)}


def _read_index(file: Path) -> _Index:
    try:
        content = read_json(file)
    except InputError as error:
        raise InputError(f"{error} {REMEDY}") from error
    if isinstance(content, dict):
        refuse_newer(content.get("format_version"), FORMAT_VERSION, file)
    index = typed(content, _Index, file)
    if index.key not in _PARTS_BY_KEY or not all(_adds_up(listing, index.lines_a_block) for listing in index.shards):
        raise InputError(f"{file} is damaged. {REMEDY}")
    return index


def _adds_up(listing: Listing, lines_a_block: int) -> bool:
    blocks = len(listing.block_ends)
    return blocks > 0 and (blocks - 1) * lines_a_block < len(listing.uids) <= blocks * lines_a_block
