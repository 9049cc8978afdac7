"""The one atomic writer: files and folders appear whole or not at all."""

import csv
import errno
import glob
import gzip
import io
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from tripforge.errors import InputError
from tripforge.hashing import OWN_PREFIX

Line = TypeVar("Line")

_PARTIAL = ".partial"
PARTIAL_FILES = f"{OWN_PREFIX}-*{_PARTIAL}"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def json_bytes(value: object) -> bytes:
    """UTF-8, unescaped, indented by 2, with a final newline."""
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def json_line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


def gzip_bytes(data: bytes, level: int = 6) -> bytes:
    """A gzip stream that holds no time, name or system mark, so equal data gives equal bytes."""
    buffer = io.BytesIO()
    with gzip.GzipFile(fileobj=buffer, mode="wb", compresslevel=level, mtime=0) as stream:
        stream.write(data)
    return buffer.getvalue()


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Rows as CSV with LF line ends and minimal quoting."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


@contextmanager
def naming_full_disk(place: Path) -> Iterator[None]:
    """Name `place` in the error of a write that finds no room, which by itself names nothing."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM and not error.filename:
            error.filename = str(place)
        raise


def _partial_ending(path: Path) -> str:
    return f"-{path.name[:40]}{_PARTIAL}"


def clear_abandoned(path: Path) -> None:
    """Remove the half-written copies of `path` whose writer was killed."""
    if os.name != "posix":  # elsewhere signal 0 does not merely ask whether a process lives
        return
    for leftover in path.parent.glob(f"{OWN_PREFIX}-[0-9]*{glob.escape(_partial_ending(path))}"):
        with suppress(OSError, ValueError, OverflowError):
            try:
                os.kill(int(leftover.name.split("-")[1]), 0)
            except ProcessLookupError:
                leftover.unlink()


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A binary stream whose content replaces `path` only if the block finishes.

    It lists the folder to clear up after a killed run, so use `write_bytes` for each of many small files.
    """
    clear_abandoned(path)
    with replacing(path) as stream:
        yield stream


@contextmanager
def replacing(path: Path, approve: Callable[[Path], None] | None = None) -> Iterator[BinaryIO]:
    """A stream to a hidden file, which `approve` sees when it is complete and which then takes the place of `path`."""
    partial = path.with_name(f"{OWN_PREFIX}-{os.getpid()}-{threading.get_ident():x}{_partial_ending(path)}")
    try:
        with _created(partial) as stream:
            yield stream
        if approve:
            approve(partial)
        partial.replace(path)
    except BaseException as error:
        if partial.exists():
            partial.unlink()
        if isinstance(error, OSError) and error.filename in (None, str(partial)):
            error.filename, error.filename2 = str(path), None
        raise


def _created(path: Path) -> BinaryIO:
    try:
        return path.open("wb")
    except (FileNotFoundError, NotADirectoryError):
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("wb")


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: Path, value: object) -> None:
    write_bytes(path, json_bytes(value))


def write_jsonl(path: Path, values: Iterable[object]) -> None:
    with atomic_file(path) as stream:
        stream.writelines(map(json_line, values))


def append_bytes(path: Path, data: bytes) -> None:
    with path.open("ab") as stream:
        stream.write(data)


def whole_lines(path: Path, shape: type[Line]) -> Iterator[Line]:
    """The lines of a file that is appended to, if it exists, as far as they have this shape. A kill can tear one."""
    if not path.is_file():
        return
    decoder = msgspec.json.Decoder(shape)
    with path.open("rb") as stream:
        for line in stream:
            try:
                yield decoder.decode(line)
            except ValueError:
                continue


def refuse_overlap(output: Path, *sources: Path | None) -> None:
    """Refuse an output that is a source, lies inside one or holds one."""
    target = output.resolve()
    for source in filter(None, sources):
        origin = source.resolve()
        if target.is_relative_to(origin) or origin.is_relative_to(target):
            raise InputError(f"The output {output} overlaps the input {source}. Choose another place for the output.")
