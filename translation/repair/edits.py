"""New versions of a record, and the log of how they differ."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Literal

from tripforge.queries import Query, Trip

TEXT = "nature_language"
_PROGRAM_FIELD = re.compile(r"hard_logic_py\[(\d+)\]")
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


def program_index(field: str) -> int | None:
    match = _PROGRAM_FIELD.fullmatch(field)
    return int(match[1]) if match else None


def field_value(query: Query, field: str) -> str | None:
    """The text or one program; None for any other field."""
    index = program_index(field)
    if index is not None and index < len(query.programs):
        return query.programs[index]
    return query.text if field == TEXT else None


def with_field(query: Query, field: str, value: str) -> Query:
    if (index := program_index(field)) is None:
        return edited(query, text=value)
    return edited(query, programs=(*query.programs[:index], value, *query.programs[index + 1 :]))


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
        record[TEXT] = text
        if sentences := record.get("hard_logic_nl"):
            record["hard_logic_nl"] = [_following(sentence, query.text, text) for sentence in sentences]
    if programs != query.programs:
        record["hard_logic_py"] = list(programs)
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
    fields: list[tuple[str, object, object]] = [(TEXT, old.text, new.text)]
    fields += [(name, value, new.trip.as_fields()[name]) for name, value in old.trip.as_fields().items()]
    if len(old.programs) == len(new.programs):
        fields += [
            (f"hard_logic_py[{n}]", *pair) for n, pair in enumerate(zip(old.programs, new.programs, strict=True))
        ]
    else:
        fields.append(("hard_logic_py", old.programs, new.programs))
    fields.append(("hard_logic_nl", old.record.get("hard_logic_nl"), new.record.get("hard_logic_nl")))
    return [Change(old.uid, field, before, after, reason, by) for field, before, after in fields if before != after]
