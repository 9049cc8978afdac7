"""How far a plan is from meeting a requirement. This only guides a search: the program has the last word."""

from collections.abc import Iterable, Sequence
from math import log1p
from typing import NamedTuple

from tripforge.planner.draft import Slot, place_kind
from tripforge.plans import INTERCITY, Activity, Plan
from tripforge.requirements import MEASURES, measured
from tripforge.requirements.model import (
    COMPARE,
    Condition,
    Every,
    HotelEveryNight,
    HotelNear,
    Intercity,
    Members,
    Order,
    Requirement,
    Scope,
    Some,
    Total,
)
from tripforge.sandbox import City, Service

STAYS = Scope(frozenset({"accommodation"}))


class Row(NamedTuple):
    """One activity of a plan."""

    slot: Slot  # its stop in the draft; a service lies just outside its day's stops
    type: str
    name: str
    mode: str  # of the journey to it; "empty" if there is none
    activity: Activity


def rows_of(plan: Plan) -> list[Row]:
    return [
        Row((day, index), activity["type"], activity.get("position", ""), measured("mode", activity), activity)
        for day, entry in enumerate(plan["itinerary"])
        for index, activity in enumerate(entry["activities"], -(day == 0))
    ]


def within(rows: Sequence[Row], scope: Scope) -> Sequence[Row]:
    if scope.types is not None:
        rows = [row for row in rows if row.type in scope.types]
    if scope.day is not None:
        rows = [row for row in rows if row.slot[0] + 1 == scope.day]
    if scope.name is not None:
        rows = [row for row in rows if row.name == scope.name]
    if scope.mode is not None:
        rows = [row for row in rows if row.mode == scope.mode]
    return [row for row in rows if not row.activity["cost"]] if scope.free else rows


def passes(value: object, condition: Condition | Total) -> bool:
    try:
        return COMPARE[condition.op](value, condition.value)
    except TypeError:
        return False


def meets(row: Row, condition: Condition) -> bool:
    return passes(measured(condition.field, row.activity), condition)


def service_meets(service: Service, condition: Condition) -> bool:
    of_service = MEASURES[condition.field].of_service
    return of_service is not None and passes(of_service(service), condition)


def label_of(city: City, activity_type: str, name: str) -> str:
    """What a program that looks a place up in this city is told."""
    kind = place_kind(activity_type)
    place = None if activity_type in INTERCITY else city.places(kind).get(name)
    return place.label if place else "empty" if kind == "restaurant" else ""


def feature_of(city: City, row: Row, members: Members) -> str:
    return label_of(city, row.type, row.name) if members.feature == "label" else str(getattr(row, members.feature))


def is_unwanted(value: str, members: Members) -> bool:
    if members.relation == "none":
        return value in members.values
    return members.relation in ("only", "exactly") and value not in members.values


def lacking(present: Iterable[str], members: Members) -> list[str]:
    """The values that are still to be brought in; of an `any`, one will do."""
    seen = set(present)
    if members.relation in ("none", "only") or (members.relation == "any" and not seen.isdisjoint(members.values)):
        return []
    return [value for value in members.values if value not in seen]


def featured(rows: Sequence[Row], members: Members) -> Sequence[Row]:
    rows = within(rows, members.scope)
    return [row for row in rows if row.mode != "empty"] if members.feature == "mode" else rows


def offenders(rows: Sequence[Row], every: Every) -> list[Row]:
    return [
        row
        for row in within(rows, every.scope)
        if not meets(row, every.condition) and all(meets(row, condition) for condition in every.when)
    ]


def total_of(rows: Sequence[Row], total: Total) -> float:
    rows = within(rows, total.scope)
    if total.measure == "distinct_names":
        return len({row.name for row in rows})
    return float(sum([measured(total.measure, row.activity) for row in rows]))


def shortfall(distance: float, size: float) -> float:
    """The gap of a figure that misses by `distance`. It keeps falling as the miss shrinks, from any height."""
    return 0.3 + log1p(abs(distance) / (abs(size) / 10 + 1)) / 2


def gap(city: City, rows: Sequence[Row], leaf: Requirement) -> float:
    """0 if the plan meets the leaf; otherwise about 1 for each change that it needs."""
    match leaf:
        case Total(measure, _, value):
            figure = total_of(rows, leaf)
            if passes(figure, leaf):
                return 0
            return (
                max(abs(figure - value), 1)
                if measure in ("count", "distinct_names")
                else shortfall(figure - value, value)
            )
        case Members():
            present = [feature_of(city, row, leaf) for row in featured(rows, leaf)]
            missing = len(lacking(present, leaf))
            return (min(missing, 1) if leaf.relation == "any" else missing) + sum(
                is_unwanted(value, leaf) for value in present
            )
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
            return not (stays and is_near(city, stays[-1].name, leaf))
        case HotelEveryNight():
            return len(set(range(rows[-1].slot[0])) - {row.slot[0] for row in within(rows, STAYS)})
    return 0


def is_near(city: City, hotel: str, near: HotelNear) -> bool:
    known = hotel in city.positions and near.place in city.positions
    return known and COMPARE[near.op](city.router.distance(near.place, hotel), near.km)


def _order_gap(rows: Sequence[Row], order: Order) -> float:
    first, second = ([row.slot for row in within(rows, scope)] for scope in (order.first, order.second))
    if not first or not second:
        return (not second) + (order.both_required and not first) + 0.5 * (order.both_required or not second)
    one, other = {"any": (0, -1), "first": (0, 0), "last": (-1, -1), "all": (-1, 0)}[order.visits]
    return 0 if first[one] < second[other] else 0.5
