"""The programs fit the trip: its days, its party and its cities."""

from collections.abc import Iterator
from functools import partial

from audit.findings import Code, Finding
from audit.queries.case import Case
from tripforge.cities import CITIES, find_city
from tripforge.errors import did_you_mean
from tripforge.queries import Trip
from tripforge.requirements import place_kind, scopes
from tripforge.requirements.model import COMPARE, Every, HotelNear, Members, Requirement, Some, Total
from tripforge.travel_rules import TAXI_SEATS, cars_needed, rooms_needed

TRIP_MISMATCH = Code("trip_mismatch", "error", "A program is at odds with the trip's days, party or cities.")
BAD_CITY = Code("bad_city", "error", "A city is unknown, in the other language, or at both ends of the trip.")
UNCHECKED_BASICS = Code("missing_basic_checks", "warning", "No program checks the days, the party size or the tickets.")


def _head_count(trip: Trip, leaf: Every) -> str | None:
    field, op, value = leaf.condition.field, leaf.condition.op, leaf.condition.value
    if isinstance(value, str) or op not in ("==", "<=", "<"):
        return None
    if field in ("tickets", "metro_tickets") and not COMPARE[op](trip.people, value):
        return f"The program fixes {value:g} tickets, but the party is {trip.people}."
    if field == "cars" and value - (op == "<") < cars_needed(trip.people):
        return f"The program allows {value:g} car(s) of {TAXI_SEATS} seats a taxi ride, but the party is {trip.people}."
    if field == "rooms" and value - (op == "<") < rooms_needed(trip.people):
        return f"The program fixes {value:g} room(s) a night, too few for a party of {trip.people}."
    return None


def _clash(trip: Trip, leaf: Requirement) -> str | None:
    if isinstance(leaf, Total) and leaf.measure in ("days", "people"):
        actual = trip.days if leaf.measure == "days" else trip.people
        if not COMPARE[leaf.op](actual, leaf.value):
            return f"The program wants {leaf.measure} {leaf.op} {leaf.value:g}, but the record has {actual}."
    if isinstance(leaf, Every):
        return _head_count(trip, leaf)
    if isinstance(leaf, HotelNear) and trip.days == 1:
        return "The program measures from the hotel, but a day trip has none."
    for scope in scopes(leaf):
        if scope.day and scope.day > trip.days:
            return f"The program is about day {scope.day}, but the trip has {trip.days}."
        wanted = isinstance(leaf, Some) or (isinstance(leaf, Members) and leaf.relation in ("all", "any", "exactly"))
        if wanted and trip.days == 1 and place_kind(scope) == "accommodation":
            return "The program asks for a hotel, but a day trip has no night."
    return None


def _cities(case: Case) -> Iterator[Finding]:
    uid, trip = case.query.uid, case.query.trip
    known = [city.in_lang(trip.lang) for city in CITIES]
    for field, name in (("start_city", trip.start_city), ("target_city", trip.target_city)):
        if name not in known:
            right = city.in_lang(trip.lang) if (city := find_city(name.strip().lower())) else None
            yield BAD_CITY.at(
                uid, field, f"{name!r} is none of the ten cities.{did_you_mean(right or name, known)}", suggestion=right
            )
        elif case.sandbox and not case.city_named(name):
            yield BAD_CITY.at(uid, field, f"The sandbox has no city {name!r}.")
    if trip.start_city == trip.target_city:
        yield BAD_CITY.at(uid, "target_city", f"The trip starts and ends in {trip.start_city}.")


def check(case: Case) -> Iterator[Finding]:
    yield from _cities(case)
    yield from case.obstacles(TRIP_MISMATCH, partial(_clash, case.query.trip))
    sources = "".join(case.query.programs)
    checks = {"days": "day_count", "party size": "people_count", "tickets": "activity_tickets"}
    if unchecked := [what for what, function in checks.items() if function not in sources]:
        yield UNCHECKED_BASICS.at(case.query.uid, "hard_logic_py", f"No program checks the {', '.join(unchecked)}.")
