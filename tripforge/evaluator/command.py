"""`tripforge evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from tripforge.console import JsonOption, LangOption, PlansOption, QueriesOption, SandboxOption, WorkersOption, finish


def evaluate(
    queries: QueriesOption,
    plans: PlansOption,
    sandbox: SandboxOption = None,
    verdicts: Annotated[
        Path | None, typer.Option(metavar="FILE.jsonl", help="Write each query's verdict, reasons and realism here.")
    ] = None,
    uids: Annotated[Path | None, typer.Option(metavar="FILE", help="Judge only these queries: one uid a line.")] = None,
    only_given: Annotated[
        bool, typer.Option("--only-given", help="Leave out queries that have no plan, instead of failing them.")
    ] = False,
    all_schema_faults: Annotated[
        bool, typer.Option("--all-schema-faults", help="Give all of a plan's schema faults, not only the first. Slow.")
    ] = False,
    lang: LangOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Judge plans as the benchmark does, with a reason for each failure and a strict pass rate beside it."""
    from tripforge.evaluator.batch import evaluate_plans
    from tripforge.evaluator.report import describe_evaluation

    evaluation = evaluate_plans(
        queries,
        plans,
        sandbox,
        verdicts=verdicts,
        lang=lang,
        uids=uids,
        only_given=only_given,
        all_schema_faults=all_schema_faults,
        workers=workers,
    )
    finish(evaluation.summary(), describe_evaluation(evaluation), as_json=as_json)
