"""Which trains and flights a party can really take."""

from functools import cache, lru_cache
from math import isfinite

from tripforge.clock import DAY, to_minutes
from tripforge.errors import TripforgeError
from tripforge.queries import Trip
from tripforge.sandbox import Sandbox, Service
from tripforge.travel_rules import BOARDING_MINUTES, LEAVING_MINUTES

# Time in the city for a day trip to be worth making: two journeys and a visit.
_SHORTEST_DAY_TRIP = 75
_LATEST_ARRIVAL = 23 * 60 + 30  # leaves time to reach a hotel before midnight
_EARLIEST_RETURN = 6 * 60
CIVIL_HOUR = "05:30"  # nobody wants to leave home, or be in the city, before this

Services = tuple[list[Service], list[Service]]  # outbound and return


class ImpossibleTrip(TripforgeError):
    """The sandbox allows no realistic plan for a trip. The message says why."""


def same_day(service: Service) -> bool:
    return to_minutes(service.departs) < to_minutes(service.arrives) and (service.hours or 0) < 24


@lru_cache(maxsize=1024)
def nights_aboard(service: Service) -> int:
    """How many midnights pass before it arrives."""
    departs, arrives = to_minutes(service.departs), to_minutes(service.arrives)
    hours = service.hours if service.hours and isfinite(service.hours) else 0
    return max(round((departs + hours * 60 - arrives) / DAY) if hours else 0, arrives < departs)


def lands_at_night(service: Service) -> bool:
    """Whether it leaves the party in the city with no bed and nothing open."""
    return service.arrives < CIVIL_HOUR


def boarding_time(service: Service) -> int:
    """The minute by which the party must be at the station or airport."""
    return to_minutes(service.departs) - BOARDING_MINUTES[service.mode]


def leaving_time(service: Service) -> int:
    """The minute at which the party is out of the station or airport."""
    return to_minutes(service.arrives) + LEAVING_MINUTES[service.mode]


def day_trip_fits(outbound: Service, inbound: Service) -> bool:
    return boarding_time(inbound) - leaving_time(outbound) >= _SHORTEST_DAY_TRIP


class Timetable:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self.bookable = cache(self._bookable)
        self._choices = cache(self._realistic)

    def _bookable(self, origin: str, destination: str) -> list[Service]:
        """Rows that the evaluator accepts: priced, and the earliest of those that share an id and both stations."""
        found: dict[tuple[str, ...], Service] = {}
        rows = [row for mode in ("train", "airplane") for row in self._sandbox.services(origin, destination, mode)]
        for row in sorted(rows, key=lambda row: row.departs):
            found.setdefault((row.mode, row.id, row.origin, row.destination), row)
        return [row for row in found.values() if row.price is not None and row.price >= 0]

    def choices(self, trip: Trip) -> Services:
        """The outbound and return services that a realistic plan can use; raises ImpossibleTrip if there are none."""
        return self._choices(trip.start_city, trip.target_city, trip.days == 1)

    def _realistic(self, start: str, target: str, day_trip: bool) -> Services:
        self._sandbox.city(start)
        routable = self._sandbox.city(target).positions
        if start == target:
            raise ImpossibleTrip(f"the trip starts and ends in {start}")
        outbound = [row for row in self.bookable(start, target) if row.destination in routable]
        inbound = [row for row in self.bookable(target, start) if row.origin in routable]
        for rows, origin, destination in ((outbound, start, target), (inbound, target, start)):
            if not rows:
                raise ImpossibleTrip(f"no train or flight runs from {origin} to {destination}")
        outbound = [row for row in outbound if same_day(row) and leaving_time(row) <= _LATEST_ARRIVAL]
        if not outbound:
            raise ImpossibleTrip(f"no service from {start} reaches {target} in time for a hotel on the same day")
        outbound = [row for row in outbound if not lands_at_night(row)] or outbound
        inbound = [row for row in inbound if same_day(row) and to_minutes(row.departs) >= _EARLIEST_RETURN]
        if not inbound:
            raise ImpossibleTrip(f"every service from {target} to {start} leaves in the small hours or runs overnight")
        return _for_day_trip(start, target, outbound, inbound) if day_trip else (outbound, inbound)


def _for_day_trip(start: str, target: str, outbound: list[Service], inbound: list[Service]) -> Services:
    first, last = min(outbound, key=lambda row: row.arrives), max(inbound, key=boarding_time)
    if not day_trip_fits(first, last):
        raise ImpossibleTrip(
            f"a day trip leaves no time in {target}: the first arrival from {start} is at {first.arrives} "
            f"and the last departure at {last.departs}"
        )
    return [row for row in outbound if day_trip_fits(row, last)], [row for row in inbound if day_trip_fits(first, row)]
