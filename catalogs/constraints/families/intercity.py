"""How the party travels between the cities: by high-speed rail or by air, and not too early."""

from functools import partial

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import CLOCK
from catalogs.constraints.programs import HIGH_SPEED, high_speed_service, never, service
from catalogs.conventions import HIGH_SPEED_LETTERS
from tripforge.clock import to_clock, to_minutes

_intercity = partial(
    Kind, family="intercity", category="transport", tags=("transport_modes",), hardness=3, params={}, in_contest=False
)
_LIE_IN = range(8 * 60, 11 * 60)  # the hours before which people refuse to leave


def by_high_speed(context: Context, *legs: int) -> bool:
    """Whether the outbound (0) or return (-1) services are high-speed trains."""
    services = [context.facts.services[leg] for leg in legs]
    return all(row["type"] == "train" and row["TrainID"].startswith(HIGH_SPEED_LETTERS) for row in services)


def _not_too_early(context: Context) -> Values | None:
    hour = to_minutes(context.facts.services[0]["start_time"]) // 60 * 60
    return {"earliest": to_clock(min(hour, _LIE_IN[-1] // 60 * 60))} if hour >= _LIE_IN[0] else None


KINDS = (
    _intercity(
        key="wish_rail_both_ways",
        program=never(
            "activity_type(activity)=='airplane'",
            f"activity_type(activity)=='train' and activity['TrainID'][0] not in {HIGH_SPEED}",
        ),
        draw=lambda context: {} if by_high_speed(context, 0, -1) else None,
        meaning="往返都坐高铁（G、D、C 字头）。",
        zh=("去程和返程都坐高铁。",),
        en=("Take a high-speed train both ways.",),
    ),
    _intercity(
        key="wish_rail_outbound",
        program=high_speed_service(0),
        draw=lambda context: {} if by_high_speed(context, 0) else None,
        meaning="去程坐高铁（G、D、C 字头），返程不限。",
        zh=("去程坐高铁。",),
        en=("Take a high-speed train on the outbound journey.",),
    ),
    _intercity(
        key="wish_rail_return",
        program=high_speed_service(-1),
        draw=lambda context: {} if by_high_speed(context, -1) else None,
        meaning="返程坐高铁（G、D、C 字头），去程不限。",
        zh=("返程坐高铁。",),
        en=("Take a high-speed train on the return journey.",),
    ),
    _intercity(
        key="wish_fly_both_ways",
        program=never("activity_type(activity)=='train'"),
        draw=lambda context: {} if context.facts.service_modes == ("airplane",) else None,
        meaning="往返都坐飞机。",
        zh=("去程和返程都坐飞机。",),
        en=("Travel by plane both ways.",),
    ),
    _intercity(
        key="wish_leave_late",
        tags=("directional_time",),
        params={"earliest": CLOCK},
        program=service(0, "activity_start_time", ">=$earliest"),
        draw=_not_too_early,
        meaning="去程火车或航班的出发时间不早于给定时刻。",
        zh=("去程的出发时间不早于{earliest}。",),
        en=("The outbound train or flight must depart no earlier than {earliest}.",),
    ),
)
