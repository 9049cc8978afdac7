"""Places that cannot be routed to, or are not where they should be."""

import math
from collections.abc import Iterator
from statistics import median

from audit.findings import Code, Severity
from audit.sandbox.database import Database, Fault, describe, position_of
from tripforge.errors import did_you_mean
from tripforge.sandbox.raw import PLACE_KINDS

NOT_IN_POI = Code("not_in_poi", "error", "A place, station or airport is missing from its city's poi.json.")
POSITION_DIFFERS = Code("position_differs", "error", "A table and poi.json put a place at different spots.", "source")
FAR_FROM_CITY = Code(
    "far_from_city", "warning", "A place is over 2 degrees from the middle of its city; over 4 is an error.", "source"
)

FAR_DEGREES, ELSEWHERE_DEGREES = 2, 4  # Chongqing's own counties reach 3.6
SAME_SPOT_DEGREES = 0.001  # about 100 m
_SUGGESTIONS = 20  # each one searches a city's names


def _far(database: Database) -> Iterator[Fault]:
    tables = (*PLACE_KINDS, "poi", "subway_stations")
    located = [
        (row, spot) for row in database.rows(*tables) if not database.is_copy(row) and (spot := position_of(row))
    ]
    for city in database.cities:
        own = [(row, spot) for row, spot in located if row.cities[0] == city]
        middle = [median(axis) for axis in zip(*(spot for _, spot in own), strict=True)]
        for row, (lat, lon) in own:
            if (degrees := max(abs(lat - middle[0]), abs(lon - middle[1]))) > FAR_DEGREES:
                message = (
                    f"{describe(row)} at {lat}, {lon} is {degrees:.1f} degrees from {city.in_lang(database.lang)}."
                )
                severity: Severity | None = "error" if degrees > ELSEWHERE_DEGREES else None
                yield database.fault(FAR_FROM_CITY, row, "lat,lon", message, severity=severity)


def check(database: Database) -> Iterator[Fault]:
    yield from _far(database)
    missing = 0
    for (city, name), rows in database.places.items():
        points = database.points.get(city)
        if points is None or not name.strip():
            continue
        if name not in points:
            missing += 1
            spare = (other for other in points if (city, other) not in database.places)
            hint = did_you_mean(name, spare) if missing <= _SUGGESTIONS else ""
            yield database.fault(
                NOT_IN_POI, rows[0], "name", f"{name!r} is not in poi.json, so no route reaches it.{hint}"
            )
            continue
        routed, spots = position_of(points[name]), [spot for row in rows if (spot := position_of(row))]
        if routed and spots and all(math.dist(spot, routed) > SAME_SPOT_DEGREES for spot in spots):
            message = f"{name!r} is at {spots[0]} here, and at {routed} in poi.json, row {points[name].number}."
            yield database.fault(POSITION_DIFFERS, rows[0], "lat,lon", message)
