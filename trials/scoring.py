"""A trial's saved plans, judged and summed up for the report."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from catalogs.catalog import Catalog
from trials.attempt import Trajectory
from trials.keys import constraint_keys
from trials.profiles import difficulty_of
from trials.report import Rate, RunSummary, failures_of, pass_rates, usage_sum
from trials.report_tasks import Outcome, Requirement, RunDetails, TaskResult, causes_of, key_results, name_suspects
from trials.tools.splits import preference_in_words
from tripforge.evaluator import Metrics, Verdict
from tripforge.evaluator.query_faults import missing_connection
from tripforge.evaluator.scores import Scores
from tripforge.plan_views import places_by_city, plan_rows, trip_view
from tripforge.queries import Query
from tripforge.sandbox import Sandbox

_METRICS = (
    *("FPR", "strict_pass_rate", "overall", "schema_rate", "MicEPR", "MacEPR", "MicLPR", "MacLPR", "C-LPR", "MacC-LPR"),
    *("DAV", "ATT", "DDR", "valid", "strict_valid", "valid_with_loopholes", "preference_place"),
)


class Scored(NamedTuple):
    query: Query
    verdict: Verdict
    trajectory: Trajectory
    plan: Any


def _plan_faults(scored: Scored, keys: list[str]) -> dict[str, str]:
    """The first message of each code. The last reasons are the unmet constraints, whose codes get their keys."""
    verdict, trajectory = scored.verdict, scored.trajectory
    unmet = [key for key, holds in zip(keys, verdict.hard, strict=True) if not holds]
    codes = [reason.code for reason in verdict.reasons]
    for position, key in enumerate(unmet, len(codes) - len(unmet)):
        codes[position] += f": {key}"
    faults: dict[str, str] = {}
    if verdict.schema or not trajectory.error:  # else they all follow from having no plan
        for code, reason in zip(codes, verdict.reasons, strict=True):
            faults.setdefault(code, reason.message)
    if trajectory.error and not verdict.valid:
        faults[trajectory.status] = trajectory.error
    return faults


def _query_fault(scored: Scored, sandbox: Sandbox) -> str | None:
    """Why no plan at all could have passed, if that is so."""
    faulty_programs = (reason for reason in scored.verdict.reasons if reason.code == "faulty_program")
    fault = missing_connection(scored.query.trip, sandbox) or next(faulty_programs, None)
    return fault.message if fault else None


def _outcome(scored: Scored) -> Outcome:
    verdict = scored.verdict
    if not (verdict.schema and verdict.passes_commonsense):
        return "no_usable_plan"
    if scored.query.lacks_programs:
        return "not_judged"
    if not verdict.valid:
        return "failed"
    return "passed" if verdict.strict else "loophole"


def _requirements(scored: Scored, keys: list[str], *, are_judged: bool) -> list[Requirement]:
    programs, sentences = scored.query.programs, scored.query.record.get("hard_logic_nl")
    if not isinstance(sentences, list) or len(sentences) != len(programs):
        sentences = [""] * len(programs)
    return [
        Requirement(key, holds if are_judged else None, str(words), program)
        for key, holds, words, program in zip(keys, scored.verdict.hard, sentences, programs, strict=True)
    ]


def _task_result(scored: Scored, sandbox: Sandbox, catalog: Catalog) -> TaskResult:
    query, verdict = scored.query, scored.verdict
    keys, fault, goal = constraint_keys(query, catalog), _query_fault(scored, sandbox), verdict.preference_py
    outcome = "faulty_query" if fault else _outcome(scored)
    return TaskResult(
        id=query.uid,
        trip=trip_view(query.trip),
        text=query.text,
        outcome=outcome,
        requirements=_requirements(scored, keys, are_judged=outcome not in ("faulty_query", "no_usable_plan")),
        faults={"faulty_query": fault} if fault else _plan_faults(scored, keys),
        loopholes={reason.code: reason.message for reason in verdict.realism},
        level=difficulty_of(query) or None,
        preference=(preference_in_words(query) or goal.goal, goal.place) if goal else None,
        plan=plan_rows(scored.plan) if verdict.schema else None,
    )


def _pass_rates(tasks: list[TaskResult]) -> dict[str, dict[str, Rate]]:
    validity = [(task, task.outcome in ("passed", "loophole")) for task in tasks]
    return {
        "difficulty": pass_rates((task.level or "unmeasured", is_valid) for task, is_valid in validity),
        "days": pass_rates((str(task.trip["days"]), is_valid) for task, is_valid in validity),
        "constraint key": pass_rates(key_results(tasks)),
    }


def _known_metrics(totals: Scores) -> dict[str, int | float]:
    scores = totals.summary()
    known = {metric: scores[metric] for metric in _METRICS if scores.get(metric) is not None}
    return known | {f"place: {name}": one.place for name, one in totals.preference_py.items() if one.place is not None}


def summarise_run(name: str, results: Iterable[Scored], sandbox: Sandbox, catalog: Catalog) -> RunSummary:
    """The metrics are those of `evaluate`. A faulty query is named, and is in no pass rate and no failure."""
    metrics, tasks, usage, without_programs = Metrics(), [], [], 0
    for scored in results:
        metrics.add(scored.verdict)
        usage.append(scored.trajectory.usage)
        without_programs += scored.query.lacks_programs
        tasks.append(_task_result(scored, sandbox, catalog))
    name_suspects(tasks)
    fair = [task for task in tasks if task.outcome != "faulty_query"]
    known = _known_metrics(metrics.scores()) if tasks else {}
    return RunSummary(
        name=name,
        scored=len(tasks),
        without_programs=without_programs,
        faulty_queries={task.id: task.faults["faulty_query"] for task in tasks if task.outcome == "faulty_query"},
        metrics=known,
        pass_rates=_pass_rates(fair) if fair and "FPR" in known else {},
        failures=failures_of(fair),
        causes=causes_of(fair),
        usage=usage_sum(usage),
        details=RunDetails(tasks, places_by_city(sandbox, (task.trip["target"] for task in tasks if task.plan))),
    )
