"""The least that any accepted plan can claim to spend.

The benchmark takes any count of tickets, rooms and cars, negative ones too, so there is a floor only where the query
itself fixes the counts. Each cost may be 0.1 off, and an attraction's price need only have the right whole yuan.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from math import inf, trunc

from tripforge.evaluator.inspection import TOLERANCE
from tripforge.plans import INTERCITY, MEALS
from tripforge.requirements.model import HotelEveryNight, Scope
from tripforge.sandbox import City, Place, PlaceKind, Service
from tripforge.solver.proofs.premises import Premises
from tripforge.solver.wishes import STOP_TYPES, Demand, stop_types, whole_range


def overspending(premises: Premises) -> Iterator[str]:
    for budget in premises.wishes.totals:
        scope = budget.scope
        if budget.measure not in ("cost", "total_cost", "journey_cost") or budget.op not in ("<=", "<", "=="):
            continue
        if scope != Scope(scope.types, scope.day):
            continue
        floors = {} if budget.measure == "journey_cost" else _floors(premises, scope)
        if budget.measure != "cost":
            floors["journeys"] = 0 if _journeys_cost_something(premises) else -inf
        if (least := sum(floors.values())) > budget.value + 1e-6:
            parts = ", ".join(f"{name} {floor:.1f}" for name, floor in floors.items())
            refunds = "; a free attraction may be written as costing -0.99" * (floors.get("attractions", 0) < 0)
            claim = f"the least that a plan can claim is {least:.1f} ({parts}{refunds})"
            yield f"{claim}, and the budget is {budget.value:.10g}"


def _floors(premises: Premises, scope: Scope) -> dict[str, float]:
    types = set(STOP_TYPES + INTERCITY) if scope.types is None else scope.types
    floors = {}
    if not types.isdisjoint(INTERCITY):
        floors["fares"] = _fares(premises, scope, types)
    if "attraction" in types:
        floors["attractions"] = _attractions(premises, scope)
    if not types.isdisjoint(MEALS):
        floors["meals"] = _meals(premises, scope, [meal for meal in MEALS if meal in types])
    if "accommodation" in types:
        floors["hotels"] = _hotels(premises, scope)
    return floors


def _journeys_cost_something(premises: Premises) -> bool:
    return all(_fare_is_positive(premises, mode) for mode in premises.wishes.modes if mode != "walk")


def _fare_is_positive(premises: Premises, mode: str) -> bool:
    return any(
        rule.op in ("==", ">=") and isinstance(rule.value, int | float) and rule.value >= 1
        for rule in premises.wishes.fare_conditions(mode)
    )


def _fares(premises: Premises, scope: Scope, types: set[str] | frozenset[str]) -> float:
    tickets = {mode: whole_range(premises.wishes.conditions("tickets", mode))[0] for mode in INTERCITY if mode in types}
    if min(tickets.values()) < 1:
        return -inf
    counts_outbound = scope.day in (None, 1)
    counts_return = scope.day is None or scope.day == premises.fewest_days == premises.most_days

    def fare(service: Service, is_counted: bool) -> float:
        paid = (service.price or 0) * tickets.get(service.mode, 0) if is_counted else 0
        return paid - TOLERANCE

    fares = (fare(outbound, counts_outbound) + fare(inbound, counts_return) for outbound, inbound in premises.pairs())
    return min(fares, default=-inf)


def _demanded(premises: Premises, scope: Scope, types: list[str], cost: Callable[[Place], float]) -> float:
    """The least that the stops which must be in the scope cost: each named one, or the dearest demand of any kind."""
    named: dict[str, float] = {}
    dearest = 0.0
    for demand in premises.demands:
        if scope.day in (None, demand.scope.day):
            least = _least(premises, demand, types, cost)
            dearest = max(dearest, least)
            if demand.place:
                named[demand.place] = least
    return max(dearest, sum(named.values()))


def _least(premises: Premises, demand: Demand, types: list[str], cost: Callable[[Place], float]) -> float:
    """What the cheapest stop that meets a demand costs, and never less than 0; 0 if there is none."""
    if set(types).isdisjoint(stop_types(demand.scope)):
        return 0
    least = inf
    for kind, place in premises.listed(demand):
        paid = max(cost(place), 0) if kind in types else 0
        if paid < least and premises.allows(demand, (kind, place)):  # the slow test is spared for most
            least = paid
            if least == 0:
                break
    return 0 if least == inf else least


@lru_cache(maxsize=64)
def _is_priced(city: City, kind: PlaceKind) -> bool:
    return all(place.price >= 0 for place in city.places(kind).values())


def _attractions(premises: Premises, scope: Scope) -> float:
    fewest, most = whole_range(premises.wishes.conditions("tickets", "attraction"))
    places = premises.city.attractions.values()
    if fewest < 1 or most == inf or not _is_priced(premises.city, "attraction"):
        return -inf
    # A free attraction may be written as costing -0.99, and each can be visited once.
    free = sum(place.price < 1 for place in premises.wishes.permitted("attraction", places))
    visits = (
        total
        for total in premises.wishes.totals
        if total.measure == "count" and total.scope == Scope(frozenset(["attraction"]))
    )
    refunds = min(free, whole_range(visits)[1]) * (most + TOLERANCE)
    return _demanded(premises, scope, ["attraction"], lambda place: trunc(place.price) * fewest - TOLERANCE) - refunds


def _meals(premises: Premises, scope: Scope, meals: list[str]) -> float:
    if not _is_priced(premises.city, "restaurant"):
        return -inf

    def cost(place: Place) -> float:
        return place.price * premises.trip.people if place is premises.city.restaurants.get(place.name) else 0

    # Only a hotel breakfast can be repeated, once a day; every other meal uses up a restaurant.
    days = 1 if scope.day else premises.most_days
    count = len(meals) * days if "breakfast" in meals else min(len(meals) * days, len(premises.city.restaurants))
    return _demanded(premises, scope, meals, cost) - TOLERANCE * count


def _hotels(premises: Premises, scope: Scope) -> float:
    rooms = whole_range(premises.wishes.conditions("rooms", "accommodation"))[0]
    if rooms < 1:
        return -inf
    prices = [hotel.price for hotel in premises.wishes.permitted("accommodation", premises.city.hotels.values())]
    if not prices or not all(price >= TOLERANCE for price in prices):
        return -inf
    nights = premises.fewest_days - 1 if HotelEveryNight() in premises.leaves else 0
    if scope.day is not None:
        nights = int(1 <= scope.day <= nights)
    demanded = _demanded(premises, scope, ["accommodation"], lambda hotel: hotel.price * rooms - TOLERANCE)
    return max(demanded, nights * (min(prices) * rooms - TOLERANCE))
