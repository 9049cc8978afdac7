"""Edits that change what a draft already has: its services, journeys, places and what it pays."""

from collections.abc import Sequence
from math import ceil
from random import Random

from tripforge.clock import to_minutes
from tripforge.planner.draft import Draft, Slot, Stop, place_kind
from tripforge.planner.edits import PlaceTest
from tripforge.planner.gaps import STAYS, ActivityRow, within
from tripforge.planner.planner import Planner
from tripforge.planner.schedule import arrival_day
from tripforge.planner.services import nights_aboard
from tripforge.plans import INTERCITY
from tripforge.queries import Trip
from tripforge.requirements import ACTIVITY_TYPES
from tripforge.requirements.model import Scope
from tripforge.sandbox import Service
from tripforge.solver.steering.fitting import is_night
from tripforge.solver.steering.placing import Placer, Sketch
from tripforge.solver.wishes import Demand, Wishes
from tripforge.travel_rules import rooms_needed


def costing_up_to(price: float) -> PlaceTest:
    return lambda place: place.price <= price


def _place(row: ActivityRow) -> str:
    """Where an activity is in the city; for a service, its station."""
    return row.name or str(row.activity["end" if row.slot == (0, -1) else "start"])


class Reviser(Placer):
    """`services` are the outbound and return services to choose from; `leeway` names the liberties it may take."""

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
        self.leeway = leeway

    def services(self, draft: Draft, *, outbound: bool) -> list[Service]:
        pairs = self.wishes.service_modes
        if not outbound:
            modes = [back for there, back in pairs if there == draft.outbound.mode]
            return [row for row in self._services[1] if row.mode in modes]
        modes, nights = [there for there, back in pairs if back == draft.inbound.mode], arrival_day(draft)
        return [
            row for row in self._services[0] if row.mode in modes and (draft.lenient or nights_aboard(row) == nights)
        ]

    def more_time(self, draft: Draft, leaving_from: str = "00:00") -> Draft | None:
        """Arrive earlier or leave later."""
        outbound = self.rng.random() < 0.5
        rows = self.services(draft, outbound=outbound)
        if outbound:
            rows = [row for row in rows if row.arrives < draft.outbound.arrives and row.departs >= leaving_from]
        else:
            rows = [row for row in rows if row.departs > draft.inbound.departs]
        return self.put_service(draft, self.pick(rows), outbound=outbound)

    def shorten_journey(self, sketch: Sketch, row: ActivityRow) -> Draft | None:
        """Change the mode of the journey to an activity, or bring its two ends together."""
        draft, rng = sketch.draft, self.rng
        chance = rng.random()
        if chance < 0.3 and (mode := self.pick([mode for mode in self.wishes.modes if mode != row.mode])):
            return self.travel_by(draft, row, mode)
        before = sketch.rows[max(sketch.rows.index(row) - 1, 0)]
        moved, anchor = (row, before) if rng.random() < 0.5 else (before, row)
        if moved.type in INTERCITY:
            current = _place(moved)
            outbound = moved is sketch.rows[0]
            others = self.services(draft, outbound=outbound)
            service = self.pick([one for one in others if (one.destination if outbound else one.origin) != current])
            return self.put_service(draft, service, outbound=outbound)
        stop = draft.stop_at(moved.slot)
        if not is_night(stop) and chance < 0.45:
            return self.drop(draft, moved.slot)
        if stop.place in self.names or (chance < 0.55 and not is_night(stop)):
            return self.bring(sketch, Demand(Scope(ACTIVITY_TYPES[place_kind(stop.type)]), names=(stop.place,)))
        moved_draft = self.substitute(sketch, moved, near=_place(anchor))
        return self._gathered(moved_draft) if moved_draft and is_night(stop) and rng.random() < 0.6 else moved_draft

    def substitute(
        self, sketch: Sketch, row: ActivityRow, accept: PlaceTest = bool, near: str | None = None
    ) -> Draft | None:
        """Another place for a stop, as a rule with the same label if that label is wanted."""
        draft = sketch.draft
        stop = draft.stop_at(row.slot)
        old = self.place_of(stop)
        if old is None:
            return None
        probe = stop.replaced(start=to_minutes(row.activity["start_time"]))
        near = near or self.rng.choice((stop.place, draft.place_before(row.slot)))
        if old.label in self.labels and self.rng.random() < 0.85:
            place = self.find_anywhere(draft, probe, near, lambda place: place.label == old.label and accept(place))
        elif accept is bool or self.rng.random() < 0.7:
            dearest = old.price * self.rng.choice((1, 1.5, 4)) + 10 if accept is bool else float("inf")
            place = self.find_place(draft, probe, near, lambda place: place.price <= dearest and accept(place))
        else:
            place = self.find_anywhere(draft, probe, near, accept)
        return self.put_place(draft, row.slot, place) if place else None

    def _gathered(self, draft: Draft) -> Draft:
        """Move each stop that does not matter close to the one before it."""
        for slot, stop in list(draft.stops()):
            if not is_night(stop) and not self.matters(stop) and (old := self.place_of(stop)):
                probe = stop.replaced(start=max(stop.start, 10 * 60) if stop.type == "attraction" else stop.start)
                place = self.find_place(draft, probe, draft.place_before(slot), costing_up_to(2 * old.price + 20))
                draft = self.put_place(draft, slot, place) if place else draft
        return draft

    def travel_by(self, draft: Draft, row: ActivityRow, mode: str) -> Draft:
        return self.set_mode(draft, None if row.type in INTERCITY else row.slot, mode)

    def take_out(self, sketch: Sketch, row: ActivityRow, accept: PlaceTest = bool) -> Draft | None:
        if row.type in INTERCITY:
            return self.swap_service(
                sketch.draft, outbound=row is sketch.rows[0], accept=lambda _: self.rng.random() < 0.3
            )
        if is_night(sketch.draft.stop_at(row.slot)) or self.rng.random() < 0.5:
            return self.substitute(sketch, row, accept)
        return self.drop(sketch.draft, row.slot)

    def cheapen(self, sketch: Sketch, row: ActivityRow, excess: float) -> Draft | None:
        """Pay less for an activity, towards saving `excess` in all."""
        draft, price = sketch.draft, row.activity["price"]
        saving = min(excess / draft.trip.people, price / 2) * self.rng.choice((0, 0, 0.3, 1))
        if row.type in INTERCITY:
            outbound = row is sketch.rows[0]
            return self.swap_service(draft, outbound=outbound, accept=lambda one: (one.price or 0) < price - saving)
        shared = rooms_needed(draft.trip.people)
        if row.activity.get("rooms", 0) > shared and self.rng.random() < 0.3:
            return self._with_rooms(draft, self.slots(draft, STAYS), shared)
        return self.take_out(sketch, row, lambda place: place.price < price - saving)

    def skimp(self, draft: Draft, row: ActivityRow, excess: float, *, on_journey: bool) -> Draft | None:
        """Pay for less than the party needs, as far as the leeway goes."""
        legs = row.activity["transports"]
        paid = legs[len(legs) // 2] if on_journey and legs else row.activity
        if "rooms" in paid and "no_hotel" in self.leeway and self.rng.random() < 0.4:
            return self.drop(draft, row.slot)
        unit = next((unit for unit in ("rooms", "cars", "tickets") if unit in paid), None)
        if unit is None or paid["price"] <= 0 or f"few_{unit}" not in self.leeway:
            return None
        count = paid[unit] - self.rng.choice((1, 1, max(1, int(min(excess / paid["price"] / 2, 1e9)))))
        if count < 1 and "no_counts" not in self.leeway:
            return None
        return self.with_count(draft, row, unit, count)

    def with_count(self, draft: Draft, row: ActivityRow, unit: str, count: int | None) -> Draft:
        """So many rooms for one stay, or cars or tickets all through the trip."""
        if unit == "rooms":
            return self._with_rooms(draft, [row.slot], count)
        return draft.replaced(cars=count) if unit == "cars" else draft.replaced(tickets=count)

    def _with_rooms(self, draft: Draft, stays: Sequence[Slot], rooms: int | None) -> Draft:
        for slot in stays:
            draft = draft.spliced(slot, 1, draft.stop_at(slot).replaced(rooms=rooms))
        return draft

    def refund_rooms(self, sketch: Sketch, scope: Scope, excess: float) -> Draft | None:
        """So few rooms, below zero if need be, that one stay saves `excess`. A day trip gets a stay for it."""
        row = self.pick([row for row in within(sketch.rows, scope) if row.type == "accommodation"])
        if row is None:
            return self._brief_stop(sketch.draft, scope, Stop("accommodation", "", 1, "walk", rooms=-1), bool)
        saved = ceil(min(excess / max(row.activity["price"], 1), 1e9))
        return self._with_rooms(sketch.draft, [row.slot], row.activity["rooms"] - max(saved, 1))

    def free_visit(self, draft: Draft, scope: Scope) -> Draft | None:
        """A minute at a free attraction, which a plan may write down as a small refund."""
        return self._brief_stop(draft, scope, Stop("attraction", "", 1, "walk"), costing_up_to(0))

    def _brief_stop(self, draft: Draft, scope: Scope, stop: Stop, accept: PlaceTest) -> Draft | None:
        day = self.pick([day for day in range(len(draft.days)) if scope.day in (None, day + 1)])
        if day is None:
            return None
        slot = day, self.rng.randint(0, sum(not is_night(stop) for stop in draft.days[day]))
        place = self.find_place(draft, stop, draft.place_before(slot), accept)
        return draft.spliced(slot, 0, stop.replaced(place=place.name)) if place else None
