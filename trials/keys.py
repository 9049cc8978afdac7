"""The key under which a report counts each program."""

from catalogs.constraints import recognise
from tripforge.queries import Query
from tripforge.requirements import INTERCITY_TYPES, Requirement, conjuncts, place_kind, read_program
from tripforge.requirements.model import AnyOf, Condition, Every, HotelNear, Intercity, Members, Order, Some, Total

_BY_FIELD = {
    "tickets": "tickets_match_people",
    "metro_tickets": "tickets_match_people",
    "cars": "taxi_cars",
    "rooms": "room_count",
    "room_type": "room_type",
}
_BY_MEASURE = {
    "days": "trip_days",
    "people": "people_number",
    "total_cost": "total_budget",
    "journey_cost": "innercity_budget",
    "journey_minutes": "innercity_travel_time_budget",
    "walk_km": "walking_distance_budget",
}


def _key(part: Requirement) -> str:
    """The catalog's key for a requirement of this sort, or one made like it where the catalog has none."""
    match part:
        case AnyOf():
            return "either_requirement"
        case Total(measure="cost", scope=scope):
            return f"{place_kind(scope) or ('intercity' if scope.types == INTERCITY_TYPES else 'other')}_budget"
        case Total(measure=measure):
            return _BY_MEASURE.get(measure, f"total_{measure}")
        case Members(feature=feature, relation=relation, scope=scope):
            wish, kind = "forbidden" if relation == "none" else "required", place_kind(scope)
            if feature in ("name", "label") and kind:
                return f"{wish}_{kind}_{'names' if feature == 'name' else 'types'}"
            return f"{wish}_inner_transport_modes" if feature == "mode" else f"{wish}_{feature}s"
        case Every(condition=Condition(field=field)):
            return _BY_FIELD.get(field, f"{field}_limit")
        case Some(scope=scope, conditions=conditions):
            return f"{place_kind(scope) or 'place'}_{'time_window' if conditions else 'on_day'}"
        case Intercity(condition=condition):
            return f"intercity_{condition.field}"
    return {Order: "visit_order", HotelNear: "hotel_distance"}.get(type(part), "other")


def program_key(program: str) -> str:
    """A program that the catalog did not write is named for what it asks."""
    if constraint := recognise(program):
        return constraint.key
    return "+".join(sorted(set(map(_key, conjuncts(read_program(program)))))) or "other"


def constraint_keys(query: Query) -> list[str]:
    """The record's own keys, if it has one for each program."""
    profile = query.record.get("generation_profile")
    keys = query.record.get("constraint_keys") or (isinstance(profile, dict) and profile.get("constraint_keys"))
    is_parallel = isinstance(keys, list) and len(keys) == len(query.programs)
    return list(map(str, keys) if is_parallel and keys else map(program_key, query.programs))
