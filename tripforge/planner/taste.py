"""How one party likes to travel. Drawing a taste for each plan is what makes plans differ."""

from random import Random
from typing import NamedTuple


class Taste(NamedTuple):
    modes: tuple[str, ...]  # the in-city modes that it uses, in order of preference
    walk_km: float  # it walks only this far
    thrift: int  # each choice is the cheapest of this many
    roam: float  # how far down the list of nearest places it looks, on average; 0 always takes the obvious choice
    visits: int  # at most, in a day
    breakfast: float  # the chance of having it on any morning
    moves_hotel: float  # the chance on any night after the first
    wakes: int


# What a planner does when it is asked for nothing: the cheapest, the nearest, the metro.
DEFAULT_TASTE = Taste(("walk", "metro", "taxi"), 1.0, thrift=1, roam=0, visits=3, breakfast=1, moves_hotel=0, wakes=450)

_MODE_HABITS = (
    *[("walk", "metro", "taxi")] * 4,
    *[("walk", "taxi")] * 2,
    ("walk", "metro"),
    ("metro", "taxi"),
    ("taxi",),
)


def random_taste(rng: Random) -> Taste:
    return Taste(
        modes=rng.choice(_MODE_HABITS),
        walk_km=rng.uniform(0.6, 1.8),
        thrift=rng.choice((1, 1, 2, 2, 3)),
        roam=rng.uniform(6, 25),
        visits=rng.choice((2, 3, 3, 4, 4)),
        breakfast=rng.choice((0.3, 0.8, 1, 1)),
        moves_hotel=rng.choice((0, 0, 0, 0.4)),
        wakes=rng.randrange(7 * 60, 8 * 60 + 31, 15),
    )
