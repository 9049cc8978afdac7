"""`tripforge trial`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from trials.settings import TrialSettings, needs_model
from tripforge.console import JsonOption, LangOption, OutputDirOption, QueriesOption, SandboxOption, SeedOption, finish
from tripforge.errors import InputError
from tripforge.llm import Model, with_model


@with_model(needed=lambda arguments: needs_model(arguments["agent"]))
def trial(
    queries: QueriesOption,
    agent: Annotated[
        str, typer.Option("--agent", "-a", help="act, react, react0, llm-modulo, llm-nesy, rule-nesy or command.")
    ],
    sandbox: SandboxOption = None,
    output_dir: OutputDirOption = Path("artifacts/trials"),
    oracle_translation: Annotated[
        bool, typer.Option("--oracle-translation", "--oracle_translation", help="Show the agent the true programs.")
    ] = False,
    refine_steps: Annotated[
        int, typer.Option("--refine-steps", "--refine_steps", min=0, help="How often llm-modulo may rewrite a plan.")
    ] = 10,
    time_limit: Annotated[
        float | None,
        typer.Option(
            "--time-limit", "--timeout", help="Seconds for one query. Default: 600; command 900; rule-nesy 5."
        ),
    ] = None,
    call_limit: Annotated[int, typer.Option(min=1, help="Model replies for one query.")] = 100,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="Tokens in one reply. Default: 4096.")] = None,
    command: Annotated[
        str, typer.Option(help="For --agent command: a program that reads the prompt and prints a plan.")
    ] = "",
    pass_env: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A variable that the command may see. May be repeated.")
    ] = None,
    uids: Annotated[Path | None, typer.Option(metavar="FILE", help="Try only these queries: one uid a line.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Try only the first N queries.")] = None,
    method: Annotated[str | None, typer.Option(help="The run's name. Default: as the benchmark names it.")] = None,
    compare: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Another runs/<method> folder to report beside this one.")
    ] = None,
    lang: LangOption = None,
    seed: SeedOption = 0,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Queries at once. Default: 32 with a model, else one a core.")
    ] = None,
    as_json: JsonOption = False,
    model: Model | None = None,
) -> None:
    """Try a split on an agent and report its scores. Run it again to resume.

    Exits 0 whatever the scores, and 1 if an outage or --max-calls left queries unfinished.
    """
    import msgspec

    from trials.report import describe_runs
    from trials.trial import run_trial
    from tripforge.queries import read_uids

    settings = TrialSettings(
        agent, oracle_translation, refine_steps, call_limit, time_limit, seed, command, tuple(pass_env or ()), method
    )
    chosen = read_uids(uids) if uids else None
    if chosen == []:
        raise InputError(f"{uids} lists no uid. Write one a line.")
    if model and max_tokens:
        model = Model(model.settings.replace(max_tokens=max_tokens), usage=model.usage)
    with model or nullcontext():
        result = run_trial(
            queries,
            settings,
            output_dir,
            sandbox,
            model=model,
            lang=lang,
            uids=chosen,
            limit=limit,
            workers=workers,
            compare=compare or (),
        )
    if model and model.dry_run:
        text = f"The estimate is of each query's first call. A query may take up to {call_limit}."
        finish({"usage": model.usage.as_record()}, text, as_json=as_json)
    places = {"plans": str(result.run.plans), "report": str(result.report)}
    text = f"{describe_runs([result.summary, *result.compared])}\n\nPlans: {result.run.plans}\nReport: {result.report}"
    finish(msgspec.to_builtins(result.summary) | places, text, as_json=as_json, ok=not result.summary.unfinished)
