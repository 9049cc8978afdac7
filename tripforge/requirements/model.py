"""What a program asks for, as data.

A requirement is a *reading* of a program. It steers search and is compared with text; only running the program
decides whether a plan meets it.
"""

from dataclasses import dataclass
from typing import Literal

Op = Literal["==", "!=", "<=", "<", ">=", ">"]


@dataclass(frozen=True, slots=True)
class Scope:
    """The activities that a requirement looks at. A field left as None does not narrow it."""

    types: frozenset[str] | None = None  # activity types as the program spells them, even ones that do not exist
    day: int | None = None  # from 1
    name: str | None = None  # the activity's position
    mode: str | None = None  # the mode of the journey to it
    free: bool = False  # only activities that cost nothing


Measure = Literal[
    "days",
    "people",
    "cost",  # of the activities themselves
    "journey_cost",
    "total_cost",  # activities and their journeys
    "count",  # of activities; with `Scope.mode`, of journeys
    "distinct_names",
    "minutes",  # spent at the activities
    "journey_minutes",
    "journey_km",
    "walk_km",  # over all walk legs, those to and from the metro included
]


@dataclass(frozen=True, slots=True)
class Total:
    """A figure over the whole scope, compared with a value: `Total("cost", "<=", 500, Scope({"attraction"}))`."""

    measure: Measure
    op: Op
    value: float
    scope: Scope = Scope()


@dataclass(frozen=True, slots=True)
class Members:
    """How the set of one feature's values over the scope relates to `values`."""

    feature: Literal["name", "label", "type", "mode"]  # position, sandbox label, activity type, journey mode
    relation: Literal["all", "any", "none", "only", "exactly"]  # all of `values` occur, ..., only `values` occur
    values: tuple[str, ...]  # in the program's order
    scope: Scope = Scope()


Field = Literal[
    "start_time",
    "end_time",
    "minutes",
    "cost",
    "price",
    "type",
    "tickets",
    "rooms",
    "room_type",
    "mode",  # this and the rest describe the journey to the activity
    "metro_tickets",
    "cars",
    "journey_km",
    "journey_minutes",
]


@dataclass(frozen=True, slots=True)
class Condition:
    field: Field
    op: Op
    value: str | float  # a time is `HH:MM`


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


@dataclass(frozen=True, slots=True)
class Intercity:
    """A condition on the outbound or the return service, on its `type`, `start_time` or `end_time`."""

    direction: Literal["outbound", "return"]
    condition: Condition


@dataclass(frozen=True, slots=True)
class HotelNear:
    """The last hotel's distance from a place, in km."""

    place: str
    op: Op
    km: float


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
    """The program gives this verdict whatever the plan."""

    holds: bool


@dataclass(frozen=True, slots=True)
class Opaque:
    """A program, or one part of it, that is not understood. Its literals can still be looked for in text."""

    strings: tuple[str, ...] = ()
    numbers: tuple[float, ...] = ()


Requirement = (
    Total | Members | Some | Every | Order | Intercity | HotelNear | HotelEveryNight | AllOf | AnyOf | Constant | Opaque
)
