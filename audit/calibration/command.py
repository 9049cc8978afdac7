"""`tripforge audit calibrate`."""

from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from audit.calibration.measure import Calibration, calibrate_model, calibrate_rules
from audit.calibration.samples import choose_clean, sample_queries
from audit.model import ModelAudit, ReauditOption
from catalogs.plugins import PluginOption
from tripforge.cities import LANGS
from tripforge.console import JsonOption, LangOption, OutputDirOption, SeedOption, WorkersOption, finish
from tripforge.llm import Model, with_model
from tripforge.outputs import Earlier, OutputFolder, output_folder
from tripforge.sandbox import locate_databases, open_sandbox
from tripforge.writing import refuse_overlap

_SUMMARY_FILE = "calibration.json"
_MISSED_FILE = "missed.jsonl"


def _table(judge: str, summary: Mapping[str, Any]) -> str:
    def row(name: str, figures: Mapping[str, Any]) -> str:
        recall = "-" if figures["recall"] is None else f"{figures['recall']:.1%}"
        alarms = f"{figures['false_alarms']:,} of {figures['records']:,}"
        outcomes = f"{figures['unverified']:>12,}{figures['passed']:>8,}"
        return f"  {name:<22}{figures['planted']:>9,}{recall:>9}{outcomes}{alarms:>16}"

    heading = f"{judge.capitalize():<24}{'planted':>9}{'recall':>9}{'unverified':>12}{'passed':>8}{'false alarms':>16}"
    return "\n".join([heading, *(row(*kind) for kind in summary["kinds"].items()), row("all", summary)])


def _unledgered(folder: Path) -> Earlier | None:
    """What version 0.1.0 left."""
    summary = folder / _SUMMARY_FILE
    if not summary.is_file() or b'"false_alarm_rate"' not in summary.read_bytes():
        return None
    return Earlier({name: "" for name in (_SUMMARY_FILE, _MISSED_FILE) if (folder / name).is_file()})


def _write(out: OutputFolder, results: Mapping[str, Calibration], figures: Mapping[str, object]) -> None:
    out.write_json(_SUMMARY_FILE, {"format_version": 1, **figures})
    missed = (
        {"judge": judge, "fault": fault.kind, "answer": fault.answer, **fault.query.record}
        for judge, result in results.items()
        for fault in result.missed
    )
    out.write_jsonl(_MISSED_FILE, missed)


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
    plugin: PluginOption = None,
    reaudit: ReauditOption = False,
    model: Model | None = None,
    as_json: JsonOption = False,
) -> None:
    """Plant faults of every kind in clean queries, and report recall and false alarms for each kind.

    The rules are always measured, and a model too if one is named: that takes about 25 calls a query.
    """
    summary_file, missed_file = output_dir / _SUMMARY_FILE, output_dir / _MISSED_FILE
    refuse_overlap(missed_file, queries, labels)
    if queries:
        clean = choose_clean(queries, labels, num_records, seed)
    else:
        langs = [lang] if lang else [known for known in LANGS if known in locate_databases(sandbox)]
        samples = (
            sample_queries(open_sandbox(sandbox, each), num_records or 100, seed, plugin=plugin) for each in langs
        )
        clean = list(chain.from_iterable(samples))
    auditor = ModelAudit(model, "all", reaudit) if model else None
    with output_folder(output_dir, "calibrate", beside_others=True, earlier=_unledgered) as out:
        out.require_free(_SUMMARY_FILE, _MISSED_FILE)
        results = {"rules": calibrate_rules(clean, seed, None if model else workers, plugin=plugin)}
        if auditor:
            results["model"] = calibrate_model(clean, auditor, seed, plugin=plugin)
            if auditor.model.dry_run:
                return
        figures = {judge: result.summary() for judge, result in results.items()}
        _write(out, results, figures)
    text = "\n".join(
        [*(_table(*entry) for entry in figures.items()), f"Figures: {summary_file}", f"Missed faults: {missed_file}"]
    )
    finish(figures | (auditor.summary() if auditor else {}), text, as_json=as_json, ok=not auditor or auditor.complete)
