"""`tripforge trial`."""

from pathlib import Path
from typing import Annotated

import typer

from catalogs.plugins import PluginOption
from trials.settings import needs_model
from tripforge.console import JsonOption, LangOption, OutputDirOption, QueriesOption, SandboxOption, SeedOption, finish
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
    uids: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Try only these queries: one uid a line.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Try only the first N queries.")] = None,
    method: Annotated[str | None, typer.Option(help="The run's name. Default: as the benchmark names it.")] = None,
    compare: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Another runs/<method> folder to report beside this one.")
    ] = None,
    plugin: PluginOption = None,
    lang: LangOption = None,
    seed: SeedOption = 0,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Queries at once. Default: 32 with a model, else one a core.")
    ] = None,
    as_json: JsonOption = False,
    model: Model | None = None,
) -> None:
    """Try a split on an agent and report its scores. Run it again to resume.

    Exits 0 whatever the scores, and 1 if an outage, the token limit or --max-calls left queries unfinished.
    """
    from trials.report import describe_runs
    from trials.trial import listed_uids, try_agent

    result = try_agent(
        queries,
        output_dir,
        agent=agent,
        sandbox=sandbox,
        model=model,
        oracle_translation=oracle_translation,
        refine_steps=refine_steps,
        call_limit=call_limit,
        time_limit=time_limit,
        max_tokens=max_tokens,
        seed=seed,
        command=command,
        pass_env=pass_env or (),
        method=method,
        lang=lang,
        uids=listed_uids(uids) if uids else None,
        limit=limit,
        workers=workers,
        compare=compare or (),
        plugin=plugin,
    )
    if model and model.dry_run:
        text = f"The estimate is of each query's first call. A query may take up to {call_limit}."
        finish({"usage": model.usage.as_record()}, text, as_json=as_json)
    places = {"plans": str(result.run.plans), "report": str(result.report)}
    text = f"{describe_runs([result.summary, *result.compared])}\n\nPlans: {result.run.plans}\nReport: {result.report}"
    finish(result.summary() | places, text, as_json=as_json, ok=result.ok)
