"""A local search for a draft that meets one list of requirements, and then for a better one."""

from collections.abc import Callable, Sequence
from math import ceil
from random import Random

from tripforge.evaluator.preferences import default_preferences
from tripforge.planner import Draft, Planner
from tripforge.planner.gaps import ActivityRow, gap, rows_of_day
from tripforge.planner.schedule import DayCache, Scheduler, realise
from tripforge.plans import Activity, Plan
from tripforge.queries import Trip
from tripforge.requirements.model import Every, Leaf, Total
from tripforge.solver.comfort import Discomfort, discomforts
from tripforge.solver.days import LivedDays
from tripforge.solver.fudging import shaved
from tripforge.solver.guesses import UnreadProgram
from tripforge.solver.starting import Starter, usable_services
from tripforge.solver.steering.fitting import fitted, tidied
from tripforge.solver.steering.placing import Sketch
from tripforge.solver.steering.polishing import Polisher
from tripforge.solver.wishes import Wishes
from tripforge.solver.work import Work

Goal = Leaf | UnreadProgram | LivedDays

_FULL_MARKS = 3  # DAV, ATT and DDR
_DISCOMFORT = 0.4  # the marks that one costs: more than any visit or meal brings
_IDLE_HOUR = 0.1  # and each hour of a long idle spell besides
_EDITS_TO_STEER = 3  # at most, for one goal
_STEPS_BEFORE_REWEIGHING = 12
_CACHED_DAYS = 4000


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
        self.leeway, self._rng, self._work, self._wishes = leeway, rng, work, wishes
        self._city = planner.sandbox.city(trip.target_city)
        self._goals: list[Goal] = [*filter(_depends_on_stops, wishes.leaves), *unread]
        if "thin_days" not in leeway:
            self._goals.append(LivedDays())
        self._lenient = "lenient" in leeway
        self._scheduler = Scheduler(self._city, lenient=self._lenient)
        services = usable_services(planner, trip, wishes, lenient=self._lenient)
        self.editor = Polisher(planner, trip, rng, wishes, services, leeway)
        self._starter = Starter(planner, trip, self.editor, services, rng)
        self._known_days: DayCache = {}
        self._known_rows: dict[int, tuple[list[Activity], list[ActivityRow]]] = {}  # the latest of each day
        self.step_cost = 1 + trip.days // 6 + len(self._goals) // 40
        self.closest: tuple[float, Sketch] | None = None
        self.has_searched = False  # beyond steering its first plan

    def attempt(self, lap: int, until: float) -> Sketch | None:
        """A plan that meets every goal, from a fresh start. Later laps have more patience and fewer scruples."""
        self._work.spend(5)
        self.has_searched |= lap > 0
        self.editor.may_hurry = lap > 1
        sketch = self.sketch(self._start(lap))
        return sketch and self._descend(self._steered(sketch), min(30 + 15 * lap, 150), until)

    def improvements(self, sketch: Sketch, steps: int, accept: Callable[[Sketch], bool] = bool) -> list[Sketch]:
        """Plans with ever better marks that keep the goals met."""
        found, idle = [], 0
        self.editor.may_hurry = False
        marks, troubles = self.marks(sketch)
        for _ in range(steps):
            idle += 1
            if marks >= _FULL_MARKS or idle > steps / 4 or not self._work.spend(self.step_cost):
                break
            if troubles and self._rng.random() < 0.7:
                edited = self.sketch(self.editor.ease(sketch, self._rng.choice(troubles)), sketch)
            else:
                edited = self.sketch(self.editor.enrich(sketch), sketch)
            if not edited:
                continue
            new_marks, new_troubles = self.marks(edited)
            if new_marks >= marks and not any(self._gap(edited, goal) for goal in self._goals) and accept(edited):
                idle = 0 if new_marks > marks + 0.002 else idle
                sketch, marks, troubles = edited, new_marks, new_troubles
                found.append(sketch)
        return found

    def marks(self, sketch: Sketch) -> tuple[float, list[Discomfort]]:
        """The benchmark's preference scores less what a traveller would dislike, and a list of that."""
        troubles = discomforts(self.editor.atlas, sketch.draft, sketch.rows)
        lost = sum(_DISCOMFORT + _IDLE_HOUR * trouble.minutes / 60 for trouble in troubles)
        return sum(default_preferences(sketch.plan)) - lost, troubles

    def shortfall(self, sketch: Sketch) -> float:
        """How far a plan is from meeting every goal; 0 if it does."""
        return sum(self._gaps(sketch))

    def pull_at_unmet(self, sketch: Sketch) -> Draft | None:
        """One step towards one of the goals that a plan does not meet."""
        return self._pull(sketch, self._rng.choice([goal for goal in self._goals if self._gap(sketch, goal)]))

    def _start(self, lap: int) -> Draft | None:
        """The planner's trip first. A bare one is easier to bend to tight requirements, so most laps take that."""
        if lap % 3 == 0 and (draft := self._starter.planned(frugal=lap % 2 == 1)):
            return draft.replaced(lenient=self._lenient)
        unhurried = not self._lenient and lap % 3 != 2
        return self._starter.bare(lenient=self._lenient, unhurried=unhurried, after_failure=lap > 1)

    def _steered(self, sketch: Sketch) -> Sketch:
        """One pass over the goals, with an edit for each change that a goal needs. Nothing is weighed or undone."""
        for goal in self._goals:
            for _ in range(min(ceil(self._gap(sketch, goal)), _EDITS_TO_STEER)):
                self._work.spend(self.step_cost)
                sketch = self.sketch(self._pull(sketch, goal), sketch) or sketch
                if not self._gap(sketch, goal):
                    break
        return sketch

    def _descend(self, sketch: Sketch, patience: int, until: float) -> Sketch | None:
        """Pull at unmet goals until all are met or `patience` steps bring no progress.

        A goal that stays unmet weighs ever more, so that others give way to it.
        """
        rng, work = self._rng, self._work
        gaps, weights = self._gaps(sketch), [1.0] * len(self._goals)
        least, idle = float("inf"), 0
        while any(gaps) and idle < patience and work.spent < until and work.spend(self.step_cost):
            self.has_searched = True
            idle += 1
            unmet = [index for index, size in enumerate(gaps) if size]
            if idle % _STEPS_BEFORE_REWEIGHING == 0:
                weights[rng.choice(unmet)] *= 1.5
            if rng.random() < 0.06:
                draft = self.editor.random_edit(sketch.draft)
            else:
                draft = self._pull(sketch, self._goals[rng.choice(unmet)])
            if not (edited := self.sketch(draft, sketch)):
                continue
            new_gaps = self._gaps_after_edit(edited, sketch, gaps)
            worse = sum(weight * (new - old) for weight, new, old in zip(weights, new_gaps, gaps, strict=True))
            if worse <= 0.03 * rng.expovariate(1):
                sketch, gaps = edited, new_gaps
                if sum(gaps) < least - 0.01:
                    least, idle = sum(gaps), 0
                    if self.closest is None or least < self.closest[0]:
                        self.closest = least, sketch
        self.closest = self.closest or (sum(gaps), sketch)
        return None if any(gaps) else sketch

    def _gap(self, sketch: Sketch, goal: Goal) -> float:
        if isinstance(goal, UnreadProgram):
            return goal.gap(sketch.plan)
        if isinstance(goal, LivedDays):
            return len(goal.unmet(sketch.draft))
        return gap(self._wishes.city, sketch.rows, goal)

    def _gaps(self, sketch: Sketch) -> list[float]:
        return [self._gap(sketch, goal) for goal in self._goals]

    def _gaps_after_edit(self, edited: Sketch, before: Sketch, gaps: Sequence[float]) -> list[float]:
        """A rule that every activity kept can be broken only by a new one."""
        old = {id(row.activity): row.slot[0] for row in before.rows}
        new_rows = [row for row in edited.rows if old.get(id(row.activity)) != row.slot[0]]
        return [
            gap(self._wishes.city, new_rows, goal) if isinstance(goal, Every) and not size else self._gap(edited, goal)
            for goal, size in zip(self._goals, gaps, strict=True)
        ]

    def _rows(self, plan: Plan) -> list[ActivityRow]:
        rows = []
        for day, entry in enumerate(plan["itinerary"]):
            activities = entry["activities"]
            if day not in self._known_rows or self._known_rows[day][0] is not activities:
                self._known_rows[day] = activities, rows_of_day(day, activities)
            rows += self._known_rows[day][1]
        return rows

    def _pull(self, sketch: Sketch, goal: Goal) -> Draft | None:
        editor, rng = self.editor, self._rng
        if isinstance(goal, LivedDays):
            goal = rng.choice(goal.unmet(sketch.draft))
        elif isinstance(goal, UnreadProgram):
            unmet = [guess for guess in goal.guesses if gap(self._wishes.city, sketch.rows, guess)]
            if not unmet or rng.random() < 0.3:
                return editor.enrich(sketch) if rng.random() < 0.4 else editor.random_edit(sketch.draft)
            goal = rng.choice(unmet)
        return editor.pull(sketch, goal)

    def sketch(self, draft: Draft | None, before: Sketch | None = None) -> Sketch | None:
        """The plan of an edited draft, whose older and lesser stops make way if need be."""
        if draft is None:
            return None
        if len(self._known_days) > _CACHED_DAYS:
            self._known_days.clear()
        draft = tidied(draft, self._scheduler)
        draft = self.editor.rerouted(before.draft, draft) if before else draft
        if (plan := realise(draft, self._city, self._known_days)) is None:
            old = before.draft.places if before else None
            draft = fitted(
                draft,
                draft.days_unlike(before.draft) if before else range(len(draft.days)),
                self._scheduler,
                lambda stop: self.editor.matters(stop) or (old is not None and stop.place not in old),
                self.editor.briefest,
                "taxi" if "taxi" in self._wishes.modes else None,
            )
            draft = draft and tidied(draft, self._scheduler)
            plan = realise(draft, self._city, self._known_days) if draft else None
        if not draft or not plan:
            return None
        plan = shaved(plan) if "shaving" in self.leeway else plan
        sketch = Sketch(draft, plan, self._rows(plan))
        return sketch if len(draft.days) == 1 or any(row.type == "accommodation" for row in sketch.rows) else None
