"""The realism of a plan's figures: it pays for the whole party, at the sandbox's prices and distances."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

from tripforge.dsl.describing import brief, show
from tripforge.evaluator.inspection import TOLERANCE, UNREADABLE, Inspection, Stop, is_off, row_of
from tripforge.evaluator.limits import LONGEST_WALK_KM
from tripforge.plans import INTERCITY, MEALS
from tripforge.sandbox import City
from tripforge.sandbox.routing import Hop
from tripforge.travel_rules import LONGEST_TAXI_KM, cars_needed, rooms_needed

NUMBER = (int, float)

_ROUNDING = 0.0051  # money may be rounded to the fen
_LONGEST_KM = {"walk": LONGEST_WALK_KM, "taxi": LONGEST_TAXI_KM, "metro": math.inf}
_SHORTAGES = {"tickets": "too_few_tickets", "cars": "too_few_cars", "rooms": "too_few_beds"}


def check_bill(plan: Inspection, city: City) -> None:
    people = plan.trip.people
    for stop in chain.from_iterable(plan.activities):
        activity = stop[2]
        if id(activity) in plan.vouched:
            continue
        kind = activity.get("type")
        if kind == "attraction":
            _check_payment(plan, stop, activity, "tickets", people)
            place = row_of(city.attractions, activity.get("position"))
            if place and activity.get("price") != place.price:
                _check_price(plan, stop, activity, place.price, accepted=1)
        elif kind in MEALS:
            _check_payment(plan, stop, activity, None, people)
        elif kind == "accommodation":
            _check_payment(plan, stop, activity, "rooms", rooms_needed(people))
        elif kind in INTERCITY:
            _check_payment(plan, stop, activity, "tickets", people)
        legs = activity.get("transports")
        if legs and isinstance(legs, list):
            _check_journey(plan, city, stop, legs)


def _route(city: City, legs: list[Any]) -> Sequence[Hop | None]:
    """The sandbox's leg for each leg of a journey, or None for each if it has no such route."""
    try:
        mode = "metro" if len(legs) == 3 else legs[0]["mode"]
        hops = city.router.hops(legs[0]["start"], legs[-1]["end"], mode)
    except UNREADABLE:
        hops = None
    return hops if hops and len(hops) == len(legs) else [None] * len(legs)


def _check_journey(plan: Inspection, city: City, stop: Stop, legs: list[Any]) -> None:
    for leg, hop in zip(legs, _route(city, legs), strict=True):
        if not isinstance(leg, dict):
            continue
        mode, price = leg.get("mode"), leg.get("price")
        if mode == "taxi":
            _check_payment(plan, stop, leg, "cars", cars_needed(plan.trip.people))
        elif mode == "metro":
            _check_payment(plan, stop, leg, "tickets", plan.trip.people)
        elif price != price:
            _report_nan(plan, stop, leg, "price")
        if hop is None:
            continue
        if price != hop.price:
            _check_price(plan, stop, leg, hop.price, TOLERANCE)
        if leg.get("distance") != hop.distance:
            _check_distance(plan, stop, leg, hop.distance)
        if hop.distance > _LONGEST_KM[hop.mode]:
            message = f"a {hop.mode} leg is {hop.distance:.2f} km; the limit is {_LONGEST_KM[hop.mode]:g}"
            plan.fault(f"long_{hop.mode}", stop, message)


def _check_distance(plan: Inspection, stop: Stop, leg: dict[str, Any], listed: float) -> None:
    """A distance may be rounded to 10 or to 100 metres. Programs are run on the true one in any case."""
    written = leg.get("distance")
    if _report_nan(plan, stop, leg, "distance") or is_off(written, listed):
        return
    error = abs(leg["distance"] - listed)
    is_rounded = error <= _ROUNDING or (error <= 10 * _ROUNDING and written == round(leg["distance"], 1))
    if not is_rounded:
        plan.fault("inexact_distance", stop, f"{show(leg, 'distance')}; the sandbox has {listed:.3f}")


def _check_count(plan: Inspection, stop: Stop, entry: dict[str, Any], unit: str, needed: int) -> None:
    count, people = entry.get(unit), plan.trip.people
    if not isinstance(count, NUMBER):
        return
    if count < needed:
        plan.fault(_SHORTAGES[unit], stop, f"{show(entry, unit)}; a party of {people} needs {needed}")
    elif count > people:
        plan.fault("too_many", stop, f"{show(entry, unit)}, for a party of {people}")
    elif count % 1 > 0:
        plan.fault("not_a_number", stop, f"{show(entry, unit)} is not a whole number")


def _check_payment(plan: Inspection, stop: Stop, entry: dict[str, Any], unit: str | None, needed: int) -> None:
    """`unit` is the key that counts what is paid for. A meal has none: it is for everybody."""
    count: Any = entry.get(unit) if unit else needed
    if unit and count != needed:
        _check_count(plan, stop, entry, unit, needed)
    try:
        error = abs(+entry["price"] * +count - entry["cost"])
    except UNREADABLE:
        return
    if error <= _ROUNDING or _report_nan(plan, stop, entry, "price", "cost", unit or ""):
        return
    if error <= TOLERANCE:
        plan.fault("inexact_cost", stop, f"{show(entry, 'cost')} is not {show(entry, 'price')} × {brief(count)}")


def _check_price(plan: Inspection, stop: Stop, entry: dict[str, Any], listed: float, accepted: float) -> None:
    """A price further off than `accepted` is no loophole: the benchmark refuses it."""
    price = entry.get("price")
    if (
        isinstance(price, NUMBER)
        and listed - accepted <= price <= listed + accepted
        and abs(price - listed) > _ROUNDING
    ):
        plan.fault("inexact_price", stop, f"{show(entry, 'price')}; the sandbox has {listed:.10g}")


def _report_nan(plan: Inspection, stop: Stop, entry: dict[str, Any], *keys: str) -> bool:
    """Report the keys that hold NaN or Infinity, and say whether any does."""
    odd = [key for key in keys if isinstance(entry.get(key), float) and not math.isfinite(entry[key])]
    if odd:
        plan.fault("not_a_number", stop, show(entry, *odd))
    return bool(odd)
