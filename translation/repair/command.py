"""`tripforge repair`."""

from pathlib import Path
from typing import Annotated

import typer

from audit.queries.command import SourceOption
from translation.commands import GlossaryOption
from translation.repair.inputs import EarlierFindingsOption, Inputs
from translation.repair.run import repair_queries, repairs
from tripforge.console import JsonOption, OutputDirOption, QueriesOption, SandboxOption, WorkersOption, finish
from tripforge.errors import InputError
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
    workers: WorkersOption = None,
    model: Model | None = None,
    as_json: JsonOption = False,
) -> None:
    """Copy the queries to OUTPUT_DIR/data, with their errors mended by rule and then by a model, if one is named.

    A repair is kept only if the record then audits clean, and every change is logged. A change of meaning is only
    proposed. Exits 1 if a selected record still has an error.
    """
    if glossary and not glossary.is_file():
        raise InputError(f"{glossary} does not exist. `tripforge translate glossary` writes one.")
    if wrong := [code for code in also or () if not code.startswith("style_")]:
        raise InputError(f"--also takes the style_ codes, not {wrong[0]!r}. Decide the others in `tripforge review`.")
    inputs = Inputs(queries, source, sandbox, findings, glossary, uid_file, None if model else workers)
    if model and model.dry_run:
        records = sum(1 for _ in repairs(inputs, model, also=also or ()))
        finish({"records": records, "usage": model.usage.as_record()}, "Nothing was written.", as_json=as_json)
    report = repair_queries(inputs, output_dir, model, also=also or (), attempts=attempts, verify=verify)
    summary = report.summary() | ({"usage": model.usage.as_record()} if model else {})
    finish(summary, f"{report.text()}\nWritten to {output_dir}", as_json=as_json, ok=not report.unrepaired)
