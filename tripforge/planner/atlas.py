"""A city as a visitor sees it: the places worth planning with, and what is near what."""

from collections.abc import Collection
from itertools import repeat
from math import dist
from statistics import median

from tripforge.sandbox import Attraction, City, Hotel, Place, PlaceKind, Restaurant
from tripforge.sandbox.layout import PLACE_TABLES
from tripforge.sandbox.routing import on_sphere

_CITY_RADIUS_KM = 65  # the tables also list places that are hours away, some in other provinces
_NEIGHBOURS = 120
_GRID_DEGREES = 0.015


def is_sound(place: Place) -> bool:
    """Whether a row has all that a plan must quote."""
    if isinstance(place, Hotel):
        return place.price >= 0 and place.beds >= 1 and place.beds % 1 == 0
    return isinstance(place, Attraction | Restaurant) and place.price >= 0 and place.hours is not None


class Atlas:
    def __init__(self, city: City, avoid: Collection[str] = ()) -> None:
        self.city = city
        self.points = {name: on_sphere(position) for name, position in city.positions.items()}
        self.centre = tuple(map(median, zip(*self.points.values(), strict=True)))
        self.usable: dict[PlaceKind, list[Place]] = {
            kind: [
                place
                for name, place in city.places(kind).items()
                if name in self.points and name not in avoid and is_sound(place)
                if self.km_from_centre(name) <= _CITY_RADIUS_KM
            ]
            for kind in PLACE_TABLES
        }
        self._usable_points = {
            kind: [self.points[place.name] for place in places] for kind, places in self.usable.items()
        }
        self._near: dict[tuple[PlaceKind, int, int], list[Place]] = {}

    def km(self, one: str, other: str) -> float:
        """Roughly how far apart two places are; the router has the exact figure."""
        return dist(self.points[one], self.points[other])

    def km_from_centre(self, name: str) -> float:
        return dist(self.points[name], self.centre)

    def near(self, kind: PlaceKind, name: str) -> list[Place]:
        """The usable places closest to a place, nearest first. Places in one grid square share the list."""
        latitude, longitude = self.city.positions[name]
        key = kind, round(latitude / _GRID_DEGREES), round(longitude / _GRID_DEGREES)
        if key not in self._near:
            middle = on_sphere((key[1] * _GRID_DEGREES, key[2] * _GRID_DEGREES))
            distances = list(map(dist, repeat(middle), self._usable_points[kind]))
            order = sorted(range(len(distances)), key=distances.__getitem__)[:_NEIGHBOURS]
            self._near[key] = [self.usable[kind][index] for index in order]
        return self._near[key]
