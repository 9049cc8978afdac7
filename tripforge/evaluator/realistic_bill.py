"""The realism of what a plan pays: for the whole party, at the sandbox's prices, in real numbers."""

import math
from itertools import chain
from typing import Any

from tripforge.dsl.describing import brief, show
from tripforge.evaluator.inspection import TOLERANCE, UNREADABLE, Inspection, Stop, row_of
from tripforge.plans import INTERCITY, MEALS
from tripforge.sandbox import City
from tripforge.travel_rules import cars_needed, rooms_needed

NUMBER = (int, float)

_ROUNDING = 0.0051  # money may be rounded to the fen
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
            _check_fares(plan, city, stop, legs)


def _check_fares(plan: Inspection, city: City, stop: Stop, legs: list[Any]) -> None:
    for number, leg in enumerate(legs):
        if not isinstance(leg, dict):
            continue
        mode, price, distance = leg.get("mode"), leg.get("price"), leg.get("distance")
        if distance != distance:
            _report_nan(plan, stop, leg, "distance")
        if mode == "walk":
            if price != 0 and not _report_nan(plan, stop, leg, "price"):
                _check_price(plan, stop, leg, 0, TOLERANCE)
            continue
        if mode == "taxi":
            _check_payment(plan, stop, leg, "cars", cars_needed(plan.trip.people))
        elif mode == "metro":
            _check_payment(plan, stop, leg, "tickets", plan.trip.people)
        router = city.router
        try:
            hops = router.hops(legs[0]["start"], legs[-1]["end"], mode)
        except UNREADABLE:
            continue
        if hops and len(hops) == len(legs) and price != hops[number].price:
            _check_price(plan, stop, leg, hops[number].price, TOLERANCE)


def _check_payment(plan: Inspection, stop: Stop, entry: dict[str, Any], unit: str | None, needed: int) -> None:
    """`unit` is the key that counts what is paid for. A meal has none: it is for everybody."""
    count: Any = entry.get(unit) if unit else needed
    if unit and count != needed and isinstance(count, NUMBER) and count < needed:
        plan.fault(_SHORTAGES[unit], stop, f"{show(entry, unit)}; a party of {plan.trip.people} needs {needed}")
    try:
        error = abs(+entry["price"] * +count - entry["cost"])
    except UNREADABLE:
        return
    if (
        not error <= _ROUNDING
        and not _report_nan(plan, stop, entry, "price", "cost", unit or "")
        and error <= TOLERANCE
    ):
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
