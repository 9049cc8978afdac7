"""Making an input of any size from the data at hand."""

import csv
import shutil
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from audit.dataset import dataset_fingerprint
from tripforge.dataset import MANIFEST_FILE
from tripforge.queries import Record, read_uids
from tripforge.reading import read_json, read_text
from tripforge.writing import csv_text, json_bytes, write_json, write_text

Item = TypeVar("Item")
_AUDIT_REPORT = "audit/audit_report.json"


def drawn(items: Sequence[Item], count: int) -> Iterator[Item]:
    """`count` items in a seeded order, starting again when all are used."""
    return islice(cycle(Random(0).sample(items, min(count, len(items)))), count)


def renumbered(records: Sequence[Record], count: int) -> Iterator[Record]:
    """`drawn` records with new uids. Files that were in step stay so."""
    return (record | {"uid": f"r{number}"} for number, record in enumerate(drawn(records, count)))


def repeat_dataset(source: Path, count: int, target: Path) -> None:
    """Repeat an audited dataset's records, without plans, and point its audit report at the copy.

    The copy proves nothing. It gives `release queries`, which reads no plans, more records than are worth building.
    """
    records = [read_json(source / f"data/{uid}.json") for uid in read_uids(source / "uids.txt")]
    (target / "data").mkdir(parents=True)
    for record in renumbered(records, count):
        (target / f"data/{record['uid']}.json").write_bytes(json_bytes(record))
    write_text(target / "uids.txt", "".join(f"r{number}\n" for number in range(count)))
    counts = {"num_records_requested": count, "num_records_generated": count, "splits": {"full": count}}
    write_json(target / MANIFEST_FILE, read_json(source / MANIFEST_FILE) | counts)
    stamp = {"dataset_fingerprint": dataset_fingerprint(target), "records_checked": count}
    write_json(target / _AUDIT_REPORT, read_json(source / _AUDIT_REPORT) | stamp)


def repeat_places(database: Path, copies: int, target: Path) -> None:
    """Copy a Chinese database with each place there `copies` times, as numbered branches. Timetables do not grow."""

    def branches(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        return [
            row | {"name": f"{row['name']}{copy}号" if copy else row["name"]} for copy in range(copies) for row in rows
        ]

    shutil.copytree(database, target, copy_function=shutil.copyfile)
    for folder in target.glob("**/"):
        folder.chmod(0o755)  # the data may be read-only
    for file in target.glob("*/*/*.csv"):
        rows = branches(list(csv.DictReader(read_text(file).splitlines(keepends=True))))
        rows = [row | {"id": number} if "id" in row else row for number, row in enumerate(rows)]
        write_text(file, csv_text([list(rows[0]), *(list(row.values()) for row in rows)]))
    for file in target.glob("poi/*/*.json"):
        write_json(file, branches(read_json(file)))
