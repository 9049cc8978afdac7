"""Dealing values to numbered records so that every run of records has them in the wanted shares."""

import heapq
from collections.abc import Iterator, Mapping
from itertools import count, islice
from typing import Generic, TypeVar

from tripforge.hashing import keyed_random

Value = TypeVar("Value")

_BLOCK = 20


def _turns(share: float, position: int) -> Iterator[tuple[float, int]]:
    return (((turn + 0.5) / share, position) for turn in count())


class Quota(Generic[Value]):
    """`quota[index]` depends on the key and the index alone, so a longer run begins like a shorter one.

    Values take turns by the Sainte-Laguë rule, which keeps each count within about one of its share after every
    20 records. Each 20 are shuffled, so that quotas with different keys are independent of each other.
    """

    def __init__(self, shares: Mapping[Value, float], *key: object) -> None:
        self._shares = {value: share for value, share in shares.items() if share > 0}
        self._key = key
        self._values = list(self._shares)
        self._order = heapq.merge(*(_turns(share, position) for position, share in enumerate(self._shares.values())))
        self._dealt: list[Value] = []

    def __getitem__(self, index: int) -> Value:
        while len(self._dealt) <= index:
            block = [self._values[position] for _, position in islice(self._order, _BLOCK)]
            keyed_random(*self._key, len(self._dealt)).shuffle(block)
            self._dealt += block
        return self._dealt[index]


def with_remainder(shares: Mapping[Value, float], values: list[Value]) -> dict[Value, float]:
    """The given shares, and what is left of the whole spread evenly over the other values."""
    others = [value for value in values if value not in shares]
    left = max(0.0, round(1 - sum(shares.values()), 9))
    return {value: left / len(others) for value in others} | dict(shares)
