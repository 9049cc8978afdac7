"""A local search for a draft that meets one list of requirements, and then for a better one."""

from collections.abc import Callable, Sequence
from random import Random

from tripforge.clock import to_minutes
from tripforge.evaluator.preferences import default_preferences
from tripforge.planner import Draft, ImpossibleTrip, Planner, Stop
from tripforge.planner.schedule import DayCache, Scheduler, arrival_day, realise
from tripforge.planner.services import CIVIL_HOUR, boarding_time, lands_at_night, nights_aboard
from tripforge.plans import MEALS
from tripforge.queries import Trip
from tripforge.requirements import measured
from tripforge.requirements.model import Leaf, Scope, Total
from tripforge.sandbox import Service
from tripforge.solver.fudging import shaved
from tripforge.solver.gaps import STAYS, gap, rows_of
from tripforge.solver.guesses import UnreadProgram
from tripforge.solver.steering.fitting import fitted, tidied
from tripforge.solver.steering.placing import Sketch
from tripforge.solver.steering.steerer import Steerer
from tripforge.solver.wishes import Wishes
from tripforge.solver.work import Work

Goal = Leaf | UnreadProgram

_STEPS_BEFORE_REWEIGHING = 12
_CACHED_DAYS = 4000
_MOST_VISITS_A_DAY = 5


def _depends_on_stops(leaf: Leaf) -> bool:
    return not (isinstance(leaf, Total) and leaf.is_of_trip)


class Search:
    """`leeway` names the liberties that it may take; with none, its plans are realistic."""

    def __init__(
        self,
        planner: Planner,
        trip: Trip,
        wishes: Wishes,
        unread: Sequence[UnreadProgram],
        leeway: frozenset[str],
        rng: Random,
        work: Work,
    ) -> None:
        self._planner, self._trip, self.leeway, self._rng, self._work = planner, trip, leeway, rng, work
        self._city = planner.sandbox.city(trip.target_city)
        self._wishes = wishes
        self._asked: list[Goal] = [*filter(_depends_on_stops, wishes.leaves), *unread]
        self._goals = self._asked
        self._lenient = "lenient" in leeway
        self._scheduler = Scheduler(self._city, lenient=self._lenient)
        self._services = self._usable(outbound=True), self._usable(outbound=False)
        self._steerer = Steerer(planner, trip, rng, self._wishes, self._services, leeway)
        self._known_days: DayCache = {}
        self._step_cost = 1 + trip.days // 6 + len(self._asked) // 40
        self._attempts = 0
        self.closest: tuple[float, Sketch] | None = None

    def attempt(self, patience: int, until: float, *, bare: bool) -> Sketch | None:
        """From a fresh start, pull at unmet goals until all are met or `patience` steps bring no progress.

        A goal that stays unmet weighs ever more, so that others give way to it.
        """
        self._work.spend(5)
        self._attempts += 1
        if not (sketch := self._start(bare=bare)):
            return None
        goals = self._goals = self._asked + self._full_days(sketch.draft)
        gaps, weights = self._gaps(sketch), [1.0] * len(goals)
        least, idle = float("inf"), 0
        while any(gaps) and idle < patience and self._work.spent < until and self._work.spend(self._step_cost):
            idle += 1
            unmet = [index for index, size in enumerate(gaps) if size]
            if idle % _STEPS_BEFORE_REWEIGHING == 0:
                weights[self._rng.choice(unmet)] *= 1.5
            if not (edited := self._sketch(self._pull(sketch, goals[self._rng.choice(unmet)]), sketch)):
                continue
            new_gaps = self._gaps(edited)
            worse = sum(weight * (new - old) for weight, new, old in zip(weights, new_gaps, gaps, strict=True))
            if worse <= 0.03 * self._rng.expovariate(1):
                sketch, gaps = edited, new_gaps
                if sum(gaps) < least - 0.01:
                    least, idle = sum(gaps), 0
                    if self.closest is None or least < self.closest[0]:
                        self.closest = least, sketch
        self.closest = self.closest or (sum(gaps), sketch)
        return None if any(gaps) else sketch

    def improvements(self, sketch: Sketch, steps: int, accept: Callable[[Sketch], bool] = bool) -> list[Sketch]:
        """Ever better plans by DAV, ATT and DDR that keep the goals met."""
        found, score, idle = [], sum(default_preferences(sketch.plan)), 0
        self._goals = self._asked + self._full_days(sketch.draft)
        for _ in range(steps):
            idle += 1
            if score >= 3 or idle > steps / 4 or not self._work.spend(self._step_cost):
                break
            edited = self._sketch(self._enrich(sketch), sketch)
            if not edited or (new_score := sum(default_preferences(edited.plan))) < score:
                continue
            if not any(self._gap(edited, goal) for goal in self._goals) and accept(edited):
                idle = 0 if new_score > score + 0.002 else idle
                sketch, score = edited, new_score
                found.append(sketch)
        return found

    def _gap(self, sketch: Sketch, goal: Goal) -> float:
        return goal.gap(sketch.plan) if isinstance(goal, UnreadProgram) else gap(self._wishes.city, sketch.rows, goal)

    def _gaps(self, sketch: Sketch) -> list[float]:
        return [self._gap(sketch, goal) for goal in self._goals]

    def _pull(self, sketch: Sketch, goal: Goal) -> Draft | None:
        if self._rng.random() < 0.06:
            return self._steerer.random_edit(sketch.draft)
        if isinstance(goal, UnreadProgram):
            unmet = [guess for guess in goal.guesses if gap(self._wishes.city, sketch.rows, guess)]
            if not unmet or self._rng.random() < 0.3:
                return self._enrich(sketch) if self._rng.random() < 0.4 else self._steerer.random_edit(sketch.draft)
            goal = self._rng.choice(unmet)
        return self._steerer.pull(sketch, goal)

    def _enrich(self, sketch: Sketch) -> Draft | None:
        """Add a meal or a visit where one is lacking, make time for more, or shorten a journey."""
        draft, rng, steerer = sketch.draft, self._rng, self._steerer
        visits = sum(row.type == "attraction" for row in sketch.rows)
        lacks = []
        for day in range(arrival_day(draft), len(draft.days)):
            types = [stop.type for stop in draft.days[day]]
            lacks += [(day, meal) for meal in MEALS if meal not in types]
            if visits < 4 * len(draft.days):
                lacks += [(day, "attraction")] * min(2, _MOST_VISITS_A_DAY - types.count("attraction"))
        chance = rng.random()
        if lacks and chance < 0.75:
            return steerer.fill(sketch, *rng.choice(lacks))
        if lacks and chance < 0.82:
            return steerer.more_time(draft, CIVIL_HOUR)
        weights = [measured("journey_minutes", row.activity) ** 2 for row in sketch.rows]
        return steerer.shorten_journey(sketch, rng.choices(sketch.rows, weights)[0]) if any(weights) else None

    def _sketch(self, draft: Draft | None, before: Sketch | None = None) -> Sketch | None:
        """The plan of an edited draft, whose older and lesser stops make way if need be."""
        if draft is None:
            return None
        if len(self._known_days) > _CACHED_DAYS:
            self._known_days.clear()
        draft = tidied(draft, self._scheduler)
        draft = self._steerer.rerouted(before.draft, draft) if before else draft
        if (plan := realise(draft, self._city, self._known_days)) is None:
            old = {stop.place for _, stop in before.draft.stops()} if before else None
            draft = fitted(
                draft,
                self._scheduler,
                lambda stop: self._steerer.matters(stop) or (old is not None and stop.place not in old),
                "taxi" if "taxi" in self._wishes.modes else None,
            )
            draft = draft and tidied(draft, self._scheduler)
            plan = draft and realise(draft, self._city, self._known_days)
        if not draft or not plan:
            return None
        plan = shaved(plan) if "shaving" in self.leeway else plan
        sketch = Sketch(draft, plan, rows_of(plan))
        return sketch if len(draft.days) == 1 or any(row.type == "accommodation" for row in sketch.rows) else None

    def _full_days(self, draft: Draft) -> list[Goal]:
        """A realistic plan has a visit and a main meal on each whole day in the city."""
        days = () if "thin_days" in self.leeway else range(arrival_day(draft) + 2, len(draft.days))
        kinds = frozenset(["attraction"]), frozenset(["lunch", "dinner"])
        return [Total("count", ">=", 1, Scope(types, day)) for day in days for types in kinds]

    def _usable(self, *, outbound: bool) -> list[Service]:
        trip, routable = self._trip, self._city.positions
        cities = (trip.start_city, trip.target_city) if outbound else (trip.target_city, trip.start_city)
        return [
            row
            for row in self._planner.timetable.bookable(*cities)
            if (row.destination if outbound else row.origin) in routable
            and self._wishes.permits_service(row, outbound=outbound)
            and (self._lenient or not outbound or nights_aboard(row) <= max(trip.days - 2, 0))
        ]

    def _start(self, *, bare: bool) -> Sketch | None:
        """The planner's own draft, or a bare one: two services and a hotel near something that matters."""
        if not bare:
            try:
                draft = self._planner.draft(self._trip, self._rng)
            except ImpossibleTrip:
                self._work.spend(50)
            else:
                outbounds, inbounds = self._services
                is_usable = draft.outbound in outbounds and draft.inbound in inbounds
                if is_usable and self._wishes.permits_modes(draft.outbound.mode, draft.inbound.mode):
                    return self._sketch(draft._replace(lenient=self._lenient))
        if not (pair := self._pair()):
            return None
        empty = Draft(self._trip, *pair, ((),) * self._trip.days, "taxi", lenient=self._lenient)
        if self._trip.days == 1:
            return self._sketch(
                empty._replace(last_mode=self._steerer.mode_between(pair[0].destination, pair[1].origin))
            )
        night = Stop("accommodation", "", 0, "walk")
        hotel = self._steerer.find_anywhere(empty, night, self._anchor(*pair), bool)
        if hotel is None:
            return None
        draft = empty._replace(days=((night._replace(place=hotel.name),),) * (self._trip.days - 1) + ((),))
        return self._sketch(self._steerer.rerouted(empty, draft))

    def _anchor(self, outbound: Service, inbound: Service) -> str:
        atlas = self._steerer.atlas
        named = [name for name in self._steerer.names if name in atlas.points]
        sights = self._rng.sample(atlas.usable["attraction"], min(8, len(atlas.usable["attraction"])))
        central = [min((sight.name for sight in sights), key=atlas.km_from_centre, default=inbound.origin)]
        limited = len(self._wishes.modes) < 3 or any("journey" in total.measure for total in self._wishes.totals)
        stations = [outbound.destination, inbound.origin] if limited or self._attempts > 1 else []
        return self._rng.choice(central + named[:3] + stations)

    def _pair(self) -> tuple[Service, Service] | None:
        """Two services that leave time in the city. Under a budget, or after a failure, fares and luck count too."""
        rng, budgets = self._rng, {total.measure for total in self._wishes.totals if total.scope != STAYS}
        thrift = rng.choice((0.5, 3, 30)) if budgets & {"cost", "total_cost"} and self._attempts > 1 else 0.2
        luck = rng.choice((30, 300, 1500)) if self._attempts > 1 else 30

        def burden(row: Service, lost_minutes: int) -> float:
            return lost_minutes + 600 * (row.departs < CIVIL_HOUR) + thrift * (row.price or 0) + luck * rng.random()

        def lost_on_arrival(row: Service) -> int:
            return max(to_minutes(row.arrives), 480) + 900 * (nights_aboard(row) + lands_at_night(row))

        outbounds = sorted(self._services[0], key=lambda row: burden(row, lost_on_arrival(row)))
        inbounds = sorted(self._services[1], key=lambda row: burden(row, -min(boarding_time(row), 1260)))
        pairs = (
            (outbound, inbound)
            for outbound in outbounds
            for inbound in inbounds
            if self._trip.days > 1 or outbound.arrives <= inbound.departs
            if self._wishes.permits_modes(outbound.mode, inbound.mode)
        )
        return next(pairs, None)
