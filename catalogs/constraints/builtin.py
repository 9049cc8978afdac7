"""The kinds that come with tripforge, by key, and the way back from a program to its constraint."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from catalogs.constraints.families import (
    basic,
    budget,
    count,
    day_time,
    logic,
    name_type,
    negative,
    relation,
    room,
    schedule,
    sequence,
    transport,
    transport_metrics,
)
from catalogs.constraints.kind import Constraint, Kind
from tripforge.errors import InputError, did_you_mean
from tripforge.hashing import digest
from tripforge.queries import Trip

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

KINDS: Mapping[str, Kind] = MappingProxyType(
    {kind.key: kind for family in (basic, *_SAMPLED, logic) for kind in family.KINDS}
)
# The families that are sampled, in running order. `basic` and `logic` are not among them.
FAMILIES: tuple[str, ...] = tuple(family.KINDS[0].family for family in _SAMPLED)


def kind_named(key: str) -> Kind:
    if key not in KINDS:
        raise InputError(f"There is no constraint key {key!r}.{did_you_mean(key, KINDS)}")
    return KINDS[key]


def recognise(program: str, kinds: Mapping[str, Kind] = KINDS) -> Constraint | None:
    """The constraint whose `program` is exactly this one; None for a program that these kinds did not write."""

    def match(source: str) -> Constraint | None:
        for kind in kinds.values():
            if source.startswith(kind.opening) and kind != logic.EITHER and (constraint := kind.match(source)):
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
