"""The day and the hour of a stop at a named place.

A plan ends every night at 24:00, so the times of a stay are those of its check-in.
"""

from functools import partial

from catalogs.constraints.context import Context
from catalogs.constraints.facts import Stop
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import CLOCK, DAY, Name, Param
from catalogs.constraints.programs import at_place, some
from tripforge import clock
from tripforge.clock import to_clock, to_minutes
from tripforge.sandbox import PlaceKind

_timed = partial(Kind, family="day_time", profile="legacy-full")
_WIDENING = (5, 10, 15)


def _edges(kind: PlaceKind) -> tuple[str, ...]:
    return ("start",) if kind == "accommodation" else ("start", "end")


def _times(stop: Stop) -> list[int]:
    return [to_minutes(stop.activity[f"{edge}_time"]) for edge in _edges(stop.kind)]


def _within_the_day(stop: Stop) -> bool:
    times = _times(stop)
    return 30 <= times[0] < clock.DAY and times[-1] <= clock.DAY


def _first_stops(context: Context, kind: PlaceKind) -> list[Stop]:
    """A check-in is the first night at a hotel. On a later night the party only comes back."""
    first: dict[str, Stop] = {}
    for stop in context.nameable[kind]:
        first.setdefault(stop.name, stop)
    return list(first.values())


def _with_times(kind: PlaceKind, *operators: str) -> partial[Kind]:
    params: dict[str, Param] = {"name": Name(kind)} | dict.fromkeys(_edges(kind), CLOCK)
    tests = (f"activity_{edge}_time(activity){op}${edge}" for edge, op in zip(_edges(kind), operators, strict=False))
    return partial(_timed, category=kind, params=params, program=some(" and ".join([at_place(kind), *tests])))


def _on_day(kind: PlaceKind) -> partial[Kind]:
    def draw(context: Context) -> Values | None:
        stop = context.pick(context.nameable[kind])
        # With one day, or one night, this would only say that the place is required.
        has_choice = context.trip.days > (2 if kind == "accommodation" else 1)
        return {"name": stop.name, "day": stop.day} if stop and has_choice else None

    return partial(
        _timed,
        key=f"{kind}_on_day",
        category=kind,
        tags=("exact_name", "day_specific"),
        hardness=5,
        params={"name": Name(kind), "day": DAY},
        program=some(at_place(kind), on_day=True),
        draw=draw,
    )


def _window(kind: PlaceKind) -> partial[Kind]:
    def draw(context: Context) -> Values | None:
        stop = context.pick(_first_stops(context, kind))
        if stop is None or not _within_the_day(stop):
            return None
        times = _times(stop)
        start = times[0] - context.rng.choice(_WIDENING)
        end = times[-1] + context.rng.choice(_WIDENING)
        edges = to_clock(max(0, start - start % 15)), to_clock(min(clock.DAY, end + -end % 15))
        return {"name": stop.name} | dict(zip(_edges(kind), edges, strict=False))

    return partial(
        _with_times(kind, ">=", "<="),
        key=f"{kind}_time_window",
        tags=("exact_name", "time_window"),
        hardness=6,
        profile="familiar",
        draw=draw,
    )


def _exact(kind: PlaceKind) -> partial[Kind]:
    def draw(context: Context) -> Values | None:
        stops = (stop for stop in _first_stops(context, kind) if not any(time % 5 for time in _times(stop)))
        stop = context.pick(list(filter(_within_the_day, stops)))
        return stop and {"name": stop.name} | dict(zip(_edges(kind), map(to_clock, _times(stop)), strict=True))

    return partial(
        _with_times(kind, "==", "=="),
        key=f"{kind}_exact_time",
        tags=("exact_name", "exact_time"),
        hardness=9,
        draw=draw,
    )


KINDS = (
    _on_day("attraction")(
        meaning="在给定的一天游览给定景点。",
        zh=("第{day}天必须游览{name}。", "把{name}安排在第{day}天游览。", "第{day}天一定要去参观{name}。"),
        en=(
            "Visit {name} on day {day}.",
            "Day {day} must include a visit to {name}.",
            "On day {day}, be sure to visit {name}.",
        ),
    ),
    _on_day("restaurant")(
        meaning="在给定的一天到给定餐厅用餐，哪一餐均可。",
        zh=(
            "第{day}天必须在{name}用餐，哪一餐都行。",
            "第{day}天要有一顿饭安排在{name}。",
            "第{day}天任选一餐去{name}吃。",
        ),
        en=(
            "Have a meal at {name} on day {day} (any meal counts).",
            "One of the meals on day {day} must be at {name}.",
            "On day {day}, eat at {name} (any meal will do).",
        ),
    ),
    _on_day("accommodation")(
        meaning="给定一天的当晚住在给定酒店。",
        zh=("第{day}天晚上必须住在{name}。", "第{day}天当晚入住{name}。", "把第{day}天晚上的住宿安排在{name}。"),
        en=(
            "Stay at {name} on the night of day {day}.",
            "The night that begins on day {day} must be spent at {name}.",
            "At the end of day {day}, stay overnight at {name}.",
        ),
    ),
    _window("attraction")(
        meaning="必须游览给定景点，且整段游览落在给定时段内，哪一天均可。",
        zh=(
            "必须游览{name}，开始不早于{start}，结束不晚于{end}，哪天都行。",
            "任选一天游览{name}，整段游览要在{start}到{end}之间完成。",
            "一定要去参观{name}，日期不限，但最早{start}开始，最晚{end}结束。",
        ),
        en=(
            "Visit {name} on any day, starting no earlier than {start} and ending no later than {end}.",
            "The trip must include a visit to {name} that falls entirely between {start} and {end}, on any day.",
            "On any day, visit {name}, arriving at or after {start} and leaving by {end}.",
        ),
    ),
    _window("restaurant")(
        meaning="必须在给定餐厅用餐，且整顿饭落在给定时段内，哪一天均可。",
        zh=(
            "必须在{name}用餐，开始不早于{start}，结束不晚于{end}，哪天都行。",
            "任选一天去{name}用餐，整顿饭要在{start}到{end}之间完成。",
            "一定要去{name}吃一顿，日期不限，但最早{start}开始，最晚{end}结束。",
        ),
        en=(
            "Have a meal at {name} on any day, starting no earlier than {start} and ending no later than {end}.",
            "The trip must include a meal at {name} that falls entirely between {start} and {end}, on any day.",
            "On any day, eat at {name}, starting at or after {start} and finishing by {end}.",
        ),
    ),
    _window("accommodation")(
        meaning="必须入住给定酒店，且至少有一晚的入住时间不早于给定时刻。",
        zh=(
            "必须住{name}，且至少有一晚的入住时间不早于{start}。",
            "任选一晚住在{name}，当晚在{start}或之后入住。",
            "至少有一晚要住{name}，而且那晚最早{start}入住。",
        ),
        en=(
            "On at least one night, check in at {name} no earlier than {start}.",
            "The trip must include a night at {name}, any night, with check-in at or after {start}.",
            "Stay at {name}, and on at least one night check in there at {start} or later.",
        ),
    ),
    _exact("attraction")(
        meaning="游览给定景点的开始和结束时间恰好等于给定时刻，哪一天均可。",
        zh=(
            "必须游览{name}，正好{start}开始、{end}结束，哪天都行。",
            "任选一天游览{name}，{start}准时开始，{end}准时结束。",
            "一定要去参观{name}，日期不限，开始时间恰好是{start}，结束时间恰好是{end}。",
        ),
        en=(
            "Visit {name} on any day, starting at exactly {start} and ending at exactly {end}.",
            "The trip must include a visit to {name} that starts at exactly {start} and ends at "
            "exactly {end}, on any day.",
            "On any day, begin a visit to {name} at {start} sharp and finish it at {end} sharp.",
        ),
    ),
    _exact("restaurant")(
        meaning="在给定餐厅用餐的开始和结束时间恰好等于给定时刻，哪一天均可。",
        zh=(
            "必须在{name}用餐，正好{start}开始、{end}结束，哪天都行。",
            "任选一天去{name}用餐，{start}准时开始，{end}准时结束。",
            "一定要去{name}吃一顿，日期不限，开始时间恰好是{start}，结束时间恰好是{end}。",
        ),
        en=(
            "Have a meal at {name} on any day, starting at exactly {start} and ending at exactly {end}.",
            "The trip must include a meal at {name} that starts at exactly {start} and ends at "
            "exactly {end}, on any day.",
            "On any day, begin a meal at {name} at {start} sharp and finish it at {end} sharp.",
        ),
    ),
    _exact("accommodation")(
        meaning="必须入住给定酒店，且至少有一晚的入住时间恰好等于给定时刻。",
        zh=(
            "必须住{name}，且至少有一晚正好在{start}入住。",
            "任选一晚住在{name}，当晚{start}准时入住。",
            "至少有一晚要住{name}，而且那晚的入住时间恰好是{start}。",
        ),
        en=(
            "On at least one night, check in at {name} at exactly {start}.",
            "The trip must include a night at {name}, any night, with check-in at exactly {start}.",
            "Stay at {name}, and on at least one night check in there at {start} sharp.",
        ),
    ),
)
