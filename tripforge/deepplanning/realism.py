"""Faults that the benchmark's checks let through. They are reported beside the scores and never change them."""

from dataclasses import replace

from tripforge.clock import DAY, to_clock

from .checks import (
    ANCHORS,
    COST_TOLERANCE,
    Faults,
    Submission,
    essential_attraction_coverage,
    essential_meal_coverage,
    fares_of,
)
from .database import Cells, number
from .hours import transfer_window
from .plans import INTERCITY, KINDS, RIDE, Activity, city_name


def _scheduled(submission: Submission, leg: Activity) -> list[Cells]:
    """The timetable rows that have this line's number, stations, date and times."""
    if leg.slot is None:
        return []
    day = submission.meta.date_of(leg.day)
    return [
        row
        for row in submission.tables.legs(leg.text("number"))
        if (row["dep_station_name"], row["arr_station_name"]) == (leg.begins_at, leg.ends_at)
        and row["dep_datetime"][:16] == f"{day} {to_clock(leg.slot.start)}"
        and row["arr_datetime"][11:16] == to_clock(leg.slot.end % DAY)
    ]


def timetable(submission: Submission) -> Faults:
    for leg in submission.plan.of_kind(INTERCITY):
        rows, scheduled = submission.tables.legs(leg.text("number")), _scheduled(submission, leg)
        if rows and not scheduled:
            runs = "{dep_station_name} {dep_datetime} to {arr_station_name} {arr_datetime}".format_map(rows[0])
            yield f"{leg}: shown from {leg.begins_at} to {leg.ends_at}, but it runs from {runs}"
        elif scheduled and round(leg.cost) not in fares_of(scheduled):
            yield f"{leg}: {leg.cost:g} is not this departure's fare"


def connections(submission: Submission) -> Faults:
    for index, day in enumerate(submission.plan.days):
        if len(legs := day.of_kind(INTERCITY)) < 2:
            continue
        routes = [{row["route_index"] for row in submission.tables.legs(leg.text("number"))} for leg in legs]
        if not set.intersection(*routes):
            yield f"Day {day.position}: its flights and trains are not one route, yet only the first fare is counted"
        if index == 0:
            arrival = replace(day, activities=[line for line in day.activities if line not in legs[:-1]])
            by_last_leg = submission._replace(plan=replace(submission.plan, days=[arrival]))
            yield from essential_meal_coverage(by_last_leg)
            yield from essential_attraction_coverage(by_last_leg)


def round_trip(submission: Submission) -> Faults:
    home, away = city_name(submission.meta.org), city_name(submission.meta.dest[0])
    for day, journey in ((submission.plan.days[0], (home, away)), (submission.plan.days[-1], (away, home))):
        if day.journey != journey or not day.of_kind(INTERCITY):
            yield f"Day {day.position} does not travel from {journey[0]} to {journey[1]}"


def city_rides(submission: Submission) -> Faults:
    here = ""
    for line in submission.plan.of_kind(RIDE, *ANCHORS):
        if here and line.begins_at and line.begins_at != here:
            yield f"{line}: no ride leads from {here} to {line.begins_at}"
        here = line.ends_at or here
    for line in submission.plan.of_kind(RIDE):
        ride = submission.tables.ride_between(line.begins_at, line.ends_at)
        if line.cost < 0:
            yield f"{line}: the fare is {line.cost:g}"
        elif ride is None and line.begins_at != line.ends_at and submission.tables.has_matrix:
            yield f"{line}: the tables have no ride from {line.begins_at!r} to {line.ends_at!r}, so it is unchecked"
        elif ride and round(line.cost) != round(ride.cost):
            yield f"{line}: the fare is {ride.cost:g}, not {line.cost:g}"
        if ride and line.slot and line.slot.minutes < transfer_window(ride.minutes)[0]:
            yield f"{line}: the ride takes {ride.minutes:g} minutes, not {line.slot.minutes}"


def nights(submission: Submission) -> Faults:
    constraints = submission.meta.hard_constraints
    required = [constraints[key].get("hotel_name") for key in constraints if key.startswith("hotel_")]
    for day in submission.plan.days[:-1]:
        stops = day.of_kind("hotel")
        if not day.hotel:
            yield f"Day {day.position} names no hotel for the night"
        elif stops and stops[-1].name != day.hotel:
            yield f"Day {day.position} pays for {day.hotel} but ends at {stops[-1].name!r}"
        elif required and day.hotel not in required:
            yield f"Day {day.position} is spent at {day.hotel}, not at the required {required[0]}"


def bookkeeping(submission: Submission) -> Faults:
    for day in submission.plan.days:
        if number(day.stated_number) != day.position:
            yield f"Day {day.position} is numbered {day.stated_number!r}"
        yield from (f"{line}: the type {line.kind!r} is unknown" for line in day.activities if line.kind not in KINDS)
    for part, cost in submission.plan.costs(submission.meta).items():
        stated = number(submission.plan.budget.get(part))
        if stated is not None and abs(stated - cost) > COST_TOLERANCE * abs(stated):
            yield f"The subtotal for {part} is {stated:g} but its lines add up to {cost:g}"


RULES = (timetable, connections, round_trip, city_rides, nights, bookkeeping)


def realism_faults(submission: Submission) -> dict[str, list[str]]:
    """The broken rules, each with its reasons."""
    return {rule.__name__: faults for rule in RULES if submission.plan.days and (faults := list(rule(submission)))}
