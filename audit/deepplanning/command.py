"""`tripforge deepplanning audit`."""

from pathlib import Path
from typing import Annotated

import typer

from audit.reporting import FindingsOption, audit_output
from tripforge.console import JsonOption, OutputDirOption, WorkersOption
from tripforge.deepplanning.commands import ARTIFACTS, DATABASE_HELP, TaskIdsOption, TasksOption


def audit(
    queries: TasksOption,
    source: Annotated[
        Path | None, typer.Option("--source", help="The Chinese query file, when --queries is the English one.")
    ] = None,
    database: Annotated[
        Path | None, typer.Option("--database", help=f"{DATABASE_HELP} Without it, no answer is recomputed.")
    ] = None,
    ids: TaskIdsOption = None,
    findings: FindingsOption = None,
    output_dir: OutputDirOption = ARTIFACTS / "audit",
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Recompute each stored answer, check dates and cities, and compare an English task with its original."""
    from .run import audit_tasks

    with audit_output(output_dir, findings, sources=(queries, source, database)) as output:
        report = audit_tasks(queries, source=source, database=database, ids=ids, workers=workers)
        output.write(report)
    output.announce(report, as_json=as_json)
