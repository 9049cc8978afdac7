"""`tripforge audit queries`."""

from pathlib import Path
from typing import Annotated

import typer

from audit.model import ModelScopeOption, ReauditOption
from audit.queries.run import DEFAULT_OUTPUT_DIR, STAMPED_FILE, audit_queries
from audit.reporting import FindingsOption
from catalogs.plugins import PluginOption
from tripforge.console import JsonOption, OutputDirOption, QueriesOption, SandboxOption, WorkersOption
from tripforge.llm import Model, with_model

SourceOption = Annotated[
    Path | None,
    typer.Option("--source", help="The Chinese originals, matched by uid. They may cover only some queries."),
]


@with_model("audit")
def queries(
    queries: QueriesOption,
    source: SourceOption = None,
    sandbox: SandboxOption = None,
    findings: FindingsOption = None,
    output_dir: OutputDirOption = DEFAULT_OUTPUT_DIR,
    plugin: PluginOption = None,
    workers: WorkersOption = None,
    model_scope: ModelScopeOption = "all",
    reaudit: ReauditOption = True,
    solve: Annotated[
        bool, typer.Option("--solve", help="Also look for a plan for each query, or a proof that there is none.")
    ] = False,
    model: Model | None = None,
    as_json: JsonOption = False,
) -> None:
    """Check anyone's queries: their programs, and their text against their programs.

    No sandbox, source or model is needed; each one that is given adds checks. Exits 1 on any error finding.
    """
    audit = audit_queries(
        queries,
        source,
        sandbox,
        output_dir=output_dir,
        findings=findings,
        plugin=plugin,
        solve=solve,
        model=model,
        model_scope=model_scope,
        reaudit=reaudit,
        workers=workers,
    )
    if audit.output is None:  # a dry run
        return
    lines = [f"Queries, with how each text was verified: {output_dir / STAMPED_FILE}"] if audit.stamped else []
    audit.output.announce(audit.report(), *lines, as_json=as_json)
