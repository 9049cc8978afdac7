"""`tripforge deepplanning run`."""

import os
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import typer

from tripforge.cities import LANGS
from tripforge.console import JsonOption, finish, printable
from tripforge.deepplanning.commands import DATABASE_HELP, TaskIdsOption
from tripforge.deepplanning.tasks import query_file_name
from tripforge.errors import InputError

from .settings import CONFIG_FILE, Stage, dotenv_variables, find_config, model_settings

Language = Literal["zh", "en", "both"]
_Count = Annotated[int, msgspec.Meta(ge=1)]


def _setting(given: Any, name: str, kind: Any, default: Any) -> Any:
    """An option's value, else that of its `BENCHMARK_` variable, else the default."""
    text = os.environ.get(variable := f"BENCHMARK_{name}", "").strip()
    if given or not text:
        return given or default
    try:
        return msgspec.convert(text if kind is str else text.lower(), kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{variable} is {text!r}: {error}. Correct or unset it.") from None


def _model_names(given: list[str] | None, config: Path | None) -> list[str]:
    named = _setting(" ".join(given or ()), "MODEL", str, os.environ.get("TRAVEL_AGENT_MODEL", "")).split()
    if not named and not config:
        raise InputError(f"No model is named, and there is no {CONFIG_FILE}. Give --model, or set BENCHMARK_MODEL.")
    return list(named) or ["qwen-plus"]


def _query_files(project: Path, language: Language | None) -> list[Path]:
    files = {lang: project / "data" / query_file_name(lang) for lang in LANGS}
    chosen = [file for lang, file in files.items() if language in (lang, "both") or (not language and file.is_file())]
    if not chosen:
        raise InputError(f"There is no {files['zh']}. Give --project-dir, or --queries and --database.")
    return chosen


def _tell(with_messages: bool, trajectory: Mapping[str, Any]) -> None:
    lines = ["{model} {language} {id}: {status} after {usage[calls]} calls".format_map(trajectory)]
    if with_messages:
        lines += [f"  {msgspec.json.encode(message).decode()[:500]}" for message in trajectory["messages"][1:]]
    print(printable("\n".join(lines)), file=sys.stderr)


def run(
    model: Annotated[
        list[str] | None, typer.Option("--model", help=f"A model of {CONFIG_FILE}. Repeat for several.")
    ] = None,
    language: Annotated[
        Language | None, typer.Option("--language", "--lang", help="Default: each language that has a query file.")
    ] = None,
    project_dir: Annotated[
        Path, typer.Option(help=f"The folder with data/ and database/. It or its parent has {CONFIG_FILE} and .env.")
    ] = Path(),
    queries: Annotated[Path | None, typer.Option(help="A query file, in place of those in data/.")] = None,
    database: Annotated[Path | None, typer.Option(help=f"{DATABASE_HELP} Default: database/.")] = None,
    models_config: Annotated[Path | None, typer.Option(help=f"Another {CONFIG_FILE}.")] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="An OpenAI-compatible endpoint, in place of the config file.")
    ] = None,
    convert_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="A model that respells report lines which the rules cannot read.")
    ] = None,
    output_dir: Annotated[Path | None, typer.Option(help="Holds <model>_<lang>/. Default: results/.")] = None,
    start_from: Annotated[Stage | None, typer.Option(help="The first stage. Default: inference.")] = None,
    rerun_ids: Annotated[
        list[str] | None,
        typer.Option(metavar="LIST", help="Ask the model again for these tasks alone, such as 0-10,15."),
    ] = None,
    ids: TaskIdsOption = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Tasks at once for each model. Default: 10.")] = None,
    max_llm_calls: Annotated[int | None, typer.Option(min=1, help="Model calls for each task. Default: 150.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Print how each task ended.")] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Print each task's messages too.")] = False,
    save_intermediate: Annotated[bool, typer.Option("--save-intermediate", hidden=True)] = False,  # always done
    as_json: JsonOption = False,
) -> None:
    """Run models on the tasks with the nine tools, then convert and score their reports. Run it again to resume.

    The benchmark's BENCHMARK_* variables stand in for options. Exits 1 if an outage left tasks unfinished.
    """
    from trials.report import describe_runs

    from .run import RunOptions, run_benchmark

    with dotenv_variables(project_dir):
        config = models_config or find_config(project_dir)
        debug = _setting(debug, "DEBUG", bool, False)
        options = RunOptions(
            start_from=_setting(start_from, "START_FROM", Stage, "inference"),
            ids=ids,
            rerun_ids=rerun_ids,
            workers=_setting(workers, "WORKERS", _Count, RunOptions.workers),
            max_llm_calls=_setting(max_llm_calls, "MAX_LLM_CALLS", _Count, RunOptions.max_llm_calls),
            converter=model_settings(convert_model, config, base_url) if convert_model else None,
            on_answer=partial(_tell, debug) if debug or _setting(verbose, "VERBOSE", bool, False) else None,
        )
        models = {
            name: model_settings(name, config, base_url) if options.start_from == "inference" else None
            for name in _model_names(model, config)
        }
        files = [queries] if queries else _query_files(project_dir, _setting(language, "LANGUAGE", Language, None))
        output = Path(_setting(output_dir, "OUTPUT_DIR", str, project_dir / "results"))
        runs = run_benchmark(models, files, database or project_dir / "database", output, options)
    text = f"{describe_runs(runs)}\n\nReport: {output / 'report.html'}"
    summaries = [summary() for summary in runs]
    finish({"runs": summaries}, text, as_json=as_json, ok=not any(summary.unfinished for summary in runs))
