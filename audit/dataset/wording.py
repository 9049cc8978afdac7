"""A record's two texts against its programs.

A text that the catalog writes, character for character, from the record's trip and programs needs no reading.
Any other text goes to the text checker, and must still be made of the record's entries unless it was reworded.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from msgspec import UNSET

from audit.findings import PROGRAMS, SENTENCES, TEXT, Code, Finding, errors_in
from audit.settling.stamps import stamp_of
from audit.text import UNVERIFIED, Span, Verdict, verify_text
from audit.text.reader.tokens import overlap
from catalogs.catalog import Catalog
from catalogs.constraints import Constraint
from tripforge.cities import Lang
from tripforge.dataset import DatasetRecord
from tripforge.queries import Query
from tripforge.requirements import terms
from tripforge.sandbox import Sandbox

ENTRY_NOT_IN_TEXT = Code(
    "entry_not_in_text", "error", "An entry of hard_logic_nl is blank, or not in its place in nature_language."
)
UNBACKED_TEXT = Code("unbacked_text", "error", "A generated text has words that no program or trip field stands for.")

_ITEM_NUMBER = re.compile(r"\s*\d+\.\s*")
_HEADING_LINES = 2


def check_wording(
    query: Query, record: DatasetRecord, catalog: Catalog, sandbox: Sandbox, *, ours: bool
) -> list[Finding]:
    """`ours` is false for another generator's dataset, whose sentences are not expected to be the catalog's."""
    entries, original = record.hard_logic_nl, catalog.original(query) if ours else None
    if original and (original.text, original.sentences) == (query.text, entries):
        return []
    if blank := [index for index, entry in enumerate(entries) if not entry.strip()]:
        return [ENTRY_NOT_IN_TEXT.at(query.uid, SENTENCES.item(index), "The entry is blank.") for index in blank]
    match = catalog.match(query)
    constraints = match.constraints if ours else [None] * len(entries)
    has_own_entries = bool(original and original.sentences == entries) or _are_catalogs(
        entries, constraints, query.lang
    )
    if has_own_entries and match.is_whole:
        return []
    verdict = verify_text(query, sandbox=sandbox, catalog=catalog)
    if _is_reworded(query, record):  # such a text is free in its form
        return verdict.findings + ([] if has_own_entries else _read_entries(query, entries, catalog, sandbox))
    findings = list(verdict.findings)
    if not record.generation_profile.story:  # a story's entries are not in its text
        findings += _check_form(query, entries, constraints, verdict)
    elif not has_own_entries:
        findings.append(UNBACKED_TEXT.at(query.uid, SENTENCES, "The entries are not the generator's. Restore them."))
    if has_own_entries and not errors_in(findings):
        message = "The words around the requirements are not the generator's. Restore them."
        findings.append(UNBACKED_TEXT.at(query.uid, TEXT, message))
    return findings


def _are_catalogs(entries: list[str], constraints: Sequence[Constraint | None], lang: Lang) -> bool:
    pairs = zip(constraints, entries, strict=True)
    return all(constraint and entry in constraint.sentences(lang) for constraint, entry in pairs)


def _is_reworded(query: Query, record: DatasetRecord) -> bool:
    return record.polish_status not in (UNSET, "not_polished") or stamp_of(query) is not None


def _read_entries(query: Query, entries: list[str], catalog: Catalog, sandbox: Sandbox) -> list[Finding]:
    """What the entries of a reworded record get wrong. They have no heading, so what they leave out is not counted."""
    listed = replace(query, text="\n".join(entries), record={})
    errors = errors_in(verify_text(listed, sandbox=sandbox, catalog=catalog).findings)
    return [replace(error.moved_to(SENTENCES), span=None, suggestion=None) for error in errors if error.span]


def _check_form(
    query: Query, entries: list[str], constraints: Sequence[Constraint | None], verdict: Verdict
) -> Iterator[Finding]:
    """The text is its entries in order, each of which states its own program, with nothing between them."""
    position = 0
    for index, entry in enumerate(entries):
        if (start := query.text.find(entry, position)) < 0:
            where = "out of order in" if entry in query.text else "not in"
            yield ENTRY_NOT_IN_TEXT.at(query.uid, SENTENCES.item(index), f"{entry!r} is {where} {TEXT}.")
            return
        position = start + len(entry)
        if not errors_in(verdict.findings):
            yield from _check_entry(query, index, (start, position), constraints[index], verdict)
    *_, items = query.text.split("\n", _HEADING_LINES)
    if _ITEM_NUMBER.match(items) and (extra := _after_entries(items, entries)):
        yield UNBACKED_TEXT.at(query.uid, TEXT, f"No program stands for {extra.splitlines()[0]!r}.")


def _check_entry(
    query: Query, index: int, span: Span, constraint: Constraint | None, verdict: Verdict
) -> Iterator[Finding]:
    """`constraint` is given if the catalog should have worded the entry."""
    entry, field, stated_at = query.text[slice(*span)], SENTENCES.item(index), verdict.spans[index]
    sentences = constraint.sentences(query.lang) if constraint else ()
    if entry in sentences:
        return
    heading_end = query.text.find(query.record[SENTENCES.name][0])  # the heading may state the days and the party
    is_elsewhere = stated_at is not None and stated_at[0] >= heading_end and not overlap(stated_at, span)
    if is_elsewhere or (stated_at is None and not constraint and _has_none_of_its_names(entry, query.programs[index])):
        yield ENTRY_NOT_IN_TEXT.at(query.uid, field, f"{entry!r} does not state {PROGRAMS.item(index)}.")
    for sentence in sentences:
        before, found, after = entry.partition(sentence[:-1])
        if found and (extra := (before + after).strip(" .。")):
            yield UNBACKED_TEXT.at(query.uid, field, f"No program stands for {extra!r}.")
            return
    doubts = (finding.span for finding in verdict.findings if finding.code == UNVERIFIED.name)
    if constraint and any(doubt and overlap(doubt, span) for doubt in doubts):
        yield UNBACKED_TEXT.at(query.uid, field, f"{entry!r} is not the generator's wording of its program.")


def _has_none_of_its_names(entry: str, program: str) -> bool:
    """Upstream's sentences may be vague, but each quotes its program's names and labels."""
    names = [term.text for term in terms(program) if term.role != "city"]
    return bool(names) and not any(name in entry for name in names)


def _after_entries(items: str, entries: list[str]) -> str:
    """What is left of a numbered list from the first thing on that is not the next number and entry."""
    for entry in map(str.strip, entries):
        number = _ITEM_NUMBER.match(items)
        if not number or not items.startswith(entry, number.end()):
            break
        items = items[number.end() + len(entry) :]
    return items.strip()
