"""Wishes that any of several labels will meet, as the table of conventions has them, and where the hotel is."""

import math
from functools import partial

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import AT, LIMIT, Label, Landmark, SetOf
from catalogs.constraints.programs import each_activity, labels_of
from catalogs.conventions import builtin_conventions
from tripforge.sandbox import PlaceKind

_taste = partial(Kind, family="taste", tags=("type",), hardness=3, in_contest=False)
_WALKABLE_KM = 5


def _by_convention(kind: PlaceKind, verdict: str) -> partial[Kind]:
    def draw(context: Context) -> Values | None:
        used, city = set(context.labels_used(kind)), context.city
        meanings = (
            convention.labels("wanted", city.name, city.lang)
            for convention in builtin_conventions().values()
            if convention.kind == kind
        )
        is_met = used.issubset if kind == "accommodation" else used.intersection
        labels = context.pick([labels for labels in meanings if used and is_met(labels)])
        return {"types": labels} if labels else None

    return partial(
        _taste, category=kind, params={"types": SetOf(Label(kind))}, program=labels_of(kind, verdict), draw=draw
    )


def _hotel_near(context: Context) -> Values | None:
    """The best-known of the plan's sights that its one hotel is close to."""
    hotels = {stop.name for stop in context.facts.stops["accommodation"]}
    if len(hotels) != 1:
        return None
    hotel = hotels.pop()
    for sight in context.best_known_sights:
        if (km := context.city.router.distance(sight, hotel)) < _WALKABLE_KM:
            return {"landmark": sight, "limit": math.floor(km) + 1, "actual_distance": round(km, 2)}
    return None


_KM_FROM_LANDMARK = "poi_distance(target_city(plan), $landmark, activity_position(activity))"
_ANY = "(($types&{})!=set())"

KINDS = (
    _by_convention("attraction", _ANY)(
        key="wish_sight_type",
        meaning="至少游览一个景点，其类型是给定类型之一。",
        zh=("至少游览一个类型为{types:or}的景点。",),
        en=("Visit at least one attraction of the type {types:or}.",),
    ),
    _by_convention("restaurant", _ANY)(
        key="wish_food_type",
        meaning="至少有一餐的菜系是给定菜系之一。",
        zh=("至少在一家菜系为{types:or}的餐厅用餐。",),
        en=("Have at least one meal at a restaurant of the type {types:or}.",),
    ),
    _by_convention("accommodation", "({}<=$types)")(
        key="wish_hotel_type",
        meaning="每晚所住酒店的特色标签都是给定标签之一。",
        zh=("只住特色标签为{types:or}的酒店。",),
        en=("Stay only at hotels whose listed feature is {types:or}.",),
    ),
    _taste(
        key="wish_hotel_near",
        category="hotel",
        tags=("exact_name", "distance"),
        hardness=6,
        params={"landmark": Landmark(), "limit": LIMIT},
        program="\n".join(
            [
                "hotel=''",
                each_activity(f"if {AT['accommodation']}: hotel=activity_position(activity)"),
                # The last night's test is one that the solver can steer by. The loop holds the other nights to it.
                "result=(poi_distance(target_city(plan), $landmark, hotel)<=$limit)",
                each_activity(f"if {AT['accommodation']} and {_KM_FROM_LANDMARK}>$limit: result=False"),
            ]
        ),
        draw=_hotel_near,
        meaning="每晚所住酒店到给定景点的直线距离不超过上限。",
        zh=("酒店距离{landmark}不超过{limit}公里。",),
        en=("The hotel must be no more than {limit} km from {landmark}.",),
    ),
)
