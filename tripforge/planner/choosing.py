"""Which places a party thinks of next, given its taste."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from operator import attrgetter
from random import Random
from typing import cast

from tripforge.planner.atlas import Atlas
from tripforge.planner.draft import place_kind
from tripforge.planner.taste import Taste
from tripforge.sandbox import Hotel, Place

DEAREST_PER_PERSON = {"attraction": 800, "breakfast": 80, "lunch": 450, "dinner": 800, "accommodation": 3000}
_TRIES = 10  # places looked at for one stop
_FAMOUS_TRIES = 4
_FRUGAL_REACH = 40
_LIKED_TRIES = 3
_LIKED_CHANCE = 0.6  # that a stop is sought among the liked labels first


class Chooser:
    """Each method gives places to try in turn. Those in `used` do not come again."""

    def __init__(self, atlas: Atlas, taste: Taste, rng: Random) -> None:
        self._atlas, self._taste, self._rng = atlas, taste, rng
        self.used: set[str] = set()
        self._famous = [sight for sight in atlas.famous if self._will_do("attraction", sight)]
        if taste.frugal:
            self._famous = [sight for sight in self._famous if not sight.price]

    def near(self, activity_type: str, name: str) -> Iterator[Place]:
        """Places next to another."""
        return self._draw(activity_type, self._atlas.near(place_kind(activity_type), name), self._taste.roam)

    def open_late(self, name: str) -> Iterator[Place]:
        """Sights for the evening next to a place."""
        return self._draw("attraction", self._atlas.open_late(name), self._taste.roam)

    def among(self, activity_type: str, places: Sequence[Place]) -> Iterator[Place]:
        return self._draw(activity_type, places, len(places))

    def famous(self) -> Iterator[Place]:
        """Best-known sights, the higher in the list the likelier."""
        sights = [sight for sight in self._famous if sight.name not in self.used]
        if not self._taste.roam:
            yield from sights
            return
        for _ in range(min(_FAMOUS_TRIES, len(sights))):
            yield sights.pop(int(self._rng.random() ** 1.5 * len(sights)))

    def hotel(self, near: str | None = None) -> str | None:
        """A hotel in the middle of town, or next to a place; anywhere if none of those will do."""
        taste = self._taste
        if taste.hotel:
            return taste.hotel
        close = self._atlas.near("accommodation", near)[:_TRIES] if near else self._atlas.central_hotels
        for places in (close, self._atlas.usable["accommodation"]):
            if taste.beds or taste.dearest_room < DEAREST_PER_PERSON["accommodation"]:
                hotels = cast(list[Hotel], places)
                places = [one for one in hotels if taste.beds in (None, one.beds) and one.price <= taste.dearest_room]
            found = self.among("accommodation", places)
            if hotel := next(found, None) if taste.roam else min(found, key=lambda one: one.price, default=None):
                return hotel.name
        return None

    def _will_do(self, activity_type: str, place: Place) -> bool:
        if place.name in self.used or place.label in self._taste.avoided:
            return False
        if place.price > DEAREST_PER_PERSON[activity_type]:
            return False
        if activity_type == "attraction":
            return not (self._taste.free_sights and place.price)
        return activity_type in self._atlas.custom(place).types

    def _liked(self, activity_type: str, places: Sequence[Place], reach: float) -> Iterator[Place]:
        """A few with a liked label: from all over if the `reach` is, else from the nearest."""
        labels = self._taste.liked
        found = (place for place in places if place.label in labels and self._will_do(activity_type, place))
        liked = list(islice(found, 2 * _LIKED_TRIES if reach < len(places) else None))
        return iter(self._rng.sample(liked, min(_LIKED_TRIES, len(liked))))

    def _cheapest_first(self, places: Sequence[Place]) -> Iterator[Place]:
        """Many sights are free, so chance must settle a tie. That is done only for the places that are reached."""
        random, price = self._rng.random, attrgetter("price")
        for _, group in groupby(sorted(places, key=price), key=price):
            tied = list(group)
            while tied:
                yield tied.pop(int(random() * len(tied)))

    def _draw(self, activity_type: str, places: Sequence[Place], reach: float) -> Iterator[Place]:
        """Random ones from the first `reach` places. Each failure widens the search, and the last give up on thrift."""
        taste, random = self._taste, self._rng.random
        if not taste.roam:
            yield from (place for place in places if self._will_do(activity_type, place))
            return
        if taste.liked and random() < _LIKED_CHANCE:
            yield from self._liked(activity_type, places, reach)
        if taste.frugal:
            cheapest = self._cheapest_first(places[: max(int(reach), _FRUGAL_REACH)])
            yield from islice((place for place in cheapest if self._will_do(activity_type, place)), 2 * _TRIES)
        if not places:
            return
        thrifty_tries = 1 if activity_type == "attraction" else _TRIES // 2  # a sight is chosen for more than its price
        count, widening, rivals = len(places), taste.roam / 2, range(taste.thrift - 1)
        for attempt in range(_TRIES):
            span = reach if reach < count else count
            reach += widening
            best = places[int(random() * span)]
            if attempt < thrifty_tries:
                for _ in rivals:
                    other = places[int(random() * span)]
                    best = other if other.price < best.price else best
            if self._will_do(activity_type, best):
                yield best
