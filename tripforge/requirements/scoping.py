"""Turning a condition on one activity into a scope and the requirements over it."""

from dataclasses import replace
from typing import Any

from tripforge.requirements.conjunctions import MEMBER_TYPE, Conjunction, conjunctions_of
from tripforge.requirements.measures import MEASURES
from tripforge.requirements.model import (
    OPPOSITE,
    AllOf,
    AnyOf,
    Condition,
    Every,
    Members,
    Order,
    Requirement,
    Scope,
    Some,
)
from tripforge.requirements.symbols import (
    DAY,
    MODE,
    NAME,
    TYPE,
    Term,
    Value,
    is_a,
    is_constant,
    kind_of,
    sort_of,
)
from tripforge.requirements.walking import ALL_TYPES, place_kind

_MODE_WITH = {"cars": "taxi", "metro_tickets": "metro"}
_FREE = [Term("compare", op, Term("field", name), 0) for op in ("==", "<=") for name in ("cost", "price")]


class InexpressibleError(Exception):
    """No requirement says what this part of the program does."""


def joined(joint: type[AllOf] | type[AnyOf], parts: list[Requirement]) -> Requirement:
    return parts[0] if len(parts) == 1 else joint(tuple(parts))


def condition_of(atom: Value) -> Condition:
    match atom:
        case ("compare", op, ("field", field) as subject, value) if field in MEASURES:
            if is_constant(value) and sort_of(value) == sort_of(subject):
                return Condition(field, op, value)
    raise InexpressibleError


def _take_scope(case: Conjunction) -> Scope:
    """Move into a scope all of a case that one can say."""
    fields: dict[str, Any] = {}
    if (types := frozenset(case.allowed.pop(TYPE, ALL_TYPES))) != ALL_TYPES:
        fields["types"] = types
    for subject, kind in ((DAY, int), (NAME, str), (MODE, str)):
        values = case.allowed.get(subject, ())
        if len(values) == 1 and kind_of(values[0]) is kind and values[0] != "empty":
            fields[subject[1]] = case.allowed.pop(subject)[0]
    return Scope(**fields)


def scope_of(guard: Value, *, journeys: bool = False) -> Scope:
    """A guard that is no more than a scope. With `journeys`, activities with no journey make no difference."""
    if len(cases := conjunctions_of(guard)) != 1:
        raise InexpressibleError
    case = cases[0]
    scope = _take_scope(case)
    if journeys and case.excluded.get(MODE) == ["empty"]:
        del case.excluded[MODE]
    if case.allowed or case.excluded or any(atom not in _FREE for atom in case.others):
        raise InexpressibleError
    return replace(scope, free=True) if case.others else scope


def is_visited_once(scope: Scope) -> bool:
    """Commonsense lets no attraction come twice. A hotel may, for nights and for breakfasts."""
    return scope.name is not None and scope.types is not None and scope.types <= {"attraction"}


def occurrence(guard: Value, *, wanted: bool) -> Requirement:
    """That some activity meets a guard, or that none does."""
    parts = [_occurrence(case, wanted) for case in conjunctions_of(guard)]
    if not parts:
        raise InexpressibleError
    return joined(AnyOf if wanted else AllOf, parts)


def _occurrence(case: Conjunction, wanted: bool) -> Requirement:
    types = case.allowed.get(TYPE, [])
    scope = _take_scope(case)
    match case.others:
        case [("earlier", first)] if wanted and not case.allowed and not case.excluded:
            return Order(scope_of(first), scope)
    on_a_day = wanted and scope.name is not None and scope.day is not None
    if not case.others and not on_a_day and (members := _members(case, scope, types, wanted)):
        return members
    conditions = [Condition("mode", "!=", mode) for mode in case.excluded.pop(MODE, ())]
    if case.excluded or not set(case.allowed) <= {MODE, NAME}:
        raise InexpressibleError
    conditions += map(condition_of, case.others)
    parts: list[Requirement] = []
    for name in case.allowed.get(NAME, [scope.name]):
        for mode in case.allowed.get(MODE, [scope.mode]):
            narrow = replace(scope, name=name, mode=None if mode == "empty" else mode)
            if any(_MODE_WITH.get(condition.field, mode) != mode for condition in conditions):
                raise InexpressibleError
            tests = [Condition("mode", "==", mode), *conditions] if mode == "empty" else conditions
            parts.append(Some(narrow, tuple(tests)) if wanted else _never(narrow, tests))
    return joined(AnyOf if wanted else AllOf, parts)


def _never(scope: Scope, conditions: list[Condition]) -> Every:
    if not conditions:
        raise InexpressibleError
    # "No far journey that is not by taxi" is about distances, whichever test the program makes first.
    *when, last = sorted(conditions, key=lambda condition: condition.field != "mode")
    return Every(scope, replace(last, op=OPPOSITE[last.op]), tuple(when))


def _feature(subject: Term, scope: Scope) -> Any:
    if is_a(subject, "label") and place_kind(scope) == subject[1]:
        return "label"
    if is_a(subject, "field") and subject not in (TYPE, DAY):
        return "type" if subject == MEMBER_TYPE else subject[1]
    return None


def _members(case: Conjunction, scope: Scope, types: list[Value], wanted: bool) -> Members | None:
    """A case that asks only about one feature's values."""
    match list(case.allowed.items()), list(case.excluded.items()):
        case [], [(subject, values)] if not wanted and (feature := _feature(subject, scope)):
            if subject == MODE and "empty" not in values:
                return None
            return Members(feature, "only", tuple(v for v in values if subject != MODE or v != "empty"), scope)
        case [(subject, values)], []:
            feature = _feature(subject, scope)
        case [], [] if scope.name is not None:
            feature, values, scope = "name", [scope.name], replace(scope, name=None)
        case [], [] if scope.mode is not None:
            feature, values, scope = "mode", [scope.mode], replace(scope, mode=None)
        case [], [] if types:
            feature, values, scope = "type", types, replace(scope, types=None)
        case _:
            return None
    if not feature or (feature == "mode" and "empty" in values) or any(kind_of(value) is not str for value in values):
        return None
    return Members(feature, "none" if not wanted else "any" if values[1:] else "all", tuple(values), scope)
