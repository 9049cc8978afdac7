"""Edits that make a plan which meets its requirements a better trip."""

from typing import assert_never

from tripforge.clock import to_minutes
from tripforge.planner.draft import Draft, place_kind
from tripforge.planner.gaps import STAYS, ActivityRow
from tripforge.planner.schedule import arrival_day
from tripforge.planner.services import CIVIL_HOUR, same_day
from tripforge.plans import INTERCITY, MEALS
from tripforge.requirements import ACTIVITY_TYPES
from tripforge.requirements.model import Scope
from tripforge.solver.comfort import Discomfort
from tripforge.solver.steering.fitting import is_night
from tripforge.solver.steering.placing import Sketch
from tripforge.solver.steering.steerer import Steerer
from tripforge.solver.wishes import Demand
from tripforge.travel_rules import MEAL_WINDOWS

_VISITS_FOR_FULL_MARKS = 4  # a day, on average
_MOST_VISITS_A_DAY = 5


class Polisher(Steerer):
    def enrich(self, sketch: Sketch) -> Draft | None:
        """Add a meal or a visit where one is lacking, make time for more, or shorten a journey."""
        draft, rng = sketch.draft, self.rng
        visits = sum(row.type == "attraction" for row in sketch.rows)
        lacks = []
        for day in range(arrival_day(draft), len(draft.days)):
            types = [stop.type for stop in draft.days[day]]
            lacks += [(day, meal) for meal in MEALS if meal not in types]
            if visits < _VISITS_FOR_FULL_MARKS * len(draft.days):
                lacks += [(day, "attraction")] * min(2, _MOST_VISITS_A_DAY - types.count("attraction"))
        chance = rng.random()
        if lacks and chance < 0.75:
            return self.fill(sketch, *rng.choice(lacks))
        if lacks and chance < 0.85:
            return self.more_time(draft, CIVIL_HOUR)
        weights = [row.figure("journey_minutes") ** 2 for row in sketch.rows]
        return self.shorten_journey(sketch, rng.choices(sketch.rows, weights)[0]) if any(weights) else None

    def ease(self, sketch: Sketch, discomfort: Discomfort) -> Draft | None:
        """One random step towards being rid of a discomfort."""
        draft, row = sketch.draft, discomfort.row
        match discomfort.trouble:
            case "idle":
                return self._occupy(sketch, row, discomfort.minutes)
            case "length" if self.rng.random() < 0.7 and (place := self.place_of(draft.stop_at(row.slot))):
                return self.put_place(draft, row.slot, place)
            case "length" | "unsuited" | "far_last_day":
                return self._place_again(sketch, row)
            case "hotel_change":
                stays = self.slots(draft, STAYS)
                return self.put_hotel(draft, range(len(draft.days)), draft.stop_at(self.rng.choice(stays)).place)
            case "hurried":
                return draft.replaced(unhurried=True)
            case "overnight":
                return self.swap_service(draft, outbound=row is sketch.rows[0], accept=same_day)
            case "nothing_famous":
                names = tuple(sight.name for sight in self.atlas.famous if self.wishes.permits("attraction", sight))
                return self.bring(sketch, Demand(Scope(ACTIVITY_TYPES["attraction"]), names=names)) if names else None
            case _:
                assert_never(discomfort.trouble)

    def _place_again(self, sketch: Sketch, row: ActivityRow) -> Draft | None:
        """Find another time for a stop that is wanted, and another place for one that is not."""
        if self.matters(sketch.draft.stop_at(row.slot)) and self.rng.random() < 0.7:
            return self.bring(sketch, Demand(Scope(ACTIVITY_TYPES[place_kind(row.type)]), names=(row.name,)))
        return self.take_out(sketch, row)

    def _occupy(self, sketch: Sketch, row: ActivityRow, idle: int) -> Draft | None:
        """Use up some of the idle minutes before an activity."""
        draft, rng = sketch.draft, self.rng
        before = sketch.rows[sketch.rows.index(row) - 1]
        chance = rng.random()
        if chance < 0.3 and before.day == row.day and before.type not in INTERCITY:
            return self._linger(draft, before, idle)
        if chance < 0.45 and row.type not in INTERCITY and not is_night(stop := draft.stop_at(row.slot)):
            return draft.spliced(row.slot, 1, stop.replaced(start=0))
        if chance < 0.55 and row.type in INTERCITY:
            return self.swap_service(draft, outbound=False, accept=lambda one: one.departs < draft.inbound.departs)
        if chance < 0.55 and before.type in INTERCITY:
            return self.swap_service(draft, outbound=True, accept=lambda one: one.arrives > draft.outbound.arrives)
        until = to_minutes(row.activity["start_time"])
        meals = [meal for meal, (opens, closes) in MEAL_WINDOWS.items() if opens < until and until - idle < closes]
        return self.fill(sketch, row.day, rng.choice(["attraction", "attraction", *meals]), at_index=row.slot[1])

    def _linger(self, draft: Draft, row: ActivityRow, idle: int) -> Draft | None:
        """Stay longer at a stop if it is worth it, and otherwise go there later."""
        stop = draft.stop_at(row.slot)
        place = self.place_of(stop)
        if place and (spare := self.atlas.custom(place).longest - stop.minutes) > 0:
            return self.retime(draft, row.slot, longer=min(spare, idle - 30) // 5 * 5)
        start = to_minutes(row.activity["start_time"]) + self.rng.choice((30, 45, 60, 90))
        return draft.spliced(row.slot, 1, stop.replaced(start=start, latest=None))
