"""The rooms booked each night."""

from functools import partial

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import AT, COUNT
from catalogs.constraints.programs import never
from tripforge.travel_rules import rooms_needed

_room = partial(Kind, family="room", category="hotel", tags=("room",), hardness=2, profile="familiar")


def _every_night(context: Context, field: str) -> int:
    """The value that this field has on all nights, or 0."""
    values = {stay.activity[field] for stay in context.facts.stops["accommodation"]}
    return int(values.pop()) if len(values) == 1 else 0


def _rooms(context: Context) -> Values | None:
    rooms = _every_night(context, "rooms")
    return {"rooms": rooms} if rooms >= rooms_needed(context.trip.people) else None


def _beds(context: Context) -> Values | None:
    beds = _every_night(context, "room_type")
    return {"beds": beds} if beds > 0 else None


KINDS = (
    _room(
        key="room_count",
        params={"rooms": COUNT},
        program=never(f"{AT['accommodation']} and room_count(activity)!=$rooms"),
        draw=_rooms,
        meaning="每晚住宿的房间数恰好等于给定值。",
        zh=("每晚正好订{rooms}间房。", "酒店每晚订{rooms}间房，不多不少。", "每一晚的房间数都必须恰好是{rooms}间。"),
        en=(
            "Book exactly {rooms} {rooms:room|rooms} each night.",
            "Every night's hotel booking must be for exactly {rooms} {rooms:room|rooms}.",
            "Reserve exactly {rooms} hotel {rooms:room|rooms} per night.",
        ),
    ),
    _room(
        key="room_type",
        params={"beds": COUNT},
        program=never(f"{AT['accommodation']} and room_type(activity)!=$beds"),
        draw=_beds,
        meaning="每晚住宿的房型都等于给定值（1 为单床房，2 为双床房）。",
        zh=(
            "每晚都要住{beds:单床房|双床房|多床房}（每间{beds}张床）。",
            "每晚订的房间都必须是{beds}张床的房型。",
            "住宿每晚都选每间有{beds}张床的房间。",
        ),
        en=(
            "Each night, book only rooms with {beds} {beds:bed|beds}.",
            "Every hotel room must have exactly {beds} {beds:bed|beds}, on every night.",
            "Choose a room type with {beds} {beds:bed|beds} for every night.",
        ),
    ),
)
