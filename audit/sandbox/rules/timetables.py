"""Trains and flights: their stops, and their times against their length."""

from collections.abc import Iterator

from audit.findings import Code
from audit.sandbox.database import Database, Fault, describe, number_in, text_of
from audit.sandbox.rules.positions import NOT_IN_POI
from tripforge.cities import CityName
from tripforge.clock import DAY, to_minutes
from tripforge.sandbox.raw import RawRow

NAMELESS_STOP = Code("nameless_stop", "error", "A stop is called just 'Station', with no name.", "source")
WRONG_STOP = Code("wrong_stop", "error", "A station or airport's name lacks its own city's name, or has another's.")
WRONG_DURATION = Code(
    "wrong_duration", "warning", "A service's times and its duration are over an hour apart.", "source"
)

_NAMELESS = frozenset(["站", "火车站", "机场", "station", "railway station", "train station", "airport"])
_SLACK_MINUTES = 60  # a train's duration leaves out some of its halts


def _stop_fault(database: Database, row: RawRow, column: str, city: CityName | None) -> Fault | None:
    name = text_of(row, column)
    if not name.strip():
        return None
    if name.strip().lower() in _NAMELESS:
        return database.fault(NAMELESS_STOP, row, column, f"The stop {name!r} of {describe(row)} has an empty name.")
    # The benchmark finds flights, and a service's cities, by looking for a city's name in the stop's.
    named = [other for other in database.known_cities if other.in_lang(database.lang) in name]
    if len(named) != 1 or city not in (None, named[0]):
        wanted = city.in_lang(database.lang) if city else "one city"
        return database.fault(WRONG_STOP, row, column, f"The stop {name!r} must name {wanted} and no other.")
    if name not in database.points.get(named[0], [name]):
        message = f"The stop {name!r} of {describe(row)} is not in poi.json, so no route reaches it."
        return database.fault(NOT_IN_POI, row, column, message)
    return None


def _minutes_off(row: RawRow) -> float:
    hours = number_in(row.cells.get("Duration"))
    try:
        minutes = to_minutes(text_of(row, "EndTime")) - to_minutes(text_of(row, "BeginTime"))
    except ValueError:
        return 0
    return 0 if hours is None or hours <= 0 else abs((hours * 60 - minutes + DAY / 2) % DAY - DAY / 2)


def check(database: Database) -> Iterator[Fault]:
    sound: set[tuple[str, CityName | None]] = set()
    for row in database.rows("trains", "flights"):
        for column, city in zip(("From", "To"), row.cities or (None, None), strict=True):
            if (stop := (text_of(row, column), city)) not in sound:
                if fault := _stop_fault(database, row, column, city):
                    yield fault
                else:
                    sound.add(stop)
        if _minutes_off(row) > _SLACK_MINUTES:
            message = "runs from {BeginTime} to {EndTime}, but is said to take {Duration} hours.".format_map(row.cells)
            yield database.fault(WRONG_DURATION, row, "Duration", f"{describe(row)} {message}")
