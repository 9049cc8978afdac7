"""What a list of requirements, all to be met, asks for and rules out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tripforge.planner.gaps import is_unwanted, label_of, lacking, passes, service_meets
from tripforge.plans import INTERCITY, JOURNEY_MODES, MEALS
from tripforge.requirements.model import Condition, Every, Intercity, Members, Order, Requirement, Scope, Some, Total
from tripforge.sandbox import City, Hotel, Place, Service

STOP_TYPES = ("attraction", *MEALS, "accommodation")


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


def covers(scope: Scope, activity_type: str, day: int | None = None) -> bool:
    """Whether every activity of this type, on this day or on any, is in the scope."""
    narrowed = scope.name is not None or scope.mode is not None or scope.free
    return not narrowed and scope.day in (None, day) and (scope.types is None or activity_type in scope.types)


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


def demands_of(leaf: Requirement) -> Iterator[Demand]:
    match leaf:
        case Members(feature, relation, values) if feature != "mode" and relation not in ("none", "only"):
            for choice in [values] if relation == "any" else [(value,) for value in values]:
                yield demand_for(leaf, choice)
        case Some(scope, conditions):
            yield demand_in(scope, conditions)
        case Order(first, second, True):
            yield from (demand_in(first), demand_in(second))
        case Total("count" | "distinct_names" | "minutes", _, _, scope) if not passes(0, leaf):
            yield demand_in(scope)


class Wishes:
    """Whatever this rules out, no plan that meets the leaves can have. Labels are those of `city`."""

    def __init__(self, city: City, leaves: Sequence[Requirement]) -> None:
        self.city = city
        self.leaves = leaves
        self.demands = [demand for leaf in leaves for demand in demands_of(leaf)]
        self.totals = [leaf for leaf in leaves if isinstance(leaf, Total)]
        self.rules = [leaf for leaf in leaves if isinstance(leaf, Every) and not leaf.when]
        self._members = [leaf for leaf in leaves if isinstance(leaf, Members)]
        self._bans = [leaf for leaf in self._members if leaf.relation not in ("all", "any")]
        self._ends = [leaf for leaf in leaves if isinstance(leaf, Intercity)]
        self._unwanted = [
            total.scope
            for total in self.totals
            if total.measure == "count" and total.op in ("==", "<=", "<") and total.value <= 1 and not passes(1, total)
        ]
        self.modes = [mode for mode in JOURNEY_MODES if self._permits_mode(mode)]

    def conditions(self, field: str, activity_type: str, day: int | None = None) -> list[Condition]:
        """What every activity of a type must meet on one field."""
        return [
            rule.condition
            for rule in self.rules
            if rule.condition.field == field and covers(rule.scope, activity_type, day)
        ]

    def fare_conditions(self, mode: str) -> list[Condition]:
        """What the tickets of every metro ride, or the cars of every taxi ride, must meet."""
        field = "cars" if mode == "taxi" else "metro_tickets"
        return [
            rule.condition for rule in self.rules if rule.condition.field == field and rule.scope == Scope(mode=mode)
        ]

    def permits(self, activity_type: str, place: Place, day: int | None = None) -> bool:
        for ban in self._bans:
            if ban.feature != "mode" and covers(ban.scope, activity_type, day):
                value = activity_type if ban.feature == "type" else place.name
                if is_unwanted(label_of(self.city, activity_type, value) if ban.feature == "label" else value, ban):
                    return False
        if self._unwanted and any(covers(scope, activity_type, day) for scope in self._unwanted):
            return False
        return not self.rules or self.unmet_rule(activity_type, place, day) is None

    def unmet_rule(self, activity_type: str, place: Place, day: int | None = None) -> Condition | None:
        """A rule on beds or price that a place breaks. An attraction's price may be written a little off."""
        figures: dict[str, float] = {}
        if isinstance(place, Hotel):
            figures = (
                {"room_type": place.beds, "price": place.price} if activity_type == "accommodation" else {"price": 0}
            )
        elif activity_type != "attraction":
            figures = {"price": place.price}
        rules = (
            (figure, rule) for field, figure in figures.items() for rule in self.conditions(field, activity_type, day)
        )
        return next((rule for figure, rule in rules if not passes(figure, rule)), None)

    def permits_service(self, service: Service, *, outbound: bool) -> bool:
        return all(
            service_meets(service, end.condition) for end in self._ends if (end.direction == "outbound") == outbound
        )

    def permits_modes(self, outbound: str, inbound: str) -> bool:
        """Whether the trip may go by one of train and airplane, and come back by one."""
        for members in self._members:
            if members.feature == "type":
                present = [mode for mode in (outbound, inbound) if covers(members.scope, mode)]
                if any(is_unwanted(mode, members) for mode in present):
                    return False
                possible = [outbound, inbound, *stop_types(members.scope)]
                if set(members.values) <= set(INTERCITY) and lacking(possible, members):
                    return False
        return not any(covers(scope, mode) for scope in self._unwanted for mode in (outbound, inbound))

    def _permits_mode(self, mode: str) -> bool:
        if any(ban.feature == "mode" and ban.scope == Scope() and is_unwanted(mode, ban) for ban in self._bans):
            return False
        fares = self.fare_conditions(mode)
        if not all(passes(fixed.value, other) for fixed in fares if fixed.op == "==" for other in fares):
            return False
        rules = (rule.condition for rule in self.rules if rule.scope == Scope() and rule.condition.field == "mode")
        return Scope(mode=mode) not in self._unwanted and all(passes(mode, condition) for condition in rules)
