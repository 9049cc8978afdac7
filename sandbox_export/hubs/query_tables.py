"""The CSV tables in which ChinaTravel publishes its queries, read split by split so that one fault costs one split."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sandbox_export.hubs.repo import HubError, Repo, Snapshot
from sandbox_export.integrity import is_hub_file
from sandbox_export.provenance import Fetched
from tripforge.console import progress
from tripforge.errors import InputError, TripforgeError
from tripforge.hashing import file_sha256
from tripforge.queries import Record, check_uid, iter_queries
from tripforge.tables import iter_table
from tripforge.writing import write_jsonl

TABLES_FOLDER = "csv"
_OFFICIAL_ROWS = {
    "easy": 300,
    "medium": 150,
    "human": 154,
    "preference_base50": 50,
    "human1000": 1000,
    "phase2_full": 2000,
    "phase2_competition_test": 100,
}
_TEXT = "nature_language"
_TRIP_COLUMNS = ("start_city", "target_city", "days", "people_number")


def shards_by_split(paths: Iterable[str]) -> dict[str, list[str]]:
    """`easy.csv` is the split `easy`, and `phase2/part-00000.csv` a shard of `phase2_full`."""
    shards: dict[str, list[str]] = {}
    for path in sorted(path for path in paths if path.endswith(".csv") and not is_hub_file(path)):
        split = re.sub(r"part-\d+$", "full", path.removesuffix(".csv")).replace("/", "_")
        shards.setdefault(split, []).append(path)
    return shards


def _states_no_trips(table: Path) -> bool:
    """Whether a table holds requests as people wrote them, as the official `human1000.csv` does."""
    rows = iter_table(table, ["uid"], _TRIP_COLUMNS)
    return not any(row.cells.get(column, "").strip() for row in rows for column in _TRIP_COLUMNS)


def _table_records(table: Path) -> Iterator[Record]:
    if not _states_no_trips(table):
        yield from (query.record for query in iter_queries(table))
        return
    for row in iter_table(table, ["uid", _TEXT]):
        cells = {column: cell for column, cell in row.cells.items() if cell or column == _TEXT}
        yield cells | {"uid": check_uid(cells.get("uid", "").strip(), f"{table}, line {row.line}")}


def split_records(tables: Sequence[Path]) -> list[Record]:
    """The records of one split's shards, with real lists."""
    records: dict[str, Record] = {}
    for table in tables:
        for record in _table_records(table):
            if records.setdefault(record["uid"], record) is not record:
                raise InputError(f"{table} brings the uid {record['uid']!r} twice into its split.")
    if not records:
        raise InputError(f"{tables[0]} has no rows.")
    return list(records.values())


def _wrong_count(repo: Repo, found: int, expected: int) -> str:
    return (
        f"It has {found:,} queries, not the official {expected:,}. "
        f"To take it as it is, run `tripforge fetch queries --hub {repo.hub} --revision {repo.branch}`."
    )


def _has_uids(table: Path) -> bool:
    try:
        next(iter_table(table, ["uid"]), None)
    except InputError:
        return False
    return True


def store_tables(repo: Repo, snapshot: Snapshot, stage: Path, note: Fetched, *, is_official: bool) -> None:
    """Each table as published, and each sound split as one JSONL file. The others go into `note.faults`."""
    if not (shards := shards_by_split(snapshot.files)):
        raise InputError(f"{repo} holds neither CSV tables nor a query release. Check the repository's name.")
    expected = _OFFICIAL_ROWS if is_official else {}
    note.faults = {split: _wrong_count(repo, 0, rows) for split, rows in expected.items() if split not in shards}
    for split, paths in progress(shards.items(), f"Fetching {repo.id}", len(shards)):
        try:
            tables = [repo.download(snapshot, path, stage / TABLES_FOLDER) for path in paths]
            note.sha256 |= dict(zip(paths, map(file_sha256, tables), strict=True))
            if split not in expected and not _has_uids(tables[0]):
                note.warnings.append(f"{paths[0]} has no uids, so it is no split. It is kept in {TABLES_FOLDER}/.")
                continue
            records = split_records(tables)
        except TripforgeError as error:
            if isinstance(error, HubError) and error.status in (401, 429):  # the next file would fare no better
                raise
            note.faults[split] = str(error).replace(f"{stage}/", "")
            continue
        if len(records) != expected.get(split, len(records)):
            note.faults[split] = _wrong_count(repo, len(records), expected[split])
            continue
        write_jsonl(stage / f"{split}.jsonl", records)
        counts = note.splits if "start_city" in records[0] else note.requests
        counts[f"{split}.jsonl"] = len(records)
