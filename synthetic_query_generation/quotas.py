"""Dealing values to numbered records so that every run of records has them in the wanted shares."""

import heapq
from collections.abc import Iterator, Mapping
from itertools import count
from random import Random
from typing import Generic, TypeVar

from synthetic_query_generation.config import SHARE_ROUNDING
from tripforge.errors import InputError
from tripforge.hashing import keyed_random

Value = TypeVar("Value")


def _turns(share: float, position: int, rng: Random) -> Iterator[tuple[float, int]]:
    return (((turn + rng.random()) / share, position) for turn in count())


class Quota(Generic[Value]):
    """`quota[index]` depends on the key and the index alone, so a longer run begins like a shorter one.

    A value with a share of one in n gets one turn, at a random moment, in each stretch of length n. So the counts are
    exact whenever the shares divide the number of records, and quotas with different keys do not move in step.
    """

    def __init__(self, shares: Mapping[Value, float], *key: object) -> None:
        self._values = [value for value, share in shares.items() if share > 0]
        rng = keyed_random(*key)
        self._order = heapq.merge(
            *(_turns(shares[value], position, rng) for position, value in enumerate(self._values))
        )
        self._dealt: list[Value] = []

    def __getitem__(self, index: int) -> Value:
        while len(self._dealt) <= index:
            self._dealt.append(self._values[next(self._order)[1]])
        return self._dealt[index]


def with_remainder(shares: Mapping[Value, float], values: list[Value], flag: str) -> dict[Value, float]:
    """The given shares, and what is left of the whole spread evenly over the other values."""
    others = [value for value in values if value not in shares]
    left = max(0.0, round(1 - sum(shares.values()), 9))
    if left > SHARE_ROUNDING and not others:
        raise InputError(
            f"{flag} names every choice, but leaves a share of {left:g} over. Make the shares add up to 1."
        )
    return {value: left / len(others) for value in others} | dict(shares)
