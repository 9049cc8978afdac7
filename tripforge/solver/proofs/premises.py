"""What must be true of any plan that passes the benchmark and meets a list of leaves."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product

from tripforge.planner.draft import place_kind
from tripforge.planner.gaps import STAYS, is_near, label_of
from tripforge.plans import INTERCITY
from tripforge.queries import Trip
from tripforge.requirements.model import HotelNear, Leaf, Scope
from tripforge.sandbox import City, Place, Sandbox, Service
from tripforge.solver.windows import window_of
from tripforge.solver.wishes import STOP_TYPES, Demand, Wishes, stop_types

Option = tuple[str, Place]  # a type of stop and its place


class Premises:
    def __init__(self, sandbox: Sandbox, trip: Trip, leaves: Sequence[Leaf], named_city: City) -> None:
        self.trip = trip
        self.city, self.named_city = sandbox.cities[trip.target_city], named_city
        self.wishes = Wishes(named_city, leaves)
        self._sandbox = sandbox
        self.leaves = self.wishes.leaves
        self.fewest_days, self.most_days = self.wishes.fewest_days, self.wishes.most_days
        self.nearness = self.wishes.of_shape(HotelNear)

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
            tables = [self.city.places(place_kind(kind))]
            if kind == "breakfast":
                tables.append(self.city.hotels)
            for table in tables:
                names = table if demand.names is None else [name for name in demand.names if name in table]
                for name in names:
                    if demand.labels is None or label_of(self.named_city, kind, name) in demand.labels:
                        yield kind, table[name]

    def permitted(self, demand: Demand) -> Iterator[Option]:
        return (option for option in self.listed(demand) if self.wishes.permits(*option, demand.scope.day))

    def options(self, demand: Demand) -> Iterator[Option]:
        """The permitted stops whose hours allow the demand's times."""
        return (option for option in self.listed(demand) if self.allows(demand, option))

    def allows(self, demand: Demand, option: Option) -> bool:
        """Whether a listed stop is permitted, and its hours allow the demand's times."""
        if not self.wishes.permits(*option, demand.scope.day):
            return False
        return window_of(*option, demand.conditions, any_hour_breakfast=True, odd_clocks=True) is not None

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
        home, away = self.trip.start_city, self.trip.target_city
        route = (home, away) if outbound else (away, home)
        return [row for mode in ("train", "airplane") for row in self._sandbox.services(*route, mode)]

    def services(self, *, outbound: bool) -> list[Service]:
        rows = self.wishes.permitted_services(self.timetable(outbound=outbound), outbound=outbound)
        return [row for row in rows if row.price is not None]

    def pairs(self) -> Iterator[tuple[Service, Service]]:
        """Outbound and return services that a plan can have together, among them the cheapest by any two modes."""
        outbounds, inbounds = self.services(outbound=True), self.services(outbound=False)
        if self.most_days > 1:
            outbounds, inbounds = _cheapest_by_mode(outbounds), _cheapest_by_mode(inbounds)
        for outbound, inbound in product(outbounds, inbounds):
            is_in_order = self.most_days > 1 or outbound.arrives <= inbound.departs
            if is_in_order and (outbound.mode, inbound.mode) in self.wishes.service_modes:
                yield outbound, inbound


def _cheapest_by_mode(services: list[Service]) -> list[Service]:
    dearest_first = sorted(services, key=lambda service: service.price or 0, reverse=True)
    return list({service.mode: service for service in dearest_first}.values())
