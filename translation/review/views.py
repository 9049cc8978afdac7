"""What the page is sent. Text is cut into pieces here, because a browser counts characters differently."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest

from audit.findings import PROGRAMS, TEXT, FieldRef, Finding
from audit.reporting import texts_in_words
from translation.repair.edits import differences
from translation.repair.repairer import Repair
from translation.review.desk import Desk, Filter, UnderReview
from tripforge.queries import Query

View = dict[str, object]
PAGE_SIZE = 60
_STATUS_WORDS = {
    "rule": "verified by rule",
    "model": "verified by a model",
    "reviewer": "verified by a reviewer",
    "unverified": "unverified: keep it to confirm it",
    "wrong": "wrong",
}


def list_view(desk: Desk, wanted: Filter, offset: int = 0) -> View:
    cases, kinds = desk.select(wanted)
    offset = max(0, min(offset, len(cases) - 1)) // PAGE_SIZE * PAGE_SIZE
    return {
        "total": len(cases),
        "offset": offset,
        "rows": [_row_view(case) for case in cases[offset : offset + PAGE_SIZE]],
        "kinds": sorted(((*kind, count) for kind, count in kinds.items()), key=lambda kind: (kind[0], -kind[2])),
        "records": len(desk.cases),
        "decided": sum(bool(case.history) for case in desk.cases.values()),
        "texts": texts_in_words(desk.text_statuses()),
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


def case_view(desk: Desk, case: UnderReview, code: str = "") -> View:
    query, source, repair = case.query, case.given.source, desk.proposal(case, code)
    findings = case.open_findings
    proposed = repair.query if repair else query
    return {
        "uid": query.uid,
        "heading": desk.inputs.heading(query),
        "text_status": _STATUS_WORDS[case.text_status],
        "source": source and source.text,
        "text": _marked(query.text, TEXT, findings),
        "programs": [_program_view(desk, query, index, findings) for index in range(len(query.programs))],
        "findings": findings_view(case.findings, case.kept),
        "proposal": repair and _proposal_view(desk, query, repair),
        "applied": _diff_view(desk, case.given.query, query),
        "draft": {"text": proposed.text, "programs": proposed.programs},
        "history": [{"action": d.action, "who": d.who, "when": d.when, "note": d.note} for d in case.history],
        "retired": query.uid in desk.lost_decisions(),
    }


def findings_view(findings: Sequence[Finding], kept: Sequence[str] = ()) -> list[View]:
    ordered = sorted(findings, key=lambda found: (found.code in kept, found.severity != "error"))
    return [finding.as_record() | {"kept": finding.code in kept} for finding in ordered]


def _program_view(desk: Desk, query: Query, index: int, findings: Sequence[Finding]) -> View:
    ref = PROGRAMS.item(index)
    severities = sorted(finding.severity for finding in findings if finding.ref == ref)
    return {
        "name": desk.inputs.part_name(index),
        "pieces": _marked(query.programs[index], ref, findings),
        "severity": severities[0] if severities else "",
    }


def _proposal_view(desk: Desk, query: Query, repair: Repair) -> View:
    return {
        "reasons": repair.reasons,
        "changes_meaning": repair.changes_meaning,
        "settled": repair.settled,
        "diffs": _diff_view(desk, query, repair.query),
    }


def _diff_view(desk: Desk, old: Query, new: Query) -> list[View]:
    programs = enumerate(zip_longest(old.programs, new.programs, fillvalue=""))
    parts = [
        ("Text", old.text, new.text),
        *((desk.inputs.part_name(i), *_changed_lines(*pair)) for i, pair in programs),
    ]
    return [{"name": name, "pieces": list(differences(a, b))} for name, a, b in parts if a != b]


def _changed_lines(old: str, new: str) -> tuple[str, str]:
    """Two programs without the lines that they begin and end with alike."""
    before, after = old.split("\n"), new.split("\n")
    for end in (0, -1):
        while before and after and before[end] == after[end]:
            del before[end], after[end]
    return "\n".join(before), "\n".join(after)


def _marked(text: str, ref: FieldRef, findings: Sequence[Finding]) -> list[tuple[str, str]]:
    """The text as `(severity, piece)`, the severity being empty outside every finding's span."""
    spans = [(found.severity, *found.span) for found in findings if found.span and found.ref == ref]
    cuts = sorted({0, len(text), *(min(edge, len(text)) for _, *edges in spans for edge in edges)})
    return [
        (min((severity for severity, first, last in spans if first <= start < last), default=""), text[start:end])
        for start, end in pairwise(cuts)
    ]
