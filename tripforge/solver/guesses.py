"""Searching for a program that is not understood: its verdict, its last comparison and its literals are the clues."""

import ast
from collections.abc import Iterator

from tripforge.dsl import ProgramError, compile_program, parse_program
from tripforge.planner.gaps import shortfall
from tripforge.planner.windows import is_clock
from tripforge.planner.wishes import STOP_TYPES
from tripforge.plans import INTERCITY, JOURNEY_MODES, Plan
from tripforge.requirements import ACTIVITY_TYPES, MEASURES
from tripforge.requirements.model import (
    Condition,
    Every,
    HotelNear,
    Members,
    Op,
    Requirement,
    Scope,
    Some,
    Total,
)
from tripforge.sandbox import City, Sandbox
from tripforge.solver.work import Work

_DIRECTIONS: tuple[tuple[Op, float], ...] = (("<=", 0), (">=", 1e5))
_CLOCKS = ("start_time", "end_time")
_COUNTS: dict[str, str] = {"room_count": "rooms", "taxi_cars": "cars", "activity_tickets": "tickets"}
_PROBE = "distance_from_result"
_MOST_LITERALS = 20


class Riddle:
    """A program as a goal. `guesses` are requirements that it may state; they suggest edits and decide nothing."""

    def __init__(self, source: str, sandbox: Sandbox, city: City, work: Work) -> None:
        self._program, self._sandbox, self._work = compile_program(source), sandbox, work
        try:
            tree = parse_program(source)
        except ProgramError:
            tree = ast.Module([], [])
        self.guesses = list(_guesses(tree, city))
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
    last = tree.body[-1] if tree.body else None
    test = last.value if isinstance(last, ast.Assign) else last.test if isinstance(last, ast.If) else None
    for part in test.values if isinstance(test, ast.BoolOp) else [test]:
        if isinstance(part, ast.Compare):
            for left, op, right in zip([part.left, *part.comparators], part.ops, part.comparators, strict=False):
                one, other = ast.unparse(left), ast.unparse(right)
                if isinstance(left, ast.Set) and isinstance(op, ast.LtE):
                    yield f"len(({one}) - ({other}))"
                elif isinstance(last, ast.If):  # either branch may be the one that passes
                    yield f"({one}) - ({other})"
                else:
                    yield f"0 if {ast.unparse(ast.Compare(left, [op], [right]))} else ({one}) - ({other})"


def _guesses(tree: ast.Module, city: City) -> Iterator[Requirement]:
    nodes = list(ast.walk(tree))
    literals = list(dict.fromkeys(node.value for node in nodes if isinstance(node, ast.Constant)))
    strings = [value for value in literals if isinstance(value, str)][:_MOST_LITERALS]
    numbers = [value for value in literals if isinstance(value, int | float) and 0 < value < 1e6][:3]
    called = {node.id for node in nodes if isinstance(node, ast.Name)}
    scope = Scope(frozenset(strings).intersection(STOP_TYPES + INTERCITY) or None)
    times = [
        Condition(field, op, clock)
        for clock in list(filter(is_clock, strings))[:3]
        for field in _CLOCKS
        for op in ("<=", ">=")
    ]
    times += [Condition("minutes", ">=", number) for number in numbers if "activity_time" in called]
    measures: list[str] = ["count", *(name for name, row in MEASURES.items() if row.sum_of and row.function in called)]
    for measure in measures:
        yield from (Total(measure, op, value, scope) for op, value in _DIRECTIONS)
    yield from (Every(scope, condition) for condition in times)
    for name, field in _COUNTS.items():
        yield from (Every(scope, Condition(field, "==", number)) for number in numbers if name in called)
    for text in strings:
        if text in JOURNEY_MODES:
            yield from (Members("mode", relation, (text,)) for relation in ("all", "none", "only"))
        if text in city.positions and "poi_distance" in called:
            yield from (HotelNear(text, "<=", number) for number in numbers)
        for kind, types in ACTIVITY_TYPES.items():
            places = city.places(kind)
            if text in places:
                yield from (Members("name", relation, (text,), Scope(types)) for relation in ("all", "all", "none"))
                yield from (Some(Scope(types, name=text), (condition,)) for condition in times)
                yield from (Some(Scope(types, day, text)) for day in numbers if isinstance(day, int))
            elif text and any(place.label == text for place in places.values()):
                yield from (Members("label", relation, (text,), Scope(types)) for relation in ("all", "none", "only"))
