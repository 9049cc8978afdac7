"""Journeys inside a city, by the benchmark's rules: straight geodesics at fixed speeds."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import compress, repeat
from typing import TypedDict

from msgspec import Struct

from tripforge.clock import to_clock, to_minutes
from tripforge.sandbox.rows import Position

_SPEED_KMH = {"walk": 5, "metro": 30, "taxi": 40}
_METRO_FARE_STEPS_KM = (4, 9, 14, 21, 28, 37, 48, 61)
# A chord through a sphere ranks distances on the ellipsoid to well within this factor.
_SPHERE_ERROR = 1.02
_SLACK_KM = 1e-6
_NEIGHBOURS = 8
_REMEMBERED = 2**11  # journeys, in each city


class RoutingError(ValueError):
    """An unknown city, place, mode or time."""


class Hop(Struct, frozen=True, gc=False):
    """A leg without its clock times. `price` is for one person or one car."""

    start: str
    end: str
    mode: str
    minutes: int
    price: float
    distance: float


class Leg(TypedDict):
    start: str
    end: str
    mode: str
    start_time: str
    end_time: str
    cost: float
    distance: float


def _minutes(km: float, mode: str) -> int:
    return int(km / _SPEED_KMH[mode] * 60)


def _taxi_fare(km: float) -> float:
    if km <= 1.8:
        return 11.0
    if km <= 10:
        return round(11 + (km - 1.8) * 3.5, 2)
    return round(11 + (10 - 1.8) * 3.5 + (km - 10) * 4.5, 2)


def _metro_fare(km: float) -> int:
    if km <= _METRO_FARE_STEPS_KM[-1]:
        return 2 + bisect_left(_METRO_FARE_STEPS_KM, km)
    return 9 + math.floor((km - 61 + 14) / 15)


def on_sphere(position: Position) -> tuple[float, float, float]:
    """A point in space, in km, such that `math.dist` of two is close to their distance on the ground."""
    latitude, longitude = math.radians(position[0]), math.radians(position[1])
    ring = 6371 * math.cos(latitude)
    return ring * math.cos(longitude), ring * math.sin(longitude), 6371 * math.sin(latitude)


def with_margin(km: float) -> float:
    """How far off a point of `on_sphere` may seem, if on the ground it is no further than one that seems `km` off."""
    return km * _SPHERE_ERROR + _SLACK_KM


class Router:
    def __init__(self, positions: Mapping[str, Position], stations: Sequence[tuple[str, Position]]) -> None:
        from pyproj import Geod

        self._inverse = Geod(ellps="WGS84").inv
        self._positions = positions
        self._stations = list(dict.fromkeys(stations))
        # From south to north, so that only a band of latitudes need be searched.
        points = [on_sphere(position) for _, position in self._stations]
        self._numbers = sorted(range(len(points)), key=lambda number: points[number][2])
        self._points = [points[number] for number in self._numbers]
        self._heights = [point[2] for point in self._points]
        self._access = cache(self._find_access)
        self._ride = lru_cache(maxsize=_REMEMBERED)(self._find_ride)
        self.hops = lru_cache(maxsize=_REMEMBERED)(self._find_hops)

    def route(self, start: str, end: str, start_time: str, mode: str) -> list[Leg] | None:
        """The timed legs of a journey; None if both ends share a metro station."""
        try:
            now = to_minutes(start_time)
        except ValueError:
            raise RoutingError(f"unreadable time {start_time!r}") from None
        hops = self.hops(start, end, mode)
        if hops is None:
            return None
        legs: list[Leg] = []
        for hop in hops:
            now += hop.minutes
            end_time = to_clock(now)
            legs.append(
                {
                    "start": hop.start,
                    "end": hop.end,
                    "mode": hop.mode,
                    "start_time": start_time,
                    "end_time": end_time,
                    "cost": hop.price,
                    "distance": hop.distance,
                }
            )
            start_time = end_time
        return legs

    def distance(self, start: str, end: str) -> float:
        """The geodesic between two places, in km."""
        return self._km(self._position(start), self._position(end))

    def nearest_station(self, place: str) -> tuple[float, int]:
        """The distance to a place's metro station and that station's number. The first of equally near ones wins."""
        position = self._position(place)
        if not self._stations:
            raise RoutingError("the city has no metro")
        point = on_sphere(position)
        middle = bisect_left(self._heights, point[2])
        neighbours = self._points[max(middle - _NEIGHBOURS, 0) : middle + _NEIGHBOURS]
        bound = with_margin(min(map(math.dist, repeat(point), neighbours)))
        band = slice(bisect_left(self._heights, point[2] - bound), bisect_right(self._heights, point[2] + bound))
        chords = list(map(math.dist, repeat(point), self._points[band]))
        reach = with_margin(min(chords))
        near = compress(self._numbers[band], map(reach.__ge__, chords))
        return min([(self._km(position, self._stations[number][1]), number) for number in near])

    def _find_hops(self, start: str, end: str, mode: str) -> tuple[Hop, ...] | None:
        if mode == "metro":
            (first, walk_in, _), (last, _, walk_out) = self._access(start), self._access(end)
            return None if first == last else (walk_in, self._ride(first, last), walk_out)
        km = self.distance(start, end)
        if mode == "walk":
            return (Hop(start, end, mode, _minutes(km, mode), 0.0, km),)
        if mode == "taxi":
            return (Hop(start, end, mode, _minutes(km, mode), _taxi_fare(km), round(km, 2)),)
        raise RoutingError(f"unknown mode {mode!r}")

    def _find_access(self, place: str) -> tuple[int, Hop, Hop]:
        """The number of a place's metro station, the walk there and the walk back."""
        km, number = self.nearest_station(place)
        station, walk = self._stations[number][0], ("walk", _minutes(km, "walk"), 0, round(km, 2))
        return number, Hop(place, station, *walk), Hop(station, place, *walk)

    def _find_ride(self, first: int, last: int) -> Hop:
        (board, board_position), (alight, alight_position) = self._stations[first], self._stations[last]
        km = self._km(board_position, alight_position)
        return Hop(board, alight, "metro", _minutes(km, "metro"), _metro_fare(km), round(km, 2))

    def _position(self, place: str) -> Position:
        try:
            return self._positions[place]
        except KeyError:
            raise RoutingError(f"unknown place {place!r}") from None

    def _km(self, one: Position, other: Position) -> float:
        metres: float = self._inverse(one[1], one[0], other[1], other[0])[2]
        return metres / 1000
