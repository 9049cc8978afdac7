"""Kinds that people ask for and the generator never draws. Each is one shape of program with a choice of subjects."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from re import escape
from textwrap import indent

from catalogs.constraints import Kind
from catalogs.constraints.params import (
    AT,
    CLOCK,
    DAY,
    JOURNEY_MODE,
    LIMIT,
    MEAL,
    SERVICE_MODE,
    Choice,
    Label,
    Name,
    Param,
    SetOf,
)
from catalogs.constraints.programs import (
    HIGH_SPEED,
    IS_INTERCITY,
    JOURNEY,
    JOURNEY_MODE_OF,
    LABEL_OF,
    at_place,
    collected,
    each_activity,
    journey_modes,
    names_of,
    never,
    some,
)


@dataclass(frozen=True)
class Fragment(Choice):
    """A choice that puts a piece of code into the program."""

    code: Mapping[str, str]

    @classmethod
    def among(cls, **options: tuple[str, str, str]) -> "Fragment":
        """Each option is its code, its Chinese words and its English words."""
        words = {name: (zh, en) for name, (_, zh, en) in options.items()}
        return cls(words, {name: code for name, (code, _, _) in options.items()})

    def __post_init__(self) -> None:
        longest_first = sorted(self.code.values(), key=len, reverse=True)
        object.__setattr__(self, "pattern", "|".join(map(escape, longest_first)))

    def literal(self, value: str) -> str:
        return self.code[value]

    def parse(self, literal: str) -> str:
        return next(name for name, code in self.code.items() if code == literal)


_SIGHT, _MEAL, _HOTEL = AT["attraction"], AT["restaurant"], AT["accommodation"]
_COST, _FARE = "activity_cost(activity)", f"innercity_transport_cost({JOURNEY})"
_MINUTES, _KM = f"innercity_transport_time({JOURNEY})", f"innercity_transport_distance({JOURNEY})"

_BOUND = Fragment.among(
    at_most=("<=", "不超过", "at most"), at_least=(">=", "不少于", "at least"), exactly=("==", "等于", "exactly")
)
_WHEN = Fragment.among(
    by=("<=", "不晚于", "no later than"), after=(">=", "不早于", "no earlier than"), at=("==", "正好是", "at")
)
_EVENT = Fragment.among(
    departs=("activity_start_time", "出发", "depart"), arrives=("activity_end_time", "到达", "arrive")
)
_EDGE = Fragment.among(starts=("activity_start_time", "开始", "start"), ends=("activity_end_time", "结束", "end"))
_LEG = Fragment.among(outbound=("0", "去程", "outbound"), **{"return": ("-1", "返程", "return")})
_SUM = Fragment.among(
    all_costs=(f"figure+={_COST}+{_FARE}", "全员的总花费（元）", "the party's total cost in CNY"),
    fares=(f"if {IS_INTERCITY}: figure+={_COST}", "全员的城际交通费（元）", "the party's intercity fares in CNY"),
    hotels=(f"if {_HOTEL}: figure+={_COST}", "全员的住宿费（元）", "the party's hotel costs in CNY"),
    meals=(f"if {_MEAL}: figure+={_COST}", "全员的餐费（元）", "the party's meal costs in CNY"),
    tickets=(f"if {_SIGHT}: figure+={_COST}", "全员的门票费（元）", "the party's attraction costs in CNY"),
    city_fares=(f"figure+={_FARE}", "全员的市内交通费（元）", "the party's in-city transport costs in CNY"),
    visits=(f"if {_SIGHT}: figure+=1", "游览的景点数", "the number of attractions"),
    visit_minutes=(f"if {_SIGHT}: figure+=activity_time(activity)", "游览的分钟数", "the minutes at attractions"),
    journey_minutes=(f"figure+={_MINUTES}", "市内交通的分钟数", "the minutes of in-city travel"),
    walk_km=(f"figure+=innercity_transport_distance({JOURNEY}, 'walk')", "步行的公里数", "the km walked"),
)
_EACH = Fragment.among(
    room_price=(
        f"{_HOTEL} and not activity_price(activity)",
        "每间房每晚的价格（元）",
        "each room's price a night in CNY",
    ),
    night_cost=(f"{_HOTEL} and not {_COST}", "每晚所有房间的房费（元）", "each night's cost for all rooms in CNY"),
    rooms=(f"{_HOTEL} and not room_count(activity)", "每晚的房间数", "each night's number of rooms"),
    beds=(f"{_HOTEL} and not room_type(activity)", "每间房的床数", "each room's number of beds"),
    meal_price=(
        f"{_MEAL} and not activity_price(activity)",
        "每顿饭的人均价格（元）",
        "each meal's price a person in CNY",
    ),
    meal_cost=(f"{_MEAL} and not {_COST}", "每顿饭全员的花费（元）", "each meal's cost for the party in CNY"),
    visit_minutes=(
        f"{_SIGHT} and not activity_time(activity)",
        "每个景点游览的分钟数",
        "each visit's length in minutes",
    ),
    journey_cost=(f"not {_FARE}", "每段市内行程的花费（元）", "each in-city journey's cost in CNY"),
    journey_minutes=(f"not {_MINUTES}", "每段市内行程的分钟数", "each in-city journey's length in minutes"),
    walk_km=(f"{JOURNEY_MODE_OF}=='walk' and not {_KM}", "每段步行行程的公里数", "each journey on foot in km"),
)

_SERVICES = (
    f"services=[]\n{each_activity(f'if {IS_INTERCITY}: services.append(activity)')}\nresult=False\nif services: "
)
_ONE_DAY = "figure=0\nfor activity in day['activities']:\n  $figure\nif not figure$bound$limit: result=False"
_ANY = "(($names&{})!=set())"
_SUM_PARAMS = {"figure": _SUM, "bound": _BOUND, "limit": LIMIT}
_undrawn = partial(Kind, family="request", in_contest=False, draw=lambda context: None)


def _kind(key: str, category: str, params: Mapping[str, Param], program: str, zh: str, en: str) -> Kind:
    return _undrawn(key=key, category=category, params=params, program=program, meaning=zh, zh=(zh,), en=(en,))


REQUEST_KINDS = (
    _kind(
        "request_leg_mode",
        "transport",
        {"leg": _LEG, "mode": SERVICE_MODE},
        _SERVICES + "result=(activity_type(services[$leg])==$mode)",
        "{leg}坐{mode}。",
        "Take a {mode} on the {leg} journey.",
    ),
    _kind(
        "request_train_both_ways",
        "transport",
        {},
        never("activity_type(activity)=='airplane'"),
        "去程和返程都坐火车。",
        "Travel by train both ways.",
    ),
    _kind(
        "request_no_high_speed",
        "transport",
        {},
        never(f"activity_type(activity)=='train' and activity['TrainID'][0] in {HIGH_SPEED}"),
        "不坐高铁。",
        "Take no high-speed train.",
    ),
    _kind(
        "request_leg_time",
        "transport",
        {"leg": _LEG, "event": _EVENT, "bound": _WHEN, "time": CLOCK},
        _SERVICES + "result=($event(services[$leg])$bound$time)",
        "{leg}的{event}时间{bound}{time}。",
        "The {leg} train or flight must {event} {bound} {time}.",
    ),
    _kind(
        "request_modes_used",
        "transport",
        {"modes": SetOf(JOURNEY_MODE)},
        journey_modes("($modes<={})"),
        "市内出行至少{modes:|各}有一次{modes}。",
        "Make at least one in-city journey {modes}.",
    ),
    _kind(
        "request_mode_beyond",
        "transport",
        {"limit": LIMIT, "mode": JOURNEY_MODE},
        never(f"{JOURNEY_MODE_OF}!=$mode and {_KM}>$limit"),
        "超过{limit}公里的市内行程都要{mode}。",
        "Make every in-city journey of more than {limit} km {mode}.",
    ),
    _kind(
        "request_one_sight_of",
        "attraction",
        {"names": SetOf(Name("attraction"))},
        names_of("attraction", _ANY),
        "游览{names:or}，去一处即可。",
        "Visit {names:or}; one is enough.",
    ),
    _kind(
        "request_one_restaurant_of",
        "restaurant",
        {"names": SetOf(Name("restaurant"))},
        names_of("restaurant", _ANY),
        "在{names:or}用餐，去一家即可。",
        "Have a meal at {names:or}; one is enough.",
    ),
    _kind(
        "request_one_hotel_of",
        "hotel",
        {"names": SetOf(Name("accommodation"))},
        names_of("accommodation", _ANY),
        "入住{names:or}，住一家即可。",
        "Stay at {names:or}; one is enough.",
    ),
    _kind(
        "request_meal_of_type",
        "restaurant",
        {"meal": MEAL, "types": SetOf(Label("restaurant"))},
        collected("cuisines", LABEL_OF["restaurant"], "activity_type(activity)==$meal", "(($types&{})!=set())"),
        "至少有一顿{meal}的菜系为{types:or}。",
        "Have {meal} at least once at a restaurant of the type {types:or}.",
    ),
    _kind(
        "request_visit_time",
        "attraction",
        {"name": Name("attraction"), "event": _EDGE, "bound": _WHEN, "time": CLOCK},
        some(f"{at_place('attraction')} and $event(activity)$bound$time"),
        "游览{name}，{event}时间{bound}{time}。",
        "The visit to {name} must {event} {bound} {time}.",
    ),
    _kind(
        "request_trip_sum",
        "budget",
        _SUM_PARAMS,
        f"figure=0\n{each_activity('$figure')}\nresult=(figure$bound$limit)",
        "全程{figure}{bound}{limit}。",
        "Over the whole trip, {figure} must be {bound} {limit}.",
    ),
    _kind(
        "request_day_sum",
        "budget",
        {"day": DAY, **_SUM_PARAMS},
        f"figure=0\n{each_activity('$figure', on_day=True)}\nresult=(figure$bound$limit)",
        "第{day}天{figure}{bound}{limit}。",
        "On day {day}, {figure} must be {bound} {limit}.",
    ),
    _kind(
        "request_daily_sum",
        "budget",
        _SUM_PARAMS,
        f"result=True\nfor day in plan['itinerary']:\n{indent(_ONE_DAY, '  ')}",
        "每一天{figure}{bound}{limit}。",
        "On each day, {figure} must be {bound} {limit}.",
    ),
    _kind(
        "request_each",
        "budget",
        {"figure": _EACH, "bound": _BOUND, "limit": LIMIT},
        never("$figure$bound$limit"),
        "{figure}{bound}{limit}。",
        "Keep {figure} to {bound} {limit}.",
    ),
)
