"""Writing a changed copy of the queries: `data/<uid>.json`, logs beside it, and `summary.json`."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from translation.provenance import PROVENANCE_FILE, Provenance
from tripforge.dataset.layout import RECORDS_FOLDER
from tripforge.errors import InputError
from tripforge.hashing import digest, file_sha256, tree_files
from tripforge.outputs import Earlier, staged_output
from tripforge.public import is_private
from tripforge.queries import Query
from tripforge.reading import read_json
from tripforge.writing import json_bytes, write_bytes, write_json

FORMAT_VERSION = 1
_SUMMARY = "summary.json"


def record_bytes(query: Query) -> bytes:
    """A record that still has its own file is copied byte for byte, unless only its dataset says that it is private."""
    if query.file is None or (is_private(query.record) and not is_private(read_json(query.file))):
        return json_bytes(query.record)
    return query.file.read_bytes()


def write_record(folder: Path, query: Query) -> None:
    """Add a record to a staged folder."""
    try:
        with (folder / f"{query.uid}.json").open("xb") as stream:
            stream.write(record_bytes(query))
    except FileExistsError:
        raise InputError(f"The uid {query.uid} differs from another only in letter case. Rename one.") from None


@contextmanager
def staged_copy(
    folder: Path, job: str, provenance: Provenance, summary: Mapping[str, object], sources: Iterable[Path | None]
) -> Iterator[Path]:
    """A folder with an empty `data/`, which gets `summary` as it is when the block ends."""
    with staged_output(folder, job, sources=sources, earlier=_sealed_by_summary) as stage:
        provenance.require_continues(Provenance.of_folder(folder, _uids_in(folder)), folder)
        (stage / RECORDS_FOLDER).mkdir()
        yield stage
        write_bytes(stage / PROVENANCE_FILE, provenance.as_bytes())
        write_json(stage / _SUMMARY, {"format_version": FORMAT_VERSION, **summary})


def _uids_in(folder: Path) -> Iterator[str]:
    """Of the files that are one record each. A list of DeepPlanning's tasks has no uid."""
    for file in (folder / RECORDS_FOLDER).glob("*.json"):
        if not file.read_bytes().startswith(b"["):
            yield file.stem


def _sealed_by_summary(folder: Path) -> Earlier | None:
    """Version 0.1.0 kept one checksum of all the other files in the summary."""
    summary = read_json(folder / _SUMMARY) if (folder / _SUMMARY).is_file() else None
    if not isinstance(summary, dict) or "files_sha256" not in summary:
        return None
    files = {name: file_sha256(folder / name) for name in tree_files(folder)}
    if summary["files_sha256"] != digest([entry for entry in files.items() if entry[0] != _SUMMARY]):
        raise InputError(f"{folder} has been changed since it was written. Choose a new folder, or remove it first.")
    return Earlier(files)
