"""Reading text and JSON: as people save them, within stated limits, with errors that name the file."""

import gzip
import io
import json
import re
import zlib
from codecs import BOM_UTF8, getincrementaldecoder
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Protocol, TypeVar

import msgspec

from tripforge.cities import han_pattern
from tripforge.errors import InputError

Shape = TypeVar("Shape")

# Both count bytes after decompression.
MAX_FILE_BYTES = 256 * 2**20  # a file that is read whole
MAX_LINE_BYTES = 8 * 2**20  # one line of a file that is streamed
JSONL_ENDINGS = (".jsonl", ".ndjson")

_HEAD_BYTES = 2**20  # from which the encoding is told
_BLOCK_BYTES = 2**16
_ENCODINGS = ["utf_8", "utf_16", "gb18030"]  # the last covers GBK
_LEAST_COMMON_SHARE = 0.8  # of a text's Chinese characters


class PackedFile(Protocol):
    """A JSON file that is kept inside another file."""

    def compact_json(self) -> bytes: ...

    def text_bytes(self) -> bytes: ...


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO | gzip.GzipFile]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    except MemoryError:
        raise _out_of_memory(path) from None


def _out_of_memory(where: object) -> InputError:
    return InputError(f"{where} is too large for the memory at hand. Split it, or use JSONL, which is read in parts.")


def _decode(data: bytes, where: object, line: int = 0) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        where = f"{where}, line {line}" if line else where
        raise InputError(f"{where} is not UTF-8 (byte {error.start}). Save it again as UTF-8.") from error


def _begins_as_utf8(head: bytes) -> bool:
    if head.isascii():
        return True
    try:
        getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False
    return True


def _is_garbled(text: str) -> bool:
    """Western text and damaged UTF-8 often pass for GBK, but turn into rare characters: `cafés` reads `caf閟`."""
    chinese = "".join(han_pattern().findall(text))
    common = chinese.encode("gb2312", "ignore").decode("gb2312")
    return len(common) < _LEAST_COMMON_SHARE * len(chinese)


def _as_utf8(data: bytes) -> bytes:
    """GBK or UTF-16 as UTF-8. Any other bytes stay as they are, to be refused where they are decoded."""
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None or (match.encoding == "gb18030" and _is_garbled(str(match))):
        return data
    return str(match).encode()


def _whole(stream: BinaryIO | gzip.GzipFile, path: Path, head: bytes = b"") -> bytes:
    content = io.BytesIO()
    content.write(head)
    while block := stream.read(_BLOCK_BYTES):
        content.write(block)
        if content.tell() > MAX_FILE_BYTES:
            raise InputError(
                f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MiB. Split it, or use JSONL in UTF-8."
            )
    return content.getvalue()


def _read_bytes(path: Path) -> bytes:
    with _opened(path) as stream:
        data = _whole(stream, path)
        return (data if _begins_as_utf8(data[:_HEAD_BYTES]) else _as_utf8(data)).removeprefix(BOM_UTF8)


def read_text(path: Path | PackedFile) -> str:
    """The whole text of a file in UTF-8, GBK or UTF-16, unpacked if it ends in `.gz`, without a byte-order mark."""
    return _decode(_read_bytes(path) if isinstance(path, Path) else path.text_bytes(), path)


def _blocks(path: Path) -> Iterator[bytes]:
    """A file in UTF-8, part by part. Only a file in another encoding is held in memory whole."""
    with _opened(path) as stream:
        head = stream.read(_HEAD_BYTES)
        if _begins_as_utf8(head):
            yield head
            yield from iter(partial(stream.read, _BLOCK_BYTES), b"")
        else:
            yield _as_utf8(_whole(stream, path, head))


def _lines(path: Path) -> Iterator[bytes]:
    """Each line with its end. A line that is over the limit is handed on before all of it is read."""
    unfinished = b""
    for block in _blocks(path):
        text = unfinished + block
        lines = text.splitlines(keepends=True) if b"\r" in text else io.BytesIO(text).readlines()  # which is quicker
        unfinished = lines.pop() if lines and len(lines[-1]) <= MAX_LINE_BYTES else b""
        yield from lines
    if unfinished:
        yield unfinished


def _numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(_lines(path), 1):
        if len(line) > MAX_LINE_BYTES:
            raise InputError(f"{path}, line {number} is over the limit of {MAX_LINE_BYTES >> 20} MiB a line.")
        yield number, line.removeprefix(BOM_UTF8)


def iter_lines(path: Path) -> Iterator[str]:
    """Stream a file's lines, each with its line end: LF, CRLF or CR."""
    return (_decode(line, path, number) for number, line in _numbered_lines(path))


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
    except MemoryError:
        raise _out_of_memory(where) from None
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


def read_json(path: Path | PackedFile, *, allow_nan: bool = False) -> Any:
    return parse_json(_read_bytes(path) if isinstance(path, Path) else path.compact_json(), path, allow_nan=allow_nan)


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
