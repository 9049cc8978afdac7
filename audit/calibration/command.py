"""`tripforge audit calibrate`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from audit.calibration.measure import calibrate_model, calibrate_rules
from audit.calibration.samples import choose_clean, sample_queries
from audit.model import ModelAudit, ReauditOption
from tripforge.cities import LANGS
from tripforge.console import JsonOption, LangOption, OutputDirOption, SeedOption, WorkersOption, finish
from tripforge.llm import Model, with_model
from tripforge.sandbox import locate_databases, open_sandbox
from tripforge.writing import refuse_overlap, write_json, write_jsonl


def _table(judge: str, summary: Mapping[str, Any]) -> str:
    def row(name: str, figures: Mapping[str, Any]) -> str:
        recall = "-" if figures["recall"] is None else f"{figures['recall']:.1%}"
        alarms = f"{figures['false_alarms']:,} of {figures['records']:,}"
        return f"  {name:<18}{figures['planted']:>9,}{recall:>9}{alarms:>16}"

    heading = f"{judge.capitalize():<20}{'planted':>9}{'recall':>9}{'false alarms':>16}"
    return "\n".join([heading, *(row(*kind) for kind in summary["kinds"].items()), row("all", summary)])


@with_model("audit")
def calibrate(
    queries: Annotated[
        Path | None, typer.Option("--queries", help="Clean queries to plant faults in. Default: newly generated text.")
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            "--labels",
            help='JSONL of {"uid", "kinds"}. Queries with a kind other than source_* or style_* are left out.',
        ),
    ] = None,
    sandbox: Annotated[
        str, typer.Option("--sandbox", metavar="PATH", help="Where generated text gets its places.")
    ] = "demo",
    lang: LangOption = None,
    num_records: Annotated[
        int | None,
        typer.Option(
            "--num-records", min=1, help="How many clean queries. Default: all of --queries, or 100 a language."
        ),
    ] = None,
    seed: SeedOption = 0,
    output_dir: OutputDirOption = Path("artifacts/calibration"),
    workers: WorkersOption = None,
    reaudit: ReauditOption = False,
    model: Model | None = None,
    as_json: JsonOption = False,
) -> None:
    """Plant faults of every kind in clean queries, and report recall and false alarms for each kind.

    The rules are always measured, and a model too if one is named: that takes about 20 calls a query.
    """
    summary_file, missed_file = output_dir / "calibration.json", output_dir / "missed.jsonl"
    refuse_overlap(missed_file, queries, labels)
    if queries:
        clean = choose_clean(queries, labels, num_records, seed)
    else:
        langs = [lang] if lang else [known for known in LANGS if known in locate_databases(sandbox)]
        clean = [
            query for each in langs for query in sample_queries(open_sandbox(sandbox, each), num_records or 100, seed)
        ]
    results = {"rules": calibrate_rules(clean, seed, None if model else workers)}
    auditor = ModelAudit(model, "all", reaudit) if model else None
    if auditor:
        results["model"] = calibrate_model(clean, auditor, seed)
        if auditor.model.dry_run:
            return
    figures = {judge: result.summary() for judge, result in results.items()}
    write_json(summary_file, {"format_version": 1, **figures})
    missed = (
        {"judge": judge, "fault": kind, **query.record}
        for judge, result in results.items()
        for kind, query in result.missed
    )
    write_jsonl(missed_file, missed)
    text = "\n".join(
        [*(_table(*entry) for entry in figures.items()), f"Figures: {summary_file}", f"Missed faults: {missed_file}"]
    )
    finish(figures | (auditor.summary() if auditor else {}), text, as_json=as_json, ok=not auditor or auditor.complete)
