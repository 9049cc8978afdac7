"""Commonsense rules on the course of a plan: what each activity is, and that time and place run on without a jump."""

from typing import Any

from tripforge.dsl.describing import brief, show
from tripforge.evaluator.inspection import TIMES_OF_DAY, UNREADABLE, Inspection, Stop, minutes
from tripforge.plans import INTERCITY, MEALS, SERVICE_ID_KEYS

_PLACE_TYPES = frozenset(["attraction", "accommodation", *MEALS])
_SERVICE_KEYS = frozenset(["start", "end", *SERVICE_ID_KEYS.values()])
_NOWHERE = object()
_MISPLACED_SERVICE = "a train or flight must be the first or the last activity of the trip"


def check_grounding(plan: Inspection) -> None:
    if not plan.days:
        plan.fault("ungrounded", None, "the itinerary is not a list of days")
    for day, entry in enumerate(plan.days):
        activities = entry.get("activities", []) if isinstance(entry, dict) else []
        if not isinstance(activities, list):
            plan.fault("ungrounded", None, f"day {day + 1}: activities is {brief(activities)}, not a list")
            continue
        for number, activity in enumerate(activities):
            if id(activity) not in plan.vouched and (problem := _ungrounded(plan, day, number, activity)):
                plan.fault("ungrounded", (day, number, activity), problem)


def _ungrounded(plan: Inspection, day: int, number: int, activity: Any) -> str | None:
    if not isinstance(activity, dict):
        return f"it is {brief(activity)}, not an object"
    kind = activity.get("type")
    if type(kind) is not str and isinstance(kind, list | dict):
        plan.crash((day, number, activity), f"its type is {brief(kind)}")
    if kind in _PLACE_TYPES:
        if not _SERVICE_KEYS.isdisjoint(activity):
            return f"only a train or flight has {', '.join(sorted(_SERVICE_KEYS.intersection(activity)))}"
        return None if activity.get("position") else "it has no position"
    if kind not in INTERCITY:
        return f"{show(activity, 'type')} is no type of activity"
    if not plan.is_trip_end(day, number):
        return _MISPLACED_SERVICE
    if activity.get("position"):
        return f"a train or flight has no position, but this has {brief(activity['position'])}"
    if _SERVICE_KEYS.intersection(activity) != {"start", "end", SERVICE_ID_KEYS[kind]}:
        return (
            f"it needs start, end and {SERVICE_ID_KEYS[kind]} as its only id: {show(activity, *sorted(_SERVICE_KEYS))}"
        )
    return None


def _time(plan: Inspection, stop: Stop, entry: Any, key: str) -> float:
    """Only these rules drop a leading 次日 ("next day"), and they add no day for it."""
    try:
        return minutes(entry[key].rpartition("次日")[2])
    except UNREADABLE:
        plan.crash(stop, f"{show(entry, key)} cannot be read as a time")


def _times(plan: Inspection, stop: Stop, first: Any, last: Any) -> tuple[float, float]:
    """When one entry starts and another ends."""
    try:
        return TIMES_OF_DAY[first["start_time"]], TIMES_OF_DAY[last["end_time"]]
    except UNREADABLE:
        return _time(plan, stop, first, "start_time"), _time(plan, stop, last, "end_time")


def check_time(plan: Inspection) -> None:
    today, before, free = -1, None, 0.0
    for stop in plan.stops():
        day, _, activity = stop
        if day in plan.vouched_days:
            continue
        if day != today:  # the clock starts afresh each day
            today, before, free = day, None, float("-inf")
        timed = isinstance(activity, dict) and "start_time" in activity
        if not timed or (activity["start_time"] and "end_time" not in activity):
            plan.fault("missing_time", stop, show(activity, "start_time", "end_time"))
            return
        start, end = _times(plan, stop, activity, activity)
        if start >= end:
            if "type" not in activity:
                plan.crash(stop, "it has no type")
            if activity["type"] not in INTERCITY:
                plan.fault(
                    "out_of_order", stop, f"it must end after it starts: {show(activity, 'start_time', 'end_time')}"
                )
        if start < free:
            plan.fault(
                "out_of_order",
                stop,
                f"{show(activity, 'start_time')} is before the previous {show(before, 'end_time')}",
            )
        if legs := activity.get("transports"):
            sets_off, arrives = _times(plan, stop, legs[0], legs[-1])
            if sets_off < free:
                times = f"{show(legs[0], 'start_time')} is before the previous {show(before, 'end_time')}"
                plan.fault("out_of_order", stop, f"its journey's {times}")
            if start < arrives:
                times = f"{show(activity, 'start_time')} is before its journey's {show(legs[-1], 'end_time')}"
                plan.fault("out_of_order", stop, times)
        before, free = activity, end


def check_space(plan: Inspection) -> None:
    here: Any = _NOWHERE
    for stop in plan.stops():
        day, number, activity = stop
        if not isinstance(activity, dict):
            plan.crash(stop, f"it is {brief(activity)}, not an object")
        intercity = activity.get("type") in INTERCITY
        if intercity and not plan.is_trip_end(day, number):
            plan.fault("disconnected", stop, _MISPLACED_SERVICE)
        if "position" in activity:
            begins = ends = activity["position"]
        elif intercity and "start" in activity and "end" in activity:
            begins, ends = activity["start"], activity["end"]
        else:
            plan.fault("disconnected", stop, "it does not say where it is")
            continue
        legs = activity.get("transports")
        if legs is None:
            plan.fault("disconnected", stop, "it has no transports; write [] for no journey")
        elif here is _NOWHERE:
            pass
        elif begins == here:
            if legs:
                plan.fault("disconnected", stop, f"it has a journey, but the party is already at {brief(here)}")
        elif not legs or legs[0]["start"] != here or legs[-1]["end"] != begins:
            found = f"one from {brief(legs[0]['start'])} to {brief(legs[-1]['end'])}" if legs else "none"
            plan.fault(
                "disconnected", stop, f"it needs a journey from {brief(here)} to {brief(begins)}, and has {found}"
            )
        here = ends
