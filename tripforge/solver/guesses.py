"""Searching for a program that is not understood: its verdict, its last comparison and its literals are the clues."""

import ast
from collections.abc import Iterator
from itertools import pairwise
from typing import TypeGuard

from tripforge.dsl import ProgramError, compile_program, parse_program
from tripforge.planner.gaps import shortfall
from tripforge.plans import INTERCITY, JOURNEY_MODES, Plan
from tripforge.requirements import ACTIVITY_TYPES, MEASURES
from tripforge.requirements.model import (
    Condition,
    Every,
    HotelNear,
    Leaf,
    Members,
    Scope,
    Some,
    Total,
)
from tripforge.sandbox import City, PlaceKind, Sandbox
from tripforge.solver.windows import is_clock
from tripforge.solver.wishes import STOP_TYPES
from tripforge.solver.work import Work

_PROBE = "distance_from_result"
_MOST_STRINGS = 20
_MOST_FIGURES = 3
_OUT_OF_REACH = 1e5


class UnreadProgram:
    """A program as a goal. `guesses` are requirements that it may state; they suggest edits and decide nothing."""

    def __init__(self, source: str, sandbox: Sandbox, city: City, work: Work) -> None:
        self._program, self._sandbox, self._work = compile_program(source), sandbox, work
        try:
            tree = parse_program(source)
        except ProgramError:
            tree = ast.Module([], [])
        self.guesses = list(_Clues(tree, city).guesses())
        probes = (f"{ast.unparse(tree)}\n{_PROBE} = {difference}" for difference in _differences(tree))
        self._probes = [compile_program(probe) for probe in probes][:3]

    def gap(self, plan: Plan) -> float:
        self._work.spend(1)
        if self._program.holds(plan, self._sandbox):
            return 0
        distances = (probe.number(_PROBE, plan, self._sandbox) for probe in self._probes)
        return 0.5 + sum(shortfall(distance, 0) for distance in distances if distance and distance < 1e300)


def _differences(tree: ast.Module) -> Iterator[str]:
    """For each comparison that the last statement needs to hold, an expression for how far it is from holding."""
    match tree.body:
        case [*_, ast.Assign(value=test)]:
            either_way = False
        case [*_, ast.If(test=test)]:
            either_way = True  # either branch may be the one that passes
        case _:
            return
    parts = test.values if isinstance(test, ast.BoolOp) else [test]
    for part in parts:
        if isinstance(part, ast.Compare):
            for op, (left, right) in zip(part.ops, pairwise([part.left, *part.comparators]), strict=True):
                yield _difference(left, op, right, either_way)


def _difference(left: ast.expr, op: ast.cmpop, right: ast.expr, either_way: bool) -> str:
    difference = f"({ast.unparse(left)}) - ({ast.unparse(right)})"
    if isinstance(left, ast.Set) and isinstance(op, ast.LtE):  # `{"a", "b"} <= seen`: how many are missing
        return f"len({difference})"
    if either_way:
        return difference
    return f"0 if {ast.unparse(ast.Compare(left, [op], [right]))} else {difference}"


class _Clues:
    """A program's literals and the functions that it calls, and the requirements that they suggest."""

    def __init__(self, tree: ast.Module, city: City) -> None:
        nodes = list(ast.walk(tree))
        literals = list(dict.fromkeys(node.value for node in nodes if isinstance(node, ast.Constant)))
        self._city = city
        self._strings = [value for value in literals if isinstance(value, str)][:_MOST_STRINGS]
        self._numbers = [value for value in literals if _is_figure(value)][:_MOST_FIGURES]
        self._called = {node.id for node in nodes if isinstance(node, ast.Name)}
        self._scope = Scope(frozenset(self._strings).intersection(STOP_TYPES + INTERCITY) or None)
        self._timings = list(self._guess_timings())

    def guesses(self) -> Iterator[Leaf]:
        yield from self._totals()
        yield from self._rules()
        for text in self._strings:
            yield from self._about_travel(text)
            for kind in ACTIVITY_TYPES:
                yield from self._about_places(text, kind)

    def _guess_timings(self) -> Iterator[Condition]:
        """`'14:00'` may bound a start or an end from either side; beside `activity_time`, 90 may be a least stay."""
        for clock in list(filter(is_clock, self._strings))[:_MOST_FIGURES]:
            for field in ("start_time", "end_time"):
                yield from (Condition(field, "<=", clock), Condition(field, ">=", clock))
        if "activity_time" in self._called:
            yield from (Condition("minutes", ">=", number) for number in self._numbers)

    def _totals(self) -> Iterator[Leaf]:
        """A program that calls `activity_cost` may want less spent, or more. Any may want fewer or more stops."""
        called = [name for name, measure in MEASURES.items() if measure.sum_of and measure.function in self._called]
        if "activity_price" in self._called:
            called.append("cost")
        for name in ("count", *called):
            yield from (Total(name, "<=", 0, self._scope), Total(name, ">=", _OUT_OF_REACH, self._scope))

    def _rules(self) -> Iterator[Leaf]:
        """A time may hold for every activity. Beside `room_count`, 2 may be the rooms of every stay."""
        yield from (Every(self._scope, timing) for timing in self._timings)
        for field in ("rooms", "cars", "tickets"):
            if MEASURES[field].function in self._called:
                yield from (Every(self._scope, Condition(field, "==", number)) for number in self._numbers)

    def _about_travel(self, text: str) -> Iterator[Leaf]:
        """`'taxi'` may be wanted, banned or the only mode. Beside `poi_distance`, a place may anchor the hotel."""
        if text in JOURNEY_MODES:
            yield from (Members("mode", relation, (text,)) for relation in ("all", "none", "only"))
        if text in self._city.positions and "poi_distance" in self._called:
            yield from (HotelNear(text, "<=", number) for number in self._numbers)

    def _about_places(self, text: str, kind: PlaceKind) -> Iterator[Leaf]:
        """A name is more often wanted than banned, perhaps at a time or on a day. A label may also be the only one."""
        places, types = self._city.places(kind), ACTIVITY_TYPES[kind]
        if text in places:
            yield from (Members("name", relation, (text,), Scope(types)) for relation in ("all", "all", "none"))
            yield from (Some(Scope(types, name=text), (timing,)) for timing in self._timings)
            yield from (Some(Scope(types, day, text)) for day in self._numbers if isinstance(day, int))
        elif text and any(place.label == text for place in places.values()):
            yield from (Members("label", relation, (text,), Scope(types)) for relation in ("all", "none", "only"))


def _is_figure(literal: object) -> TypeGuard[float]:
    return isinstance(literal, int | float) and 0 < literal < 1e6
