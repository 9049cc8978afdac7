"""`reaudit_phase1_translations.py` and `export_phase1_translation_review.py`: two ways to a person's desk."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from audit.model import reaudit
from audit.model.reaudit import CONFIDENCE_THRESHOLD
from translation.review.sheets import write_csv
from translation.upstream.auditing import AUDIT_REPORT, read_pair
from translation.upstream.repairing import REPAIR_REPORT
from translation.upstream.setup import ConfigOption, Entry, Setup, write_markdown, write_uids
from tripforge.console import finish, progress
from tripforge.errors import InputError
from tripforge.llm import Model, ModelError
from tripforge.writing import refuse_overlap, write_json

_UID_LISTS = {
    "minimal_change_recommended": ("change_recommended",),
    "keep_original": ("keep_original",),
    "manual_review": ("manual_review", "data_conflict", "source_ambiguous"),
}
_REAUDIT_COLUMNS = ("index_1based", "uid", "outcome", "chinese_query", "original_english_query")
_REVIEW_COLUMNS = (
    *("index_1based", "uid", "rule_status", "llm_confidence", "repair_status", "changed", "chinese_query"),
    *("original_english_query", "final_english_query", "llm_explanation", "llm_missing_or_changed_information"),
    "attempt_summary",
)


def _verdict(entry: Entry) -> str | None:
    return (entry.get("llm_audit") or {}).get("verdict")


def _repairs(setup: Setup) -> dict[str, Entry]:
    return {entry["uid"]: entry for entry in setup.report(REPAIR_REPORT, required=False)}


def _write_table(file: Path, columns: Sequence[str], rows: Sequence[Entry]) -> None:
    write_csv(file, [columns, *(["" if row[name] is None else str(row[name]) for name in columns] for row in rows)])


def reaudit_translations(
    config: ConfigOption = None,
    no_reuse: Annotated[bool, typer.Option("--no-reuse", help="Ask both stages afresh.")] = False,
) -> None:
    """Have a model look twice more at what the audit's model called invalid: blind, then adjudicating."""
    setup = Setup.read(config)
    if not setup.switch("reaudit.enabled", True) or setup.switch("reaudit.auto_apply", False):
        raise InputError(f"{setup.config.file}: audit.reaudit needs enabled true and auto_apply false.")
    output = setup.config.path("audit.reaudit.paths.output_dir") or setup.path("output_dir") / "reaudit"
    refuse_overlap(output, setup.path("source_dir"), setup.path("translated_dir"))
    wanted = setup.config.get("audit.reaudit.source_verdict", Literal["invalid", "review"], "invalid")
    audited, repairs = [entry for entry in setup.report(AUDIT_REPORT) if _verdict(entry) == wanted], _repairs(setup)
    with setup.model("reaudit", reuse=not no_reuse) as model:
        if model is None:
            raise InputError(f"No model is named. Name one in {setup.config.file}.")
        stream = model.map(lambda entry: _reaudited(setup, entry, repairs, model), audited)
        results = list(progress(stream, "Re-auditing", len(audited)))
    if failures := [result for result in results if isinstance(result, ModelError)]:
        raise InputError(f"{len(failures)} records got no answer; the others' are cached. {failures[0]} Run again.")
    entries = [result for result in results if isinstance(result, dict)]
    rows = [entry | entry["decision"] for entry in entries]
    summary = {"selected": len(entries), **Counter(row["outcome"] for row in rows)}
    report = output / "phase1_thinking_reaudit.json"
    write_json(report, {"schema_version": 1, "summary": summary, "records": entries})
    _write_table(report.with_suffix(".csv"), (*_REAUDIT_COLUMNS, "recommended_translation"), rows)
    shown = (*_REAUDIT_COLUMNS[2:], "recommended_translation")
    write_markdown(report.with_suffix(".md"), "Re-audit", summary, ((r, {n: r[n] for n in shown}) for r in rows))
    for name, outcomes in _UID_LISTS.items():
        write_uids(output / f"{name}_uids.txt", (row for row in rows if row["outcome"] in outcomes))
    finish(summary, f"{len(entries)} records re-audited. Report: {report}", as_json=False)


def _reaudited(setup: Setup, entry: Entry, repairs: dict[str, Entry], model: Model) -> Entry | ModelError:
    pair = read_pair(setup, entry["index_1based"], entry["uid"])
    if not (pair.query and pair.source) or pair.query.text != entry["translated_nature_language"]:
        raise InputError(f"{pair.uid} has changed since {AUDIT_REPORT} was written. Run the audit again.")
    threshold = setup.config.get("audit.reaudit.confidence_threshold", float, CONFIDENCE_THRESHOLD)
    try:
        second = reaudit(pair.query, pair.source, entry["llm_audit"], model, threshold)
    except ModelError as error:
        return error
    return {
        "index_1based": pair.index,
        "uid": pair.uid,
        "chinese_query": pair.source.text,
        "original_english_query": pair.query.text,
        "english_oracle_dsl": pair.query.programs,
        "repair_status": repairs.get(pair.uid, {}).get("status"),
        "initial_audit": entry["llm_audit"],
        "blind_review": second.blind_review,
        "adjudication": second.adjudication,
        "decision": {"outcome": second.outcome, "recommended_translation": second.recommended_text},
    }


def export_translation_review(
    config: ConfigOption = None,
    output_dir: Annotated[Path | None, typer.Option(help="Default: manual_review in the audit's folder.")] = None,
) -> None:
    """Write the invalid records, with what the repair made of them, as JSON, CSV and Markdown."""
    setup = Setup.read(config)
    output, repairs = output_dir or setup.path("output_dir") / "manual_review", _repairs(setup)
    refuse_overlap(output, setup.optional_path("source_dir"), setup.optional_path("translated_dir"))
    invalid = (entry for entry in setup.report(AUDIT_REPORT) if entry["status"] == "invalid")
    rows = [_review_row(entry, repairs.get(entry["uid"], {})) for entry in invalid]
    failed = [row for row in rows if row["repair_status"] == "failed"]
    summary = {"selected": len(rows), "failed_repairs": len(failed)}
    write_json(output / "phase1_llm_invalid_review.json", {"schema_version": 1, "summary": summary, "records": rows})
    _write_table(output / "phase1_llm_invalid_review.csv", _REVIEW_COLUMNS, rows)
    write_uids(output / "phase1_llm_invalid_uids.txt", rows)
    sections = ((row, {name: row[name] for name in _REVIEW_COLUMNS[6:]}) for row in failed)
    write_markdown(output / "phase1_failed_repairs_review.md", "Failed repairs", summary, sections)
    finish(summary, f"Wrote {len(rows)} records to {output}", as_json=False)


def _review_row(entry: Entry, repair: Entry) -> Entry:
    opinion, original = entry.get("llm_audit") or {}, entry["translated_nature_language"]
    return {
        "index_1based": entry["index_1based"],
        "uid": entry["uid"],
        "rule_status": entry["rule_status"],
        "llm_confidence": opinion.get("confidence"),
        "repair_status": repair.get("status"),
        "changed": repair.get("status") == "repaired",
        "chinese_query": entry["source_nature_language"],
        "original_english_query": original,
        "final_english_query": repair.get("repaired_translation") or original,
        "llm_explanation": opinion.get("explanation"),
        "llm_missing_or_changed_information": "\n".join(opinion.get("missing_or_changed_information", ())),
        "attempt_summary": "\n".join(str(attempt.get("reason", "")) for attempt in repair.get("attempts", ())),
    }
