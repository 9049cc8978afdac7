"""The kinds that a request can be put in, and the way from a requirement to them.

Nothing here says what a kind means. Each kind's program is read once with marked values, and a requirement that reads
the same but for those values is of that kind.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from audit.drafting.kinds import REQUEST_KINDS
from catalogs.catalog import Catalog
from catalogs.constraints import Constraint, Kind, either, recognise
from catalogs.constraints.params import Choice, Clock, Label, Name, Number, Param, SetOf
from catalogs.conventions import HIGH_SPEED_LETTERS
from catalogs.plugins import load_catalog
from tripforge.errors import InputError
from tripforge.plans import MEALS
from tripforge.requirements import MEASURES, conjuncts, is_understood, place_kind, read_program
from tripforge.requirements.model import (
    AllOf,
    AnyOf,
    Condition,
    Every,
    Intercity,
    Members,
    Requirement,
    Scope,
    Some,
    Total,
)

_VALUE_FIELDS = frozenset(["value", "values", "km", "day", "name", "place"])
_WORD_MEASURES = frozenset(name for name, measure in MEASURES.items() if measure.unit == "word")
_REMEMBERED = 4096
_NO_HIGH_SPEED = frozenset(
    Intercity(leg, Condition("train_type", "!=", letter))
    for leg in ("outbound", "return")
    for letter in HIGH_SPEED_LETTERS
)


class _Template(NamedTuple):
    kind: Kind
    choices: Mapping[str, str]
    marks: Mapping[Any, str]  # the parameter that each marked value stands for
    values: tuple[Any, ...]  # of its reading

    def filled(self, values: Sequence[Any]) -> Constraint | None:
        chosen: dict[str, Any] = dict(self.choices)
        for own, value in zip(self.values, values, strict=True):
            if own in self.marks:
                chosen[self.marks[own]] = int(value) if isinstance(value, float) and value.is_integer() else value
            elif own != value:
                return None
        try:
            return self.kind.of(**chosen)
        except InputError:
            return None


def _shape(part: Any, values: list[Any]) -> Any:
    """A requirement without its figures and names, which are added to `values`."""
    if isinstance(part, tuple):
        return tuple(_shape(item, values) for item in part)
    if not is_dataclass(part) or (isinstance(part, Condition) and part.field in _WORD_MEASURES):
        return part
    shape: list[Any] = [type(part)]
    for field in fields(part):
        value = getattr(part, field.name)
        if field.name in _VALUE_FIELDS and value is not None:
            values.append(value)
            shape.append(...)
        else:
            shape.append(_shape(value, values))
    return tuple(shape)


def _mark(param: Param, number: int) -> Any:
    """A value that no program holds by chance; None for a parameter that is not a plain figure, name or set."""
    match param:
        case SetOf(item=Choice(words=words)):
            return tuple(words)[:2]
        case SetOf():
            return f"mark {number}", f"mark {number} too"
        case Number():
            return 701 + number
        case Clock():
            return f"{10 + number}:07"
        case Name() | Label():
            return f"mark {number}"
    return None


def _marked_constraints(kind: Kind) -> Iterator[Constraint]:
    """One for each way to make the kind's choices; none for a kind that no requirement can be told to be of."""
    options = {name: list(param.words) for name, param in kind.params.items() if isinstance(param, Choice)}
    marked = {name: _mark(param, n) for n, (name, param) in enumerate(kind.params.items()) if name not in options}
    if kind.family != "basic" and not kind.look_up and None not in marked.values():
        for picked in product(*options.values()):
            yield kind.of(**dict(zip(options, picked, strict=True)), **marked)


@lru_cache(maxsize=1024)
def _sort(kind: Kind) -> type | None:
    """The class of the kind's readings. It saves reading every choice of a kind that cannot fit."""
    return next((type(read_program(constraint.program)) for constraint in _marked_constraints(kind)), None)


@lru_cache(maxsize=1024)
def _templates(kind: Kind) -> Mapping[Any, Sequence[_Template]]:
    """By shape."""
    templates = defaultdict(list)
    for constraint in _marked_constraints(kind):
        choices = {name: value for name, value in constraint.params.items() if isinstance(kind.params[name], Choice)}
        marks = {value: name for name, value in constraint.params.items() if name not in choices}
        reading = read_program(constraint.program)
        values: list[Any] = []
        shape = _shape(_inclusive(reading), values)
        if is_understood(reading) and marks.keys() <= set(values):
            templates[shape].append(_Template(kind, choices, marks, tuple(values)))
    return dict(templates)


def _inclusive(requirement: Requirement) -> Requirement:
    """By the conventions a limit includes its end, though "more than three" of something is still four."""
    if isinstance(requirement, Total):
        bound = _closed(Condition(requirement.measure, requirement.op, requirement.value))
        return replace(requirement, op=bound.op, value=float(bound.value))
    if isinstance(requirement, Some):
        return replace(requirement, conditions=tuple(map(_closed, requirement.conditions)))
    if isinstance(requirement, Every | Intercity):
        return replace(requirement, condition=_closed(requirement.condition))
    return requirement


def _closed(condition: Condition) -> Condition:
    if condition.op not in ("<", ">"):
        return condition
    value = condition.value
    if MEASURES[condition.field].unit == "count" and not isinstance(value, str):
        value += 1 if condition.op == ">" else -1
    return Condition(condition.field, "<=" if condition.op == "<" else ">=", value)


def _simplest(requirement: Requirement) -> Iterator[Requirement]:
    """The parts that must all hold, each in the form that a kind would have."""
    parts = list(map(_inclusive, conjuncts(requirement)))
    if _NO_HIGH_SPEED.issubset(parts):
        parts = [part for part in parts if part not in _NO_HIGH_SPEED]
        yield Members("train_type", "none", HIGH_SPEED_LETTERS, Scope(frozenset(["train"])))
    for part in parts:
        match part:
            case Members("name", "all", names, scope) if scope.day:
                yield from (Some(replace(scope, name=name)) for name in names)
            case Members(relation="exactly"):
                yield from (replace(part, relation="all"), replace(part, relation="only"))
            case Members("label", "any", _, scope) if place_kind(scope) == "accommodation":  # it holds on every night
                yield replace(part, relation="only")
            case Members("label", "all", labels, scope) if scope.types and scope.types < set(MEALS):
                yield from (replace(part, relation="any", values=(label,)) for label in labels)
            case Some(Scope(name=str(name), day=None) as scope, ()):
                yield Members("name", "all", (name,), replace(scope, name=None))
            case Total("cost", "<=", 0, Scope(day=None) as scope) if place_kind(scope) == "attraction":
                yield Every(scope, Condition("cost", "<=", 0))
            case _:
                yield part


class Vocabulary:
    """A catalog's kinds, and those that only requests use."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.kinds: Mapping[str, Kind] = catalog.kinds | {kind.key: kind for kind in REQUEST_KINDS}
        self.constraints_for = lru_cache(_REMEMBERED)(self._constraints_for)

    def recognise(self, program: str) -> Constraint | None:
        return self.catalog.recognise(program) or recognise(program, self.kinds)

    def constraints_of(self, program: str) -> tuple[Constraint, ...]:
        """The constraint that wrote a program, or else those that together ask the same; none if no kinds do."""
        if own := self.recognise(program):
            return (own,)
        return self.constraints_for(read_program(program)) or ()

    def _constraints_for(self, requirement: Requirement) -> tuple[Constraint, ...] | None:
        """Constraints that together ask just this; None if any part of it has no kind."""
        parts, found = list(_simplest(requirement)), []
        while parts:
            is_pair = len(parts) > 1 and isinstance(parts[1], AnyOf)  # a train and its letters are one kind
            pair = self._one(AllOf(tuple(parts[:2]))) if is_pair else None
            constraint = pair or self._one(parts[0]) or self._either(parts[0])
            if constraint is None:
                return None
            found.append(constraint)
            parts = parts[2 if pair else 1 :]
        return tuple(found)

    def _one(self, requirement: Requirement) -> Constraint | None:
        values: list[Any] = []
        shape = _shape(requirement, values)
        kinds = (kind for kind in self.kinds.values() if _sort(kind) is type(requirement))
        templates = (template for kind in kinds for template in _templates(kind).get(shape, ()))
        return next(filter(None, (template.filled(values) for template in templates)), None)

    def _either(self, requirement: Requirement) -> Constraint | None:
        if not isinstance(requirement, AnyOf):
            return None
        match [self.constraints_for(branch) for branch in requirement.parts]:
            case [(first,), (second,)] if not (first.branches or second.branches):
                return first if first == second else either(first, second)
        return None


@lru_cache(maxsize=4)
def _vocabulary(catalog: Catalog) -> Vocabulary:
    return Vocabulary(catalog)


def vocabulary_of(catalog: Catalog | None = None) -> Vocabulary:
    return _vocabulary(catalog or load_catalog())
