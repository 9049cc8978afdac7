"""How full the days are: visits and walking on every day, the hours kept, the time given to one sight."""

import math
from collections import Counter
from functools import partial
from textwrap import indent

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import AT, CLOCK, COUNT, LIMIT, Name
from catalogs.constraints.programs import JOURNEY, at_place, never, some, total
from tripforge.clock import to_clock, to_minutes

_pace = partial(Kind, family="pace", category="attraction", hardness=5, in_contest=False)
_LONG_VISIT = 120  # minutes; nobody bothers to ask for less
_LATE_START = 9 * 60
_EARLY_NIGHTS = ("20:00", "20:30", "21:00", "21:30", "22:00")


def _on_every_day(variable: str, step: str) -> str:
    """`step` adds to the variable for an activity, and no day's sum may pass `$limit`."""
    day = f"{variable}=0\nfor activity in day['activities']:\n  {step}\nif {variable}>$limit: result=False"
    return f"result=True\nfor day in plan['itinerary']:\n{indent(day, '  ')}"


def _most_visits(context: Context) -> Values | None:
    most = max(Counter(stop.day for stop in context.facts.stops["attraction"]).values(), default=0)
    return {"limit": most} if most > 1 else None


def _longest_walk(context: Context) -> Values | None:
    walked = [
        sum(leg["distance"] for activity in day for leg in activity["transports"] if leg["mode"] == "walk")
        for day in context.facts.days
    ]
    limit = math.floor(max(walked)) + 1
    return {"limit": limit, "actual_distance": round(max(walked), 2)} if max(walked) > 0 else None


def _regular_meals(context: Context) -> Values | None:
    full_days = [{activity["type"] for activity in day} for day in context.facts.days[1:-1]]
    return {} if full_days and all({"lunch", "dinner"} <= types for types in full_days) else None


def _visits(context: Context) -> Values | None:
    count = len(context.facts.stops["attraction"])
    minimum = count - context.rng.choice((0, 0, 1))
    return {"minimum": minimum, "actual_count": count} if minimum > context.trip.days else None


def _long_visit(context: Context) -> Values | None:
    for stop in context.nameable["attraction"]:
        minutes = to_minutes(stop.activity["end_time"]) - to_minutes(stop.activity["start_time"])
        if minutes >= _LONG_VISIT:
            return {"name": stop.name, "minutes": minutes // 60 * 60}
    return None


def _late_start(context: Context) -> Values | None:
    first = min((to_minutes(stop.activity["start_time"]) for stop in context.facts.stops["attraction"]), default=0)
    return {"earliest": to_clock(min(first // 30 * 30, _LATE_START + 60))} if first >= _LATE_START else None


def _early_night(context: Context) -> Values | None:
    last = max((stop.activity["start_time"] for stop in context.facts.stops["accommodation"]), default=None)
    return next(({"latest": time} for time in _EARLY_NIGHTS if last and last <= time), None)


KINDS = (
    _pace(
        key="wish_daily_visits",
        tags=("count",),
        params={"limit": COUNT},
        program=_on_every_day("day_visits", f"if {AT['attraction']}: day_visits+=1"),
        draw=_most_visits,
        meaning="每一天游览的景点数都不超过上限。",
        zh=("每天最多游览{limit}个景点。",),
        en=("Visit at most {limit} {limit:attraction|attractions} on each day.",),
    ),
    _pace(
        key="wish_daily_walk",
        category="transport",
        tags=("distance",),
        params={"limit": LIMIT},
        program=_on_every_day("day_walk", f"day_walk+=innercity_transport_distance({JOURNEY}, 'walk')"),
        draw=_longest_walk,
        meaning="每一天的步行距离（含进出地铁站）都不超过上限。",
        zh=("每天步行不超过{limit}公里。",),
        en=("Walk no more than {limit} km on each day.",),
    ),
    _pace(
        key="wish_regular_meals",
        category="restaurant",
        tags=("meal_types",),
        params={},
        program="\n".join(
            [
                "result=True",
                "for day in plan['itinerary']:",
                "  day_meals=set()",
                "  for activity in day['activities']:",
                "    day_meals.add(activity_type(activity))",
                "  if day['day']>1 and day['day']<day_count(plan) and not({'lunch', 'dinner'}<=day_meals):",
                "    result=False",
            ]
        ),
        draw=_regular_meals,
        meaning="除第一天和最后一天外，每天都安排午餐和晚餐。",
        zh=("除第一天和最后一天外，每天都要有午餐和晚餐。",),
        en=("Have lunch and dinner on every day but the first and the last.",),
    ),
    _pace(
        key="wish_visit_count",
        tags=("count",),
        params={"minimum": COUNT},
        program=total("attraction_count", "1", ">=$minimum", where=AT["attraction"]),
        draw=_visits,
        meaning="全程游览的景点数不少于给定值。",
        zh=("全程至少游览{minimum}个景点。",),
        en=("Visit at least {minimum} {minimum:attraction|attractions} in total.",),
    ),
    _pace(
        key="wish_visit_length",
        tags=("exact_name", "duration"),
        params={"name": Name("attraction"), "minutes": COUNT},
        program=some(f"{at_place('attraction')} and activity_time(activity)>=$minutes"),
        draw=_long_visit,
        meaning="必须游览给定景点，且停留不少于给定分钟数。",
        zh=("游览{name}，停留至少{minutes}分钟。",),
        en=("Visit {name} for at least {minutes} minutes.",),
    ),
    _pace(
        key="wish_late_start",
        tags=("time_window",),
        params={"earliest": CLOCK},
        program=never(f"{AT['attraction']} and activity_start_time(activity)<$earliest"),
        draw=_late_start,
        meaning="每次游览都不早于给定时刻开始。",
        zh=("每个景点的游览都不早于{earliest}开始。",),
        en=("Every attraction visit must start no earlier than {earliest}.",),
    ),
    _pace(
        key="wish_early_night",
        category="hotel",
        tags=("time_window",),
        params={"latest": CLOCK},
        program=never(f"{AT['accommodation']} and activity_start_time(activity)>$latest"),
        draw=_early_night,
        meaning="每晚都不晚于给定时刻回到酒店。",
        zh=("每晚不晚于{latest}回到酒店。",),
        en=("Be at the hotel no later than {latest} every night.",),
    ),
)
