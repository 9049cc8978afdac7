"""Counter-plans: for one program of a query, a valid plan that meets all the others and breaks that one."""

from collections.abc import Sequence
from functools import cached_property
from random import Random

from tripforge.dsl import compile_program
from tripforge.evaluator import Evaluator
from tripforge.planner.breaking import Breaker
from tripforge.planner.draft import Draft, draft_of
from tripforge.planner.gaps import places_needed
from tripforge.planner.planner import Planner
from tripforge.planner.schedule import DayCache, Scheduler, realise
from tripforge.planner.services import ImpossibleTrip
from tripforge.plans import Plan, trip_of
from tripforge.requirements import read_program

_STEPS_BEFORE_RESTART = 20
_STEPS_PER_PATIENCE = 5


class CounterSearch:
    """Searches by small edits of one valid plan, so that each counter-plan is a near miss.

    A counter-plan uses no loophole that the plan itself does not use; a `realistic` plan is taken to use none.
    `known_days` are those that the plan was realised with, if it was.
    """

    def __init__(
        self,
        planner: Planner,
        evaluator: Evaluator,
        plan: Plan,
        rng: Random,
        *,
        realistic: bool = False,
        known_days: DayCache | None = None,
    ) -> None:
        self._evaluator = evaluator
        self._sandbox = planner.sandbox
        self._plan, self._trip = plan, trip_of(plan)
        self.loopholes = set() if realistic else {reason.code for reason in evaluator.realism(self._trip, plan)}
        self._breaker = Breaker(planner, self._trip, rng)
        self._known_days = {} if known_days is None else known_days

    @cached_property
    def _start(self) -> tuple[Draft, Plan]:
        """The plan's draft, lenient also if the plan has no loophole but is tighter than the planner would make it.

        With it comes the plan, if possible made of the very days that its edits will have: those are quick to compare.
        """
        draft = draft_of(self._plan, self._sandbox, lenient=bool(self.loopholes))
        if realised := realise(draft, self._breaker.city, self._known_days):
            return draft, realised if realised == self._plan else self._plan
        return draft.replaced(lenient=True), self._plan

    def find(self, target: str, others: Sequence[str], patience: int = 10, steady: Sequence[str] = ()) -> Plan | None:
        """A plan that breaks `target` and meets `others`; None after `patience` edits in a row that lead nowhere.

        It meets `steady` too: programs that edits seldom break, and that are therefore run only on the last step.
        """
        requirement, program = read_program(target), compile_program(target)
        kept = [compile_program(other) for other in others]
        needed = places_needed(others)
        current, fruitless = self._start, 0
        tried: set[Draft] = set()
        for attempt in range(1, _STEPS_PER_PATIENCE * patience + 1):
            if (fruitless := fruitless + 1) > patience:
                break
            try:
                edited = self._breaker.push(*current, requirement)
            except ImpossibleTrip:  # an unrealistic plan may be for a trip that has no realistic service to swap in
                edited = None
            if attempt % _STEPS_BEFORE_RESTART == 0:
                current, tried = self._start, set()
            if not edited or edited in tried or not needed <= edited.places:
                continue
            tried.add(edited)
            if not (fitted := self._fitted(edited)):
                continue
            _, plan = fitted
            if broken := next((other for other in kept if not other.holds(plan, self._sandbox)), None):
                kept.sort(key=lambda other: other is not broken)  # it is the likeliest to object again
            elif (status := program.status(plan, self._sandbox)) == "holds":
                current, fruitless = fitted, 0
            elif status == "fails" and self._is_sound(plan, steady):
                return plan
        return None

    def _fitted(self, draft: Draft) -> tuple[Draft, Plan] | None:
        """The draft with its plan. Stops that do not fit are dropped after a change of service, else seldom."""
        city, (first, _) = self._breaker.city, self._start
        plan = realise(draft, city, self._known_days)
        has_other_service = (draft.outbound, draft.inbound) != (first.outbound, first.inbound)
        if plan is None and (has_other_service or self._breaker.rng.random() < 0.3):
            draft = Scheduler(city, lenient=draft.lenient).trimmed(draft, first)
            plan = realise(draft, city, self._known_days)
        return (draft, plan) if plan else None

    def _is_sound(self, plan: Plan, programs: Sequence[str]) -> bool:
        if not all(compile_program(program).holds(plan, self._sandbox) for program in programs):
            return False
        _, sound = self._start
        return all(flaw.code in self.loopholes for flaw in self._evaluator.flaws(self._trip, plan, like=sound))
