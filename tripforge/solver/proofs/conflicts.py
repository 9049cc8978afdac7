"""The rules of proof. Each yields facts, any one of which shows that no plan can meet the premises."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, islice

from tripforge.clock import to_clock
from tripforge.plans import INTERCITY, JOURNEY_MODES, MEALS
from tripforge.requirements import ACTIVITY_TYPES
from tripforge.requirements.model import Condition, Constant, Members, Order, Scope, Total
from tripforge.sandbox import Place
from tripforge.solver.proofs.premises import Premises
from tripforge.solver.windows import window_of
from tripforge.solver.wishes import Demand, stop_types, whole_range
from tripforge.travel_rules import MEAL_WINDOWS

_COUNTS = {"days": 1, "count": 0, "distinct_names": 0}  # each with its least value


def _wanted(demand: Demand) -> str:
    scope = demand.scope
    types = (
        "restaurant" if scope.types == ACTIVITY_TYPES["restaurant"] else " or ".join(sorted(scope.types or ["place"]))
    )
    named = f" named {' or '.join(map(repr, demand.names))}" if demand.names is not None else ""
    labelled = f" with the label {' or '.join(map(repr, demand.labels))}" if demand.labels is not None else ""
    return types + named + labelled


def _never(premises: Premises) -> Iterator[str]:
    if Constant(False) in premises.leaves:
        yield "the program is false whatever the plan"


def _contradictory_totals(premises: Premises) -> Iterator[str]:
    groups: defaultdict[tuple[str, Scope], list[Total]] = defaultdict(list)
    for total in premises.wishes.totals:
        if not total.scope.free:
            groups[total.measure, total.scope].append(total)
    for (measure, _), totals in groups.items():
        if measure in _COUNTS or measure == "people":
            least, most = whole_range(totals, _COUNTS.get(measure, float("-inf")))
            clash = least > most or (least == most and not all(total.accepts(least) for total in totals))
        else:
            lows = [total.value for total in totals if total.op in (">=", ">", "==")]
            clash = any(total.value < low - 1e-6 for total in totals if total.op in ("<=", "<", "==") for low in lows)
        if clash:
            yield f"{measure.replace('_', ' ')} cannot be {_stated(totals)}"


def _no_services(premises: Premises) -> Iterator[str]:
    home, away = premises.trip.start_city, premises.trip.target_city
    for outbound, route in ((True, f"from {home} to {away}"), (False, f"from {away} to {home}")):
        if not (rows := premises.timetable(outbound=outbound)):
            yield f"no train or flight runs {route}"
        elif not premises.services(outbound=outbound):
            first, last = min(row.departs for row in rows), max(row.departs for row in rows)
            fleet = _fleet(premises, outbound=outbound)
            yield f"{fleet} run {route}, leaving from {first} to {last}; none is as required"
    if not any(premises.pairs()):
        same_day = " on one day" if premises.most_days == 1 else ""
        there, back = _fleet(premises, outbound=True), _fleet(premises, outbound=False)
        yield f"no pair of the {there} from {home} to {away} and the {back} back is as required{same_day}"


def _fleet(premises: Premises, *, outbound: bool) -> str:
    modes = [row.mode for row in premises.timetable(outbound=outbound)]
    return f"{modes.count('train')} trains and {modes.count('airplane')} flights"


def _no_place(premises: Premises) -> Iterator[str]:
    for demand in (*premises.demands, *premises.visits.values()):
        if demand.scope.types == frozenset() and demand.place in premises.visits:
            yield f"{demand.place} is wanted for two kinds of stop, and may be visited only once"
        if demand.scope.day and demand.scope.day > premises.most_days:
            yield f"something is wanted on day {demand.scope.day} of a trip of {premises.most_days:g} days"
        if any(premises.options(demand)):
            continue
        if not (listed := next(premises.listed(demand), None)):
            yield f"{premises.city.name} has no {_wanted(demand)}{_lookalike(premises, demand)}"
        elif not (permitted := next(premises.permitted(demand), None)):
            rule = premises.wishes.unmet_rule(*listed, demand.scope.day)
            why = f"does not have {_stated([rule])}" if rule else f"({listed[1].label}) is banned"
            example = listed[1].name if demand.place else f"for one, {listed[1].name}"
            yield f"{premises.city.name} has no permitted {_wanted(demand)}: {example} {why}"
        else:
            yield f"no {_wanted(demand)} can have {_stated(demand.conditions) or 'a valid time'}{_hours(*permitted)}"


def _lookalike(premises: Premises, demand: Demand) -> str:
    """What the author of a name that is not in its table may have meant."""
    if not demand.place or demand.labels is not None:
        return ""
    tables = {kind: premises.city.places(kind) for kind in ACTIVITY_TYPES}
    if kind := next((kind for kind, table in tables.items() if demand.place in table), None):
        return f" (it is in the {kind} table)"
    near = (name for table in tables.values() for name in table if name in demand.place or demand.place in name)
    return "".join(f" (it has {name!r})" for name in islice(near, 1))


def _hours(activity_type: str, place: Place) -> str:
    opening = "; {} is open from {opentime} to {endtime}" if "opentime" in place.cells else ""
    window = " to ".join(map(to_clock, MEAL_WINDOWS.get(activity_type, ())))
    return opening.format(place.name, **place.cells) + (window and f"; {activity_type} is from {window}")


def _stated(conditions: Iterable[Condition | Total]) -> str:
    return " and ".join(f"{getattr(rule, 'field', '')} {rule.op} {rule.value}".strip() for rule in conditions)


def _no_hotel_near(premises: Premises) -> Iterator[str]:
    if premises.nearness and not any(premises.last_hotels()):
        for near in premises.nearness:
            if near.place not in premises.named_city.positions:
                yield f"{premises.city.name} has no place named {near.place!r}"
        distances = " and ".join(f"{near.op} {near.km:g} km from {near.place}" for near in premises.nearness)
        yield f"no permitted hotel in {premises.city.name} is {distances}"


def _contradictory_counts(premises: Premises) -> Iterator[str]:
    groups = [("tickets", INTERCITY), *(("rooms", stop_types(demand.scope)) for demand in premises.demands)]
    for field, types in groups:
        ranges = [whole_range(premises.wishes.conditions(field, kind)) for kind in types]
        if ranges and all(least > most for least, most in ranges):
            asked = dict.fromkeys(premises.wishes.conditions(field, types[0]))
            yield f"no whole number meets {_stated(asked)}"


def _visited_twice(premises: Premises) -> Iterator[str]:
    for demand in premises.demands:
        visit = premises.visits.get(demand.place or "")
        if visit and demand.scope.day not in (None, visit.scope.day):
            days = f"days {demand.scope.day} and {visit.scope.day}"
            yield f"{demand.place} is wanted on {days}, and may be visited only once"


def _circular_order(premises: Premises) -> Iterator[str]:
    """Orders between places that are visited once, and the order of their days."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for order in premises.leaves:
        if isinstance(order, Order) and order.first.name in premises.visits and order.second.name in premises.visits:
            names = str(order.first.name), str(order.second.name)
            in_scope = all(
                Scope(scope.types, scope.day, None, scope.mode, scope.free).covers(kind)
                for scope, name in zip((order.first, order.second), names, strict=True)
                for kind, _ in premises.listed(premises.visits[name])
            )
            if order.both_required or in_scope:
                sorter.add(names[1], names[0])
    dated = [(visit.scope.day, name) for name, visit in premises.visits.items() if visit.scope.day]
    for (day, name), (later_day, later) in combinations(sorted(dated), 2):
        if day < later_day:
            sorter.add(later, name)
    try:
        sorter.prepare()
    except CycleError as cycle:
        yield f"each place may be visited only once, so the order {' before '.join(cycle.args[1])} cannot be kept"


def _overlapping_visits(premises: Premises) -> Iterator[str]:
    spans = []
    for name, visit in premises.visits.items():
        day = 1 if premises.most_days == 1 else visit.scope.day
        windows = [
            window_of(*option, visit.conditions, any_hour_breakfast=True, odd_clocks=True)
            for option in premises.options(visit)
        ]
        if day and windows:
            spans.append((name, day, max(w.last_start for w in windows if w), min(w.first_end for w in windows if w)))
    for (one, day, starts_by, lasts_to), (other, other_day, other_starts_by, other_lasts_to) in combinations(spans, 2):
        if day == other_day and lasts_to > other_starts_by and other_lasts_to > starts_by:
            yield f"on day {day}, neither {one} nor {other} can end before the other must start"


def _too_many_stops(premises: Premises) -> Iterator[str]:
    city = premises.city
    for total in premises.wishes.totals:
        if total.measure not in ("count", "distinct_names") or total.scope.free:
            continue
        least, most = whole_range([total], 0)
        needed = {
            demand.place
            for demand in premises.demands
            if demand.place
            if all(total.scope.covers(kind, demand.scope.day) for kind in stop_types(demand.scope))
        }
        if len(needed) > most:
            yield f"{len(needed)} places are wanted ({', '.join(sorted(needed))}) where at most {most:g} are allowed"
        types = total.scope.types
        if types and types <= set(MEALS) and least > len(types) * (1 if total.scope.day else premises.most_days):
            yield f"{least:g} meals are wanted, and a day has each meal only once"
        if types == ACTIVITY_TYPES["attraction"] and least > len(city.attractions):
            yield f"{least:g} visits are wanted, and {city.name} has {len(city.attractions)} attractions"


def _too_many_meals(premises: Premises) -> Iterator[str]:
    for day in (None, *sorted({visit.scope.day for visit in premises.visits.values() if visit.scope.day})):
        names = [
            name
            for name, visit in premises.visits.items()
            if name in premises.city.restaurants and day in (None, visit.scope.day)
        ]
        if len(names) > (most := len(MEALS) * (1 if day else premises.most_days)):
            yield f"{len(names)} restaurants are wanted for at most {most:g} meals, as a day has each meal only once"


def _ruled_out(premises: Premises, mode: str) -> str:
    if mode not in JOURNEY_MODES:
        return f"a journey by {mode} is wanted, and the only modes are {', '.join(JOURNEY_MODES)}"
    rules = _stated(dict.fromkeys(premises.wishes.fare_conditions(mode)))
    return f"a journey by {mode} is wanted, but is ruled out" + (rules and f" (each must have {rules})")


def _no_mode(premises: Premises) -> Iterator[str]:
    modes = premises.wishes.modes
    for leaf in premises.leaves:
        if isinstance(leaf, Members) and leaf.feature == "mode" and (missing := leaf.lacking([*modes, "empty"])):
            yield _ruled_out(premises, missing[0])
        if (
            isinstance(leaf, Total)
            and leaf.measure == "count"
            and leaf.scope.mode not in (None, "empty", *modes)
            and not leaf.accepts(0)
        ):
            yield _ruled_out(premises, str(leaf.scope.mode))
    if not modes:
        stations = {row.destination for row in premises.timetable(outbound=True)}
        if any(all(place.name not in stations for _, place in premises.listed(demand)) for demand in premises.demands):
            yield "the party must leave the station, and walking, the metro and taxis are all ruled out"


RULES = (
    _never,
    _no_services,
    _no_place,
    _contradictory_totals,
    _no_hotel_near,
    _contradictory_counts,
    _visited_twice,
    _circular_order,
    _overlapping_visits,
    _too_many_stops,
    _too_many_meals,
    _no_mode,
)
