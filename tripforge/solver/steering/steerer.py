"""Edits that pull a draft towards meeting a requirement."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import assert_never

from tripforge.planner.draft import Draft
from tripforge.planner.gaps import (
    STAYS,
    ActivityRow,
    feature_of,
    featured,
    is_near,
    offenders,
    total_of,
    within,
)
from tripforge.planner.schedule import arrival_day
from tripforge.plans import INTERCITY, JOURNEY_MODES
from tripforge.requirements import MEASURES
from tripforge.requirements.measures import measured_on_service
from tripforge.requirements.model import (
    Constant,
    Every,
    HotelEveryNight,
    HotelNear,
    Intercity,
    Leaf,
    Members,
    Opaque,
    Order,
    Scope,
    Some,
    Total,
)
from tripforge.solver.steering.placing import Sketch
from tripforge.solver.steering.revising import Reviser, costing_up_to
from tripforge.solver.wishes import Demand, demand_for, demand_in, stop_types


class Steerer(Reviser):
    def pull(self, sketch: Sketch, leaf: Leaf) -> Draft | None:
        """One random step towards a plan that meets the leaf; None if this try found none."""
        match leaf:
            case Total():
                return self._total(sketch, leaf)
            case Members():
                return self._members(sketch, leaf)
            case Some():
                return self._some(sketch, leaf)
            case Every():
                return self._every(sketch, leaf)
            case Order():
                return self._order(sketch, leaf)
            case HotelNear():
                return self.bring(sketch, Demand(STAYS), lambda hotel: is_near(self.wishes.city, hotel.name, leaf))
            case Intercity(direction, condition):
                return self.swap_service(sketch.draft, outbound=direction == "outbound", accept=condition.admits)
            case HotelEveryNight() | Constant() | Opaque():
                return self.random_edit(sketch.draft)
            case _:
                assert_never(leaf)

    def _some(self, sketch: Sketch, some: Some) -> Draft | None:
        found = self.pick(within(sketch.rows, replace(some.scope, mode=None)))
        modes = (rule.value for rule in some.conditions if (rule.field, rule.op) == ("mode", "=="))
        mode = next(modes, some.scope.mode)
        if found and mode in JOURNEY_MODES and self.rng.random() < 0.6:
            return self.travel_by(sketch.draft, found, str(mode))
        return self._bring_or_make_time(sketch, demand_in(some.scope, some.conditions))

    def _bring_or_make_time(self, sketch: Sketch, demand: Demand) -> Draft | None:
        if self.rng.random() < 0.12:
            return self.more_time(sketch.draft)
        if demand.names is None and demand.labels is None and not demand.conditions and self.rng.random() < 0.8:
            days = range(arrival_day(sketch.draft), len(sketch.draft.days))
            day = self.pick([day for day in days if demand.scope.day in (None, day + 1)])
            kind = self.pick([kind for kind in stop_types(demand.scope) if kind != "accommodation"])
            if day is not None and kind:
                return self.fill(sketch, day, kind, costing_up_to(0) if demand.scope.free else bool)
        return self.bring(sketch, demand)

    def _members(self, sketch: Sketch, members: Members) -> Draft | None:
        rows = featured(sketch.rows, members)
        values = [feature_of(self.wishes.city, row, members) for row in rows]
        unwanted = self.pick([row for row, value in zip(rows, values, strict=True) if members.forbids(value)])
        if unwanted:
            return (
                self.shorten_journey(sketch, unwanted) if members.feature == "mode" else self.take_out(sketch, unwanted)
            )
        if (value := self.pick(members.lacking(values))) is None:
            return None
        if members.feature == "mode":
            return self._more_journeys(sketch, replace(members.scope, mode=value))
        if members.is_of_services:
            outbound = self.rng.random() < 0.5
            return self.swap_service(
                sketch.draft, outbound=outbound, accept=lambda row: measured_on_service(members.feature, row) == value
            )
        return self._bring_or_make_time(sketch, demand_for(members, (value,)))

    def _more_journeys(self, sketch: Sketch, scope: Scope) -> Draft | None:
        anyhow = replace(scope, mode=None)
        row = self.pick([row for row in within(sketch.rows, anyhow) if row.mode not in (scope.mode, "empty")])
        if scope.mode not in JOURNEY_MODES:
            return None
        if row and self.rng.random() < 0.6:
            return self.travel_by(sketch.draft, row, scope.mode)
        if scope.mode == "metro" and self.rng.random() < 0.6:  # neighbours share a station
            return self.bring(sketch, demand_in(anyhow), lambda _: self.rng.random() < 0.05)
        return self._bring_or_make_time(sketch, demand_in(anyhow))

    def _total(self, sketch: Sketch, total: Total) -> Draft | None:
        excess = total_of(sketch.rows, total) - total.value
        rows, measure = within(sketch.rows, total.scope), total.measure
        lowering = excess > 0 or (excess == 0 and total.op == "<")
        if measure == "distinct_names" and total.scope.types == STAYS.types and rows:
            return self.change_one_night(sketch.draft, merge=lowering)
        if not lowering:
            return self._raise(sketch, total, rows, -excess)
        if measure in ("cost", "total_cost"):
            if "shaving" in self.leeway and self.rng.random() < 0.6:
                return self.free_visit(sketch.draft, total.scope)
            if "no_counts" in self.leeway and "accommodation" in stop_types(total.scope) and self.rng.random() < 0.3:
                return self.refund_rooms(sketch, total.scope, excess)
        return self._lower(sketch, total, rows, excess)

    def _lower(self, sketch: Sketch, total: Total, rows: Sequence[ActivityRow], excess: float) -> Draft | None:
        """Work on one activity, the likelier the more that it adds to the total."""
        measure = "count" if total.measure == "distinct_names" else total.measure
        least = 50 if "no_counts" in self.leeway else 0  # what costs nothing can then cost less
        weights = [max(row.figure(measure), least) ** 0.7 for row in rows]
        if not any(weights):
            return None
        row = self.rng.choices(rows, weights)[0]
        share = row.figure(measure)
        if measure == "total_cost":
            on_journey = self.rng.random() * max(share, least) < row.figure("journey_cost")
            measure = "journey_cost" if on_journey else "cost"
        may_skimp = bool(self.leeway - {"thin_days", "lenient"})
        if MEASURES[measure].unit == "money" and may_skimp and self.rng.random() < 0.4:
            return self.skimp(sketch.draft, row, excess, on_journey=measure == "journey_cost")
        if measure == "cost":
            return self.cheapen(sketch, row, excess)
        if measure == "minutes" and row.type not in INTERCITY and self.rng.random() < 0.7:
            return self.retime(sketch.draft, row.slot, longer=-ceil(min(excess, share - 20)))
        if MEASURES[measure].topic == "journey" or total.scope.mode:
            return self.shorten_journey(sketch, row)
        return self.take_out(sketch, row)

    def _raise(self, sketch: Sketch, total: Total, rows: Sequence[ActivityRow], lack: float) -> Draft | None:
        draft, measure = sketch.draft, total.measure
        if total.scope.mode:
            return self._more_journeys(sketch, total.scope)
        row = self.pick([row for row in rows if row.type not in INTERCITY])
        if row is None or measure in ("count", "distinct_names") or self.rng.random() < 0.35:
            return self._bring_or_make_time(sketch, demand_in(total.scope))
        if measure == "minutes":
            return self.retime(draft, row.slot, longer=ceil(min(lack or 5, self.rng.choice((15, 30, 60, 120)))))
        if measure in ("cost", "total_cost"):
            price = row.activity["price"]
            dearest = price + lack / draft.trip.people if total.op == "==" else float("inf")
            return self.substitute(sketch, row, lambda place: price < place.price <= dearest)
        if self.rng.random() < 0.5:
            return self.travel_by(draft, row, self.rng.choice(JOURNEY_MODES))
        return self.substitute(sketch, row, lambda _: self.rng.random() < 0.05)

    def _every(self, sketch: Sketch, every: Every) -> Draft | None:
        draft, condition = sketch.draft, every.condition
        if not (row := self.pick(offenders(sketch.rows, every))):
            return None
        field, value = condition.field, condition.value
        countable = field in ("cars", "tickets", "metro_tickets") or (field == "rooms" and row.type == "accommodation")
        if countable and isinstance(value, int | float) and abs(value) < 1e9 and self.rng.random() < 0.7:
            counts = (count for count in (int(value), int(value) + 1, int(value) - 1) if condition.accepts(count))
            return self.with_count(draft, row, field, next(counts, None))
        if MEASURES[field].topic == "journey":
            return self.shorten_journey(sketch, row)
        if field in ("start_time", "end_time", "minutes") and row.name:
            scope = Scope(frozenset([row.type]), row.slot[0] + 1)
            return self.bring(sketch, Demand(scope, (condition,), (row.name,))) or self.take_out(sketch, row)
        if field in ("price", "cost") and row.name:
            units = row.activity["cost"] / row.activity["price"] if field == "cost" and row.activity["price"] else 1
            return self.take_out(sketch, row, lambda place: condition.accepts(place.price * units))
        return self.take_out(sketch, row)

    def _order(self, sketch: Sketch, order: Order) -> Draft | None:
        one, other = (self.pick(within(sketch.rows, scope)) for scope in (order.first, order.second))
        days = len(sketch.draft.days)
        if other and (not one or self.rng.random() < 0.5):
            scope, day = order.first, self.rng.randint(1, other.slot[0] + 1)
        else:
            scope, day = order.second, self.rng.randint(one.slot[0] + 1 if one else 1, days)
        return self._bring_or_make_time(sketch, demand_in(replace(scope, day=scope.day or day)))
