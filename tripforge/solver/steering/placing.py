"""Edits that bring a wanted stop into a draft, within what the requirements permit."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil
from random import Random
from typing import NamedTuple

from tripforge.clock import to_minutes
from tripforge.evaluator.limits import SHORTEST_MEAL, SHORTEST_STAY, shortest_visit
from tripforge.planner.atlas import is_sound
from tripforge.planner.choosing import DEAREST_PER_PERSON
from tripforge.planner.draft import Draft, Stop, place_kind
from tripforge.planner.edits import Editor, PlaceTest
from tripforge.planner.gaps import ActivityRow, label_of, total_of
from tripforge.planner.planner import Planner
from tripforge.planner.schedule import arrival_day
from tripforge.plans import MEALS, Plan
from tripforge.queries import Trip
from tripforge.requirements.model import Condition, Scope
from tripforge.sandbox import Attraction, Place
from tripforge.solver.steering.fitting import is_night
from tripforge.solver.windows import Window, window_of
from tripforge.solver.wishes import Demand, Wishes, stop_types

# When a person would start each type of stop, at the earliest and the latest.
USUAL_STARTS = {
    "attraction": (8 * 60, 20 * 60 + 45),
    "breakfast": (7 * 60 + 15, 8 * 60 + 55),
    "lunch": (11 * 60 + 15, 13 * 60 + 45),
    "dinner": (17 * 60 + 15, 19 * 60 + 50),
    "accommodation": (8 * 60, 23 * 60),
}
_TIME_FIELDS = ("start_time", "end_time", "minutes")


def _shortest_stop(kind: str, place: Place) -> int:
    """The fewest minutes that the realism check accepts."""
    return ceil(shortest_visit(place)) if isinstance(place, Attraction) else SHORTEST_MEAL.get(kind, SHORTEST_STAY)


class Sketch(NamedTuple):
    """A draft with the plan that it describes."""

    draft: Draft
    plan: Plan
    rows: Sequence[ActivityRow]


class Placer(Editor):
    def __init__(self, planner: Planner, trip: Trip, rng: Random, wishes: Wishes) -> None:
        super().__init__(planner, trip, rng)
        self.wishes = wishes
        self.names = list(dict.fromkeys(name for demand in wishes.demands for name in demand.names or ()))
        self.labels = {label for demand in wishes.demands for label in demand.labels or ()}
        self.may_hurry = False  # cut a wanted visit shorter than the sandbox recommends
        self._time_rules: dict[str, list[Condition]] = {}  # by type of stop
        self._limited = {total.measure for total in wishes.totals if total.op in ("<=", "<")}
        self._budgets = [
            total for total in wishes.totals if total.measure in ("cost", "total_cost") and total.op in ("<=", "<")
        ]

    def matters(self, stop: Stop) -> bool:
        """Whether a requirement may be what the stop is there for."""
        return stop.place in self.names or bool(
            self.labels and (place := self.place_of(stop)) and place.label in self.labels
        )

    def briefest(self, stop: Stop) -> int:
        """The minutes that a stop keeps when it makes way."""
        place = self.place_of(stop)
        return max(self.atlas.custom(place).shortest, 45 if stop.type in MEALS else 0) if place else stop.minutes

    def cheapest(self, activity_type: str) -> Iterator[Place]:
        """Every permitted place for a type of stop, however far away, cheapest first."""
        return self.wishes.permitted(activity_type, self.atlas.by_price(place_kind(activity_type)))

    def find_place(self, draft: Draft, stop: Stop, near: str, accept: PlaceTest = bool) -> Place | None:
        if self.wishes.permits_all(stop.type):
            return super().find_place(draft, stop, near, accept)
        return super().find_place(
            draft, stop, near, lambda place: accept(place) and self.wishes.permits(stop.type, place)
        )

    def find_anywhere(self, draft: Draft, stop: Stop, near: str, accept: PlaceTest) -> Place | None:
        """A place that must be found: one of the nearest or of the cheapest, even if it is out of town."""
        used = draft.places if stop.type != "accommodation" else set()
        places = self.atlas.by_price(place_kind(stop.type))
        if not self._budgets or self.rng.random() < 0.5:
            places = self.atlas.by_distance(place_kind(stop.type), near)

        def unused() -> Iterator[Place]:
            liked = self.wishes.permitted(stop.type, filter(accept, places))
            return (place for place in liked if place.name not in used)

        shortlist = self.rng.choice((1, 3, 8))
        suited = (place for place in unused() if stop.type in self.atlas.custom(place).types)
        found = self.pick_early(suited, shortlist) if self.rng.random() < 0.9 else None
        return found or self.pick_early(unused(), shortlist)

    def mode_between(self, start: str, end: str) -> str:
        """A permitted mode that suits the distance and any limit on journeys."""
        measures = self._limited
        km = self.atlas.km(start, end) if start in self.atlas.points and end in self.atlas.points else 0
        thrifty = "journey_cost" in measures or ("total_cost" in measures and self.rng.random() < 0.7)
        hurried = "walk_km" in measures or "journey_minutes" in measures
        if thrifty and not (hurried and self.rng.random() < 0.5):
            order = ("walk", "metro", "taxi") if km < 3 or self.rng.random() < 0.5 else ("metro", "walk", "taxi")
        else:
            order = ("walk", "taxi", "metro") if km < (0.15 if hurried else 1) else ("taxi", "walk", "metro")
        return next((mode for mode in order if mode in self.wishes.modes), "walk")

    def rerouted(self, before: Draft, draft: Draft) -> Draft:
        """The draft with a mode chosen afresh for each journey that the one before it did not have."""
        for day in draft.days_unlike(before):
            known = set(pairwise([before.place_before((day, 0)), *(stop.place for stop in before.days[day])]))
            here = draft.place_before((day, 0))
            for index, stop in enumerate(draft.days[day]):
                if (here, stop.place) not in known:
                    draft = self.set_mode(draft, (day, index), self.mode_between(here, stop.place))
                here = stop.place
        if (here := draft.last_place) != before.last_place or draft.inbound.origin != before.inbound.origin:
            draft = self.set_mode(draft, None, self.mode_between(here, draft.inbound.origin))
        return draft

    def bring(self, sketch: Sketch, demand: Demand, accept: PlaceTest = bool) -> Draft | None:
        """Put in a stop that meets the demand, moving it if the draft has it already."""
        draft = sketch.draft
        name = self.pick(demand.names or ())
        demand = self._joined(demand, name)
        types = stop_types(demand.scope)
        if name is not None:
            types = [
                kind for kind in types if (place := self._row(kind, name)) and self._window(draft, kind, place, demand)
            ]
        days = range(arrival_day(draft), len(draft.days))
        day = self.pick([day for day in days if demand.scope.day in (None, day + 1)])
        if day is None or not types:
            return None
        kind = self._usual_type(types, name)
        place = self._find_for(sketch, demand, kind, day, accept) if name is None else self._row(kind, name)
        if place is None or not (window := self._window(draft, kind, place, demand)):
            return None
        if kind == "accommodation" and (slept := self._sleep_at(draft, place, demand, window)):
            return slept
        return self._slot_in(sketch, self._cleared(draft, day, kind, place), day, self._timed(kind, place, window))

    def _usual_type(self, types: list[str], name: str | None) -> str:
        """As a rule, a meal that the place serves, and a main one if the place is not yet chosen."""
        if name is None:
            usual = [kind for kind in types if kind != "breakfast" or self.rng.random() < 0.4]
        else:
            usual = [
                kind for kind in types if (place := self._row(kind, name)) and kind in self.atlas.custom(place).types
            ]
        return self.rng.choice(usual if usual and self.rng.random() < 0.9 else types)

    def _cleared(self, draft: Draft, day: int, kind: str, place: Place) -> Draft:
        """The draft without an earlier stop at the place, and without the meal that a new stop replaces."""
        slots = set(self.slots(draft, Scope(frozenset([kind]), day + 1)) if kind in MEALS else ())
        if kind != "accommodation":
            slots.update(self.slots(draft, Scope(name=place.name), lambda other: not is_night(other)))
        for slot in sorted(slots, reverse=True):
            draft = self.drop(draft, slot)
        return draft

    def fill(
        self, sketch: Sketch, day: int, kind: str, accept: PlaceTest = bool, at_index: int | None = None
    ) -> Draft | None:
        """Add an everyday stop close to the route, at a price that the budgets leave room for."""
        draft = sketch.draft
        if kind in MEALS and any(stop.type == kind for stop in draft.days[day]):
            return None
        first, last = USUAL_STARTS[kind]
        if kind == "breakfast" and day and draft.days[day - 1] and is_night(draft.days[day - 1][-1]) and accept is bool:
            hurried = any(stop.latest is not None and stop.latest < 9 * 60 for stop in draft.days[day])
            start = first - 75 if hurried else first + 30
            return draft.spliced((day, 0), 0, Stop(kind, draft.days[day - 1][-1].place, 30, "walk", start, latest=last))
        if not (opening := self._opening_for(sketch, day, Stop(kind, "", 30, "walk", first, latest=last), at_index)):
            return None
        index, at = opening
        dearest = self._affordable(sketch, kind, day)
        near = draft.place_before((day, index))
        if self.rng.random() < (0.8 if near == draft.outbound.destination else 0.25):
            near = draft.days[day][index].place if index < len(draft.days[day]) else draft.inbound.origin
        probe = Stop(kind, "", self.rng.choice((30, 60, 90, 180)), "walk", at + self.rng.choice((15, 45)))

        def will_do(place: Place) -> bool:
            return place.price <= dearest and kind in self.atlas.custom(place).types and accept(place)

        place = self.find_place(draft, probe, near, will_do)
        if place is None or not (window := self._window(draft, kind, place, None)):
            return None
        return draft.spliced((day, index), 0, self._timed(kind, place, window))

    def _affordable(self, sketch: Sketch, kind: str, day: int) -> float:
        left = [
            budget.value - total_of(sketch.rows, budget)
            for budget in self._budgets
            if budget.scope.covers(kind, day + 1)
        ]
        share = self.rng.choice((1, 4, 8, 16)) * sketch.draft.trip.people
        if not left:
            return DEAREST_PER_PERSON[kind]
        cheapest = next((place.price for place in self.cheapest(kind)), 0)
        return max(min(DEAREST_PER_PERSON[kind], min(left) / share), cheapest * self.rng.choice((1, 2, 4)))

    def _row(self, kind: str, name: str) -> Place | None:
        place = self.city.places(place_kind(kind)).get(name)
        return place if place and name in self.atlas.points and is_sound(place) else None

    def _joined(self, demand: Demand, name: str | None) -> Demand:
        """A place other than a hotel is visited once, so one stop must meet every demand for it."""
        if name is None or name in self.city.hotels:
            return demand
        for other in self.wishes.demands:
            if other.names == (name,) and other != demand:
                types = frozenset(stop_types(demand.scope)).intersection(stop_types(other.scope))
                scope = Scope(types, other.scope.day or demand.scope.day)
                demand = Demand(scope, demand.conditions + other.conditions) if types else demand
        return demand

    def _find_for(self, sketch: Sketch, demand: Demand, kind: str, day: int, accept: PlaceTest) -> Place | None:
        draft = sketch.draft
        prices = [condition for condition in demand.conditions if condition.field == "price"]

        def suits(place: Place) -> bool:
            return (
                (demand.labels is None or label_of(self.wishes.city, kind, place.name) in demand.labels)
                and not (demand.scope.free and place.price)
                and all(condition.accepts(place.price) for condition in prices)
                and accept(place)
                and self._window(draft, kind, place, demand) is not None
            )

        near = draft.place_before((day, self.rng.randint(0, len(draft.days[day]))))
        return self.find_anywhere(draft, Stop(kind, "", 30, "walk"), near, suits)

    def _window(self, draft: Draft, kind: str, place: Place, demand: Demand | None) -> Window | None:
        if kind not in self._time_rules:
            self._time_rules[kind] = [rule for field in _TIME_FIELDS for rule in self.wishes.conditions(field, kind)]
        conditions = [*self._time_rules[kind], *(demand.conditions if demand else ())]
        shortest = 1 if draft.lenient else _shortest_stop(kind, place)
        return window_of(kind, place, conditions, shortest=shortest, any_hour_breakfast=draft.lenient)

    def _timed(self, kind: str, place: Place, window: Window) -> Stop:
        """A stop of the usual length and hour, as far as the window allows."""
        custom, rng = self.atlas.custom(place), self.rng
        first, last = USUAL_STARTS[kind]
        usual = 30 if kind == "breakfast" else rng.choice((45, 60))
        if kind == "attraction":
            usual = max(custom.shortest, min(usual, custom.longest))
            first, last = custom.first_start, custom.last_end - usual
        is_wanted = place.name in self.names or place.label in self.labels
        if is_wanted and self.may_hurry and rng.random() < 0.4:
            usual = window.shortest
        minutes = max(min(usual, window.longest, window.last_end - window.first_start), window.shortest)
        minutes = max(minutes, window.first_end - window.last_start)
        earliest = max(window.first_start, window.first_end - minutes)
        latest = min(window.last_start, window.last_end - minutes)
        start = min(max(first, earliest), latest)
        if is_wanted and rng.random() < (0.6 if self.may_hurry else 0.2):  # at any hour that is permitted
            return Stop(kind, place.name, minutes, "walk", rng.choice((start, start, earliest)), latest=latest)
        return Stop(kind, place.name, minutes, "walk", start, latest=max(start, min(latest, last)))

    def _sleep_at(self, draft: Draft, hotel: Place, demand: Demand, window: Window) -> Draft | None:
        """Spend one or all nights there. None leaves it to a stay by day, for a hotel that no night can be given to."""
        nights = [slot for slot, stop in draft.stops() if is_night(stop)]
        slot = self.pick([slot for slot in nights if demand.scope.day in (None, slot[0] + 1)])
        wanted = sum(name in self.city.hotels for name in self.names) + sum(
            other.labels is not None and stop_types(other.scope) == ["accommodation"] for other in self.wishes.demands
        )
        by_day = wanted > len(nights) or window.last_start < 16 * 60 or window.last_end < 24 * 60
        if slot is None or (by_day and self.rng.random() < 0.4):
            return None
        moved = self.rng.choice(([slot], nights, nights[: nights.index(slot) + 1], nights[nights.index(slot) :]))
        draft = self.put_hotel(draft, [day for day, _ in moved], hotel.name)
        if not demand.conditions:
            return draft
        return draft.spliced(slot, 1, draft.stop_at(slot).replaced(start=window.first_start, latest=window.last_start))

    def _opening_for(self, sketch: Sketch, day: int, stop: Stop, at_index: int | None) -> tuple[int, int] | None:
        """Where in a day a stop may go, preferring idle time, and about when it would start."""
        stops = sketch.draft.days[day]
        rows = {row.slot[1]: row.activity for row in sketch.rows if row.slot[0] == day}
        choices, weights = [], []
        for index in range(len(stops) + 1 - (bool(stops) and is_night(stops[-1]))):
            at = max(to_minutes(rows[index - 1]["end_time"]) if index - 1 in rows else 0, stop.start)
            following = stops[index] if index < len(stops) else None
            until = following.latest if following and following.latest else 23 * 60
            if following is None and index in rows:
                until = to_minutes(rows[index]["start_time"]) - 45
            if at_index in (None, index) and at <= (stop.latest or at) and at + stop.minutes < until:
                choices.append((index, at))
                waits = to_minutes(rows[index]["start_time"]) - at if following and not is_night(following) else 90
                weights.append(min(max(waits, 15), 240))
        return self.rng.choices(choices, weights)[0] if choices else None

    def _slot_in(self, sketch: Sketch, draft: Draft, day: int, stop: Stop) -> Draft:
        """Insert a stop at some hour of its window. Others make way when the draft is fitted."""
        starts = {(row.type, row.name): row.activity["start_time"] for row in sketch.rows if row.slot[0] == day}
        at = self.rng.randint(stop.start, max(stop.start, min(stop.latest or 0, 21 * 60)))
        stops = [other for other in draft.days[day] if not is_night(other)]
        index = sum(to_minutes(starts[other.type, other.place]) + other.minutes // 2 < at for other in stops)
        if self.rng.random() < 0.25:
            index = self.rng.randint(0, len(stops))
        replaces = index < len(stops) and stops[index].type == stop.type and not self.matters(stops[index])
        return draft.spliced((day, index), replaces and self.rng.random() < 0.6, stop)
