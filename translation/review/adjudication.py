"""Decisions through ChinaTravel's adjudication JSON, which comes with a report of the texts that were decided on."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from translation.repair.edits import edited
from translation.review.cases import UnderReview
from translation.review.decisions import Decision, fingerprint
from translation.review.desk import Desk
from tripforge.errors import InputError
from tripforge.hashing import digest
from tripforge.reading import read_json, typed
from tripforge.writing import json_bytes


class _Confirmed(msgspec.Struct, omit_defaults=True):
    index_1based: int
    uid: str
    recommended_translation: str
    issue_kind: str = ""
    reason: str = ""
    recommended_hard_logic_py: tuple[str, ...] | None = None  # ours: ChinaTravel's format cannot change a program


class _Adjudication(msgspec.Struct, kw_only=True):
    source_report: str
    summary: dict[str, Any]
    confirmed_changes: list[_Confirmed] = []
    keep_original_indices: list[int] = []


class _Seen(msgspec.Struct, omit_defaults=True):
    uid: str
    original_english_query: str
    index_1based: int | None = None
    chinese_query: str | None = None
    english_oracle_dsl: Any = None


class _Report(msgspec.Struct):
    records: list[_Seen]


def _summary(changes: Sequence[object], kept: Sequence[object]) -> dict[str, int]:
    return {"selected": len(changes) + len(kept), "confirmed_change": len(changes), "keep_original": len(kept)}


def adjudication_files(desk: Desk, file: Path) -> tuple[dict[Path, bytes], int]:
    """The decisions so far and the report that goes beside them, and how many decisions there are."""
    changes, kept, seen = [], [], []
    for index, uid in enumerate(desk.inputs.uids or desk.cases, 1):
        case = desk.case(uid)
        if not (case.history or case.is_changed) or case.new_errors:
            continue
        given, source = case.given.query, case.given.source
        seen.append(_Seen(uid, given.text, index, source.text if source else None, given.programs))
        if case.is_changed:
            changes.append(_confirmed(index, case))
        else:
            kept.append(index)
    report = report_beside(file)
    content = _Adjudication(
        source_report=report.name,
        summary=_summary(changes, kept),
        confirmed_changes=changes,
        keep_original_indices=kept,
    )
    return {report: json_bytes(_Report(seen)), file: json_bytes(content)}, len(seen)


def _confirmed(index: int, case: UnderReview) -> _Confirmed:
    query, decision = case.query, case.decision
    programs = None if query.programs == case.given.query.programs else query.programs
    if decision is None:
        return _Confirmed(index, query.uid, query.text, "glossary", "A name was changed in the glossary.", programs)
    reason = decision.note or f"{decision.action} by {decision.who}"
    return _Confirmed(index, query.uid, query.text, ",".join(decision.codes), reason, programs)


def report_beside(file: Path) -> Path:
    return file.with_name(f"{file.stem}_source.json")


def _entries(content: _Adjudication, file: Path) -> list[tuple[int, _Confirmed | None]]:
    """Each decided index with its change; with None if the original is kept."""
    changes, kept = content.confirmed_changes, content.keep_original_indices
    entries: list[tuple[int, _Confirmed | None]] = [(change.index_1based, change) for change in changes]
    entries += [(index, None) for index in kept]
    if repeated := [index for index, times in Counter(index for index, _ in entries).items() if times > 1]:
        raise InputError(f"{file} decides index {repeated[0]} more than once. Keep one entry.")
    for name, count in _summary(changes, kept).items():
        if content.summary.get(name) != count:
            raise InputError(f"{file}: summary.{name} is {content.summary.get(name)}, but the entries make {count}.")
    return entries


def read_adjudication(desk: Desk, file: Path) -> tuple[list[Decision], list[str]]:
    """The new decisions in a file, and a message for each entry that is stale or damaged."""
    content = typed(read_json(file), _Adjudication, file, strict=False)
    entries = _entries(content, file)
    report = file.parent / content.source_report
    seen = {record.uid: record for record in typed(read_json(report), _Report, report, strict=False).records}
    uids = dict(enumerate(desk.inputs.uids or desk.cases, 1))
    if not desk.inputs.uids:  # without a uid list, the report says what each index meant
        uids |= {record.index_1based: uid for uid, record in seen.items() if record.index_1based}
    decisions, problems = [], []
    for index, change in entries:
        uid = uids.get(index, "")
        if problem := _problem(desk, uid, change, seen.get(uid)):
            problems.append(f"{file}, index {index}: {problem}")
            continue
        case = desk.cases[uid]
        # The report shows the record as it was given, so that is the state that the entry was decided on.
        decide = partial(desk.decision, case, seen=fingerprint(case.given.query), id=digest(uid, change)[:16])
        if change:
            query = edited(case.given.query, change.recommended_translation.strip(), change.recommended_hard_logic_py)
            kinds = [*filter(None, change.issue_kind.split(","))]
            decisions.append(decide("edit", query, kinds, change.reason))
        elif case.is_changed or not case.history:
            codes = {finding.code for finding in case.given.findings if finding.severity != "note"}
            decisions.append(decide("keep", case.given.query, codes))
    return decisions, problems


def _problem(desk: Desk, uid: str, change: _Confirmed | None, seen: _Seen | None) -> str | None:
    if uid not in desk.cases:
        return "no query has this position."
    if change and change.uid != uid:
        return f"this position is {uid}, not {change.uid}. Give the --uid-file that the indices count in."
    if not seen:
        return f"{uid} is not in the source report."
    query = desk.cases[uid].given.query
    new_programs = change and change.recommended_hard_logic_py
    if seen.original_english_query != query.text or (new_programs and seen.english_oracle_dsl != [*query.programs]):
        return f"{uid} is stale: the record has changed since the source report."
    if change and not change.recommended_translation.strip():
        return f"the new text of {uid} is empty."
    return None
