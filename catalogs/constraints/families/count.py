"""How many visits, meals and hotels a plan has."""

from collections import Counter
from functools import partial

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import AT, COUNT, DAY, MEAL, SetOf
from catalogs.constraints.programs import collected, each_activity, total
from tripforge.plans import MEALS

_count = partial(Kind, family="count", category="attraction", tags=("count",), hardness=7, profile="full")


def _visits(context: Context) -> Values | None:
    count = len(context.facts.stops["attraction"])
    return {"count": count} if count else None


def _visits_on_day(context: Context) -> Values | None:
    counts = Counter(stop.day for stop in context.facts.stops["attraction"])
    day = context.pick(list(counts))
    return {"day": day, "count": counts[day]} if day and context.trip.days > 1 else None


def _meals_on_day(context: Context) -> Values | None:
    meals = context.facts.stops["restaurant"]
    day = context.pick([day for day, count in Counter(meal.day for meal in meals).items() if count > 1])
    eaten = {meal.activity["type"] for meal in meals if meal.day == day}
    return {"day": day, "meal_types": [meal for meal in MEALS if meal in eaten]} if day else None


def _hotels(context: Context) -> Values | None:
    stays = context.facts.stops["accommodation"]
    # A single night leaves no choice.
    return {"count": len({stay.name for stay in stays})} if stays and context.trip.days > 2 else None


def _free_visits(context: Context) -> Values | None:
    free = sum(stop.activity["cost"] == 0 for stop in context.facts.stops["attraction"])
    return {"minimum": max(1, free - context.rng.choice((0, 0, 1, 2))), "actual_count": free} if free else None


KINDS = (
    _count(
        key="total_attraction_count",
        params={"count": COUNT},
        program=total("attraction_count", "1", "==$count", where=AT["attraction"]),
        draw=_visits,
        meaning="全程游览的景点数恰好等于给定值。",
        zh=(
            "全程正好游览{count}个景点。",
            "整个行程一共安排{count}个景点，不多不少。",
            "游览的景点总数必须恰好是{count}个。",
        ),
        en=(
            "Visit exactly {count} {count:attraction|attractions} in total.",
            "The whole trip must include exactly {count} attraction {count:visit|visits}.",
            "Plan exactly {count} {count:attraction|attractions} over the whole trip.",
        ),
    ),
    _count(
        key="attraction_count_on_day",
        tags=("count", "day_specific"),
        hardness=8,
        params={"day": DAY, "count": COUNT},
        program=total("attraction_count", "1", "==$count", where=AT["attraction"], on_day=True),
        draw=_visits_on_day,
        meaning="给定的一天游览的景点数恰好等于给定值。",
        zh=(
            "第{day}天正好游览{count}个景点。",
            "第{day}天安排{count}个景点，不多不少。",
            "第{day}天游览的景点必须恰好是{count}个。",
        ),
        en=(
            "Visit exactly {count} {count:attraction|attractions} on day {day}.",
            "Day {day} must include exactly {count} attraction {count:visit|visits}.",
            "On day {day}, plan exactly {count} {count:attraction|attractions}.",
        ),
    ),
    _count(
        key="required_meals_on_day",
        category="restaurant",
        tags=("meal_types", "day_specific"),
        params={"day": DAY, "meal_types": SetOf(MEAL)},
        program=collected(
            "meal_type_set", "activity_type(activity)", AT["restaurant"], "($meal_types<={})", on_day=True
        ),
        draw=_meals_on_day,
        meaning="给定的一天必须包含给定的各餐，也可以有其他餐。",
        zh=(
            "第{day}天必须安排{meal_types}{meal_types:，其他餐不限|，其他餐不限|}。",
            "第{day}天{meal_types:至少|至少|}要有{meal_types}。",
            "第{day}天的{meal_types}{meal_types:|都}要安排上{meal_types:，别的餐随意|，另一餐随意|}。",
        ),
        en=(
            "Day {day} must include "
            "{meal_types}{meal_types: (other meals are optional)| (the other meal is optional)|}.",
            "On day {day}, have {meal_types:at least |at least |}{meal_types}.",
            "Schedule {meal_types} on day "
            "{day}{meal_types:, with other meals optional|, with the other meal optional|}.",
        ),
    ),
    _count(
        key="distinct_accommodation_count",
        category="hotel",
        params={"count": COUNT},
        program="\n".join(
            [
                "hotel_name_set=set()",
                "hotel_count=0",
                each_activity(
                    f"if {AT['accommodation']} and activity_position(activity) not in hotel_name_set:",
                    "  hotel_name_set.add(activity_position(activity))",
                    "  hotel_count+=1",
                ),
                "result=(hotel_count==$count)",
            ]
        ),
        draw=_hotels,
        meaning="全程入住的不同酒店数恰好等于给定值。",
        zh=(
            "全程正好住{count}家{count:|不同的}酒店。",
            "整个行程一共住{count}家{count:|不同的}酒店，不多不少。",
            "入住的{count:|不同}酒店总数必须恰好是{count}家。",
        ),
        en=(
            "Stay at exactly {count} {count:hotel|different hotels} over the whole trip.",
            "The trip must use exactly {count} {count:hotel|different hotels}.",
            "Book exactly {count} {count:hotel|different hotels} in total.",
        ),
    ),
    _count(
        key="free_attraction_count_minimum",
        params={"minimum": COUNT},
        program=total(
            "free_attraction_count", "1", ">=$minimum", where=f"{AT['attraction']} and activity_cost(activity)==0"
        ),
        draw=_free_visits,
        meaning="全程游览的免费景点数不少于给定值。",
        zh=(
            "至少游览{minimum}个免费景点。",
            "全程安排的免费景点不少于{minimum}个。",
            "行程里至少要有{minimum}个门票免费的景点。",
        ),
        en=(
            "Visit at least {minimum} free {minimum:attraction|attractions}.",
            "The trip must include at least {minimum} {minimum:attraction|attractions} with free admission.",
            "Plan {minimum} or more free attractions over the whole trip.",
        ),
    ),
)
