"""Whether two sets of programs ask the same of a trip, judged by running both on plans."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from audit.settling.limits import AdjustedPlan, free_of_charge, plans_at_limits
from tripforge.dsl import compile_program
from tripforge.plans import Plan, trip_of
from tripforge.queries import Query, Trip
from tripforge.requirements import is_understood, read_program
from tripforge.requirements.model import AnyOf, Every
from tripforge.solver import Solver
from tripforge.solver.counters import find_counter_plan, is_basic
from tripforge.travel_rules import cars_needed


@dataclass(frozen=True)
class Disagreement:
    plan: Plan
    rejected_by: Literal["query", "others"]  # the other side accepts the plan
    program: int  # the index of a program of that side which the plan fails
    reason: str  # why it fails
    adjustment: str = ""  # how the plan differs from one that the sandbox allows; empty if it is one


@dataclass(frozen=True)
class Comparison:
    outcome: Literal["same", "different", "undecided"]
    plans_tried: int
    reason: str = ""  # why it is undecided
    disagreement: Disagreement | None = None


class _UndecidedError(Exception):
    """There is no plan to compare on, or a program says nothing of one."""


class _Requirement(NamedTuple):
    number: int  # its index among its side's programs
    source: str


def compare_programs(
    query: Query,
    other_programs: Sequence[str],
    solver: Solver,
    seed_plan: Plan | None = None,
    counter_plans: Sequence[Plan | None] = (),
) -> Comparison:
    """Compare a query's programs with others, however either side is divided into programs.

    Both sides are run on a plan that meets the query, on a counter-plan of each requirement, on any plan that the
    solver can make to meet one side and break the other, and just either side of each limit. The solver also makes
    the plans that are not given, or that do not show what they should. What goes without saying, such as a ticket
    for everyone, need not be among `other_programs`.
    """
    return _Comparer(query, other_programs, solver).run(seed_plan, counter_plans)


def goes_unsaid(program: str, trip: Trip) -> bool:
    """Whether a program asks only for what the trip implies."""
    requirement = read_program(program)
    if isinstance(requirement, Every) and requirement.condition.field == "cars":
        return requirement.condition.accepts(cars_needed(trip.people))
    return is_basic(program)


class _Comparer:
    def __init__(self, query: Query, other_programs: Sequence[str], solver: Solver) -> None:
        self._query, self._solver, self._others = query, solver, tuple(other_programs)
        self._unsaid = tuple(program for program in query.programs if goes_unsaid(program, query.trip))
        self._unbroken: list[str] = []  # why a requirement could not be tested
        self._tried = 0

    def run(self, seed_plan: Plan | None, counter_plans: Sequence[Plan | None]) -> Comparison:
        try:
            for plan, adjustment in self._plans(seed_plan, counter_plans):
                self._tried += 1
                if disagreement := self._disagreement(plan, adjustment):
                    return Comparison("different", self._tried, disagreement=disagreement)
        except _UndecidedError as error:
            return Comparison("undecided", self._tried, str(error))
        if self._unbroken:
            return Comparison("undecided", self._tried, self._unbroken[0])
        return Comparison("same", self._tried)

    # The plans

    def _plans(self, given_seed: Plan | None, given_counters: Sequence[Plan | None]) -> Iterator[AdjustedPlan]:
        """Real plans come first, as the better evidence."""
        seed = self._seed(given_seed)
        yield AdjustedPlan(seed, "")
        bases = [seed]
        for index, program in self._requirements(self._query.programs):
            given = given_counters[index] if index < len(given_counters) else None
            if counter := self._counter_plan(seed, index, given):
                yield AdjustedPlan(counter, "")
                # One branch's limit shows only where the others fail, and a limit on taxis only where there is one.
                if _may_be_a_choice(program) or not _contents(counter) <= _contents(seed):
                    bases.append(counter)
        for kept, broken in ((self._query.programs, self._others), (self._unsaid + self._others, self._query.programs)):
            yield from (AdjustedPlan(plan, "") for plan in self._telling_plans(seed, kept, broken))
        for base in bases:
            yield from self._at_limits(AdjustedPlan(base, ""))
            yield from self._at_limits(free_of_charge(base))

    def _requirements(self, programs: Sequence[str]) -> Iterator[_Requirement]:
        for index, program in enumerate(programs):
            if not goes_unsaid(program, self._query.trip):
                yield _Requirement(index, program)

    def _seed(self, given: Plan | None) -> Plan:
        if self._is_valid(given) and given and self._meets(self._query.programs, given):
            return given
        solution = self._solver.solve(self._query)
        if solution.status != "solved" or not solution.plan or trip_of(solution.plan) != self._query.trip:
            raise _UndecidedError(f"There is no plan that meets the query to compare on. {solution.explanation}")
        return solution.plan

    def _counter_plan(self, seed: Plan, index: int, given: Plan | None) -> Plan | None:
        programs = self._query.programs
        if given and self._is_valid(given):
            failed = [number for number, program in enumerate(programs) if not self._meets([program], given)]
            if failed == [index]:
                return given
        found = find_counter_plan(self._solver, self._query, seed, index)
        # A requirement that follows from the rest is tested with them.
        if found.plan is None and not found.is_impossible:
            self._unbroken.append(f"No plan was found that breaks only the query's program {index}.")
        return found.plan

    def _telling_plans(self, seed: Plan, kept: tuple[str, ...], broken: Sequence[str]) -> Iterator[Plan]:
        """Plans that meet one side and break a requirement of the other. There are none if both ask the same."""
        readings = [reading for reading in map(read_program, kept) if is_understood(reading)]
        for _, program in self._requirements(broken):
            if program not in kept and read_program(program) not in readings:
                joined = replace(self._query, programs=(*kept, program))
                if plan := find_counter_plan(self._solver, joined, seed, len(kept)).plan:
                    yield plan

    def _at_limits(self, base: AdjustedPlan) -> Iterator[AdjustedPlan]:
        if base.adjustment:
            yield base
        for plan, adjustment in plans_at_limits(base.plan, self._query.programs + self._others, self._verdicts):
            yield AdjustedPlan(plan, " and ".join(filter(None, (base.adjustment, adjustment))))

    # The verdicts

    def _is_valid(self, plan: Any) -> bool:
        evaluator, trip = self._solver.evaluator, self._query.trip
        return not evaluator.schema(plan) and trip_of(plan) == trip and not evaluator.commonsense(trip, plan)

    def _verdicts(self, plan: Plan) -> tuple[bool, bool]:
        return self._meets(self._query.programs, plan), self._meets(self._others, plan)

    def _meets(self, programs: Sequence[str], plan: Plan) -> bool:
        return self._first_failure(programs, plan) is None

    def _first_failure(self, programs: Sequence[str], plan: Plan) -> int | None:
        sandbox = self._solver.sandbox
        return next((n for n, source in enumerate(programs) if not compile_program(source).holds(plan, sandbox)), None)

    def _disagreement(self, plan: Plan, adjustment: str) -> Disagreement | None:
        own, other = self._first_failure(self._query.programs, plan), self._first_failure(self._others, plan)
        if own is None and other is not None:
            outcome = compile_program(self._others[other]).run(plan, self._solver.sandbox)
            if outcome.status == "error":
                raise _UndecidedError(f"The other program {other} ends in an error: {outcome.reason}.")
            return Disagreement(plan, "others", other, outcome.reason, adjustment)
        if own is not None and other is None and self._meets(self._unsaid, plan):
            reason = compile_program(self._query.programs[own]).run(plan, self._solver.sandbox).reason
            return Disagreement(plan, "query", own, reason, adjustment)
        return None


def _contents(plan: Plan) -> set[str]:
    """The types of activity and the modes of journey that a plan has."""
    activities = [activity for day in plan["itinerary"] for activity in day["activities"]]
    modes = {leg["mode"] for activity in activities for leg in activity["transports"]}
    return modes | {activity["type"] for activity in activities}


def _may_be_a_choice(program: str) -> bool:
    requirement = read_program(program)
    return isinstance(requirement, AnyOf) or not is_understood(requirement)
