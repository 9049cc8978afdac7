"""Texts in which a lost or garbled part is stated again from the programs, the smallest change first.

These are only candidates: the audit decides which one, if any, is right.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from audit.findings import Finding
from audit.text import locate_programs
from audit.text.reading import is_free_form
from translation.repair.wording import generated_text, opening, sentences_for
from tripforge.queries import Query
from tripforge.requirements import terms

_ITEM = re.compile(r"(?<![^\s:])(\d{1,2})[.)](?:[ \t]+|$)")
_LEAD_IN = re.compile(r"[,;]?\s*(?:(?:and|with|the following|requirements?|also)\b[\s,]*)*[:\s,;—-]*\Z", re.IGNORECASE)
_ANY_OF = "Meet at least one of the following:"
_HEADER_CODES = ("metadata_missing", "city_mismatch", "days_mismatch", "people_mismatch", "style_we_one_person")


def restatements(query: Query, faults: Sequence[Finding], *, freely: bool = False) -> Iterator[str]:
    """A wholly new text comes last, and only for one that is cut short, unless `freely` is set."""
    if generated := generated_text(query):
        yield generated
    if query.lang != "en" or is_free_form(query):  # a person's text may hold wishes that no program has
        return
    worded = [sentences_for(program) for program in query.programs]
    spans = locate_programs(query)
    codes = {fault.code for fault in faults}
    cut = next((fault.span[0] for fault in faults if fault.code == "truncated" and fault.span), None)
    if cut is None:
        for fault in faults:
            if fault.span:
                yield from _in_place(query.text, fault.span[0], worded, spans)
    elif whole_name := _with_last_name_finished(query):
        yield from _completed(replace(query, text=whole_name), None, worded, spans)
    if cut is not None or "dropped_requirement" in codes:
        yield from _completed(query, cut, worded, spans)
    if cut is None and "dropped_requirement" in codes and query.text[-1:].isalnum():  # a cut that passes for an end
        cut = len(query.text)
        yield from _completed(query, cut, worded, spans)
    if None not in worded and "added_requirement" not in codes:
        if not codes.isdisjoint(_HEADER_CODES) and (end := re.search(r"\bdays?\b(?: trip to \w+)?", query.text)):
            yield opening(query.trip).rstrip(".") + query.text[end.end() :]
        if freely or cut is not None or len(query.text) < len(opening(query.trip)):
            yield _with_requirements(opening(query.trip), [sentences for sentences in worded if sentences])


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
    text: str, position: int, worded: Sequence[list[str] | None], spans: Sequence[tuple[int, int] | None]
) -> Iterator[str]:
    """The clause or the list item at `position`, said again."""
    for sentences, span in zip(worded, spans, strict=True):
        if sentences and len(sentences) == 1 and span and span[0] <= position <= span[1]:
            yield _spliced(text, *span, sentences[0])
    markers = _items(text)
    edges = [*(edge for marker in markers for edge in marker.span()), len(text)]
    for start, end in list(pairwise(edges))[1::2]:
        if start <= position < end:
            end = start + len(re.sub(r"(?:[\s,;]+(?:or|and))?\s*\Z", "", text[start:end]))
            yield from (_spliced(text, start, end, sentence) for sentences in worded for sentence in sentences or ())


def _spliced(text: str, start: int, end: int, sentence: str) -> str:
    old = text[start:end]
    if old[:1].islower():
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
        if kept and (end < len(text) or cut is None or not _is_mid_clause(query, kept)):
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
        text += f" {_ANY_OF}" + "".join(f"\n{number}. {branch}" for number, branch in enumerate(branches, 1))
    return text
