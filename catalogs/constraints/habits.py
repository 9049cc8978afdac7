"""What a planner does on a trip when nobody asks for anything. A requirement bites when it goes against this."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from catalogs.constraints.facts import PlanFacts
from catalogs.labels import english_labels, legacy_labels
from tripforge.plans import Plan
from tripforge.sandbox import City, PlaceKind

_STAPLES = 5  # how many of the cheapest hotels, or of the first-listed places, any planner would think of
_FAVOURITES = 24
_CATCH_ALL_LABELS = frozenset(["", "其它", "其他", "其他中餐", "other", "other chinese cuisine"])


class Habits:
    """Depends on the trip alone, so one object serves every seed plan of that trip.

    `default_plan` is a greedy planner's (cheapest, nearest, best known); `usual` are requirement-blind valid plans.
    """

    def __init__(self, city: City, default_plan: Plan | None = None, usual: Sequence[Plan] = ()) -> None:
        self.city = city
        self.plans = [PlanFacts(plan) for plan in (default_plan, *usual) if plan is not None]
        # The default plan counts for half as much as all the usual ones.
        self._weights = [2 + len(usual) // 2] * (default_plan is not None) + [1] * len(usual)
        self._names: dict[PlaceKind, list[tuple[str, int]]] = {}
        self._labels: dict[PlaceKind, dict[str, float]] = {}

    def favourite_names(self, kind: PlaceKind) -> list[tuple[str, int]]:
        """The places that a planner most likely picks, with weights, the likeliest first."""
        if kind not in self._names:
            places = self.city.places(kind)
            if kind == "accommodation":
                staples = heapq.nsmallest(_STAPLES, places, key=lambda name: places[name].price)
            else:
                staples = [name for name, _ in zip(places, range(_STAPLES), strict=False)]
            weights = Counter(dict.fromkeys(staples, 2))
            for facts, weight in zip(self.plans, self._weights, strict=True):
                for name in dict.fromkeys(stop.name for stop in facts.stops[kind]):
                    weights[name] += weight * (name in places)
            self._names[kind] = (+weights).most_common(_FAVOURITES)
        return self._names[kind]

    def labels(self, kind: PlaceKind) -> dict[str, float]:
        """The city's labels that a query can use, each weighted by how likely a planner is to meet it."""
        if kind not in self._labels:
            places, weights = self.city.places(kind), dict(_label_shares(self.city, kind))
            for facts, weight in zip(self.plans, self._weights, strict=True):
                for label in {places[stop.name].label for stop in facts.stops[kind] if stop.name in places}:
                    if label in weights:
                        weights[label] += weight
            self._labels[kind] = weights
        return self._labels[kind]


@lru_cache(maxsize=64)
def _label_shares(city: City, kind: PlaceKind) -> Mapping[str, float]:
    """The labels that a query can use, each with its share of the table."""
    places = city.places(kind)
    rows = Counter(place.label for place in places.values())
    # Two Chinese labels that are one in English would make the two languages ask for different things.
    english = english_labels(kind)
    spellings = Counter(english.get(label, label) for label in rows)
    legacy = legacy_labels(kind) if city.lang == "en" else {}
    return {
        label: count / len(places)
        for label, count in rows.items()
        if label.strip().lower() not in _CATCH_ALL_LABELS
        and spellings[english.get(label, label)] == 1
        and label not in legacy
    }
