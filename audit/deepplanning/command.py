"""`tripforge deepplanning audit`."""

from pathlib import Path
from typing import Annotated

import typer

from audit.reporting import FindingsOption, finish_audit
from tripforge.console import JsonOption, OutputDirOption, WorkersOption
from tripforge.deepplanning.commands import ARTIFACTS, DATABASE_HELP, IdsOption, TasksOption


def audit(
    queries: TasksOption,
    source: Annotated[
        Path | None, typer.Option("--source", help="The Chinese query file, when --queries is the English one.")
    ] = None,
    database: Annotated[
        Path | None, typer.Option("--database", help=f"{DATABASE_HELP} Without it, no answer is recomputed.")
    ] = None,
    ids: IdsOption = None,
    findings: FindingsOption = None,
    output_dir: OutputDirOption = ARTIFACTS / "audit",
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Recompute each stored answer, check dates and cities, and compare an English task with its original."""
    from .run import audit_tasks

    report = audit_tasks(queries, source=source, database=database, ids=ids, workers=workers)
    finish_audit(report, output_dir, findings, as_json=as_json, sources=(queries, source, database))
