"""`reaudit_phase1_translations.py` and `export_phase1_translation_review.py`: two ways to a person's desk."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from audit.model import reaudit
from audit.model.reaudit import CONFIDENCE_THRESHOLD
from translation.review.sheets import spreadsheet_csv
from translation.upstream.auditing import read_pair
from translation.upstream.setup import (
    AUDIT_REPORT,
    REAUDIT_FILES,
    REPAIR_REPORT,
    REVIEW_FILES,
    ConfigOption,
    ReportRow,
    Setup,
    markdown,
    report_folder,
    uid_lines,
)
from tripforge.console import finish, progress
from tripforge.errors import InputError
from tripforge.llm import Model, ModelError
from tripforge.outputs import OutputFolder

_UID_LISTS = {
    "minimal_change_recommended": ("change_recommended",),
    "keep_original": ("keep_original",),
    "manual_review": ("manual_review", "data_conflict", "source_ambiguous"),
}
_REAUDIT_PARTS = ("outcome", "chinese_query", "original_english_query", "recommended_translation")
_REVIEW_PARTS = (
    *("chinese_query", "original_english_query", "final_english_query"),
    *("llm_explanation", "llm_missing_or_changed_information", "attempt_summary"),
)
_REVIEW_COLUMNS = ("index_1based", "uid", "rule_status", "llm_confidence", "repair_status", "changed", *_REVIEW_PARTS)


def _verdict(entry: ReportRow) -> str | None:
    return (entry.get("llm_audit") or {}).get("verdict")


def _repairs(setup: Setup) -> dict[str, ReportRow]:
    return {entry["uid"]: entry for entry in setup.report(REPAIR_REPORT, required=False)}


def _table(columns: Sequence[str], rows: Sequence[ReportRow]) -> str:
    return spreadsheet_csv(
        [columns, *(["" if row[name] is None else str(row[name]) for name in columns] for row in rows)]
    )


def reaudit_translations(
    config: ConfigOption = None,
    no_reuse: Annotated[bool, typer.Option("--no-reuse", help="Ask both stages afresh.")] = False,
) -> None:
    """Have a model look twice more at what the audit's model called invalid: blind, then adjudicating."""
    setup = Setup.read(config)
    if not setup.switch("reaudit.enabled", True) or setup.switch("reaudit.auto_apply", False):
        raise InputError(f"{setup.config.file}: audit.reaudit needs enabled true and auto_apply false.")
    output = setup.config.path("audit.reaudit.paths.output_dir") or setup.path("output_dir") / "reaudit"
    with report_folder(output, REAUDIT_FILES, setup.path("source_dir"), setup.path("translated_dir")) as folder:
        entries = _second_opinions(setup, reuse=not no_reuse)
        summary = _write_reaudit(folder, entries)
    finish(summary, f"{len(entries)} records re-audited. Report: {output / REAUDIT_FILES[0]}", as_json=False)


def _second_opinions(setup: Setup, *, reuse: bool) -> list[ReportRow]:
    wanted = setup.config.get("audit.reaudit.source_verdict", Literal["invalid", "review"], "invalid")
    audited, repairs = [entry for entry in setup.report(AUDIT_REPORT) if _verdict(entry) == wanted], _repairs(setup)
    with setup.model("reaudit", reuse=reuse) as model:
        if model is None:
            raise InputError(f"No model is named. Name one in {setup.config.file}.")
        stream = model.map(lambda entry: _reaudited(setup, entry, repairs, model), audited)
        results = list(progress(stream, "Re-auditing", len(audited)))
    if failures := [result for result in results if isinstance(result, ModelError)]:
        raise InputError(f"{len(failures)} records got no answer; the others' are cached. {failures[0]} Run again.")
    return [result for result in results if isinstance(result, dict)]


def _write_reaudit(folder: OutputFolder, entries: Sequence[ReportRow]) -> dict[str, int]:
    report, table, page, *_ = REAUDIT_FILES
    rows = [entry | entry["decision"] for entry in entries]
    summary = {"selected": len(entries), **Counter(row["outcome"] for row in rows)}
    folder.write_json(report, {"schema_version": 1, "summary": summary, "records": entries})
    folder.write_text(table, _table(("index_1based", "uid", *_REAUDIT_PARTS), rows))
    sections = ((row, {name: row[name] for name in _REAUDIT_PARTS}) for row in rows)
    folder.write_text(page, markdown("Re-audit", summary, sections))
    for name, outcomes in _UID_LISTS.items():
        folder.write_text(f"{name}_uids.txt", uid_lines(row for row in rows if row["outcome"] in outcomes))
    return summary


def _reaudited(setup: Setup, entry: ReportRow, repairs: dict[str, ReportRow], model: Model) -> ReportRow | ModelError:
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
    invalid = (entry for entry in setup.report(AUDIT_REPORT) if entry["status"] == "invalid")
    rows = [_review_row(entry, repairs.get(entry["uid"], {})) for entry in invalid]
    failed = [row for row in rows if row["repair_status"] == "failed"]
    summary = {"selected": len(rows), "failed_repairs": len(failed)}
    sections = ((row, {name: row[name] for name in _REVIEW_PARTS}) for row in failed)
    report, table, uids, page = REVIEW_FILES
    sources = setup.optional_path("source_dir"), setup.optional_path("translated_dir")
    with report_folder(output, REVIEW_FILES, *sources) as folder:
        folder.write_json(report, {"schema_version": 1, "summary": summary, "records": rows})
        folder.write_text(table, _table(_REVIEW_COLUMNS, rows))
        folder.write_text(uids, uid_lines(rows))
        folder.write_text(page, markdown("Failed repairs", summary, sections))
    finish(summary, f"Wrote {len(rows)} records to {output}", as_json=False)


def _review_row(entry: ReportRow, repair: ReportRow) -> ReportRow:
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
