"""`tripforge annotate`."""

from pathlib import Path
from typing import Annotated

import typer

from catalogs.plugins import PluginOption
from tripforge.console import JsonOption, OutputDirOption, SandboxOption, WorkersOption
from tripforge.llm import Model, with_model


@with_model()
def annotate(
    queries: Annotated[
        Path, typer.Option("--queries", help="Rows with a uid and a text, in either language: JSONL, CSV or xlsx.")
    ],
    output_dir: OutputDirOption = Path("artifacts/annotated"),
    sandbox: SandboxOption = None,
    plugin: PluginOption = None,
    workers: WorkersOption = None,
    model: Model | None = None,
    as_json: JsonOption = False,
) -> None:
    """Draft the trip and the programs of requests that people wrote, and prove each draft.

    Words that got no program are listed. With --model, a model drafts what the rules left. Exits 1 if a request lacks
    its trip, cannot be met or holds personal data.
    """
    from tripforge_cli import annotate as job

    result = job.annotate(queries, output_dir, sandbox, plugin=plugin, model=model, workers=workers)
    if not (model and model.dry_run):
        result.report().announce(*result.lines(), as_json=as_json)
