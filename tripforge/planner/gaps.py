"""How far a plan is from meeting a requirement. This only guides a search: the program has the last word."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import log1p
from typing import Any, assert_never

from msgspec import Struct

from tripforge.dsl.functions import innercity_transport_type
from tripforge.planner.draft import Slot, place_kind
from tripforge.plans import INTERCITY, Activity, Plan
from tripforge.requirements import MEASURES, conjuncts, measured, read_program
from tripforge.requirements.model import (
    COMPARE,
    AllOf,
    AnyOf,
    Condition,
    Constant,
    Every,
    HotelEveryNight,
    HotelNear,
    Intercity,
    Leaf,
    Members,
    Opaque,
    Order,
    Requirement,
    Scope,
    Some,
    Total,
)
from tripforge.sandbox import City

STAYS = Scope(frozenset({"accommodation"}))


class ActivityRow(Struct, frozen=True, eq=False, gc=False):
    """One activity of a plan."""

    slot: Slot  # its stop in the draft; a service lies just outside its day's stops
    type: str
    name: str
    mode: str  # of the journey to it; "empty" if there is none
    activity: Activity
    _figures: dict[str, Any] = {}

    def figure(self, measure: str) -> Any:
        """Its value of a measure. A search asks for the same few again and again."""
        if measure not in self._figures:
            self._figures[measure] = measured(measure, self.activity)
        return self._figures[measure]

    @property
    def day(self) -> int:
        """From 0."""
        return self.slot[0]


def rows_of(plan: Plan) -> list[ActivityRow]:
    return [row for day, entry in enumerate(plan["itinerary"]) for row in rows_of_day(day, entry["activities"])]


def rows_of_day(day: int, activities: Sequence[Activity]) -> list[ActivityRow]:
    rows = []
    first_index = -1 if day == 0 else 0  # the outbound service comes before the first stop
    for index, activity in enumerate(activities, first_index):
        name, mode = activity.get("position", ""), innercity_transport_type(activity["transports"])
        rows.append(ActivityRow((day, index), activity["type"], name, mode, activity))
    return rows


def within(rows: Sequence[ActivityRow], scope: Scope) -> Sequence[ActivityRow]:
    if scope.types is not None:
        rows = [row for row in rows if row.type in scope.types]
    if scope.day is not None:
        rows = [row for row in rows if row.slot[0] + 1 == scope.day]
    if scope.name is not None:
        rows = [row for row in rows if row.name == scope.name]
    if scope.mode is not None:
        rows = [row for row in rows if row.mode == scope.mode]
    return [row for row in rows if not row.activity["cost"]] if scope.free else rows


def meets(row: ActivityRow, condition: Condition) -> bool:
    return condition.accepts(row.figure(condition.field))


def label_of(city: City, activity_type: str, name: str) -> str:
    """What a program that looks a place up in this city is told."""
    kind = place_kind(activity_type)
    place = None if activity_type in INTERCITY else city.places(kind).get(name)
    return place.label if place else "empty" if kind == "restaurant" else ""


def feature_of(city: City, row: ActivityRow, members: Members) -> str:
    if members.feature == "label":
        return label_of(city, row.type, row.name)
    return row.name if members.feature == "name" else str(row.figure(members.feature))


def featured(rows: Sequence[ActivityRow], members: Members) -> Sequence[ActivityRow]:
    rows = within(rows, members.scope)
    return [row for row in rows if row.mode != "empty"] if members.feature == "mode" else rows


def offenders(rows: Sequence[ActivityRow], every: Every) -> list[ActivityRow]:
    field, accepts = every.condition.field, every.condition.accepts
    refused = [row for row in within(rows, every.scope) if not accepts(row.figure(field))]
    return [row for row in refused if all(meets(row, condition) for condition in every.when)]


def total_of(rows: Sequence[ActivityRow], total: Total) -> float:
    rows = within(rows, total.scope)
    if total.measure == "distinct_names":
        return len({row.name for row in rows})
    if total.measure == "count":
        return len(rows)
    return float(sum([row.figure(total.measure) for row in rows]))


def shortfall(distance: float, size: float) -> float:
    """The gap of a figure that misses by `distance`. It keeps falling as the miss shrinks, from any height."""
    return 0.3 + log1p(abs(distance) / (abs(size) / 10 + 1)) / 2


def gap(city: City, rows: Sequence[ActivityRow], leaf: Leaf) -> float:
    """0 if the plan meets the leaf; otherwise about 1 for each change that it needs."""
    match leaf:
        case Total():
            return _total_gap(rows, leaf)
        case Members():
            return _members_gap(city, rows, leaf)
        case Some(scope, conditions):
            found = within(rows, scope)
            return 0 if any(all(meets(row, condition) for condition in conditions) for row in found) else 1.5
        case Every():
            return len(offenders(rows, leaf))
        case Order():
            return _order_gap(rows, leaf)
        case Intercity(direction, condition):
            return not meets(rows[0 if direction == "outbound" else -1], condition)
        case HotelNear():
            stays = within(rows, STAYS)
            tested = stays if leaf.every_night else stays[-1:]
            return not (stays and all(is_near(city, stay.name, leaf) for stay in tested))
        case HotelEveryNight():
            return len(set(range(rows[-1].slot[0])) - {row.slot[0] for row in within(rows, STAYS)})
        case Constant(holds):
            return not holds
        case Opaque():  # its whole program is a goal of its own, an `UnreadProgram`
            return 0
        case _:
            assert_never(leaf)


def is_met(city: City, rows: Sequence[ActivityRow], requirement: Requirement) -> bool:
    """Whether no gap is left. What is not understood counts as met."""
    match requirement:
        case AllOf(parts):
            return all(is_met(city, rows, part) for part in parts)
        case AnyOf(parts):
            return any(is_met(city, rows, part) for part in parts)
        case Total() | Members() | Some() | Every() if requirement.scope.daily:
            scopes = requirement.scope.day_by_day(rows[-1].day + 1)
            return not any(gap(city, rows, replace(requirement, scope=scope)) for scope in scopes)
    return not gap(city, rows, requirement)


def _total_gap(rows: Sequence[ActivityRow], total: Total) -> float:
    figure = total_of(rows, total)
    if total.accepts(figure):
        return 0
    if MEASURES[total.measure].unit == "count":
        return max(abs(figure - total.value), 1)
    return shortfall(figure - total.value, total.value)


def _members_gap(city: City, rows: Sequence[ActivityRow], members: Members) -> float:
    present = [feature_of(city, row, members) for row in featured(rows, members)]
    missing = len(members.lacking(present))
    if members.relation == "any":
        missing = min(missing, 1)
    return missing if members.relation in ("all", "any") else missing + sum(map(members.forbids, present))


def is_near(city: City, hotel: str, near: HotelNear) -> bool:
    known = hotel in city.positions and near.place in city.positions
    return known and COMPARE[near.op](city.router.distance(near.place, hotel), near.km)


def _order_gap(rows: Sequence[ActivityRow], order: Order) -> float:
    first, second = ([row.slot for row in within(rows, scope)] for scope in (order.first, order.second))
    if not first or not second:
        missing = (not second) + (order.both_required and not first)
        return missing + 0.5 if missing else 0
    one, other = {"any": (0, -1), "first": (0, 0), "last": (-1, -1), "all": (-1, 0)}[order.visits]
    return 0 if first[one] < second[other] else 0.5


def places_needed(programs: Iterable[str]) -> set[str]:
    """Places that every plan which meets the programs has. A draft that lacks one need not be realised."""
    names: set[str | None] = set()
    for part in conjuncts(AllOf(tuple(map(read_program, programs)))):
        match part:
            case Members("name", "all" | "exactly", values, scope) if not scope.daily:
                names.update(values)
            case Some(scope) if not scope.daily:
                names.add(scope.name)
            case Order(first, second, both_required=True):
                names.update((first.name, second.name))
    return set(filter(None, names))
