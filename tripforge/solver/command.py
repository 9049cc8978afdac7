"""`tripforge solve`."""

from pathlib import Path
from typing import Annotated

import typer

from tripforge.console import (
    JsonOption,
    LangOption,
    OutputDirOption,
    QueriesOption,
    SandboxOption,
    SeedOption,
    WorkersOption,
    finish,
)
from tripforge.solver.batch import solve_queries
from tripforge.solver.report import describe_run
from tripforge.solver.work import DEFAULT_TIME_LIMIT


def solve(
    queries: QueriesOption,
    sandbox: SandboxOption = None,
    output_dir: OutputDirOption = Path("artifacts/solve"),
    time_limit: Annotated[
        float,
        typer.Option(metavar="SECONDS", help="The search for one query, as counted work. Most need far less."),
    ] = DEFAULT_TIME_LIMIT,
    counter_plans: Annotated[
        bool, typer.Option("--counter-plans", help="Also find, for each requirement, a plan that breaks it alone.")
    ] = False,
    seed: SeedOption = 0,
    lang: LangOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find a plan for each query, or prove that none exists. Run it again to resume. Exits 0 whatever it finds."""
    result = solve_queries(
        queries,
        output_dir,
        sandbox,
        time_limit=time_limit,
        seed=seed,
        counter_plans=counter_plans,
        lang=lang,
        workers=workers,
    )
    finish(result.summary(), describe_run(result, output_dir), as_json=as_json)
