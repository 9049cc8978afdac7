"""`tripforge repair`."""

from pathlib import Path
from typing import Annotated

import typer

from audit.queries.command import SourceOption
from catalogs.plugins import PluginOption
from translation.commands import GlossaryOption
from translation.repair import run
from translation.repair.inputs import EarlierFindingsOption
from tripforge.console import (
    JsonOption,
    OutputDirOption,
    QueriesOption,
    SandboxOption,
    WorkersOption,
    comma_separated,
    finish,
)
from tripforge.llm import Model, with_model


@with_model("repair")
def repair(
    queries: QueriesOption,
    source: SourceOption = None,
    sandbox: SandboxOption = None,
    output_dir: OutputDirOption = Path("artifacts/repair"),
    uid_file: Annotated[Path | None, typer.Option(help="Repair only these uids, one a line. All are copied.")] = None,
    also: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="Mend this wording warning too, as style_softened. May be repeated."),
    ] = None,
    findings: EarlierFindingsOption = None,
    glossary: GlossaryOption = None,
    attempts: Annotated[int, typer.Option(min=1, help="How often a model may try one text.")] = 2,
    verify: Annotated[bool, typer.Option(help="Have a model audit each text that a model mends.")] = True,
    plugin: PluginOption = None,
    workers: WorkersOption = None,
    model: Model | None = None,
    as_json: JsonOption = False,
) -> None:
    """Copy the queries to OUTPUT_DIR/data, with their errors mended by rule and then by a model, if one is named.

    Where text and program disagree and neither --source nor --sandbox says which is wrong, a mend is only proposed.
    Every change is logged. Exits 1 if a selected record still has an error.
    """
    report = run.repair(
        queries,
        output_dir,
        source=source,
        sandbox=sandbox,
        model=model,
        plugin=plugin,
        glossary=glossary,
        findings=findings,
        uid_file=uid_file,
        also=comma_separated(also),
        attempts=attempts,
        verify=verify,
        workers=workers,
    )
    usage = {"usage": model.usage.as_record()} if model else {}
    if model and model.dry_run:
        finish({"records": report.records} | usage, "Nothing was written.", as_json=as_json)
    finish(report.summary() | usage, f"{report.text()}\nWritten to {output_dir}", as_json=as_json, ok=report.ok)
