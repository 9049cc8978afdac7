"""Places, and labels of places, that a plan must include."""

from functools import partial

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import Label, Name, SetOf
from catalogs.constraints.programs import labels_of, names_of
from tripforge.sandbox import PlaceKind

_required = partial(Kind, family="name_type", harder_if_several=True, profile="familiar")
_NAME_COUNTS = (1,) * 9 + (2, 2, 3)  # mostly one: each name gives away part of the seed plan


def _names(kind: PlaceKind) -> partial[Kind]:
    def draw(context: Context) -> Values | None:
        names = context.pick_some((stop.name for stop in context.nameable[kind]), _NAME_COUNTS)
        return {"names": names} if names else None

    return partial(
        _required,
        key=f"required_{kind}_names",
        category=kind,
        tags=("exact_name",),
        hardness=4,
        params={"names": SetOf(Name(kind))},
        program=names_of(kind, "($names<={})"),
        draw=draw,
    )


def _labels(kind: PlaceKind) -> partial[Kind]:
    def draw(context: Context) -> Values | None:
        likely = context.habits.labels(kind)
        # The less likely a planner is to meet a label by chance, the more it is worth asking for.
        usable = (label for label in context.labels_used(kind) if label in likely and label not in context.avoid)
        labels = context.pick_weighted({label: 1 / (1 + likely[label]) for label in usable}, (1, 1, 2))
        return {"types": labels} if labels else None

    return partial(
        _required,
        key=f"required_{kind}_types",
        category=kind,
        tags=("type",),
        tags_if_several=("multi_type",),
        hardness=3,
        params={"types": SetOf(Label(kind))},
        program=labels_of(kind, "($types<={})"),
        draw=draw,
    )


KINDS = (
    _names("attraction")(
        meaning="给定的景点全部都要游览。",
        zh=(
            "必须游览{names}{names:|，缺一不可}。",
            "{names}{names:|都}一定要去游览。",
            "行程里要安排参观{names}{names:|，每个都要去}。",
        ),
        en=(
            "Visit {names:|both |all of }{names}.",
            "The itinerary must include {names:a visit to|visits to both|visits to all of} {names}.",
            "Be sure to visit {names:|both |each of }{names}.",
        ),
    ),
    _names("restaurant")(
        meaning="给定的每家餐厅都至少安排一餐。",
        zh=(
            "必须在{names}{names:|各}至少用一次餐。",
            "{names}{names:|都}一定要去吃一顿。",
            "行程里要安排去{names}用餐{names:|，每家都要去}。",
        ),
        en=(
            "Have a meal at {names:|each of }{names}.",
            "The itinerary must include a meal at {names:|each of }{names}.",
            "Be sure to eat at {names:|both |all of }{names}.",
        ),
    ),
    _names("accommodation")(
        meaning="给定的每家酒店都至少住一晚。",
        zh=(
            "必须在{names}{names:|各}住至少一晚。",
            "{names}{names:|都}一定要住，{names:|每家}至少一晚。",
            "住宿要安排{names}，{names:|每家}至少住一晚。",
        ),
        en=(
            "Stay at {names:|each of }{names} for at least one night.",
            "The itinerary must include at least one night at {names:|each of }{names}.",
            "Book at least one night at {names:|each of }{names}.",
        ),
    ),
    _labels("attraction")(
        meaning="给定的每种景点类型都至少游览一次，类型须完全一致。",
        zh=(
            "类型为{types}的景点{types:|各}至少游览一个。",
            "一定要去{types}类的景点，{types:|每类}至少一个。",
            "行程里要有类别为{types}的景点，{types:|每类}至少安排一处。",
        ),
        en=(
            "Visit at least one attraction of {types:the type|each of the types} {types}.",
            "The itinerary must include at least one attraction in "
            "{types:the category|each of the categories} {types}.",
            "Be sure to see at least one attraction listed under {types:|each of }{types}.",
        ),
    ),
    _labels("restaurant")(
        meaning="给定的每种菜系都至少安排一餐，菜系须完全一致。",
        zh=(
            "菜系为{types}的餐厅{types:|各}至少吃一次。",
            "一定要去{types}类的餐厅用餐，{types:|每类}至少一次。",
            "用餐要安排类别为{types}的餐厅，{types:|每类}至少一顿。",
        ),
        en=(
            "Have at least one meal at a restaurant of {types:the type|each of the types} {types}.",
            "The meals must include at least one restaurant in {types:the category|each of the categories} {types}.",
            "Be sure to eat at least once at a restaurant listed under {types:|each of }{types}.",
        ),
    ),
    _labels("accommodation")(
        meaning="给定的每种酒店特色都至少住一晚；每家酒店只有一个特色标签。",
        zh=(
            "特色标签为{types}的酒店{types:|各}至少住一晚。",
            "一定要住特色标注为{types}的酒店，{types:|每种}至少一晚。",
            "住宿要安排以{types}为特色标签的酒店，{types:|每种}至少住一晚。",
        ),
        en=(
            "Stay at least one night {types:|each }at {types:a hotel whose listed feature is|hotels whose listed "
            "features are} {types}.",
            "The trip must include at least one night at a hotel listed under "
            "{types:the feature|each of the features} {types}.",
            "Book {types:a hotel with the feature label|hotels with the feature labels} {types} "
            "for at least one night{types:| each}.",
        ),
    ),
)
