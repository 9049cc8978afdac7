"""`tripforge audit dataset`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tripforge.console import JsonOption, LangOption, SandboxOption, WorkersOption, finish


def dataset(
    dataset_dir: Annotated[Path, typer.Argument(help="The folder with manifest.json, such as OUT/zh.")],
    sandbox: SandboxOption = None,
    findings: Annotated[
        Path | None,
        typer.Option(help="Also write the findings here, as JSONL. They always go to audit/findings.jsonl."),
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Also write the dataset's HTML report here.")] = None,
    expected_records: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="How many records there must be, beside the manifest's count."),
    ] = None,
    profile: Annotated[
        Literal["full", "legacy-full", "familiar"] | None,
        typer.Option(help="Require every key of this profile. Default: the manifest's, and a missing key only warns."),
    ] = None,
    lang: LangOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Re-derive every proof of a generated dataset from its files, and write its audit/ folder."""
    from audit.dataset.page import write_report
    from audit.dataset.run import audit_dataset

    audit = audit_dataset(
        dataset_dir,
        sandbox,
        expected_records=expected_records,
        profile=profile,
        lang=lang,
        workers=workers,
        for_report=report is not None,
        findings_file=findings,
    )
    lines = [audit.summary.text(), f"Report, findings and catalog: {dataset_dir / 'audit'}"]
    if report:
        write_report(report, [audit])
        lines.append(f"Page: {report}")
    figures = {name: value for name, value in audit.report.items() if name not in ("errors", "warnings")}
    finish(audit.summary.summary() | figures, "\n".join(lines), as_json=as_json, ok=audit.passed)
