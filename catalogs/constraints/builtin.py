"""The kinds that come with tripforge, by key, and the way back from a program to its constraint."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from catalogs.constraints.families import (
    basic,
    budget,
    count,
    day_time,
    described,
    intercity,
    logic,
    name_type,
    negative,
    pace,
    price,
    relation,
    room,
    schedule,
    sequence,
    taste,
    transport,
    transport_metrics,
)
from catalogs.constraints.kind import Constraint, Kind
from tripforge.hashing import digest
from tripforge.trip import Trip

_SAMPLED = (
    room,
    transport,
    transport_metrics,
    name_type,
    count,
    day_time,
    schedule,
    sequence,
    relation,
    negative,
    budget,
)

_OF_TRAVELLERS = (price, pace, intercity, taste, described)

BUILTIN_KINDS: Mapping[str, Kind] = MappingProxyType(
    {kind.key: kind for family in (basic, *_SAMPLED, logic, *_OF_TRAVELLERS) for kind in family.KINDS}
)
# The kinds of the contest preset, and the families of them that are sampled, in running order.
KINDS: Mapping[str, Kind] = MappingProxyType({key: kind for key, kind in BUILTIN_KINDS.items() if kind.in_contest})
FAMILIES: tuple[str, ...] = tuple(family.KINDS[0].family for family in _SAMPLED)


def recognise(program: str, kinds: Mapping[str, Kind] = BUILTIN_KINDS) -> Constraint | None:
    """The constraint whose `program` is exactly this one; None for a program that these kinds did not write."""

    def match(source: str) -> Constraint | None:
        for kind in kinds.values():
            if source.startswith(kind.opening) and kind.key != logic.EITHER.key and (constraint := kind.match(source)):
                return constraint
        return None

    return logic.match_either(program, match) or match(program)


def signature(trip: Trip, constraints: Iterable[Constraint | str]) -> str:
    """Equal for queries that ask the same in any order. A program that is not recognised stands for itself."""
    identities = {item if isinstance(item, str) else item.identity for item in constraints}
    return digest(trip.start_city, trip.target_city, trip.days, trip.people, sorted(identities))


def template_catalog(kinds: Iterable[Kind]) -> dict[str, dict[str, str]]:
    """A manifest's `constraint_template_catalog`, under the category names that upstream uses there."""
    return {
        kind.key: {
            "category": "budget" if kind.family == "budget" else kind.category.replace("accommodation", "hotel"),
            "en": kind.template("en"),
            "zh": kind.template("zh"),
        }
        for kind in kinds
    }
