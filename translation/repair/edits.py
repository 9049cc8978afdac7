"""New versions of a record, and the log of how they differ."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Literal

from audit.findings import PROGRAMS, SENTENCES, TEXT, FieldRef
from tripforge.queries import Query, Trip

_WORD = re.compile(r"[A-Za-z_]+|\d+|.", re.DOTALL)

Piece = tuple[Literal["same", "removed", "added"], str]


@dataclass(frozen=True, slots=True)
class Change:
    uid: str
    field: str
    before: object
    after: object
    reason: str
    by: str  # `rule`, `model` or a person's name


def field_value(query: Query, ref: FieldRef) -> str | None:
    """The text or one program; None for any other field."""
    if ref.program is not None and ref.program < len(query.programs):
        return query.programs[ref.program]
    return query.text if ref == TEXT else None


def with_program(query: Query, ref: FieldRef, program: str) -> Query:
    return edited(
        query, programs=[program if index == ref.program else old for index, old in enumerate(query.programs)]
    )


def with_trip(query: Query, trip: Trip) -> Query:
    if trip == query.trip:
        return query
    return replace(query, trip=trip, record=query.record | trip.as_fields(), file=None)


def edited(query: Query, text: str | None = None, programs: Sequence[str] | None = None) -> Query:
    """The record with a new text or programs, or the very same object if nothing differs."""
    text = query.text if text is None else text
    programs = query.programs if programs is None else tuple(programs)
    if (text, programs) == (query.text, query.programs):
        return query
    record = dict(query.record)
    if text != query.text:
        record[TEXT.name] = text
        if sentences := record.get(SENTENCES.name):
            record[SENTENCES.name] = [_following(sentence, query.text, text) for sentence in sentences]
    if programs != query.programs:
        record[PROGRAMS.name] = list(programs)
    return replace(query, text=text, programs=programs, record=record, file=None)


def _following(sentence: str, old: str, new: str) -> str:
    """A generated record repeats each sentence of its text in a list. This is what the edit made of one."""
    start = old.find(sentence)
    if start < 0 or sentence in new:
        return sentence
    kept, position, end = "", 0, start + len(sentence)
    for kind, piece in differences(old, new):
        if kind == "same":
            kept += piece[max(0, start - position) : max(0, end - position)]
        elif kind == "added" and start < position <= end:
            kept += piece
        position += 0 if kind == "added" else len(piece)
    return kept.strip() or sentence


def differences(old: str, new: str) -> Iterator[Piece]:
    """A word-by-word comparison."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if end > start:
            yield "same" if tag == "equal" else "removed", "".join(before[start:end])
        if tag in ("replace", "insert"):
            yield "added", "".join(after[new_start:new_end])


def changes_between(old: Query, new: Query, reason: str, by: str) -> list[Change]:
    fields: list[tuple[FieldRef, object, object]] = [(TEXT, old.text, new.text)]
    fields += [(FieldRef(name), value, new.trip.as_fields()[name]) for name, value in old.trip.as_fields().items()]
    if len(old.programs) == len(new.programs):
        fields += [(PROGRAMS.item(index), program, new.programs[index]) for index, program in enumerate(old.programs)]
    else:
        fields.append((PROGRAMS, old.programs, new.programs))
    fields.append((SENTENCES, old.record.get(SENTENCES.name), new.record.get(SENTENCES.name)))
    return [Change(old.uid, str(ref), before, after, reason, by) for ref, before, after in fields if before != after]
