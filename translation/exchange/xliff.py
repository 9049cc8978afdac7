"""The review as XLIFF 1.2: a unit for each record, whose state and target come back as a decision."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import Element, SubElement

from rapidfuzz.fuzz import ratio

from translation.exchange.documents import LANGUAGE_TAGS, SPACE, add, as_read, document_bytes, read_document, text_of
from translation.exchange.memory import Confirmed, Memory, meaning_of
from translation.exchange.protecting import Names, numbers_in, pieces
from translation.exchange.reuse import memory_of, signed_off
from translation.repair.edits import differences, edited
from translation.review.cases import UnderReview
from translation.review.decisions import Decision
from translation.review.desk import Desk
from tripforge.errors import InputError
from tripforge.hashing import digest
from tripforge.queries import Query
from tripforge.reading import refuse_newer

FORMAT_VERSION = 1

Progress = Literal["unfinished", "translated", "signed off"]

_LIKE_ALL = 50
_US = "tripforge"
# Every tool keeps a unit's id. Its parts: the format, the uid, the record's version, a digest of the target as it was
# exported, and the codes of the findings that were shown.
_ID = re.compile(r"v(\d{1,6})/([^/]+)/([0-9a-f.]+)/([0-9a-f]{8})/([\w+-]*)")


class _BadUnit(Exception):
    pass


def _mark(text: str) -> str:
    """Tools may wrap and indent a text, and that is no edit."""
    return digest(as_read(text).split())[:8]


def _add_text(unit: Element, tag: str, text: str, names: Collection[str], numbers: Collection[str]) -> Element:
    element = add(unit, tag, "")
    for piece, is_protected in pieces(as_read(text), names, numbers):
        if is_protected:
            SubElement(element, "mrk", mtype="protected").text = piece
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + piece
        else:
            element.text = (element.text or "") + piece
    return element


def _add_alternative(unit: Element, origin: str, source: str, target: str, likeness: float = 100) -> None:
    alternative = add(
        unit, "alt-trans", None, {"origin": origin, "match-quality": f"{likeness:.0f}", SPACE: "preserve"}
    )
    add(alternative, "source", source)
    add(alternative, "target", target)


def _what_changed(earlier: Confirmed, source: Query) -> str:
    if _mark(earlier.source) != _mark(source.text):
        shapes = {"same": "{}", "removed": "[-{}-]", "added": "[+{}+]"}
        changes = "".join(shapes[kind].format(piece) for kind, piece in differences(earlier.source, source.text))
        return f"The source differs from one whose translation is confirmed: {changes}"
    if earlier.meaning != meaning_of(source):
        return "A translation of this text was confirmed, but not for this trip and these programs."
    return "A translation of this text was confirmed. It was undone, or the audit now finds a fault in it."


def _add_unit(body: Element, desk: Desk, case: UnderReview, code: str, names: Names, memory: Memory) -> None:
    query, source = case.query, case.given.source or case.query
    findings = [found for found in case.open_findings if code in ("", found.code)]
    codes = "+".join(sorted({found.code for found in findings}))
    unit_id = f"v{FORMAT_VERSION}/{query.uid}/{case.version}/{_mark(query.text)}/{codes}"
    unit = add(body, "trans-unit", None, {"id": unit_id, "resname": query.uid, SPACE: "preserve"})
    numbers = numbers_in(source.text)
    _add_text(unit, "source", source.text, names.of(source, source), numbers)
    target = _add_text(unit, "target", query.text, names.of(query, source), numbers)
    target.set("state", "needs-review-translation" if findings else "translated")
    notes = [f"{f.severity} {f.code} in {desk.inputs.field_name(f.ref)}: {f.message}" for f in findings]
    earlier = memory.nearest(source) if findings and memory else None
    if earlier:
        notes.append(_what_changed(earlier, source))
    for note in notes:
        add(unit, "note", note, {"from": _US})
    if earlier:
        _add_alternative(unit, "memory", earlier.source, earlier.english, ratio(earlier.source, source.text))
    repair = desk.proposal(case, code) if findings else None
    if repair and repair.query.text != query.text and repair.query.programs == query.programs:
        _add_alternative(unit, "repair", source.text, repair.query.text)


def xliff_bytes(desk: Desk, cases: Iterable[UnderReview], code: str) -> bytes:
    cases, names, memory = list(cases), Names(desk), memory_of(desk)
    translated = next((case for case in cases if case.given.source), cases[0] if cases else None)
    source_lang = (translated.given.source or translated.query).lang if translated else "zh"
    about = {"original": desk.inputs.queries.name, "datatype": "plaintext"}
    about["source-language"] = LANGUAGE_TAGS[source_lang]
    about["target-language"] = LANGUAGE_TAGS[translated.query.lang if translated else "en"]
    root = Element("xliff", version="1.2", xmlns="urn:oasis:names:tc:xliff:document:1.2")
    body = add(add(root, "file", None, about), "body")
    for case in cases:
        _add_unit(body, desk, case, code, names, memory)
    return document_bytes(root)


def _progress(unit: Element, target: Element) -> Progress:
    state = target.get("state", "")
    if unit.get("approved") == "yes" or state in ("final", "signed-off"):
        return "signed off"
    return "unfinished" if state == "new" or state.startswith("needs-") else "translated"


def _notes(unit: Element) -> str:
    return "\n".join(text_of(note).strip() for note in unit.findall("note") if note.get("from") != _US).strip()


def _without_leftover(target: Element, exported: str, protected: Collection[str]) -> str:
    """The Translate Toolkit puts a new target before the old one's first mark, and leaves the rest of that behind."""
    whole, opening = text_of(target), target.text or ""
    rest = as_read(whole[len(opening) :])
    if not rest or not exported.endswith(rest):
        return as_read(whole)
    is_like_all = ratio(opening, exported) > max(_LIKE_ALL, ratio(opening, exported.removesuffix(rest)))
    says_it_again = any(name in opening for name in protected)
    return as_read(opening if is_like_all or says_it_again or not opening else whole)


def _check_edit(case: UnderReview, text: str, progress: Progress, protected: Collection[str]) -> None:
    uid = case.query.uid
    if not text:
        raise _BadUnit(f"{uid} has an empty target. Put its translation back.")
    if progress == "unfinished":
        raise _BadUnit(f"{uid} was edited, but is still marked as needing work. Mark it as translated.")
    if lost := sorted(name for name in protected if name not in text):
        remedy = "Put it back. A place is renamed in the glossary, which changes it everywhere."
        raise _BadUnit(f"{uid} has lost the protected name {lost[0]!r}. {remedy}")


def _decisions(desk: Desk, unit: Element, names: Names, where: Path) -> Iterator[Decision]:
    key = _ID.fullmatch(unit.get("id", ""))
    if key is None:
        raise _BadUnit(f"the id {unit.get('id', '')!r} is not one that `review export` writes.")
    refuse_newer(int(key[1]), FORMAT_VERSION, where)
    _, uid, seen, exported, shown = key.groups()
    if (case := desk.cases.get(uid)) is None:
        raise _BadUnit(f"{uid} is not among the queries.")
    if (target := unit.find("target")) is None:
        return
    text, progress = as_read(text_of(target)), _progress(unit, target)
    action_id = digest("xliff", key[0], progress, text)[:16]
    if (action_id, uid) in desk.history.positions:
        return
    protected = names.of(case.query, case.given.source or case.query)
    if _mark(text) != exported:
        text = _without_leftover(target, as_read(case.query.text), protected)
    if _mark(text) != exported and (text or progress != "unfinished"):
        _check_edit(case, text, progress, protected)
        query = edited(case.query, text)
        if progress == "signed off":
            yield signed_off(desk, case, query, "", seen, action_id)
        else:
            yield desk.decision(case, "edit", query, seen=seen, id=action_id)
    elif shown and progress != "unfinished":
        yield from _kept(desk, case, shown.split("+"), progress, target, seen, action_id)


def _kept(
    desk: Desk, case: UnderReview, shown: list[str], progress: Progress, target: Element, seen: str, action_id: str
) -> Iterator[Decision]:
    """Only signing off overrules an error. A tool that drops the states has decided nothing."""
    if progress == "translated" and "state" not in target.attrib:
        return
    errors = {code for severity, code in case.open_kinds if severity == "error"}
    if progress == "translated" and (overruled := errors.intersection(shown)):
        raise _BadUnit(f"{case.query.uid} is unchanged, and has the error {min(overruled)}. Mend it, or sign it off.")
    yield desk.decision(case, "keep", None, shown, seen=seen, id=action_id)


def read_xliff(desk: Desk, file: Path) -> tuple[list[Decision], list[str]]:
    """The decisions and notes in a file, and a message for each unit that gives none although someone worked on it."""
    root = read_document(file, "XLIFF", "xliff")
    if not root.get("version", "1").startswith("1"):
        raise InputError(f"{file} is XLIFF {root.get('version')}. Save it as XLIFF 1.2, as it was exported.")
    decisions, problems, names = list[Decision](), [], Names(desk)
    for number, unit in enumerate(root.iter("trans-unit"), 1):
        key, note = _ID.fullmatch(unit.get("id", "")), _notes(unit)
        if note and key and (case := desk.cases.get(key[2])):
            decisions.append(desk.decision(case, "note", note=note, id=digest("note", key[2], note)[:16]))
        try:
            decisions += _decisions(desk, unit, names, file)
        except _BadUnit as problem:
            problems.append(f"{file}, unit {number}: {problem}")
    return decisions, problems
