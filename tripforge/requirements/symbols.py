"""Symbolic values: what a program's variables hold when the plan is not known.

A value is a Python constant, a `Slot` or a `Term`. A term is a tuple of an operator and its operands:

- of the activity at hand: `activity`, `legs`, `field NAME`, `label KIND`, `km_to PLACE`, `rank GUARD`
  (how many earlier activities meet the guard), `earlier GUARD`, `repeat GUARD VALUE` (an earlier one had the same
  value);
- of the plan: `plan`, `header NAME`, `exists GUARD`, `sum GUARD VALUE`, `distinct GUARD VALUE`,
  `at first|last GUARD VALUE`, `distance PLACE`, and for loops over days `today`, `day NUMBER`, `some_day CONDITION`;
- collections: `list` and `set`, whose operands are `item VALUE` and `each GUARD VALUE` entries;
- `overlap CONDITION`, a set of which only the emptiness is known, and `truthy CONDITION`, the same for any value;
- `and`, `or`, `not`, `compare`, `choose`, `plus`, `divided`, `truth`;
- `branch`, which keeps one side of an "either" whole;
- `before NAME DEPTH SORT`, a variable as the last turn of a loop left it; and `unknown`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Self, cast

from tripforge.requirements.measures import MEASURES
from tripforge.requirements.walking import ALL_TYPES

Value = Any
Sort = Literal["bool", "number", "text", "list", "set", "object"]

MAX_TERM_SIZE = 2000
SCALARS = ("bool", "number", "text")
MODES = ("walk", "metro", "taxi", "empty")
# Operators that range over the activities: the activity inside them is not the one outside.
BINDERS = frozenset(["exists", "sum", "distinct", "at", "each", "rank", "earlier", "repeat", "some_day", "running"])
ACTIVITY_KEYS = ("type", "position", "start_time", "end_time", "cost", "price", "transports", "TrainID")
PLAN_KEYS = {"people_number": "people", "start_city": "start_city", "target_city": "target_city"}
# The only literals whose own value, and not just their equality with one another, can shape a reading.
KEYWORDS = frozenset([*ALL_TYPES, *MODES, *ACTIVITY_KEYS, *PLAN_KEYS, "itinerary", "activities", "day", "", 0, 1, 2, 3])

_TEXT_FIELDS = frozenset(
    ["member_type", "name", "origin", "destination", "start_city", "target_city"]
    + [name for name, measure in MEASURES.items() if measure.is_text]
)
_SORTS: dict[Sort, str] = {
    "bool": "and or not compare truth branch exists earlier repeat some_day contains",
    "number": "plus divided sum distinct rank distance km_to today",
    "text": "label",
    "list": "list legs itinerary range",
    "set": "set",
    "object": "plan activity day",
}
_SORT_OF_OPERATOR = {operator: sort for sort, operators in _SORTS.items() for operator in operators.split()}


class UnreadableError(Exception):
    """The program does something that could make any reading of it wrong, or is too large to read."""


@dataclass(frozen=True, slots=True)
class Slot:
    """A literal that is not a keyword and differs from every other slot. Nothing else is known of it."""

    index: int
    kind: type


class Term(tuple[Any, ...]):
    size: int
    operators: frozenset[str]  # at any depth

    def __new__(cls, operator: str, *operands: Value) -> Self:
        term = super().__new__(cls, (operator, *operands))
        term.size, term.operators = 1, frozenset([operator])
        for operand in operands:
            if isinstance(operand, Term):
                term.size += operand.size
                term.operators |= operand.operators
        if term.size > MAX_TERM_SIZE:
            raise UnreadableError
        return term


PLAN, ACTIVITY, LEGS, TODAY = Term("plan"), Term("activity"), Term("legs"), Term("today")
TYPE, NAME, MODE, DAY = (Term("field", name) for name in ("type", "name", "mode", "day"))
DAYS = Term("header", "days")


def unknown(*made_from: Value) -> Term:
    """A value that is not understood, may have raised, and equals no other."""
    return Term("unknown", object(), *made_from)


UNSET = unknown()


def is_a(value: Value, *operators: str) -> bool:
    return isinstance(value, Term) and value[0] in operators


def involves(value: Value, *operators: str) -> bool:
    return isinstance(value, Term) and not value.operators.isdisjoint(operators)


def is_constant(value: Value) -> bool:
    return not isinstance(value, Term)


def kind_of(constant: Value) -> type:
    return constant.kind if isinstance(constant, Slot) else type(constant)


def sort_of(value: Value) -> Sort | None:
    """The type of a value, or None if that is not known. The constant None has none."""
    if is_constant(value):
        sorts: dict[type, Sort] = {bool: "bool", int: "number", float: "number", str: "text"}
        return sorts.get(kind_of(value))
    match value:
        case ("field" | "header", name):
            return "text" if name in _TEXT_FIELDS else "number"
        case ("at", _, _, inner) | ("grown", inner, _):
            return sort_of(inner)
        case ("choose", _, one, other):
            return sort if (sort := sort_of(one)) == sort_of(other) else None
        case ("before", _, _, sort):
            return cast(Sort | None, sort)
    return _SORT_OF_OPERATOR.get(value[0])


def differ(one: Value, other: Value) -> bool:
    """Whether two constants are surely unequal. A slot may equal a constant that the program computed."""
    if isinstance(one, Slot) != isinstance(other, Slot):
        plain = other if isinstance(one, Slot) else one
        if not (plain is None or plain in KEYWORDS or (isinstance(plain, int) and plain < 0)):
            raise UnreadableError
    return bool(one != other)


def parts_of(value: Value) -> Iterator[Value]:
    """A value and all that is inside it."""
    yield value
    if isinstance(value, Term):
        for operand in value[1:]:
            yield from parts_of(operand)
