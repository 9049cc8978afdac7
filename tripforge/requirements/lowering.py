"""Turning a program's symbolic verdict into a requirement. A part that fits none becomes `Opaque`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from tripforge.requirements.conjunctions import implies
from tripforge.requirements.logic import MIRRORED, addends, both, compare, either, negate, split
from tripforge.requirements.measures import MEASURES
from tripforge.requirements.model import (
    AllOf,
    AnyOf,
    Constant,
    Daily,
    Every,
    HotelEveryNight,
    HotelNear,
    Intercity,
    Members,
    Opaque,
    Order,
    Requirement,
    Scope,
    Some,
    Total,
)
from tripforge.requirements.scoping import (
    InexpressibleError,
    condition_of,
    is_visited_once,
    joined,
    occurrence,
    scope_of,
)
from tripforge.requirements.symbols import (
    DAY,
    DAYS,
    NAME,
    TODAY,
    TYPE,
    Term,
    Value,
    is_a,
    is_constant,
    parts_of,
    sort_of,
)

_SUMMED: dict[frozenset[Value], str] = {frozenset([1]): "count"} | {
    frozenset(Term("field", part) for part in measure.sum_of): name
    for name, measure in MEASURES.items()
    if measure.sum_of
}
_VISITS: dict[tuple[str, str], Any] = {
    ("first", "last"): "any",
    ("first", "first"): "first",
    ("last", "last"): "last",
    ("last", "first"): "all",
}
_IS_STAY = compare("==", TYPE, "accommodation")
_IS_TODAY = compare("==", DAY, TODAY)
_AFTER_FIRST_DAY = frozenset([compare(">", TODAY, 1), compare(">=", TODAY, 2), compare("!=", TODAY, 1)])
_BEFORE_LAST_DAY = frozenset([compare("<", TODAY, DAYS), compare("!=", TODAY, DAYS), compare(">", DAYS, TODAY)])
# By whether the first day is left out, and whether the last is.
_DAILY: dict[tuple[bool, bool], Daily] = {(False, False): "every", (False, True): "but_last", (True, True): "full"}
_STAND_IN_DAY = -1  # stands for any day while what is asked of each is read


def opaque(literals: Sequence[Value]) -> Opaque:
    strings, numbers = ([value for value in literals if sort_of(value) == sort] for sort in ("text", "number"))
    return Opaque(tuple(dict.fromkeys(strings)), tuple(dict.fromkeys(numbers)))


def lower(condition: Value, literals: Sequence[Value]) -> Requirement:
    """The requirement that a condition states. `literals` are the program's, in order."""
    match condition:
        case bool():
            return Constant(condition)
        case ("branch", inner, _):
            return lower(inner, literals)
        case ("and", *parts):
            return all_of(_with_every_night(parts, literals))
        case ("or", *parts):
            return joined(AnyOf, [lower(part, literals) for part in parts])
    try:
        return _leaf(condition)
    except InexpressibleError:
        used = {part for part in parts_of(condition) if is_constant(part)}
        return opaque([literal for literal in literals if literal in used])


def _with_every_night(parts: Sequence[Value], literals: Sequence[Value]) -> list[Requirement]:
    """The parts of a conjunction, with "the last hotel is near, and no hotel is far" as one requirement."""
    lowered = {part: lower(part, literals) for part in parts}
    for part, near in list(lowered.items()):
        if isinstance(near, HotelNear) and near.op == "<=":
            is_far = both(_IS_STAY, Term("compare", ">", Term("km_to", near.place), near.km))
            if lowered.pop(Term("not", Term("exists", is_far)), None):
                lowered[part] = replace(near, every_night=True)
    return list(lowered.values())


def _leaf(atom: Value) -> Requirement:
    match atom:
        case ("exists", guard):
            return occurrence(guard, wanted=True)
        case ("not", ("exists", guard)):
            return occurrence(guard, wanted=False)
        case ("not", ("some_day", condition)) if _is_night_without_hotel(condition):
            return HotelEveryNight()
        case ("not", ("some_day", condition)):
            return _on_every_day(condition)
        case ("compare", op, ("at", "last", guard, ("km_to", place)), km) if guard == _IS_STAY:
            if _is_number(km):
                return HotelNear(place, op, km)
        case ("compare", op, ("at", "first" | "last" as end, guard, subject), value) if is_constant(value):
            test = Term("compare", op, subject, value)
            if guard is True and MEASURES[condition_of(test).field].of_service:
                return Intercity("outbound" if end == "first" else "return", condition_of(test))
            if is_visited_once(scope := scope_of(guard)):
                return Some(scope, (condition_of(test),))
        case ("compare", op, ("at", _, _, ("rank", _)) as left, ("at", _, _, ("rank", _)) as right):
            return _order(op, left, right) if op in ("<", "<=") else _order(MIRRORED[op], right, left)
        case ("compare", op, figure, value) if _is_number(value):
            return _figure(figure, op, value)
    raise InexpressibleError


def _is_number(value: Value) -> bool:
    return is_constant(value) and sort_of(value) == "number"


def _is_night_without_hotel(condition: Value) -> bool:
    parts = set(split("and", condition))
    if parts.isdisjoint(_BEFORE_LAST_DAY):
        return False
    match list(parts - _BEFORE_LAST_DAY):
        case [("not", ("exists", guard)) | ("compare", "==", ("sum", guard, 1), 0)]:
            stay = both(_IS_TODAY, _IS_STAY)
            return set(split("and", guard)) == set(stay[1:])
    return False


def _on_every_day(fault: Value) -> Requirement:
    """That no day has a fault, such as "its attractions number more than 3"."""
    parts = split("and", fault)
    daily = _DAILY.get((not _AFTER_FIRST_DAY.isdisjoint(parts), not _BEFORE_LAST_DAY.isdisjoint(parts)))
    fault = both(*(part for part in parts if part not in _AFTER_FIRST_DAY | _BEFORE_LAST_DAY))
    leaf = lower(negate(_on_stand_in_day(fault)), ())
    if daily and isinstance(leaf, Total | Members | Some | Every) and leaf.scope.day == _STAND_IN_DAY:
        return replace(leaf, scope=replace(leaf.scope, day=None, daily=daily))
    raise InexpressibleError


def _on_stand_in_day(value: Value) -> Value:
    if value == _IS_TODAY:
        return compare("==", DAY, _STAND_IN_DAY)
    if value == TODAY:
        raise InexpressibleError
    return value if is_constant(value) else Term(value[0], *map(_on_stand_in_day, value[1:]))


def _order(op: str, one: Term, other: Term) -> Order:
    """A comparison of two activities' ranks. It only occurs beside tests that both activities exist."""
    (_, one_end, first, rank), (_, other_end, second, other_rank) = one, other
    if rank != other_rank or (one_end, other_end) not in _VISITS or not implies(either(first, second), rank[1]):
        raise InexpressibleError
    if op not in ("<", "<=") or (op == "<=" and not implies(first, negate(second))):
        raise InexpressibleError
    order = Order(scope_of(first), scope_of(second))
    ends = "first" if is_visited_once(order.first) else one_end, "last" if is_visited_once(order.second) else other_end
    return replace(order, visits=_VISITS[ends])


def _is_of_journeys(summed: Value) -> bool:
    match summed:
        case ("field", name) if name in MEASURES:
            return MEASURES[name].topic == "journey"
    return False


def _figure(figure: Value, op: Any, value: Value) -> Requirement:
    match figure:
        case ("header", measure):
            return Total(measure, op, value)
        case ("distance", place):
            return HotelNear(place, op, value)
        case ("distinct", guard, item) if item == NAME:
            return Total("distinct_names", op, value, scope_of(guard))
    guards: dict[Value, list[Value]] = {}
    for part in addends(figure):
        if not is_a(part, "sum"):
            raise InexpressibleError
        guards.setdefault(part[2], []).append(part[1])
    found = set()
    for summed, when in guards.items():
        if not all(implies(one, negate(other)) for one, other in combinations(when, 2)):
            raise InexpressibleError
        found.add(scope_of(either(*when), journeys=_is_of_journeys(summed)))
    if len(found) > 1 or frozenset(guards) not in _SUMMED:
        raise InexpressibleError
    return Total(_SUMMED[frozenset(guards)], op, value, found.pop())


def _sole_visit(part: Requirement, relation: str) -> Scope | None:
    """The scope of a requirement that says no more than that a scope has, or has not, an activity."""
    match part:
        case Members("name", found, (name,), scope) if found == relation:
            return replace(scope, name=name)
        case Members("type", found, (kind,), scope) if found == relation and scope.types is None:
            return replace(scope, types=frozenset([kind]))
        case Some(scope, ()) if relation == "all":
            return scope
    return None


def _is_implied(part: Requirement, by: Requirement) -> bool:
    match by:
        case HotelNear():
            return _sole_visit(part, "all") == Scope(frozenset(["accommodation"]))
        case Some(scope, conditions) if conditions and _sole_visit(part, "all") == scope:
            return True
        case Order():
            return _sole_visit(part, "all") in (by.second, by.first if by.both_required else by.second)
        case Some(scope) | Members(_, "all" | "any", _, scope) if scope.day is not None:
            return part == Total("days", ">=", scope.day)
    return False


def _combined(one: Requirement, other: Requirement) -> Requirement | None:
    """One requirement that says what two do."""
    if isinstance(one, Some) and isinstance(other, Some) and one.scope == other.scope and is_visited_once(one.scope):
        return Some(one.scope, one.conditions + other.conditions)
    one, other = _as_members(one), _as_members(other)
    if not (isinstance(one, Members) and isinstance(other, Members)):
        return None
    if (one.feature, one.scope) == (other.feature, other.scope):
        if one.relation == other.relation and one.relation in ("all", "none"):
            return replace(one, values=tuple(dict.fromkeys(one.values + other.values)))
        if {one.relation, other.relation} == {"all", "only"} and set(one.values) == set(other.values):
            return replace(one, relation="exactly")
    return None


def _as_members(part: Requirement) -> Requirement:
    if isinstance(part, Some) and not part.conditions and part.scope.name is not None:
        return Members("name", "all", (part.scope.name,), replace(part.scope, name=None))
    return part


def _lenient_order(part: Requirement, siblings: list[Requirement]) -> Requirement:
    """Read "the second is visited, and the first is skipped or comes earlier" as one order."""
    match part:
        case AnyOf((Order() as order, other) | (other, Order() as order)) if _sole_visit(other, "none") == order.first:
            if any(_sole_visit(sibling, "all") == order.second for sibling in siblings):
                return replace(order, both_required=False)
    return part


def all_of(parts: list[Requirement]) -> Requirement:
    flat = [inner for part in parts for inner in (part.parts if isinstance(part, AllOf) else [part])]
    flat = [_lenient_order(part, flat) for part in flat]
    flat.sort(key=lambda part: isinstance(part, Members) and part.relation == "only")  # to meet a finished "all"
    kept: list[Requirement] = []
    for part in flat:
        if not any(_is_implied(part, other) for other in flat):
            _add(part, kept)
    return joined(AllOf, kept)


def _add(part: Requirement, kept: list[Requirement]) -> None:
    for index, earlier in enumerate(kept):
        if combined := _combined(earlier, part):
            kept[index] = combined
            return
    kept.append(part)
