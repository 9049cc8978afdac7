"""A party about to travel, whose taste each of its desires narrows before the trip is planned."""

from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any, Literal

from catalogs.catalog import Catalog
from catalogs.conventions import Sense
from catalogs.parties import PARTIES, Sort
from tripforge.planner import Planner
from tripforge.planner.schedule import DayCache
from tripforge.planner.services import Services
from tripforge.planner.taste import Taste, random_taste
from tripforge.sandbox import City, PlaceKind
from tripforge.travel_rules import LONGEST_WALK_KM
from tripforge.trip import Trip

# How much room the budget leaves: what people usually allow, little, or none over a plan near the least cost.
Purse = Literal["ample", "close", "tight"]

_NIGHTLIFE = ("酒吧/酒馆", "Bar/Pub")
# How each sort of party differs from a taste drawn at random. One of the values is drawn.
_LEANINGS: dict[Sort, dict[str, tuple[Any, ...]]] = {
    "alone": {"thrift": (2, 3, 3)},
    "couple": {"thrift": (1, 2, 2), "wakes": (480, 510)},
    "family": {"visits": (2, 3, 3), "walk_km": (0.6, 0.9), "avoided": (frozenset(_NIGHTLIFE),)},
    "elders": {"visits": (2, 3, 3), "walk_km": (0.5, 0.7), "avoided": (frozenset(_NIGHTLIFE),)},
    "generations": {"visits": (2, 3), "walk_km": (0.5, 0.7), "avoided": (frozenset(_NIGHTLIFE),)},
    "friends": {"visits": (3, 4, 4)},
    "students": {"thrift": (4, 5), "visits": (3, 4, 4), "modes": (("walk", "metro", "taxi"),)},
    "business": {"thrift": (1, 2), "visits": (2, 3), "modes": (("walk", "taxi"), ("metro", "taxi"))},
}


@lru_cache(maxsize=64)
def _labels_in(city: City, kind: PlaceKind) -> frozenset[str]:
    return frozenset(place.label for place in city.rows(kind))


@dataclass
class Scene:
    planner: Planner
    catalog: Catalog
    trip: Trip
    party: str
    purse: Purse
    rng: Random

    def __post_init__(self) -> None:
        leanings = {field: self.rng.choice(values) for field, values in _LEANINGS[self.sort].items()}
        self.taste: Taste = random_taste(self.rng)._replace(**leanings, famous=self.rng.choice((0.4, 0.6, 0.8)))
        if self.purse == "tight":
            self.prefer(frugal=True, modes=("walk", "metro"), thrift=4, visits=min(self.taste.visits, 3))
        elif self.purse == "close":
            self.prefer(thrift=self.taste.thrift + 2)
        self.known_days = DayCache()  # shared by the plan and all its variants
        self.services: Services = self.planner.timetable.choices(self.trip)
        if self.purse == "tight":
            self.services = self._on_the_metro(self.services)

    def _on_the_metro(self, services: Services) -> Services:
        """A party that takes no taxis uses stations and airports that it can get to without, if there are any."""
        outbounds, inbounds = services
        km = self.planner.atlas(self.trip.target_city).km_from_metro
        return (
            [row for row in outbounds if km(row.destination) <= LONGEST_WALK_KM] or outbounds,
            [row for row in inbounds if km(row.origin) <= LONGEST_WALK_KM] or inbounds,
        )

    @property
    def sort(self) -> Sort:
        return PARTIES[self.party].sort

    @property
    def city(self) -> City:
        return self.planner.sandbox.city(self.trip.target_city)

    def prefer(self, **fields: Any) -> None:
        self.taste = self.taste._replace(**fields)

    def labels(self, convention: str, sense: Sense = "wanted") -> tuple[str, ...]:
        """What a convention means here; nothing if the city has no such place."""
        meaning = self.catalog.conventions[convention]
        labels = meaning.labels(sense, self.city.name, self.city.lang)
        return labels if not _labels_in(self.city, meaning.kind).isdisjoint(labels) else ()

    def draw(self, weights: dict[str, float]) -> str | None:
        return self.rng.choices(list(weights), list(weights.values()))[0] if any(weights.values()) else None
