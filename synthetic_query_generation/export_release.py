"""Upstream's query-only export: one `<uid>.json` a record, with no plan or generator trace."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from audit.dataset import require_fresh_audit
from tripforge.console import finish
from tripforge.dataset import Layout, read_manifest
from tripforge.dataset.exporting import private_splits_of, public_rows, require_verified_texts
from tripforge.errors import TripforgeError
from tripforge.launch import run
from tripforge.outputs import staged_output
from tripforge.writing import write_json


def export_release(
    dataset_dir: Path | str,
    output_dir: Path | str,
    expected_records: int | None = None,
    *,
    open_splits: Collection[str] = (),
) -> int:
    """Write the public fields of an audited dataset to a new folder, and return how many records there are.

    The records of a private split have no programs, unless it is one of `open_splits`.
    """
    dataset = Layout.of(dataset_dir)
    audit = require_fresh_audit(dataset.root)
    if read_manifest(dataset.root).generator:  # upstream's own datasets are exported by upstream's rules
        require_verified_texts(dataset.root, audit)
    private = private_splits_of([dataset.root], open_splits)
    written = 0
    with staged_output(output_dir, "export_release", sources=[dataset.records_folder], replace=False) as stage:
        for row in public_rows(dataset.root, private):
            write_json(stage / f"{row.fields['uid']}.json", row.benchmark_record)
            written += 1
        if expected_records not in (None, written):
            raise TripforgeError(f"{dataset_dir} holds {written} records, not {expected_records}. Nothing was written.")
    return written


def main(
    dataset_dir: Annotated[Path, typer.Option(help="A dataset that has passed its audit.")],
    output_dir: Annotated[Path, typer.Option(help="A new folder.")],
    expected_records: Annotated[int, typer.Option(min=0, help="How many records there must be.")],
    open_splits: Annotated[
        list[str] | None, typer.Option("--open", metavar="SPLIT", help="Give out the programs of a private split.")
    ] = None,
) -> None:
    """Export the queries alone. `tripforge release queries` makes a full, checksummed release."""
    written = export_release(dataset_dir, output_dir, expected_records, open_splits=open_splits or ())
    withheld = sorted(private_splits_of([dataset_dir], open_splits or ()))
    summary = {"records": written, "output_dir": str(output_dir)}
    finish(summary | {"private_splits": withheld} if withheld else summary, "", as_json=True)


if __name__ == "__main__":
    run(main)
