"""Filling the days between two services with visits, meals and nights, as a person would."""

from collections.abc import Iterator
from math import dist
from random import Random

from tripforge.clock import DAY, to_minutes
from tripforge.planner.atlas import Atlas
from tripforge.planner.draft import Draft, Stop, place_kind
from tripforge.planner.schedule import Journey, Scheduler
from tripforge.planner.services import boarding_time
from tripforge.planner.taste import Taste
from tripforge.queries import Trip
from tripforge.sandbox import Attraction, Place, PlaceKind, Service

_TRIES = 10  # places looked at for one stop
_LONGEST_WAIT = 45  # for a place to open
_LONGEST_JOURNEY = 80
_LONGEST_METRO_WALK_KM = 1.6
DEAREST_PER_PERSON = {"attraction": 800, "breakfast": 80, "lunch": 450, "dinner": 800, "accommodation": 3000}
_HOTEL_RADIUS_KM = 30
_BEDTIME = 22 * 60 + 45
# The earliest and latest start of each meal, and the latest end of a visit before it.
_LUNCH = 11 * 60 + 15, 13 * 60 + 40, 12 * 60 + 50
_DINNER = 17 * 60 + 15, 19 * 60 + 40, 18 * 60 + 45
_FIRST_VISIT = 8 * 60
_LAST_VISIT_ENDS = 21 * 60 + 45
_LAST_BREAKFAST = 8 * 60 + 45


class Itinerary:
    """One attempt at a draft. The party's place and clock advance as stops are added."""

    def __init__(
        self, atlas: Atlas, trip: Trip, outbound: Service, inbound: Service, taste: Taste, rng: Random
    ) -> None:
        self._atlas = atlas
        self._points = atlas.points
        self._scheduler = Scheduler(atlas.city)
        self._trip, self._outbound, self._inbound = trip, outbound, inbound
        self._taste = taste
        self._rng = rng
        self._used: set[str] = set()
        self._stops: list[Stop] = []
        self._here = outbound.destination
        self._now = to_minutes(outbound.arrives)
        # Each day must end at a place by a time: the hotel by bedtime, or the station in time to board.
        self._exit, self._deadline = inbound.origin, boarding_time(inbound)

    def draft(self) -> Draft | None:
        """None if this taste and these services do not make a sound trip."""
        days = []
        hotel = None
        for day in range(1, self._trip.days + 1):
            self._stops = []
            last = day == self._trip.days
            if last:
                self._exit, self._deadline = self._inbound.origin, boarding_time(self._inbound)
            else:
                if hotel is None or self._rng.random() < self._taste.moves_hotel:
                    hotel = self._hotel()
                if hotel is None:
                    return None
                self._exit, self._deadline = hotel, _BEDTIME
            if day > 1:
                self._start_morning()
            elif self._now < _FIRST_VISIT:
                self._now = max(self._now, self._taste.wakes - 60)
                self._meal("breakfast", 0, _LAST_BREAKFAST)
            self._now = max(self._now, _FIRST_VISIT)
            if not self._fill_day(full=1 < day < self._trip.days) or not (last or self._check_in()):
                return None
            days.append(tuple(self._stops))
        mode = self._mode_to_station()
        draft = mode and Draft(self._trip, self._outbound, self._inbound, tuple(days), mode)
        return draft if draft and draft.has_visit else None

    def _start_morning(self) -> None:
        self._now = self._taste.wakes
        if self._rng.random() < self._taste.breakfast:
            if self._taste.roam and self._rng.random() < 0.15 and self._meal("breakfast", 0, _LAST_BREAKFAST):
                return
            self._add(Stop("breakfast", self._here, 30, "walk", self._now), _LAST_BREAKFAST, DAY)
        self._now += 0 if self._stops else 30

    def _fill_day(self, *, full: bool) -> bool:
        most = self._taste.visits
        visits = self._visits((most + 1) // 2 if most > 3 else 1, _LUNCH[2])
        lunch = self._meal("lunch", *_LUNCH[:2])
        visits += self._visits(most - visits, _DINNER[2])
        if self._now < _DINNER[0] - 150:  # too long to idle until dinner
            visits += self._visits(1, _DINNER[2])
        dinner = self._meal("dinner", *_DINNER[:2])
        if visits < most and (visits < 2 or self._rng.random() < 0.4):
            visits += self._visits(1, _LAST_VISIT_ENDS)
        return not full or (lunch and dinner and visits >= 2)

    def _visits(self, most: int, ends_by: int) -> int:
        for made in range(most):
            if min(ends_by, self._deadline) - self._now < 45 or not self._visit(ends_by):
                return made
        return max(most, 0)

    def _visit(self, ends_by: int) -> bool:
        now, ends_by = self._now, min(ends_by, self._deadline)
        excursion = len(self._stops) <= 1 and now < _LUNCH[0]
        for place in self._candidates("attraction", anywhere=excursion):
            assert isinstance(place, Attraction) and place.hours
            opens, closes = place.hours
            shortest = int(place.min_hours * 60) if place.min_hours > 0.5 else 30
            if now + shortest > ends_by or now + shortest > closes or opens - now > _LONGEST_WAIT + 45:
                continue
            arrives = max(now + self._rough_minutes(self._here, place.name), opens)
            room = min(ends_by, closes, self._deadline - self._rough_minutes(place.name, self._exit)) - arrives
            if room >= shortest and arrives - now <= _LONGEST_JOURNEY:
                longest = max(shortest, int(place.max_hours * 60)) if place.max_hours >= 0 else 120
                wanted = shortest + int(self._rng.random() * (longest - shortest + 15))
                minutes = max(shortest, min(wanted, longest, room - 10) // 15 * 15)
                if self._add(Stop("attraction", place.name, minutes + -minutes % 5, "walk"), DAY, ends_by):
                    return True
        return False

    def _meal(self, meal: str, earliest: int, latest: int) -> bool:
        if self._now > latest or max(self._now, earliest) + 45 > self._deadline:
            return False
        minutes = 30 if meal == "breakfast" else self._rng.choice((45, 60, 60, 75, 90))
        return any(
            self._add(Stop(meal, place.name, minutes, "walk", earliest), latest, DAY)
            for place in self._candidates(meal, anywhere=False)
        )

    def _add(self, stop: Stop, starts_by: int, ends_by: int) -> bool:
        """Add a stop if it fits and the day can still end in time."""
        hours = self._scheduler.open_hours(stop.type, stop.place)
        if not hours or hours[0] > starts_by or hours[1] < max(self._now, stop.start) + stop.minutes:
            return False
        journey = self._journey(self._here, stop.place, self._now)
        timing = journey and journey.minutes <= _LONGEST_JOURNEY and self._scheduler.timing(stop, journey, self._now)
        if not timing or timing.start > starts_by or timing.end > ends_by:
            return False
        waits = timing.start - max(self._now + timing.journey.minutes, stop.start)
        if self._stops and waits > _LONGEST_WAIT:
            return False
        # The exact way out matters only when time is short.
        if timing.end + 3 * self._rough_minutes(stop.place, self._exit) + 45 > self._deadline:
            way_out = self._journey(stop.place, self._exit, timing.end)
            if not way_out or timing.end + way_out.minutes > self._deadline:
                return False
        self._stops.append(Stop(stop.type, stop.place, stop.minutes, timing.journey.mode, timing.start))
        self._used.add(stop.place)
        self._here, self._now = stop.place, timing.end
        return True

    def _check_in(self) -> bool:
        journey = self._journey(self._here, self._exit, self._now)
        stop = Stop("accommodation", self._exit, 0, "walk")
        if not journey or not (timing := self._scheduler.timing(stop, journey, self._now)):
            return False
        self._stops.append(stop._replace(mode=journey.mode, start=timing.start))
        self._here = self._exit
        return True

    def _mode_to_station(self) -> str | None:
        now = self._now if self._stops or self._trip.days == 1 else None
        journey = self._journey(self._here, self._exit, self._now)
        for mode in (journey.mode, "taxi") if journey else ():
            if mode in self._taste.modes and self._scheduler.board(self._inbound, mode, self._here, now):
                return mode
        return None

    def _journey(self, start: str, end: str, now: int) -> Journey | None:
        """The party's favourite way between two places."""
        km = dist(self._points[start], self._points[end])
        for mode in self._taste.modes:
            if mode == "walk" and km > (self._taste.walk_km if "taxi" in self._taste.modes else 2.5):
                continue
            journey = self._scheduler.journey(start, end, mode, now)
            if journey and journey.hops and mode == "metro" and "taxi" in self._taste.modes:
                walks = journey.hops[0].distance, journey.hops[2].distance
                if max(walks) > _LONGEST_METRO_WALK_KM or sum(walks) > km:
                    continue
            if journey:
                return journey
        return None

    def _rough_minutes(self, start: str, end: str) -> int:
        return int(dist(self._points[start], self._points[end]) * 1.7) + 5

    def _hotel(self) -> str | None:
        hotels = (
            place
            for place in self._candidates("accommodation", anywhere=True)
            if self._atlas.km_from_centre(place.name) <= _HOTEL_RADIUS_KM
            if self._used or self._now + self._rough_minutes(self._here, place.name) < DAY
        )
        hotel = next(hotels, None) if self._taste.roam else min(hotels, key=lambda place: place.price, default=None)
        return hotel.name if hotel else None

    def _candidates(self, activity_type: str, *, anywhere: bool) -> Iterator[Place]:
        """Unused, affordable places to try: near the party, or from all over the city."""
        kind: PlaceKind = place_kind(activity_type)
        places = self._atlas.usable[kind] if anywhere else self._atlas.near(kind, self._here)
        dearest, used = DEAREST_PER_PERSON[activity_type], self._used
        if not self._taste.roam:
            yield from (place for place in places if place.price <= dearest and place.name not in used)
            return
        random, count, reach = self._rng.random, len(places), self._taste.roam
        for attempt in range(_TRIES if places else 0):
            # Each failure widens the search, and the last tries give up on thrift.
            span = count if anywhere or reach > count else reach
            reach += self._taste.roam / 2
            best = places[int(random() * span)]
            for _ in range(self._taste.thrift - 1 if attempt < _TRIES // 2 else 0):
                other = places[int(random() * span)]
                best = other if other.price < best.price else best
            if best.price <= dearest and best.name not in used:
                yield best
