"""What the benchmark accepts and no traveller could do. What cannot be read is left to the benchmark's own checks."""

import math
from typing import Any

from tripforge import travel_rules as rules
from tripforge.clock import DAY, to_clock
from tripforge.dsl.describing import brief, show
from tripforge.evaluator import limits
from tripforge.evaluator.inspection import TIMES_OF_DAY, UNREADABLE, Inspection, Stop, arrival_minutes, minutes, row_of
from tripforge.evaluator.place_rules import misses_window, outside_window
from tripforge.evaluator.realistic_bill import check_bill
from tripforge.evaluator.realistic_days import check_days
from tripforge.plans import INTERCITY, MEALS, SERVICE_ID_KEYS, Plan
from tripforge.sandbox import City

LOOPHOLES = {
    "too_few_tickets": "fewer tickets than people, for a service, a visit or the metro",
    "too_few_cars": "fewer taxis than the party needs",
    "too_few_beds": "fewer rooms than the party needs",
    "too_many": "more tickets, taxis or rooms than people",
    "wrong_trip": "other days, people or cities than the query's",
    "impossible_clock": "a time after 24:00, or not written as HH:MM in plain digits",
    "before_arrival": "the trip goes on before an overnight outbound service has arrived",
    "night_without_hotel": "a day other than the last does not end at a hotel",
    "stay_without_night": "a hotel that is listed twice in a day, before the day's end, or on the last day",
    "short_night": "too little time at the hotel to sleep",
    "empty_day": "a day with no activity, or half a day in the city with no visit, lunch or dinner",
    "trip_without_visit": "no attraction on any day",
    "trip_without_meal": "no lunch or dinner on any day",
    "day_without_visit": "a full day with no attraction",
    "day_without_meal": "a full day with neither lunch nor dinner",
    "breakfast_at_other_hotel": "the free breakfast of a hotel that was not slept in the night before",
    "breakfast_out_of_hours": "a restaurant breakfast outside breakfast time",
    "meal_out_of_hours": "a meal that begins long before its time, or ends long after",
    "short_stop": "a visit or meal too short to count",
    "tight_connection": "too little time to board the return train or flight",
    "metro_at_night": "a metro ride while the metro is closed",
    "long_walk": "a walk too long to make",
    "long_taxi": "a taxi ride too long to make",
    "journey_before_trip": "a journey attached to the outbound service",
    "inexact_price": "a price that is only near the sandbox's",
    "inexact_cost": "a cost that is only near price times count",
    "inexact_distance": "a distance that is only near the sandbox's",
    "not_a_number": "NaN or Infinity as a price, cost, distance or count, or a count that is not whole",
    "only_as_written": "a constraint that holds on the plan's own figures, and not on the sandbox's",
}


def check_realism(plan: Inspection, written: Plan) -> None:
    trip = plan.trip
    asked = {"people_number": trip.people, "start_city": trip.start_city, "target_city": trip.target_city}
    for key, value in asked.items():
        if written.get(key) != value:
            plan.fault("wrong_trip", None, f"the plan has {show(written, key)}; the query has {value!r}")
    if len(plan.days) != trip.days:
        plan.fault("wrong_trip", None, f"the plan has {len(plan.days)} days; the query has {trip.days}")
    if city := plan.sandbox.cities.get(trip.target_city):
        _Traveller(plan, city).follow()
        check_bill(plan, city)


def _clock(entry: dict[str, Any], key: str) -> float:
    try:
        return minutes(entry[key])
    except UNREADABLE:
        return math.nan


def _is_odd_clock(clock: Any) -> bool:
    """A time that the benchmark reads but no clock shows: `31:00`, `08:75`, or one in other digits."""
    try:
        minutes(clock)
    except UNREADABLE:
        return False
    return clock not in TIMES_OF_DAY


class _Traveller:
    """Follows a plan day by day, remembering where the party slept and when it is free."""

    def __init__(self, plan: Inspection, city: City) -> None:
        self._plan = plan
        self._city = city
        self._last_night: Stop | None = None
        self._tonight: Stop | None = None
        self._free = math.nan  # when the day's previous activity ended
        # These two count from the start of day 1. Until a service says more, the end days are taken to have no time.
        self._arrival: float = DAY - 1
        self._departure: float = (len(plan.days) - 1) * DAY
        self._reported_early = False

    def follow(self) -> None:
        for day, stops in enumerate(self._plan.activities):
            self._last_night, self._tonight, self._free = self._tonight, None, math.nan
            if stops and self._last_night:
                self._wake(self._last_night, stops[0])
            if day in self._plan.vouched_days:
                self._skim(stops)
            else:
                for stop in stops:
                    self._take_part(stop)
        check_days(self._plan, self._arrival, self._departure)

    def _skim(self, stops: list[Stop]) -> None:
        """Of a day that is vouched for, only the services, the breakfast and the night have to do with other days."""
        for stop in stops:
            kind = stop[2]["type"]
            if kind in INTERCITY or kind == "breakfast" or self._arrival >= DAY:
                self._take_part(stop)
            elif kind == "accommodation":
                self._tonight = stop
            self._free = math.nan

    def _wake(self, stay: Stop, first: Stop) -> None:
        legs = first[2].get("transports")
        rises = _clock(legs[0] if legs and isinstance(legs, list) else first[2], "start_time")
        sleep = DAY + rises - max(_clock(stay[2], "start_time"), limits.BEDTIME)
        if sleep < limits.SHORTEST_NIGHT:
            message = f"it leaves {sleep:g} min to sleep; a night takes at least {limits.SHORTEST_NIGHT}"
            self._plan.fault("short_night", stay, message)

    def _take_part(self, stop: Stop) -> None:
        """Go to an activity and take part."""
        day, _, activity = stop
        kind = activity.get("type")
        start, end = self._times(stop, activity)
        legs = activity.get("transports")
        came_overnight = self._arrival >= DAY
        is_vouched = id(activity) in self._plan.vouched and not came_overnight and kind != "accommodation"
        travels = legs and isinstance(legs, list) and not is_vouched
        sets_off, arrives = self._travel(stop, legs) if travels else (start, self._free)
        if came_overnight and day * DAY + sets_off < self._arrival and not self._reported_early:
            arrival = f"day {int(self._arrival // DAY) + 1} at {to_clock(int(self._arrival % DAY))}"
            self._plan.fault("before_arrival", stop, f"the outbound service only arrives on {arrival}")
            self._reported_early = True
        if kind == "attraction":
            place = row_of(self._city.attractions, activity.get("position"))
            self._check_length(stop, end - start, limits.shortest_visit(place))
        elif kind in MEALS:
            self._eat(stop, start, end)
        elif kind == "accommodation":
            self._check_in(stop, start, end, waited=start - self._free - (arrives - sets_off if travels else 0))
        elif kind in INTERCITY:
            self._board(stop, start, end, arrives)
        self._free = end

    def _times(self, stop: Stop, entry: dict[str, Any]) -> tuple[float, float]:
        try:
            return TIMES_OF_DAY[entry["start_time"]], TIMES_OF_DAY[entry["end_time"]]
        except UNREADABLE:
            start, end = _clock(entry, "start_time"), _clock(entry, "end_time")
        if _is_odd_clock(entry.get("start_time")) or _is_odd_clock(entry.get("end_time")):
            times = show(entry, "start_time", "end_time")
            self._plan.fault("impossible_clock", stop, f"{times}; times run from 00:00 to 24:00")
        return start, end

    def _check_length(self, stop: Stop, length: float, least: float) -> None:
        if 0 < length < least:
            self._plan.fault("short_stop", stop, f"it lasts {length:g} min, and takes at least {least:g}")

    def _check_in(self, stop: Stop, start: float, end: float, waited: float) -> None:
        self._tonight = stop
        if 0 < end - start < limits.SHORTEST_STAY:
            is_late_arrival = end >= DAY - 1 and not waited >= limits.LONGEST_WAIT_FOR_HOTEL
            if not is_late_arrival:
                self._plan.fault("short_night", stop, f"the stay lasts {end - start:g} min")

    def _board(self, stop: Stop, start: float, end: float, at_station: float) -> None:
        day, number, service = stop
        plan, mode = self._plan, service["type"]
        if day or number:
            if 0 <= start <= DAY:
                self._departure = day * DAY + start
            spare, needed = start - at_station, limits.SHORTEST_BOARDING[mode]
            if 0 <= spare < needed:
                message = f"it leaves {spare:g} minutes after the party arrives; boarding takes {needed}"
                plan.fault("tight_connection", stop, message)
            return
        if service.get("transports"):
            plan.fault("journey_before_trip", stop, "it has a journey in a city that the party has not reached")
        keys = (service.get(key) for key in (SERVICE_ID_KEYS[mode], "start", "end"))
        listed = plan.timetables.find(plan.trip.start_city, plan.trip.target_city, mode, *keys)
        if listed and 0 <= start <= DAY and 0 <= end <= DAY:
            self._arrival = arrival_minutes(start, end, listed.hours)

    def _eat(self, stop: Stop, start: float, end: float) -> None:
        meal = stop[2]
        kind, place = meal["type"], meal.get("position")
        self._check_length(stop, end - start, limits.SHORTEST_MEAL[kind])
        if kind == "breakfast" and row_of(self._city.restaurants, place):
            if misses_window(meal):
                self._plan.fault("breakfast_out_of_hours", stop, outside_window(meal))
                return
        elif kind == "breakfast" and row_of(self._city.hotels, place):
            slept_at = self._last_night[2].get("position") if self._last_night else None
            if place != slept_at:
                slept = brief(slept_at) if slept_at else "no hotel"
                self._plan.fault("breakfast_at_other_hotel", stop, f"the night before, the party slept at {slept}")
        opens, closes = rules.MEAL_WINDOWS[kind]
        if start < opens - limits.MEAL_EARLY_BY or end > closes + limits.MEAL_LATE_BY:
            self._plan.fault("meal_out_of_hours", stop, outside_window(meal))

    def _travel(self, stop: Stop, legs: list[Any]) -> tuple[float, float]:
        """When the journey begins and ends."""
        sets_off = end = math.nan
        for leg in legs:
            if not isinstance(leg, dict):
                continue
            start, end = self._times(stop, leg)
            if leg is legs[0]:
                sets_off = start
            if leg.get("mode") == "metro" and (start < rules.METRO_OPENS or end > rules.METRO_CLOSES):
                hours = f"{to_clock(rules.METRO_OPENS)} to {to_clock(rules.METRO_CLOSES)}"
                times = show(leg, "start_time", "end_time")
                self._plan.fault("metro_at_night", stop, f"{times}; the metro runs {hours}")
        return sets_off, end
