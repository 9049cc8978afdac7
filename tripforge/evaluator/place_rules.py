"""Commonsense rules on attractions, hotels and meals. A `return` inside a loop ends the group, as in the benchmark."""

from typing import Any

from tripforge.clock import to_clock
from tripforge.dsl.describing import show
from tripforge.evaluator.inspection import UNREADABLE, Inspection, Stop, is_off, minutes, row_of, wrong_sum
from tripforge.sandbox import Attraction, Restaurant
from tripforge.travel_rules import MEAL_WINDOWS


def check_attractions(plan: Inspection) -> None:
    visited: dict[str, Stop] = {}
    for stop in plan.stops("attraction"):
        visit = stop[2]
        place = row_of(plan.city().attractions, visit["position"]) if "position" in visit else None
        if place is None:
            plan.fault("unknown_attraction", stop, _not_listed(plan, visit, "attractions"))
            return
        if id(visit) not in plan.vouched:
            _check_open(plan, "attraction_closed", stop, place)
            if not _same_whole_yuan(visit.get("price"), place.price):
                plan.fault("attraction_price", stop, f"{show(visit, 'price')}; the sandbox has {place.price:.10g}")
            if is_off(visit.get("cost"), visit.get("price"), visit.get("tickets")):
                plan.fault("attraction_cost", stop, wrong_sum(visit, "tickets"))
        if (first := visited.setdefault(place.name, stop)) is not stop:
            plan.fault("attraction_repeated", stop, f"it was already visited on day {first[0] + 1}")


def check_hotels(plan: Inspection) -> None:
    stays = 0
    for stop in plan.stops("accommodation"):
        stay = stop[2]
        stays += 1
        if id(stay) in plan.vouched:
            continue
        hotel = row_of(plan.city().hotels, stay["position"]) if "position" in stay else None
        if hotel is None:
            plan.fault("unknown_hotel", stop, _not_listed(plan, stay, "hotels"))
            return
        if stay.get("price") != hotel.price or stay.get("room_type") != hotel.beds:
            listed = f"price {hotel.price:.10g}, room_type {hotel.beds:.10g}"
            plan.fault("hotel_details", stop, f"{show(stay, 'price', 'room_type')}; the sandbox has {listed}")
        if is_off(stay.get("cost"), stay.get("price"), stay.get("rooms")):
            plan.fault("hotel_cost", stop, wrong_sum(stay, "rooms"))
    if len(plan.days) > 1 and not stays:
        plan.fault("no_hotel", None, f"the plan has {len(plan.days)} days and no accommodation")


def check_meals(plan: Inspection) -> None:
    eaten: set[tuple[int, str]] = set()
    visited: dict[str, Stop] = {}
    for stop in plan.stops("restaurant"):
        day, _, meal = stop
        kind = meal["type"]
        if (day, kind) in eaten:
            plan.fault("meal_repeated", stop, f"the day already had a {kind}")
        eaten.add((day, kind))
        if "position" not in meal:
            plan.fault("unknown_restaurant", stop, "it has no position")
            return
        vouched = id(meal) in plan.vouched
        if restaurant := row_of(plan.city().restaurants, meal["position"]):
            if not vouched:
                _check_open(plan, "restaurant_closed", stop, restaurant)
            if (first := visited.setdefault(restaurant.name, stop)) is not stop:
                plan.fault("restaurant_repeated", stop, f"the party already ate there on day {first[0] + 1}")
        elif kind != "breakfast" or not row_of(plan.city().hotels, meal["position"]):
            plan.fault("unknown_restaurant", stop, _not_listed(plan, meal, "restaurants"))
            continue
        if vouched:
            continue
        price = restaurant.price if restaurant else 0
        if meal.get("price") != price:
            plan.fault("meal_price", stop, f"{show(meal, 'price')}; the sandbox has {price:.10g}")
        if is_off(meal.get("cost"), meal.get("price"), plan.trip.people):
            plan.fault(
                "meal_cost", stop, f"{show(meal, 'cost')} is not {show(meal, 'price')} × {plan.trip.people} people"
            )
        any_hour = restaurant and kind == "breakfast" and "start_time" in meal and "end_time" in meal
        if not any_hour and misses_window(meal):
            plan.fault("meal_time", stop, outside_window(meal))


def misses_window(meal: Any) -> bool:
    """One minute of overlap is enough."""
    opens, closes = MEAL_WINDOWS[meal["type"]]
    try:
        return minutes(meal["start_time"]) >= closes or minutes(meal["end_time"]) <= opens
    except UNREADABLE:
        return True


def outside_window(meal: Any) -> str:
    window = " to ".join(map(to_clock, MEAL_WINDOWS[meal["type"]]))
    return f"{show(meal, 'start_time', 'end_time')}; {meal['type']} is from {window}"


def _check_open(plan: Inspection, code: str, stop: Stop, place: Attraction | Restaurant) -> None:
    if place.hours is None:
        plan.crash(stop, f"the sandbox's hours cannot be read: {show(place.cells, 'opentime', 'endtime')}")
    activity = stop[2]
    try:
        is_open = place.hours[0] <= minutes(activity["start_time"]) and minutes(activity["end_time"]) <= place.hours[1]
    except UNREADABLE:
        is_open = False
    if not is_open:
        hours = f"{place.cells['opentime']} to {place.cells['endtime']}"
        plan.fault(code, stop, f"{show(activity, 'start_time', 'end_time')}; it is open from {hours}")


def _same_whole_yuan(written: Any, listed: float) -> bool:
    try:
        return int(written) == int(listed)
    except UNREADABLE:
        return False


def _not_listed(plan: Inspection, activity: Any, table: str) -> str:
    return f"{show(activity, 'position')} is not among the {table} of {plan.trip.target_city}"
