"""The key under which a report counts each program."""

from typing import assert_never

from catalogs.catalog import Catalog
from trials.profiles import listed_keys
from tripforge.queries import Query
from tripforge.requirements import INTERCITY_TYPES, MEASURES, Requirement, conjuncts, place_kind, read_program
from tripforge.requirements.model import (
    AllOf,
    AnyOf,
    Condition,
    Constant,
    Every,
    HotelEveryNight,
    HotelNear,
    Intercity,
    Members,
    Opaque,
    Order,
    Some,
    Total,
)


def _members_key(members: Members) -> str:
    wish = "forbidden" if members.relation == "none" else "required"
    kind = place_kind(members.scope)
    if kind and members.feature in ("name", "label"):
        return f"{wish}_{kind}_{'names' if members.feature == 'name' else 'types'}"
    return f"{wish}_inner_transport_modes" if members.feature == "mode" else f"{wish}_{members.feature}s"


def _key(part: Requirement) -> str:
    """The catalog's key for a requirement of this sort, or one made like it where the catalog has none."""
    match part:
        case AnyOf():
            return "either_requirement"
        case Total(measure="cost", scope=scope):
            return f"{place_kind(scope) or ('intercity' if scope.types == INTERCITY_TYPES else 'other')}_budget"
        case Total(measure=measure):
            return MEASURES[measure].key or f"total_{measure}"
        case Members():
            return _members_key(part)
        case Every(condition=Condition(field=field)):
            return MEASURES[field].key or f"{field}_limit"
        case Some(scope=scope, conditions=conditions):
            return f"{place_kind(scope) or 'place'}_{'time_window' if conditions else 'on_day'}"
        case Intercity(condition=condition):
            return f"intercity_{condition.field}"
        case Order():
            return "visit_order"
        case HotelNear():
            return "hotel_distance"
        case AllOf() | HotelEveryNight() | Constant() | Opaque():
            return "other"
        case _:
            assert_never(part)


def program_key(program: str, catalog: Catalog) -> str:
    """A program that the catalog did not write is named for what it asks."""
    if constraint := catalog.recognise(program):
        return constraint.key
    return "+".join(sorted(set(map(_key, conjuncts(read_program(program)))))) or "other"


def constraint_keys(query: Query, catalog: Catalog) -> list[str]:
    """The record's own keys, if it has one for each program."""
    keys = listed_keys(query)
    return keys if len(keys) == len(query.programs) else [program_key(program, catalog) for program in query.programs]
