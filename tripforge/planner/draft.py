"""A draft: the choices in a plan, without the times, legs and costs that follow from them."""

import dataclasses
from collections.abc import Iterator
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from tripforge.clock import DAY, to_minutes
from tripforge.planner.services import nights_aboard
from tripforge.plans import INTERCITY, SERVICE_ID_KEYS, Activity, Plan, trip_of
from tripforge.queries import Trip
from tripforge.sandbox import PlaceKind, Sandbox, Service
from tripforge.travel_rules import LEAVING_MINUTES, MAIN_MEALS, MEAL_WINDOWS

Slot = tuple[int, int]  # a stop's day and its place in that day, both from 0


class _Choices(Struct, frozen=True, cache_hash=True, gc=False):
    """Searches make, copy and look up these all the time, and a struct is the quickest at each."""

    def replaced(self, **changes: Any) -> Self:
        return replace(self, **changes)


class Stop(_Choices, frozen=True):
    type: str  # an activity type other than train and airplane
    place: str
    minutes: int  # 0 for a stay that lasts until 24:00
    mode: str  # the journey to it; another mode stands in where this one cannot be used
    start: int = 0  # it starts at this minute, or as soon after as it can
    rooms: int | None = None  # None: a bed for everyone
    latest: int | None = None  # it does not fit if it would start after this minute


class Draft(_Choices, frozen=True):
    trip: Trip
    outbound: Service
    inbound: Service
    days: tuple[tuple[Stop, ...], ...]
    last_mode: str  # the journey to the return service
    cars: int | None = None  # None: a seat for everyone
    lenient: bool = False  # keep to the benchmark's rules only, not to a real traveller's
    tickets: int | None = None  # for each service, visit and metro ride; None: one for everyone
    unhurried: bool = False  # the party takes its time to leave the station or airport

    def stops(self) -> Iterator[tuple[Slot, Stop]]:
        return (((day, index), stop) for day, stops in enumerate(self.days) for index, stop in enumerate(stops))

    @property
    def places(self) -> set[str]:
        return {stop.place for stops in self.days for stop in stops}

    @property
    def has_visit(self) -> bool:
        return any(stop.type == "attraction" for stops in self.days for stop in stops)

    @property
    def has_main_meal(self) -> bool:
        return any(stop.type in MAIN_MEALS for stops in self.days for stop in stops)

    def minutes_in_city(self, day: int, start: int, end: int) -> int:
        """How much of a span of the clock on one day, from 0, is spent in the city; at most 0 if none is."""
        arrival = nights_aboard(self.outbound) * DAY + to_minutes(self.outbound.arrives)
        departure = (len(self.days) - 1) * DAY + to_minutes(self.inbound.departs)
        return min(departure, day * DAY + end) - max(arrival, day * DAY + start)

    @property
    def has_mealtime(self) -> bool:
        """Whether the whole of some lunch or dinner time is spent in the city."""
        windows = [MEAL_WINDOWS[meal] for meal in MAIN_MEALS]
        days = range(len(self.days))
        return any(self.minutes_in_city(day, start, end) == end - start for day in days for start, end in windows)

    @property
    def is_worth_making(self) -> bool:
        return self.has_visit and (self.has_main_meal or not self.has_mealtime)

    def stop_at(self, slot: Slot) -> Stop:
        return self.days[slot[0]][slot[1]]

    def place_before(self, slot: Slot) -> str:
        """Where the party is before the stop in this slot."""
        day, index = slot
        if earlier := self.days[day][:index]:
            return earlier[-1].place
        return self.place_before((day - 1, len(self.days[day - 1]))) if day else self.outbound.destination

    @property
    def last_place(self) -> str:
        """Where the party is before it goes to the return service."""
        return self.place_before((len(self.days) - 1, len(self.days[-1])))

    def days_unlike(self, other: "Draft") -> list[int]:
        """The days, from 0, whose times or journeys may differ from those in another draft for the trip."""
        touched: set[int] = set()
        if (self.outbound, self.unhurried) != (other.outbound, other.unhurried):
            touched.update(range(1 + max(nights_aboard(self.outbound), nights_aboard(other.outbound))))
        if (self.inbound, self.last_mode) != (other.inbound, other.last_mode):
            touched.add(len(self.days) - 1)
        days, starts_elsewhere = [], False
        for day, (ours, theirs) in enumerate(zip(self.days, other.days, strict=True)):
            if starts_elsewhere or day in touched or ours != theirs:
                days.append(day)
                starts_elsewhere = not (ours and theirs) or ours[-1].place != theirs[-1].place
        return days

    def with_day(self, day: int, stops: tuple[Stop, ...]) -> "Draft":
        return replace(self, days=(*self.days[:day], stops, *self.days[day + 1 :]))

    def spliced(self, slot: Slot, removed: int, *added: Stop) -> "Draft":
        """The draft with `removed` stops at `slot` replaced by `added`."""
        day, index = slot
        stops = self.days[day]
        return self.with_day(day, stops[:index] + added + stops[index + removed :])

    def shortened(self, days: int) -> "Draft | None":
        """The same trip in fewer days, two at least, without its last full days; None if what is left is no trip."""
        kept = (*self.days[: days - 1], self.days[-1])
        if kept[-2][-1].place != self.days[-2][-1].place:
            return None
        shorter = self.replaced(trip=dataclasses.replace(self.trip, days=days), days=kept)
        return shorter if shorter.is_worth_making else None


def place_kind(activity_type: str) -> PlaceKind:
    """The table that an activity's place is in; only a hotel breakfast is elsewhere."""
    if activity_type == "attraction":
        return "attraction"
    return "accommodation" if activity_type == "accommodation" else "restaurant"


def draft_of(plan: Plan, sandbox: Sandbox, *, lenient: bool = False) -> Draft:
    """Read the choices back from anyone's plan. It must pass the schema and commonsense."""
    trip = trip_of(plan)
    activities = [activity for day in plan["itinerary"] for activity in day["activities"]]
    days = tuple(
        tuple(_stop(activity) for activity in day["activities"] if activity["type"] not in INTERCITY)
        for day in plan["itinerary"]
    )
    cars = [leg.get("cars") for activity in activities for leg in activity["transports"] if leg["mode"] == "taxi"]
    return Draft(
        trip,
        _service(activities[0], sandbox, trip.start_city, trip.target_city),
        _service(activities[-1], sandbox, trip.target_city, trip.start_city),
        days,
        _mode(activities[-1]),
        cars[0] if cars and isinstance(cars[0], int) else None,
        lenient,
        activities[0].get("tickets"),
        _takes_time_to_leave(*activities[:2]),
    )


def _takes_time_to_leave(arrival: Activity, following: Activity) -> bool:
    first_step = following["transports"][0] if following["transports"] else following
    return to_minutes(first_step["start_time"]) - to_minutes(arrival["end_time"]) >= LEAVING_MINUTES[arrival["type"]]


def _mode(activity: Activity) -> str:
    legs = activity["transports"]
    return str(legs[len(legs) // 2]["mode"]) if legs else "walk"


def _stop(activity: Activity) -> Stop:
    start, end = to_minutes(activity["start_time"]), to_minutes(activity["end_time"])
    minutes = 0 if activity["type"] == "accommodation" and end == DAY else end - start
    return Stop(activity["type"], activity["position"], minutes, _mode(activity), start, activity.get("rooms"))


def _service(activity: Activity, sandbox: Sandbox, origin: str, destination: str) -> Service:
    mode = activity["type"]
    wanted = activity[SERVICE_ID_KEYS[mode]], activity["start"], activity["end"]
    rows = sandbox.services(origin, destination, mode)
    if listed := [row for row in rows if (row.id, row.origin, row.destination) == wanted]:
        return min(listed, key=lambda row: row.departs)
    raise KeyError(wanted)
