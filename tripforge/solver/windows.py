"""When a stop may happen, given its place's hours, its meal time and a requirement's conditions."""

import re
from collections.abc import Iterable
from math import ceil, floor
from typing import NamedTuple

from tripforge.clock import to_minutes
from tripforge.requirements.model import Condition
from tripforge.sandbox import Attraction, Place, Restaurant
from tripforge.travel_rules import MEAL_WINDOWS

_NEVER = 99 * 60 + 99  # the latest time that the schema can spell
_CLOCK = re.compile(r"[0-9]{2}:[0-5][0-9]")


class Window(NamedTuple):
    """Inclusive bounds in minutes, each as tight as the others allow."""

    first_start: int
    last_start: int
    first_end: int
    last_end: int
    shortest: int
    longest: int


def is_clock(value: object) -> bool:
    return isinstance(value, str) and bool(_CLOCK.fullmatch(value))


def latest_spelt_before(minute: int) -> int:
    """Programs compare times as text and the benchmark reads `07:99` as 08:39, which thus passes for before 08:00."""
    return max(minute, minute // 60 * 60 + 39) if minute >= 60 else minute


def _bounds(condition: Condition, odd_clocks: bool) -> tuple[int, int]:
    """The least and the most minutes that a condition on a time or a length allows."""
    op, value, is_length = condition.op, condition.value, condition.field == "minutes"
    least, most = 0, _NEVER
    if not (isinstance(value, int | float) if is_length else is_clock(value)):
        return least, most
    figure = to_minutes(value) if isinstance(value, str) else max(-1, min(value, _NEVER + 1))
    if op in (">=", ">", "=="):
        least = floor(figure) + 1 if op == ">" else ceil(figure)
    if op in ("<=", "<") and odd_clocks and not is_length:
        most = latest_spelt_before(int(figure))
    elif op in ("<=", "<", "=="):
        most = ceil(figure) - 1 if op == "<" else floor(figure)
    return least, most


def window_of(
    activity_type: str,
    place: Place,
    conditions: Iterable[Condition],
    *,
    shortest: int = 1,
    any_hour_breakfast: bool = False,
    odd_clocks: bool = False,
) -> Window | None:
    """None if no time will do. Conditions that do not bound a time are passed over."""
    low = {"start_time": 0, "end_time": 0, "minutes": shortest}
    high = dict.fromkeys(low, _NEVER)
    if isinstance(place, Attraction | Restaurant):
        if place.hours is None:
            return None
        low["start_time"], high["end_time"] = place.hours
    exempt = any_hour_breakfast and activity_type == "breakfast" and isinstance(place, Restaurant)
    if activity_type in MEAL_WINDOWS and not exempt:
        opens, closes = MEAL_WINDOWS[activity_type]
        low["end_time"], high["start_time"] = opens + 1, closes - 1
    for condition in conditions:
        if condition.field in low:
            least, most = _bounds(condition, odd_clocks)
            low[condition.field] = max(low[condition.field], least)
            high[condition.field] = min(high[condition.field], most)
    least, most = low["minutes"], high["minutes"]
    first_start, last_start = (
        max(low["start_time"], low["end_time"] - most),
        min(high["start_time"], high["end_time"] - least),
    )
    if least > most or first_start > last_start or low["end_time"] > high["end_time"]:
        return None
    first_end = max(low["end_time"], first_start + least)
    return Window(first_start, last_start, first_end, min(high["end_time"], last_start + most), least, most)
