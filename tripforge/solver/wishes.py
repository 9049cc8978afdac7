"""What a list of requirements, all to be met, asks for and rules out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import ceil, floor, inf
from typing import NamedTuple, TypeVar, assert_never

from tripforge.planner.gaps import label_of
from tripforge.plans import INTERCITY, JOURNEY_MODES, MEALS
from tripforge.requirements.measures import measured_on_service
from tripforge.requirements.model import (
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
    Scope,
    Some,
    Total,
)
from tripforge.sandbox import City, Hotel, Place, Service

STOP_TYPES = ("attraction", *MEALS, "accommodation")
_MOST_DAYS = 100  # for which a daily requirement is spelt out
Shape = TypeVar("Shape", bound=Leaf)


class Demand(NamedTuple):
    """A stop that the plan must have."""

    scope: Scope
    conditions: tuple[Condition, ...] = ()
    names: tuple[str, ...] | None = None  # at one of these places
    labels: tuple[str, ...] | None = None  # at a place with one of these labels

    @property
    def place(self) -> str | None:
        """The one place that will do, if there is no choice."""
        return self.names[0] if self.names and len(self.names) == 1 else None


def stop_types(scope: Scope) -> list[str]:
    return [name for name in STOP_TYPES if scope.types is None or name in scope.types]


def demand_in(scope: Scope, conditions: tuple[Condition, ...] = ()) -> Demand:
    return Demand(scope, conditions, None if scope.name is None else (scope.name,))


def demand_for(members: Members, values: tuple[str, ...]) -> Demand:
    """A stop with one of these names, labels or types."""
    scope = members.scope
    if members.feature == "type":
        types = frozenset(values) if scope.types is None else scope.types.intersection(values)
        return demand_in(Scope(types, scope.day, scope.name, scope.mode, scope.free))
    return Demand(scope, names=values) if members.feature == "name" else demand_in(scope)._replace(labels=values)


def demands_of(leaf: Leaf) -> list[Demand]:
    """The stops that a plan must have to meet a leaf."""
    match leaf:
        case Members(feature, relation, values):
            if feature not in ("name", "label", "type") or relation in ("none", "only"):
                return []
            if relation == "any":
                return [demand_for(leaf, values)]
            return [demand_for(leaf, (value,)) for value in values]
        case Some(scope, conditions):
            return [demand_in(scope, conditions)]
        case Order(first, second, both_required):
            return [demand_in(first), demand_in(second)] if both_required else []
        case Total(measure, scope=scope):
            needs_a_stop = measure in ("count", "distinct_names", "minutes") and not leaf.accepts(0)
            return [demand_in(scope)] if needs_a_stop else []
        case Every() | Intercity() | HotelNear() | HotelEveryNight() | Constant() | Opaque():
            return []
        case _:
            assert_never(leaf)


def whole_range(conditions: Iterable[Condition | Total], least: float = -inf) -> tuple[float, float]:
    """The least and the greatest whole number that may meet all the conditions."""
    most = inf
    for condition in conditions:
        op, value = condition.op, condition.value
        if isinstance(value, int | float) and abs(value) < 1e15:
            if op in (">=", ">", "=="):
                least = max(least, floor(value) + 1 if op == ">" else ceil(value))
            if op in ("<=", "<", "=="):
                most = min(most, ceil(value) - 1 if op == "<" else floor(value))
    return least, most


def _day_by_day(leaf: Leaf, days: int) -> list[Leaf]:
    if isinstance(leaf, Total | Members | Some | Every) and leaf.scope.daily:
        return [replace(leaf, scope=scope) for scope in leaf.scope.day_by_day(days)]
    return [leaf]


def _allows_nothing(total: Total) -> bool:
    """As in "at most 0 taxi rides"."""
    return total.measure == "count" and total.op in ("==", "<=", "<") and total.value <= 1 and not total.accepts(1)


class _Limits(NamedTuple):
    """All that restricts the place of one type of stop."""

    is_unwanted: bool  # wherever it is
    bans: list[Members]
    rules: list[Condition]


class Wishes:
    """Whatever this rules out, no plan that meets the leaves can have. Labels are those of `city`."""

    def __init__(self, city: City, leaves: Sequence[Leaf]) -> None:
        self.city = city
        lengths = (leaf for leaf in leaves if isinstance(leaf, Total) and leaf.measure == "days")
        self.fewest_days, self.most_days = whole_range(lengths, 1)
        self.leaves = [one for leaf in leaves for one in _day_by_day(leaf, int(min(self.fewest_days, _MOST_DAYS)))]
        self.demands = [demand for leaf in self.leaves for demand in demands_of(leaf)]
        self.totals = self.of_shape(Total)
        self.rules = [rule for rule in self.of_shape(Every) if not rule.when]
        self._members = self.of_shape(Members)
        self._bans = [leaf for leaf in self._members if leaf.relation not in ("all", "any")]
        self._service_bans = [ban for ban in self._bans if ban.is_of_services]
        self._ends = self.of_shape(Intercity)
        self._unwanted = [total.scope for total in self.totals if _allows_nothing(total)]
        self._known_limits: dict[tuple[str, int | None], _Limits] = {}
        self.modes = [mode for mode in JOURNEY_MODES if self._permits_mode(mode)]

    def of_shape(self, shape: type[Shape]) -> list[Shape]:
        return [leaf for leaf in self.leaves if isinstance(leaf, shape)]

    def conditions(self, field: str, activity_type: str, day: int | None = None) -> list[Condition]:
        """What every activity of a type must meet on one field."""
        return [
            rule.condition
            for rule in self.rules
            if rule.condition.field == field and rule.scope.covers(activity_type, day)
        ]

    def fare_conditions(self, mode: str) -> list[Condition]:
        """What the tickets of every metro ride, or the cars of every taxi ride, must meet."""
        field = "cars" if mode == "taxi" else "metro_tickets"
        return [
            rule.condition for rule in self.rules if rule.condition.field == field and rule.scope == Scope(mode=mode)
        ]

    def permits(self, activity_type: str, place: Place, day: int | None = None) -> bool:
        limits = self._limits(activity_type, day)
        if limits.is_unwanted:
            return False
        for ban in limits.bans:
            if ban.forbids(place.name if ban.feature == "name" else label_of(self.city, activity_type, place.name)):
                return False
        return not limits.rules or self.unmet_rule(activity_type, place, day) is None

    def permits_all(self, activity_type: str) -> bool:
        """Whether every place will do for a type of stop."""
        return not any(self._limits(activity_type, None))

    def permitted(self, activity_type: str, places: Iterable[Place]) -> Iterator[Place]:
        if self.permits_all(activity_type):
            return iter(places)
        return (place for place in places if self.permits(activity_type, place))

    def unmet_rule(self, activity_type: str, place: Place, day: int | None = None) -> Condition | None:
        """A rule on beds or price that a place breaks."""
        for rule in self._limits(activity_type, day).rules:
            if rule.field == "room_type":
                figure = place.beds if isinstance(place, Hotel) else 0
            else:
                is_hotel_breakfast = isinstance(place, Hotel) and activity_type != "accommodation"
                figure = 0 if is_hotel_breakfast else place.price
            if not rule.accepts(figure):
                return rule
        return None

    def _limits(self, activity_type: str, day: int | None) -> _Limits:
        if (limits := self._known_limits.get((activity_type, day))) is None:
            limits = self._known_limits[activity_type, day] = self._find_limits(activity_type, day)
        return limits

    def _find_limits(self, activity_type: str, day: int | None) -> _Limits:
        bans = [ban for ban in self._bans if ban.scope.covers(activity_type, day)]
        is_banned = any(ban.feature == "type" and ban.forbids(activity_type) for ban in bans)
        rules = self.conditions("room_type", activity_type, day) if activity_type == "accommodation" else []
        if activity_type != "attraction":  # whose price may be written a little off
            rules += self.conditions("price", activity_type, day)
        return _Limits(
            is_banned or any(scope.covers(activity_type, day) for scope in self._unwanted),
            [ban for ban in bans if ban.feature in ("name", "label")],
            rules,
        )

    def permitted_services(self, services: Sequence[Service], *, outbound: bool) -> Sequence[Service]:
        for ban in self._service_bans:
            services = [
                row
                for row in services
                if not (ban.scope.covers(row.mode) and ban.forbids(measured_on_service(ban.feature, row)))
            ]
        for end in self._ends:
            if end.direction == ("outbound" if outbound else "return"):
                services = list(filter(end.condition.admits, services))
        return services

    @cached_property
    def service_modes(self) -> list[tuple[str, str]]:
        """The ways to go by one of train and airplane, and to come back by one, that are permitted."""
        return [(one, other) for one in INTERCITY for other in INTERCITY if self._permits_services(one, other)]

    def _permits_services(self, outbound: str, inbound: str) -> bool:
        for members in self._members:
            if members.feature == "type":
                present = [mode for mode in (outbound, inbound) if members.scope.covers(mode)]
                if any(members.forbids(mode) for mode in present):
                    return False
                possible = [outbound, inbound, *stop_types(members.scope)]
                if set(members.values) <= set(INTERCITY) and members.lacking(possible):
                    return False
        return not any(scope.covers(mode) for scope in self._unwanted for mode in (outbound, inbound))

    def _permits_mode(self, mode: str) -> bool:
        if any(ban.feature == "mode" and ban.scope == Scope() and ban.forbids(mode) for ban in self._bans):
            return False
        fares = self.fare_conditions(mode)
        if not all(other.accepts(fixed.value) for fixed in fares if fixed.op == "==" for other in fares):
            return False
        rules = (rule.condition for rule in self.rules if rule.scope == Scope() and rule.condition.field == "mode")
        return Scope(mode=mode) not in self._unwanted and all(condition.accepts(mode) for condition in rules)
