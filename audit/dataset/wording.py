"""A record's two texts against its programs.

A text that the catalog writes, character for character, from the record's trip and programs needs no reading.
Any other text is read by the text checker.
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

ENTRY_NOT_IN_TEXT = Code(
    "entry_not_in_text", "error", "An entry of hard_logic_nl is blank, or not in its place in nature_language."
)
UNBACKED_TEXT = Code("unbacked_text", "error", "A generated text has words that no program or trip field stands for.")

_ITEM_NUMBER = re.compile(r"\s*\d+\.\s*")
_HEADING_LINES = 2


def check_wording(query: Query, record: Record) -> list[Finding]:
    entries = record.hard_logic_nl
    constraints = list(map(recognised, query.programs))
    phrasings = [_phrasing_of(item, entry, query) for item, entry in zip(constraints, entries, strict=True)]
    known, numbers = list(filter(None, constraints)), [number for number in phrasings if number is not None]
    from_catalog = len(numbers) == len(entries)
    if from_catalog and any(compose_text(query.trip, known, numbers, query.lang, s)[1] == query.text for s in STYLES):
        return []
    findings = check_text(query)
    for index, phrasing in enumerate(phrasings):
        if phrasing is None:
            findings += _check_entry(query, index, entries[index], constraints[index])
    if record.polish_status == "not_polished":  # a polished text is free in its form
        findings += _check_layout(query, entries)
        if from_catalog and not errors_in(findings):
            message = "The words around the requirements are not the generator's. Restore them."
            findings.append(UNBACKED_TEXT.at(query.uid, "nature_language", message))
    return findings


def _phrasing_of(constraint: Constraint | None, entry: str, query: Query) -> int | None:
    if constraint is None:
        return None
    return next((n for n in range(constraint.kind.phrasings) if constraint.text(query.lang, n) == entry), None)


def _check_entry(query: Query, index: int, entry: str, constraint: Constraint | None) -> Iterator[Finding]:
    """Read one entry against its own program, as the only requirement of a query for the same trip."""
    field = f"hard_logic_nl[{index}]"
    if not entry.strip():
        yield ENTRY_NOT_IN_TEXT.at(query.uid, field, "The entry is blank.")
        return
    heading = compose_text(query.trip, [], [], query.lang)[1]
    alone = replace(query, programs=query.programs[index : index + 1], text=f"{heading}\n1. {entry}")
    errors = errors_in(check_text(alone))
    yield from (replace(error, field=field, span=None, suggestion=None) for error in errors)
    if constraint and not errors:
        for phrasing in range(constraint.kind.phrasings):
            before, sentence, after = entry.partition(constraint.text(query.lang, phrasing)[:-1])
            if sentence and (extra := (before + after).strip(" .。")):
                yield UNBACKED_TEXT.at(query.uid, field, f"No program stands for {extra!r}.")


def _check_layout(query: Query, entries: list[str]) -> Iterator[Finding]:
    position = 0
    for index, entry in enumerate(entries):
        if (start := query.text.find(entry, position)) < 0:
            where = "out of order in" if entry in query.text else "not in"
            yield ENTRY_NOT_IN_TEXT.at(query.uid, f"hard_logic_nl[{index}]", f"{entry!r} is {where} nature_language.")
            return
        position = start + len(entry)
    *_, items = query.text.split("\n", _HEADING_LINES)
    if _ITEM_NUMBER.match(items):
        # A numbered list holds nothing but its numbers and the entries.
        for entry in entries:
            number = _ITEM_NUMBER.match(items)
            if not number or not items.startswith(entry.strip(), number.end()):
                break
            items = items[number.end() + len(entry.strip()) :]
        if extra := items.strip():
            yield UNBACKED_TEXT.at(query.uid, "nature_language", f"No program stands for {extra.splitlines()[0]!r}.")
