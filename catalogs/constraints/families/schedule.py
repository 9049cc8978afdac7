"""The time given to sightseeing, and the hours of departure."""

import math
from functools import partial

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import AT, CLOCK, COUNT
from catalogs.constraints.programs import service, total
from tripforge.clock import DAY, to_clock, to_minutes

_schedule = partial(
    Kind, family="schedule", category="transport", tags=("directional_time",), hardness=8, profile="full"
)
_LEEWAY = (15, 30, 45)


def _visit_minutes(context: Context) -> Values | None:
    visits = [stop.activity for stop in context.facts.stops["attraction"]]
    actual = sum(to_minutes(visit["end_time"]) - to_minutes(visit["start_time"]) for visit in visits)
    minimum = max(30, int(actual * context.rng.uniform(0.78, 0.92)) // 30 * 30)
    return {"minimum": minimum, "actual_minutes": actual} if minimum <= actual else None


def _deadline(context: Context) -> Values | None:
    actual = context.facts.services[0]["start_time"]
    minutes = (to_minutes(actual) + context.rng.choice(_LEEWAY)) // 15 * 15
    deadline = to_clock(minutes)
    bites = minutes < DAY and any(other.services[0]["start_time"] > deadline for other in context.habits.plans)
    return {"deadline": deadline, "actual_start_time": actual} if bites else None


def _earliest(context: Context) -> Values | None:
    actual = context.facts.services[-1]["start_time"]
    minutes = to_minutes(actual) - context.rng.choice(_LEEWAY)
    earliest = to_clock(math.ceil(minutes / 15) * 15)
    bites = 0 < minutes < DAY and any(other.services[-1]["start_time"] < earliest for other in context.habits.plans)
    return {"earliest": earliest, "actual_start_time": actual} if bites else None


KINDS = (
    _schedule(
        key="attraction_duration_minimum",
        category="attraction",
        tags=("duration",),
        hardness=7,
        params={"minimum": COUNT},
        program=total("attraction_minutes", "activity_time(activity)", ">=$minimum", where=AT["attraction"]),
        draw=_visit_minutes,
        meaning="全程游览景点的总分钟数不少于给定值。",
        zh=(
            "全程游览景点的总时长不少于{minimum}分钟。",
            "所有景点的游览时间加起来至少要有{minimum}分钟。",
            "整个行程合计至少留{minimum}分钟游览景点。",
        ),
        en=(
            "Spend at least {minimum} minutes at attractions in total.",
            "Attraction visits must add up to at least {minimum} minutes over the whole trip.",
            "Allow a total of {minimum} minutes or more for visiting attractions.",
        ),
    ),
    _schedule(
        key="outbound_departure_deadline",
        params={"deadline": CLOCK},
        program=service(0, "activity_start_time", "<=$deadline"),
        draw=_deadline,
        meaning="去程火车或航班的出发时间不晚于给定时刻。",
        zh=(
            "去程的出发时间不晚于{deadline}。",
            "去程的火车或航班最晚{deadline}出发。",
            "去程班次必须在{deadline}或之前出发。",
        ),
        en=(
            "The outbound train or flight must depart no later than {deadline}.",
            "Choose an outbound service that departs at or before {deadline}.",
            "On the outbound journey, depart at {deadline} at the latest.",
        ),
    ),
    _schedule(
        key="return_departure_earliest",
        params={"earliest": CLOCK},
        program=service(-1, "activity_start_time", ">=$earliest"),
        draw=_earliest,
        meaning="返程火车或航班的出发时间不早于给定时刻。",
        zh=(
            "返程的出发时间不早于{earliest}。",
            "返程的火车或航班最早{earliest}出发。",
            "返程班次必须在{earliest}或之后出发。",
        ),
        en=(
            "The return train or flight must depart no earlier than {earliest}.",
            "Choose a return service that departs at or after {earliest}.",
            "On the return journey, depart at {earliest} at the earliest.",
        ),
    ),
)
