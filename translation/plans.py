"""Translating a plan, and proving by execution that the translation changed no verdict."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from translation.terms import TripTerms

if TYPE_CHECKING:
    from tripforge.evaluator import Verdict

_NAME_KEYS = frozenset(["start_city", "target_city", "position", "start", "end"])
_MAX_DEPTH = 8  # a leg is at depth 6, and the evaluator reads nothing below one


def _translated(value: Any, english: Callable[[str], str], depth: int) -> Any:
    if depth > _MAX_DEPTH:
        return value
    if type(value) is list:
        return [_translated(item, english, depth + 1) for item in value]
    if type(value) is not dict:
        return value
    copy = value.copy()
    for key in _NAME_KEYS.intersection(value):
        if type(name := value[key]) is str:
            copy[key] = english(name)
    for key in ("itinerary", "activities", "transports"):
        if key in value:
            copy[key] = _translated(value[key], english, depth + 1)
    return copy


def translate_plan(plan: Any, terms: TripTerms) -> Any:
    """A plan with English cities and places. A malformed or invalid plan stays so in the same way."""
    return _translated(plan, terms.in_plan, 0)


def verdict_changes(chinese: "Verdict", english: "Verdict") -> Iterator[str]:
    """The parts of a verdict that differ between the two languages."""
    if chinese.schema != english.schema:
        yield "schema"
    yield from (flag for flag, failed in chinese.commonsense.items() if english.commonsense[flag] != failed)
    for number, (before, after) in enumerate(zip(chinese.hard, english.hard, strict=True)):
        if before != after:
            yield f"hard_logic_py[{number}]"
    if chinese.valid == english.valid and chinese.preference != english.preference:
        yield "preference"
