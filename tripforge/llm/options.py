"""The options that every command with a model shares."""

import inspect
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from tripforge.console import printable
from tripforge.llm.client import using_model
from tripforge.llm.config import Role
from tripforge.option_groups import Arguments, Command, with_option_group


def _shared_options(
    *,
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            "--llm",
            metavar="NAME",
            help="The model, or an alias such as deepseek. Work that needs one falls back on CHINATRAVEL_OPENAI_MODEL.",
        ),
    ] = None,
    api_config: Annotated[
        Path | None, typer.Option("--api-config", help="A translation_api_config.json that names the model.")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option("--base-url", metavar="URL", help="An OpenAI-compatible endpoint.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate the model calls and tokens, and make no call.")
    ] = False,
    max_calls: Annotated[
        int | None, typer.Option("--max-calls", min=0, metavar="N", help="Send at most this many requests.")
    ] = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Neither reuse nor store model replies.")] = False,
) -> None: ...


def with_model(
    role: Role = "api", *, needed: bool | Callable[[Mapping[str, Any]], bool] = False
) -> Callable[[Command], Command]:
    """Turn a command's `model: Model | None` parameter into the shared options, and report usage when it ends.

    `needed` says whether the command cannot work without a model, or tells that from its arguments. Only then may the
    environment name one. The command's own `workers`, if it has one, also bounds the calls in flight.
    """

    shared = list(inspect.signature(_shared_options).parameters.values())

    def decorate(command: Command) -> Command:
        def run(chosen: Arguments, arguments: Arguments) -> Any:
            is_needed = needed(arguments) if callable(needed) else needed
            with using_model(role=role, workers=arguments.get("workers"), needed=is_needed, **chosen) as model:
                try:
                    return command(model=model, **arguments)
                finally:
                    if model:
                        print(printable(model.usage.describe()), file=sys.stderr)

        return with_option_group(command, "model", shared, run)

    return decorate
