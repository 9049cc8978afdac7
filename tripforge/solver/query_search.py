"""The searches for one query: for a realistic plan, then for one that takes liberties, then for a better one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

from tripforge.dsl import compile_program
from tripforge.evaluator import Evaluator, Verdict
from tripforge.evaluator.goals import Goal
from tripforge.hashing import keyed_random
from tripforge.planner import Planner
from tripforge.planner.draft import draft_of
from tripforge.planner.gaps import STAYS
from tripforge.plans import INTERCITY, Plan
from tripforge.queries import Query, Trip
from tripforge.requirements import is_understood, preconditions, read_program
from tripforge.requirements.model import AllOf, Condition, Every, Leaf, Scope, Total
from tripforge.solver.branching import MOST_OPEN, OpenBranches, branches
from tripforge.solver.fudging import misspelt, with_late_deadlines
from tripforge.solver.guesses import UnreadProgram
from tripforge.solver.optimising import Optimiser
from tripforge.solver.proofs import Prover
from tripforge.solver.search import Search
from tripforge.solver.solution import Solution, Status
from tripforge.solver.steering.placing import Sketch
from tripforge.solver.wishes import Wishes
from tripforge.solver.work import Work

LONGEST_TRIP = 60

# The liberties that a search may take, mildest first, each with its share of the work. A rung adds to those before.
_RUNGS = (
    (("thin_days",), 0.04),
    (("lenient",), 0.06),
    (("few_rooms",), 0.04),
    (("no_hotel",), 0.03),
    (("few_cars", "few_tickets"), 0.03),
    (("no_counts",), 0.04),
    (("other_days",), 0.04),
    (("odd_clocks",), 0.03),
    (("shaving",), 0.1),
)
_REALISTIC_SHARE = 0.5
_RETREAT_SHARE = 0.02
_SHORTEST_RUNG = 15  # steps; with fewer a rung is not tried
_BARE_LAP = 1  # the first that starts from a bare trip
_SHORTEST_RETREAT = 200  # steps
_POLISH_SHARE = 0.012  # for each day of the trip, up to a week
_RIVALS_SHARE = 0.06  # for fresh starts that may end in a better plan
_GOAL_SHARE = 0.025  # for a query's own goal, for each day of the trip, up to a week
_GOOD_MARKS = 2.7  # of 3; a plan that has them needs no rival


class _Found(NamedTuple):
    plan: Plan
    verdict: Verdict
    search: Search
    sketch: Sketch
    leaves: Sequence[Leaf]

    @property
    def loopholes(self) -> set[str]:
        """What it takes liberties with. To hold only as written is then a consequence, and not one more."""
        codes = {reason.code for reason in self.verdict.realism}
        return codes - {"only_as_written"} or codes

    @property
    def marks(self) -> float:
        return self.search.marks(self.sketch)[0]


class _Turn(NamedTuple):
    lap: int
    leaves: Sequence[Leaf]
    search: Search
    starts: int  # how many searches take turns so far


class QuerySearch:
    """The searches for one query."""

    def __init__(
        self, planner: Planner, evaluator: Evaluator, query: Query, seed: int, work: Work, *, is_solvable: bool
    ) -> None:
        self._planner, self._evaluator, self._sandbox = planner, evaluator, planner.sandbox
        self._query, self._work = query, work
        self._city = self._sandbox.city(query.trip.target_city)
        # Neither the uid nor the language shapes the search, so a query keeps its level when it is renamed.
        route = self._sandbox.city(query.trip.start_city).names.slug, self._city.names.slug
        self._rng = keyed_random("solve", seed, route, query.trip.days, query.trip.people, len(query.programs))
        self._searched = False
        self._goal = Goal.of(query.record)
        self._unread = {
            source: UnreadProgram(source, self._sandbox, self._city, work)
            for source in query.programs
            if not is_understood(read_program(source))
        }
        self._closest: tuple[float, Plan] | None = None
        self._named_city = self._city
        self._facts: list[str] = []
        parts = (part for source in query.programs for part in (read_program(source), *preconditions(source)))
        prover = Prover(self._sandbox, query)
        every = branches(AllOf(tuple(parts)), 4 * MOST_OPEN, self._rng)
        self._choices = OpenBranches(every) if is_solvable and len(every) == 1 else self._open_branches(prover, every)
        self._needs_loophole = not is_solvable and self._is_beyond_paying(prover)

    def _is_beyond_paying(self, prover: Prover) -> bool:
        """Whether no party that pays its way can meet the query. It then gets only a short realistic search."""
        unpaid = []
        for leaves in self._choices:
            if not (facts := prover.refute([*leaves, *_paying(self._query.trip)], self._city)):
                return False
            unpaid += facts
        if not self._facts:
            self._facts.append(f"with a ticket for everyone and a room at every stay, {unpaid[0]}")
        return True

    def run(self, *, improve: bool, realistic: bool) -> Solution:
        share = _RETREAT_SHARE if self._needs_loophole else _REALISTIC_SHARE
        found = self._search(frozenset(), share) or (None if realistic else self._climb())
        return self._solution(self._optimised(self._best_of_rivals(found)) if found and improve else found)

    def run_from(self, plan: Plan) -> Solution:
        for leaves in self._choices:
            search = self._new_search(leaves, self._query.trip, frozenset())
            sketch = search.sketch(draft_of(plan, self._sandbox))
            if sketch and not search.shortfall(sketch) and (found := self._judged(search, sketch, leaves)):
                return self._solution(self._optimised(self._improved(found)))
        return self._solution(None)

    def _solution(self, found: _Found | None) -> Solution:
        plan = found.plan if found else self._closest[1] if self._closest else None
        verdict = found.verdict if found else self._evaluator.judge(self._query, plan or {})
        for source, outcome in zip(self._query.programs, verdict.outcomes, strict=True):
            if plan and outcome == "error":
                error = compile_program(source).run(plan, self._sandbox).reason
                self._facts.append(f"a program raises on the best plan ({error!r})")
        if self._query.trip.days > LONGEST_TRIP:
            self._facts.append(f"trips of more than {LONGEST_TRIP} days are not searched")
        status: Status = "solved" if verdict.valid else "unknown"
        return Solution(
            self._query.uid,
            "unchecked" if self._query.lacks_programs else status,
            plan,
            tuple(sorted({reason.code for reason in verdict.realism})),
            None if self._query.lacks_programs else verdict.preference,
            misses=tuple(index for index, holds in enumerate(verdict.hard) if plan and not holds),
            facts=tuple(self._facts),
            timed_out=self._work.timed_out,
            searched=self._searched,
            faulty=bool(plan) and any(reason.code == "faulty_program" for reason in verdict.reasons),
            preference_py=verdict.preference_py,
            goal_fault=self._goal_fault(found.plan) if found else "",
        )

    def _goal_fault(self, plan: Plan) -> str:
        if not (goal := self._goal):
            return ""
        is_scored = goal.measure(plan, self._sandbox) is not None
        return goal.fault or ("" if is_scored else f"it gave {goal.variable!r:.60} no value on any plan that was tried")

    def _open_branches(self, prover: Prover, every: list[list[Leaf]]) -> OpenBranches:
        """Of the ways to choose one side of each "either", those that are not proved impossible."""
        for city in prover.nameable_cities():
            if open_ones := OpenBranches(every, partial(prover.refute, named_city=city)):
                if city is not self._city:
                    self._facts += [*prover.refute(every[0], self._city), f"the plan must name {city.name} as its city"]
                self._named_city = city
                return open_ones
        self._facts += (f"for an ordinary plan, {fact}" for fact in prover.refute(every[0], self._city))
        return OpenBranches([[]])

    def _climb(self) -> _Found | None:
        """Take liberties rung by rung until a plan is found, then give back those that it can do without."""
        leeway: frozenset[str] = frozenset()
        retreat = max(_RETREAT_SHARE, _SHORTEST_RETREAT / self._work.steps)
        for top, (liberties, share) in enumerate(_RUNGS):
            leeway = leeway.union(liberties)
            if share * self._work.steps >= _SHORTEST_RUNG and (found := self._search(leeway, share, _BARE_LAP)):
                for lower, _ in _RUNGS[:top][::-1]:
                    milder = len(found.loopholes) > 1 and self._search(leeway.difference(lower), retreat, _BARE_LAP)
                    if milder and len(milder.loopholes) <= len(found.loopholes):
                        found, leeway = milder, leeway.difference(lower)
                return found
        return None

    def _search(self, leeway: frozenset[str], share: float, first_lap: int = 0) -> _Found | None:
        """Try each choice of branches in turn, with more patience each lap, for this share of the work."""
        work = self._work
        until = work.spent + share * work.steps
        valid: list[_Found] = []
        for attempt, (lap, leaves, search, starts) in enumerate(self._laps(leeway)):
            # A valid plan may still be unrealistic: the query may call for that, or the attempt was unlucky.
            if work.spent >= until or work.timed_out or len(valid) > 3 * starts:
                break
            sketch = search.attempt(first_lap + lap, until)
            self._searched |= attempt > 0 or search.has_searched
            if search.closest and not leeway and (not self._closest or search.closest[0] < self._closest[0]):
                self._closest = search.closest[0], search.closest[1].plan
            if sketch and (found := self._judged(search, sketch, leaves)):
                valid.append(found)
                if len(found.loopholes) <= bool(leeway):
                    break
        return min(valid, key=lambda found: len(found.loopholes), default=None)

    def _laps(self, leeway: frozenset[str]) -> Iterator[_Turn]:
        """A search for each branch and trip, round and round."""
        searches: list[tuple[list[Leaf], Search]] = []
        for leaves in self._choices:
            for trip in self._trips(leaves, leeway):
                searches.append((leaves, self._new_search(leaves, trip, leeway)))
                yield _Turn(0, *searches[-1], len(searches))
        if searches:
            for lap in count(1):
                yield from (_Turn(lap, leaves, search, len(searches)) for leaves, search in searches)

    def _new_search(self, leaves: Sequence[Leaf], trip: Trip, leeway: frozenset[str]) -> Search:
        goals = [Total("days", "==", trip.days), *leaves]
        goals = list(map(with_late_deadlines, goals)) if "odd_clocks" in leeway else goals
        wishes, unread = Wishes(self._named_city, goals), list(self._unread.values())
        return Search(self._planner, trip, wishes, unread, leeway, self._rng, self._work)

    def _best_of_rivals(self, found: _Found) -> _Found:
        """Improve a plan. While it is short of good marks, try other starts and branches too."""
        until = self._work.spent + _RIVALS_SHARE * self._work.steps
        best = self._improved(found)
        while best.marks < _GOOD_MARKS and self._work.spent < until and not self._work.timed_out:
            self._choices.rotate()
            if not (rival := self._search(found.search.leeway, _RETREAT_SHARE, self._rng.choice((0, _BARE_LAP)))):
                break
            if rival.loopholes <= best.loopholes:
                best = min(best, self._improved(rival), key=lambda one: (len(one.loopholes), -one.marks))
        return best

    def _improved(self, found: _Found) -> _Found:
        """The best of its improvements that needs no further loophole."""
        steps = int(_POLISH_SHARE * self._work.steps * min(len(found.sketch.draft.days), 7))

        def no_worse(sketch: Sketch) -> bool:
            better = self._judged(found.search, sketch, found.leaves)
            return better is not None and better.loopholes <= found.loopholes

        # Edits without leeway seldom leave a plan unrealistic, so judging the last few is enough.
        sketches = found.search.improvements(found.sketch, steps, no_worse if found.search.leeway else bool)
        return self._last_sound(found, sketches)

    def _optimised(self, found: _Found) -> _Found:
        """The best plan for the query's own goal, if it has one, that the optimiser reaches from this one."""
        if not self._goal or self._goal.fault:
            return found
        steps = int(_GOAL_SHARE * self._work.steps * min(len(found.sketch.draft.days), 7))
        optimiser = Optimiser(found.search, self._goal, self._sandbox, self._rng, self._work)
        return self._last_sound(found, optimiser.improvements(found.sketch, steps))

    def _last_sound(self, found: _Found, sketches: Sequence[Sketch]) -> _Found:
        """The last of a plan's successors that is valid and needs no further loophole."""
        judged = (self._judged(found.search, sketch, found.leaves) for sketch in sketches[::-1])
        return next((better for better in judged if better and better.loopholes <= found.loopholes), found)

    def _judged(self, search: Search, sketch: Sketch, leaves: Sequence[Leaf]) -> _Found | None:
        trip = self._query.trip
        people = next(_whole_numbers(leaves, "people", trip.people), trip.people)
        plan = sketch.plan | {"people_number": people, "target_city": self._named_city.name}
        plan = misspelt(plan, leaves) if "odd_clocks" in search.leeway else plan
        verdict = self._evaluator.judge(self._query, plan)
        self._work.spend(3)
        return _Found(plan, verdict, search, sketch, leaves) if verdict.valid else None

    def _trips(self, leaves: Sequence[Leaf], leeway: frozenset[str]) -> list[Trip]:
        """The query's trip, unless its programs or the leeway call for another number of days."""
        trip = self._query.trip
        lengths = list(_whole_numbers(leaves, "days", trip.days))
        if "other_days" in leeway:
            lengths = lengths[:3] + [days for days in (1, 7) if days in lengths[3:]]
        else:
            lengths = lengths[:1] if leeway or lengths[:1] == [trip.days] else []
        return [replace(trip, days=days) for days in lengths if max(days, trip.days) <= LONGEST_TRIP]


def _paying(trip: Trip) -> list[Leaf]:
    """What every realistic plan pays for."""
    return [
        Every(Scope(frozenset(["attraction", *INTERCITY])), Condition("tickets", ">=", trip.people)),
        Every(Scope(mode="metro"), Condition("metro_tickets", ">=", 1)),
        Every(Scope(mode="taxi"), Condition("cars", ">=", 1)),
        Every(STAYS, Condition("rooms", ">=", 1)),
    ]


def _whole_numbers(leaves: Sequence[Leaf], measure: str, wanted: int) -> Iterator[int]:
    """The numbers of days or people that the leaves allow, nearest to the query's first."""
    totals = [leaf for leaf in leaves if isinstance(leaf, Total) and leaf.measure == measure]
    named = [int(total.value) + step for total in totals if 2 <= total.value < 1e6 for step in (-1, 0, 1)]
    for number in sorted({wanted, *named, *range(1, 9)}, key=lambda number: (abs(number - wanted), number)):
        if all(total.accepts(number) for total in totals):
            yield number
