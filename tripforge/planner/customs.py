"""How people use a place: at what hours, for how long and for which meals. The facts are in `customs.toml`."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from math import ceil, isfinite
from pathlib import Path
from typing import TypeVar

import msgspec

from tripforge.clock import DAY, to_minutes
from tripforge.sandbox import Attraction, Place, Restaurant
from tripforge.travel_rules import MAIN_MEALS

_WAKING_HOURS = (8 * 60, 22 * 60)
_SHORTEST_VISIT = 30
_USUAL_LONGEST_VISIT = 120  # where the table gives no figure
_MEAL_MINUTES = (30, 90)
_BRANCH = re.compile(r"[(（][^(（]*(店|branch|store)[)）]")  # its address says nothing of the place


class Custom(msgspec.Struct, frozen=True, gc=False):
    """What suits one place. Times are minutes."""

    types: frozenset[str]  # of the activities that it is good for
    first_start: int
    last_end: int
    shortest: int
    longest: int

    def suits(self, activity_type: str, start: int, minutes: int) -> bool:
        """Whether the place is right for an activity at that hour, however long it should last."""
        return activity_type in self.types and self.first_start <= start <= self.last_end - minutes


class _Rule(msgspec.Struct, kw_only=True, forbid_unknown_fields=True, dict=True):
    labels: frozenset[str] = frozenset()
    words: tuple[str, ...] = ()

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        words = (f"(?<![a-z]){re.escape(word)}(?![a-z])" if word.isascii() else word for word in self.words)
        return re.compile("|".join(words))

    def applies(self, label: str, name: str) -> bool:
        if label in self.labels:
            return True
        return bool(self._pattern.search(name)) if self.words else not self.labels


class _VisitRule(_Rule, kw_only=True):
    hours: tuple[str, str]


class _MealRule(_Rule, kw_only=True):
    serves: frozenset[str]


class _Rules(msgspec.Struct):
    least_for_main_meal: float
    visits: list[_VisitRule]
    meals: list[_MealRule]


Rule = TypeVar("Rule", bound=_Rule)


@cache
def _rules() -> _Rules:
    return msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=_Rules)


def _rule_for(place: Place, rules: Sequence[Rule]) -> Rule:
    label, name = place.label.strip().casefold(), _BRANCH.sub("", place.name.casefold())
    return next(rule for rule in rules if rule.applies(label, name))


def custom_of(place: Place) -> Custom:
    if isinstance(place, Attraction) and place.hours:
        return _of_attraction(place, *place.hours)
    if isinstance(place, Restaurant) and place.hours:
        meals = _rule_for(place, _rules().meals).serves
        if place.price < _rules().least_for_main_meal:
            meals -= MAIN_MEALS
        return Custom(meals, *place.hours, *_MEAL_MINUTES)
    return Custom(frozenset(["accommodation"]), 0, DAY, 0, DAY)


def _of_attraction(place: Attraction, opens: int, closes: int) -> Custom:
    least = place.min_hours * 60 if isfinite(place.min_hours) else 0
    shortest = max(_SHORTEST_VISIT, ceil(least / 5) * 5)
    most = place.max_hours * 60 if isfinite(place.max_hours) else _USUAL_LONGEST_VISIT
    first, last = map(to_minutes, _rule_for(place, _rules().visits).hours)
    if min(last, closes) - max(first, opens) < shortest:  # its own hours show that it is not what the rule supposes
        first, last = _WAKING_HOURS
    longest = max(shortest, int(most / 5) * 5)
    return Custom(frozenset(["attraction"]), max(first, opens), min(last, closes), shortest, longest)
