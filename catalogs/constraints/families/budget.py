"""Limits on spending, in CNY for the whole party."""

from collections.abc import Iterable
from functools import partial

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import AT, DAY, LIMIT
from catalogs.constraints.programs import JOURNEY, total
from tripforge.plans import Activity
from tripforge.sandbox import PlaceKind

_budget = partial(
    Kind,
    family="budget",
    category="budget",
    tags=("budget", "tight_budget"),
    hardness=5,
    profile="familiar",
    params={"limit": LIMIT},
)
_JOURNEY_COST = f"innercity_transport_cost({JOURNEY})"
_ALL_COSTS = f"activity_cost(activity)+{_JOURNEY_COST}"
_ROUND_SUMS = (1000, 500, 100, 50, 10)


def _limit(context: Context, costs: list[float], **values: int) -> Values | None:
    if sum(costs) <= 0:
        return None
    return {"limit": context.limit_over(costs, _ROUND_SUMS), "actual_cost": round(sum(costs), 2), **values}


def _all_costs(activities: Iterable[Activity]) -> list[float]:
    return [item["cost"] for activity in activities for item in (activity, *activity["transports"])]


def _one_day(context: Context) -> Values | None:
    days = context.facts.days
    index = context.rng.randrange(len(days))
    return _limit(context, _all_costs(days[index]), day=index + 1) if len(days) > 1 else None


def _spent_at(kind: PlaceKind) -> partial[Kind]:
    return partial(
        _budget,
        key=f"{kind}_budget",
        program=total(f"{kind}_cost", "activity_cost(activity)", "<=$limit", where=AT[kind]),
        draw=lambda context: _limit(context, [stop.activity["cost"] for stop in context.facts.stops[kind]]),
    )


KINDS = (
    _budget(
        key="total_budget",
        program=total("total_cost", _ALL_COSTS, "<=$limit"),
        draw=lambda context: _limit(context, _all_costs(context.facts.activities)),
        meaning="所有人全程的总花费（含城际交通、住宿、餐饮、门票和市内交通）不超过上限。",
        zh=(
            "所有人全程的总花费不超过{limit}元（含城际交通和住宿）。",
            "总预算是全员合计最多{limit}元，往返大交通和酒店都算在内。",
            "包括城际交通和住宿在内，整趟旅行全员的总费用要控制在{limit}元以内。",
        ),
        en=(
            "The total cost for the whole party, including intercity fares and hotels, must not exceed {limit} CNY.",
            "Keep the entire trip to at most {limit} CNY for the whole party, intercity fares and hotels included.",
            "Spend no more than {limit} CNY in total for the whole party, counting intercity fares and hotels too.",
        ),
    ),
    _spent_at("restaurant")(
        category="food",
        meaning="所有人全程的餐饮花费不超过上限。",
        zh=(
            "所有人全程的餐饮花费不超过{limit}元。",
            "整个行程的用餐预算是全员合计最多{limit}元。",
            "整趟旅行全员的餐费要控制在{limit}元以内。",
        ),
        en=(
            "Meals for the whole party must cost no more than {limit} CNY over the whole trip.",
            "Keep the whole party's meal costs to at most {limit} CNY for the entire trip.",
            "Spend no more than {limit} CNY on meals for the whole party across the trip.",
        ),
    ),
    _spent_at("accommodation")(
        category="hotel",
        meaning="全程所有房间的住宿花费不超过上限。",
        zh=(
            "全程所有房间的住宿花费合计不超过{limit}元。",
            "住宿预算最多{limit}元，按全程所有房间合计。",
            "整趟旅行所有房间的酒店费用加起来要控制在{limit}元以内。",
        ),
        en=(
            "Accommodation must cost no more than {limit} CNY for all rooms and nights together.",
            "Keep hotel costs to at most {limit} CNY in total, covering all rooms and nights.",
            "Spend no more than {limit} CNY on accommodation, counting all rooms and all nights.",
        ),
    ),
    _spent_at("attraction")(
        category="attraction",
        meaning="所有人全程的景点门票花费不超过上限。",
        zh=(
            "所有人全程的景点门票花费不超过{limit}元。",
            "整个行程的景点门票预算是全员合计最多{limit}元。",
            "整趟旅行全员的景点门票费用要控制在{limit}元以内。",
        ),
        en=(
            "Attraction tickets for the whole party must cost no more than {limit} CNY over the whole trip.",
            "Keep the whole party's attraction costs to at most {limit} CNY for the entire trip.",
            "Spend no more than {limit} CNY on attractions for the whole party across the trip.",
        ),
    ),
    _budget(
        key="innercity_budget",
        category="transport",
        program=total("inner_city_transportation_cost", _JOURNEY_COST, "<=$limit"),
        draw=lambda context: _limit(context, [leg["cost"] for leg in context.facts.legs]),
        meaning="所有人全程的市内交通花费（含往返车站、机场）不超过上限。",
        zh=(
            "所有人全程的市内交通花费不超过{limit}元（含往返车站或机场）。",
            "整个行程的市内交通预算是全员合计最多{limit}元，往返车站或机场也算在内。",
            "包括往返车站或机场在内，整趟旅行全员的市内交通费要控制在{limit}元以内。",
        ),
        en=(
            "In-city transport for the whole party must cost no more than {limit} CNY over the whole trip, "
            "including station and airport transfers.",
            "Keep the whole party's in-city transport costs to at most {limit} CNY for the entire trip, "
            "station and airport transfers included.",
            "Spend no more than {limit} CNY on in-city transport for the whole party across the trip, "
            "counting station and airport transfers.",
        ),
    ),
    _budget(
        key="daily_budget",
        tags=("budget", "tight_budget", "day_specific"),
        hardness=7,
        profile="full",
        params={"day": DAY, "limit": LIMIT},
        program=total("day_cost", _ALL_COSTS, "<=$limit", on_day=True),
        draw=_one_day,
        meaning="所有人在给定一天的总花费（含当天的城际交通和住宿）不超过上限。",
        zh=(
            "第{day}天所有人的总花费不超过{limit}元（含当天的城际交通和住宿）。",
            "第{day}天的总预算是全员合计最多{limit}元，当天如有大交通或酒店也算在内。",
            "包括当天的城际交通和住宿在内，第{day}天全员的总费用要控制在{limit}元以内。",
        ),
        en=(
            "On day {day}, the total cost for the whole party must not exceed {limit} CNY, "
            "including any intercity fare and hotel that day.",
            "Keep all spending on day {day} to at most {limit} CNY for the whole party, "
            "any intercity fare and hotel that day included.",
            "Spend no more than {limit} CNY in total on day {day} for the whole party, "
            "counting any intercity fare and hotel that day.",
        ),
    ),
)
