"""A growing set of requirements for one seed plan, in which every one has its counter-plan at all times."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import chain, filterfalse, tee

from catalogs.catalog import Catalog
from catalogs.constraints import BUILTIN_KINDS, Constraint, Context
from catalogs.constraints.written_terms import official_label
from synthetic_query_generation.difficulty import BlindPlan, BlindPlanner
from tripforge.dsl import compile_program
from tripforge.planner.counter import CounterSearch
from tripforge.plans import Plan
from tripforge.solver.proofs import clash

_NAMED_SHARE = 0.2  # of the seed plan's places, beyond what the first requirement names
_MOST_USUAL_PASSES = 0.7  # a requirement bites if the default plan fails it, or no more usual plans than this meet it


def _keys(constraint: Constraint) -> list[str]:
    return [part.key for part in (constraint, *constraint.branches)]


class Selection:
    def __init__(
        self,
        catalog: Catalog,
        context: Context,
        basics: Sequence[Constraint],
        blind_planner: BlindPlanner,
        search: CounterSearch,
        patience: int,
    ) -> None:
        self.proved: dict[Constraint, Plan] = {}  # each requirement with its counter-plan
        self.rejections: Counter[str] = Counter()
        # Plans to try where the search finds no counter-plan. Each is made when it is first needed.
        self.spare_plans: Iterable[Plan] = ()
        self.spares_first: Collection[str] = ()  # keys for which that is so likely that they are tried first
        self.blind = blind_planner.plans(context.trip)
        self.trip, self.seed_plan = context.trip, context.plan
        self._catalog, self._sandbox = catalog, blind_planner.sandbox
        self._basics = [constraint.program for constraint in basics]
        self._blind_planner, self._people, self._search = blind_planner, context.trip.people, search
        self._patience = patience
        self._on_seed_plan: dict[str, bool] = {}
        self._seed_places = {stop.name for stops in context.facts.stops.values() for stop in stops}

    def holds(self, constraint: Constraint) -> bool:
        """Whether the seed plan meets a constraint."""
        program = constraint.program
        if program not in self._on_seed_plan:
            self._on_seed_plan[program] = compile_program(program).holds(self.seed_plan, self._sandbox)
        return self._on_seed_plan[program]

    def offer(self, candidate: Constraint, *, must_bite: bool) -> bool:
        """Take the candidate if it and all the others can still be proved to matter; else count the reason."""
        reason = self._objection(candidate, must_bite) or self._prove(candidate)
        if reason:
            self.rejections[reason] += 1
        return not reason

    @property
    def uses_loopholes(self) -> bool:
        """Whether the seed plan, and so its counter-plans, may be valid without being realistic."""
        return bool(self._search.loopholes)

    def is_met_by_a_usual_plan(self) -> bool:
        return self._is_met_by_any(self.blind.usual)

    def stops_default_plan(self) -> bool:
        return not self._is_met_by_any(self.blind.default)

    def has_dead_branch(self) -> bool:
        """Whether an OR offers a choice that the other requirements rule out. The seed plan vouches for its own."""
        for either in self.proved:
            others = [*self._basics, *(constraint.program for constraint in self.proved if constraint is not either)]
            for branch in filterfalse(self.holds, either.branches):
                if clash(self._sandbox, self.trip, [*others, branch.program]):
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
        if self._is_taken_for_another(candidate):
            return "program_of_another_kind"
        return "does_not_bite" if must_bite and not self._bites(candidate) else None

    def _is_taken_for_another(self, candidate: Constraint) -> bool:
        """A plugin's kind may write the very program that one of ours does. The audit would then know only one."""
        kinds = self._catalog.kinds
        if candidate.key not in kinds or kinds.keys() <= BUILTIN_KINDS.keys():
            return False
        recognised = (
            self._catalog.recognise(item.program) for item in (candidate, candidate.translated(official_label))
        )
        return any(item and _keys(item) != _keys(candidate) for item in recognised)

    def _is_met_by_any(self, plans: Sequence[BlindPlan]) -> bool:
        programs = [constraint.program for constraint in self.proved]
        return any(self._blind_planner.meeting(programs, plans, self._people))

    def _bites(self, candidate: Constraint) -> bool:
        default, usual = self.blind.default, self.blind.usual
        verdicts = self._blind_planner.verdicts([candidate.program], [*default, *usual], self._people)
        if not next(verdicts, False):
            return True
        needed = len(usual) - int(_MOST_USUAL_PASSES * len(usual))
        tally = Counter[bool]()
        for passes in verdicts:
            tally[passes] += 1
            if tally[False] == needed or tally[True] > len(usual) - needed:
                break
        return tally[False] == needed

    def _counter_plan(self, constraint: Constraint, others: Sequence[str]) -> Plan | None:
        search = partial(self._search.find, constraint.program, others, self._patience, self._basics)
        if constraint.key in self.spares_first:
            return self._spare_counter_plan(constraint, others) or search()
        return search() or self._spare_counter_plan(constraint, others)

    def _spare_counter_plan(self, constraint: Constraint, others: Sequence[str]) -> Plan | None:
        self.spare_plans, spares = tee(self.spare_plans)
        for plan in spares:
            if compile_program(constraint.program).status(plan, self._sandbox) != "fails":
                continue
            meets_others = all(compile_program(other).holds(plan, self._sandbox) for other in (*others, *self._basics))
            if meets_others and not self._blind_planner.evaluator.flaws(self.trip, plan, like=self.seed_plan):
                return plan
        return None

    def _prove(self, candidate: Constraint) -> str | None:
        programs = [constraint.program for constraint in (candidate, *self.proved)]
        found = {}
        holds = compile_program(candidate.program).holds
        stale = (constraint for constraint, plan in self.proved.items() if not holds(plan, self._sandbox))
        for constraint in chain(stale, [candidate]):
            others = list(programs)
            others.remove(constraint.program)
            if not (plan := self._counter_plan(constraint, others)):
                return "no_counter_plan" if constraint is candidate else "makes_another_redundant"
            found[constraint] = plan
        self.proved |= found
        return None
