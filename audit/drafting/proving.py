"""Whether a query can be met by a real party; if not, why, and the smallest change found that would mend it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, Literal, TypeGuard

import msgspec

from audit.drafting.basics import basics_for, shares_rooms
from audit.drafting.forms import plain_words
from audit.drafting.vocabulary import vocabulary_of
from catalogs.catalog import Catalog
from catalogs.constraints import Constraint
from catalogs.constraints.params import Clock, Number, Param
from tripforge.clock import to_clock, to_minutes
from tripforge.dsl import compile_program
from tripforge.plans import INTERCITY, Plan
from tripforge.queries import Query
from tripforge.requirements import MEASURES, Requirement, read_program
from tripforge.requirements.model import AllOf, Total
from tripforge.solver import Solution, Solver
from tripforge.solver.branching import all_branches
from tripforge.solver.counters import is_basic
from tripforge.solver.proofs.premises import Premises

_FIRST_SHARE, _RETRY_SHARE = 0.2, 0.04  # of the solver's time limit: for the query, and for each changed one
_MORE_DAYS = (1, 2)
_MOST_BRANCHES = 64
_CLOCK_STEP, _DAY = 30, 24 * 60  # minutes
_SHARED_ROOMS = ({"too_few_beds"}, {"too_few_beds", "only_as_written"})  # the loopholes that go with them
_ROUND_FIGURES = sorted({digits * 10**power for digits in range(1, 100) for power in range(6)})

Programs = Mapping[int, str]  # by their place in the query


class Change(msgspec.Struct, frozen=True):
    program: int
    replacement: str | None  # None: take the program out


class Mend(msgspec.Struct, frozen=True):
    """With these changes a plan was found."""

    words: str
    changes: tuple[Change, ...] = ()
    days: int | None = None  # set if it is the trip that must be longer


class Feasibility(msgspec.Struct, frozen=True):
    status: Literal["solved", "impossible", "unsolved"]  # unsolved: neither a realistic plan nor a proof was found
    plan: Plan | None = None
    conflict: tuple[int, ...] = ()  # the programs that cannot all hold, or that the best plan misses
    reason: str = ""
    mend: Mend | None = None

    @property
    def explanation(self) -> str:
        return f"{self.reason} {self.mend.words}" if self.mend else self.reason


def feasibility(solver: Solver, query: Query, catalog: Catalog | None = None, *, mend: bool = True) -> Feasibility:
    """Can this query be met? Keep the solver, which is in the query's language, from one call to the next."""
    solution = _solve(solver, query, _FIRST_SHARE)
    if solution.status == "solved":
        return Feasibility("solved", solution.plan)
    conflict, is_proved = solution.conflict or solution.misses, solution.status == "impossible"
    found = _Mender(solver, query, catalog).mend(conflict) if mend and not solution.faulty else None
    if found and not is_proved:
        conflict = tuple(change.program for change in found.changes)
    reason = _reason(solver, query, solution, conflict, catalog)
    return Feasibility("impossible" if is_proved else "unsolved", None, conflict, reason, found)


def _solve(solver: Solver, query: Query, share: float) -> Solution:
    """Solved only by a realistic plan, though a party may share the rooms that it asked for."""
    is_sharing = shares_rooms(query.programs, query.trip)
    solution = solver.solve(query, improve=False, realistic=not is_sharing, share=share)
    is_realistic = not solution.loopholes or (is_sharing and set(solution.loopholes) in _SHARED_ROOMS)
    if solution.status == "solved" and not is_realistic:
        needs = f"the only plan found needs {', '.join(solution.loopholes)}"
        return msgspec.structs.replace(solution, status="unknown", facts=(needs,))
    return solution


def _reason(solver: Solver, query: Query, solution: Solution, conflict: Sequence[int], catalog: Catalog | None) -> str:
    if solution.faulty:
        return solution.explanation
    wishes = [index for index in conflict if not is_basic(query.programs[index])]
    named = " and ".join(_named(query.programs[index], index, query, catalog) for index in wishes) or "this trip"
    opening = "No plan can meet" if solution.status == "impossible" else "No realistic plan was found for"
    facts = list(solution.facts)
    budgets = [leaf.value for leaf in (read_program(query.programs[index]) for index in wishes) if _is_budget(leaf)]
    if budgets and (fares := _least_fares(solver, query)):
        facts = [f"the fares alone are {fares:,.0f}", *(facts if fares <= min(budgets) else ())]
    return f"{opening} {named}: {'; '.join(facts)}." if facts else f"{opening} {named}."


def _named(program: str, index: int, query: Query, catalog: Catalog | None) -> str:
    words = plain_words(program, query.lang, catalog).rstrip("。.")
    return f"“{words}”" if words else f"hard_logic_py[{index}]"


def _is_budget(reading: Requirement) -> TypeGuard[Total]:
    """Whether it limits a cost that takes in both fares."""
    if not isinstance(reading, Total) or MEASURES[reading.measure].topic == "journey" or reading.op != "<=":
        return False
    return MEASURES[reading.measure].unit == "money" and all(map(reading.scope.covers, INTERCITY))


def _least_fares(solver: Solver, query: Query) -> float | None:
    """For the whole party, there and back, by the services that the query allows."""
    city = solver.sandbox.city(query.trip.target_city)
    branches = islice(all_branches(AllOf(tuple(map(read_program, query.programs)))), _MOST_BRANCHES)
    pairs = (pair for branch in branches for pair in Premises(solver.sandbox, query.trip, branch, city).pairs())
    return min((((there.price or 0) + (back.price or 0)) * query.trip.people for there, back in pairs), default=None)


def _ladders(param: Param, value: Any) -> Iterator[list[Any]]:
    """The round values above one, and those below it, the nearest first."""
    if isinstance(param, Number):
        yield [figure for figure in _ROUND_FIGURES if figure > value]
        yield [figure for figure in reversed(_ROUND_FIGURES) if param.least <= figure < value]
    elif isinstance(param, Clock):
        times = [to_clock(minutes) for minutes in range(0, _DAY, _CLOCK_STEP)]
        yield [time for time in times if to_minutes(time) > to_minutes(value)]
        yield [time for time in reversed(times) if to_minutes(time) < to_minutes(value)]


class _Mender:
    """Takes wishes out until a plan is found, then gives back as much of each as will still go."""

    def __init__(self, solver: Solver, query: Query, catalog: Catalog | None) -> None:
        self._solver, self._query, self._catalog = solver, query, catalog
        self._wishes = [index for index, program in enumerate(query.programs) if not is_basic(program)]

    def mend(self, conflict: Sequence[int]) -> Mend | None:
        programs = dict(enumerate(self._query.programs))
        relieved = self._relieved(programs, conflict)
        if relieved is None:
            return self._longer_trip()
        programs, plan = relieved
        changes = []
        for index in [index for index in self._wishes if index not in programs]:
            with_wish = programs | {index: self._query.programs[index]}
            is_whole_query = len(with_wish) == len(self._query.programs)  # for which no plan was found
            if not is_whole_query and (restored := self._plan(with_wish)):
                programs, plan = with_wish, restored
            elif loosened := self._loosened(programs, index, plan):
                programs[index], plan = loosened
                changes.append(Change(index, programs[index]))
            else:
                changes.append(Change(index, None))
        return Mend(self._in_words(changes), tuple(changes)) if changes else None

    def _solution(self, programs: Programs) -> Solution:
        changed = replace(self._query, programs=tuple(programs[index] for index in sorted(programs)))
        return _solve(self._solver, changed, _RETRY_SHARE)

    def _plan(self, programs: Programs) -> Plan | None:
        solution = self._solution(programs)
        return solution.plan if solution.status == "solved" else None

    def _relieved(self, programs: dict[int, str], blamed: Sequence[int]) -> tuple[dict[int, str], Plan] | None:
        """The programs without as few wishes as will do, and their plan. A wish with a figure is tried first."""
        while left := [index for index in self._wishes if index in programs]:
            suspects = sorted([index for index in blamed if index in left] or left, key=self._has_no_figure)
            failures = []
            for suspect in suspects:
                rest = {index: program for index, program in programs.items() if index != suspect}
                solution = self._solution(rest)
                if solution.status == "solved" and solution.plan:
                    return rest, solution.plan
                failures.append((rest, solution))
            programs, solution = failures[0]
            blamed = [sorted(programs)[position] for position in solution.conflict or solution.misses]
        return None

    def _constraint(self, index: int) -> Constraint | None:
        alike = vocabulary_of(self._catalog).constraints_of(self._query.programs[index])
        return alike[0] if len(alike) == 1 and not alike[0].kind.look_up else None

    def _has_no_figure(self, index: int) -> bool:
        constraint = self._constraint(index)
        return not (constraint and any(isinstance(param, Number | Clock) for param in constraint.kind.params.values()))

    def _loosened(self, programs: dict[int, str], index: int, plan: Plan) -> tuple[str, Plan] | None:
        """The wish with one figure moved as little as a search by halves can manage. `plan` meets the others."""
        constraint = self._constraint(index)
        if constraint is None:
            return None
        for position, param in enumerate(constraint.kind.params.values()):
            before, after = constraint.values[:position], constraint.values[position + 1 :]
            for ladder in _ladders(param, constraint.values[position]):
                rungs = [replace(constraint, values=(*before, value, *after)) for value in ladder]
                if found := self._nearest(programs, index, rungs, plan):
                    return found
        return None

    def _nearest(
        self, programs: dict[int, str], index: int, rungs: Sequence[Constraint], plan: Plan
    ) -> tuple[str, Plan] | None:
        def first_met(by: Plan) -> int | None:
            met = (compile_program(rung.program).run(by, self._solver.sandbox).holds for rung in rungs)
            return next((number for number, holds in enumerate(met) if holds), None)

        low, high = 0, first_met(plan)
        while high is not None and low < high:
            middle = (low + high) // 2
            if better := self._plan(programs | {index: rungs[middle].program}):
                plan, high = better, first_met(better)
            else:
                low = middle + 1
        return None if high is None else (rungs[high].program, plan)

    def _longer_trip(self) -> Mend | None:
        wishes = [self._query.programs[index] for index in self._wishes]
        for more in _MORE_DAYS:
            trip = replace(self._query.trip, days=self._query.trip.days + more)
            programs = (*(constraint.program for constraint in basics_for(trip, wishes)), *wishes)
            longer = replace(self._query, trip=trip, programs=programs)
            if _solve(self._solver, longer, _RETRY_SHARE).status == "solved":
                return Mend(f"It can be met in {trip.days} days.", days=trip.days)
        return None

    def _in_words(self, changes: Sequence[Change]) -> str:
        def step(change: Change) -> str:
            old = _named(self._query.programs[change.program], change.program, self._query, self._catalog)
            if change.replacement is None:
                return f"without {old}"
            return f"with {_named(change.replacement, change.program, self._query, self._catalog)}"

        return f"It can be met {' and '.join(map(step, changes))}, if the text is changed to match."
