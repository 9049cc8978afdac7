"""What a program asks for, as data.

A requirement is a *reading* of a program. It steers search and is compared with text; only running the program
decides whether a plan meets it.

A reading is exact for every *ordinary* plan: one that passes the schema and commonsense, names its own trip's cities,
numbers its days from 1, writes times as `HH:MM`, and buys at least one of each ticket, room or car that it needs.
On such a plan, with each `Opaque` counted as "unknown":

- if the program holds, the requirement is not false;
- if the requirement is true, has no `Opaque`, and the program's `preconditions` are met, the program holds.

A program that names the city of a look-up, as in `attraction_type(activity, "Beijing")`, is read as naming the trip's
own. `named_cities` gives those names, for the caller to check.

The benchmark checks neither a plan's day numbers nor the cities that it names. Proofs of impossibility therefore rest
on `necessities`, which leaves `Opaque` whatever depends on those.

Preconditions are where a program raises, which fails all of it even from one branch of an "either": a distance with
no hotel or from an unknown place, or `dayactivities` of a day that the trip lacks.

Sums of floats may differ from the program's in the last digit. Times compare as text, so the end of an overnight
service is "early".
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from operator import eq, ge, gt, le, lt, ne
from typing import Any, Literal

from tripforge.requirements.measures import MEASURES, measured_on_service
from tripforge.sandbox import Service

Op = Literal["==", "!=", "<=", "<", ">=", ">"]
COMPARE: dict[str, Callable[[Any, Any], bool]] = {"==": eq, "!=": ne, "<=": le, "<": lt, ">=": ge, ">": gt}
OPPOSITE: dict[str, Op] = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

Daily = Literal["every", "but_last", "full"]  # a full day is neither the first nor the last


def _compares(figure: object, op: Op, value: object) -> bool:
    try:
        return COMPARE[op](figure, value)
    except TypeError:
        return False


@dataclass(frozen=True, slots=True)
class Scope:
    """The activities that a requirement looks at. A field left as None does not narrow it."""

    types: frozenset[str] | None = None  # activity types as the program spells them, even ones that do not exist
    day: int | None = None  # from 1; a day that the trip lacks has no activities
    name: str | None = None  # the activity's position
    mode: str | None = None  # the mode of the journey to it
    free: bool = False  # only activities that cost nothing
    daily: Daily | None = None  # the requirement holds on each of these days, taken by itself

    def day_by_day(self, days: int) -> list["Scope"]:
        """What a daily scope stands for on a trip of so many days. Any other stands for itself."""
        if self.daily is None:
            return [self]
        first = 2 if self.daily == "full" else 1
        last = days if self.daily == "every" else days - 1
        return [replace(self, day=day, daily=None) for day in range(first, last + 1)]

    def covers(self, activity_type: str, day: int | None = None) -> bool:
        """Whether every activity of this type, on this day or on any, is in the scope."""
        if self.name is not None or self.mode is not None or self.free or self.daily:
            return False
        return self.day in (None, day) and (self.types is None or activity_type in self.types)


@dataclass(frozen=True, slots=True)
class Total:
    """A figure over the whole scope, compared with a value: `Total("cost", "<=", 500, Scope({"attraction"}))`."""

    measure: str  # a key of `MEASURES`
    op: Op
    value: float
    scope: Scope = Scope()

    def accepts(self, figure: object) -> bool:
        return _compares(figure, self.op, self.value)

    @property
    def is_of_trip(self) -> bool:
        """Whether it is on the days or the party, which no edit of a plan changes."""
        return MEASURES[self.measure].topic == "trip"


@dataclass(frozen=True, slots=True)
class Members:
    """How the set of one feature's values over the scope relates to `values`.

    A label is that of the scope's place kind, and a hotel breakfast has the label "empty". An activity with no
    journey adds no mode here; as a `Condition` its mode is "empty".
    """

    feature: str  # "name" (the position), "label" (the sandbox's), or a measure whose unit is "word"
    relation: Literal["all", "any", "none", "only", "exactly"]  # all of `values` occur, ..., only `values` occur
    values: tuple[str, ...]  # in the program's order
    scope: Scope = Scope()

    def forbids(self, value: str) -> bool:
        if self.relation == "none":
            return value in self.values
        return self.relation in ("only", "exactly") and value not in self.values

    def lacking(self, present: Iterable[str]) -> list[str]:
        """The values that are still to be brought in; of an `any`, one will do."""
        seen = set(present)
        if self.relation in ("none", "only") or (self.relation == "any" and not seen.isdisjoint(self.values)):
            return []
        return [value for value in self.values if value not in seen]

    @property
    def is_of_services(self) -> bool:
        """Whether it is on what sort of train or flight is taken, beyond which of the two."""
        measure = MEASURES.get(self.feature)
        return measure is not None and measure.of_service is not None and self.feature != "type"


@dataclass(frozen=True, slots=True)
class Condition:
    field: str  # a key of `MEASURES`
    op: Op
    value: str | float  # a time is `HH:MM`

    def accepts(self, figure: object) -> bool:
        return _compares(figure, self.op, self.value)

    def admits(self, service: Service) -> bool:
        """Whether a train or flight meets it."""
        return self.accepts(measured_on_service(self.field, service))


@dataclass(frozen=True, slots=True)
class Some:
    """Some activity in the scope meets all the conditions."""

    scope: Scope
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True, slots=True)
class Every:
    """Every activity in the scope that meets all of `when` meets `condition`. Holds if there is none."""

    scope: Scope
    condition: Condition
    when: tuple[Condition, ...] = ()


@dataclass(frozen=True, slots=True)
class Order:
    """An activity of `first` comes before one of `second`."""

    first: Scope
    second: Scope
    both_required: bool = True  # False: the program also passes a plan that skips `first`
    # Which visits count when a place recurs, as a hotel does: any pair, the first of each, the last of each, all pairs.
    visits: Literal["any", "first", "last", "all"] = "any"


@dataclass(frozen=True, slots=True)
class Intercity:
    """A condition on the outbound or the return service, on its `type`, `start_time` or `end_time`."""

    direction: Literal["outbound", "return"]
    condition: Condition


@dataclass(frozen=True, slots=True)
class HotelNear:
    """The last hotel's distance from a place, in km. False with no hotel or an unknown place, whatever the `op`."""

    place: str
    op: Op
    km: float
    every_night: bool = False  # then the other nights' hotels are held to it too


@dataclass(frozen=True, slots=True)
class HotelEveryNight:
    """Each day but the last has a stay."""


@dataclass(frozen=True, slots=True)
class AllOf:
    parts: tuple["Requirement", ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    parts: tuple["Requirement", ...]


@dataclass(frozen=True, slots=True)
class Constant:
    """The program gives this verdict whatever the plan. A program that is refused never holds."""

    holds: bool


@dataclass(frozen=True, slots=True)
class Opaque:
    """A program, or one part of it, that is not understood. Its literals can still be looked for in text."""

    strings: tuple[str, ...] = ()
    numbers: tuple[float, ...] = ()


Leaf = Total | Members | Some | Every | Order | Intercity | HotelNear | HotelEveryNight | Constant | Opaque
Requirement = Leaf | AllOf | AnyOf
