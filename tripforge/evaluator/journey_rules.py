"""Commonsense rules on journeys inside the city: each must be the sandbox's own route, at the party's cost."""

from operator import itemgetter
from typing import Any

from tripforge.clock import to_clock, to_minutes
from tripforge.dsl.describing import brief, show
from tripforge.evaluator.inspection import TIMES_OF_DAY, UNREADABLE, Inspection, Stop, is_off, wrong_sum
from tripforge.sandbox.routing import Hop, RoutingError

_METRO_MODES = ["walk", "metro", "walk"]
_ROUTE_OF_LEG = itemgetter("start", "end", "start_time", "end_time", "price", "distance")


def check_journeys(plan: Inspection) -> None:
    for stop in plan.stops():
        activity = stop[2]
        if id(activity) in plan.vouched:
            continue
        if isinstance(activity, dict):
            legs = activity.get("transports", [])
            if legs and isinstance(legs, list):
                _check_journey(plan, stop, legs)
            elif legs not in ([], "", {}):
                plan.crash(stop, f"transports is {brief(legs)}, not a list")
        elif not isinstance(activity, str | list):
            plan.crash(stop, f"it is {brief(activity)}, not an object")


def _check_journey(plan: Inspection, stop: Stop, legs: list[Any]) -> None:
    first, last = legs[0], legs[-1]
    try:
        start, start_time, end = first["start"], first["start_time"], last["end"]
        mode = first["mode"] if len(legs) == 1 else None
    except UNREADABLE:
        plan.crash(stop, f"its journey has {show(first, 'mode', 'start', 'start_time')}, {show(last, 'end')}")
    if "end_time" not in last:
        _reject(plan, stop, "its journey has no end_time")
    if len(legs) == 3:
        mode = "metro"
    elif mode not in ("walk", "taxi"):
        found = f"{len(legs)} legs" if len(legs) > 1 else f"one leg by {brief(mode)}"
        _reject(plan, stop, f"a journey is one walk, one taxi ride or walk, metro, walk; this has {found}")
        return
    city = plan.sandbox.cities.get(plan.trip.target_city)
    router = city.router if city else None
    try:
        if router is None:
            raise RoutingError("unknown city")
        departure = TIMES_OF_DAY.get(start_time) or to_minutes(start_time[:40])
        hops = router.hops(start, end, mode)
    except UNREADABLE as error:
        cause = error if isinstance(error, RoutingError) else show(first, "start_time")
        _reject(
            plan, stop, f"{plan.trip.target_city} has no route from {brief(start)} to {brief(end)} ({cause!s:.100})"
        )
        return
    if hops is None:
        plan.fault("no_metro_route", stop, f"{brief(start)} and {brief(end)} share a metro station")
    else:
        _compare_with_route(plan, stop, legs, hops, departure)
    _check_costs(plan, stop, legs)


def _reject(plan: Inspection, stop: Stop, message: str) -> None:
    """The benchmark cannot record a rejection once it has set one of its two misspelt flags."""
    if earlier := [reason for reason in plan.reasons if reason.code in ("journey_cost", "journey_without_end")][:1]:
        plan.crash(stop, f"{message}, after another faulty journey ({earlier[0]})")
    plan.fault("unroutable_journey", stop, message)


def _compare_with_route(plan: Inspection, stop: Stop, legs: list[Any], hops: tuple[Hop, ...], now: int) -> None:
    leaves = legs[0]["start_time"]
    for number, hop in enumerate(hops):
        now += hop.minutes
        arrives = to_clock(now)
        try:
            is_exact = _ROUTE_OF_LEG(legs[number]) == (hop.start, hop.end, leaves, arrives, hop.price, hop.distance)
        except UNREADABLE:
            is_exact = False
        if not is_exact:
            if not isinstance(legs[number], dict):
                return
            _compare_leg(plan, stop, number, hop, (leaves, arrives))
        leaves = arrives


def _compare_leg(plan: Inspection, stop: Stop, number: int, hop: Hop, times: tuple[str, str]) -> None:
    legs = stop[2]["transports"]
    leg = legs[number]
    if leg.get("start") != hop.start or leg.get("end") != hop.end:
        message = f"leg {number + 1} has {show(leg, 'start', 'end')}; the route goes from {hop.start} to {hop.end}"
        plan.fault("journey_stops", stop, message)
    if (leg.get("start_time"), leg.get("end_time")) != times:
        code = "journey_without_end" if len(legs) == 1 and "end_time" not in leg else "journey_details"
        written = show(leg, "start_time", "end_time")
        plan.fault(code, stop, f"leg {number + 1} has {written}; the route takes from {times[0]} to {times[1]}")
    if is_off(leg.get("price"), hop.price) or is_off(leg.get("distance"), hop.distance):
        figures = f"{show(leg, 'price', 'distance')}; the route has price {hop.price:g}, distance {hop.distance:.2f}"
        plan.fault("journey_details", stop, f"leg {number + 1} has {figures}")


def _check_costs(plan: Inspection, stop: Stop, legs: list[Any]) -> None:
    paid_mode, count = ("metro", "tickets") if len(legs) == 3 else ("taxi", "cars")
    modes = []
    for leg in legs:
        try:
            mode = leg["mode"]
        except UNREADABLE:
            plan.crash(stop, "a leg of its journey has no mode")
        modes.append(mode)
        if mode == "walk":
            if leg.get("cost") != 0:
                plan.fault("journey_cost", stop, f"a walk is free, but this has {show(leg, 'cost')}")
        elif mode == paid_mode and is_off(leg.get("cost"), leg.get("price"), leg.get(count)):
            plan.fault("journey_cost", stop, f"the {mode} leg's {wrong_sum(leg, count)}")
    if len(legs) == 3 and modes != _METRO_MODES:
        plan.fault("journey_stops", stop, f"three legs must be walk, metro, walk, not {brief(modes)}")
