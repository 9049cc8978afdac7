"""`tripforge audit queries`."""

from pathlib import Path
from typing import Annotated

import typer

from audit.model import ModelAudit, ModelScopeOption, ReauditOption
from audit.queries.run import audit_queries, threaded_stage
from audit.reporting import FindingsOption, finish_audit
from tripforge.console import JsonOption, OutputDirOption, QueriesOption, SandboxOption, WorkersOption
from tripforge.errors import TripforgeError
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
    output_dir: OutputDirOption = Path("artifacts/audit-queries"),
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
    auditor = ModelAudit(model, model_scope, reaudit) if model else None
    stages = [threaded_stage(auditor.findings, auditor.model.workers)] if auditor else []
    if solve:
        from audit.queries.solving import solve_stage

        stages.insert(0, solve_stage(sandbox, workers=1 if model else workers))
    audit = audit_queries(queries, source, sandbox, workers=None if model else workers, stages=stages)
    if model and model.dry_run:
        return
    details = auditor.summary() if auditor else {}
    if auditor and not auditor.complete:
        details["status"] = "incomplete"
    report = audit.report(**details)
    try:
        finish_audit(report, output_dir, findings, as_json=as_json, sources=[queries, source])
    except typer.Exit:
        if auditor and not auditor.complete:
            raise TripforgeError("The model left records unchecked. Run the command again to resume.") from None
        raise
