"""A trial's saved plans, judged and summed up for the report."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from catalogs.catalog import Catalog
from trials.attempt import Trajectory
from trials.keys import constraint_keys
from trials.profiles import difficulty_of
from trials.report import Failure, RunSummary, pass_rates, usage_sum
from tripforge.evaluator import Metrics, Verdict
from tripforge.evaluator.query_faults import missing_connection
from tripforge.queries import Query
from tripforge.sandbox import Sandbox

_METRICS = (
    *("FPR", "strict_pass_rate", "overall", "schema_rate", "MicEPR", "MacEPR", "MicLPR", "MacLPR", "C-LPR", "MacC-LPR"),
    *("DAV", "ATT", "DDR", "valid", "strict_valid", "valid_with_loopholes", "preference_place"),
)
_FAILURES_KEPT = 20


class Scored(NamedTuple):
    query: Query
    verdict: Verdict
    trajectory: Trajectory


def _plan_faults(scored: Scored, keys: list[str]) -> dict[str, str]:
    """The first message of each code. The last reasons are the unmet constraints, whose codes get their keys."""
    _, verdict, trajectory = scored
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


def _passes(scored: Scored, keys: list[str]) -> dict[str, list[tuple[str, bool]]]:
    """A constraint counts as passed only on a plan that passes commonsense, since an empty plan meets any budget."""
    query, verdict, _ = scored
    held = [holds and verdict.passes_commonsense for holds in verdict.hard]
    return {
        "difficulty": [(difficulty_of(query) or "unmeasured", verdict.valid)],
        "days": [(str(query.trip.days), verdict.valid)],
        "constraint key": list(zip(keys, held, strict=True)),
    }


def summarise_run(name: str, results: Iterable[Scored], sandbox: Sandbox, catalog: Catalog) -> RunSummary:
    """The metrics are those of `evaluate`. A faulty query is named, and is in no pass rate and no failure."""
    metrics = Metrics()
    passes: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    usage, faulty, without_programs = [], {}, 0
    failures: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for scored in results:
        query = scored.query
        metrics.add(scored.verdict)
        usage.append(scored.trajectory.usage)
        without_programs += query.lacks_programs
        if fault := _query_fault(scored, sandbox):
            faulty[query.uid] = fault
            continue
        keys = constraint_keys(query, catalog)
        for group, outcomes in _passes(scored, keys).items():
            passes[group] += outcomes
        for code, message in _plan_faults(scored, keys).items():
            failures[code] += 1
            examples.setdefault(code, f"{query.uid}: {message}")
    totals = metrics.scores()
    scores = totals.summary()
    known = {metric: scores[metric] for metric in _METRICS if scores.get(metric) is not None}
    known |= {f"place: {name}": goal.place for name, goal in totals.preference_py.items() if goal.place is not None}
    return RunSummary(
        name=name,
        scored=scores["cases"],
        without_programs=without_programs,
        faulty_queries=faulty,
        metrics=known if scores["cases"] else {},
        pass_rates={group: pass_rates(outcomes) for group, outcomes in passes.items()} if "FPR" in known else {},
        failures=[Failure(code, count, examples[code]) for code, count in failures.most_common(_FAILURES_KEPT)],
        usage=usage_sum(usage),
    )
