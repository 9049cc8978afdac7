"""Putting programs into words: ChinaTravel's older kinds by their reading, and the catalog's kinds by the catalog."""

from translation.text.phrases import MODES, ROOMS, Voice, sentence
from tripforge.queries import Query
from tripforge.requirements import ACTIVITY_TYPES, INTERCITY_TYPES, conjuncts, place_kind, read_program
from tripforge.requirements.model import (
    AllOf,
    AnyOf,
    Condition,
    Every,
    HotelNear,
    Intercity,
    Members,
    Order,
    Requirement,
    Scope,
    Some,
    Total,
)
from tripforge.sandbox import PlaceKind


class _Unworded(Exception):
    pass


def sentences_for(program: str, voice: Voice) -> list[str] | None:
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
        from catalogs.constraints import recognise

        constraint = recognise(program)
        return [part.text("en", 0) for part in constraint.branches or [constraint]] if constraint else None


def generated_text(query: Query) -> str | None:
    """The text that the generator gave a record, in either language; None for any other record."""
    profile = query.record.get("generation_profile")
    if not isinstance(profile, dict) or query.record.get("polish_status") == "polished":
        return None
    from catalogs.constraints import STYLES, compose_text, recognise

    constraints = [constraint for program in query.programs if (constraint := recognise(program))]
    style, phrasings = profile.get("style"), profile.get("phrasings")
    if style not in STYLES or not isinstance(phrasings, list) or {*map(type, phrasings)} != {int}:
        return None
    if not len(constraints) == len(phrasings) == len(query.programs):
        return None
    return compose_text(query.trip, constraints, phrasings, query.lang, style)[1]


def _follows_from_trip(requirement: Requirement) -> bool:
    match requirement:
        case Total("days" | "people", "=="):
            return True
        case Every(_, Condition("tickets" | "metro_tickets" | "cars", "==")):
            return True
    return False


def _clause(requirement: Requirement, voice: Voice) -> str:
    match requirement:
        case AllOf(parts):
            return ", and ".join(_clause(part, voice) for part in parts)
        case Total(measure, op, limit, scope) if op == "<=" or (op, limit) == ("==", 0):
            what = _spending(measure, scope)
            return voice.free_attractions() if (what, limit) == ("attraction", 0) else voice.budget(what, limit)
        case Members("name" | "label" as feature, "all" | "any" | "none" as relation, values, scope) if (
            kind := _whole_kind(scope)
        ) and values:
            return (voice.places if feature == "name" else voice.labels)(kind, relation, values)
        case Members(_, "none", modes, scope) if scope == Scope(scope.types) and modes and set(modes) <= MODES.keys():
            return voice.modes("none", modes)
        case Some(Scope(None, None, str(name), None, False), conditions):
            return ", and ".join(_visit(name, part, voice) for part in conditions) or voice.want(f'visit "{name}"')
        case Every(scope, Condition("room_type", "==", int(beds)), ()) if beds in ROOMS and scope.day is None:
            return voice.room(beds)
        case Every(scope, Condition("journey_km", "<=", km), (Condition("mode", "!=", "taxi"),)) if scope == Scope():
            return voice.taxi_if_far(km)
        case HotelNear(place, "<=", km):
            return voice.hotel_near(place, km)
        case Order(Scope(name=str(first)), Scope(name=str(second)), False):
            return voice.order(first, second)
        case Intercity(direction, Condition("type", "==" | "!=" as op, str(service))) if service in INTERCITY_TYPES:
            return voice.service(direction, service, op == "!=")
    raise _Unworded


def _whole_kind(scope: Scope) -> PlaceKind | None:
    """The kind of place, if the scope is all of it: every meal, say, and not lunch alone or one day."""
    kind = place_kind(scope)
    return kind if kind and scope == Scope(ACTIVITY_TYPES[kind]) else None


def _spending(measure: str, scope: Scope) -> str:
    if measure == "cost" and (what := "intercity" if scope == Scope(INTERCITY_TYPES) else _whole_kind(scope)):
        return what
    if measure in ("total_cost", "journey_cost") and scope == Scope():
        return "total" if measure == "total_cost" else "innercity"
    raise _Unworded


def _visit(place: str, condition: Condition, voice: Voice) -> str:
    match condition:
        case Condition("start_time" | "end_time" as field, "<=" | ">=" as op, str(time)):
            return voice.timed(place, time, leaving=field == "end_time", at_latest=op == "<=")
        case Condition("minutes", "<=" | ">=" as op, minutes):
            return voice.stay(place, minutes, at_least=op == ">=")
    raise _Unworded
