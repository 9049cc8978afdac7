"""The rules of proof. Each yields facts, any one of which shows that no plan can meet a case."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, islice

from tripforge.clock import to_clock
from tripforge.planner.gaps import lacking, passes
from tripforge.planner.windows import window_of
from tripforge.planner.wishes import Demand, covers, stop_types
from tripforge.plans import INTERCITY, JOURNEY_MODES, MEALS
from tripforge.requirements import ACTIVITY_TYPES
from tripforge.requirements.model import Condition, Constant, Members, Order, Scope, Total
from tripforge.sandbox import Place
from tripforge.solver.case import Case, whole_range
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


def _never(case: Case) -> Iterator[str]:
    if Constant(False) in case.leaves:
        yield "the program is false whatever the plan"


def _contradictory_totals(case: Case) -> Iterator[str]:
    groups: defaultdict[tuple[str, Scope], list[Total]] = defaultdict(list)
    for total in case.wishes.totals:
        if not total.scope.free:
            groups[total.measure, total.scope].append(total)
    for (measure, _), totals in groups.items():
        if measure in _COUNTS or measure == "people":
            least, most = whole_range(totals, _COUNTS.get(measure, float("-inf")))
            clash = least > most or (least == most and not all(passes(least, total) for total in totals))
        else:
            lows = [total.value for total in totals if total.op in (">=", ">", "==")]
            clash = any(total.value < low - 1e-6 for total in totals if total.op in ("<=", "<", "==") for low in lows)
        if clash:
            yield f"{measure.replace('_', ' ')} cannot be {_stated(totals)}"


def _no_services(case: Case) -> Iterator[str]:
    home, away = case.trip.start_city, case.trip.target_city
    for outbound, route in ((True, f"from {home} to {away}"), (False, f"from {away} to {home}")):
        if not (rows := case.timetable(outbound=outbound)):
            yield f"no train or flight runs {route}"
        elif not case.services(outbound=outbound):
            first, last = min(row.departs for row in rows), max(row.departs for row in rows)
            yield f"{_fleet(case, outbound=outbound)} run {route}, leaving from {first} to {last}; none is as required"
    if not any(case.pairs()):
        same_day = " on one day" if case.most_days == 1 else ""
        there, back = _fleet(case, outbound=True), _fleet(case, outbound=False)
        yield f"no pair of the {there} from {home} to {away} and the {back} back is as required{same_day}"


def _fleet(case: Case, *, outbound: bool) -> str:
    modes = [row.mode for row in case.timetable(outbound=outbound)]
    return f"{modes.count('train')} trains and {modes.count('airplane')} flights"


def _no_place(case: Case) -> Iterator[str]:
    for demand in (*case.demands, *case.visits.values()):
        if demand.scope.types == frozenset() and demand.place in case.visits:
            yield f"{demand.place} is wanted for two kinds of stop, and may be visited only once"
        if demand.scope.day and demand.scope.day > case.most_days:
            yield f"something is wanted on day {demand.scope.day} of a trip of {case.most_days:g} days"
        if any(case.options(demand)):
            continue
        if not (listed := next(case.listed(demand), None)):
            yield f"{case.city.name} has no {_wanted(demand)}{_lookalike(case, demand)}"
        elif not (permitted := next(case.permitted(demand), None)):
            rule = case.wishes.unmet_rule(*listed, demand.scope.day)
            why = f"does not have {_stated([rule])}" if rule else f"({listed[1].label}) is banned"
            example = listed[1].name if demand.place else f"for one, {listed[1].name}"
            yield f"{case.city.name} has no permitted {_wanted(demand)}: {example} {why}"
        else:
            yield f"no {_wanted(demand)} can have {_stated(demand.conditions) or 'a valid time'}{_hours(*permitted)}"


def _lookalike(case: Case, demand: Demand) -> str:
    """What the author of a name that is not in its table may have meant."""
    if not demand.place or demand.labels is not None:
        return ""
    tables = {kind: case.city.places(kind) for kind in ACTIVITY_TYPES}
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


def _no_hotel_near(case: Case) -> Iterator[str]:
    if case.nearness and not any(case.last_hotels()):
        for near in case.nearness:
            if near.place not in case.named_city.positions:
                yield f"{case.city.name} has no place named {near.place!r}"
        distances = " and ".join(f"{near.op} {near.km:g} km from {near.place}" for near in case.nearness)
        yield f"no permitted hotel in {case.city.name} is {distances}"


def _contradictory_counts(case: Case) -> Iterator[str]:
    groups = [("tickets", INTERCITY), *(("rooms", stop_types(demand.scope)) for demand in case.demands)]
    for field, types in groups:
        ranges = [whole_range(case.wishes.conditions(field, kind)) for kind in types]
        if ranges and all(least > most for least, most in ranges):
            asked = dict.fromkeys(case.wishes.conditions(field, types[0]))
            yield f"no whole number meets {_stated(asked)}"


def _visited_twice(case: Case) -> Iterator[str]:
    for demand in case.demands:
        visit = case.visits.get(demand.place or "")
        if visit and demand.scope.day not in (None, visit.scope.day):
            days = f"days {demand.scope.day} and {visit.scope.day}"
            yield f"{demand.place} is wanted on {days}, and may be visited only once"


def _circular_order(case: Case) -> Iterator[str]:
    """Orders between places that are visited once, and the order of their days."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for order in case.leaves:
        if isinstance(order, Order) and order.first.name in case.visits and order.second.name in case.visits:
            names = str(order.first.name), str(order.second.name)
            in_scope = all(
                covers(Scope(scope.types, scope.day, None, scope.mode, scope.free), kind)
                for scope, name in zip((order.first, order.second), names, strict=True)
                for kind, _ in case.listed(case.visits[name])
            )
            if order.both_required or in_scope:
                sorter.add(names[1], names[0])
    dated = [(visit.scope.day, name) for name, visit in case.visits.items() if visit.scope.day]
    for (day, name), (later_day, later) in combinations(sorted(dated), 2):
        if day < later_day:
            sorter.add(later, name)
    try:
        sorter.prepare()
    except CycleError as cycle:
        yield f"each place may be visited only once, so the order {' before '.join(cycle.args[1])} cannot be kept"


def _overlapping_visits(case: Case) -> Iterator[str]:
    spans = []
    for name, visit in case.visits.items():
        day = 1 if case.most_days == 1 else visit.scope.day
        windows = [
            window_of(*option, visit.conditions, any_hour_breakfast=True, odd_clocks=True)
            for option in case.options(visit)
        ]
        if day and windows:
            spans.append((name, day, max(w.last_start for w in windows if w), min(w.first_end for w in windows if w)))
    for (one, day, starts_by, lasts_to), (other, other_day, other_starts_by, other_lasts_to) in combinations(spans, 2):
        if day == other_day and lasts_to > other_starts_by and other_lasts_to > starts_by:
            yield f"on day {day}, neither {one} nor {other} can end before the other must start"


def _too_many_stops(case: Case) -> Iterator[str]:
    for total in case.wishes.totals:
        if total.measure not in ("count", "distinct_names") or total.scope.free:
            continue
        least, most = whole_range([total], 0)
        needed = {
            demand.place
            for demand in case.demands
            if demand.place
            if all(covers(total.scope, kind, demand.scope.day) for kind in stop_types(demand.scope))
        }
        if len(needed) > most:
            yield f"{len(needed)} places are wanted ({', '.join(sorted(needed))}) where at most {most:g} are allowed"
        types = total.scope.types
        if types and types <= set(MEALS) and least > len(types) * (1 if total.scope.day else case.most_days):
            yield f"{least:g} meals are wanted, and a day has each meal only once"
        if types == ACTIVITY_TYPES["attraction"] and least > len(case.city.attractions):
            yield f"{least:g} visits are wanted, and {case.city.name} has {len(case.city.attractions)} attractions"


def _too_many_meals(case: Case) -> Iterator[str]:
    for day in (None, *sorted({visit.scope.day for visit in case.visits.values() if visit.scope.day})):
        names = [
            name
            for name, visit in case.visits.items()
            if name in case.city.restaurants and day in (None, visit.scope.day)
        ]
        if len(names) > (most := len(MEALS) * (1 if day else case.most_days)):
            yield f"{len(names)} restaurants are wanted for at most {most:g} meals, as a day has each meal only once"


def _ruled_out(case: Case, mode: str) -> str:
    if mode not in JOURNEY_MODES:
        return f"a journey by {mode} is wanted, and the only modes are {', '.join(JOURNEY_MODES)}"
    rules = _stated(dict.fromkeys(case.wishes.fare_conditions(mode)))
    return f"a journey by {mode} is wanted, but is ruled out" + (rules and f" (each must have {rules})")


def _no_mode(case: Case) -> Iterator[str]:
    modes = case.wishes.modes
    for leaf in case.leaves:
        if isinstance(leaf, Members) and leaf.feature == "mode" and (missing := lacking([*modes, "empty"], leaf)):
            yield _ruled_out(case, missing[0])
        if (
            isinstance(leaf, Total)
            and leaf.measure == "count"
            and leaf.scope.mode not in (None, "empty", *modes)
            and not passes(0, leaf)
        ):
            yield _ruled_out(case, str(leaf.scope.mode))
    if not modes:
        stations = {row.destination for row in case.timetable(outbound=True)}
        if any(all(place.name not in stations for _, place in case.listed(demand)) for demand in case.demands):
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
