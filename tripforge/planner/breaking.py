"""Edits that push a draft towards breaking a requirement."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import assert_never, cast

from tripforge.clock import to_minutes
from tripforge.planner.draft import Draft, Slot, Stop, place_kind
from tripforge.planner.edits import Editor, PlaceTest
from tripforge.planner.gaps import is_met, rows_of, total_of
from tripforge.plans import INTERCITY, JOURNEY_MODES, MEALS, Plan
from tripforge.requirements import MEASURES
from tripforge.requirements.measures import measured_on_service
from tripforge.requirements.model import (
    COMPARE,
    AllOf,
    AnyOf,
    Condition,
    Constant,
    Every,
    HotelEveryNight,
    HotelNear,
    Intercity,
    Members,
    Opaque,
    Order,
    Requirement,
    Scope,
    Some,
    Total,
)
from tripforge.sandbox import Hotel, Place
from tripforge.travel_rules import cars_needed, rooms_needed

_STEEPEST_RISE = 60  # CNY a person, over twice the price


def _timing_of(stop: Stop, field: str) -> int:
    return {"start_time": stop.start, "end_time": stop.start + stop.minutes, "minutes": stop.minutes}[field]


class Breaker(Editor):
    def push(self, draft: Draft, plan: Plan, requirement: Requirement) -> Draft | None:
        """One random step from a draft and its plan towards breaking the requirement; None if this try found none."""
        match requirement:
            case Total() | Members() | Some() | Every() if requirement.scope.daily:
                scope = self.pick(requirement.scope.day_by_day(len(draft.days)))
                return self.push(draft, plan, replace(requirement, scope=scope)) if scope else None
            case AnyOf(parts) if all(isinstance(part, Intercity) for part in parts):
                return self._other_service(draft, cast(tuple[Intercity, ...], parts))
            case AllOf(parts):
                return self.push(draft, plan, self.rng.choice(parts))
            case AnyOf(parts):
                rows = rows_of(plan)
                unbroken = [part for part in parts if is_met(self.city, rows, part)]
                return self.push(draft, plan, self.rng.choice(unbroken or parts))
            case Total():
                return self._total(draft, plan, requirement)
            case Members():
                return self._members(draft, requirement)
            case Some():
                return self._some(draft, requirement)
            case Every():
                return self._every(draft, requirement)
            case Order(first, second):
                return self._order(draft, first, second)
            case Intercity():
                return self._other_service(draft, [requirement])
            case HotelNear(name, op, km) if name in self.atlas.points:
                stays = Scope(frozenset({"accommodation"}))
                return self._swap(draft, stays, lambda hotel: not COMPARE[op](self.atlas.km(name, hotel.name), km))
            case HotelNear() | HotelEveryNight() | Constant() | Opaque():
                return self.random_edit(draft)
            case _:
                assert_never(requirement)

    def _other_service(self, draft: Draft, choices: Sequence[Intercity]) -> Draft | None:
        """A train or flight that meets none of the choices for its direction."""
        directions = list(dict.fromkeys(choice.direction for choice in choices))
        direction = self.rng.choice(directions)
        conditions = [choice.condition for choice in choices if choice.direction == direction]
        return self.swap_service(
            draft,
            outbound=direction == "outbound",
            accept=lambda row: not any(condition.admits(row) for condition in conditions),
        )

    def _total(self, draft: Draft, plan: Plan, total: Total) -> Draft | None:
        scope, measure = total.scope, total.measure
        raising = total.op in ("<=", "<") or (total.op in ("==", "!=") and self.rng.random() < 0.5)
        if measure == "total_cost":
            measure = "journey_cost" if self.rng.random() < 0.2 else "cost"
        if measure == "cost":
            room = total.value - total_of(rows_of(plan), total)
            return self._reprice(draft, scope, 1, room) if raising else self._reprice(draft, scope, -1)
        if MEASURES[measure].raised_by and raising:
            return self._lengthen_journeys(draft, scope, measure)
        if measure == "distinct_names":
            return self.change_one_night(draft, merge=not raising)
        if measure == "count":
            return self._recount(draft, scope, raising=raising)
        if measure == "minutes" and (slot := self.pick(self.slots(draft, scope))):
            return self.retime(draft, slot, longer=60 if raising else -(draft.stop_at(slot).minutes // 10 * 5))
        return self.random_edit(draft)

    def _reprice(self, draft: Draft, scope: Scope, sign: int, room: float = 0) -> Draft | None:
        """A dearer or a cheaper place or service. A dearer place uses up the `room` in a budget, if one well can."""
        slots = self.slots(draft, scope, lambda stop: self.place_of(stop) is not None)
        fares_count = scope.types is None or not scope.types.isdisjoint(INTERCITY)
        ends = [day == 1 for day in (1, len(draft.days)) if fares_count and scope.day in (None, day)]
        if ends and (not slots or self.rng.random() < 0.15):
            outbound = self.rng.choice(ends) if len(draft.days) > 1 else self.rng.random() < 0.5
            fare = (draft.outbound if outbound else draft.inbound).price or 0
            return self.swap_service(draft, outbound=outbound, accept=lambda row: sign * ((row.price or 0) - fare) > 0)
        if not (slot := self.pick(slots)) or not (place := self.place_of(draft.stop_at(slot))):
            return None
        price = place.price + sign * self.rng.choice((0, 0.3, 1)) * (place.price if sign < 0 else place.price + 60) / 2
        if room > 0:
            nights = len(draft.days) - 1 if isinstance(place, Hotel) else 1
            rise = min(room / draft.trip.people / max(nights, 1), place.price + _STEEPEST_RISE)
            price = max(price, place.price + rise)
        return self.swap_place(draft, slot, lambda other: sign * (other.price - price) > 0)

    def _lengthen_journeys(self, draft: Draft, scope: Scope, measure: str) -> Draft | None:
        changes, lengths = [], []
        for journey in self.journeys(draft):
            if scope.day in (None, journey.slot[0] + 1 if journey.slot else len(draft.days)):
                for mode in MEASURES[measure].raised_by.get(journey.mode, ()):
                    if self.can_go_by(draft, journey, mode):
                        changes.append((journey.slot, mode))
                        lengths.append(self.km_of(journey) + 1)
        if changes and self.rng.random() < 0.65:
            return self.set_mode(draft, *self.rng.choices(changes, lengths)[0])
        if not (slot := self.pick(self.slots(draft, scope))):
            return None
        here, farther = draft.stop_at(slot).place, self.rng.uniform(1, 6)
        return self.swap_place(draft, slot, lambda place: self.atlas.km(here, place.name) > farther)

    def _recount(self, draft: Draft, scope: Scope, *, raising: bool) -> Draft | None:
        if scope.mode:
            return self.use_mode(draft, [scope.mode]) if raising else self.leave_mode(draft, [scope.mode])
        if raising:
            return self._add_within(draft, scope, lambda place: not (scope.free and place.price))
        if scope.free and self.rng.random() < 0.8:
            return self._swap(draft, scope, lambda place: place.price > 0)
        slot = self.pick(self.slots(draft, scope))
        return slot and self.drop(draft, slot)

    def _members(self, draft: Draft, members: Members) -> Draft | None:
        """Take a wanted value out of the plan, or bring an unwanted one in."""
        values, relation = members.values, members.relation
        if relation == "exactly":
            relation = self.rng.choice(("all", "only"))
        removing = relation in ("all", "any")
        if relation == "all" and values:
            values = (self.rng.choice(values),)

        def targeted(value: str) -> bool:
            return (value in values) != (relation == "only")

        if members.feature == "mode":
            modes = [mode for mode in JOURNEY_MODES if targeted(mode)]
            return self.leave_mode(draft, modes) if removing else self.use_mode(draft, modes)
        if members.feature == "type":
            return self._change_types(draft, members.scope, targeted, removing=removing)
        if members.is_of_services:
            return self.swap_service(
                draft,
                outbound=self.rng.random() < 0.5,
                accept=lambda row: (
                    members.scope.covers(row.mode) and targeted(measured_on_service(members.feature, row)) != removing
                ),
            )
        feature = operator.attrgetter(members.feature)
        if not removing:
            return self._bring_in(draft, members.scope, lambda place: targeted(feature(place)))

        def has_it(stop: Stop) -> bool:
            place = self.place_of(stop) or (members.feature == "name" and self.city.hotels.get(stop.place))
            return bool(place and targeted(feature(place)))

        edited = None
        for slot in reversed(self.slots(draft, members.scope, has_it)):  # so that dropping one moves no other
            current = edited or draft
            if has_it(current.stop_at(slot)):
                edited = self._take_out(current, slot, lambda place: not targeted(feature(place))) or edited
        return edited

    def _change_types(
        self, draft: Draft, scope: Scope, targeted: Callable[[str], bool], *, removing: bool
    ) -> Draft | None:
        if any(map(targeted, INTERCITY)) and (scope.types is None or not scope.types.isdisjoint(INTERCITY)):
            ends = [row is draft.outbound for row in (draft.outbound, draft.inbound) if targeted(row.mode) == removing]
            outbound = bool(self.pick(ends))
            return self.swap_service(draft, outbound=outbound, accept=lambda row: targeted(row.mode) != removing)
        if not removing:
            types = frozenset(filter(targeted, scope.types or ("attraction", *MEALS)))
            return self._add_within(draft, Scope(types, scope.day), bool)
        slot = self.pick(self.slots(draft, scope, lambda stop: targeted(stop.type)))
        return slot and self.drop(draft, slot)

    def _some(self, draft: Draft, some: Some) -> Draft | None:
        """Best is a near miss: the right place at the wrong time or on the wrong day."""
        if not (slot := self.pick(self.slots(draft, some.scope))):
            return None
        chance = self.rng.random()
        if some.conditions and chance < 0.35:
            return self._mistime(draft, slot, self.rng.choice(some.conditions))
        if some.conditions and chance < 0.7:
            later, longer = self.rng.choice(((15, -15), (30, 0), (60, 0), (0, 30), (-30, 0), (0, -30)))
            return self.retime(draft, slot, later, longer)
        if some.scope.day and chance < 0.6:
            peers = [
                other
                for other in self.slots(draft, Scope(some.scope.types), lambda stop: bool(self.place_of(stop)))
                if other[0] != slot[0] and place_kind(draft.stop_at(other).type) == place_kind(draft.stop_at(slot).type)
            ]
            if peers and self.place_of(draft.stop_at(slot)):
                return self.exchange(draft, slot, self.rng.choice(peers))
        return self._take_out(draft, slot, bool)

    def _every(self, draft: Draft, every: Every) -> Draft | None:
        field, value = every.condition.field, every.condition.value
        compare = COMPARE[every.condition.op]
        if field == "cars":
            return self.use_mode(draft.replaced(cars=(draft.cars or cars_needed(draft.trip.people)) + 1), ["taxi"], 0.3)
        if field == "rooms" and (slot := self.pick(self.slots(draft, every.scope))):
            return self._other_rooms(draft, slot, every.condition)
        if field == "room_type":
            return self._swap(draft, every.scope, lambda place: isinstance(place, Hotel) and place.beds != value)
        if field == "mode":
            return self.use_mode(draft, [mode for mode in JOURNEY_MODES if not compare(mode, value)])
        if field == "price":
            return self._swap(draft, every.scope, lambda place: not every.condition.accepts(place.price))
        if field in ("start_time", "end_time", "minutes") and (slots := self.slots(draft, every.scope)):
            outermost = min if every.condition.op in (">=", ">") else max
            sample = self.rng.choices(slots, k=4)
            slot = outermost(sample, key=lambda slot: _timing_of(draft.stop_at(slot), field))
            return self._mistime(draft, slot, every.condition)
        if field == "cost":
            return self._reprice(draft, every.scope, -1 if every.condition.op in (">=", ">") else 1)
        if MEASURES[field].raised_by:
            return self._lengthen_journeys(draft, every.scope, field)
        return self.random_edit(draft)

    def _other_rooms(self, draft: Draft, slot: Slot, condition: Condition) -> Draft | None:
        """For one night, a number of rooms that the party could well book and that just misses the condition."""
        stay, people = draft.stop_at(slot), draft.trip.people
        if not isinstance(condition.value, int | float):
            return None
        counts = (int(condition.value) + step for step in (1, 0, -1))
        refused = [count for count in counts if not condition.accepts(count)]
        rooms = next((count for count in refused if rooms_needed(people) <= count <= people), None)
        return None if rooms is None else draft.spliced(slot, 1, stay.replaced(rooms=rooms))

    def _mistime(self, draft: Draft, slot: Slot, condition: Condition) -> Draft | None:
        """Make a stop just miss a condition on its start, its end or its length."""
        stop, limit = draft.stop_at(slot), condition.value
        if condition.field not in ("start_time", "end_time", "minutes"):
            return self.random_edit(draft)
        try:
            limit = to_minutes(limit) if isinstance(limit, str) else int(limit)
        except (ValueError, OverflowError):
            return None
        margin = self.rng.choice((5, 15, 30))
        shift = limit - _timing_of(stop, condition.field) + (-margin if condition.op in (">=", ">") else margin)
        if condition.field == "minutes":
            return self.retime(draft, slot, longer=shift)
        if shift > 0:
            return self.retime(draft, slot, later=shift)
        day, index = slot
        for earlier in range(index + 1):
            draft = self.retime(draft, (day, earlier), later=shift) or draft
        opens_in_time = (self._scheduler.open_hours(stop.type, stop.place) or (0, 0))[0] <= stop.start + shift
        return draft if opens_in_time else self.swap_place(draft, slot)

    def _order(self, draft: Draft, first: Scope, second: Scope) -> Draft | None:
        one, other = self.pick(self.slots(draft, first)), self.pick(self.slots(draft, second))
        if not one or not other:
            return None
        types = [draft.stop_at(slot).type for slot in (one, other)]
        chance = self.rng.random()
        if place_kind(types[0]) == place_kind(types[1]) and chance < 0.6:
            return self.exchange(draft, one, other)
        if "attraction" in types and chance < 0.75:
            visit, anchor = (one, other) if types[0] == "attraction" else (other, one)
            return self.move(draft, visit, anchor[0])
        return self._take_out(draft, self.rng.choice((one, other)), bool)

    def _swap(self, draft: Draft, scope: Scope, accept: PlaceTest) -> Draft | None:
        slot = self.pick(self.slots(draft, scope, lambda stop: self.place_of(stop) is not None))
        return slot and self.swap_place(draft, slot, accept)

    def _take_out(self, draft: Draft, slot: Slot, accept: PlaceTest) -> Draft | None:
        if draft.stop_at(slot).type != "accommodation" and self.rng.random() < 0.15:
            return self.drop(draft, slot)
        return self.swap_place(draft, slot, accept)

    def _bring_in(self, draft: Draft, scope: Scope, accept: Callable[[Place], bool]) -> Draft | None:
        swapped = self._swap(draft, scope, accept) if self.rng.random() < 0.8 else None
        return swapped or self._add_within(draft, scope, accept)

    def _add_within(self, draft: Draft, scope: Scope, accept: PlaceTest) -> Draft | None:
        day = scope.day - 1 if scope.day else self.rng.randrange(len(draft.days))
        activity_type = self.pick([name for name in ("attraction", *MEALS) if not scope.types or name in scope.types])
        return self.add(draft, day, activity_type, accept) if activity_type and 0 <= day < len(draft.days) else None
