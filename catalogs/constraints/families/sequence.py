"""The order of two visits."""

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import Name
from catalogs.constraints.programs import at_place, in_order


def _two_visits(context: Context) -> Values | None:
    visits = context.nameable["attraction"]
    if len(visits) < 2:
        return None
    first, second = sorted(context.rng.sample(range(len(visits)), 2))
    return {"first": visits[first].name, "second": visits[second].name}


KINDS = (
    Kind(
        key="attraction_order",
        family="sequence",
        category="attraction",
        tags=("exact_name", "sequence"),
        hardness=7,
        profile="legacy-full",
        params={"first": Name("attraction"), "second": Name("attraction")},
        program=in_order(at_place("attraction", "first"), at_place("attraction", "second")),
        draw=_two_visits,
        meaning="两个景点都要游览，且前者早于后者；不必相邻，也不必在同一天。",
        zh=(
            "先游览{first}，之后再游览{second}，两处都要去，不必紧挨着或在同一天。",
            "要在游览{first}之后再去{second}，两个景点都不能少，中间可以有别的安排，也可以隔天。",
            "必须先参观{first}，再参观{second}，两处都得去，但不要求连着或同一天。",
        ),
        en=(
            "Visit {first} and then, at some later point, {second}, not necessarily back to back or on the same day.",
            "Visit {first} before {second} (both are required, but they need not be back to back or on the same day).",
            "Be sure to visit {first} at some point before {second}, with other stops or days in between if needed.",
        ),
    ),
)
