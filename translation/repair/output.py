"""Writing a changed copy of the queries: `data/<uid>.json`, logs beside it, and `summary.json`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tripforge.errors import InputError
from tripforge.hashing import digest, file_sha256, tree_files
from tripforge.queries import Query
from tripforge.reading import read_json
from tripforge.writing import json_bytes, refuse_overlap, staged_folder, write_json

FORMAT_VERSION = 1
_SUMMARY = "summary.json"


def record_bytes(query: Query) -> bytes:
    """A record that still has its own file is copied byte for byte."""
    return query.file.read_bytes() if query.file else json_bytes(query.record)


def write_record(folder: Path, query: Query) -> None:
    """Add a record to a staged folder."""
    try:
        with (folder / f"{query.uid}.json").open("xb") as stream:
            stream.write(record_bytes(query))
    except FileExistsError:
        raise InputError(f"The uid {query.uid} differs from another only in letter case. Rename one.") from None


@contextmanager
def staged_copy(folder: Path, summary: Mapping[str, object], *sources: Path | None) -> Iterator[Path]:
    """A folder with an empty `data/`, sealed with `summary` as it is when the block ends.

    It replaces an earlier output only if nobody has edited that or added to it.
    """
    refuse_overlap(folder, *sources)
    with staged_folder(folder, replace=_is_untouched_output(folder)) as stage:
        (stage / "data").mkdir()
        yield stage
        write_json(stage / _SUMMARY, {"format_version": FORMAT_VERSION, **summary, "files_sha256": _checksum(stage)})


def _checksum(folder: Path) -> str:
    return digest([(name, file_sha256(folder / name)) for name in tree_files(folder) if name != _SUMMARY])


def _is_untouched_output(folder: Path) -> bool:
    summary = read_json(folder / _SUMMARY) if (folder / _SUMMARY).is_file() else None
    if not isinstance(summary, dict) or "files_sha256" not in summary:
        return False
    if summary["files_sha256"] != _checksum(folder):
        raise InputError(f"{folder} has been changed since it was written. Choose a new folder, or remove it first.")
    return True
