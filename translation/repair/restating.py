"""Texts in which a lost or garbled part is stated again from the programs, the smallest change first.

These are only candidates: the audit decides which one, if any, is right.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from audit.findings import Finding
from audit.text import is_free_form, locate_programs
from translation.repair.wording import generated_text, sentences_for
from translation.text.phrases import Voice, heading, opening
from tripforge.queries import Query
from tripforge.requirements import terms

_ITEM = re.compile(r"(?<![^\s:])(\d{1,2})[.)](?:[ \t]+|$)")
_LEAD_IN = re.compile(r"[,;]?\s*(?:(?:and|with|the following|requirements?|also)\b[\s,]*)*[:\s,;—-]*\Z", re.IGNORECASE)
_TRIP_END = re.compile(r"(?:\bdays?\b|天)(?: (?:trip|tour|journey))?(?: (?:from|to|in) [A-Z]\w+)*")
_CLAUSE_START = re.compile(r"(?:[.:;\n-]|\band)\s*\Z")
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


def restatements(query: Query, faults: Sequence[Finding], *, freely: bool = False) -> Iterator[str]:
    """A wholly new text comes last, and only for one that is cut short, unless `freely` is set."""
    if generated := generated_text(query):
        yield generated
    yield from (_cities_swapped(query, *fault.span) for fault in faults if fault.span and fault.code == "city_mismatch")
    if query.lang != "en" or is_free_form(query):  # a person's text may hold wishes that no program has
        return
    worded = [sentences_for(program, Voice(query.trip.people)) for program in query.programs]
    spans = locate_programs(query)
    codes = {fault.code for fault in faults}
    cut = next((fault.span[0] for fault in faults if fault.code == "truncated" and fault.span), None)
    if cut is None:
        for fault in faults:
            if fault.span and freely and fault.code == "added_requirement":
                yield _without(query.text, *fault.span)
            if fault.span:
                yield from _in_place(query.text, fault.span, worded, spans)
    elif whole_name := _with_last_name_finished(query):
        yield from _completed(replace(query, text=whole_name), None, worded, spans)
    if cut is None and "dropped_requirement" in codes and (strays := _stray_wishes(query.text, spans)):
        # The lost clause is there with a wrong name. Adding it beside that one would ask for both places.
        lost = [sentences[0] for sentences in _unstated(query, query.text, worded) if len(sentences) == 1]
        yield from (_spliced(query.text, *stray, sentence) for stray in strays for sentence in lost)
        return
    if cut is not None or "dropped_requirement" in codes:
        yield from _completed(query, cut, worded, spans)
    if cut is None and "dropped_requirement" in codes and query.text[-1:].isalnum():  # a cut that passes for an end
        cut = len(query.text)
        yield from _completed(query, cut, worded, spans)
    if None not in worded and "added_requirement" not in codes:
        yield from _with_new_start(query, codes, any(len(sentences or ()) > 1 for sentences in worded))
        if freely or cut is not None or len(query.text) < len(opening(query.trip)):
            yield _with_requirements(opening(query.trip), [sentences for sentences in worded if sentences])


def unchecked_wishes(query: Query, faults: Sequence[Finding]) -> list[str]:
    """The words that ask for something that no program checks, other than a program's own wish with a wrong name."""
    extras = [fault.span for fault in faults if fault.span and fault.code in _EXTRA_CODES]
    if not extras:
        return []
    spans = locate_programs(query)
    unstated = (program for program, span in zip(query.programs, spans, strict=True) if not span)
    misnamed = _stray_wishes(query.text, spans) if any(map(terms, unstated)) else []
    return [
        query.text[start:end]
        for start, end in extras
        if not any(first < end and start < last for first, last in misnamed)
    ]


def _stray_wishes(text: str, spans: Sequence[tuple[int, int] | None]) -> list[tuple[int, int]]:
    """Clauses that name a place and state no program."""
    named = (wish.span() for wish in _PLACE_WISH.finditer(text) if re.search(" [A-Z]", wish[0]))
    return [
        (start, end) for start, end in named if not any(span and span[0] < end and start < span[1] for span in spans)
    ]


def _without(text: str, start: int, end: int) -> str:
    before, after = _LEAD_IN.sub("", text[:start], count=1), text[end:]
    return before + (after.lstrip(".") if before.endswith(".") else after)


def _cities_swapped(query: Query, start: int, end: int) -> str:
    text, cities = query.text, (query.trip.start_city, query.trip.target_city)
    swapped = re.sub("|".join(map(re.escape, cities)), lambda city: cities[city[0] == cities[0]], text[start:end])
    return text[:start] + swapped + text[end:]


def _with_new_start(query: Query, codes: set[str], any_of: bool) -> Iterator[str]:
    """The statement of the trip said again, or the words that lead from it to the list of requirements."""
    if not (end := _TRIP_END.search(query.text)):
        return
    statement, rest = query.text[: end.end()], query.text[end.end() :]
    if not codes.isdisjoint(_HEADER_CODES):
        yield opening(query.trip).rstrip(".") + rest
    if not codes.isdisjoint(_LOGIC_CODES) and (lead_in := re.match(r"[^\d\n]*?\D:(?:[^\d\n]*following\D*?:)?", rest)):
        yield f"{statement}. {heading(any_of=any_of)}{rest[lead_in.end() :]}"


def _with_last_name_finished(query: Query) -> str | None:
    """The text, if it stops inside a name, with the rest of that name."""
    text = query.text.rstrip()
    names = [term.text for program in query.programs for term in terms(program) if term.text not in text]
    begun = [(size, name) for name in names for size in range(1, len(name)) if text.endswith(name[:size])]
    size, name = max(begun, default=(0, ""))
    if not size or text[:-size][-1:].isalnum():
        return None
    return text + name[size:] + '"' * text[:-size].endswith('"')


def _items(text: str) -> list[re.Match[str]]:
    """The markers of a numbered list: 1, 2, 3 and so on, in that order."""
    markers: list[re.Match[str]] = []
    for marker in _ITEM.finditer(text):
        if int(marker[1]) == len(markers) + 1:
            markers.append(marker)
    return markers


def _in_place(
    text: str, faulty: tuple[int, int], worded: Sequence[list[str] | None], spans: Sequence[tuple[int, int] | None]
) -> Iterator[str]:
    """The clause or the list item that holds the faulty span, said again."""
    position = faulty[0]
    for sentences, span in zip(worded, spans, strict=True):
        if sentences and len(sentences) == 1 and span and span[0] <= position <= span[1]:
            yield _spliced(text, *span, sentences[0])
        elif sentences and len(sentences) == 1 and not span and _CLAUSE_START.search(text[:position][-9:]):
            yield _spliced(text, *faulty, sentences[0])
    markers = _items(text)
    edges = [*(edge for marker in markers for edge in marker.span()), len(text)]
    for start, end in list(pairwise(edges))[1::2]:
        if start <= position < end:
            end = start + len(re.sub(r"(?:[\s,;]+(?:or|and))?\s*\Z", "", text[start:end]))
            yield from (_spliced(text, start, end, sentence) for sentences in worded for sentence in sentences or ())


def _spliced(text: str, start: int, end: int, sentence: str) -> str:
    old = text[start:end]
    if old[:1].islower() and not sentence.startswith("I "):
        sentence = sentence[0].lower() + sentence[1:]
    return text[:start] + (sentence if old.endswith(".") else sentence.rstrip(".")) + text[end:]


def _completed(
    query: Query, cut: int | None, worded: Sequence[list[str] | None], spans: Sequence[tuple[int, int] | None]
) -> Iterator[str]:
    """The text up to some point, followed by what it does not yet say."""
    text, markers = query.text.rstrip(), _items(query.text.rstrip())
    branches = next((sentences for sentences in worded if sentences and len(sentences) > 1), [])
    if markers:
        gap = "\n" if text[: markers[-1].start()].rstrip(" ").endswith("\n") else " "
        kept_parts = [(text, len(markers)), (text[: markers[-1].start()].rstrip(), len(markers) - 1)]
        for kept, count in kept_parts[cut is not None :] + kept_parts[: cut is not None]:
            lost = [gap.join(sentences) for sentences in _unstated(query, kept, worded) if len(sentences) == 1]
            for rest in filter(None, [lost, branches[count:], *([branch] for branch in branches)]):
                yield kept + "".join(f"{gap}{number}. {item}" for number, item in enumerate(rest, count + 1))
    ends = [len(text)] if cut is None else sorted({len(text), cut, *(span[0] for span in spans if span)}, reverse=True)
    for end in ends:
        kept = _LEAD_IN.sub("", text[:end], count=1)
        if kept and (end < len(text) or cut is None or text.endswith(";") or not _is_mid_clause(query, kept)):
            full_stop = "" if kept.endswith((".", "!", "?")) else "."
            yield _with_requirements(kept + full_stop, _unstated(query, kept, worded))


def _is_mid_clause(query: Query, text: str) -> bool:
    """False only if the text ends as a statement of the trip can: any other unfinished clause is dropped."""
    return not text.endswith((" day", " days", query.trip.target_city, "."))


def _unstated(query: Query, text: str, worded: Sequence[list[str] | None]) -> list[list[str]]:
    spans = locate_programs(replace(query, text=text))
    return [sentences for sentences, span in zip(worded, spans, strict=True) if sentences and not span]


def _with_requirements(text: str, requirements: Sequence[Sequence[str]]) -> str:
    text = " ".join([text, *(sentences[0] for sentences in requirements if len(sentences) == 1)])
    for branches in (sentences for sentences in requirements if len(sentences) > 1):
        text += f" {heading(any_of=True)}" + "".join(
            f"\n{number}. {branch}" for number, branch in enumerate(branches, 1)
        )
    return text
