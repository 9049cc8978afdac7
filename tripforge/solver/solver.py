"""Solving one query: look for a proof that it is impossible, then for a realistic plan, then for any plan."""

from collections.abc import Iterator, Sequence
from itertools import count
from random import Random

from tripforge.errors import InputError
from tripforge.evaluator import Evaluator, Verdict
from tripforge.hashing import keyed_random
from tripforge.planner import Planner
from tripforge.planner.gaps import passes
from tripforge.plans import Plan
from tripforge.queries import Query, Trip
from tripforge.requirements import is_understood, preconditions, read_program
from tripforge.requirements.model import AllOf, Members, Requirement, Total
from tripforge.sandbox import Sandbox
from tripforge.solver.guesses import Riddle
from tripforge.solver.proofs import Prover, branches
from tripforge.solver.search import Goal, Search
from tripforge.solver.solution import Solution
from tripforge.solver.work import Work

DEFAULT_TIME_LIMIT = 5.0
LONGEST_TRIP = 60

# The liberties that a search may take, mildest first. Each rung adds to those before it.
_RUNGS = (
    ("thin_days",),
    ("lenient",),
    ("few_rooms",),
    ("no_hotel",),
    ("few_cars", "few_tickets"),
    ("no_counts",),
    ("other_days",),
)
_REALISTIC_SHARE = 0.6
_RUNG_SHARE = 0.04
_POLISH_SHARE = 0.008  # for each day of the trip
_MOST_BRANCHES = 24


class Solver:
    """Solves queries on one sandbox. Make one and reuse it; a solution depends on the query and the settings alone."""

    def __init__(self, sandbox: Sandbox, *, time_limit: float = DEFAULT_TIME_LIMIT, seed: int = 0) -> None:
        if not 0 < time_limit <= 86_400:
            raise InputError(f"--time-limit is {time_limit}. Give the seconds for one query, above 0 and up to 86400.")
        self.sandbox, self.time_limit, self.seed = sandbox, time_limit, seed
        self.planner, self.evaluator = Planner(sandbox), Evaluator(sandbox)

    def __getstate__(self) -> tuple[Sandbox, float, int]:
        return self.sandbox, self.time_limit, self.seed

    def __setstate__(self, state: tuple[Sandbox, float, int]) -> None:
        Solver.__init__(self, state[0], time_limit=state[1], seed=state[2])

    def solve(self, query: Query) -> Solution:
        """Raises InputError only if the query is in another language than the sandbox, or the sandbox is broken."""
        self.evaluator.commonsense(query.trip, {})  # refuses the other language
        prover = Prover(self.sandbox, query)
        if proof := prover.proof():
            return Solution(query.uid, "impossible", conflict=proof.conflict, facts=proof.facts)
        return _Attempt(self, query, prover).run()


class _Attempt:
    def __init__(self, solver: Solver, query: Query, prover: Prover) -> None:
        self._solver, self._query, self._prover = solver, query, prover
        self._work = Work(solver.time_limit)
        self._rng: Random = keyed_random("solve", solver.seed, query.uid)
        self._city = solver.sandbox.city(query.trip.target_city)
        self._riddles = [self._riddle(source) for source in query.programs if not is_understood(read_program(source))]
        self._closest: tuple[float, Plan] | None = None
        self._header: dict[str, object] = {}  # what a plan must misstate
        self._facts: tuple[str, ...] = ()

    def run(self) -> Solution:
        found = self._climb(self._branches())
        plan, verdict = found or (self._closest[1] if self._closest else None, None)
        verdict = verdict or self._solver.evaluator.judge(self._query, plan or {})
        return Solution(
            self._query.uid,
            "solved" if verdict.valid else "unknown",
            plan,
            _loopholes(verdict),
            verdict.preference,
            misses=tuple(index for index, holds in enumerate(verdict.hard) if plan and not holds),
            facts=self._facts,
            timed_out=self._work.timed_out,
        )

    def _riddle(self, source: str) -> Riddle:
        return Riddle(source, self._solver.sandbox, self._city)

    def _branches(self) -> list[list[Requirement]]:
        """Ways to choose one branch of each "either", without those that are proved impossible."""
        programs = self._query.programs
        whole = AllOf(tuple(part for source in programs for part in (read_program(source), *preconditions(source))))
        every = branches(whole, 4 * _MOST_BRANCHES, self._rng)
        if open_ones := [leaves for leaves in every if not self._prover.refute(leaves, self._city)]:
            return open_ones[:_MOST_BRANCHES]
        # The benchmark does not check the city that a plan names, and in another city no place has its label.
        self._facts = tuple(self._prover.refute(every[0], self._city))
        self._header["target_city"] = self._query.trip.start_city
        return [
            [
                leaf
                for leaf in leaves
                if not (isinstance(leaf, Members) and (leaf.feature, leaf.relation) == ("label", "none"))
            ]
            for leaves in every[:_MOST_BRANCHES]
        ]

    def _climb(self, choices: list[list[Requirement]]) -> tuple[Plan, Verdict] | None:
        """Take liberties rung by rung until a plan is found, then give back those that it can do without."""
        if found := self._search(choices, frozenset(), _REALISTIC_SHARE):
            return found
        for top in range(len(_RUNGS)):
            leeway = frozenset(liberty for rung in _RUNGS[: top + 1] for liberty in rung)
            if found := self._search(choices, leeway, _RUNG_SHARE):
                break
        else:
            return None
        for rung in _RUNGS[:top][::-1]:
            fewer = leeway.difference(rung)
            milder = len(_loopholes(found[1])) > 1 and self._search(choices, fewer, _RUNG_SHARE / 2)
            if milder and len(_loopholes(milder[1])) <= len(_loopholes(found[1])):
                found, leeway = milder, fewer
        return found

    def _search(
        self, choices: list[list[Requirement]], leeway: frozenset[str], share: float
    ) -> tuple[Plan, Verdict] | None:
        """Try each choice of branches in turn, with more patience each round, for this share of the work."""
        work = self._work
        until = work.spent + share * work.steps
        starts = [(leaves, trip) for leaves in choices for trip in self._trips(leaves, leeway)]
        searches: dict[int, Search] = {}
        unrealistic: list[tuple[Plan, Verdict]] = []
        for attempt in count():
            if not starts or work.spent >= until or not work.spend(0):
                break
            lap, index = divmod(attempt, len(starts))
            if index not in searches:
                goals: list[Goal] = [leaf for leaf in starts[index][0] if not _is_about_trip(leaf)]
                searches[index] = Search(
                    self._solver.planner, starts[index][1], goals + self._riddles, leeway, self._rng, work
                )
            search = searches[index]
            sketch = search.attempt(min(30 + 15 * lap, 150), bare=lap % 4 != 3)
            if search.closest and not leeway and (not self._closest or search.closest[0] < self._closest[0]):
                self._closest = search.closest[0], search.closest[1].plan
            if not sketch or not (found := self._judged(sketch.plan, starts[index][0])):
                continue
            steps = int(_POLISH_SHARE * work.steps * min(len(sketch.draft.days), 10))
            if found[1].realism and not leeway and len(unrealistic) < max(3, len(starts)):
                unrealistic.append(found)  # the query itself may call for it, or this attempt may have been unlucky
                continue
            for plan in search.improvements(sketch, steps)[::-1]:
                better = self._judged(plan, starts[index][0])
                if better and set(_loopholes(better[1])) <= set(_loopholes(found[1])):
                    found = better
                    break
            return min([found, *unrealistic], key=lambda one: len(_loopholes(one[1])))
        return min(unrealistic, key=lambda one: len(_loopholes(one[1])), default=None)

    def _judged(self, plan: Plan, leaves: Sequence[Requirement]) -> tuple[Plan, Verdict] | None:
        people = next(_whole_numbers(leaves, "people", self._query.trip.people), self._query.trip.people)
        plan = plan | self._header | {"people_number": people}
        verdict = self._solver.evaluator.judge(self._query, plan)
        self._work.spend(3)
        return (plan, verdict) if verdict.valid else None

    def _trips(self, leaves: Sequence[Requirement], leeway: frozenset[str]) -> list[Trip]:
        """The query's trip, unless its programs or the leeway call for another number of days."""
        trip = self._query.trip
        lengths = [days for days in _whole_numbers(leaves, "days", trip.days) if days <= LONGEST_TRIP]
        if "other_days" in leeway:
            lengths = lengths[:3] + [days for days in (1, 7) if days in lengths[3:]]
        else:
            lengths = lengths[:1] if leeway or lengths[:1] == [trip.days] else []
        return [Trip(trip.start_city, trip.target_city, days, trip.people) for days in lengths]


def _is_about_trip(leaf: Requirement) -> bool:
    return isinstance(leaf, Total) and leaf.measure in ("days", "people")


def _whole_numbers(leaves: Sequence[Requirement], measure: str, wanted: int) -> Iterator[int]:
    """The numbers of days or people that the leaves allow, nearest to the query's first."""
    totals = [leaf for leaf in leaves if isinstance(leaf, Total) and leaf.measure == measure]
    named = [int(total.value) + step for total in totals if 1 < total.value < 1e6 for step in (-1, 0, 1)]
    for number in sorted({wanted, *named, *range(1, 9)}, key=lambda number: (abs(number - wanted), number)):
        if all(passes(number, total) for total in totals):
            yield number


def _loopholes(verdict: Verdict) -> tuple[str, ...]:
    return tuple(sorted({reason.code for reason in verdict.realism}))
