"""Failures that lie in the query, so that no plan could have passed. The benchmark's verdict stays; the blame moves."""

import re
from functools import lru_cache

from tripforge.dsl import Program
from tripforge.dsl.describing import brief
from tripforge.evaluator.verdict import Reason
from tripforge.plans import INTERCITY
from tripforge.sandbox import City, Sandbox
from tripforge.sandbox.layout import PLACE_TABLES
from tripforge.trip import Trip

_READS_THE_TRIP = re.compile(r"day_count|people_count|(?:start|target)_city\(plan\)\s*[=!]=")
_READS_A_PLACE = re.compile(r"activity_position|(?:attraction|restaurant|accommodation)_type\(")
# Types, modes, keys, times and the ids of services: the literals that name no place and no label.
_NO_NAME = re.compile(r"[a-z_]*|\d+:\d+|[A-Z]*\d+|TrainID|FlightID")


def contradicts_trip(program: Program, trip: Trip, sandbox: Sandbox) -> bool:
    """Whether a program fails on the query's own days, party and cities, before it looks at any activity."""
    if not _READS_THE_TRIP.search(program.source):
        return False
    return program.status(trip.as_fields() | {"itinerary": [None] * trip.days}, sandbox) == "fails"


@lru_cache(maxsize=64)
def _labels(city: City) -> frozenset[str]:
    return frozenset(place.label for kind in PLACE_TABLES for place in city.rows(kind))


def unknown_names(program: Program, trip: Trip, sandbox: Sandbox) -> list[str]:
    """The names and labels in a program that the trip's city lacks."""
    if not _READS_A_PLACE.search(program.source):
        return []
    city = sandbox.cities[trip.target_city]
    strangers = (text for text in program.texts if text not in city.positions and not _NO_NAME.fullmatch(text))
    return [text for text in strangers if text not in _labels(city) and not sandbox.known_cities.find(text)]


def missing_connection(trip: Trip, sandbox: Sandbox) -> Reason | None:
    """Why nobody can make the trip, if the timetables have no way there or no way back."""
    for origin, destination in (trip.start_city, trip.target_city), (trip.target_city, trip.start_city):
        if not any(sandbox.services(origin, destination, mode) for mode in INTERCITY):
            message = f"a fault of the query: no train or flight goes from {brief(origin)} to {brief(destination)}"
            return Reason("faulty_trip", message)
    return None
