"""Limits on one price: of a room for a night, of a meal for a person, of a ticket."""

from functools import partial

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import AT, LIMIT
from catalogs.constraints.programs import never
from tripforge.sandbox import PlaceKind

_price = partial(Kind, family="price", tags=("budget",), hardness=4, in_contest=False)
_ROUND_PRICES = (20, 30, 50, 60, 80, 100, 120, 150, 200, 250, 300, 350, 400, 450, 500, 600, 700, 800, 1000)
# Nobody sets a limit above these.
_WORTH_LIMITING = {"accommodation": 1000, "restaurant": 200, "attraction": 150}


def _dearest(context: Context, kind: PlaceKind) -> float | None:
    return max((stop.activity["price"] for stop in context.facts.stops[kind]), default=None)


def _limited(kind: PlaceKind) -> partial[Kind]:
    def draw(context: Context) -> Values | None:
        dearest = _dearest(context, kind)
        limits = [limit for limit in _ROUND_PRICES if dearest and dearest <= limit <= _WORTH_LIMITING[kind]]
        # People say whole hundreds more often than the figures between.
        roundest = [limit for limit in limits[:2] if limit % 100 == 0]
        return {"limit": (roundest or limits)[0], "actual_price": dearest} if limits else None

    return partial(
        _price,
        category=kind,
        params={"limit": LIMIT},
        program=never(f"{AT[kind]} and activity_price(activity)>$limit"),
        draw=draw,
    )


KINDS = (
    _limited("accommodation")(
        key="wish_room_price",
        meaning="每间房每晚的价格都不超过上限。",
        zh=("酒店每间房每晚的价格不超过{limit}元。",),
        en=("Each hotel room must cost no more than {limit} CNY a night.",),
    ),
    _limited("restaurant")(
        key="wish_meal_price",
        meaning="每一餐的人均价格都不超过上限。",
        zh=("每顿饭人均不超过{limit}元。",),
        en=("Each meal must cost no more than {limit} CNY a person.",),
    ),
    _limited("attraction")(
        key="wish_ticket_price",
        meaning="每个景点的单人票价都不超过上限。",
        zh=("每个景点的门票每人不超过{limit}元。",),
        en=("Each attraction's ticket must cost no more than {limit} CNY a person.",),
    ),
    _price(
        key="wish_free_sights",
        category="attraction",
        params={},
        program=never(f"{AT['attraction']} and activity_cost(activity)>0"),
        draw=lambda context: {} if _dearest(context, "attraction") == 0 else None,
        meaning="游览的景点全部免费。",
        zh=("只游览免费的景点。",),
        en=("Visit only free attractions.",),
    ),
)
