"""A record's two texts against its programs.

A text that the catalog writes, character for character, from the record's trip and programs needs no reading.
Any other text is read by the text checker, as a whole and entry by entry.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from audit.dataset.folder import Record
from audit.dataset.proofs import recognised
from audit.findings import Code, Finding, errors_in
from audit.text import check_text
from catalogs.constraints import STYLES, Constraint, compose_text
from tripforge.queries import Query
from tripforge.requirements import terms

ENTRY_NOT_IN_TEXT = Code(
    "entry_not_in_text", "error", "An entry of hard_logic_nl is blank, or not in its place in nature_language."
)
UNBACKED_TEXT = Code("unbacked_text", "error", "A generated text has words that no program or trip field stands for.")

# The checker's verdicts that may only mean that a sentence is vague. The others point at a wrong value or sense.
_LOST = {"dropped_requirement", "changed_requirement"}
_VAGUE = _LOST | {"added_requirement", "weakened_requirement", "narrowed_requirement", "wrong_owner"}
_SECOND_SENTENCE = re.compile(r"(?:[。！\n]|[.!] )\s*\w")
_ITEM_NUMBER = re.compile(r"\s*\d+\.\s*")
_HEADING_LINES = 2


def check_wording(query: Query, record: Record, *, ours: bool) -> list[Finding]:
    """`ours` is false for another generator's dataset, whose sentences may be vague without being an error."""
    entries = record.hard_logic_nl
    constraints = list(map(recognised, query.programs))
    phrasings = [_phrasing_of(item, entry, query) for item, entry in zip(constraints, entries, strict=True)]
    known, numbers = list(filter(None, constraints)), [number for number in phrasings if number is not None]
    from_catalog = ours and len(numbers) == len(entries)
    if from_catalog and any(compose_text(query.trip, known, numbers, query.lang, s)[1] == query.text for s in STYLES):
        return []
    findings = [
        found
        for index, constraint in enumerate(constraints)
        if phrasings[index] is None
        for found in _check_entry(query, index, entries[index], constraint if ours else None)
    ]
    if record.polish_status != "not_polished":  # a polished text is free in its form
        return findings + check_text(query)
    findings += _check_whole(query, entries)
    if from_catalog and not errors_in(findings):
        message = "The words around the requirements are not the generator's. Restore them."
        findings.append(UNBACKED_TEXT.at(query.uid, "nature_language", message))
    return findings


def _phrasing_of(constraint: Constraint | None, entry: str, query: Query) -> int | None:
    if constraint is None:
        return None
    return next((n for n in range(constraint.kind.phrasings) if constraint.text(query.lang, n) == entry), None)


def _check_entry(query: Query, index: int, entry: str, constraint: Constraint | None) -> Iterator[Finding]:
    """Read one entry as the only requirement of a query. `constraint` is given if the catalog should have worded it."""
    field, program = f"hard_logic_nl[{index}]", query.programs[index]
    if not entry.strip():
        yield ENTRY_NOT_IN_TEXT.at(query.uid, field, "The entry is blank.")
        return
    heading = compose_text(query.trip, [], [], query.lang)[1]
    errors = errors_in(check_text(replace(query, programs=(program,), text=f"{heading}\n1. {entry}", record={})))
    merely_vague = bool(errors) and constraint is None and _is_merely_vague(entry, program, errors)
    for error in errors:
        message = error.message.replace("hard_logic_py[0]", f"hard_logic_py[{index}]")
        yield Finding(query.uid, error.code, "warning" if merely_vague else "error", error.origin, field, message)
    if constraint and not errors:
        for phrasing in range(constraint.kind.phrasings):
            before, sentence, after = entry.partition(constraint.text(query.lang, phrasing)[:-1])
            if sentence and (extra := (before + after).strip(" .。")):
                yield UNBACKED_TEXT.at(query.uid, field, f"No program stands for {extra!r}.")


def _is_merely_vague(entry: str, program: str, errors: list[Finding]) -> bool:
    """One sentence that has its program's names and no foreign number, and in which no wrong value was found."""
    codes, names = {error.code for error in errors}, [term.text for term in terms(program)]
    if not codes <= _VAGUE or not all(name in entry for name in names):
        return False
    for name in names:
        entry = entry.replace(name, " ")
    figures = _figures(entry)
    if _SECOND_SENTENCE.search(entry) or not figures <= _figures(program):
        return False
    return bool(names or figures) or codes.isdisjoint(_LOST)


def _figures(text: str) -> set[float]:
    return set(map(float, re.findall(r"[0-9]+(?:\.[0-9]+)?", text)))


def _check_whole(query: Query, entries: list[str]) -> Iterator[Finding]:
    spans, position = [], 0
    for index, entry in enumerate(entries):
        if (start := query.text.find(entry, position)) < 0:
            where = "out of order in" if entry in query.text else "not in"
            yield ENTRY_NOT_IN_TEXT.at(query.uid, f"hard_logic_nl[{index}]", f"{entry!r} is {where} nature_language.")
            yield from check_text(query)
            return
        position = start + len(entry)
        spans.append(range(start, position))
    for found in check_text(query):
        # Each entry has been judged alone.
        if found.code not in _VAGUE or (found.span and not any(found.span[0] in span for span in spans)):
            yield found
    *_, items = query.text.split("\n", _HEADING_LINES)
    if _ITEM_NUMBER.match(items) and (extra := _after_entries(items, entries)):
        yield UNBACKED_TEXT.at(query.uid, "nature_language", f"No program stands for {extra.splitlines()[0]!r}.")


def _after_entries(items: str, entries: list[str]) -> str:
    """What is left of a numbered list from the first thing on that is not the next number and entry."""
    for entry in map(str.strip, entries):
        number = _ITEM_NUMBER.match(items)
        if not number or not items.startswith(entry, number.end()):
            break
        items = items[number.end() + len(entry) :]
    return items.strip()
