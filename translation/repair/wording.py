"""Putting programs into words: ChinaTravel's older kinds by their reading, and the catalog's kinds by the catalog."""

from typing import assert_never

from catalogs.catalog import Catalog
from translation.text.phrases import MODES, ROOMS, Voice, sentence
from tripforge.queries import Query
from tripforge.requirements import ACTIVITY_TYPES, INTERCITY_TYPES, MEASURES, conjuncts, place_kind, read_program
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
    Requirement,
    Scope,
    Some,
    Total,
)
from tripforge.sandbox import PlaceKind


class _Unworded(Exception):
    pass


def sentences_for(program: str, voice: Voice, catalog: Catalog) -> list[str] | None:
    """One sentence for a program, or one for each branch of an OR. None if it cannot be put into words.

    There is none for a program that only repeats the trip: its days, its party, and their tickets and taxis.
    """
    requirement = read_program(program)
    if all(map(_follows_from_trip, conjuncts(requirement))):
        return []
    try:
        branches = requirement.parts if isinstance(requirement, AnyOf) else [requirement]
        return [sentence(_clause(branch, voice)) for branch in branches]
    except _Unworded:
        constraint = catalog.recognise(program)
        return [part.text("en", 0) for part in constraint.branches or [constraint]] if constraint else None


def generated_text(query: Query, catalog: Catalog) -> str | None:
    """The text that the generator gave a record, in either language; None for any other record."""
    is_reworded = query.record.get("polish_status", "not_polished") != "not_polished"
    original = None if is_reworded else catalog.original(query)
    return original.text if original else None


def _follows_from_trip(requirement: Requirement) -> bool:
    match requirement:
        case Total("days" | "people", "=="):
            return True
        case Every(_, Condition("tickets" | "metro_tickets" | "cars", "==")):
            return True
    return False


def _clause(requirement: Requirement, voice: Voice) -> str:
    """Raises `_Unworded` for what the older splits never ask for."""
    match requirement:
        case AllOf(parts):
            return ", and ".join(_clause(part, voice) for part in parts)
        case Total():
            return _budget(requirement, voice)
        case Members():
            return _choice(requirement, voice)
        case Some(scope, conditions) if scope.name and scope == Scope(name=scope.name):
            visits = [_visit(scope.name, condition, voice) for condition in conditions]
            return ", and ".join(visits) or voice.want(f'visit "{scope.name}"')
        case Every():
            return _rule(requirement, voice)
        case HotelNear(place, "<=", km):
            return voice.hotel_near(place, km)
        case Order(Scope(name=str(first)), Scope(name=str(second)), False):
            return voice.order(first, second)
        case Intercity(direction, Condition("type", "==" | "!=" as op, str(service))) if service in INTERCITY_TYPES:
            return voice.service(direction, service, op == "!=")
        case Some() | HotelNear() | Order() | Intercity() | HotelEveryNight() | AnyOf() | Constant() | Opaque():
            raise _Unworded
        case _:
            assert_never(requirement)


def _budget(total: Total, voice: Voice) -> str:
    if total.op != "<=" and (total.op, total.value) != ("==", 0):
        raise _Unworded
    what = _spending(total.measure, total.scope)
    return voice.free_attractions() if (what, total.value) == ("attraction", 0) else voice.budget(what, total.value)


def _choice(members: Members, voice: Voice) -> str:
    """Places or labels to have or to avoid, or ways of getting around to avoid."""
    match members:
        case Members("name" | "label" as feature, "all" | "any" | "none" as relation, values, scope) if (
            kind := _whole_kind(scope)
        ) and values:
            return (voice.places if feature == "name" else voice.labels)(kind, relation, values)
        case Members(_, "none", modes, scope) if scope == Scope(scope.types) and modes and set(modes) <= MODES.keys():
            return voice.modes("none", modes)
    raise _Unworded


def _rule(every: Every, voice: Voice) -> str:
    match every:
        case Every(scope, Condition("room_type", "==", int(beds)), ()) if beds in ROOMS and scope == Scope(scope.types):
            return voice.room(beds)
        case Every(scope, Condition("journey_km", "<=", km), (Condition("mode", "!=", "taxi"),)) if scope == Scope():
            return voice.taxi_if_far(km)
    raise _Unworded


def _whole_kind(scope: Scope) -> PlaceKind | None:
    """The kind of place, if the scope is all of it: every meal, say, and not lunch alone or one day."""
    kind = place_kind(scope)
    return kind if kind and scope == Scope(ACTIVITY_TYPES[kind]) else None


def _spending(measure: str, scope: Scope) -> str:
    """Which of the older splits' budgets a sum is."""
    topic = MEASURES[measure].topic if MEASURES[measure].sum_of and MEASURES[measure].unit == "money" else None
    if topic == "activity" and (what := "intercity" if scope == Scope(INTERCITY_TYPES) else _whole_kind(scope)):
        return what
    if topic in ("both", "journey") and scope == Scope():
        return "total" if topic == "both" else "innercity"
    raise _Unworded


def _visit(place: str, condition: Condition, voice: Voice) -> str:
    match condition:
        case Condition("start_time" | "end_time" as field, "<=" | ">=" as op, str(time)):
            return voice.timed(place, time, leaving=field == "end_time", at_latest=op == "<=")
        case Condition("minutes", "<=" | ">=" as op, minutes):
            return voice.stay(place, minutes, at_least=op == ">=")
    raise _Unworded
