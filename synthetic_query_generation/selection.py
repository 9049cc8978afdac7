"""A growing set of requirements for one seed plan, in which every one has its counter-plan at all times."""

from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse, islice

from catalogs.constraints import Constraint, Context
from synthetic_query_generation.difficulty import BlindPlan, BlindPlanner
from tripforge.dsl import compile_program
from tripforge.planner.counter import CounterSearch
from tripforge.plans import Plan
from tripforge.sandbox import Sandbox
from tripforge.solver.proofs import clash

_NAMED_SHARE = 0.2  # of the seed plan's places, beyond what the first requirement names
_MOST_USUAL_PASSES = 0.7  # a requirement bites if the default plan fails it, or no more usual plans than this meet it


class Selection:
    def __init__(
        self,
        sandbox: Sandbox,
        context: Context,
        basics: Sequence[Constraint],
        blind_planner: BlindPlanner,
        search: CounterSearch,
        least_pass_rate: float,
    ) -> None:
        self.proved: dict[Constraint, Plan] = {}  # each requirement with its counter-plan
        self.rejections: Counter[str] = Counter()
        self.blind = blind_planner.plans(context.trip)
        self.passing = list(self.blind.usual)  # the usual plans that meet everything so far
        self._sandbox, self._trip, self._seed_plan = sandbox, context.trip, context.plan
        self._basics = [constraint.program for constraint in basics]
        self._blind_planner, self._people, self._search = blind_planner, context.trip.people, search
        self._least_passing = least_pass_rate * len(self.blind.usual)
        self._seed_places = {stop.name for stops in context.facts.stops.values() for stop in stops}

    def holds(self, constraint: Constraint, plan: Plan | None = None) -> bool:
        """Whether a plan, by default the seed plan, meets a constraint."""
        return compile_program(constraint.program).holds(plan or self._seed_plan, self._sandbox)

    def offer(self, candidate: Constraint, *, must_bite: bool) -> bool:
        """Take the candidate if it and all the others can still be proved to matter; else count the reason."""
        reason = self._objection(candidate, must_bite) or self._prove(candidate)
        if reason:
            self.rejections[reason] += 1
        return not reason

    def has_dead_branch(self) -> bool:
        """Whether an OR offers a choice that the other requirements rule out. The seed plan vouches for its own."""
        for either in self.proved:
            others = [*self._basics, *(constraint.program for constraint in self.proved if constraint is not either)]
            for branch in filterfalse(self.holds, either.branches):
                if clash(self._sandbox, self._trip, [*others, branch.program]):
                    return True
        return False

    def _objection(self, candidate: Constraint, must_bite: bool) -> str | None:
        named = {name for constraint in self.proved for _, name in constraint.places}
        new = {name for _, name in candidate.places}
        if named & new:
            return "names_a_place_again"
        too_many = len((named | new) & self._seed_places) > _NAMED_SHARE * len(self._seed_places)
        if must_bite and self.proved and new & self._seed_places and too_many:
            return "names_too_much_of_the_plan"
        if not self.holds(candidate):
            return "false_on_seed_plan"
        if self._least_passing and len(self._meeting(candidate, self.passing)) < self._least_passing:
            return "too_hard_for_the_level"
        return "does_not_bite" if must_bite and not self._bites(candidate) else None

    def _meeting(self, candidate: Constraint, plans: Sequence[BlindPlan]) -> list[BlindPlan]:
        return self._blind_planner.meeting(candidate.program, plans, self._people)

    def _bites(self, candidate: Constraint) -> bool:
        if not self._meeting(candidate, self.blind.default):
            return True
        usual = self.blind.usual
        failing = self._blind_planner.failing(candidate.program, usual, self._people)
        needed = len(usual) - int(_MOST_USUAL_PASSES * len(usual))
        return len(list(islice(failing, needed))) == needed

    def _prove(self, candidate: Constraint) -> str | None:
        programs = [constraint.program for constraint in (candidate, *self.proved)]
        found = {}
        stale = (constraint for constraint, plan in self.proved.items() if not self.holds(candidate, plan))
        for constraint in (candidate, *stale):
            others = list(programs)
            others.remove(constraint.program)
            if not (plan := self._search.find(constraint.program, others, steady=self._basics)):
                return "no_counter_plan" if constraint is candidate else "makes_another_redundant"
            found[constraint] = plan
        self.proved |= found
        self.passing = self._meeting(candidate, self.passing)
        return None
