"""Upstream's `python -m synthetic_query_generation.audit`: `tripforge audit dataset` under its flags."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from audit import dataset
from tripforge.cities import Lang
from tripforge.console import LangOption, SandboxOption, WorkersOption, finish
from tripforge.launch import run


def audit_dataset(
    dataset_dir: Path,
    expected_records: int,
    profile: str,
    lang: Lang | None = None,
    sandbox: str | Path | None = None,
    workers: int | None = None,
) -> dict[str, Any]:
    """Audit a dataset and return the content of its `audit_report.json`."""
    return dataset.audit_dataset(
        dataset_dir, sandbox, expected_records=expected_records, profile=profile, lang=lang, workers=workers
    ).report


def main(
    dataset_dir: Annotated[Path, typer.Option(help="The folder with the manifest.")],
    expected_records: Annotated[int, typer.Option(min=0, help="How many records there must be.")],
    profile: Annotated[Literal["full", "legacy-full", "familiar"], typer.Option(help="The keys that must occur.")],
    lang: LangOption = None,
    sandbox: SandboxOption = None,
    workers: WorkersOption = None,
) -> None:
    """Audit a dataset, print the report, and exit 1 on any error."""
    report = audit_dataset(dataset_dir, expected_records, profile, lang, sandbox, workers)
    finish(report, "", as_json=True, ok=report["status"] == "passed")


if __name__ == "__main__":
    run(main)
