"""The evaluator: the benchmark's verdict on a plan, with reasons, and realism and the strict verdict beside it."""

from typing import Any

from tripforge.dsl import Outcome, OwnFault, Program, QueryBudget, compile_program
from tripforge.dsl.describing import brief
from tripforge.dsl.program import Status
from tripforge.errors import InputError
from tripforge.evaluator.commonsense import GROUPS, check_commonsense
from tripforge.evaluator.flags import ALL_FLAGS, FLAGS_OF_FAULT
from tripforge.evaluator.goals import SCALE_FIELDS, Goal, Scale, judge_goal
from tripforge.evaluator.inspection import WALKABLE, Inspection, Timetables
from tripforge.evaluator.preferences import default_preferences
from tripforge.evaluator.query_faults import contradicts_trip, missing_connection, unknown_names
from tripforge.evaluator.realism import check_realism
from tripforge.evaluator.schema import every_schema_fault, first_schema_fault
from tripforge.evaluator.true_plan import true_plan
from tripforge.evaluator.verdict import Reason, Verdict
from tripforge.plans import Plan
from tripforge.queries import Query, Trip
from tripforge.sandbox import Sandbox

MAX_PLAN_ENTRIES = 10_000
# All that is read from `Query.record`.
RECORD_FIELDS = ("hard_logic_py", "hard_logic_nl", "preference_py", *SCALE_FIELDS, "private")

_NO_FLAGS = dict.fromkeys(ALL_FLAGS, 0)
_SERVICE_FAULTS = frozenset(["no_service", "unknown_service", "cannot_be_checked"])


def _name_constraint(query: Query, number: int) -> str:
    texts = query.record.get("hard_logic_nl") or ()
    return f"constraint {number}" + (f" ({texts[number - 1]!r})" if len(texts) == len(query.programs) else "")


def _length(itinerary: Any) -> int:
    days = itinerary if isinstance(itinerary, list) else []
    length = len(days)
    for day in days:
        if isinstance(day, dict) and isinstance(activities := day.get("activities"), WALKABLE):
            length += len(activities)
    return length


def _commonsense(inspection: Inspection | Reason) -> tuple[list[Reason], int]:
    if isinstance(inspection, Reason):
        return [inspection], len(GROUPS)
    return inspection.reasons, check_commonsense(inspection)


def _realism(inspection: Inspection | Reason, plan: Any) -> list[Reason]:
    if isinstance(inspection, Reason):
        return []
    inspection.reasons = []
    check_realism(inspection, plan)
    return inspection.reasons


class Evaluator:
    """Judges any JSON value as a plan. A trip in another language than the sandbox's is an InputError.

    With `scores_only`, a verdict has no realism lines or `strict_hard` unless its plan is valid. That saves time and
    changes no score.
    """

    def __init__(self, sandbox: Sandbox, *, all_schema_faults: bool = False, scores_only: bool = False) -> None:
        self._scores_only = scores_only
        self.sandbox = sandbox
        self._all_schema_faults = all_schema_faults
        self._timetables = Timetables(sandbox)

    def schema(self, plan: Any) -> list[Reason]:
        """Why the plan does not fit the schema: the first fault, or all of them with `all_schema_faults`."""
        first = first_schema_fault(plan)
        return every_schema_fault(plan) if first and self._all_schema_faults else first

    def commonsense(self, trip: Trip, plan: Any, *, like: Plan | None = None) -> list[Reason]:
        """Why the plan fails the benchmark's commonsense check.

        `like` is a plan that is known to pass for this trip. The answer is the same, and comes sooner if the two
        share activities.
        """
        return _commonsense(self._inspect(trip, plan, like))[0]

    def realism(self, trip: Trip, plan: Any) -> list[Reason]:
        """The loopholes of the benchmark that the plan uses."""
        return _realism(self._inspect(trip, plan), plan)

    def flaws(self, trip: Trip, plan: Any, *, like: Plan | None = None) -> list[Reason]:
        """Why the plan fails commonsense or else, if it passes, its loopholes.

        `like` is as for `commonsense`. A loophole in an activity that it shares may go unreported.
        """
        inspection = self._inspect(trip, plan, like)
        return _commonsense(inspection)[0] or _realism(inspection, plan)

    def check_trip(self, query: Query) -> None:
        """Raise an InputError for a slip in the query's trip or stored scores, so that no plan is blamed for it."""
        if goal := Goal.of(query.record):
            Scale.of(query, goal)
        trip = query.trip
        for field, name in (("start_city", trip.start_city), ("target_city", trip.target_city)):
            try:
                self.sandbox.city(name)
            except InputError as error:
                raise InputError(f"Query {query.uid}, {field}: {error}") from None
        if trip.start_city == trip.target_city:
            raise InputError(f"Query {query.uid} has {trip.start_city!r} as both start_city and target_city.")

    def judge(self, query: Query, plan: Any) -> Verdict:
        self.check_trip(query)
        schema_faults = self.schema(plan)
        inspection = self._inspect(query.trip, plan)
        faults, groups_finished = _commonsense(inspection)
        flags = _NO_FLAGS | {flag: 1 for fault in faults for flag in FLAGS_OF_FAULT[fault.code]}
        statuses, unmet = self._run_programs(query, plan)
        reasons = schema_faults + faults + unmet
        lacks_service = any(fault.code in _SERVICE_FAULTS for fault in faults)
        if lacks_service and (impossible := missing_connection(query.trip, self.sandbox)):
            reasons.insert(0, impossible)
        hard = [status == "holds" for status in statuses]
        realism: list[Reason] = []
        strict_hard = true = None
        if isinstance(inspection, Inspection) and not (reasons and self._scores_only):
            realism = _realism(inspection, plan)
            if not schema_faults and not faults:
                true = true_plan(inspection)
                strict_hard, claims = self._run_on_true_plan(query, plan, true, hard)
                realism += claims
        is_strict = not reasons and not realism
        own = judge_goal(query, plan, true if is_strict else None, self.sandbox, feasible=not faults and all(hard))
        return Verdict(
            uid=query.uid,
            schema=not schema_faults,
            commonsense=flags,
            hard=hard,
            preference=None if reasons or query.lacks_programs else default_preferences(plan),
            outcomes=statuses,
            reasons=reasons,
            realism=realism,
            groups_finished=groups_finished,
            preference_py=own,
            strict=None if query.lacks_programs else is_strict,
            strict_hard=strict_hard,
            lacks_programs=query.lacks_programs,
        )

    def _run_programs(self, query: Query, plan: Any) -> tuple[list[Status], list[Reason]]:
        statuses, unmet = [], []
        budget = QueryBudget()
        for number, source in enumerate(query.programs, 1):
            program = compile_program(source)
            outcome = program.run(plan, self.sandbox, budget)
            statuses.append(outcome.status)
            if outcome.status != "holds":
                code, what = self._blame(program, outcome, query.trip)
                unmet.append(Reason(code, f"{_name_constraint(query, number)} {what}: {outcome.reason}"))
        return statuses, unmet

    def _run_on_true_plan(
        self, query: Query, written: Plan, true: Plan, hard: list[bool]
    ) -> tuple[list[bool], list[Reason]]:
        """Which of the programs that hold as written hold on the true plan too, and a reason for each that does not."""
        holds, claims = list(hard), []
        if true == written:
            return holds, []
        budget = QueryBudget()
        for index, source in enumerate(query.programs):
            if hard[index] and not (outcome := compile_program(source).run(true, self.sandbox, budget)).holds:
                holds[index] = False
                message = f"{_name_constraint(query, index + 1)} fails on the sandbox's figures: {outcome.reason}"
                claims.append(Reason("only_as_written", message))
        return holds, claims

    def _blame(self, program: Program, outcome: Outcome, trip: Trip) -> tuple[str, str]:
        """The code for a program that does not hold, and what is said of it."""
        if isinstance(outcome, OwnFault):
            return "faulty_program", "is a fault of the query"
        if outcome.status == "error":
            return "constraint_error", "cannot be evaluated"
        if contradicts_trip(program, trip, self.sandbox):
            return "faulty_program", "is a fault of the query, as it contradicts the query's own trip"
        if names := unknown_names(program, trip, self.sandbox):
            return "unknown_name", f"fails, and names what {trip.target_city} does not have, {brief(names)}"
        return "constraint_fails", "fails"

    def _inspect(self, trip: Trip, plan: Any, like: Plan | None = None) -> Inspection | Reason:
        """The plan laid out for the rules, or why it cannot be."""
        for city in trip.start_city, trip.target_city:
            if city not in self.sandbox.cities and self.sandbox.known_cities.lang_of(city):
                self.sandbox.city(city)  # raises: a city of the benchmark calls for another sandbox
        if not isinstance(plan, dict) or "itinerary" not in plan:
            return Reason("no_itinerary", "the plan is not an object with the key `itinerary`")
        if _length(plan["itinerary"]) > MAX_PLAN_ENTRIES:
            return Reason("too_long", f"the plan is over the limit of {MAX_PLAN_ENTRIES:,} days and activities")
        inspection = Inspection(self.sandbox, self._timetables, trip, plan["itinerary"])
        if like:
            inspection.take_word_of(like)
        return inspection
