"""Words for programs: English for ChinaTravel's older kinds, and the catalog's own for the kinds that it knows."""

from collections.abc import Sequence

from tripforge.queries import Query, Trip
from tripforge.requirements import INTERCITY_TYPES, conjuncts, place_kind, read_program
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

_SPENDING = {"attraction": "sightseeing", "restaurant": "dining", "accommodation": "accommodation"}
_VERBS = {"attraction": "visit", "restaurant": "eat at", "accommodation": "stay at"}
_TYPED = {"attraction": "attractions", "restaurant": "restaurants", "accommodation": "hotels"}
_ROOMS = {1: "single-bed", 2: "twin"}
_MODES = {"walk": "walking", "metro": "the metro", "taxi": "taxis"}
_SERVICES = {"train": "a train", "airplane": "an airplane"}
_DIRECTIONS = {"outbound": "to the destination", "return": "for the return"}
_TIMES = {
    ("start_time", "<="): "arrive at {} no later than {}",
    ("start_time", ">="): "arrive at {} no earlier than {}",
    ("end_time", "<="): "leave {} no later than {}",
    ("end_time", ">="): "leave {} no earlier than {}",
    ("minutes", ">="): "spend at least {1} minutes at {0}",
    ("minutes", "<="): "spend at most {1} minutes at {0}",
}


class _Unworded(Exception):
    pass


def opening(trip: Trip) -> str:
    party = "I am 1 person" if trip.people == 1 else f"We are {trip.people} people"
    days = "1 day" if trip.days == 1 else f"{trip.days} days"
    return f"{party} traveling from {trip.start_city} to {trip.target_city} for {days}."


def sentences_for(program: str) -> list[str] | None:
    """One sentence for a program, or one for each branch of an OR. None if it cannot be put into words.

    There is none for a program that only repeats the trip: its days, its party, and their tickets and taxis.
    """
    requirement = read_program(program)
    if all(map(_follows_from_trip, conjuncts(requirement))):
        return []
    try:
        clauses = map(_clause, requirement.parts if isinstance(requirement, AnyOf) else [requirement])
        return [f"{clause[0].upper()}{clause[1:]}." for clause in clauses]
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


def _clause(requirement: Requirement) -> str:
    match requirement:
        case AllOf(parts):
            return ", and ".join(map(_clause, parts))
        case Total(measure, "<=" | "==" as op, value, scope) if scope == Scope(scope.types) and (
            op == "<=" or not value
        ):
            return _budget(measure, _number(value), scope)
        case Members(scope=scope) if scope == Scope(scope.types):
            return _members(requirement)
        case Some(Scope(None, None, str(name), None, False), conditions):
            return _visit(f'"{name}"', conditions)
        case Every(scope, Condition("room_type", "==", int(beds)), ()) if beds in _ROOMS and scope.day is None:
            return f"stay in a {_ROOMS[beds]} room"
        case Every(scope, Condition("journey_km", "<=", km), when) if scope == Scope():
            if when == (Condition("mode", "!=", "taxi"),):
                return f"take a taxi if the distance between two places is more than {_number(km)} km"
        case HotelNear(place, "<=", km):
            return f'the accommodation must be within {_number(km)} km of "{place}"'
        case Order(Scope(name=str(first)), Scope(name=str(second)), False):
            return f'visit "{first}" before "{second}"'
        case Intercity(direction, Condition("type", "==" | "!=" as op, str(service))) if service in _SERVICES:
            return f"{'take' if op == '==' else 'do not take'} {_SERVICES[service]} {_DIRECTIONS[direction]}"
    raise _Unworded


def _budget(measure: str, limit: str, scope: Scope) -> str:
    kind = place_kind(scope)
    if measure == "total_cost" and scope.types is None:
        return f"the total budget for the trip is {limit}"
    if measure == "journey_cost" and scope.types is None:
        return f"the budget for transportation within the city is {limit}"
    if measure == "cost" and scope.types == INTERCITY_TYPES:
        return f"the budget for intercity transportation is {limit}"
    if measure == "cost" and kind and _covers_kind(scope):
        free = (kind, limit) == ("attraction", "0")
        return "visit only free attractions" if free else f"the budget for {_SPENDING[kind]} is {limit}"
    raise _Unworded


def _covers_kind(scope: Scope) -> bool:
    return place_kind(scope) != "restaurant" or len(scope.types or ()) == 3


def _members(members: Members) -> str:
    kind, relation, values = place_kind(members.scope), members.relation, members.values
    if relation == "none" and not kind and values and set(values) <= set(_MODES):
        return f"do not use {_listed([_MODES[mode] for mode in values], 'or')} for getting around the city"
    if not kind or not _covers_kind(members.scope) or relation not in ("all", "any", "none") or not values:
        raise _Unworded
    listed = _listed([f'"{value}"' for value in values], "and" if relation == "all" else "or")
    verb = f"do not {_VERBS[kind]}" if relation == "none" else _VERBS[kind]
    if members.feature == "name":
        return f"{verb} {'any one of ' if relation == 'any' else ''}{listed}"
    if members.feature == "label":
        which = "the type" if len(values) == 1 else "at least one of the types" if relation == "any" else "the types"
        return f"{verb} {_TYPED[kind]} of {which} {listed}"
    raise _Unworded


def _visit(place: str, conditions: Sequence[Condition]) -> str:
    patterns = [_TIMES.get((condition.field, condition.op)) for condition in conditions]
    if None in patterns:
        raise _Unworded
    clauses = (
        pattern.format("it" if position else place, _number(condition.value))
        for position, (pattern, condition) in enumerate(zip(patterns, conditions, strict=True))
        if pattern
    )
    return " and ".join(clauses) or f"visit {place}"


def _listed(words: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _number(value: str | float) -> str:
    return str(value).removesuffix(".0")
