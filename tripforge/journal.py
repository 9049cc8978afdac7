"""The one resume journal: a line for each finished piece of a run, kept in its output folder."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import msgspec

from tripforge.reading import refuse_newer
from tripforge.writing import append_bytes, json_line, replacing, whole_lines

JOURNAL_FILE = ".progress.jsonl"
FORMAT_VERSION = 2

Key = TypeVar("Key", bound=Hashable)
Line = TypeVar("Line")


class Files(Protocol):
    """An output folder, or the records in one."""

    path: Path
    resumed: bool

    def has(self, name: str) -> bool: ...

    def write(self, name: str, content: bytes) -> None: ...


class _Header(msgspec.Struct):
    format_version: int


def read_journal(path: Path, shape: type[Line]) -> Iterator[Line]:
    """A journal's lines. One that is torn or damaged is passed over, which only means that its work is done again."""
    if header := next(whole_lines(path, _Header), None):
        refuse_newer(header.format_version, FORMAT_VERSION, path)
    return whole_lines(path, shape)


class Journal(Generic[Key, Line]):
    """A piece's files are written before its line, and a line counts only while those files are whole."""

    def __init__(
        self,
        folder: Files,
        shape: type[Line],
        *,
        key: Callable[[Line], Key],
        files: Callable[[Line], Iterable[str]],
        name: str = JOURNAL_FILE,
    ) -> None:
        self.folder = folder
        self._key, self._path = key, folder.path / name
        latest = {key(line): line for line in read_journal(self._path, shape)} if folder.resumed else {}
        self.finished = {piece: line for piece, line in latest.items() if all(map(folder.has, files(line)))}
        self._is_tidy = False

    def add(self, line: Line, contents: Mapping[str, bytes] | None = None) -> None:
        """Write a piece's files, given by name, and then its line."""
        if not self._is_tidy:
            self.rewrite(self.finished.values())
        for name, content in (contents or {}).items():
            self.folder.write(name, content)
        append_bytes(self._path, json_line(line))
        self.finished[self._key(line)] = line

    def rewrite(self, lines: Iterable[Line]) -> None:
        """Store just these lines. End a run with them in a fixed order, so that the bytes do not depend on resuming."""
        self.finished = {self._key(line): line for line in lines}
        with replacing(self._path) as stream:
            stream.writelines(map(json_line, [_Header(FORMAT_VERSION), *self.finished.values()]))
        self._is_tidy = True
