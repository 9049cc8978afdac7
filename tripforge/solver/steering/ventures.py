"""Edits to try for a goal that is known only by its scores. Each pushes hard on one thing that a goal may measure."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from math import inf

from tripforge.clock import to_minutes
from tripforge.planner.choosing import DEAREST_PER_PERSON
from tripforge.planner.draft import Draft, Slot, place_kind
from tripforge.planner.gaps import ActivityRow
from tripforge.planner.schedule import arrival_day
from tripforge.plans import MEALS
from tripforge.sandbox import Place, PlaceKind
from tripforge.solver.steering.fitting import is_night
from tripforge.solver.steering.placing import Sketch
from tripforge.solver.steering.polishing import Polisher
from tripforge.solver.wishes import STOP_TYPES
from tripforge.travel_rules import rooms_needed

Venture = Callable[[Sketch], Draft | None]

_BRIEF_VISIT = 45  # minutes
_LONGEST_NEW_STOP = 60  # unless the stop that it replaces was longer
_SHORTLISTS = (1, 1, 2, 4, 10)  # a choice is one of this many best, itself drawn from here


class Ventures:
    """`names` are the strings of the goal's program; those that are places are worth gathering around."""

    def __init__(self, editor: Polisher, names: Sequence[str]) -> None:
        self._editor, self._atlas, self._rng = editor, editor.atlas, editor.rng
        self._landmarks = [name for name in names if name in self._atlas.points]
        self._nearest = cache(self._find_nearest)

    def every(self) -> list[Venture]:
        return [
            self._editor.enrich,
            self._any_edit,
            self._add_visit,
            self._split_visit,
            self._briefer_visit,
            self._more_time,
            self._take_out,
            self._shorten_journey,
            self._one_mode,
            self._draw_in,
            self._draw_in_all,
            self._resettle,
            self._other_fare,
            self._other_rooms,
            partial(self._reprice, MEALS, dearer=True),
            partial(self._reprice, ("attraction", "accommodation"), dearer=True),
            partial(self._reprice, (*MEALS, "attraction"), dearer=False),
            partial(self._reprice, ("accommodation",), dearer=False),
        ]

    def _any_edit(self, sketch: Sketch) -> Draft | None:
        return self._editor.random_edit(sketch.draft)

    def _more_time(self, sketch: Sketch) -> Draft | None:
        return self._editor.more_time(sketch.draft)

    def _add_visit(self, sketch: Sketch) -> Draft | None:
        day = self._rng.randrange(arrival_day(sketch.draft), len(sketch.draft.days))
        return self._editor.fill(sketch, day, "attraction", self._is_brief)

    def _split_visit(self, sketch: Sketch) -> Draft | None:
        """Put two brief visits in the place of one."""
        if not (row := self._editor.pick(self._free_rows(sketch, ("attraction",)))):
            return None
        draft, stop = sketch.draft, sketch.draft.stop_at(row.slot)
        day, index = row.slot
        draft = draft.spliced(row.slot, 1, *[stop.replaced(minutes=0, start=0, latest=None)] * 2)
        for slot in (row.slot, (day, index + 1)):
            draft = self._moved(draft, slot, _start(row), [draft.place_before(slot)], self._is_brief)
        return draft if all(draft.days[day][index + step].minutes for step in (0, 1)) else None

    def _briefer_visit(self, sketch: Sketch) -> Draft | None:
        if not (row := self._editor.pick(self._free_rows(sketch, ("attraction",)))):
            return None
        draft = sketch.draft.spliced(row.slot, 1, sketch.draft.stop_at(row.slot).replaced(minutes=30, start=0))
        return self._moved(draft, row.slot, _start(row), self._neighbours(sketch, row), self._is_brief)

    def _is_brief(self, place: Place) -> bool:
        return self._atlas.custom(place).shortest <= _BRIEF_VISIT

    def _take_out(self, sketch: Sketch) -> Draft | None:
        row = self._editor.pick(self._free_rows(sketch, ("attraction", "breakfast")))
        return self._editor.drop(sketch.draft, row.slot) if row else None

    def _shorten_journey(self, sketch: Sketch) -> Draft | None:
        weights = [row.figure("journey_minutes") ** 2 + 1 for row in sketch.rows]
        return self._editor.shorten_journey(sketch, self._rng.choices(sketch.rows, weights)[0])

    def _one_mode(self, sketch: Sketch) -> Draft | None:
        """One mode for every journey, or for one."""
        draft, mode = sketch.draft, self._editor.pick(self._editor.wishes.modes)
        slots = [journey.slot for journey in self._editor.journeys(draft)]
        if mode is None:
            return None
        for slot in self._rng.choice((slots, [self._rng.choice(slots)])):
            draft = self._editor.set_mode(draft, slot, mode)
        return draft

    def _draw_in(self, sketch: Sketch) -> Draft | None:
        """Move one stop close to a landmark of the goal, or to the stops beside it."""
        if not (row := self._editor.pick(self._free_rows(sketch, STOP_TYPES))):
            return None
        anchors = self._landmarks if self._landmarks and self._rng.random() < 0.5 else self._neighbours(sketch, row)
        return self._moved(sketch.draft, row.slot, _start(row), self._rng.choice((anchors, anchors[:1])))

    def _draw_in_all(self, sketch: Sketch) -> Draft:
        return self._gathered(sketch, sketch.draft, self._editor.pick(self._landmarks))

    def _resettle(self, sketch: Sketch) -> Draft | None:
        """Move the hotel, and with it every stop that no requirement holds in place."""
        draft = sketch.draft
        free = {row.slot for row in self._free_rows(sketch, STOP_TYPES)}
        kept = [row.name for row in sketch.rows if row.name and row.slot not in free]
        anchor = self._rng.choice(self._landmarks or [*kept, draft.outbound.destination, draft.inbound.origin])
        if night := self._editor.pick(self._free_rows(sketch, ("accommodation",))):
            draft = self._moved(draft, night.slot, _start(night), [anchor])
        return self._gathered(sketch, draft, anchor if self._landmarks else None)

    def _gathered(self, sketch: Sketch, draft: Draft, centre: str | None) -> Draft:
        """Each free visit and meal moved close to the centre or, with none, to the stop before it."""
        for row in self._free_rows(sketch, (*MEALS, "attraction")):
            draft = self._moved(draft, row.slot, _start(row), [centre or draft.place_before(row.slot)])
        return draft

    def _other_fare(self, sketch: Sketch) -> Draft | None:
        """One of the cheapest services, or any."""
        outbound = self._rng.random() < 0.5
        services = sorted(self._editor.services(sketch.draft, outbound=outbound), key=lambda row: row.price or 0)
        service = self._editor.pick(services[: self._rng.choice((*_SHORTLISTS, len(services)))])
        return self._editor.put_service(sketch.draft, service, outbound=outbound)

    def _other_rooms(self, sketch: Sketch) -> Draft:
        """Two to a room, or a bed for everyone."""
        draft = sketch.draft
        rooms = self._rng.choice((rooms_needed(draft.trip.people), None))
        for row in sketch.rows:
            if row.type == "accommodation":
                draft = self._editor.with_count(draft, row, "rooms", rooms)
        return draft

    def _reprice(self, types: Sequence[str], sketch: Sketch, *, dearer: bool) -> Draft | None:
        """One of the dearest or of the cheapest places, near by or in the whole city."""
        if not (row := self._editor.pick([row for row in sketch.rows if row.type in types])):
            return None
        kind, price = place_kind(row.type), row.activity["price"]
        places = self._rng.choice((self._atlas.near(kind, row.name), self._atlas.usable[kind]))
        ceiling = price * self._rng.choice((1.3, 2, 5, inf)) + 20 if price else inf  # a budget may allow a small step
        if dearer:
            ranked = sorted((one for one in places if price < one.price <= ceiling), key=lambda one: -one.price)
        else:
            ranked = sorted((one for one in places if one.price < price), key=lambda one: one.price)
        draft = self._with_best_of(sketch.draft, row.slot, _start(row), ranked)
        is_new_home = row.type == "accommodation" and self._rng.random() < 0.5
        return self._gathered(sketch, draft, None) if is_new_home else draft

    def _free_rows(self, sketch: Sketch, types: Sequence[str]) -> list[ActivityRow]:
        """The stops of these types, except those wanted by name, hotel breakfasts and the first famous sight."""
        famous = {sight.name for sight in self._atlas.famous}
        highlight = next((row for row in sketch.rows if row.name in famous), None)
        return [
            row
            for row in sketch.rows
            if row.type in types and row is not highlight and row.name not in self._editor.names
            if self._editor.place_of(sketch.draft.stop_at(row.slot))
        ]

    def _neighbours(self, sketch: Sketch, row: ActivityRow) -> list[str]:
        following = sketch.rows[sketch.rows.index(row) + 1]
        return [sketch.draft.place_before(row.slot), following.name or sketch.draft.inbound.origin]

    def _moved(
        self, draft: Draft, slot: Slot, start: int, anchors: Sequence[str], accept: Callable[[Place], bool] = bool
    ) -> Draft:
        """The draft with one stop at a place near all the anchors, at an everyday price. A wanted label stays."""
        stop = draft.stop_at(slot)
        old = self._editor.place_of(stop)
        label = old.label if old and old.label in self._editor.labels and self._rng.random() < 0.7 else None
        nearest = self._nearest(place_kind(stop.type), label, *anchors)
        dearest = max(DEAREST_PER_PERSON[stop.type], old.price if old else 0)
        return self._with_best_of(draft, slot, start, (one for one in nearest if one.price <= dearest and accept(one)))

    def _find_nearest(self, kind: PlaceKind, label: str | None, *anchors: str) -> list[Place]:
        atlas = self._atlas
        places = [one for one in atlas.usable[kind] if one.label == label] if label else atlas.near(kind, anchors[0])
        return sorted(places, key=lambda place: sum([atlas.km(anchor, place.name) for anchor in anchors]))

    def _with_best_of(self, draft: Draft, slot: Slot, start: int, ranked: Iterable[Place]) -> Draft:
        """The draft with one stop at one of the first places that suit it; unchanged if none does."""
        stop = draft.stop_at(slot)
        used = set() if is_night(stop) else {other.place for at, other in draft.stops() if at != slot}
        shortlist, length = [], self._rng.choice(_SHORTLISTS)
        for place in ranked:
            custom = self._atlas.custom(place)
            fits = custom.suits(stop.type, start, custom.shortest) and custom.shortest <= max(
                stop.minutes, _LONGEST_NEW_STOP
            )
            if fits and place.name not in used and self._editor.wishes.permits(stop.type, place):
                shortlist.append(place)
                if len(shortlist) == length:
                    break
        return self._editor.put_place(draft, slot, self._rng.choice(shortlist)) if shortlist else draft


def _start(row: ActivityRow) -> int:
    return to_minutes(row.activity["start_time"])
