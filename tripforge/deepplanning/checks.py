"""The 21 commonsense checks, under the benchmark's names. Each yields a sentence for every fault that it finds."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from tripforge.cities import han_pattern
from tripforge.clock import DAY, to_clock

from .database import PRICE_COLUMNS, Cells, Database, number
from .hours import WEEKDAYS, Slot, closed_on, is_always_open, opening_hours, read_slot, transfer_window
from .plans import INTERCITY, MAX_ACTIVITIES, RIDE, TOTAL, Activity, Day, Plan, city_name
from .tasks import Meta

Faults = Iterator[str]
ANCHORS = ("hotel", "attraction", "meal", INTERCITY)
_TABLE_OF = {"attraction": "attraction", "meal": "restaurant"}
COST_TOLERANCE = 0.10


class Submission(NamedTuple):
    plan: Plan
    meta: Meta
    tables: Database


Check = Callable[[Submission], Faults]


def valid_trip_duration(submission: Submission) -> Faults:
    if len(submission.plan.days) != submission.meta.days:
        yield f"The plan has {len(submission.plan.days)} days and the trip has {submission.meta.days}"


def closed_loop_route_structure(submission: Submission) -> Faults:
    home = city_name(submission.meta.org)
    if (first := submission.plan.days[0].journey) and first[0] != home:
        yield f"The first day leaves {first[0]}, not {home}"
    if (last := submission.plan.days[-1].journey) and last[1] != home:
        yield f"The last day ends in {last[1]}, not {home}"


def seamless_intercity_transfers(submission: Submission) -> Faults:
    def city_of(station: str) -> str:
        return city_name(submission.tables.station_cities.get(station) or "".join(han_pattern().findall(station))[:2])

    here = city_name(submission.meta.org)
    for day in submission.plan.days:
        start, end = day.journey or (city_name(day.heading),) * 2
        if start != here:
            yield f"Day {day.position} begins in {start!r} but the traveller is in {here}"
        legs = [(city_of(leg.begins_at), city_of(leg.ends_at)) for leg in day.of_kind(INTERCITY)]
        if day.journey and day.journey not in legs:
            yield f"Day {day.position} has no flight or train from a station of {start} to one of {end}"
        here = end


def _has_table(submission: Submission, table: str) -> Faults:
    if not submission.tables.by_name(table):
        yield f"The task's {table} table is missing or empty"


def _listed_at_price(submission: Submission, table: str, where: object, name: str, price: object) -> Faults:
    row = submission.tables.find(table, name)
    if row is None:
        yield f"{where}: no {table} is named {name!r}"
    elif (listed := number(row[PRICE_COLUMNS[table]])) is not None:
        stated = None if isinstance(price, str) else number(price)
        if stated is None or round(stated) != round(listed):
            yield f"{where}: the price is {listed:g}, not {price!r}"


def validated_accommodation(submission: Submission) -> Faults:
    yield from _has_table(submission, "hotel")
    for day in submission.plan.days:
        is_last = day is submission.plan.days[-1]
        if day.hotel and not (is_last and day.hotel == "-"):
            yield from _listed_at_price(
                submission, "hotel", f"Day {day.position}, {day.hotel}", day.hotel, day.nightly_price
            )
        if is_last:
            break
        for stop in day.of_kind("hotel"):
            if stop.name and not submission.tables.find("hotel", stop.name):
                yield f"{stop}: no hotel has this name"


def _validated(submission: Submission, kind: str) -> Faults:
    yield from _has_table(submission, table := _TABLE_OF[kind])
    for stop in submission.plan.of_kind(kind):
        yield from _listed_at_price(submission, table, stop, stop.name, stop.details.get("cost"))


def validated_attractions(submission: Submission) -> Faults:
    return _validated(submission, "attraction")


def validated_meals(submission: Submission) -> Faults:
    return _validated(submission, "meal")


def fares_of(legs: list[Cells]) -> set[int]:
    return {round(fare) for leg in legs if (fare := number(leg["price"])) is not None}


def validated_transportation(submission: Submission) -> Faults:
    for leg in submission.plan.of_kind(INTERCITY):
        if missing := [key for key in ("number", "from", "to", "cost") if not leg.text(key)]:
            yield f"{leg}: no {', '.join(missing)} is given"
        elif not (rows := submission.tables.legs(leg.text("number"))):
            yield f"{leg}: no timetable has this number"
        elif number(leg.details["cost"]) is None or round(leg.cost) not in fares_of(rows):
            yield f"{leg}: the fare is {' or '.join(map(str, sorted(fares_of(rows))))}, not {leg.details['cost']!r}"


def traceable_accommodation(submission: Submission) -> Faults:
    *nights, last = submission.plan.days
    for day in nights:
        if not day.accommodation:
            yield f"Day {day.position} names no accommodation"
        elif not day.of_kind("hotel"):
            yield f"Day {day.position} has no hotel line"
    named = last.hotel if last.stay else last.accommodation
    if named and named != "-":
        yield "The last day names an accommodation"


def ends_with_accommodation(submission: Submission) -> Faults:
    for day in submission.plan.days[:-1]:
        if not day.activities or day.activities[-1].kind != "hotel":
            yield f"Day {day.position} does not end at the hotel"


class _Needs(NamedTuple):
    occasion: str
    meals: range
    visits: int


def _at_least(meals: int) -> range:
    return range(meals, MAX_ACTIVITIES + 1)


def _at_most(meals: int) -> range:
    return range(meals + 1)


def _meals_on_arriving(hour: float) -> range:
    if hour < 10:
        return _at_least(2)
    return _at_least(1) if hour < 15 else _at_most(1)


def _meals_on_leaving(hour: float) -> range:
    if hour < 9:
        return _at_most(0)
    return _at_most(1) if hour < 15 else _at_least(1)


def _needs(day: Day, meta: Meta) -> Iterator[_Needs]:
    """What a day must hold, going by when its first flight or train reaches or leaves the destination."""
    if not day.journey:
        yield _Needs(f"Day {day.position}, a whole day,", _at_least(2), 2)
    elif (legs := day.of_kind(INTERCITY)) and (slot := read_slot(legs[0].time, DAY)):
        origin, destination = day.journey
        away, leaves, arrives = city_name(meta.dest[0]), slot.start / 60, slot.end / 60
        if destination == away:
            occasion = f"Day {day.position}, arriving at {to_clock(slot.end)},"
            yield _Needs(occasion, _meals_on_arriving(arrives), int(arrives < 12))
        if origin == away:
            occasion = f"Day {day.position}, leaving at {to_clock(slot.start)},"
            yield _Needs(occasion, _meals_on_leaving(leaves), int(leaves > 16))


def _whole_slots(activities: list[Activity]) -> list[Slot]:
    return sorted(slot for activity in activities if (slot := read_slot(activity.time, DAY)))


def essential_meal_coverage(submission: Submission) -> Faults:
    for day in submission.plan.days:
        meals = _whole_slots(day.of_kind("meal"))
        for occasion, allowed, _ in _needs(day, submission.meta):
            if len(meals) not in allowed:
                bound = f"at least {allowed[0]}" if len(meals) < allowed[0] else f"at most {allowed[-1]}"
                yield f"{occasion} takes {bound} meals and has {len(meals)}"
            elif len(meals) > 1 and (gap := meals[1].start - meals[0].end) < 120:
                yield f"{occasion} has {gap} minutes between its first two meals, under 120"


def essential_attraction_coverage(submission: Submission) -> Faults:
    for day in submission.plan.days:
        visits = day.of_kind("attraction")
        names = {visit.name for visit in visits} - {""}
        rides = [ride for ride in day.of_kind(RIDE) if names & {ride.begins_at, ride.ends_at}]
        minutes = sum(slot.minutes for slot in _whole_slots(visits + rides))
        for occasion, _, needed in _needs(day, submission.meta):
            if len(visits) < needed and minutes < 240:
                wanted = "a visit" if day.journey else "2 visits or 240 minutes of sightseeing"
                yield f"{occasion} needs {wanted} and has {len(visits)} ({minutes} minutes)"


class _Timed(NamedTuple):
    slot: Slot
    activity: Activity


def _timed(activities: list[Activity]) -> list[_Timed]:
    return [_Timed(activity.slot, activity) for activity in activities if activity.slot]


def no_time_overlaps(submission: Submission) -> Faults:
    for day in submission.plan.days:
        by_start = sorted(_timed(day.activities), key=lambda timed: timed.slot.start)
        for (earlier, before), (later, after) in pairwise(by_start):
            if later.start < earlier.end:
                yield f"{after}: starts before {before.time} ends"


def reasonable_transfer_time(submission: Submission) -> Faults:
    for day in submission.plan.days:
        buffers = [slot for slot, _ in _timed(day.of_kind("buffer"))]
        for (earlier, before), (later, after) in pairwise(_timed(day.of_kind(*ANCHORS))):
            if later.start < earlier.end or before.ends_at == after.begins_at:
                continue
            if ride := submission.tables.ride_between(before.ends_at, after.begins_at):
                waited = sum(slot.minutes for slot in buffers if earlier.end <= slot.start and slot.end <= later.start)
                low, high = transfer_window(ride.minutes)
                if not low <= (taken := later.start - earlier.end - waited) <= high:
                    yield f"{after}: {taken} minutes from {before.ends_at}, outside {low:g} to {high:g}"


def _known(submission: Submission, kind: str) -> Iterator[tuple[Activity, Cells]]:
    return (
        (stop, row)
        for stop in submission.plan.of_kind(kind)
        if (row := submission.tables.find(_TABLE_OF[kind], stop.name))
    )


def _within_hours(stop: Activity, row: Cells) -> Faults:
    slot, hours = stop.slot, opening_hours(row)
    if slot is None:
        yield f"{stop}: the time cannot be read"
    elif hours and not any(hours.start <= slot.start + shift and slot.end + shift <= hours.end for shift in (0, DAY)):
        yield f"{stop}: outside the hours {row['opening_time']}-{row['closing_time']}"


def attraction_visit_within_opening_hours(submission: Submission) -> Faults:
    yield from _has_table(submission, "attraction")
    for stop, row in _known(submission, "attraction"):
        if opening_hours(row):
            yield from _within_hours(stop, row)
        elif not is_always_open(row):
            yield f"{stop}: the table's hours cannot be read"


def dining_within_service_hours(submission: Submission) -> Faults:
    yield from _has_table(submission, "restaurant")
    for stop, row in _known(submission, "meal"):
        yield from _within_hours(stop, row)


def avoidance_of_closure_days(submission: Submission) -> Faults:
    yield from _has_table(submission, "attraction")
    first = submission.meta.depart_weekday or submission.meta.depart_date.isoweekday()
    for stop, row in _known(submission, "attraction"):
        if closed_on(row, weekday := (first + stop.day - 2) % 7):
            yield f"{stop}: closed on {WEEKDAYS[weekday].capitalize()}s"


def _lasts(stop: Activity, shortest: float, longest: float) -> Faults:
    if stop.slot is None:
        yield f"{stop}: the time cannot be read"
    elif not shortest <= stop.slot.minutes <= longest:
        yield f"{stop}: lasts {stop.slot.minutes} minutes, outside {shortest:g} to {longest:g}"


def reasonable_duration_at_attractions(submission: Submission) -> Faults:
    yield from _has_table(submission, "attraction")
    for stop, row in _known(submission, "attraction"):
        shortest, longest = number(row["min_visit_hours"]), number(row["max_visit_hours"])
        if shortest is not None and longest is not None:
            yield from _lasts(stop, round(60 * shortest, 6), round(60 * longest, 6))


def reasonable_meal_duration(submission: Submission) -> Faults:
    for meal in submission.plan.of_kind("meal"):
        yield from _lasts(meal, 30, 150)


def cost_calculation_correctness(submission: Submission) -> Faults:
    costs, stated = submission.plan.costs(submission.meta), number(submission.plan.budget.get(TOTAL))
    total = sum(costs.values())
    if stated is None:
        yield "The plan states no total"
    elif total != stated and not (stated > 0 and abs(total - stated) / stated <= COST_TOLERANCE):
        parts = ", ".join(f"{name} {cost:g}" for name, cost in costs.items())
        yield f"The stated total {stated:g} is over 10% away from {total:g} ({parts})"


def _repeats(submission: Submission, kind: str) -> Faults:
    counts = Counter(stop.name for stop in submission.plan.of_kind(kind) if stop.name)
    return (f"{name} occurs {count} times" for name, count in counts.items() if count > 1)


def diverse_meal_options(submission: Submission) -> Faults:
    return _repeats(submission, "meal")


def diverse_attraction_options(submission: Submission) -> Faults:
    return _repeats(submission, "attraction")


DIMENSIONS: dict[str, tuple[Check, ...]] = {
    "Route Consistency": (valid_trip_duration, closed_loop_route_structure, seamless_intercity_transfers),
    "Sandbox Compliance": (validated_accommodation, validated_attractions, validated_meals, validated_transportation),
    "Itinerary Structure": (
        traceable_accommodation,
        ends_with_accommodation,
        essential_meal_coverage,
        essential_attraction_coverage,
    ),
    "Time Feasibility": (no_time_overlaps, reasonable_transfer_time),
    "Business Hours": (attraction_visit_within_opening_hours, dining_within_service_hours, avoidance_of_closure_days),
    "Duration Rationality": (reasonable_duration_at_attractions, reasonable_meal_duration),
    "Cost Calculation Accuracy": (cost_calculation_correctness,),
    "Activity Diversity": (diverse_meal_options, diverse_attraction_options),
}


def run_check(check: Check, submission: Submission) -> list[str]:
    # The benchmark fails a plan without days in every check but one.
    if not submission.plan.days and check is not avoidance_of_closure_days:
        return ["The plan has no days"]
    return list(check(submission))
