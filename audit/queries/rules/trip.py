"""The programs fit the trip: its days, its party and its cities."""

from collections.abc import Iterator
from functools import partial

from audit.findings import PROGRAMS, Code, Finding
from audit.queries.subject import QueryUnderAudit
from tripforge.errors import did_you_mean
from tripforge.queries import Trip
from tripforge.requirements import named_cities, place_kind, scopes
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


def _city_fault(subject: QueryUnderAudit, field: str, name: str) -> Finding | None:
    uid, lang = subject.query.uid, subject.query.lang
    known = [city.in_lang(lang) for city in subject.cities]
    if name in known:
        is_there = not subject.sandbox or subject.city_named(name)
        return None if is_there else BAD_CITY.at(uid, field, f"The sandbox has no city {name!r}.")
    right = city.in_lang(lang) if (city := subject.cities.find_typed(name)) else None
    hint = did_you_mean(right or name, known)
    if subject.sandbox:
        return BAD_CITY.at(uid, field, f"{name!r} is none of the sandbox's cities.{hint}", suggestion=right)
    remedy = hint or " If your sandbox adds it, give --sandbox."
    return BAD_CITY.at(uid, field, f"{name!r} is none of the benchmark's ten cities.{remedy}", suggestion=right)


def _cities(subject: QueryUnderAudit) -> Iterator[Finding]:
    trip = subject.query.trip
    for field, name in (("start_city", trip.start_city), ("target_city", trip.target_city)):
        if fault := _city_fault(subject, field, name):
            yield fault
    if trip.start_city == trip.target_city:
        yield BAD_CITY.at(subject.query.uid, "target_city", f"The trip starts and ends in {trip.start_city}.")


def _other_cities(subject: QueryUnderAudit) -> Iterator[Finding]:
    target = subject.query.trip.target_city
    for program in subject.parsed_programs:
        for name in named_cities(program.source):
            if name != target and subject.cities.find(name):
                message = f"The program looks places up in {name}, but the trip goes to {target}."
                yield subject.about_literal(TRIP_MISMATCH, program, name, message, target)


def check(subject: QueryUnderAudit) -> Iterator[Finding]:
    yield from _cities(subject)
    yield from subject.obstacles(TRIP_MISMATCH, partial(_clash, subject.query.trip))
    yield from _other_cities(subject)
    sources = "".join(subject.query.programs)
    checks = {"days": "day_count", "party size": "people_count", "tickets": "activity_tickets"}
    if unchecked := [what for what, function in checks.items() if function not in sources]:
        yield UNCHECKED_BASICS.at(subject.query.uid, PROGRAMS, f"No program checks the {', '.join(unchecked)}.")
