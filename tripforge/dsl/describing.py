"""Short words for the values and activities that a reason names. Any value is safe to pass, however large or odd."""

from itertools import islice
from typing import Any

_ITEMS_SHOWN = 12
_CHARS_SHOWN = 60
_FIGURES = ("end_time", "price", "cost", "tickets", "rooms", "room_type")


def brief(value: Any, depth: int = 2) -> str:
    """Like `repr`, but short and the same in every process."""
    if isinstance(value, str | bytes):
        return repr(value[:_CHARS_SHOWN]) + "..." * (len(value) > _CHARS_SHOWN)
    if isinstance(value, float):
        return repr(round(value, 9))
    if isinstance(value, int) and value.bit_length() > 128:
        return "a huge integer"
    if not isinstance(value, list | tuple | set | dict):
        return repr(value)[:_CHARS_SHOWN]
    if not depth:
        items = []
    elif isinstance(value, dict):
        items = [f"{brief(key, 0)}: {brief(item, 0)}" for key, item in islice(value.items(), 3)]
    elif isinstance(value, set):
        items = sorted(brief(item, 0) for item in value)[:_ITEMS_SHOWN]
    else:
        items = [brief(item, depth - 1) for item in value[:_ITEMS_SHOWN]]
    listed = ", ".join(items + ["..."] * (len(value) > len(items)))
    return f"[{listed}]" if isinstance(value, list) else f"({listed})" if isinstance(value, tuple) else f"{{{listed}}}"


def name_activity(day: int, number: int, activity: Any) -> str:
    """`day 2, activity 3 (lunch Pine House)`, from positions that count from 0."""
    place = f"day {day + 1}, activity {number + 1}"
    if not isinstance(activity, dict):
        return place
    words = map(activity.get, ("type", "position", "TrainID", "FlightID"))
    label = " ".join([word[:_CHARS_SHOWN] for word in words if word and isinstance(word, str)])
    return f"{place} ({label if label.isprintable() else repr(label)})" if label else place


def show(entry: Any, *keys: str) -> str:
    """`price 50, tickets missing`."""
    fields = entry if isinstance(entry, dict) else {}
    return ", ".join([f"{key} {brief(fields[key]) if key in fields else 'missing'}" for key in keys])


def activity_figures(activity: dict[str, Any]) -> str:
    """The values that constraints ask about, of an activity and of the main leg of the journey to it."""
    figures = "which has " + show(activity, "start_time", *filter(activity.__contains__, _FIGURES))
    legs = activity.get("transports")
    if legs and isinstance(legs, list) and isinstance(leg := legs[len(legs) // 2], dict):
        figures += " and a journey with " + show(
            leg, "mode", *filter(leg.__contains__, ("distance", "tickets", "cars"))
        )
    return figures


def locate_activity(plan: Any, activity: Any) -> str | None:
    """The name of this very object if it is one of the plan's activities."""
    if isinstance(activity, dict):
        try:
            for day, entry in enumerate(plan["itinerary"]):
                for number, candidate in enumerate(entry["activities"]):
                    if candidate is activity:
                        return name_activity(day, number, activity)
        except (KeyError, TypeError):
            return None
    return None
