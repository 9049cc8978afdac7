"""What a phrasebook can speak of: the trip, each wish with its slots, and the asides that ask for nothing."""

from collections.abc import Mapping
from typing import NamedTuple


class Topic(NamedTuple):
    theme: str  # clauses of one theme stand together
    slots: tuple[str, ...] = ()  # every phrase states all of them


def _of(theme: str, **slots_by_topic: str) -> dict[str, Topic]:
    return {topic: Topic(theme, tuple(slots.split())) for topic, slots in slots_by_topic.items()}


# A phrase states the party through one of these: as a subject, as company, or as a bare count.
PARTY_SLOTS = ("party", "company", "group")
# Any phrase may use these, mostly to agree with them in number.
TRIP_SLOTS = ("people", "days", "nights", "target")
# Several wishes of these topics are said as one list.
LISTED = {"see": "sights", "eat": "foods"}

TOPICS: Mapping[str, Topic] = {
    **_of("trip", party="", start="start", target="target", days="days"),
    **_of("money", budget="budget", budget_each="each"),
    **_of("rooms", double_room="", twin_room="", room_price="price", hotel_budget="total", one_hotel=""),
    **_of("rooms", hotel_has="feature", hotel_near="landmark km", cheapest_hotel="feature", nearest_hotel="landmark"),
    **_of("journey", rail_both="", rail_out="", rail_back="", fly_both="", fly_out="", fly_back=""),
    **_of("journey", first_train="", last_train="", cheapest_flight_out="", cheapest_flight_back=""),
    **_of("journey", leave_by="time", leave_after="time", return_after="time"),
    **_of("streets", no_taxi="", no_metro="", no_walking="", taxi_only="", daily_walk="km"),
    **_of("sights", see="sights", skip="sight", visit_on_day="sight day", visit_length="sight hours"),
    **_of("sights", visit_count="count", free_count="count", free_sights="", ticket_price="price"),
    **_of("pace", easy_pace="", daily_visits="count", late_start="time", early_night="time"),
    **_of("food", eat="foods", avoid_food="food", no_spice="", nearest_food="landmark food"),
    **_of("food", meal_price="price", food_budget="total", regular_meals=""),
}

_SAVING = (
    *("budget", "budget_each", "room_price", "hotel_budget", "meal_price", "food_budget", "free_sights"),
    *("free_count", "ticket_price", "cheapest_hotel", "cheapest_flight_out", "cheapest_flight_back"),
)
_SPARING = ("easy_pace", "daily_visits", "daily_walk", "no_walking", "taxi_only", "early_night", "hotel_near")

# Each reason with the topics that it may be given for.
REASONS: Mapping[str, tuple[str, ...]] = {
    "short_of_money": _SAVING,
    "still_students": _SAVING,
    "company_rules": ("budget", "room_price", "hotel_budget", "meal_price"),
    "elders": (*_SPARING, "nearest_hotel", "one_hotel"),
    "young_child": (*_SPARING, "late_start", "leave_after", "no_spice", "one_hotel"),
    "tired": ("easy_pace", "daily_visits", "no_walking", "taxi_only", "late_start"),
    "first_visit": ("see", "visit_count", "visit_length"),
    "been_before": ("skip",),
    "late_riser": ("late_start", "leave_after"),
    "short_of_time": ("fly_both", "fly_out", "first_train", "last_train", "leave_by", "return_after"),
    "dislikes_flying": ("rail_both",),
    "traffic": ("no_taxi",),
    "luggage": ("one_hotel", "taxi_only", "no_metro"),
    "stomach": ("no_spice", "avoid_food"),
    "loves_food": ("eat", "nearest_food"),
}
PURPOSES = ("holiday", "unwind", "anniversary", "graduation", "business", "school_break", "treat_parents", "reunion")
_JOURNEYS = tuple(topic for topic, about in TOPICS.items() if about.theme == "journey")


class Remark(NamedTuple):
    """A leave to do as one likes, or a hope that nothing in a sandbox could check."""

    theme: str
    unless: tuple[str, ...] = ()  # the topics that it would contradict


REMARKS: Mapping[str, Remark] = {
    "any_service": Remark("journey", _JOURNEYS),
    "any_ride": Remark("streets", ("no_taxi", "no_metro", "no_walking", "taxi_only", "daily_walk")),
    "spice_is_fine": Remark("food", ("no_spice",)),
    "eat_well": Remark("food"),
    "clean_hotel": Remark("rooms"),
    "good_value": Remark("money"),
    "atmosphere": Remark("sights"),
    "photographs": Remark("sights"),
    "souvenirs": Remark("souvenirs"),
    "enjoyment": Remark("pace"),
}
COURTESIES = ("greeting", "anything_else", "closing")
ASIDES = (*REASONS, *PURPOSES, *REMARKS, *COURTESIES)
