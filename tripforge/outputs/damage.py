"""Telling a file that a crash or a full disk damaged from one that somebody edited."""

import gzip
import zlib
from collections.abc import Callable
from pathlib import Path

import msgspec

_EDGE_BYTES = 2**16 + 22  # the furthest that a ZIP's closing record can lie from its end


def is_blank(path: Path) -> bool:
    """Whether a file holds nothing but the zeros, if any, that a power cut leaves."""
    with path.open("rb") as stream:
        return not any(chunk.strip(b"\0") for chunk in iter(lambda: stream.read(_EDGE_BYTES), b""))


def is_damaged(path: Path, size_written: int | None) -> bool:
    """Whether a file is blank, or stops short in a way that its format shows. Plain text may have been cut by hand."""
    if is_blank(path):
        return True
    content = path.read_bytes()
    is_longer = size_written is not None and len(content) > size_written
    stops_short = _STOPS_SHORT.get(path.suffix)
    return not is_longer and stops_short is not None and stops_short(content)


def _json_stops_short(content: bytes) -> bool:
    try:
        msgspec.json.decode(content.rstrip(b"\0"))
    except (ValueError, RecursionError) as error:
        return "truncated" in str(error)
    return False


def _last_line_stops_short(content: bytes) -> bool:
    last_line = content.rpartition(b"\n")[2]
    return bool(last_line) and _json_stops_short(last_line)


def _gzip_stops_short(content: bytes) -> bool:
    try:
        gzip.decompress(content)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        return content.startswith(b"\x1f\x8b")
    return False


_STOPS_SHORT: dict[str, Callable[[bytes], bool]] = {
    ".json": _json_stops_short,
    ".jsonl": _last_line_stops_short,
    ".gz": _gzip_stops_short,
    ".parquet": lambda content: content.startswith(b"PAR1") and not content.endswith(b"PAR1"),
    ".zip": lambda content: content.startswith(b"PK") and b"PK\x05\x06" not in content[-_EDGE_BYTES:],
}
