"""`tripforge audit dataset`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from audit.dataset.shortcuts.settings import DEFAULT_TIME_LIMIT
from catalogs.plugins import PluginOption
from tripforge.console import JsonOption, LangOption, SandboxOption, WorkersOption, finish
from tripforge.llm import Model, with_model


@with_model("audit")
def dataset(
    dataset_dir: Annotated[Path, typer.Argument(help="The folder with the manifest, such as OUT/zh.")],
    sandbox: SandboxOption = None,
    output_dir: Annotated[
        Path | None, typer.Option(help="Where the audit's three files go. Default: audit/ in the dataset folder.")
    ] = None,
    findings: Annotated[
        Path | None,
        typer.Option(help="Also write the findings here, as JSONL."),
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
    shortcut_sample: Annotated[
        int | None,
        typer.Option(metavar="N", help="Try the shortcuts on this many queries. Default: up to 40 with --report."),
    ] = None,
    shortcut_time_limit: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help=f"The solver's time for each of them. Default: {DEFAULT_TIME_LIMIT}."),
    ] = None,
    lang: LangOption = None,
    plugin: PluginOption = None,
    workers: WorkersOption = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler to run on.")] = None,
    model: Model | None = None,
    as_json: JsonOption = False,
) -> None:
    """Re-derive every proof of a generated dataset from its files, and write its audit/ folder."""
    from audit.dataset.run import audit_dataset

    audit = audit_dataset(
        dataset_dir,
        sandbox,
        output_dir=output_dir,
        findings=findings,
        report=report,
        expected_records=expected_records,
        profile=profile,
        shortcut_sample=shortcut_sample,
        shortcut_time_limit=shortcut_time_limit,
        lang=lang,
        plugin=plugin,
        model=model,
        workers=workers,
        scheduler=scheduler,
    )
    if model and model.dry_run:
        return
    lines = [audit.overview.text()]
    if tried := audit.report["shortcuts"]:
        passes = ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in tried["strict_passes"].items())
        lines.append(f"Strict passes of {tried['tried_on']['records']} sampled queries: {passes}")
    if audit.output_dir:
        lines.append(f"Report, findings and catalog: {audit.output_dir}")
    else:
        lines.append("The dataset is read-only, so its audit/ was not written. Give --output-dir to keep those files.")
    lines += [f"{what}: {path}" for what, path in (("Findings", findings), ("Page", report)) if path]
    finish(audit.summary(), "\n".join(lines), as_json=as_json, ok=audit.passed)
