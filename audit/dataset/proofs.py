"""A record's proofs, judged again: the seed plan shows that it can be met, each counter-plan that a part matters."""

from collections.abc import Iterator, Sequence
from typing import Any

from audit.findings import PROGRAMS, Code, FieldRef, Finding
from catalogs.plugins import load_catalog
from tripforge.dataset.layout import COUNTER_PLANS_FOLDER
from tripforge.dsl import Program, compile_program
from tripforge.evaluator import Evaluator
from tripforge.plans import Plan, trip_of
from tripforge.queries import Query, Trip

SEED_INVALID = Code(
    "seed_plan_invalid", "error", "The seed plan fails the schema or commonsense, or is for another trip.", "source"
)
SEED_FAILS = Code("seed_plan_fails", "error", "A program does not hold on the record's seed plan.", "source")
SEED_UNREALISTIC = Code(
    "seed_plan_unrealistic", "warning", "The benchmark accepts the seed plan, but nobody could follow it.", "source"
)
COUNTER_MISSING = Code("counter_plan_missing", "error", "A requirement has no counter-plan.", "source")
COUNTER_WRONG = Code(
    "counter_plan_wrong", "error", "A counter-plan is not a valid plan that breaks its own requirement alone.", "source"
)

SEED_PLAN, COUNTER_PLANS = FieldRef("seed_plan"), FieldRef(COUNTER_PLANS_FOLDER)


def check_proofs(query: Query, seed_plan: Any, counter_plans: Any, evaluator: Evaluator) -> list[Finding]:
    """Judge a seed plan and the list of counter-plans, both as their files hold them."""
    findings = list(check_seed_plan(query, seed_plan, evaluator))
    return [*findings, *check_counter_plans(query, counter_plans, evaluator, None if findings else seed_plan)]


def check_seed_plan(query: Query, plan: Any, evaluator: Evaluator) -> Iterator[Finding]:
    fault = _form_fault(plan, query.trip, evaluator)
    flaws = [] if fault else evaluator.flaws(query.trip, plan)  # one inspection settles nearly every plan
    if flaws:
        fault = _commonsense_fault(plan, query.trip, evaluator)
    if fault:
        yield SEED_INVALID.at(query.uid, SEED_PLAN, f"The seed plan {fault}")
        return
    for index, source in enumerate(query.programs):
        if not (outcome := compile_program(source).run(plan, evaluator.sandbox)).holds:
            verb = "is false" if outcome.status == "fails" else "cannot be evaluated"
            message = f"The program {verb} on the seed plan: {outcome.reason}"
            yield SEED_FAILS.at(query.uid, PROGRAMS.item(index), message)
    if flaws:
        yield SEED_UNREALISTIC.at(query.uid, SEED_PLAN, f"The seed plan is unrealistic: {_first_of(flaws)}")


def check_counter_plans(
    query: Query, plans: Any, evaluator: Evaluator, sound_seed: Plan | None = None
) -> Iterator[Finding]:
    """`sound_seed` is the seed plan if `check_seed_plan` found nothing: what is the same in both is judged once."""
    programs = list(map(compile_program, query.programs))
    if not isinstance(plans, list) or len(plans) != len(programs):
        message = f"The counter-plans must be a list with one entry for each of the {len(programs)} programs."
        yield COUNTER_MISSING.at(query.uid, COUNTER_PLANS, message)
        return
    for index, plan in enumerate(plans):
        field, program = COUNTER_PLANS.item(index), PROGRAMS.item(index)
        if plan is not None:
            fault = _form_fault(plan, query.trip, evaluator) or _commonsense_fault(
                plan, query.trip, evaluator, sound_seed
            )
            if fault := fault or _verdict_fault(plan, programs, index, evaluator):
                yield COUNTER_WRONG.at(query.uid, field, f"The counter-plan of {program} {fault}")
        elif not _is_basic(query.programs[index]):
            yield COUNTER_MISSING.at(query.uid, field, f"{program} is not basic and has no counter-plan.")


def _is_basic(program: str) -> bool:
    constraint = load_catalog().recognise(program)
    return constraint is not None and constraint.kind.family == "basic"


def _form_fault(plan: Any, trip: Trip, evaluator: Evaluator) -> str | None:
    if reasons := evaluator.schema(plan):
        return f"fails the schema: {_first_of(reasons)}"
    if (planned := trip_of(plan)) != trip:
        return f"is for {_in_words(planned)}, but the record is for {_in_words(trip)}."
    return None


def _commonsense_fault(plan: Plan, trip: Trip, evaluator: Evaluator, like: Plan | None = None) -> str | None:
    if reasons := evaluator.commonsense(trip, plan, like=like):
        return f"fails commonsense: {_first_of(reasons)}"
    return None


def _verdict_fault(plan: Any, programs: list[Program], own: int, evaluator: Evaluator) -> str | None:
    status = programs[own].status(plan, evaluator.sandbox)
    if status == "holds":
        return "meets that program."
    if status == "error":
        reason = programs[own].run(plan, evaluator.sandbox).reason
        return f"makes that program raise an error, which proves nothing: {reason}"
    for index, program in enumerate(programs):
        if index != own and not program.holds(plan, evaluator.sandbox):
            return f"also breaks {PROGRAMS.item(index)}: {program.run(plan, evaluator.sandbox).reason}"
    return None


def _in_words(trip: Trip) -> str:
    return f"{trip.start_city} to {trip.target_city} (days {trip.days}, people {trip.people})"


def _first_of(reasons: Sequence[object]) -> str:
    return f"{reasons[0]} (and {len(reasons) - 1} more)" if len(reasons) > 1 else str(reasons[0])
