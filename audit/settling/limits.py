"""Plans that lie just either side of a limit.

A sandbox seldom has a plan that costs one yuan more than a budget. So one figure of a real plan is moved, with all
that follows from it, to where the programs' verdict turns. The limit is found by running them, so they need not be
understood.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import msgspec

from tripforge.clock import DAY, to_clock, to_minutes
from tripforge.plans import Activity, Plan

_HUNDREDTHS = 100  # money and distances move in these steps
_FARTHEST = 10**9  # hundredths
_MENTIONS = {"cost": re.compile("cost|price"), "distance": re.compile("distance"), "time": re.compile("_time")}

Part = dict[str, Any]  # an activity or a leg


class Dial(NamedTuple):
    """One figure of a plan, in whole steps from 0 to `most`."""

    now: int
    most: int
    margin: int  # the steps kept from a limit, where rounding could decide which side of it a plan is on
    plan_at: Callable[[int], Plan]
    in_words: Callable[[int], str]


class AdjustedPlan(NamedTuple):
    plan: Plan
    adjustment: str  # such as "the cost of the lunch at X on day 1 set to 512"


def plans_at_limits(plan: Plan, programs: Sequence[str], verdicts: Callable[[Plan], object]) -> Iterator[AdjustedPlan]:
    """For each figure that the programs can see: the two plans around each turn of `verdicts`, or else the extremes."""
    at_rest = verdicts(plan)
    for dial in _dials(plan, "".join(programs)):
        for end in (0, dial.most):
            for step in _around_the_turn(dial, end, lambda plan: verdicts(plan) == at_rest):
                yield AdjustedPlan(dial.plan_at(step), dial.in_words(step))


def free_of_charge(plan: Plan) -> AdjustedPlan:
    """A plan on which no budget hides the limit of another."""
    free = _copy(plan)
    for activity in (activity for day in free["itinerary"] for activity in day["activities"]):
        for part in (activity, *activity["transports"]):
            part["cost"] = part["price"] = 0
    return AdjustedPlan(free, "every cost set to 0")


def _around_the_turn(dial: Dial, end: int, is_unchanged: Callable[[Plan], bool]) -> list[int]:
    """The steps either side of where the verdict turns on the way to `end`; that alone if it does not."""
    if is_unchanged(dial.plan_at(end)):
        return [end]
    inside, outside = dial.now, end
    while abs(outside - inside) > 1:
        middle = (inside + outside) // 2
        if is_unchanged(dial.plan_at(middle)):
            inside = middle
        else:
            outside = middle
    away = dial.margin * (outside - inside)
    return [min(max(step, 0), dial.most) for step in (inside - away, outside + away)]


def _dials(plan: Plan, source: str) -> Iterator[Dial]:
    seen = {figure for figure, pattern in _MENTIONS.items() if pattern.search(source)}
    for day, activities in enumerate(entry["activities"] for entry in plan["itinerary"]):
        parts = list(_parts(activities))
        for number, (part, what) in enumerate(parts):
            where = f"{what} on day {day + 1}"
            if "cost" in seen and part.get("mode") != "walk":
                yield _amount_dial(plan, day, number, "cost", part.get("cost", 0), where)
            if "distance" in seen and "distance" in part:
                yield _amount_dial(plan, day, number, "distance", part["distance"], where)
            if "time" in seen:
                yield _clock_dial(plan, day, 2 * number, part["start_time"], f"the start of {where}")
                yield _clock_dial(plan, day, 2 * number + 1, part["end_time"], f"the end of {where}")


def _parts(activities: Sequence[Activity]) -> Iterator[tuple[Part, str]]:
    """A day's legs and activities in the order of time, each with its description."""
    for activity in activities:
        yield from ((leg, f"the {leg['mode']} to {leg['end']}") for leg in activity["transports"])
        place = f" at {activity['position']}" if activity.get("position") else ""
        yield activity, f"the {activity['type']}{place}"


def _copy(value: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value))


def _with_day_changed(plan: Plan, day: int, change: Callable[[list[Part], int], None], step: int) -> Plan:
    itinerary = list(plan["itinerary"])
    itinerary[day] = _copy(itinerary[day])
    change([part for part, _ in _parts(itinerary[day]["activities"])], step)
    return plan | {"itinerary": itinerary}


def _amount_dial(plan: Plan, day: int, number: int, figure: str, now: float, where: str) -> Dial:
    def change(parts: list[Part], step: int) -> None:
        part = parts[number]
        part[figure] = step / _HUNDREDTHS
        if figure == "cost":
            units = next((part[key] for key in ("tickets", "rooms", "cars") if key in part), plan["people_number"])
            part["price"] = part["cost"] / (units or 1)

    def in_words(step: int) -> str:
        return f"the {figure} of {where} set to {step / _HUNDREDTHS:.12g}"

    return Dial(round(now * _HUNDREDTHS), _FARTHEST, 1, partial(_with_day_changed, plan, day, change), in_words)


def _clock_dial(plan: Plan, day: int, moved: int, now: str, what: str) -> Dial:
    def change(parts: list[Part], minute: int) -> None:
        """The day's other times give way, so that they stay in order."""
        cells = [(part, key) for part in parts for key in ("start_time", "end_time")]
        for number, (part, key) in enumerate(cells):
            was = to_minutes(part[key])
            is_in_the_way = was > minute if number < moved else was < minute
            if number == moved or is_in_the_way:
                part[key] = to_clock(minute)

    def in_words(minute: int) -> str:
        return f"{what} moved to {to_clock(minute)}"

    return Dial(min(to_minutes(now), DAY), DAY, 0, partial(_with_day_changed, plan, day, change), in_words)
