"""Counter-plans for a solved query: for each requirement, a plan that breaks that one alone."""

from dataclasses import replace
from typing import NamedTuple

from tripforge.hashing import keyed_random
from tripforge.planner.counter import CounterSearch
from tripforge.plans import Plan, trip_of
from tripforge.queries import Query
from tripforge.requirements import conjuncts, read_program
from tripforge.requirements.model import Every, HotelEveryNight, Requirement, Total
from tripforge.solver.solver import Solver

_NEAR_MISS_PATIENCE = 30
_SHARE_OF_TIME = 0.1  # of the time limit, for each requirement that no near miss breaks


class CounterPlan(NamedTuple):
    plan: Plan | None
    reason: str = ""  # why there is none
    is_impossible: bool = False  # it is proved that there is none


class CounterPlans(NamedTuple):
    plans: list[Plan | None]  # parallel to the programs; None for the basic ones too
    missing: dict[int, str]  # why a requirement that is not basic has none


def is_basic(source: str) -> bool:
    """Whether a program only restates the trip: its days, its party, and tickets, seats and beds for everyone."""
    parts = list(conjuncts(read_program(source)))
    with_tickets = any(isinstance(part, Every) and part.condition.field == "tickets" for part in parts)

    def restates(part: Requirement) -> bool:
        if isinstance(part, Every):
            field, op = part.condition.field, part.condition.op
            return field in ("tickets", "metro_tickets") or (
                field in ("cars", "rooms") and (op == ">=" or with_tickets)
            )
        return isinstance(part, HotelEveryNight) or (isinstance(part, Total) and part.is_of_trip and part.op == "==")

    return all(map(restates, parts))


def find_counter_plan(solver: Solver, query: Query, plan: Plan, index: int) -> CounterPlan:
    """A plan that breaks one program alone. `plan` must be valid for the query; no other loophole is used."""
    if trip_of(plan) != query.trip:
        return CounterPlan(None, "no plan for the query's own trip meets the query")
    target, others = query.programs[index], query.programs[:index] + query.programs[index + 1 :]
    search = CounterSearch(
        solver.planner, solver.evaluator, plan, keyed_random("counter", solver.seed, query.uid, index)
    )
    if near_miss := search.find(target, others, _NEAR_MISS_PATIENCE):
        return CounterPlan(near_miss)
    opposite = replace(query, programs=(*others, f"{target}\nresult = not result"), record={})  # and with no goal
    solution = solver.solve(opposite, share=_SHARE_OF_TIME, realistic=not search.loopholes)
    if solution.status == "solved" and search.loopholes.issuperset(solution.loopholes):
        return CounterPlan(solution.plan)
    if solution.status == "impossible":
        return CounterPlan(None, f"no plan can break it alone: {'; '.join(solution.facts)}", is_impossible=True)
    return CounterPlan(None, ": ".join(("none was found", *solution.facts[:1])))


def find_counter_plans(solver: Solver, query: Query, plan: Plan) -> CounterPlans:
    """A counter-plan for each program that is not basic."""
    found = CounterPlans([None] * len(query.programs), {})
    for index, source in enumerate(query.programs):
        if not is_basic(source):
            counter = find_counter_plan(solver, query, plan, index)
            found.plans[index] = counter.plan
            if counter.plan is None:
                found.missing[index] = counter.reason
    return found
