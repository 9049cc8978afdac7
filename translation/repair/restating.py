"""Texts in which a lost or garbled part is stated again from the programs, the smallest change first.

These are only candidates: the audit decides which one, if any, is right.
"""

import re
from collections.abc import Iterator, Sequence

from audit.findings import Finding
from audit.text import UNVERIFIED, Span, is_free_form, locate_programs
from catalogs.catalog import Catalog
from translation.repair.completing import (
    Worded,
    after_cut,
    list_markers,
    single_sentences,
    with_additions,
    without_lead_in,
    written_anew,
)
from translation.repair.wording import generated_text
from translation.text.phrases import heading, opening
from tripforge.queries import Query
from tripforge.requirements import terms

_TRIP_END = re.compile(r"(?:\bdays?\b|天)(?: (?:trip|tour|journey))?(?: (?:from|to|in) [A-Z]\w+)*")
_LIST_HEADING = re.compile(r"[^\d\n]*?\D:(?:[^\d\n]*following\D*?:)?")
_CLAUSE_START = re.compile(r"(?:[.:;\n-]|\band)\s*\Z")
# A program's words may lie in several sentences, and the wishes between them must not be written over.
_SENTENCE_BREAK = re.compile(r"[a-z]{3}[.!?]\s+[A-Z]")
_ITEM_LINK = re.compile(r"(?:[\s,;]+(?:or|and))?\s*\Z")
_PLACE_WISH = re.compile(  # a whole clause; a full stop inside brackets or before a digit is part of a name
    r"(?:(?<=[.:;\n-] )|(?<=\n)|(?<=, and ))(?i:(?:we|i|do|not|don't|also|want|wish|hope|would|like|prefer|to|must) )*"
    r"(?i:visit|try|stay|eat|dine)\b(?:\([^()\n]*\)|\. ?\d+ (?=[A-Z·])|(?!, and [a-z]| \d+\. )[^.;\n])+"
)
_HEADER_CODES = (
    *("metadata_missing", "city_mismatch", "days_mismatch", "people_mismatch"),
    *("leftover_chinese", "style_we_one_person"),
)
_EXTRA_CODES = ("added_requirement", "changed_requirement")
_LOGIC_CODES = ("or_made_and", "and_made_or", "bound_flipped")


def restatements(query: Query, faults: Sequence[Finding], catalog: Catalog, *, freely: bool = False) -> Iterator[str]:
    """A wholly new text comes last, and only for one that is cut short, unless `freely` is set."""
    if generated := generated_text(query, catalog):
        yield generated
    for span in _spans_of(faults, "city_mismatch"):
        yield _cities_swapped(query, span)
    if query.lang != "en" or is_free_form(query):  # a person's text may hold wishes that no program has
        return
    record, codes = Worded.of(query, catalog), {fault.code for fault in faults}
    cuts = _spans_of(faults, "truncated")
    if cuts:
        yield from after_cut(record, cuts[0][0])
    else:
        yield from _faulty_clauses_restated(record, faults, freely)
        if "dropped_requirement" in codes and (strays := _stray_wishes(query.text, record.spans)):
            yield from _strays_replaced(record, strays)
            return
        if "dropped_requirement" in codes:
            yield from _lost_clauses_added(record)
    if None not in record.wordings and "added_requirement" not in codes:
        yield from _with_new_start(record, codes)
        if freely or cuts or len(query.text) < len(opening(query.trip)):
            yield written_anew(record)


def unchecked_wishes(query: Query, faults: Sequence[Finding]) -> list[str]:
    """The words that ask for something that no program checks, other than a program's own wish with a wrong name."""
    extras = _spans_of(faults, *_EXTRA_CODES)
    if not extras:
        return []
    spans = locate_programs(query)
    unstated = (program for program, span in zip(query.programs, spans, strict=True) if not span)
    misnamed = _stray_wishes(query.text, spans) if any(map(terms, unstated)) else []
    return [query.text[slice(*extra)] for extra in extras if not _overlaps(extra, misnamed)]


def unread_words(query: Query, findings: Sequence[Finding]) -> list[str]:
    """The words that the checker did not understand, other than those of a clause that is cut short."""
    cuts = _spans_of(findings, "truncated")
    return [query.text[slice(*span)] for span in _spans_of(findings, UNVERIFIED.name) if not _overlaps(span, cuts)]


def _spans_of(faults: Sequence[Finding], *codes: str) -> list[Span]:
    return [fault.span for fault in faults if fault.span and fault.code in codes]


def _overlaps(span: Span, others: Sequence[Span | None]) -> bool:
    start, end = span
    return any(first < end and start < last for first, last in filter(None, others))


def _faulty_clauses_restated(record: Worded, faults: Sequence[Finding], freely: bool) -> Iterator[str]:
    for fault in faults:
        if fault.span is None:
            continue
        if freely and fault.code == "added_requirement":
            yield _without(record.text, fault.span)
        yield from _clause_restated(record, fault.span)
        yield from _list_item_restated(record, fault.span)


def _clause_restated(record: Worded, faulty: Span) -> Iterator[str]:
    """The clause that holds the faulty words, said again; or they themselves, where they stand for a lost program."""
    position = faulty[0]
    opens_a_clause = _CLAUSE_START.search(record.text[:position][-9:])
    for wording, stated in zip(record.wordings, record.spans, strict=True):
        if not wording or len(wording) > 1:
            continue
        if stated and stated[0] <= position <= stated[1] and not _SENTENCE_BREAK.search(record.text, *stated):
            yield _spliced(record.text, stated, wording[0])
        elif not stated and opens_a_clause:
            yield _spliced(record.text, faulty, wording[0])


def _list_item_restated(record: Worded, faulty: Span) -> Iterator[str]:
    """Each sentence of the programs in place of the list item that holds the faulty words."""
    text, markers = record.text, list_markers(record.text)
    ends = [marker.start() for marker in markers[1:]] + [len(text)]
    for marker, end in zip(markers, ends, strict=False):
        if marker.end() <= faulty[0] < end:
            item = _ITEM_LINK.sub("", text[marker.end() : end])
            for wording in filter(None, record.wordings):
                yield from (_spliced(text, (marker.end(), marker.end() + len(item)), said) for said in wording)


def _stray_wishes(text: str, spans: Sequence[Span | None]) -> list[Span]:
    """Clauses that name a place and state no program."""
    named = (wish.span() for wish in _PLACE_WISH.finditer(text) if re.search(" [A-Z]", wish[0]))
    return [wish for wish in named if not _overlaps(wish, spans)]


def _strays_replaced(record: Worded, strays: Sequence[Span]) -> Iterator[str]:
    """The lost clause is there with a wrong name. Adding it beside that one would ask for both places."""
    lost = single_sentences(record.unstated)
    return (_spliced(record.text, stray, sentence) for stray in strays for sentence in lost)


def _lost_clauses_added(record: Worded) -> Iterator[str]:
    yield from with_additions(record)
    if record.text[-1:].isalnum():  # a cut that passes for an end, as in "we want to visit"
        yield from after_cut(record, len(record.text))


def _without(text: str, span: Span) -> str:
    start, end = span
    before, after = without_lead_in(text[:start]), text[end:]
    return before + (after.lstrip(".") if before.endswith(".") else after)


def _cities_swapped(query: Query, span: Span) -> str:
    start, end = span
    other = {query.trip.start_city: query.trip.target_city, query.trip.target_city: query.trip.start_city}
    swapped = re.sub("|".join(map(re.escape, other)), lambda city: other[city[0]], query.text[start:end])
    return query.text[:start] + swapped + query.text[end:]


def _with_new_start(record: Worded, codes: set[str]) -> Iterator[str]:
    """The statement of the trip said again, or the words that lead from it to the list of requirements."""
    if not (end := _TRIP_END.search(record.text)):
        return
    statement, rest = record.text[: end.end()], record.text[end.end() :]
    if not codes.isdisjoint(_HEADER_CODES):
        yield opening(record.query.trip).rstrip(".") + rest
    if not codes.isdisjoint(_LOGIC_CODES) and (old_heading := _LIST_HEADING.match(rest)):
        yield f"{statement}. {heading(any_of=bool(record.branches))}{rest[old_heading.end() :]}"


def _spliced(text: str, span: Span, sentence: str) -> str:
    """The text with a sentence in place of a span, in that span's case and with its full stop or none."""
    start, end = span
    old = text[start:end]
    if old[:1].islower() and not sentence.startswith("I "):
        sentence = sentence[0].lower() + sentence[1:]
    return text[:start] + (sentence if old.endswith(".") else sentence.rstrip(".")) + text[end:]
