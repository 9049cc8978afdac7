"""The realism of a plan's days: each has something in it, and each night is spent in one hotel."""

from tripforge.clock import DAY
from tripforge.evaluator import limits
from tripforge.evaluator.inspection import Inspection
from tripforge.travel_rules import MEAL_WINDOWS

_MAIN_MEALS = ("lunch", "dinner")


def check_days(plan: Inspection, arrival: float, departure: float) -> None:
    """The party is in the city from `arrival` to `departure`, in minutes from the start of the first day."""
    has_visit = has_meal = has_mealtime = False
    for day, stops in enumerate(plan.activities):
        types = [stop[2].get("type") for stop in stops]
        visits, eats = "attraction" in types, "lunch" in types or "dinner" in types
        has_visit, has_meal = has_visit or visits, has_meal or eats
        _check_stays(plan, day, types)
        arrives, leaves = arrival - day * DAY, departure - day * DAY
        if arrives >= DAY:  # still on the way at midnight
            continue
        has_mealtime = has_mealtime or (not has_meal and _covers_a_mealtime(arrives, leaves))
        if day < len(plan.days) - 1 and types[-1:] != ["accommodation"]:
            plan.fault("night_without_hotel", None, f"day {day + 1} does not end at a hotel")
        if not types:
            plan.fault("empty_day", None, f"day {day + 1} has no activity")
        elif not (visits and eats):
            _check_thin_day(plan, day, arrives, leaves, visits=visits, eats=eats)
    if not has_visit:
        plan.fault("trip_without_visit", None, "the trip has no attraction")
    if has_mealtime and not has_meal:
        plan.fault("trip_without_meal", None, "the trip has neither lunch nor dinner, though there is time for one")


def _covers_a_mealtime(arrives: float, leaves: float) -> bool:
    return any(arrives <= MEAL_WINDOWS[meal][0] and MEAL_WINDOWS[meal][1] <= leaves for meal in _MAIN_MEALS)


def _check_stays(plan: Inspection, day: int, types: list[object]) -> None:
    """A hotel that is listed at any other time than for the night could meet a wish without being slept in."""
    before_night = types if day == len(plan.days) - 1 else types[:-1]
    if "accommodation" in before_night:
        stop = plan.activities[day][before_night.index("accommodation")]
        plan.fault("stay_without_night", stop, "the party does not spend the night on this stay")


def _check_thin_day(plan: Inspection, day: int, arrives: float, leaves: float, *, visits: bool, eats: bool) -> None:
    is_full_day = arrives < 0 and day < len(plan.days) - 1
    if is_full_day and not visits:
        plan.fault("day_without_visit", None, f"day {day + 1} is a full day with no attraction")
    if is_full_day and not eats:
        plan.fault("day_without_meal", None, f"day {day + 1} is a full day with neither lunch nor dinner")
    if not (is_full_day or visits or eats):
        daytime = min(leaves, limits.DAYTIME[1]) - max(arrives, limits.DAYTIME[0])
        if daytime >= limits.LONGEST_IDLE_DAYTIME:
            message = f"day {day + 1} has {daytime / 60:.1f} hours of daytime in the city and no visit, lunch or dinner"
            plan.fault("empty_day", None, message)
