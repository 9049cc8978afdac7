"""Totals over the journeys inside the city."""

from functools import partial

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import COUNT, JOURNEY_MODE, LIMIT
from catalogs.constraints.programs import JOURNEY, JOURNEY_MODE_OF, total
from tripforge.clock import to_minutes

_metric = partial(Kind, family="transport_metrics", category="transport", hardness=8, profile="full")


def _journey_count(context: Context) -> Values | None:
    mode = context.pick(sorted(context.facts.journeys))
    return {"mode": mode, "count": len(context.facts.journeys[mode])} if mode else None


def _walking(context: Context) -> Values | None:
    walks = [leg["distance"] for leg in context.facts.legs if leg["mode"] == "walk"]
    if sum(walks) <= 0:
        return None
    return {"limit": context.limit_over(walks, (5, 1, 0.5)), "actual_distance": round(sum(walks), 2)}


def _travel_time(context: Context) -> Values | None:
    minutes = sum(to_minutes(leg["end_time"]) - to_minutes(leg["start_time"]) for leg in context.facts.legs)
    return {"limit": context.limit_over([minutes], (60, 30, 10)), "actual_minutes": minutes} if minutes > 0 else None


KINDS = (
    _metric(
        key="inner_transport_mode_count",
        hardness=7,
        tags=("transport_modes", "count"),
        params={"mode": JOURNEY_MODE, "count": COUNT},
        program=total("journey_count", "1", "==$count", where=f"{JOURNEY_MODE_OF}==$mode"),
        draw=_journey_count,
        asides={"walk": lambda values: values["mode"] == "walk"},
        meaning="采用给定方式的市内行程恰好有给定次数；按整段行程计，往返车站、机场的行程也算。",
        zh=(
            "全程市内出行正好{mode}{count}次（按两地之间的整段行程计，往返车站或机场也算{walk:，进出地铁站的步行不算}）。",
            "{mode}的市内行程总共恰好{count}次（门到门的整段路才计数，含往返车站或机场{walk:，不含进出地铁站的步行}）。",
            "整个行程中，市内{mode}的次数必须正好是{count}次（按整段行程计，包括往返车站或机场{walk:，接驳地铁的步行除外}）。",
        ),
        en=(
            "Make exactly {count} in-city {count:journey|journeys} {mode} in total, counting whole door-to-door "
            "journeys, station and airport transfers included{walk: (walks to and from the metro do not count)}.",
            "Over the whole trip, exactly {count} door-to-door {count:journey|journeys} within the city must be "
            "{mode}, including station and airport transfers{walk: (walks to and from the metro are exempt)}.",
            "Plan exactly {count} complete in-city {count:journey|journeys} {mode}, counting those to and from the "
            "station or airport{walk: (walking to and from the metro does not count)}.",
        ),
    ),
    _metric(
        key="walking_distance_budget",
        tags=("distance",),
        params={"limit": LIMIT},
        program=total("walking_distance", f"innercity_transport_distance({JOURNEY}, 'walk')", "<=$limit"),
        draw=_walking,
        meaning="全程所有步行路段（含进出地铁站）的总公里数不超过上限。",
        zh=(
            "全程步行总距离不超过{limit}公里，进出地铁站的步行也算在内。",
            "算上往返地铁站的路，整个行程最多步行{limit}公里。",
            "整趟旅行的步行距离合计要控制在{limit}公里以内（含接驳地铁的步行）。",
        ),
        en=(
            "Walk no more than {limit} km in total, including walks to and from the metro.",
            "Keep the whole trip's walking distance to at most {limit} km, counting walks to and from the metro.",
            "Total walking distance, walks to and from metro stations included, must not exceed {limit} km.",
        ),
    ),
    _metric(
        key="innercity_travel_time_budget",
        tags=("duration",),
        params={"limit": LIMIT},
        program=total("inner_city_minutes", f"innercity_transport_time({JOURNEY})", "<=$limit"),
        draw=_travel_time,
        meaning="全程市内交通的总分钟数不超过上限，不含城际交通。",
        zh=(
            "全程市内交通总用时不超过{limit}分钟（不含城际交通）。",
            "整个行程花在市内交通上的时间合计最多{limit}分钟，城际交通不算。",
            "不算城际交通，整趟旅行的市内交通时间要控制在{limit}分钟以内。",
        ),
        en=(
            "Spend no more than {limit} minutes on in-city travel over the whole trip, not counting intercity travel.",
            "Keep total in-city travel time for the whole trip to at most {limit} minutes (intercity travel excluded).",
            "In-city travel time must not exceed {limit} minutes across the whole trip, excluding intercity travel.",
        ),
    ),
)
