"""What the made-up plans for a program may contain: the trip's cities, and the program's own names and labels."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from catalogs.labels import canonical_labels, english_labels
from tripforge.cities import BENCHMARK_CITIES, LANGS, Cities, Lang
from tripforge.plans import INTERCITY, JOURNEY_MODES, MEALS, SERVICE_ID_KEYS
from tripforge.sandbox import City, Place, PlaceKind
from tripforge.sandbox.layout import PLACE_TABLES

# The values that a plan's `type` and `mode` can have, and its keys. No place is called by one of them.
TYPES_AND_MODES = frozenset([*INTERCITY, *MEALS, *JOURNEY_MODES, "attraction", "accommodation", "empty"])
PLAN_WORDS = TYPES_AND_MODES | {
    *("", "people_number", "start_city", "target_city", "itinerary", "day", "activities", "type", "position"),
    *("start", "end", "start_time", "end_time", "price", "cost", "tickets", "rooms", "room_type", "transports"),
    *("mode", "distance", "cars", *SERVICE_ID_KEYS.values()),
}
CLOCK = re.compile(r"([01]\d|2[0-3]):[0-5]\d|24:00")
LIKE_A_CLOCK = re.compile(r"\s*(\d\d?)\s*[:：.]\s*(\d\d?)(:\d\d)?\s*")
_SEEN_THROUGH = {
    "name": re.compile(r"position|poi_"),
    "label": re.compile(r"(attraction|restaurant|accommodation)_type\b"),
    "landmark": re.compile(r"poi_distance"),
}
_LONGER_WORDS = 2  # how many names or labels that contain a string stand for it


class Offer(NamedTuple):
    """A text that a place may have. A `landmark` need not be visited: distances are measured from it."""

    role: Literal["name", "label", "landmark"]
    kind: PlaceKind | None
    text: str


class Setting(NamedTuple):
    start_city: str
    target_city: str
    offers: tuple[Offer, ...] = ()
    cities: Cities = BENCHMARK_CITIES


class CityWords:
    """A city's names and labels in a query's language. A Chinese sandbox has English for hotels and labels only."""

    def __init__(self, city: City, lang: Lang) -> None:
        self.city, self._is_translated = city, lang != city.lang

    def places(self, kind: PlaceKind) -> Mapping[str, list[Place]] | None:
        """The rows by name; None if the sandbox lacks the names in this language."""
        return self._places.get(kind)

    def labels(self, kind: PlaceKind) -> frozenset[str]:
        return self._labels[kind]

    @property
    def landmarks(self) -> Collection[str] | None:
        return None if self._is_translated else self.city.positions

    @cached_property
    def _places(self) -> dict[PlaceKind, dict[str, list[Place]]]:
        tables = {}
        for kind in PLACE_TABLES:
            if kind == "accommodation" or not self._is_translated:
                places = defaultdict(list)
                for row in self.city.rows(kind):
                    places[row.cells.get("hotelname_en", "") if self._is_translated else row.name].append(row)
                tables[kind] = dict(places)
        return tables

    @cached_property
    def _labels(self) -> dict[PlaceKind, frozenset[str]]:
        labels = {}
        for kind in PLACE_TABLES:
            english = english_labels(kind) if self._is_translated else {}
            labels[kind] = frozenset(english.get(row.label, row.label) for row in self.city.rows(kind))
        return labels


city_words = lru_cache(maxsize=64)(CityWords)


def is_free(text: str) -> bool:
    """Whether a program's string could be a name, a label or a city."""
    return text not in PLAN_WORDS and not LIKE_A_CLOCK.fullmatch(text)


@cache
def _official_labels() -> frozenset[str]:
    return frozenset(label for kind in PLACE_TABLES for lang in LANGS for label in canonical_labels(kind, lang))


def seen_by(source: str, offers: Iterable[Offer]) -> tuple[Offer, ...]:
    """The offers that could make a difference to a program."""
    roles = {role for role, pattern in _SEEN_THROUGH.items() if pattern.search(source)}
    return tuple(offer for offer in offers if offer.role in roles)


def offers_of(text: str, words: CityWords | None) -> Iterator[Offer]:
    """What has exactly this text. With nothing to ask, it may be any label, and any name unless it is a label."""

    def is_name_in(names: Collection[str] | None) -> bool:
        return text not in _official_labels() if names is None else text in names

    for kind in PLACE_TABLES:
        if is_name_in(words.places(kind) if words else None):
            yield Offer("name", kind, text)
        if words is None or text in words.labels(kind):
            yield Offer("label", kind, text)
    if is_name_in(words.landmarks if words else None):
        yield Offer("landmark", None, text)


def offers_containing(text: str, words: CityWords | None) -> Iterator[Offer]:
    """A few names and labels of which this text is a part, for a program that looks inside them."""
    for kind in PLACE_TABLES:
        names = words.places(kind) if words else None
        for name in _longer(text, [f"{text} 1"] if names is None else names):
            yield Offer("name", kind, name)
        labels = sorted(words.labels(kind)) if words else []
        for label in _longer(text, labels):
            yield Offer("label", kind, label)


def _longer(text: str, known: Iterable[str]) -> Iterator[str]:
    return islice((word for word in known if text in word and word != text), _LONGER_WORDS)
