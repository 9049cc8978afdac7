"""Seed plans: the planner's own, or anyone's once the evaluator has accepted them."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from tripforge.cities import LANGUAGE_NAMES
from tripforge.evaluator import Evaluator
from tripforge.planner import ImpossibleTrip, Planner
from tripforge.planner.draft import draft_of
from tripforge.planner.schedule import DayCache, realise
from tripforge.planner.taste import random_taste
from tripforge.plans import Plan, trip_of
from tripforge.sandbox import Sandbox
from tripforge.travel_rules import cars_needed
from tripforge.trip import Trip

_PLANS_PER_TRIP = 12
# Some parties that would fill their taxis take one more. Otherwise no plan would go against the usual number of cars.
_SPARE_CAR_CHANCE = 0.5


class Unusable(Exception):
    """A task that cannot give a record. Its arguments are a reason code and the details."""


def planned_seeds(
    planner: Planner, trips: Sequence[Trip], rng: Random, *, frugal: bool = False, known_days: DayCache | None = None
) -> Iterator[Plan]:
    """Fresh plans for each trip in turn. Many give no record, so only one that does goes to `require_flawless`."""
    for trip in trips:
        for _ in range(_PLANS_PER_TRIP):
            try:
                draft = planner.draft(trip, rng, random_taste(rng)._replace(frugal=True) if frugal else None)
            except ImpossibleTrip as impossible:
                if trip is trips[-1]:
                    raise Unusable("impossible_trip", str(impossible)) from impossible
                break
            if cars_needed(trip.people + 2) > cars_needed(trip.people) and rng.random() < _SPARE_CAR_CHANCE:
                draft = draft.replaced(cars=cars_needed(trip.people) + 1)
            yield planner.plan_of(draft, known_days)


def require_flawless(plan: Plan, evaluator: Evaluator) -> None:
    if reasons := evaluator.schema(plan) or evaluator.flaws(trip_of(plan), plan):
        raise Unusable("seed_plan_commonsense_failed", str(reasons[0]))


def given_seed(plan: Any, evaluator: Evaluator, sandbox: Sandbox, *, rework: bool) -> Plan:
    """Someone's plan, if it is valid on this sandbox. With `rework`, wrong times and costs are worked out afresh."""
    if reasons := evaluator.schema(plan):
        raise Unusable("malformed_plan", str(reasons[0]))
    trip = trip_of(plan)
    if (lang := sandbox.known_cities.lang_of(trip.start_city, trip.target_city)) and lang != sandbox.lang:
        raise Unusable("other_language", f"the plan is in {LANGUAGE_NAMES[lang]}")
    if unknown := [city for city in (trip.start_city, trip.target_city) if city not in sandbox.cities]:
        raise Unusable("unknown_city", f"the sandbox has no city {unknown[0]!r}")
    if trip.people < 1:
        raise Unusable("malformed_plan", f"people_number is {trip.people}")
    seed: Plan = plan
    if rework and evaluator.commonsense(trip, plan):
        seed = _reworked(plan, sandbox) or plan
    if reasons := evaluator.commonsense(trip, seed):
        raise Unusable("seed_plan_commonsense_failed", str(reasons[0]))
    return seed


def _reworked(plan: Plan, sandbox: Sandbox) -> Plan | None:
    try:
        return realise(draft_of(plan, sandbox, lenient=True), sandbox.city(plan["target_city"]))
    except (LookupError, ValueError):  # it names a place or a service that the sandbox lacks
        return None
