"""How one party likes to travel. Drawing a taste for each plan is what makes plans differ."""

from math import inf
from random import Random
from typing import NamedTuple

from tripforge.plans import INTERCITY
from tripforge.requirements.measures import measured_on_service
from tripforge.sandbox import Service

_LEAST_ROAM = 4


class Taste(NamedTuple):
    """The fields up to `frugal` are leanings. Those after it are rules, which every plan keeps, as it does `visits`."""

    modes: tuple[str, ...]  # the in-city modes that it uses, in order of preference
    walk_km: float  # it walks only this far
    thrift: int  # each choice is the cheapest of this many
    roam: float  # how far down the list of nearest places it looks, on average; 0 always takes the obvious choice
    visits: int  # at most, in a day
    breakfast: float  # the chance of having it on any morning
    wakes: int
    famous: float  # from 0, for never seeking out a best-known sight, to 1, for starting every day at one
    liked: frozenset[str] = frozenset()  # labels of any table
    frugal: bool = False  # the cheapest of everything, not just of a few

    avoided: frozenset[str] = frozenset()  # labels of any table
    free_sights: bool = False  # only those
    beds: int | None = None  # the room type
    dearest_room: float = inf
    services: tuple[str, ...] = INTERCITY
    train_types: tuple[str, ...] = ()  # first letters of a train's number; none for any train
    hotel: str | None = None  # this one, for every night
    outbound: Service | None = None  # this one, which must be among `Timetable.choices`
    inbound: Service | None = None

    def takes(self, service: Service, *, outbound: bool) -> bool:
        if chosen := self.outbound if outbound else self.inbound:
            return service is chosen
        if service.mode == "train" and self.train_types:
            return "train" in self.services and measured_on_service("train_type", service) in self.train_types
        return service.mode in self.services

    def roaming(self) -> "Taste":
        """For another attempt, at which the obvious choices would only fail again."""
        return self if self.roam else self._replace(roam=_LEAST_ROAM)

    def loosened(self) -> "Taste":
        """The same rules, with leanings that stand in the way of no trip."""
        modes = self.modes if "taxi" in self.modes else (*self.modes, "taxi")
        return self._replace(modes=modes, liked=frozenset(), frugal=False)


# What a planner does when it is asked for nothing: the cheapest, the nearest, the best-known, the metro.
DEFAULT_TASTE = Taste(("walk", "metro", "taxi"), 1.0, thrift=1, roam=0, visits=3, breakfast=1, wakes=480, famous=1)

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
        wakes=rng.randrange(7 * 60 + 30, 8 * 60 + 31, 15),
        famous=rng.choice((0.1, 0.3, 0.4, 0.5, 0.7)),
    )
