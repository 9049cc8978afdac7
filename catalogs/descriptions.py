"""Finding what a description means: the cheapest hotel with a pool, the first high-speed train, and so on.

Each answer holds everything that ties, or so nearly that a careful reader could take it for the best.
"""

import heapq
from collections.abc import Collection, Iterable
from itertools import islice
from math import dist, isfinite
from typing import Literal

from catalogs.conventions import FAMOUS_SIGHTS, HIGH_SPEED_LETTERS
from tripforge.sandbox import City, PlaceKind, Sandbox, Service
from tripforge.trip import Trip

Direction = Literal["outbound", "return"]

# Distances that differ by no more than the larger of these count as a tie.
_TIE_SHARE, _TIE_KM = 0.1, 0.05
_SHORTLIST = 12  # places, nearest in degrees, whose true distance is worked out


def cheapest_places(city: City, kind: PlaceKind, labels: Collection[str]) -> tuple[str, ...]:
    """The cheapest of the places that have one of these labels, or of all if no label is given."""
    rows = [row for row in city.rows(kind) if row.name and isfinite(row.price) and (not labels or row.label in labels)]
    least = min((row.price for row in rows), default=0)
    return tuple(sorted({row.name for row in rows if row.price == least}))


def nearest_places(city: City, kind: PlaceKind, labels: Collection[str], landmark: str) -> tuple[str, ...]:
    """The places nearest a landmark in a straight line, among those with one of these labels, or among all."""
    positions = city.positions
    if landmark not in positions:
        return ()
    names = {row.name for row in city.rows(kind) if row.name in positions and (not labels or row.label in labels)}
    centre = positions[landmark]
    shortlist = heapq.nsmallest(_SHORTLIST, names, key=lambda name: (dist(centre, positions[name]), name))
    distances = {name: city.router.distance(landmark, name) for name in shortlist}
    least = min(distances.values(), default=0)
    farthest = least + max(least * _TIE_SHARE, _TIE_KM)
    return tuple(sorted(name for name, km in distances.items() if km <= farthest))


def famous_sights(city: City) -> tuple[str, ...]:
    return tuple(islice(city.attractions, FAMOUS_SIGHTS))


def is_high_speed(service: Service) -> bool:
    return service.mode == "train" and service.id.startswith(HIGH_SPEED_LETTERS)


def high_speed_trains(sandbox: Sandbox, trip: Trip, direction: Direction) -> list[Service]:
    return list(filter(is_high_speed, sandbox.services(*_ends(trip, direction), "train")))


def flights(sandbox: Sandbox, trip: Trip, direction: Direction) -> list[Service]:
    return sandbox.services(*_ends(trip, direction), "airplane")


def lowest_fare(services: Iterable[Service]) -> float | None:
    return min((row.price for row in services if row.price is not None and isfinite(row.price)), default=None)


def _ends(trip: Trip, direction: Direction) -> tuple[str, str]:
    return (trip.start_city, trip.target_city) if direction == "outbound" else (trip.target_city, trip.start_city)
