"""The planner: a realistic draft or plan for a bare trip."""

from collections.abc import Collection, Mapping
from random import Random

from tripforge.clock import to_minutes
from tripforge.planner.atlas import Atlas
from tripforge.planner.draft import Draft
from tripforge.planner.itinerary import Itinerary
from tripforge.planner.schedule import DayCache, realise
from tripforge.planner.services import CIVIL_HOUR, ImpossibleTrip, Timetable, boarding_time, day_trip_fits, same_day
from tripforge.planner.taste import DEFAULT_TASTE, Taste, random_taste
from tripforge.plans import Plan
from tripforge.queries import Trip
from tripforge.sandbox import Sandbox, Service

_ATTEMPTS = 300
_MORNING = 9 * 60  # arriving before this gains nothing


class Planner:
    """Plans trips on one sandbox, never through the places in `avoid` (names by city).

    What it learns about a city is kept, so make one and reuse it. Its results depend on its arguments alone.
    """

    def __init__(self, sandbox: Sandbox, avoid: Mapping[str, Collection[str]] | None = None) -> None:
        self.sandbox = sandbox
        self.avoid = avoid or {}
        self.timetable = Timetable(sandbox)
        self._atlases: dict[str, Atlas] = {}

    def __reduce__(self) -> tuple[type["Planner"], tuple[object, ...]]:
        return Planner, (self.sandbox, self.avoid)

    def atlas(self, city: str) -> Atlas:
        if city not in self._atlases:
            self._atlases[city] = Atlas(self.sandbox.city(city), self.avoid.get(city, ()))
        return self._atlases[city]

    def plan(self, trip: Trip, rng: Random, taste: Taste | None = None) -> Plan:
        """A varied plan that a person would follow. Raises ImpossibleTrip with the reason if there is none."""
        return self.plan_of(self.draft(trip, rng, taste))

    def default_plan(self, trip: Trip) -> Plan:
        """What a planner does when asked for nothing: the cheapest services and hotel, the best-known sights."""
        return self.plan(trip, Random(0), DEFAULT_TASTE)

    def plan_of(self, draft: Draft, known_days: DayCache | None = None) -> Plan:
        """The plan of an unedited draft. Its `trip.people` may be changed first: no choice depends on it."""
        plan = realise(draft, self.sandbox.city(draft.trip.target_city), known_days)
        assert plan is not None, "the itinerary and the schedule disagree"
        return plan

    def draft(self, trip: Trip, rng: Random, taste: Taste | None = None) -> Draft:
        outbounds, inbounds = self.timetable.choices(trip)
        atlas = self.atlas(trip.target_city)
        for attempt in range(_ATTEMPTS):
            chosen = taste if taste and attempt == 0 else random_taste(rng)
            outbound = _pick(outbounds, chosen, rng, outbound=True)
            fitting = [row for row in inbounds if day_trip_fits(outbound, row)] if trip.days == 1 else inbounds
            inbound = _pick(fitting, chosen, rng, outbound=False)
            if draft := Itinerary(atlas, trip, outbound, inbound, chosen, rng).draft():
                return draft
        need = "time for a visit" if trip.days == 1 else "enough open attractions, restaurants and hotels"
        raise ImpossibleTrip(f"{_ATTEMPTS} attempts found no {trip.days}-day trip to {trip.target_city} with {need}")


def _pick(services: list[Service], taste: Taste, rng: Random, *, outbound: bool) -> Service:
    """The best of a few: one that leaves the most of the day, at a civil hour and a fair price."""

    def burden(service: Service) -> float:
        lost_minutes = max(to_minutes(service.arrives), _MORNING) if outbound else -boarding_time(service)
        awkward = service.departs < CIVIL_HOUR or not same_day(service)
        return lost_minutes + 600 * awkward + (service.price or 0) * (taste.thrift / 4 if taste.roam else 2)

    return min(rng.choices(services, k=3) if taste.roam else services, key=burden)
