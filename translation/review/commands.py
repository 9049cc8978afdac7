"""`tripforge review serve`, `export` and `apply`."""

import gc
from pathlib import Path
from typing import Annotated, Literal

import typer

from audit.queries.command import SourceOption
from catalogs.plugins import PluginOption
from translation.exchange.reuse import reuse_confirmed
from translation.repair.inputs import EarlierFindingsOption, Inputs
from translation.review.cases import Filter, Status
from translation.review.decisions import DecisionLog
from translation.review.desk import Desk
from translation.review.run import apply_review, export_review
from tripforge.console import JsonOption, OutputDirOption, QueriesOption, SandboxOption, counted, finish
from tripforge.errors import InputError
from tripforge.extras import from_extra
from tripforge.reading import format_of, iter_lines
from tripforge.writing import refuse_overlap

_LOG = Path("artifacts/review/decisions.jsonl")
DecisionsOption = Annotated[Path, typer.Option("--decisions", help="The log of decisions, which is only added to.")]
ReviewerOption = Annotated[str | None, typer.Option("--reviewer", help="Who decides. Default: your login name.")]
UidFileOption = Annotated[
    Path | None, typer.Option("--uid-file", help="The uid list that adjudication JSON counts positions in.")
]


def _holds_tasks(path: Path) -> bool:
    """Whether the first record of a JSON file has DeepPlanning's `meta_info` before any `uid`."""
    if not path.is_file() or format_of(path) not in (".json", ".jsonl"):
        return False
    for line in iter_lines(path):
        if '"uid"' in line or '"meta_info"' in line:
            return '"uid"' not in line
    return False


def _desk(inputs: Inputs, decisions: Path, reviewer: str | None = None) -> Desk:
    refuse_overlap(decisions, *inputs.paths)
    if _holds_tasks(inputs.queries):
        from translation.review.tasks import TaskInputs

        inputs = TaskInputs(inputs.queries, inputs.source, inputs.sandbox, inputs.findings, uid_file=inputs.uid_file)
    return Desk(inputs, DecisionLog(decisions), reviewer)


def serve(
    queries: QueriesOption,
    source: SourceOption = None,
    sandbox: SandboxOption = None,
    findings: EarlierFindingsOption = None,
    decisions: DecisionsOption = _LOG,
    glossary: Annotated[
        Path | None, typer.Option(help="The glossary CSV to edit. Default: glossary.csv beside the decisions.")
    ] = None,
    reviewer: ReviewerOption = None,
    plugin: PluginOption = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 takes a free one.")] = 8765,
) -> None:
    """Accept, keep or edit each record on a local page. Decisions are saved at once; the queries are not touched."""
    with from_extra("review", "`review serve`"):
        from translation.review.server import review_server

    desk = _desk(Inputs(queries, source, sandbox, findings, glossary, plugin=plugin), decisions, reviewer)
    reuse_confirmed(desk)
    server = review_server(desk, port)
    print(f"Reviewing {counted(len(desk.cases), 'record')} at {server.url}", flush=True)
    print(f"Decisions go to {decisions}. Stop with Ctrl-C, then run `tripforge review apply`.", flush=True)
    gc.freeze()  # or a full collection over all the records would stall the page now and then
    server.run()


def export(
    queries: QueriesOption,
    source: SourceOption = None,
    sandbox: SandboxOption = None,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "--sheet", help="A .xlsx or .csv sheet, .xlf, .tbx for the names, or ChinaTravel's .json."
        ),
    ] = Path("artifacts/review/review.xlsx"),
    status: Annotated[
        Status, typer.Option(help="Which records get a row. `unverified` is the queue of texts to confirm.")
    ] = "open",
    severity: Annotated[Literal["error", "warning"] | None, typer.Option(help="Only findings this severe.")] = None,
    code: Annotated[str | None, typer.Option(help="Only this kind of finding.")] = None,
    findings: EarlierFindingsOption = None,
    decisions: DecisionsOption = _LOG,
    uid_file: UidFileOption = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a file even if it was edited, or is not an export.")
    ] = False,
    plugin: PluginOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a sheet to decide in, or the decisions so far as ChinaTravel's adjudication JSON."""
    desk = _desk(Inputs(queries, source, sandbox, findings, uid_file=uid_file, plugin=plugin), decisions)
    rows = export_review(desk, output, Filter(status, severity or "", code or ""), overwrite=overwrite)
    text = f"Wrote {counted(rows, 'record')} to {output}"
    if output.suffix.lower() == ".tbx":
        text = f"Wrote the names to {output}"
    elif rows and output.suffix.lower() in (".xlf", ".xliff"):
        text += "\nMark each unit that you finish as translated, then give it to `tripforge review apply --sheet`."
    elif rows and output.suffix.lower() != ".json":
        text += "\nWrite accept, keep or edit under `decision`, then give it to `tripforge review apply --sheet`."
    finish({"rows": rows, "file": str(output)}, text, as_json=as_json)


def apply(
    queries: QueriesOption,
    source: SourceOption = None,
    sandbox: SandboxOption = None,
    sheet: Annotated[
        Path | None, typer.Option(help="A filled sheet, XLIFF, TBX or adjudication JSON, to add to the log first.")
    ] = None,
    output_dir: OutputDirOption = Path("artifacts/reviewed"),
    findings: EarlierFindingsOption = None,
    decisions: DecisionsOption = _LOG,
    uid_file: UidFileOption = None,
    reviewer: ReviewerOption = None,
    plugin: PluginOption = None,
    as_json: JsonOption = False,
) -> None:
    """Copy the queries to OUTPUT_DIR/data as decided. Exits 1 if a decision is stale or damaged, and names it."""
    desk = _desk(Inputs(queries, source, sandbox, findings, uid_file=uid_file, plugin=plugin), decisions, reviewer)
    has_errors = bool(desk.select(Filter(severity="error"))[0])
    if has_errors and not sheet and not decisions.is_file():
        raise InputError(f"{decisions} does not exist. Decide with `tripforge review serve`, or give --sheet.")
    applied = apply_review(desk, output_dir, sheet)
    finish(applied.summary(), f"{applied.text()}\nWritten to {output_dir}", as_json=as_json, ok=applied.ok)
