"""Counter-plans: for one program of a query, a valid plan that meets all the others and breaks that one."""

from collections.abc import Sequence
from functools import cached_property
from random import Random

from tripforge.dsl import compile_program
from tripforge.evaluator import Evaluator
from tripforge.planner.breaking import Breaker
from tripforge.planner.draft import Draft, draft_of
from tripforge.planner.planner import Planner
from tripforge.planner.schedule import DayCache, Scheduler, realise
from tripforge.planner.services import ImpossibleTrip
from tripforge.plans import Plan, trip_of
from tripforge.requirements import read_program

_STEPS_BEFORE_RESTART = 20


class CounterSearch:
    """Searches by small edits of one valid plan, so that each counter-plan is a near miss.

    A counter-plan uses no loophole that the plan itself does not use; a `realistic` plan is taken to use none.
    """

    def __init__(
        self, planner: Planner, evaluator: Evaluator, plan: Plan, rng: Random, *, realistic: bool = False
    ) -> None:
        self._evaluator = evaluator
        self._sandbox = planner.sandbox
        self._plan, self._trip = plan, trip_of(plan)
        self.loopholes = set() if realistic else {reason.code for reason in evaluator.realism(self._trip, plan)}
        self._breaker = Breaker(planner, self._trip, rng)
        self._known_days: DayCache = {}

    @cached_property
    def _draft(self) -> Draft:
        """Lenient also for a plan that has no loophole but is tighter than the planner would make it."""
        draft = draft_of(self._plan, self._sandbox, lenient=bool(self.loopholes))
        return draft if realise(draft, self._breaker.city, self._known_days) else draft._replace(lenient=True)

    def find(self, target: str, others: Sequence[str], patience: int = 10, steady: Sequence[str] = ()) -> Plan | None:
        """A plan that breaks `target` and meets `others`; None after `patience` edits in a row that lead nowhere.

        It meets `steady` too: programs that edits seldom break, and that are therefore run only on the last step.
        """
        requirement, program = read_program(target), compile_program(target)
        kept = [compile_program(other) for other in others]
        current, fruitless = self._draft, 0
        for attempt in range(1, 4 * patience + 1):
            if (fruitless := fruitless + 1) > patience:
                break
            try:
                edited = self._breaker.push(current, requirement)
            except ImpossibleTrip:  # an unrealistic plan may be for a trip that has no realistic service to swap in
                edited = None
            if attempt % _STEPS_BEFORE_RESTART == 0:
                current = self._draft
            if not edited or not (fitted := self._fitted(edited)):
                continue
            edited, plan = fitted
            if broken := next((other for other in kept if not other.holds(plan, self._sandbox)), None):
                kept.sort(key=lambda other: other is not broken)  # it is the likeliest to object again
            elif (status := program.status(plan, self._sandbox)) == "holds":
                current, fruitless = edited, 0
            elif status == "fails" and self._is_sound(plan, steady):
                return plan
        return None

    def _fitted(self, draft: Draft) -> tuple[Draft, Plan] | None:
        """The draft with its plan. Stops that do not fit are dropped after a change of service, else seldom."""
        city = self._breaker.city
        plan = realise(draft, city, self._known_days)
        has_other_service = (draft.outbound, draft.inbound) != (self._draft.outbound, self._draft.inbound)
        if plan is None and (has_other_service or self._breaker.rng.random() < 0.3):
            draft = Scheduler(city, lenient=draft.lenient).trimmed(draft)
            plan = realise(draft, city, self._known_days)
        return (draft, plan) if plan else None

    def _is_sound(self, plan: Plan, programs: Sequence[str]) -> bool:
        if not all(compile_program(program).holds(plan, self._sandbox) for program in programs):
            return False
        return all(flaw.code in self.loopholes for flaw in self._evaluator.flaws(self._trip, plan, like=self._plan))
