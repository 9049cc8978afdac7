"""What must be true of any plan that passes the benchmark and meets a list of leaves."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import ceil, floor, inf

from tripforge.planner.draft import place_kind
from tripforge.planner.gaps import STAYS, is_near, label_of
from tripforge.planner.windows import window_of
from tripforge.planner.wishes import STOP_TYPES, Demand, Wishes, stop_types
from tripforge.plans import INTERCITY
from tripforge.queries import Trip
from tripforge.requirements.model import Condition, HotelNear, Requirement, Scope, Total
from tripforge.sandbox import City, Place, Sandbox, Service

Option = tuple[str, Place]  # a type of stop and its place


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


class Case:
    def __init__(self, sandbox: Sandbox, trip: Trip, leaves: Sequence[Requirement], named_city: City) -> None:
        self.trip, self.leaves = trip, leaves
        self.city, self.named_city = sandbox.cities[trip.target_city], named_city
        self.wishes = Wishes(named_city, leaves)
        self._sandbox = sandbox
        self.fewest_days, self.most_days = whole_range(
            (total for total in self.wishes.totals if total.measure == "days"), 1
        )
        self.nearness = [leaf for leaf in leaves if isinstance(leaf, HotelNear)]

    @cached_property
    def demands(self) -> list[Demand]:
        """The stops that must be there. A demand that a train or flight might meet is left out."""
        demands = [demand for demand in self.wishes.demands if self._needs_a_place(demand)]
        return [*demands, Demand(STAYS)] if self.fewest_days > 1 or self.nearness else demands

    @staticmethod
    def _needs_a_place(demand: Demand) -> bool:
        if demand.scope.day is not None and demand.scope.day < 1:
            return False
        if demand.scope.types is not None and demand.scope.types.isdisjoint(INTERCITY):
            return True
        return demand.names is not None and "" not in demand.names

    def listed(self, demand: Demand) -> Iterator[Option]:
        """The stops in the sandbox that have the name or label asked for. Breakfast may be at a hotel."""
        for kind in stop_types(demand.scope):
            for table in [self.city.places(place_kind(kind)), *([self.city.hotels] if kind == "breakfast" else [])]:
                names = table if demand.names is None else [name for name in demand.names if name in table]
                for name in names:
                    if demand.labels is None or label_of(self.named_city, kind, name) in demand.labels:
                        yield kind, table[name]

    def permitted(self, demand: Demand) -> Iterator[Option]:
        return (option for option in self.listed(demand) if self.wishes.permits(*option, demand.scope.day))

    def options(self, demand: Demand) -> Iterator[Option]:
        """The permitted stops whose hours allow the demand's times."""
        return (
            option
            for option in self.permitted(demand)
            if window_of(*option, demand.conditions, any_hour_breakfast=True, odd_clocks=True)
        )

    def last_hotels(self) -> Iterator[Place]:
        return (
            hotel
            for _, hotel in self.options(Demand(STAYS))
            if all(is_near(self.named_city, hotel.name, near) for near in self.nearness)
        )

    @cached_property
    def visits(self) -> dict[str, Demand]:
        """For each named place that a plan can have only once, all that is asked of that one stop."""
        found: dict[str, Demand] = {}
        for demand in self.demands:
            if (name := demand.place) and self.is_once_only(name):
                earlier = found.get(name, Demand(Scope(frozenset(STOP_TYPES))))
                types = frozenset(stop_types(demand.scope)).intersection(stop_types(earlier.scope))
                scope = Scope(types, demand.scope.day or earlier.scope.day)
                found[name] = Demand(scope, earlier.conditions + demand.conditions, (name,))
        return found

    def is_once_only(self, name: str) -> bool:
        return name not in self.city.hotels and (name in self.city.attractions) != (name in self.city.restaurants)

    def timetable(self, *, outbound: bool) -> list[Service]:
        cities = (self.trip.start_city, self.trip.target_city)[:: 1 if outbound else -1]
        return [row for mode in ("train", "airplane") for row in self._sandbox.services(cities[0], cities[1], mode)]

    def services(self, *, outbound: bool) -> list[Service]:
        rows = self.timetable(outbound=outbound)
        return [row for row in rows if row.price is not None and self.wishes.permits_service(row, outbound=outbound)]

    def pairs(self) -> Iterator[tuple[Service, Service]]:
        """The outbound and return services that a plan can have together."""
        modes = {(one, other) for one in INTERCITY for other in INTERCITY if self.wishes.permits_modes(one, other)}
        inbounds = self.services(outbound=False)
        for outbound in self.services(outbound=True):
            for inbound in inbounds:
                if (outbound.mode, inbound.mode) in modes and (
                    self.most_days > 1 or outbound.arrives <= inbound.departs
                ):
                    yield outbound, inbound
