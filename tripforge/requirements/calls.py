"""What the DSL's functions, the built-ins, subscripts and operators give for symbolic arguments."""

import ast
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from tripforge.requirements import aggregates as over
from tripforge.requirements.conjunctions import is_intercity
from tripforge.requirements.logic import both, choose, compare, negate, plus
from tripforge.requirements.measures import measures_by_function
from tripforge.requirements.symbols import (
    ACTIVITY_KEYS,
    DAY,
    DAYS,
    KEYWORDS,
    LEGS,
    MODE,
    NAME,
    PLAN_KEYS,
    TODAY,
    TYPE,
    Term,
    Value,
    is_a,
    is_constant,
    kind_of,
    sort_of,
    unknown,
)
from tripforge.requirements.walking import ACTIVITY_TYPES

LABEL_FUNCTIONS = {f"{kind}_type": kind for kind in ACTIVITY_TYPES}
CARS = Term("field", "cars")
_TRAIN_NUMBER, _TRAIN_TYPE = Term("field", "train_number"), Term("field", "train_type")
_FIRST_LETTER = (0, Term("slice", None, 1))
_TARGET_CITY, _START_CITY = Term("header", "target_city"), Term("header", "start_city")
_OF_PLAN = {
    **{function: Term("header", name) for function, name in measures_by_function("trip").items()},
    "start_city": _START_CITY,
    "target_city": _TARGET_CITY,
    "allactivities": over.activities(True),
    "allactivities_count": Term("sum", True, 1),
}
_ACTIVITY_FIELDS = {
    **measures_by_function("activity"),
    "activity_position": "name",
    "intercity_transport_type": "type",
    "intercity_transport_origin": "origin",
    "intercity_transport_destination": "destination",
}
_JOURNEY_FIELDS = measures_by_function("journey")
_ENDS = {
    Term("at", end, True, Term("field", name)): city
    for end, cities in (("first", (_START_CITY, _TARGET_CITY)), ("last", (_TARGET_CITY, _START_CITY)))
    for name, city in zip(("origin", "destination"), cities, strict=True)
}
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}
MAX_UNROLLED = 32


class Result(NamedTuple):
    value: Value
    needs: Value = True  # the program raises unless this holds
    trusting: bool = False  # true only of a plan that numbers its days from 1 and names its own trip's cities


def _is_the(operator: str, value: Value) -> bool:
    return is_a(value[-1] if is_a(value, "at") else value, operator)


def _is_city(value: Value) -> bool:
    """`target_city(plan)`, or a city's name, which is taken to be the trip's."""
    return bool(value == _TARGET_CITY or (kind_of(value) is str and value not in KEYWORDS))


def _read(activity: Value, value: Value, needs: Value = True) -> Result:
    value = over.on_activity(activity, value)
    return Result(_ENDS.get(value, value), over.on_activity(activity, needs), value in _ENDS)


def _day(number: Value) -> Result:
    if number == TODAY:
        return Result(Term("day", number))
    if kind_of(number) is int and (not isinstance(number, int) or number > 0):
        return Result(Term("day", number), number == 1 or compare(">=", DAYS, number))
    return Result(unknown(number))


def _journey(name: str, mode: Value) -> Value:
    """A figure over the legs of one mode. A metro journey has two walks, which cost nothing."""
    whole = Term("field", _JOURNEY_FIELDS[name])
    if whole[1].startswith("journey_"):
        if mode is None:
            return whole
        if mode == "taxi" or (mode, whole[1]) == ("metro", "journey_cost"):
            return choose(compare("==", MODE, mode), whole, 0)
        if (mode, whole[1]) == ("walk", "journey_km"):
            return Term("field", "walk_km")
    return unknown(whole, mode)


def _distance(place: Value, hotel: Value) -> Result:
    there: Value = True
    if is_a(hotel, "choose") and hotel[3] in ("", None):
        there, hotel = hotel[1], hotel[2]
    stay = compare("==", TYPE, "accommodation")
    if kind_of(place) is not str:
        return Result(unknown(place, hotel))
    distance = Term("distance", place)
    is_known = Term("compare", ">=", distance, 0)
    if hotel == Term("at", "last", stay, NAME) and there in (True, over.exists(stay)):
        return Result(distance, is_known)
    if hotel == NAME and there is True:
        return Result(Term("km_to", place), both(stay, is_known))
    return Result(unknown(place, hotel))


def call(name: str, arguments: list[Value]) -> Result:
    match name, *arguments:
        case (_, ("plan",)) if name in _OF_PLAN:
            return Result(_OF_PLAN[name])
        case ("dayactivities", ("plan",), number):
            day = _day(number)
            return Result(subscript(day.value, "activities").value, day.needs)
        case ("activity_transports", activity) if _is_the("activity", activity):
            return _read(activity, LEGS)
        case (_, activity) if name in _ACTIVITY_FIELDS and _is_the("activity", activity):
            return _read(activity, Term("field", _ACTIVITY_FIELDS[name]))
        case (_, activity, city) if name in LABEL_FUNCTIONS and _is_the("activity", activity) and _is_city(city):
            return _read(activity, Term("label", LABEL_FUNCTIONS[name]), negate(is_intercity()))
        case (_, legs) if name in _JOURNEY_FIELDS and _is_the("legs", legs):
            needs = name != "metro_tickets" or compare("==", MODE, "metro")
            return _read(legs, Term("field", _JOURNEY_FIELDS[name]), needs)
        case (_, legs, mode) if name in _JOURNEY_FIELDS and _is_the("legs", legs):
            return _read(legs, _journey(name, mode))
        case ("poi_distance", city, one, other) if _is_city(city):
            return _distance(one, other) if is_constant(one) else _distance(other, one)
    return _call_builtin(name, arguments)


def _call_builtin(name: str, arguments: list[Value]) -> Result:
    match name, *arguments:
        case ("set" | "list",):
            return Result(Term(name))
        case ("set", collection):
            return Result(over.without_repeats(collection))
        case ("list", ("list", *_) as collection):
            return Result(collection)
        case ("bool", value):
            return Result(over.is_true(value))
        case ("len", collection):
            return Result(DAYS if collection == Term("itinerary", 0) else over.length(collection))
        case ("sum", ("list", *entries)) if all(sort_of(entry[-1]) == "number" for entry in entries):
            return Result(plus(*(over.total(*entry[1:]) if is_a(entry, "each") else entry[1] for entry in entries)))
        case ("min" | "max", (_, ("each", guard, index))) if index == over.INDEX:
            return Result(over.at("first" if name == "min" else "last", guard, index), over.exists(guard))
        case ("range", stop):
            return Result(_range(0, stop))
        case ("range", start, stop):
            return Result(_range(start, stop))
    return Result(unknown(*arguments))


def _range(start: Value, stop: Value) -> Value:
    if not isinstance(start, int) or sort_of(stop) != "number":
        return unknown(start, stop)
    if isinstance(stop, int) and stop - start <= MAX_UNROLLED:
        return over.display("list", list(range(start, stop)))
    if (start, stop) == (0, _OF_PLAN["allactivities_count"]):
        return Term("list", Term("each", True, over.INDEX))
    for left_out in (0, 1):
        if stop == plus(DAYS, start - left_out):
            return Term("range", left_out, plus(TODAY, start - 1))
    return unknown(start, stop)


def subscript(container: Value, key: Value) -> Result:
    match container:
        case ("plan",) if key in PLAN_KEYS:
            return Result(Term("header", PLAN_KEYS[key]))
        case ("plan",) if key == "itinerary":
            return Result(Term("itinerary", 0))
        case ("itinerary", 0) if key == Term("slice", None, -1):
            return Result(Term("itinerary", 1))
        case ("itinerary", 0) if sort_of(key) == "number":
            return _day(plus(key, 1))
        case ("day", number) if key == "day":
            return Result(number, trusting=True)
        case ("day", number) if key == "activities":
            return Result(over.activities(compare("==", DAY, number)))
    if key in ACTIVITY_KEYS and _is_the("activity", container):
        if key == "position":
            return _read(container, NAME, negate(is_intercity()))
        if key == "TrainID":
            return _read(container, _TRAIN_NUMBER, compare("==", TYPE, "train"))
        return _read(container, LEGS if key == "transports" else Term("field", key))
    if key in _FIRST_LETTER:
        match container:
            case ("field", "train_number"):
                return Result(_TRAIN_TYPE)
            case ("at", end, guard, ("field", "train_number")):
                return Result(over.at(end, guard, _TRAIN_TYPE))
    return Result(*over.element(container, key))


def calculate(op: ast.operator, left: Value, right: Value) -> Value:
    sorts = {sort_of(left), sort_of(right)}
    if is_a(left, "set") and is_a(right, "set") and isinstance(op, ast.BitAnd | ast.Sub):
        return over.filtered(left, right, common=isinstance(op, ast.BitAnd))
    if sorts == {"bool"} and isinstance(op, ast.BitAnd | ast.BitOr):
        return choose(over.is_true(left), *((right, False) if isinstance(op, ast.BitAnd) else (True, right)))
    if type(op) in _ARITHMETIC and right and all(isinstance(n, int | float) and abs(n) < 1e9 for n in (left, right)):
        return _ARITHMETIC[type(op)](left, right)
    return _with_numbers(op, left, right) if sorts == {"number"} else unknown(left, right)


def _with_numbers(op: ast.operator, left: Value, right: Value) -> Value:
    match op, right:
        case ast.Add(), _:
            return plus(left, right)
        case ast.Sub(), int():
            return plus(left, -right)
        case ast.Div(), int() | float() if right > 0:
            return Term("divided", left, right)
    return unknown(left, right)


def iteration(collection: Value) -> tuple[str, Value, Value] | None:
    """How a loop runs over a collection that the plan fills: what it ranges over, its guard and its item."""
    match collection:
        case ("itinerary", left_out):
            return "days", not left_out or compare("<", TODAY, DAYS), Term("day", TODAY)
        case ("range", left_out, item):
            return "days", not left_out or compare("<", TODAY, DAYS), item
        case ("list", ("each", guard, item)):
            return "activities", guard, item
        case ("set", ("each", guard, item)):
            return "members", guard, item
    return None
