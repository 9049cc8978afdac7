"""What a kind reads a constraint from: a seed plan, its trip and city, and the ways to draw values from them."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import TypeVar

from catalogs.constraints.facts import PlanFacts, Stop
from catalogs.constraints.habits import Habits
from tripforge.plans import Plan
from tripforge.sandbox import City, PlaceKind, Sandbox
from tripforge.trip import Trip

Item = TypeVar("Item")

_FLOAT_NOISE = 1e-6  # far above the error of adding a plan's costs in any order


@dataclass(frozen=True, eq=False)
class Context:
    plan: Plan  # passes the schema and commonsense
    trip: Trip
    habits: Habits
    rng: Random
    margin: float = 0.03  # the largest relative slack on a limit, but for what rounding needs
    avoid: Collection[str] = frozenset()  # names and labels never to be mentioned
    sandbox: Sandbox | None = field(default=None, kw_only=True)  # without it, nothing described is drawn

    @property
    def city(self) -> City:
        return self.habits.city

    @cached_property
    def facts(self) -> PlanFacts:
        return PlanFacts(self.plan)

    @cached_property
    def nameable(self) -> Mapping[PlaceKind, list[Stop]]:
        """The stops that a query may name. A hotel breakfast is not one: a hotel is no restaurant."""
        hotels = self.city.hotels
        return {
            kind: [
                stop
                for stop in stops
                if stop.name not in self.avoid and (kind != "restaurant" or stop.name not in hotels)
            ]
            for kind, stops in self.facts.stops.items()
        }

    @cached_property
    def best_known_sights(self) -> list[str]:
        """The plan's attractions that a query may name, in the order of the city's table, which is that of fame."""
        visited = {stop.name for stop in self.nameable["attraction"]}
        return [name for name in self.city.attractions if name in visited]

    def labels_used(self, kind: PlaceKind) -> list[str]:
        places = self.city.places(kind)
        return list(dict.fromkeys(places[stop.name].label for stop in self.facts.stops[kind] if stop.name in places))

    def pick(self, options: Sequence[Item]) -> Item | None:
        return self.rng.choice(options) if options else None

    def pick_some(self, options: Iterable[str], sizes: Sequence[int]) -> tuple[str, ...]:
        """Distinct options in sorted order: as many as a draw from `sizes` says, if there are that many."""
        distinct = list(dict.fromkeys(options))
        return tuple(sorted(self.rng.sample(distinct, min(self.rng.choice(sizes), len(distinct)))))

    def pick_weighted(self, weights: Mapping[str, float], sizes: Sequence[int]) -> tuple[str, ...]:
        """Like `pick_some`, but an option is drawn as often as its weight says. Repeated draws count once."""
        if not weights:
            return ()
        return tuple(sorted(set(self.rng.choices(list(weights), list(weights.values()), k=self.rng.choice(sizes)))))

    def limit_over(self, parts: Sequence[float], steps: Sequence[float]) -> float:
        """A round limit that the sum of `parts` stays within: a multiple of the first of `steps` that fits the margin.

        If none fits, it is the next multiple of the last step.
        """
        actual = sum(parts)
        least = actual if all(part == int(part) for part in parts) else actual + _FLOAT_NOISE
        most = actual * (1 + self.margin)
        wanted = max(least, self.rng.uniform(actual, most))
        for step in steps:
            if (limit := math.ceil(wanted / step) * step) <= most:
                return limit
        return max(math.ceil(least / steps[-1]), math.floor(most / steps[-1])) * steps[-1]
