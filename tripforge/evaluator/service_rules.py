"""Commonsense rules on the outbound and the return train or flight."""

from tripforge.dsl.describing import brief, show
from tripforge.evaluator.inspection import WALKABLE, CrashError, Inspection, Stop, is_off, wrong_sum
from tripforge.plans import INTERCITY, SERVICE_ID_KEYS


def check_services(plan: Inspection) -> None:
    """Each step looks at both ends of the trip before the next begins, which decides between a fault and a crash."""
    ends = _ends_of_trip(plan)
    if not ends:
        return
    for stop in ends:
        if not isinstance(stop[2], dict):
            plan.crash(stop, f"it is {brief(stop[2])}, not an object")
        if "TrainID" not in stop[2] and "FlightID" not in stop[2]:
            plan.fault("no_service", stop, "the trip must begin and end with a TrainID or FlightID")
            return
    for stop in ends:
        if "type" not in stop[2]:
            plan.crash(stop, "it has no type")
        if stop[2]["type"] not in INTERCITY:
            plan.fault("unknown_service", stop, f"{show(stop[2], 'type')} is neither train nor airplane")
            return
    home, away = plan.trip.start_city, plan.trip.target_city
    _require_timetable(plan, ends[0], home, away)
    for stop in ends:
        if "start" not in stop[2] or "end" not in stop[2]:
            plan.fault("unknown_service", stop, f"it needs both stations: {show(stop[2], 'start', 'end')}")
            return
    _check_service(plan, ends[0], home, away)
    _require_timetable(plan, ends[1], away, home)
    _check_service(plan, ends[1], away, home)


def _ends_of_trip(plan: Inspection) -> tuple[Stop, Stop] | None:
    if not plan.days:
        raise CrashError("the itinerary has no days")
    last_day = len(plan.days) - 1
    for day in 0, last_day:
        activities = plan.days[day].get("activities") if isinstance(plan.days[day], dict) else None
        if not isinstance(activities, WALKABLE):
            raise CrashError(f"day {day + 1} has no list of activities")
        if not activities:
            plan.fault("no_service", None, f"day {day + 1} is empty, so it has no train or flight")
            return None
    first, last = plan.days[0]["activities"], plan.days[-1]["activities"]
    if not isinstance(first, list) or not isinstance(last, list):
        raise CrashError(f"day {last_day + 1 if isinstance(first, list) else 1} has no list of activities")
    return (0, 0, first[0]), (last_day, len(last) - 1, last[-1])


def _require_timetable(plan: Inspection, stop: Stop, origin: str, destination: str) -> None:
    if stop[2]["type"] == "train" and not plan.sandbox.services(origin, destination, "train"):
        plan.crash(stop, f"no train runs from {origin} to {destination}")


def _check_service(plan: Inspection, stop: Stop, origin: str, destination: str) -> None:
    activity = stop[2]
    mode = activity["type"]
    key = SERVICE_ID_KEYS[mode]
    service = plan.timetables.find(origin, destination, mode, activity.get(key), activity["start"], activity["end"])
    if service is None:
        wanted = show(activity, key, "start", "end")
        plan.fault("unknown_service", stop, f"the timetable from {origin} to {destination} has no {wanted}")
        return
    written = activity.get("start_time"), activity.get("end_time"), activity.get("price")
    if service.price is None or written != (service.departs, service.arrives, service.price):
        listed = f"{service.departs} to {service.arrives} at price {service.price}"
        plan.fault(
            "service_details", stop, f"{show(activity, 'start_time', 'end_time', 'price')}; the timetable has {listed}"
        )
    if is_off(activity.get("cost"), activity.get("price"), activity.get("tickets")):
        plan.fault("service_cost", stop, wrong_sum(activity, "tickets"))
