"""A city as a visitor sees it: the places worth planning with, and what is near what."""

from collections.abc import Collection, Sequence
from functools import cache, cached_property, lru_cache
from itertools import repeat
from math import dist
from statistics import median

from tripforge.planner.customs import custom_of
from tripforge.sandbox import Attraction, City, Hotel, Place, PlaceKind, Restaurant
from tripforge.sandbox.layout import PLACE_TABLES
from tripforge.sandbox.routing import RoutingError, on_sphere

Point = tuple[float, float, float]

_CITY_RADIUS_KM = 65  # the tables also list places that are hours away, some in other provinces
_CENTRAL_KM = 10
_FAMOUS = 10  # a table lists its best-known sights first
_EVENING = 20 * 60
_NEIGHBOURS = 120
_GRID_DEGREES = 0.015
_RANKINGS_KEPT = 64


def is_sound(place: Place) -> bool:
    """Whether a row has all that a plan must quote."""
    if isinstance(place, Hotel):
        return place.price >= 0 and place.beds >= 1 and place.beds % 1 == 0
    return isinstance(place, Attraction | Restaurant) and place.price >= 0 and place.hours is not None


def _nearest_first(places: Sequence[Place], points: Sequence[Point], origin: Point) -> list[Place]:
    distances = list(map(dist, repeat(origin), points))
    return [places[index] for index in sorted(range(len(places)), key=distances.__getitem__)]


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
        self._near_square = cache(self._find_near_square)
        self.near = cache(self._find_near)
        self.by_price = cache(self._find_by_price)
        self.by_distance = lru_cache(maxsize=_RANKINGS_KEPT)(self._find_by_distance)
        self._nameable_points = cache(lambda kind: [self.points[place.name] for place in self.by_price(kind)])
        self.open_late = cache(self._find_open_late)
        self.km_from_metro = cache(self._find_metro_km)
        self.custom = cache(custom_of)

    @cached_property
    def famous(self) -> list[Place]:
        """Those of the best-known sights that are usable, in the table's order."""
        best_known = list(self.city.attractions.values())[:_FAMOUS]
        return [place for place in self.usable["attraction"][:_FAMOUS] if place in best_known]

    @cached_property
    def middle(self) -> str | None:
        """The sight that is nearest to the centre."""
        return min((place.name for place in self.usable["attraction"]), key=self.km_from_centre, default=None)

    @cached_property
    def central_hotels(self) -> list[Place]:
        """Those in town, and at least the nearer half."""
        hotels = sorted(self.usable["accommodation"], key=lambda hotel: self.km_from_centre(hotel.name))
        in_town = sum(self.km_from_centre(hotel.name) <= _CENTRAL_KM for hotel in hotels)
        return hotels[: max(in_town, (len(hotels) + 1) // 2)]

    def km(self, one: str, other: str) -> float:
        """Roughly how far apart two places are; the router has the exact figure."""
        return dist(self.points[one], self.points[other])

    def km_from_centre(self, name: str) -> float:
        return dist(self.points[name], self.centre)

    def _find_metro_km(self, name: str) -> float:
        """How far a place is from the metro; 0 in a city that has none, so that no place is ruled out for that."""
        try:
            return self.city.router.nearest_station(name)[0]
        except RoutingError:
            return 0

    def _find_near(self, kind: PlaceKind, name: str) -> list[Place]:
        """The usable places closest to a place, nearest first. Places in one grid square share the list."""
        latitude, longitude = self.city.positions[name]
        return self._near_square(kind, round(latitude / _GRID_DEGREES), round(longitude / _GRID_DEGREES))

    def _find_near_square(self, kind: PlaceKind, row: int, column: int) -> list[Place]:
        middle = on_sphere((row * _GRID_DEGREES, column * _GRID_DEGREES))
        return _nearest_first(self.usable[kind], self._usable_points[kind], middle)[:_NEIGHBOURS]

    def _find_by_distance(self, kind: PlaceKind, name: str) -> list[Place]:
        """Every place that a plan can name, however far away, the nearest to one place first."""
        return _nearest_first(self.by_price(kind), self._nameable_points(kind), self.points[name])

    def _find_by_price(self, kind: PlaceKind) -> list[Place]:
        """Every place that a plan can name, however far away, cheapest first."""
        places = (place for name, place in self.city.places(kind).items() if name in self.points and is_sound(place))
        return sorted(places, key=lambda place: place.price)

    def _find_open_late(self, name: str) -> list[Place]:
        """The sights near a place that suit an evening."""
        return [sight for sight in self.near("attraction", name) if self.custom(sight).last_end > _EVENING]


@lru_cache(maxsize=32)
def shared_atlas(city: City, avoid: frozenset[str]) -> Atlas:
    """An atlas is slow to fill, so the planners of one process, such as a generator's and its solvers', share it."""
    return Atlas(city, avoid)
