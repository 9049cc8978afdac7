"""The planner: a realistic draft or plan for a bare trip."""

from collections.abc import Collection, Mapping
from functools import partial
from random import Random

from tripforge.clock import to_minutes
from tripforge.planner.atlas import Atlas, shared_atlas
from tripforge.planner.draft import Draft
from tripforge.planner.itinerary import Itinerary
from tripforge.planner.schedule import DayCache, realise
from tripforge.planner.services import (
    CIVIL_HOUR,
    ImpossibleTrip,
    Services,
    Timetable,
    boarding_time,
    day_trip_fits,
)
from tripforge.planner.taste import DEFAULT_TASTE, Taste, random_taste
from tripforge.plans import Plan
from tripforge.queries import Trip
from tripforge.sandbox import Sandbox, Service

_ATTEMPTS = 300
_ATTEMPTS_TO_TASTE = 6
_FUSSY_ATTEMPTS = 16
_MORNING = 9 * 60  # arriving before this gains nothing
_EVENING = 20 * 60  # nor does leaving after this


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
            self._atlases[city] = shared_atlas(self.sandbox.city(city), frozenset(self.avoid.get(city, ())))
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

    def draft(self, trip: Trip, rng: Random, taste: Taste | None = None, like: Draft | None = None) -> Draft:
        """With no `taste`, one is drawn. Raises ImpossibleTrip with the reason if there is no draft.

        `like` is a draft of as many days, two at least, in the same city. It lends its hotel and its full days.
        """
        if draft := self.draft_to_taste(trip, rng, taste, like):
            return draft
        services = self._services(trip, taste)
        for attempt in range(_ATTEMPTS_TO_TASTE, _ATTEMPTS):
            chosen = (taste or random_taste(rng)).roaming().loosened()
            if draft := self.attempt(trip, rng, chosen, services, fussy=attempt < _FUSSY_ATTEMPTS):
                return draft
        need = "time for a visit" if trip.days == 1 else "enough open attractions, restaurants and hotels"
        raise ImpossibleTrip(f"{_ATTEMPTS} attempts found no {trip.days}-day trip to {trip.target_city} with {need}")

    def draft_to_taste(self, trip: Trip, rng: Random, taste: Taste | None, like: Draft | None = None) -> Draft | None:
        """As `draft`, but None if the party would have to give up any of its leanings."""
        services = self._services(trip, taste)
        for attempt in range(_ATTEMPTS_TO_TASTE):
            chosen = taste or random_taste(rng)
            if draft := self.attempt(trip, rng, chosen.roaming() if attempt else chosen, services, like=like):
                return draft
        return None

    def _services(self, trip: Trip, taste: Taste | None) -> Services:
        services = self.timetable.choices(trip)
        return _to_taste(services, taste, trip) if taste else services

    def attempt(
        self,
        trip: Trip,
        rng: Random,
        taste: Taste,
        services: Services,
        *,
        fussy: bool = True,
        like: Draft | None = None,
    ) -> Draft | None:
        """One try at a draft that goes by some of these services."""
        outbounds, inbounds = services
        outbound = _pick(outbounds, taste, rng, outbound=True)
        if trip.days == 1:
            inbounds = [row for row in inbounds if day_trip_fits(outbound, row)]
        if not inbounds:
            return None
        itinerary = Itinerary(self.atlas(trip.target_city), trip, outbound, taste, rng, fussy=fussy)
        if like:
            itinerary.borrow(like)
        return itinerary.draft(partial(_pick, inbounds, taste, rng, outbound=False), inbounds)


def _to_taste(services: Services, taste: Taste, trip: Trip) -> Services:
    outbounds, inbounds = services
    outbounds = [row for row in outbounds if taste.takes(row, outbound=True)]
    inbounds = [row for row in inbounds if taste.takes(row, outbound=False)]
    if not outbounds or not inbounds:
        raise ImpossibleTrip(f"the party takes none of the services between {trip.start_city} and {trip.target_city}")
    return outbounds, inbounds


def _pick(services: list[Service], taste: Taste, rng: Random, *, outbound: bool) -> Service:
    """The best of a few: one that leaves the most of the day, at a civil hour and a fair price."""
    minutes_per_yuan = taste.thrift / 4 if taste.roam else 2
    sample = 3
    if taste.frugal:
        minutes_per_yuan, sample = 20, 2 * len(services)

    def burden(service: Service) -> float:
        lost = max(to_minutes(service.arrives), _MORNING) if outbound else -min(boarding_time(service), _EVENING)
        return lost + 600 * (service.departs < CIVIL_HOUR) + (service.price or 0) * minutes_per_yuan

    return min(rng.choices(services, k=sample) if taste.roam else services, key=burden)
