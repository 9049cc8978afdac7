"""Filling the days between two services with visits, meals and nights, as a person would."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from random import Random
from typing import NamedTuple

from tripforge.clock import DAY, to_minutes
from tripforge.planner.atlas import Atlas
from tripforge.planner.choosing import Chooser
from tripforge.planner.customs import Custom
from tripforge.planner.draft import Draft, Stop
from tripforge.planner.party import Party
from tripforge.planner.services import boarding_time, leaving_time
from tripforge.planner.taste import Taste
from tripforge.queries import Trip
from tripforge.sandbox import Place, Service
from tripforge.travel_rules import LAST_DAY_KM, LONG_IDLE_MINUTES


class _MealTime(NamedTuple):
    type: str
    first_start: int
    last_start: int
    visits_end_by: int  # those before it


_BREAKFAST = _MealTime("breakfast", 7 * 60, 8 * 60 + 45, 0)
_LUNCH = _MealTime("lunch", 11 * 60 + 30, 13 * 60 + 45, 13 * 60)
_DINNER = _MealTime("dinner", 17 * 60 + 30, 19 * 60 + 45, 19 * 60)
_LAST_VISIT_ENDS = 22 * 60
_BEDTIME = 22 * 60 + 45
_EARLY_START = 9 * 60 + 30  # to board before this is a reason to sleep near the station or airport
_IDLE_MINUTES = 75  # more than this is filled with a visit, if the day may have another
_LONGEST_IDLE = 85
_SHORTEST_OUTING = 45  # a visit with the journey to it
_JOURNEY_MINUTES = 80  # the longest, as a rule
_EXCURSION_MINUTES = 110  # the longest, to and from a best-known sight out of town
_OUTING_KM = 45  # from the hotel, for any other sight
_OUT_OF_TOWN_KM = 35
_HOP_KM = 8  # from one stop to a best-known sight that is not the day's first
_ACROSS_TOWN_KM = 15
_TRIES_FOR_LAST_DAY = 3
_EVENING_VISIT_CHANCE = 0.35
_BREAKFAST_OUT_CHANCE = 0.15


class Itinerary:
    """One attempt at a draft. Unless it is `fussy`, it puts up with idle hours, missed meals and a far last outing."""

    def __init__(self, atlas: Atlas, trip: Trip, outbound: Service, taste: Taste, rng: Random, *, fussy: bool) -> None:
        self._atlas, self._trip, self._outbound = atlas, trip, outbound
        self._taste, self._rng, self._fussy = taste, rng, fussy
        self._chooser = Chooser(atlas, taste, rng)
        idle = _LONGEST_IDLE if fussy else DAY
        self._party = Party(atlas, taste, outbound.destination, leaving_time(outbound), idle)
        self._base = atlas.middle or outbound.destination  # the hotel, once there is one
        self._day = 1
        self._visits = 0  # today
        self._has_seen_famous = False
        self._borrowed: Draft | None = None

    def borrow(self, other: Draft) -> None:
        """Take the hotel and the full days of a draft that is as long and goes to the same city."""
        self._borrowed = other
        self._chooser.used.update(stop.place for stops in other.days[1:-1] for stop in stops)

    def draft(self, pick_inbound: Callable[[], Service], alternatives: Sequence[Service]) -> Draft | None:
        """None if no sound trip came of it. One of the `alternatives` is taken if it saves a wait for the return."""
        party, days, inbound = self._party, [], pick_inbound()
        while self._day < self._trip.days:
            if not (hotel := self._tonights_hotel(inbound)):
                return None
            self._base = hotel
            if not (stops := self._borrowed_day(hotel) or self._day_before_night(hotel)):
                return None
            days.append(stops)
            self._day += 1
        # The last day is the likeliest to fail, and is tried again rather than all the days before it.
        morning = party.here, party.now, set(self._chooser.used), self._has_seen_famous
        for _ in range(_TRIES_FOR_LAST_DAY):
            draft = self._with_last_day(days, inbound, alternatives)
            if draft or not days or not self._taste.roam:
                return draft
            party.here, party.now, used, self._has_seen_famous = morning
            self._chooser.used = set(used)
            if not self._calls_for_another_hotel(other := pick_inbound()) and self._base == days[0][-1].place:
                inbound = other
        return None

    def _borrowed_day(self, hotel: str) -> tuple[Stop, ...]:
        """Nothing unless it is a full day that begins and ends where this party's does."""
        if not (self._borrowed and self._is_full_day):
            return ()
        eve, stops = self._borrowed.days[self._day - 2], self._borrowed.days[self._day - 1]
        return stops if self._party.here == eve[-1].place == stops[-1].place == hotel else ()

    def _day_before_night(self, hotel: str) -> tuple[Stop, ...]:
        fits = self._spend_day(hotel, _BEDTIME) and self._party.check_in()
        return tuple(self._party.stops) if fits else ()

    def _with_last_day(
        self, days: Sequence[tuple[Stop, ...]], inbound: Service, alternatives: Sequence[Service]
    ) -> Draft | None:
        if not self._spend_day(inbound.origin, boarding_time(inbound)):
            return None
        if not (way_home := self._way_home(inbound, alternatives)):
            return None
        inbound, mode = way_home
        draft = Draft(self._trip, self._outbound, inbound, (*days, tuple(self._party.stops)), mode, unhurried=True)
        return draft if draft.is_worth_making else None

    @property
    def _is_full_day(self) -> bool:
        return 1 < self._day < self._trip.days

    def _tonights_hotel(self, inbound: Service) -> str | None:
        if self._day == 1:
            return self._borrowed.days[0][-1].place if self._borrowed else self._chooser.hotel()
        if self._day == self._trip.days - 1 and self._calls_for_another_hotel(inbound):
            return self._chooser.hotel(near=inbound.origin)
        return self._base

    def _calls_for_another_hotel(self, inbound: Service) -> bool:
        return boarding_time(inbound) < _EARLY_START and self._atlas.km(self._base, inbound.origin) > _OUT_OF_TOWN_KM

    def _way_home(self, inbound: Service, alternatives: Sequence[Service]) -> tuple[Service, str] | None:
        party = self._party
        just_in_time = not party.stops and self._trip.days > 1
        if not (journey := party.way_to_board(inbound, just_in_time=just_in_time)):
            return None
        at_station = party.now + journey.minutes
        if not just_in_time and boarding_time(inbound) - at_station > _SHORTEST_OUTING:
            dearest = 1.3 * (inbound.price or 0)
            same_way = (row for row in alternatives if row.origin == inbound.origin and (row.price or 0) <= dearest)
            inbound = min((row for row in same_way if boarding_time(row) >= at_station), key=boarding_time)
        if self._fussy and to_minutes(inbound.departs) - at_station >= LONG_IDLE_MINUTES:
            return None
        return inbound, journey.mode

    def _spend_day(self, ends_at: str, deadline: int) -> bool:
        party, pace = self._party, self._taste.visits
        party.stops, party.exit, party.deadline, self._visits = [], ends_at, deadline, 0
        self._start_morning()
        by_day = pace - 1 if pace > 2 and self._rng.random() < _EVENING_VISIT_CHANCE else pace
        for meal, visits_so_far in ((_LUNCH, pace // 2), (_DINNER, by_day)):
            self._see_sights(visits_so_far, meal.first_start, meal.visits_end_by)
            is_required = self._is_full_day or (self._fussy and self._has_time_for(meal))
            if not self._eat(meal) and is_required:
                return False
        waits_to_leave = self._day == self._trip.days
        self._see_sights(pace, deadline if waits_to_leave else 0, _LAST_VISIT_ENDS)
        return not self._is_full_day or self._visits >= min(pace, 2)

    def _start_morning(self) -> None:
        party, taste, random = self._party, self._taste, self._rng.random
        if self._day == 1:
            if party.now < _BREAKFAST.last_start - 30:
                self._eat(_BREAKFAST)
            return
        party.now = taste.wakes
        if random() >= taste.breakfast:
            party.now += 30
        elif not (taste.roam and random() < _BREAKFAST_OUT_CHANCE and self._eat(_BREAKFAST)):
            party.add(Stop("breakfast", party.here, 30, "walk", party.now), _BREAKFAST.last_start, DAY, 0)

    def _see_sights(self, visits_so_far: int, busy_until: int, ends_by: int) -> None:
        """Bring the day's visits up to a number, and go on while the party would idle before `busy_until`."""
        party = self._party
        while self._visits < self._taste.visits and min(ends_by, party.deadline) - party.now >= _SHORTEST_OUTING:
            busy_until = min(busy_until, party.must_leave(party.here))
            planned = visits_so_far - self._visits
            if planned <= 0 and busy_until - party.now <= _IDLE_MINUTES:
                return
            if not any(self._visit(place, planned, busy_until, ends_by) for place in self._sights()):
                return

    def _sights(self) -> Iterator[Place]:
        """A day starts with an outing, often to a best-known sight, and goes on in that part of town."""
        atlas, chooser, here = self._atlas, self._chooser, self._party.here
        is_first = self._visits == 0
        if self._rng.random() < self._chance_of_famous():
            yield from (sight for sight in chooser.famous() if is_first or atlas.km(here, sight.name) <= _HOP_KM)
        if self._party.now >= _DINNER.first_start:
            yield from chooser.open_late(here)
            return
        if is_first:
            reach = _OUTING_KM if self._is_full_day else LAST_DAY_KM
            outings = chooser.among("attraction", atlas.usable["attraction"])
            yield from (sight for sight in outings if atlas.km(self._base, sight.name) <= reach)
        yield from chooser.near("attraction", here)
        if atlas.km(here, self._base) > _ACROSS_TOWN_KM:
            yield from chooser.near("attraction", self._base)

    def _chance_of_famous(self) -> float:
        """Highest until one has been seen, and lowest in the middle of a day."""
        liking = self._taste.famous
        if not self._has_seen_famous:
            return float(liking**0.7)
        return liking**2 if self._visits == 0 else liking**2 / 2

    def _visit(self, place: Place, planned: int, busy_until: int, ends_by: int) -> bool:
        party, custom = self._party, self._atlas.custom(place)
        ends_by = min(ends_by, custom.last_end)
        arrives = party.now + party.rough_minutes(party.here, place.name)
        if arrives + custom.shortest > ends_by or self._is_too_far_for_last_day(place):
            return False
        start = max(arrives, custom.first_start)
        room = min(ends_by, party.must_leave(place.name)) - start
        if room < custom.shortest or start - arrives > party.longest_idle:
            return False
        is_famous = place in self._atlas.famous
        minutes = self._visit_minutes(custom, room, planned, busy_until - start, in_full=is_famous)
        idle_after = busy_until - start - minutes
        is_days_last = self._visits + 1 == self._taste.visits
        first_start = custom.first_start
        if idle_after > _IDLE_MINUTES and self._visits + 2 >= self._taste.visits:
            # With no visit to spare, the party sets off later and so has two short rests in place of a long one.
            first_start = min(start + idle_after // 2, arrives + _IDLE_MINUTES, start + room - minutes) // 5 * 5
            first_start = max(first_start, custom.first_start)
            if is_days_last and busy_until - max(start, first_start) - minutes > party.longest_idle:
                return False
        stop = Stop("attraction", place.name, minutes, "walk", first_start)
        if not party.add(stop, DAY, ends_by, _EXCURSION_MINUTES if is_famous else self._longest_journey()):
            return False
        self._chooser.used.add(place.name)
        self._visits += 1
        self._has_seen_famous |= is_famous
        return True

    def _visit_minutes(self, custom: Custom, room: int, planned: int, free: int, *, in_full: bool) -> int:
        """As long as the sandbox recommends: briefly if more visits are `planned`, else to use the `free` time."""
        share = 1 if in_full else self._rng.random()
        wanted = custom.shortest + int(share * (custom.longest - custom.shortest + 15))
        if planned <= 1:
            wanted = max(wanted, free)
        elif not in_full:
            wanted = min(wanted, room // planned)
        return max(custom.shortest, min(wanted, custom.longest, room - 10) // 15 * 15)

    def _is_too_far_for_last_day(self, place: Place) -> bool:
        is_last = self._day == self._trip.days
        return is_last and self._fussy and self._atlas.km(self._base, place.name) > LAST_DAY_KM

    def _longest_journey(self) -> int:
        is_out_of_town = self._atlas.km(self._party.here, self._base) > _OUT_OF_TOWN_KM
        return _EXCURSION_MINUTES if is_out_of_town else _JOURNEY_MINUTES

    def _has_time_for(self, meal: _MealTime) -> bool:
        party = self._party
        start = max(party.now + 30, meal.first_start)
        return start <= meal.last_start and start + 75 <= party.must_leave(party.here)

    def _eat(self, meal: _MealTime) -> bool:
        party = self._party
        start = max(party.now, meal.first_start)
        if party.now > meal.last_start or start + 45 > party.deadline:
            return False
        minutes = 30 if meal is _BREAKFAST else self._rng.choice((45, 60, 60, 75, 90))
        if start + minutes + 20 > party.must_leave(party.here):
            minutes = min(minutes, 45)
        places = self._chooser.near(meal.type, party.here)
        heads_to_town = meal is _DINNER or not party.stops
        if heads_to_town and self._atlas.km(party.here, self._base) > _ACROSS_TOWN_KM:
            places = chain(self._chooser.near(meal.type, self._base), places)
        for place in places:
            custom = self._atlas.custom(place)
            if custom.first_start > meal.last_start or custom.last_end < start + minutes:
                continue
            stop = Stop(meal.type, place.name, minutes, "walk", meal.first_start)
            if party.add(stop, meal.last_start, DAY, self._longest_journey()):
                self._chooser.used.add(place.name)
                return True
        return False
