"""What the page is sent."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from audit.findings import PROGRAMS, TEXT, FieldRef, Finding
from audit.reporting import three_answers
from translation.repair.edits import Piece, differences
from translation.repair.metadata import earlier_positions
from translation.repair.repairer import Repair
from translation.repair.rules import changes_meaning
from translation.review.cases import UNCONFIRMED, Filter, UnderReview
from translation.review.conflicts import Conflict, Receipt
from translation.review.decisions import Decision
from translation.review.desk import Desk
from tripforge.cities import Lang
from tripforge.queries import Query

View = dict[str, object]
PAGE_SIZE = 60
_CONTEXT = 40  # characters on each side of a change
_EXAMPLES = 3
_CONFLICTS_SHOWN = 20


def list_view(desk: Desk, wanted: Filter, index: int = 0, uid: str = "") -> View:
    """The page of the list that has a record: the one with `uid` if it is listed, or else the one at `index`."""
    cases, kinds = desk.select(wanted)
    index = next((at for at, case in enumerate(cases) if case.query.uid == uid), max(0, min(index, len(cases) - 1)))
    offset = index // PAGE_SIZE * PAGE_SIZE
    return {
        "total": len(cases),
        "index": index,
        "offset": offset,
        "rows": [_row_view(case) for case in cases[offset : offset + PAGE_SIZE]],
        "kind": wanted.kind,
        "kinds": sorted(((*kind, count) for kind, count in kinds.items()), key=lambda kind: (kind[0], -kind[2])),
        "records": len(desk.cases),
        "decided": sum(bool(case.history) for case in desk.cases.values()),
        "texts": three_answers(desk.text_statuses()),
        "retired": len(desk.lost_decisions()),
    }


def _row_view(case: UnderReview) -> View:
    findings = sorted(case.open_findings, key=lambda finding: finding.severity)
    return {
        "uid": case.query.uid,
        "severity": findings[0].severity if findings else "good",
        "codes": list(dict.fromkeys(finding.code for finding in findings)),
        "action": case.decision and case.decision.action,
    }


def case_view(desk: Desk, case: UnderReview, code: str = "", lang: Lang = "en") -> View:
    query, source, findings = case.query, case.given.source, case.open_findings
    code = code if code in case.open_codes else ""
    repair = desk.proposal(case, "" if code == UNCONFIRMED.name else code)
    decisions = sorted([*case.history, *desk.history.notes[query.uid]], key=lambda d: desk.history.positions[d.key])
    return {
        "uid": query.uid,
        "version": case.version,
        "draft": _draft_view(query),
        "text_name": desk.inputs.field_name(TEXT),
        "text_status": case.text_status,
        "source": source and _draft_view(source),
        "marks": _marks(TEXT, findings),
        "programs": [_program_view(desk, query, index, findings, lang) for index in range(len(query.programs))],
        "findings": findings_view(desk, case.findings, case.kept),
        "keeps": [code] if code else sorted(case.open_codes),
        "proposal": repair and _proposal_view(desk, case, repair),
        "applied": diff_view(desk, case.given.query, query),
        "history": [action_view(desk, decision.id) for decision in decisions],
        "is_held_back": bool(case.history and case.new_errors),
        "retired": query.uid in desk.lost_decisions(),
    }


def _draft_view(query: Query) -> View:
    return {"text": query.text, "programs": query.programs, "trip": query.trip}


def findings_view(desk: Desk, findings: Sequence[Finding], kept: Collection[str] = ()) -> list[View]:
    ordered = sorted(findings, key=lambda found: (found.code in kept, found.severity != "error"))
    return [
        {
            "code": finding.code,
            "severity": finding.severity,
            "field": desk.inputs.field_name(finding.ref),
            "message": finding.message,
            "kept": finding.code in kept,
        }
        for finding in ordered
    ]


def _program_view(desk: Desk, query: Query, index: int, findings: Sequence[Finding], lang: Lang) -> View:
    ref = PROGRAMS.item(index)
    return {
        "name": desk.inputs.field_name(ref),
        "words": desk.inputs.in_plain_words(query.programs[index], lang),
        "marks": _marks(ref, findings),
        "severity": min((finding.severity for finding in findings if finding.ref == ref), default=""),
    }


def _proposal_view(desk: Desk, case: UnderReview, repair: Repair) -> View:
    return {
        "codes": repair.codes,
        "reasons": repair.reasons,
        "changes_meaning": repair.changes_meaning,
        "settled": repair.settled,
        "draft": _draft_view(repair.query),
        "also_rewrites": desk.also_rewritten(case, repair),
        "diffs": diff_view(desk, case.query, repair.query),
    }


def kind_view(desk: Desk, wanted: Filter, *, with_examples: bool) -> View:
    """What a decision on a whole kind would be about: each record with its version, and the first few proposals."""
    cases, code = desk.select(wanted)[0], wanted.kind
    sample = cases[:PAGE_SIZE] if with_examples else []
    repairs = ((case, desk.proposal(case, code)) for case in sample)
    mends = ((case.query, repair.query) for case, repair in repairs if repair and repair.settled)
    of_kind = ([finding for finding in case.open_findings if finding.code == code] for case in cases)
    return {
        "seen": [(case.query.uid, case.version) for case in cases],
        "changes_meaning": sum(any(map(changes_meaning, findings)) for findings in of_kind),
        "examples": [{"uid": old.uid, "diffs": diff_view(desk, old, new)} for old, new in islice(mends, _EXAMPLES)],
    }


# Decisions


def _decision_view(decision: Decision) -> View:
    shown = {name: getattr(decision, name) for name in ("id", "uid", "action", "who", "when", "codes", "note")}
    return shown | {"rename": decision.rename and [decision.rename.old, decision.rename.new]}


def action_view(desk: Desk, action_id: str) -> View:
    decisions = desk.history.actions[action_id]
    standing = list(filter(desk.history.stands, decisions))
    shown = standing or decisions
    return _decision_view(shown[0]) | {"count": len(shown), "is_undone": not standing}


def last_action_view(desk: Desk, tab: str) -> View | None:
    """The latest action of a browser tab that still stands. A tab begins each of its ids with its own name."""
    for action_id, decisions in reversed(desk.history.actions.items()):
        if tab and action_id.startswith(tab) and any(map(desk.history.stands, decisions)):
            return action_view(desk, action_id)
    return None


def history_view(desk: Desk, offset: int) -> View:
    ids = islice(reversed(desk.history.actions), max(0, offset), max(0, offset) + PAGE_SIZE)
    return {"total": len(desk.history.actions), "actions": [action_view(desk, action_id) for action_id in ids]}


def receipt_view(desk: Desk, receipt: Receipt) -> View:
    uids = [decision.uid for decision in receipt.recorded]
    return {
        "recorded": uids,
        "brings_error": any(desk.cases[uid].new_errors for uid in uids if uid),
        "repeated": len(receipt.repeated),
        "in_conflict": len(receipt.conflicts),
        "conflicts": [_conflict_view(desk, conflict) for conflict in receipt.conflicts[:_CONFLICTS_SHOWN]],
    }


def _conflict_view(desk: Desk, conflict: Conflict) -> View:
    now, wanted, rename = conflict.now, conflict.wanted, conflict.mine.rename
    view: View = {
        "subject": rename.term.zh if rename else conflict.mine.uid,
        "cause": conflict.cause,
        "mine": _decision_view(conflict.mine),
        "theirs": list(map(_decision_view, conflict.theirs)),
    }
    if not isinstance(now, Query) or not isinstance(wanted, Query):
        return view | {"now": now, "wanted": wanted}
    given = desk.cases[now.uid].given.query
    is_own_version = conflict.mine.action in ("edit", "undo") or wanted.record != now.record
    return view | {
        "now": diff_view(desk, given, now),
        "wanted": diff_view(desk, given, wanted) if is_own_version else None,
    }


# Marks and differences


def diff_view(desk: Desk, old: Query, new: Query) -> list[View]:
    """Each field that differs, with little of what is the same."""
    new_trip, positions = new.trip.as_fields(), earlier_positions(old.programs, new.programs)
    parts: list[tuple[FieldRef, str, str]] = [(TEXT, old.text, new.text)]
    parts += [(FieldRef(name), str(value), str(new_trip[name])) for name, value in old.trip.as_fields().items()]
    for index, (position, program) in enumerate(zip(positions, new.programs, strict=True)):
        parts.append((PROGRAMS.item(index), "" if position is None else old.programs[position], program))
    kept = {old.programs[position] for position in positions if position is not None}
    parts += [(PROGRAMS.item(index), program, "") for index, program in enumerate(old.programs) if program not in kept]
    return [
        {"name": desk.inputs.field_name(ref), "is_code": ref != TEXT, "pieces": list(_shortened(before, after))}
        for ref, before, after in parts
        if before != after
    ]


def _shortened(old: str, new: str) -> Iterator[Piece]:
    pieces = list(differences(old, new))
    for index, (kind, text) in enumerate(pieces):
        head = re.sub(r"[A-Za-z]+\Z", "", text[:_CONTEXT]) if index > 0 else ""  # no half of a word
        tail = re.sub(r"\A[A-Za-z]+", "", text[-_CONTEXT:]) if index < len(pieces) - 1 else ""
        if kind == "same" and len(text) > len(head) + len(tail) + _CONTEXT:
            yield kind, head.partition("\n")[0] + " … " + tail.rpartition("\n")[2]
        else:
            yield kind, text


def _marks(ref: FieldRef, findings: Sequence[Finding]) -> list[View]:
    """As the page's `marked` takes them. Errors come first, since the first mark on a character colours it."""
    ordered = sorted((found for found in findings if found.ref == ref), key=lambda found: found.severity)
    return [
        {"start": found.span[0], "end": found.span[1], "className": found.severity, "title": found.message}
        for found in ordered
        if found.span
    ]
