"""Bans. Each goes against something that a planner would pick by default and the seed plan does without."""

from functools import cache, partial

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import JOURNEY_MODE, SERVICE_MODE, Label, Name, SetOf
from catalogs.constraints.programs import journey_modes, labels_of, names_of, service
from catalogs.labels import english_labels
from tripforge.plans import JOURNEY_MODES
from tripforge.sandbox import PlaceKind

_ban = partial(Kind, family="negative", profile="familiar")

# Most hotel features are perks, and nobody refuses free parking. These tell what sort of place it is.
_REFUSABLE_HOTELS = (
    *("民宿", "客栈", "酒店公寓", "农家乐", "别墅", "四合院", "老洋房", "历史名宅", "设计师酒店", "宠物友好"),
    *("家庭房", "亲子主题房", "自营亲子房", "儿童乐园", "儿童俱乐部", "儿童泳池", "情侣房", "网红泳池"),
    *("电竞房", "电竞酒店", "影音房", "自营影音房", "棋牌室", "桌球室", "桑拿"),
    *("机器人服务", "智能客控", "会议厅", "多功能厅", "商务中心"),
)
_NEVER_REFUSED = ("清真菜", "Halal cuisine")  # a faith's dietary law is not a taste


@cache
def _refusable(kind: PlaceKind, label: str) -> bool:
    if kind == "accommodation":
        return any(label in (feature, english_labels(kind)[feature]) for feature in _REFUSABLE_HOTELS)
    return label not in _NEVER_REFUSED


def _can_occur(context: Context, kind: PlaceKind) -> bool:
    return kind != "accommodation" or context.trip.days > 1


def _names(kind: PlaceKind) -> partial[Kind]:
    def draw(context: Context) -> Values | None:
        used = {stop.name for stops in context.facts.stops.values() for stop in stops}
        weights = {
            name: weight**2
            for name, weight in context.habits.favourite_names(kind)
            if name not in used and name not in context.avoid
            if kind != "restaurant" or name not in context.city.hotels
        }
        names = context.pick_weighted(weights, (1, 1, 2, 2, 3))
        return {"forbidden_names": names} if names and _can_occur(context, kind) else None

    return partial(
        _ban,
        key=f"forbidden_{kind}_names",
        category=kind,
        tags=("not_constraint", "exact_name"),
        hardness=6,
        harder_if_several=True,
        params={"forbidden_names": SetOf(Name(kind))},
        program=names_of(kind, "not($forbidden_names&{})"),
        draw=draw,
    )


def _labels(kind: PlaceKind) -> partial[Kind]:
    def draw(context: Context) -> Values | None:
        used = context.labels_used(kind)
        weights = {
            label: weight**2
            for label, weight in context.habits.labels(kind).items()
            if _refusable(kind, label) and label not in used and label not in context.avoid
        }
        labels = context.pick_weighted(weights, (1, 1, 2))
        return {"forbidden_types": labels} if labels and _can_occur(context, kind) else None

    return partial(
        _ban,
        key=f"forbidden_{kind}_types",
        category=kind,
        tags=("not_constraint", "type"),
        hardness=7,
        params={"forbidden_types": SetOf(Label(kind))},
        program=labels_of(kind, "not($forbidden_types&{})"),
        draw=draw,
    )


def _journey_modes(context: Context) -> Values | None:
    used = context.facts.journeys
    unused = (mode for mode in JOURNEY_MODES if mode not in used)
    weights = {mode: 1 + sum(mode in other.journeys for other in context.habits.plans) for mode in unused}
    modes = context.pick_weighted(weights, (1, 1, 2))
    return {"forbidden_modes": modes} if modes and used else None


def _service(direction: str, index: int) -> partial[Kind]:
    param = f"forbidden_{direction}"

    def draw(context: Context) -> Values | None:
        # A mode that some other plan takes is one that the route has.
        taken = context.facts.services[index]["type"]
        modes = (other.services[index]["type"] for other in context.habits.plans)
        return next(({param: mode} for mode in modes if mode != taken), None)

    return partial(
        _ban,
        key=f"{param}_transport",
        category="transport",
        tags=("not_constraint", "transport_modes"),
        hardness=5,
        profile="legacy-full",
        params={param: SERVICE_MODE},
        program=service(index, "activity_type", f"!=${param}"),
        draw=draw,
    )


KINDS = (
    _names("attraction")(
        meaning="给定的景点一个都不能游览。",
        zh=(
            "不要游览{forbidden_names:or}。",
            "{forbidden_names}{forbidden_names:这个景点|这些景点都}不要去。",
            "行程里不能安排参观{forbidden_names:or}。",
        ),
        en=(
            "Do not visit {forbidden_names:or}.",
            "The itinerary must not include a visit to {forbidden_names:or}.",
            "Avoid {forbidden_names:visiting|visiting either|visiting any of} {forbidden_names:or}.",
        ),
    ),
    _names("restaurant")(
        meaning="不能在给定的任何一家餐厅用餐。",
        zh=(
            "不要在{forbidden_names:or}用餐。",
            "{forbidden_names}{forbidden_names:这家餐厅|这几家餐厅都}不要去吃。",
            "任何一餐都不能安排在{forbidden_names:or}。",
        ),
        en=(
            "Do not eat at {forbidden_names:or}.",
            "The itinerary must not include a meal at {forbidden_names:or}.",
            "Avoid having any meal at {forbidden_names:or}.",
        ),
    ),
    _names("accommodation")(
        meaning="不能入住给定的任何一家酒店。",
        zh=(
            "不要入住{forbidden_names:or}。",
            "{forbidden_names}{forbidden_names:这家酒店|这几家酒店都}不要住。",
            "任何一晚都不能住在{forbidden_names:or}。",
        ),
        en=(
            "Do not stay at {forbidden_names:or}.",
            "The itinerary must not include a night at {forbidden_names:or}.",
            "Avoid staying at {forbidden_names:or} on any night.",
        ),
    ),
    _labels("attraction")(
        meaning="不能游览给定类型的景点，类型须完全一致。",
        zh=(
            "不要游览类型为{forbidden_types:or}的景点。",
            "{forbidden_types}类的景点一律不去。",
            "行程里不能有类别为{forbidden_types:or}的景点。",
        ),
        en=(
            "Do not visit any attraction of the type {forbidden_types:or}.",
            "The itinerary must not include any attraction in the category {forbidden_types:or}.",
            "Avoid all attractions listed under {forbidden_types:or}.",
        ),
    ),
    _labels("restaurant")(
        meaning="不能在给定菜系的餐厅用餐，菜系须完全一致。",
        zh=(
            "不要在菜系为{forbidden_types:or}的餐厅用餐。",
            "{forbidden_types}类的餐厅一律不去。",
            "任何一餐都不能安排在类别为{forbidden_types:or}的餐厅。",
        ),
        en=(
            "Do not eat at any restaurant of the type {forbidden_types:or}.",
            "The meals must not include any restaurant in the category {forbidden_types:or}.",
            "Avoid all restaurants listed under {forbidden_types:or}.",
        ),
    ),
    _labels("accommodation")(
        meaning="不能入住特色标签为给定值的酒店；每家酒店只有一个特色标签。",
        zh=(
            "不要入住特色标签为{forbidden_types:or}的酒店。",
            "特色标注为{forbidden_types:or}的酒店一律不住。",
            "任何一晚都不能住以{forbidden_types:or}为特色标签的酒店。",
        ),
        en=(
            "Do not stay at any hotel whose listed feature is {forbidden_types:or}.",
            "The trip must not include a night at a hotel listed under the feature {forbidden_types:or}.",
            "Avoid all hotels with the feature label {forbidden_types:or}.",
        ),
    ),
    _ban(
        key="forbidden_inner_transport_modes",
        category="transport",
        tags=("not_constraint", "transport_modes"),
        hardness=8,
        params={"forbidden_modes": SetOf(JOURNEY_MODE)},
        program=journey_modes("not($forbidden_modes&{})"),
        draw=_journey_modes,
        asides={"metro": lambda values: {"walk", "metro"}.intersection(values["forbidden_modes"]) == {"walk"}},
        meaning="任何一段市内行程都不能采用给定方式；进出地铁站的步行不算。",
        zh=(
            "市内出行不要{forbidden_modes:or}{metro:（进出地铁站的步行不受此限）}。",
            "任何一段市内行程都不能{forbidden_modes:or}{metro:（往返地铁站的步行除外）}。",
            "市内交通一律不{forbidden_modes:or}{metro:（接驳地铁的步行不算在内）}。",
        ),
        en=(
            "Do not get around the city {forbidden_modes:or}{metro: (walks to and from the metro are exempt)}.",
            "No in-city journey may be made "
            "{forbidden_modes:or}{metro: (walks to and from metro stations are exempt)}.",
            "Within the city, never travel "
            "{forbidden_modes:or}{metro: (walking to and from the metro does not count)}.",
        ),
    ),
    _service("depart", 0)(
        meaning="去程不能采用给定的城际交通方式，返程不限。",
        zh=(
            "去程不要坐{forbidden_depart}。",
            "去程的城际交通不能选{forbidden_depart}。",
            "去的时候不坐{forbidden_depart}。",
        ),
        en=(
            "Do not take a {forbidden_depart} on the outbound journey.",
            "The outbound journey must not be by {forbidden_depart}.",
            "Avoid going by {forbidden_depart} on the way there.",
        ),
    ),
    _service("return", -1)(
        meaning="返程不能采用给定的城际交通方式，去程不限。",
        zh=(
            "返程不要坐{forbidden_return}。",
            "返程的城际交通不能选{forbidden_return}。",
            "回来的时候不坐{forbidden_return}。",
        ),
        en=(
            "Do not take a {forbidden_return} on the return journey.",
            "The return journey must not be by {forbidden_return}.",
            "Avoid going by {forbidden_return} on the way back.",
        ),
    ),
)
