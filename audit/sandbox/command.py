"""`tripforge audit sandbox`."""

from pathlib import Path
from typing import Annotated

import typer

from audit.reporting import FindingsOption, audit_output
from audit.sandbox.run import DEFAULT_OUTPUT_DIR, sandbox_report
from tripforge.console import JsonOption, OutputDirOption, SandboxOption
from tripforge.sandbox import locate_databases

TouchedOption = Annotated[
    Path | None, typer.Option("--queries", help="Queries in either language: each fault lists those that it touches.")
]


def sandbox(
    sandbox: SandboxOption = None,
    queries: TouchedOption = None,
    findings: FindingsOption = None,
    output_dir: OutputDirOption = DEFAULT_OUTPUT_DIR,
    as_json: JsonOption = False,
) -> None:
    """Check a sandbox's files, and its English against its Chinese cell by cell if it has both.

    Exits 1 on any error finding, also one that comes from the source.
    """
    databases = locate_databases(sandbox, partial=True)
    with audit_output(output_dir, findings, sources=[*databases.values(), queries]) as output:
        report = sandbox_report(databases, queries)
        output.write(report)
    output.announce(report, as_json=as_json)
