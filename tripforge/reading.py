"""Reading text and JSON: always UTF-8, within stated limits, with errors that name the file."""

import gzip
import json
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from tripforge.errors import InputError

Shape = TypeVar("Shape")

# Both count bytes after decompression.
MAX_FILE_BYTES = 256 * 2**20  # a file that is read whole
MAX_LINE_BYTES = 8 * 2**20  # one line of a file that is streamed


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO | gzip.GzipFile]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb", buffering=2**16) as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def _decode(data: bytes, where: object, line: int = 0) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        where = f"{where}, line {line}" if line else where
        raise InputError(f"{where} is not UTF-8 (byte {error.start}). Save it again as UTF-8.") from error


def _read_bytes(path: Path) -> bytes:
    chunks: list[bytes] = []
    size = 0
    with _opened(path) as stream:
        while chunk := stream.read(2**16):
            size += len(chunk)
            if size > MAX_FILE_BYTES:
                raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MiB. Split it, or use JSONL.")
            chunks.append(chunk)
    return b"".join(chunks).removeprefix(BOM_UTF8)


def read_text(path: Path) -> str:
    """The whole text of a file, unpacked if it ends in `.gz`, without a byte-order mark."""
    return _decode(_read_bytes(path), path)


def _numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with _opened(path) as stream:
        for number, line in enumerate(iter(partial(stream.readline, MAX_LINE_BYTES + 1), b""), 1):
            if len(line) > MAX_LINE_BYTES:
                raise InputError(f"{path}, line {number} is over the limit of {MAX_LINE_BYTES >> 20} MiB a line.")
            yield number, line.removeprefix(BOM_UTF8)


def iter_lines(path: Path) -> Iterator[str]:
    """Stream a file's lines, each with its line end: LF, CRLF or CR."""
    for number, line in _numbered_lines(path):
        for part in line.splitlines(keepends=True):
            yield _decode(part, path, number)


def parse_json(source: str | bytes, where: object, *, allow_nan: bool = False) -> Any:
    """Parse JSON. `allow_nan` is for plans, where the benchmark accepts `NaN` and `Infinity`."""
    try:
        try:
            return msgspec.json.decode(source)
        except ValueError:
            text = source if isinstance(source, str) else _decode(source, where)
            if allow_nan and ("NaN" in text or "Infinity" in text):
                return json.loads(text)
            raise
    except InputError:
        raise
    except RecursionError as error:
        raise InputError(f"{where} is nested too deeply to be read.") from error
    except ValueError as error:
        raise InputError(f"{where} is not valid JSON: {_by_line(str(error), source)}.") from error


def _by_line(problem: str, source: str | bytes) -> str:
    """The parser's message with its byte offset as a line number, if the source has several lines."""
    data = source.encode(errors="replace") if isinstance(source, str) else source
    if b"\n" not in data.strip():
        return problem
    return re.sub(r"byte (\d+)", lambda offset: "line " + str(data.count(b"\n", 0, int(offset[1])) + 1), problem)


def read_json(path: Path, *, allow_nan: bool = False) -> Any:
    return parse_json(_read_bytes(path), path, allow_nan=allow_nan)


def typed(value: object, shape: type[Shape], where: object, *, strict: bool = True) -> Shape:
    """A JSON value as a struct, dataclass or typed container. Without `strict`, numbers may be given as text."""
    try:
        return msgspec.convert(value, shape, strict=strict)
    except msgspec.ValidationError as error:
        raise InputError(f"{where} has the wrong shape: {error}.") from error


def refuse_newer(version: object, known: int, where: object) -> None:
    """Refuse a stored format whose version is past the one that this code knows."""
    if isinstance(version, int) and version > known:
        raise InputError(f"{where} has format version {version}, and this tripforge reads up to {known}. Upgrade it.")


def filled_lines(path: Path) -> Iterator[tuple[str, bytes]]:
    """Stream `(where, line)` for each line that is not blank; `where` names the file and the line."""
    name = str(path)
    for number, line in _numbered_lines(path):
        if line.startswith(b"{") or _decode(line, name, number).strip():
            yield f"{name}, line {number}", line


def parse_json_line(line: bytes, where: str, *, allow_nan: bool = False) -> Any:
    try:
        return parse_json(line, where, allow_nan=allow_nan)
    except InputError as error:
        raise InputError(f"{error} JSONL holds one whole JSON object a line, and nothing else.") from error


def iter_jsonl(path: Path, *, allow_nan: bool = False) -> Iterator[tuple[str, Any]]:
    return ((where, parse_json_line(line, where, allow_nan=allow_nan)) for where, line in filled_lines(path))


def format_of(path: Path) -> str:
    """The lower-case file ending, looking through `.gz`: `.jsonl` for `Plans.JSONL.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def json_files(folder: Path) -> list[Path]:
    """A folder's `<uid>.json` files in name order, without hidden files and the manifest."""
    return sorted(
        (
            path
            for path in folder.iterdir()
            if path.suffix.lower() == ".json" and not path.name.startswith(".") and path.name != "manifest.json"
        ),
        key=lambda path: path.name,
    )
