"""Upstream's query-only export: one `<uid>.json` a record, with no plan or generator trace."""

from pathlib import Path
from typing import Annotated

import typer

from audit.dataset import require_fresh_audit
from tripforge.console import finish
from tripforge.errors import InputError, TripforgeError
from tripforge.launch import run
from tripforge.queries import BENCHMARK_FIELDS, iter_queries
from tripforge.writing import refuse_overlap, staged_folder, write_json


def export_release(dataset_dir: Path, output_dir: Path, expected_records: int | None = None) -> int:
    """Write the public fields of an audited dataset to a new folder, and return how many records there are."""
    dataset_dir, output_dir = Path(dataset_dir), Path(output_dir)
    refuse_overlap(output_dir, dataset_dir / "data")
    require_fresh_audit(dataset_dir)
    written = 0
    with staged_folder(output_dir) as stage:
        for query in iter_queries(dataset_dir):
            if missing := [name for name in BENCHMARK_FIELDS if name not in query.record]:
                raise InputError(f"{query.file} has no {missing[0]}.")
            write_json(stage / f"{query.uid}.json", {name: query.record[name] for name in BENCHMARK_FIELDS})
            written += 1
        if expected_records not in (None, written):
            raise TripforgeError(f"{dataset_dir} holds {written} records, not {expected_records}. Nothing was written.")
    return written


def main(
    dataset_dir: Annotated[Path, typer.Option(help="A dataset that has passed its audit.")],
    output_dir: Annotated[Path, typer.Option(help="A new folder.")],
    expected_records: Annotated[int, typer.Option(min=0, help="How many records there must be.")],
) -> None:
    """Export the queries alone. `tripforge release queries` makes a full, checksummed release."""
    written = export_release(dataset_dir, output_dir, expected_records)
    finish({"records": written, "output_dir": str(output_dir)}, "", as_json=True)


if __name__ == "__main__":
    run(main)
