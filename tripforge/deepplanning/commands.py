"""`tripforge deepplanning convert` and `evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from tripforge.console import JsonOption, LangOption, OutputDirOption, WorkersOption, finish
from tripforge.llm import Model, with_model

DATABASE_HELP = "database_zh/, database_en/ or their parent folder."
TasksOption = Annotated[Path, typer.Option("--queries", help="A travelplanning_query_<lang>.json file.")]
TaskFilesOption = Annotated[list[Path], typer.Option("--queries", help="A query file. Repeat for the other language.")]
DatabaseOption = Annotated[Path, typer.Option("--database", help=DATABASE_HELP)]
TaskIdsOption = Annotated[
    list[str] | None, typer.Option("--ids", metavar="LIST", help="Only these tasks, such as 0-10,15. May be repeated.")
]
ARTIFACTS = Path("artifacts/deepplanning")


@with_model()
def convert(
    reports: Annotated[Path, typer.Option("--reports", help="A report, a folder of id_<n>.txt, or a run's folder.")],
    output_dir: OutputDirOption = ARTIFACTS / "converted_plans",
    database: Annotated[
        Path | None, typer.Option("--database", help=f"{DATABASE_HELP} Its names settle where to split a line.")
    ] = None,
    lang: LangOption = None,
    as_json: JsonOption = False,
    model: Model | None = None,
) -> None:
    """Turn agents' reports into plans, inventing nothing. A model, if named, respells lines that the rules cannot read.

    Exits 1 if a report has no plan, several drafts or an unread line.
    """
    from .conversion import convert_reports

    converted = convert_reports(reports, output_dir, database=database, lang=lang, model=model)
    dry_run = bool(model and model.dry_run)
    summary = converted.summary() | ({"usage": model.usage.as_record()} if model else {})
    places = "" if dry_run else f"\nPlans: {output_dir}\nLines and problems: {output_dir / 'sources'}"
    finish(summary, converted.text() + places, as_json=as_json, ok=dry_run or converted.ok)


def evaluate(
    queries: TasksOption,
    database: DatabaseOption,
    plans: Annotated[Path, typer.Option("--plans", help="A folder of id_<n>_converted.json, or a run's folder.")],
    output_dir: OutputDirOption = ARTIFACTS / "evaluation",
    ids: TaskIdsOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score plans as DeepPlanning does, and list under realism what its checks let through."""
    from .evaluation import SUMMARY_FILE, describe, evaluate_plans

    evaluation = evaluate_plans(queries, database, plans, output_dir, ids=ids, workers=workers)
    finish(evaluation.summary(), f"{describe(evaluation)}\nSummary: {output_dir / SUMMARY_FILE}", as_json=as_json)
