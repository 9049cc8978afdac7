"""A place or a service that the text describes, and that an agent must look up.

A program begins by writing its description into variables that it never reads. So the audit can look the answer up
again from the program alone, whatever became of the text.
"""

from collections.abc import Callable, Iterable
from functools import partial

from catalogs import descriptions
from catalogs.constraints.context import Context
from catalogs.constraints.families.intercity import by_high_speed
from catalogs.constraints.kind import Kind, LookUp, Values
from catalogs.constraints.params import CLOCK, LIMIT, Label, Landmark, Name, SetOf
from catalogs.constraints.programs import high_speed_service, names_of, service_of_mode
from catalogs.conventions import builtin_conventions
from catalogs.descriptions import Direction
from tripforge.sandbox import PlaceKind, Sandbox
from tripforge.trip import Trip

_described = partial(Kind, family="described", tags=("described",), hardness=7, in_contest=False)
_LEG: dict[Direction, int] = {"outbound": 0, "return": -1}
_NEARBY_KM = 2  # what the agents' tools for nearby places reach by default
_FEATURES = SetOf(Label("accommodation"))
_ONLY, _ANY = "({}<=$names)", "(($names&{})!=set())"


def _place(
    kind: PlaceKind, look_up: LookUp, candidates: Callable[[Context], Iterable[Values]], verdict: str
) -> Callable[[Context], Values | None]:
    """A `draw` that takes the first of some descriptions that has one clear answer, which the plan has."""

    def draw(context: Context) -> Values | None:
        used = {stop.name for stop in context.facts.stops[kind]}
        is_met = used.issubset if verdict == _ONLY else used.intersection
        if not used or not context.sandbox:
            return None
        for description in candidates(context):
            names = look_up(description, context.trip, context.sandbox)["names"]
            if len(names) == 1 and is_met(names) and set(names).isdisjoint(context.avoid):
                return {**description, "names": names}
        return None

    return draw


def _cheapest_hotel(values: Values, trip: Trip, sandbox: Sandbox) -> Values:
    return {"names": descriptions.cheapest_places(sandbox.city(trip.target_city), "accommodation", values["features"])}


def _nearest_hotel(values: Values, trip: Trip, sandbox: Sandbox) -> Values:
    city = sandbox.city(trip.target_city)
    return {"names": descriptions.nearest_places(city, "accommodation", (), values["landmark"])}


def _nearest_restaurant(values: Values, trip: Trip, sandbox: Sandbox) -> Values:
    city = sandbox.city(trip.target_city)
    return {"names": descriptions.nearest_places(city, "restaurant", values["cuisines"], values["landmark"])}


def _meanings(context: Context, kind: PlaceKind, label: str) -> list[tuple[str, ...]]:
    """The label sets of the conventions that take in this label."""
    city = context.city
    conventions = (item for item in builtin_conventions().values() if item.kind == kind)
    return [labels for item in conventions if label in (labels := item.labels("wanted", city.name, city.lang))]


def _hotel_features(context: Context) -> Iterable[Values]:
    for label in context.labels_used("accommodation"):
        yield from ({"features": labels} for labels in _meanings(context, "accommodation", label))


def _sights_near(context: Context, place: str) -> list[str]:
    return [name for name in context.best_known_sights if context.city.router.distance(name, place) <= _NEARBY_KM]


def _hotel_landmarks(context: Context) -> Iterable[Values]:
    hotel = context.facts.stops["accommodation"][0].name
    return ({"landmark": sight} for sight in _sights_near(context, hotel))


def _meal_landmarks(context: Context) -> Iterable[Values]:
    """Only a cuisine of one label: "the nearest" needs a set of restaurants that every reader agrees on."""
    for stop in context.nameable["restaurant"]:
        label = context.city.restaurants[stop.name].label
        if (label,) in _meanings(context, "restaurant", label):
            yield from ({"cuisines": (label,), "landmark": sight} for sight in _sights_near(context, stop.name))


def _famous(_: Values, trip: Trip, sandbox: Sandbox) -> Values:
    return {"names": descriptions.famous_sights(sandbox.city(trip.target_city))}


def _draw_famous(context: Context) -> Values | None:
    names = descriptions.famous_sights(context.city)
    seen = any(stop.name in names for stop in context.facts.stops["attraction"])
    return {"names": names} if seen and set(names).isdisjoint(context.avoid) else None


def _high_speed(direction: Direction, extreme: Callable[..., str]) -> partial[Kind]:
    leg = _LEG[direction]

    def look_up(_: Values, trip: Trip, sandbox: Sandbox) -> Values:
        trains = descriptions.high_speed_trains(sandbox, trip, direction)
        return {"departs": extreme((train.departs for train in trains), default=None)}

    def draw(context: Context) -> Values | None:
        if not context.sandbox or not by_high_speed(context, leg):
            return None
        answer = look_up({}, context.trip, context.sandbox)
        return answer if answer["departs"] == context.facts.services[leg]["start_time"] else None

    program = high_speed_service(leg, "activity_start_time({})==$departs")
    return partial(
        _described, category="transport", params={"departs": CLOCK}, program=program, draw=draw, look_up=look_up
    )


def _cheapest_flight(direction: Direction) -> partial[Kind]:
    leg = _LEG[direction]

    def look_up(_: Values, trip: Trip, sandbox: Sandbox) -> Values:
        return {"fare": descriptions.lowest_fare(descriptions.flights(sandbox, trip, direction))}

    def draw(context: Context) -> Values | None:
        taken = context.facts.services[leg]
        if not context.sandbox or taken["type"] != "airplane":
            return None
        answer = look_up({}, context.trip, context.sandbox)
        return answer if answer["fare"] == taken["price"] == round(taken["price"], 2) else None

    program = service_of_mode(leg, "airplane", "activity_price({})<=$fare")
    return partial(
        _described, category="transport", params={"fare": LIMIT}, program=program, draw=draw, look_up=look_up
    )


KINDS = (
    _described(
        key="wish_cheapest_hotel",
        category="hotel",
        params={"features": _FEATURES, "names": SetOf(Name("accommodation"))},
        program="cheapest_with=$features\n" + names_of("accommodation", _ONLY),
        draw=_place("accommodation", _cheapest_hotel, _hotel_features, _ONLY),
        look_up=_cheapest_hotel,
        meaning="只住带给定特色标签的酒店中最便宜的一家。",
        zh=("只住特色标签为{features:or}的酒店中最便宜的，即{names:or}。",),
        en=("Stay only at the cheapest hotel whose listed feature is {features:or}, which is {names:or}.",),
    ),
    _described(
        key="wish_nearest_hotel",
        category="hotel",
        params={"landmark": Landmark(), "names": SetOf(Name("accommodation"))},
        program="nearest_to=$landmark\n" + names_of("accommodation", _ONLY),
        draw=_place("accommodation", _nearest_hotel, _hotel_landmarks, _ONLY),
        look_up=_nearest_hotel,
        meaning="只住离给定景点最近的酒店。",
        zh=("只住离{landmark}最近的酒店，即{names:or}。",),
        en=("Stay only at the hotel nearest {landmark}, which is {names:or}.",),
    ),
    _described(
        key="wish_nearest_restaurant",
        category="restaurant",
        params={"landmark": Landmark(), "cuisines": SetOf(Label("restaurant")), "names": SetOf(Name("restaurant"))},
        program="nearest_to=$landmark\nserving=$cuisines\n" + names_of("restaurant", _ANY),
        draw=_place("restaurant", _nearest_restaurant, _meal_landmarks, _ANY),
        look_up=_nearest_restaurant,
        meaning="在给定菜系中离给定景点最近的餐厅用餐。",
        zh=("在离{landmark}最近的{cuisines:or}餐厅用餐，即{names:or}。",),
        en=("Have a meal at the {cuisines:or} restaurant nearest {landmark}, which is {names:or}.",),
    ),
    _described(
        key="wish_famous_sight",
        category="attraction",
        hardness=2,
        params={"names": SetOf(Name("attraction"))},
        program="best_known=True\n" + names_of("attraction", _ANY),
        draw=_draw_famous,
        look_up=_famous,
        meaning="至少游览一个著名景点，即该城市景点表最前面的若干行。",
        zh=("至少游览一个著名景点，即{names:or}。",),
        en=("Visit at least one of the famous sights: {names:or}.",),
    ),
    _high_speed("outbound", min)(
        key="wish_first_train",
        meaning="去程坐当天最早的一班高铁。",
        zh=("去程坐最早的一班高铁，即{departs}出发的。",),
        en=("Take the first high-speed train of the day on the outbound journey, which departs at {departs}.",),
    ),
    _high_speed("return", max)(
        key="wish_last_train",
        meaning="返程坐当天最晚的一班高铁。",
        zh=("返程坐最晚的一班高铁，即{departs}出发的。",),
        en=("Take the last high-speed train of the day on the return journey, which departs at {departs}.",),
    ),
    _cheapest_flight("outbound")(
        key="wish_cheapest_flight_out",
        meaning="去程坐票价最低的航班。",
        zh=("去程坐最便宜的航班，即票价{fare}元的。",),
        en=("Take the cheapest flight on the outbound journey, whose fare is {fare} CNY.",),
    ),
    _cheapest_flight("return")(
        key="wish_cheapest_flight_back",
        meaning="返程坐票价最低的航班。",
        zh=("返程坐最便宜的航班，即票价{fare}元的。",),
        en=("Take the cheapest flight on the return journey, whose fare is {fare} CNY.",),
    ),
)
