"""Edits that pull a draft towards meeting a requirement."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from random import Random

from tripforge.clock import to_minutes
from tripforge.planner.draft import Draft, Stop
from tripforge.planner.edits import PlaceTest
from tripforge.planner.fitting import is_night
from tripforge.planner.gaps import (
    FIGURES,
    STAYS,
    Row,
    feature_of,
    featured,
    is_near,
    is_unwanted,
    lacking,
    offenders,
    passes,
    total_of,
    within,
)
from tripforge.planner.placing import Placer, Sketch
from tripforge.planner.planner import Planner
from tripforge.planner.schedule import arrival_day
from tripforge.planner.services import nights_aboard
from tripforge.planner.wishes import Demand, Wishes, demand_for, demand_in, stop_types
from tripforge.plans import INTERCITY, JOURNEY_MODES
from tripforge.queries import Trip
from tripforge.requirements.model import Every, HotelNear, Members, Order, Requirement, Scope, Some, Total
from tripforge.sandbox import Service


class Steerer(Placer):
    """`services` are the outbound and return services to choose from. `leeway` names the liberties that edits may take."""

    def __init__(
        self,
        planner: Planner,
        trip: Trip,
        rng: Random,
        wishes: Wishes,
        services: tuple[list[Service], list[Service]],
        leeway: frozenset[str] = frozenset(),
    ) -> None:
        super().__init__(planner, trip, rng, wishes)
        self._services = services
        self._leeway = leeway

    def services(self, draft: Draft, *, outbound: bool) -> list[Service]:
        permits = self.wishes.permits_modes
        if not outbound:
            modes = [mode for mode in INTERCITY if permits(draft.outbound.mode, mode)]
            return [row for row in self._services[1] if row.mode in modes]
        modes, nights = [mode for mode in INTERCITY if permits(mode, draft.inbound.mode)], arrival_day(draft)
        return [
            row for row in self._services[0] if row.mode in modes and (draft.lenient or nights_aboard(row) == nights)
        ]

    def pull(self, sketch: Sketch, leaf: Requirement) -> Draft | None:
        """One random step towards a plan that meets the leaf; None if this try found none."""
        match leaf:
            case Total():
                return self._total(sketch, leaf)
            case Members():
                return self._members(sketch, leaf)
            case Some(scope, conditions):
                found = self.pick(within(sketch.rows, replace(scope, mode=None)))
                modes = [rule.value for rule in conditions if rule.field == "mode" and rule.op == "=="] or [scope.mode]
                if found and modes[0] in JOURNEY_MODES and self.rng.random() < 0.6:
                    return self._travel_by(sketch.draft, found, str(modes[0]))
                return self._bring_or_make_time(sketch, demand_in(scope, conditions))
            case Every():
                return self._every(sketch, leaf)
            case Order():
                return self._order(sketch, leaf)
            case HotelNear():
                return self.bring(sketch, Demand(STAYS), lambda hotel: is_near(self.city, hotel.name, leaf))
        return self.random_edit(sketch.draft)

    def more_time(self, draft: Draft) -> Draft | None:
        """Arrive earlier or leave later."""
        outbound = self.rng.random() < 0.5
        rows = self.services(draft, outbound=outbound)
        if outbound:
            row = self.pick([row for row in rows if row.arrives < draft.outbound.arrives])
            return row and draft._replace(outbound=row)
        row = self.pick([row for row in rows if row.departs > draft.inbound.departs])
        return row and draft._replace(inbound=row)

    def shorten_journey(self, sketch: Sketch, row: Row) -> Draft | None:
        """Change the mode of the journey to an activity, or bring its two ends together."""
        draft, rng = sketch.draft, self.rng
        chance = rng.random()
        if chance < 0.3 and (mode := self.pick([mode for mode in self.wishes.modes if mode != row.mode])):
            return self._travel_by(draft, row, mode)
        before = sketch.rows[max(sketch.rows.index(row) - 1, 0)]
        moved, anchor = (row, before) if rng.random() < 0.5 else (before, row)
        if moved.type in INTERCITY:
            current = self._place(moved)
            outbound = moved is sketch.rows[0]
            others = self.services(draft, outbound=outbound)
            service = self.pick([one for one in others if (one.destination if outbound else one.origin) != current])
            return service and (draft._replace(outbound=service) if outbound else draft._replace(inbound=service))
        stop = draft.stop_at(moved.slot)
        if not is_night(stop) and chance < 0.45:
            return self.drop(draft, moved.slot)
        if stop.place in self.names or (chance < 0.55 and not is_night(stop)):
            return self.bring(sketch, Demand(Scope(frozenset(self._peers(stop))), names=(stop.place,)))
        moved_draft = self.replace(sketch, moved, near=self._place(anchor))
        return self._gathered(moved_draft) if moved_draft and is_night(stop) and rng.random() < 0.6 else moved_draft

    def replace(self, sketch: Sketch, row: Row, accept: PlaceTest = bool, near: str | None = None) -> Draft | None:
        """Another place for a stop, as a rule with the same label if that label is wanted."""
        draft = sketch.draft
        stop = draft.stop_at(row.slot)
        old = self.place_of(stop)
        if old is None:
            return None
        probe = stop._replace(start=to_minutes(row.activity["start_time"]))
        near = near or self.rng.choice((stop.place, draft.place_before(row.slot)))
        if old.label in self.labels and self.rng.random() < 0.85:
            place = self.find_anywhere(draft, probe, near, lambda place: place.label == old.label and accept(place))
        elif accept is bool or self.rng.random() < 0.7:
            dearest = old.price * self.rng.choice((1, 1.5, 4)) + 10 if accept is bool else float("inf")
            place = self.find_place(draft, probe, near, lambda place: place.price <= dearest and accept(place))
        else:
            place = self.find_anywhere(draft, probe, near, accept)
        return place and self.put_place(draft, row.slot, place)

    def _gathered(self, draft: Draft) -> Draft:
        """Move each stop that does not matter close to the one before it."""
        for slot, stop in list(draft.stops()):
            if not is_night(stop) and not self.matters(stop) and (old := self.place_of(stop)):
                probe = stop._replace(start=max(stop.start, 10 * 60) if stop.type == "attraction" else stop.start)
                place = self.find_place(draft, probe, draft.place_before(slot), self._at_most(2 * old.price + 20))
                draft = self.put_place(draft, slot, place) if place else draft
        return draft

    @staticmethod
    def _at_most(price: float) -> PlaceTest:
        return lambda place: place.price <= price

    @staticmethod
    def _peers(stop: Stop) -> Sequence[str]:
        return (stop.type,) if stop.type in ("attraction", "accommodation") else ("breakfast", "lunch", "dinner")

    @staticmethod
    def _place(row: Row) -> str:
        return row.name or str(row.activity["end" if row.slot == (0, -1) else "start"])

    def _travel_by(self, draft: Draft, row: Row, mode: str) -> Draft:
        return self.set_mode(draft, None if row.type in INTERCITY else row.slot, mode)

    def _bring_or_make_time(self, sketch: Sketch, demand: Demand) -> Draft | None:
        if self.rng.random() < 0.12:
            return self.more_time(sketch.draft)
        if demand.names is None and demand.labels is None and not demand.conditions and self.rng.random() < 0.8:
            days = range(arrival_day(sketch.draft), len(sketch.draft.days))
            day = self.pick([day for day in days if demand.scope.day in (None, day + 1)])
            kind = self.pick([kind for kind in stop_types(demand.scope) if kind != "accommodation"])
            if day is not None and kind:
                return self.fill(sketch, day, kind, self._at_most(0) if demand.scope.free else bool)
        return self.bring(sketch, demand)

    def _take_out(self, sketch: Sketch, row: Row, accept: PlaceTest = bool) -> Draft | None:
        if row.type in INTERCITY:
            return self.swap_service(
                sketch.draft, outbound=row is sketch.rows[0], accept=lambda _: self.rng.random() < 0.3
            )
        if is_night(sketch.draft.stop_at(row.slot)) or self.rng.random() < 0.5:
            return self.replace(sketch, row, accept)
        return self.drop(sketch.draft, row.slot)

    def _members(self, sketch: Sketch, members: Members) -> Draft | None:
        rows = featured(sketch.rows, members)
        values = [feature_of(self.city, row, members) for row in rows]
        unwanted = self.pick([row for row, value in zip(rows, values, strict=True) if is_unwanted(value, members)])
        if unwanted:
            return (
                self.shorten_journey(sketch, unwanted)
                if members.feature == "mode"
                else self._take_out(sketch, unwanted)
            )
        if (value := self.pick(lacking(values, members))) is None:
            return None
        if members.feature == "mode":
            return self._more_journeys(sketch, replace(members.scope, mode=value))
        return self._bring_or_make_time(sketch, demand_for(members, (value,)))

    def _more_journeys(self, sketch: Sketch, scope: Scope) -> Draft | None:
        anyhow = replace(scope, mode=None)
        row = self.pick([row for row in within(sketch.rows, anyhow) if row.mode not in (scope.mode, "empty")])
        if scope.mode not in JOURNEY_MODES:
            return None
        if row and self.rng.random() < 0.6:
            return self._travel_by(sketch.draft, row, scope.mode)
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
        figure = FIGURES["count" if measure == "distinct_names" else measure]
        weights = [max(figure(row.activity), 0) ** 0.7 for row in rows]
        if not any(weights):
            return None
        row = self.rng.choices(rows, weights)[0]
        if measure == "total_cost":
            measure = "cost" if self.rng.random() * figure(row.activity) < row.activity["cost"] else "journey_cost"
        if measure in ("cost", "journey_cost") and self._leeway and self.rng.random() < 0.3:
            return self._skimp(sketch.draft, row, excess, on_journey=measure == "journey_cost")
        if measure == "cost":
            return self._cheapen(sketch, row, excess)
        if measure == "minutes" and row.type not in INTERCITY and self.rng.random() < 0.7:
            return self.retime(sketch.draft, row.slot, longer=-min(ceil(excess), figure(row.activity) - 20))
        if measure in ("count", "distinct_names", "minutes") and not total.scope.mode:
            return self._take_out(sketch, row)
        return self.shorten_journey(sketch, row)

    def _raise(self, sketch: Sketch, total: Total, rows: Sequence[Row], lack: float) -> Draft | None:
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
            return self.replace(sketch, row, lambda place: price < place.price <= dearest)
        if self.rng.random() < 0.5:
            return self._travel_by(draft, row, self.rng.choice(JOURNEY_MODES))
        return self.replace(sketch, row, lambda _: self.rng.random() < 0.05)

    def _cheapen(self, sketch: Sketch, row: Row, excess: float) -> Draft | None:
        draft, price = sketch.draft, row.activity["price"]
        saving = min(excess / draft.trip.people, price / 2) * self.rng.choice((0, 0, 0.3, 1))
        if row.type in INTERCITY:
            outbound = row is sketch.rows[0]
            return self.swap_service(draft, outbound=outbound, accept=lambda one: (one.price or 0) < price - saving)
        if row.type == "accommodation" and self.rng.random() < 0.5:
            cost, people = row.activity["cost"], draft.trip.people
            twins = self.rng.random() < 0.7  # a twin room sleeps two, so a dearer one may cost the party less
            return self.replace(
                sketch,
                row,
                lambda hotel: (
                    hotel.price * (-(-people // 2) if twins and getattr(hotel, "beds", 1) > 1 else people)
                    < cost - saving
                ),
            )
        return self._take_out(sketch, row, lambda place: place.price < price - saving)

    def _skimp(self, draft: Draft, row: Row, excess: float, *, on_journey: bool) -> Draft | None:
        """Pay for less than the party needs, as far as the leeway goes."""
        paid = row.activity["transports"][len(row.activity["transports"]) // 2] if on_journey else row.activity
        night = not on_journey and row.type == "accommodation"
        if night and "no_hotel" in self._leeway and len(self.slots(draft, STAYS)) > 1 and self.rng.random() < 0.5:
            return self.drop(draft, row.slot)
        unit = next((unit for unit in ("rooms", "cars", "tickets") if unit in paid), None)
        if unit is None or not paid["price"] or f"few_{unit}" not in self._leeway:
            return None
        count = paid[unit] - self.rng.choice((1, 1, max(1, int(excess / paid["price"] / 4))))
        if count < 1 and "no_counts" not in self._leeway:
            return None
        if unit == "rooms":
            return draft.spliced(row.slot, 1, draft.stop_at(row.slot)._replace(rooms=count))
        return draft._replace(cars=count) if unit == "cars" else draft._replace(tickets=count)

    def _every(self, sketch: Sketch, every: Every) -> Draft | None:
        draft, condition = sketch.draft, every.condition
        if not (row := self.pick(offenders(sketch.rows, every))):
            return None
        field, value = condition.field, condition.value
        if (
            field in ("rooms", "cars", "tickets", "metro_tickets")
            and isinstance(value, int | float)
            and abs(value) < 1e9
        ):
            count = next((n for n in (int(value), int(value) + 1, int(value) - 1) if passes(n, condition)), None)
            if field == "rooms" and row.type == "accommodation":
                return draft.spliced(row.slot, 1, draft.stop_at(row.slot)._replace(rooms=count))
            if field != "rooms" and self.rng.random() < 0.5:
                return draft._replace(cars=count) if field == "cars" else draft._replace(tickets=count)
        if field in ("mode", "journey_km", "journey_minutes", "cars", "metro_tickets"):
            return self.shorten_journey(sketch, row)
        if field in ("start_time", "end_time", "minutes") and row.name:
            scope = Scope(frozenset([row.type]), row.slot[0] + 1)
            return self.bring(sketch, Demand(scope, (condition,), (row.name,))) or self._take_out(sketch, row)
        if field in ("price", "cost") and row.name:
            units = row.activity["cost"] / row.activity["price"] if field == "cost" and row.activity["price"] else 1
            return self._take_out(sketch, row, lambda place: passes(place.price * units, condition))
        return self._take_out(sketch, row)

    def _order(self, sketch: Sketch, order: Order) -> Draft | None:
        one, other = (self.pick(within(sketch.rows, scope)) for scope in (order.first, order.second))
        days = len(sketch.draft.days)
        if other and (not one or self.rng.random() < 0.5):
            scope, day = order.first, self.rng.randint(1, other.slot[0] + 1)
        else:
            scope, day = order.second, self.rng.randint(one.slot[0] + 1 if one else 1, days)
        return self._bring_or_make_time(sketch, demand_in(replace(scope, day=scope.day or day)))
