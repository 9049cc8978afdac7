"""What the rules share: a plan laid out for walking, and the benchmark's ways of reading times and sums."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from operator import attrgetter
from typing import Any, NoReturn, TypeVar

from tripforge.clock import DAY
from tripforge.dsl.describing import name_activity, show
from tripforge.evaluator.verdict import Reason
from tripforge.plans import INTERCITY, MEALS, Plan
from tripforge.queries import Trip
from tripforge.sandbox import City, PlaceKind, Sandbox, Service
from tripforge.sandbox.rows import ServiceMode

Row = TypeVar("Row")
Stop = tuple[int, int, Any]  # the day and the place in it, from 0, and whatever the plan has there

TOLERANCE = 0.1
# What reading a missing key, or a value of the wrong kind, raises.
UNREADABLE = (LookupError, TypeError, ValueError, AttributeError, OverflowError)
WALKABLE = (list, str, dict)  # the benchmark walks letters and keys too
_PLACE_OF_TYPE: dict[str, PlaceKind] = {"attraction": "attraction", "accommodation": "accommodation"}
_PLACE_OF_TYPE |= dict.fromkeys(MEALS, "restaurant")

TIMES_OF_DAY = {f"{minute // 60:02d}:{minute % 60:02d}": minute for minute in range(DAY + 1)}


class CrashError(Exception):
    """Here the benchmark's evaluator throws: this group of rules and all later ones are void."""


def minutes(clock: Any) -> float:
    """A time as the benchmark reads it, so `9:00` and `08:75` too. Raises one of UNREADABLE."""
    try:
        return TIMES_OF_DAY[clock]
    except KeyError:
        hours, rest = clock.split(":")[:2]
        return float(hours) * 60 + float(rest)


def arrival_minutes(departs: float, arrives: float, hours: float | None) -> float:
    """When a service arrives, from the start of the day on which it leaves. A timetable gives only the time of day."""
    nights = round((departs + hours * 60 - arrives) / DAY) if hours and math.isfinite(hours) else 0
    return max(nights, arrives < departs, 0) * DAY + arrives


def is_off(value: Any, expected: Any, count: Any = 1) -> bool:
    """Whether `value` is not a number near `expected` times `count`. As in the benchmark, NaN is near everything."""
    try:
        error: float = +expected * +count - value  # `+` refuses text, which `*` would repeat
    except UNREADABLE:
        return True
    return abs(error) > TOLERANCE


def row_of(table: Mapping[str, Row], name: Any) -> Row | None:
    return table.get(name) if isinstance(name, str) else None


def wrong_sum(entry: Any, count: str) -> str:
    return f"{show(entry, 'cost')} is not {show(entry, 'price')} × {show(entry, count)}"


class Timetables:
    """Services by id and stations. Of several such rows the earliest wins."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._indexes: dict[tuple[str, str, str], dict[tuple[str, str, str], Service]] = {}

    def find(self, origin: str, destination: str, mode: ServiceMode, *id_and_stations: Any) -> Service | None:
        index = self._indexes.get((origin, destination, mode))
        if index is None:
            rows = sorted(self._sandbox.services(origin, destination, mode), key=attrgetter("departs"))
            index = {(row.id, row.origin, row.destination): row for row in reversed(rows)}
            self._indexes[origin, destination, mode] = index
        try:
            return index.get(id_and_stations)
        except TypeError:
            return None


class Inspection:
    """One plan under one set of rules, and the reasons found so far."""

    def __init__(self, sandbox: Sandbox, timetables: Timetables, trip: Trip, itinerary: Any) -> None:
        self.sandbox = sandbox
        self.timetables = timetables
        self.trip = trip
        self.days: list[Any] = itinerary if isinstance(itinerary, list) else []
        self.reasons: list[Reason] = []
        self.activities: list[list[Stop]] = []  # for each day, those that are objects
        self._stops: list[Stop] = []  # all that the benchmark walks, up to the first broken day
        self._stops_at: dict[PlaceKind, list[Stop]] = {"attraction": [], "accommodation": [], "restaurant": []}
        self._broken_day: int | None = None
        # What another plan has vouched for. Rules that look at one day, or at one activity, pass over it.
        self.vouched_days: set[int] = set()
        self.vouched: set[int] = set()  # ids of activities
        for day, entry in enumerate(self.days):
            listed = entry.get("activities") if isinstance(entry, dict) else None
            if not isinstance(listed, WALKABLE):
                self._broken_day = day if self._broken_day is None else self._broken_day
                listed = ()
            self._lay_out(day, listed)

    def _lay_out(self, day: int, listed: Iterable[Any]) -> None:
        objects: list[Stop] = []
        self.activities.append(objects)
        is_reached = self._broken_day is None
        for number, activity in enumerate(listed):
            stop = day, number, activity
            if is_reached:
                self._stops.append(stop)
            if isinstance(activity, dict):
                objects.append(stop)
                kind = activity.get("type")
                if is_reached and isinstance(kind, str) and kind in _PLACE_OF_TYPE:
                    self._stops_at[_PLACE_OF_TYPE[kind]].append(stop)

    def take_word_of(self, sound: Plan) -> None:
        """Vouch for the days, visits, meals and stays that equal those of a sound plan for the same trip."""
        with suppress(RecursionError):  # what is too deep to compare is checked as usual
            for day, (stops, theirs) in enumerate(zip(self.activities, sound["itinerary"], strict=False)):
                known = theirs["activities"]
                if stops and self.days[day]["activities"] == known:
                    self.vouched_days.add(day)
                    shared = self.days[day]["activities"]
                else:
                    shared = [stop[2] for stop in stops if stop[2] in known]
                self.vouched.update([id(activity) for activity in shared if activity["type"] not in INTERCITY])

    def stops(self, at: PlaceKind | None = None) -> Iterable[Stop]:
        """Everything in the plan in order, or the activities at one kind of place. Reaching a broken day is a crash."""
        stops = self._stops_at[at] if at else self._stops
        return stops if self._broken_day is None else self._then_crash(stops, self._broken_day)

    def _then_crash(self, stops: list[Stop], day: int) -> Iterator[Stop]:
        yield from stops
        raise CrashError(f"day {day + 1} has no list of activities")

    def city(self) -> City:
        try:
            return self.sandbox.cities[self.trip.target_city]
        except KeyError:
            raise CrashError(f"the sandbox has no city {self.trip.target_city!r}") from None

    def is_trip_end(self, day: int, number: int) -> bool:
        return day == number == 0 or (day == len(self.days) - 1 and number == len(self.days[day]["activities"]) - 1)

    def fault(self, code: str, stop: Stop | None, message: str) -> None:
        self.reasons.append(Reason(code, f"{name_activity(*stop)}: {message}" if stop else message))

    def crash(self, stop: Stop, message: str) -> NoReturn:
        raise CrashError(f"{name_activity(*stop)}: {message}")
