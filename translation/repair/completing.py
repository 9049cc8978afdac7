"""Texts that go on where an English text stops, with what its programs ask for and it does not yet say."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from audit.text import Span, locate_programs
from catalogs.catalog import Catalog
from catalogs.constraints.families.basic import basic_constraints
from translation.repair.wording import sentences_for
from translation.text.phrases import Voice, heading, opening
from tripforge.queries import Query
from tripforge.requirements import terms

Wording = list[str]  # of one program: its sentence, or one for each branch of an OR

_ITEM = re.compile(r"(?<![^\s:])(\d{1,2})[.)](?:[ \t]+|$)")
_LEAD_IN = re.compile(r"[,;]?\s*(?:(?:and|with|the following|requirements?|also)\b[\s,]*)*[:\s,;—-]*\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Worded:
    """An English record, with each of its programs put into words and found in its text."""

    query: Query
    wordings: Sequence[Wording | None]  # None for a program that cannot be put into words

    @classmethod
    def of(cls, query: Query, catalog: Catalog) -> "Worded":
        voice = Voice(query.trip.people)
        implied = {constraint.program for constraint in basic_constraints(query.trip)}
        wordings = [[] if program in implied else sentences_for(program, voice, catalog) for program in query.programs]
        return cls(query, wordings)

    @property
    def text(self) -> str:
        return self.query.text

    @cached_property
    def spans(self) -> Sequence[Span | None]:
        """Where the text states each program."""
        return locate_programs(self.query)

    def with_text(self, text: str) -> "Worded":
        return Worded(replace(self.query, text=text), self.wordings)

    @property
    def unstated(self) -> list[Wording]:
        return [wording for wording, span in zip(self.wordings, self.spans, strict=True) if wording and not span]

    @property
    def branches(self) -> Wording:
        """The alternatives of the record's OR, if it has one."""
        return next((wording for wording in self.wordings if wording and len(wording) > 1), [])


def single_sentences(wordings: Sequence[Wording]) -> list[str]:
    return [wording[0] for wording in wordings if len(wording) == 1]


def list_markers(text: str) -> list[re.Match[str]]:
    """The markers of a numbered list: 1, 2, 3 and so on, in that order."""
    markers: list[re.Match[str]] = []
    for marker in _ITEM.finditer(text):
        if int(marker[1]) == len(markers) + 1:
            markers.append(marker)
    return markers


def without_lead_in(text: str) -> str:
    """A text without its last words if they only lead to a requirement, as ", with the following requirements:"."""
    return _LEAD_IN.sub("", text, count=1)


def written_anew(record: Worded) -> str:
    return _with_requirements(opening(record.query.trip), [wording for wording in record.wordings if wording])


def with_additions(record: Worded) -> Iterator[str]:
    """A whole text, followed by the requirements that it lacks."""
    text = record.text.rstrip()
    if markers := list_markers(text):
        yield from _list_continued(record, len(markers))
        yield from _list_continued(record, len(markers) - 1)
    yield from _prose_continued(record, text)


def after_cut(record: Worded, cut: int) -> Iterator[str]:
    """A text whose last clause, which begins at `cut`, is unfinished. As much of it is kept as can be."""
    if whole_name := _with_last_name_finished(record.query):
        yield from with_additions(record.with_text(whole_name))
    text = record.text.rstrip()
    if markers := list_markers(text):
        yield from _list_continued(record, len(markers) - 1)
        yield from _list_continued(record, len(markers))
    if _ends_as_a_sentence_can(record.query, text):
        yield from _prose_continued(record, text)
    clause_starts = {cut, *(span[0] for span in record.spans if span)}
    for end in sorted((start for start in clause_starts if start < len(text)), reverse=True):
        yield from _prose_continued(record, text[:end])


def _with_last_name_finished(query: Query) -> str | None:
    """The text, if it stops inside a name, with the rest of that name: "visit Far Sa" gets "il Pagoda"."""
    text = query.text.rstrip()
    names = [term.text for program in query.programs for term in terms(program) if term.text not in text]
    begun = [(size, name) for name in names for size in range(1, len(name)) if text.endswith(name[:size])]
    if not begun:
        return None
    size, name = max(begun)
    before_name = text[:-size]
    if before_name[-1:].isalnum():
        return None
    closing_quote = '"' if before_name.endswith('"') else ""
    return before_name + name + closing_quote


def _ends_as_a_sentence_can(query: Query, text: str) -> bool:
    """As the statement of the trip does ("for 3 days"), or a clause before a semicolon."""
    return text.endswith(";") or without_lead_in(text).endswith((" day", " days", query.trip.target_city, "."))


def _list_continued(record: Worded, items_kept: int) -> Iterator[str]:
    """The first items of a numbered list, then the lost requirements, the other alternatives, or one alternative."""
    text = record.text.rstrip()
    markers = list_markers(text)
    gap = "\n" if text[: markers[-1].start()].rstrip(" ").endswith("\n") else " "
    kept = text[: markers[items_kept].start()].rstrip() if items_kept < len(markers) else text
    endings = [single_sentences(record.with_text(kept).unstated), record.branches[items_kept:]]
    endings += [[branch] for branch in record.branches]
    for items in filter(None, endings):
        yield kept + "".join(f"{gap}{number}. {item}" for number, item in enumerate(items, items_kept + 1))


def _prose_continued(record: Worded, start: str) -> Iterator[str]:
    if kept := without_lead_in(start):
        full_stop = "" if kept.endswith((".", "!", "?")) else "."
        yield _with_requirements(kept + full_stop, record.with_text(kept).unstated)


def _with_requirements(text: str, wordings: Sequence[Wording]) -> str:
    text = " ".join([text, *single_sentences(wordings)])
    for branches in (wording for wording in wordings if len(wording) > 1):
        items = "".join(f"\n{number}. {branch}" for number, branch in enumerate(branches, 1))
        text += f" {heading(any_of=True)}{items}"
    return text
