"""How two named stops relate to each other."""

from functools import partial
from itertools import combinations

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import DAY, AnyPlace, Name, PlaceRef, SetOf
from catalogs.constraints.programs import in_order, names_of

_relation = partial(Kind, family="relation", profile="full")


def _pair_on_day(context: Context) -> Values | None:
    pair = context.pick(
        [pair for pair in combinations(context.nameable["attraction"], 2) if pair[0].day == pair[1].day]
    )
    return {"day": pair[0].day, "names": sorted(stop.name for stop in pair)} if pair and context.trip.days > 1 else None


def _two_kinds_in_order(context: Context) -> Values | None:
    """A hotel counts from its first night, so the plan really does the first thing first."""
    kinds = [stops for stops in context.nameable.values() if stops]
    if len(kinds) < 2:
        return None
    names = [(stops, context.rng.choice(stops).name) for stops in context.rng.sample(kinds, 2)]
    earliest = (next(stop for stop in stops if stop.name == name) for stops, name in names)
    first, second = (PlaceRef(stop.kind, stop.name) for stop in sorted(earliest, key=lambda stop: stop.order))
    return {"first": first, "second": second} if first.name != second.name else None


KINDS = (
    _relation(
        key="attraction_pair_on_day",
        category="attraction",
        tags=("exact_name", "relation", "day_specific"),
        hardness=8,
        params={"day": DAY, "names": SetOf(Name("attraction"))},
        program=names_of("attraction", "($names<={})", on_day=True),
        draw=_pair_on_day,
        meaning="两个景点都在给定的一天游览，先后不限。",
        zh=(
            "第{day}天必须游览{names}，顺序不限。",
            "把{names}都安排在第{day}天游览，顺序随意。",
            "第{day}天{names}都要去参观，不限顺序。",
        ),
        en=(
            "Visit both {names} on day {day}, in either order.",
            "Day {day} must include visits to both {names}, in any order.",
            "On day {day}, be sure to visit {names} (either order is fine).",
        ),
    ),
    _relation(
        key="cross_category_order",
        category="logic",
        tags=("exact_name", "sequence", "relation", "cross_category"),
        hardness=9,
        params={"first": AnyPlace(), "second": AnyPlace()},
        program=in_order("$first", "$second"),
        draw=_two_kinds_in_order,
        # Only a hotel can come twice in a valid plan.
        asides={"hotel": lambda values: values["second"].kind == "accommodation"},
        meaning="两项不同类别的活动都要安排，且后者至少有一次发生在前者之后。",
        zh=(
            "先{first}，之后再{second}，两项都要安排{hotel:（此前住过这家酒店也没关系）}。",
            "必须先{first}，并在之后的某个时候{second}{hotel:（早些时候也住这家酒店是可以的）}。",
            "{first}之后要再{second}，两项缺一不可{hotel:（此前已住过该酒店也无妨）}。",
        ),
        former_zh={2: "要在{first}之后再{second}，两项缺一不可{hotel:（此前已住过该酒店也无妨）}。"},
        en=(
            "Be sure to {first} and then, at some later point, {second}{hotel: (an earlier night there is fine too)}.",
            "The plan must include {first:ing} and, later on, {second:ing}{hotel: (earlier nights there are allowed)}.",
            "First {first}, then {second} at any later time (both are "
            "required{hotel:, and an earlier night there is fine}).",
        ),
    ),
)
