"""What the benchmark accepts and no traveller could do. What cannot be read is left to the benchmark's own checks."""

import math
from typing import Any

from tripforge import travel_rules as rules
from tripforge.clock import DAY, to_clock
from tripforge.dsl.describing import brief, show
from tripforge.evaluator.inspection import TIMES_OF_DAY, UNREADABLE, Inspection, Stop, minutes, row_of
from tripforge.evaluator.place_rules import misses_window, outside_window
from tripforge.evaluator.realistic_bill import NUMBER, check_bill
from tripforge.plans import INTERCITY, MEALS, SERVICE_ID_KEYS, Plan
from tripforge.sandbox import City

LOOPHOLES = {
    "too_few_tickets": "fewer tickets than people, for a service, a visit or the metro",
    "too_few_cars": "fewer taxis than the party needs",
    "too_few_beds": "fewer rooms than the party needs",
    "wrong_trip": "other days, people or cities than the query's",
    "impossible_clock": "a time after 24:00, or not a time of day",
    "before_arrival": "the trip goes on before an overnight outbound service has arrived",
    "night_without_hotel": "a day other than the last does not end at a hotel",
    "empty_day": "a day with no activity",
    "day_without_visit": "a full day with no attraction",
    "day_without_meal": "a full day with neither lunch nor dinner",
    "breakfast_at_other_hotel": "the free breakfast of a hotel that was not slept in the night before",
    "breakfast_out_of_hours": "a restaurant breakfast outside breakfast time",
    "short_stop": "a visit or meal too short to count",
    "tight_connection": "too little time to board the return train or flight",
    "metro_at_night": "a metro ride while the metro is closed",
    "long_walk": "a walk too long to make",
    "long_taxi": "a taxi ride too long to make",
    "journey_before_trip": "a journey attached to the outbound service",
    "inexact_price": "a price that is only near the sandbox's",
    "inexact_cost": "a cost that is only near price times count",
    "not_a_number": "NaN or Infinity as a price, cost, distance or count",
}

_STOPS = ("attraction", *MEALS)
_LONGEST_KM = {"walk": rules.LONGEST_WALK_KM, "taxi": rules.LONGEST_TAXI_KM}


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


def _is_impossible(clock: Any) -> bool:
    """`31:00` and `08:75`, but not `9:00`."""
    try:
        return not (0 <= minutes(clock) <= DAY and 0 <= float(clock.split(":")[1]) < 60)
    except UNREADABLE:
        return False


class _Traveller:
    """Follows a plan day by day, remembering where the party slept and when it is free."""

    def __init__(self, plan: Inspection, city: City) -> None:
        self._plan = plan
        self._city = city
        self._slept_at: Any = None
        self._tonight: Any = None
        self._free = math.nan  # when the day's previous activity ended
        self._arrival = 0.0  # of an overnight outbound service, in minutes from the start of day 1
        self._reported_early = False

    def follow(self) -> None:
        for day, stops in enumerate(self._plan.activities):
            self._free, self._tonight = math.nan, None
            types = [self._take_part(stop) for stop in stops]
            self._slept_at = self._tonight
            self._end_day(day, types)

    def _end_day(self, day: int, types: list[Any]) -> None:
        plan = self._plan
        if self._arrival >= (day + 1) * DAY:  # still on the way at midnight
            return
        is_last = day == len(plan.days) - 1
        if not is_last and types[-1:] != ["accommodation"]:
            plan.fault("night_without_hotel", None, f"day {day + 1} does not end at a hotel")
        if not types:
            plan.fault("empty_day", None, f"day {day + 1} has no activity")
        elif not is_last and self._arrival < day * DAY:
            if "attraction" not in types:
                plan.fault("day_without_visit", None, f"day {day + 1} is a full day with no attraction")
            if "lunch" not in types and "dinner" not in types:
                plan.fault("day_without_meal", None, f"day {day + 1} is a full day with neither lunch nor dinner")

    def _take_part(self, stop: Stop) -> Any:
        """Go to an activity, take part, and give its type."""
        day, _, activity = stop
        kind = activity.get("type")
        start, end = self._times(stop, activity)
        legs: Any = activity.get("transports")
        travels = legs and isinstance(legs, list) and (self._arrival or id(activity) not in self._plan.vouched)
        sets_off, arrives = self._travel(stop, legs) if travels else (start, self._free)
        if day * DAY + sets_off < self._arrival and not self._reported_early:
            arrival = f"day {int(self._arrival // DAY) + 1} at {to_clock(int(self._arrival % DAY))}"
            self._plan.fault("before_arrival", stop, f"the outbound service only arrives on {arrival}")
            self._reported_early = True
        if kind in INTERCITY:
            self._board(stop, start, end, arrives)
        elif kind in _STOPS:
            if kind == "breakfast":
                self._breakfast(stop)
            if 0 < end - start < rules.SHORTEST_STOP_MINUTES:
                least = rules.SHORTEST_STOP_MINUTES
                self._plan.fault("short_stop", stop, f"it lasts {end - start:g} min; a stop takes at least {least}")
        elif kind == "accommodation":
            self._tonight = activity.get("position")
        self._free = end
        return kind

    def _times(self, stop: Stop, entry: dict[str, Any]) -> tuple[float, float]:
        try:
            return TIMES_OF_DAY[entry["start_time"]], TIMES_OF_DAY[entry["end_time"]]
        except UNREADABLE:
            start, end = _clock(entry, "start_time"), _clock(entry, "end_time")
        if _is_impossible(entry.get("start_time")) or _is_impossible(entry.get("end_time")):
            times = show(entry, "start_time", "end_time")
            self._plan.fault("impossible_clock", stop, f"{times}; times run from 00:00 to 24:00")
        return start, end

    def _board(self, stop: Stop, start: float, end: float, at_station: float) -> None:
        day, number, service = stop
        plan, mode = self._plan, service["type"]
        if day or number:
            if 0 <= start - at_station < rules.BOARDING_MINUTES[mode]:
                spare = f"{start - at_station:g} minutes after the party arrives"
                plan.fault(
                    "tight_connection", stop, f"it leaves {spare}; boarding takes {rules.BOARDING_MINUTES[mode]}"
                )
            return
        if service.get("transports"):
            plan.fault("journey_before_trip", stop, "it has a journey in a city that the party has not reached")
        keys = (service.get(key) for key in (SERVICE_ID_KEYS[mode], "start", "end"))
        listed = plan.timetables.find(plan.trip.start_city, plan.trip.target_city, mode, *keys)
        if listed and 0 <= start <= DAY and 0 <= end <= DAY:
            hours = listed.hours if listed.hours and math.isfinite(listed.hours) else 0
            if nights := max(round((start + hours * 60 - end) / DAY) if hours else 0, end < start):
                self._arrival = nights * DAY + end

    def _breakfast(self, stop: Stop) -> None:
        meal = stop[2]
        place = meal.get("position")
        if row_of(self._city.restaurants, place):
            if misses_window(meal):
                self._plan.fault("breakfast_out_of_hours", stop, outside_window(meal))
        elif row_of(self._city.hotels, place) and place != self._slept_at:
            slept = brief(self._slept_at) if self._slept_at else "no hotel"
            self._plan.fault("breakfast_at_other_hotel", stop, f"the night before, the party slept at {slept}")

    def _travel(self, stop: Stop, legs: list[Any]) -> tuple[float, float]:
        """When the journey begins and ends."""
        plan = self._plan
        sets_off = end = math.nan
        for leg in legs:
            if not isinstance(leg, dict):
                continue
            start, end = self._times(stop, leg)
            if leg is legs[0]:
                sets_off = start
            mode, km = leg.get("mode"), leg.get("distance")
            if mode == "metro":
                if start < rules.METRO_OPENS or end > rules.METRO_CLOSES:
                    hours = f"{to_clock(rules.METRO_OPENS)} to {to_clock(rules.METRO_CLOSES)}"
                    plan.fault("metro_at_night", stop, f"{show(leg, 'start_time', 'end_time')}; the metro runs {hours}")
            elif mode in ("walk", "taxi") and isinstance(km, NUMBER) and km > _LONGEST_KM[mode]:
                plan.fault(f"long_{mode}", stop, f"a {mode} leg is {brief(km)} km; the limit is {_LONGEST_KM[mode]:g}")
        return sets_off, end
