"""A trial's saved plans, judged and summed up for the report."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from trials.keys import constraint_keys
from trials.report import Failure, RunSummary, pass_rates, usage_sum
from tripforge.evaluator import Metrics, Verdict
from tripforge.queries import Query

_METRICS = ("FPR", "overall", "schema_rate", "MicEPR", "MacEPR", "MicLPR", "MacLPR", "C-LPR", "MacC-LPR")
_PREFERENCES = ("DAV", "ATT", "DDR")
_WITHOUT_PROGRAMS = ("schema_rate", "MicEPR", "MacEPR")  # all that can be known of a plan without them
_FAILURES_KEPT = 20


class Scored(NamedTuple):
    query: Query
    verdict: Verdict
    trajectory: Mapping[str, Any]


def lacks_programs(query: Query) -> bool:
    """As in a private split. An empty list is different: that query asks for nothing."""
    return query.record.get("hard_logic_py") in (None, "")


def _field(record: object, *path: str) -> Any:
    for name in path:
        record = record.get(name) if isinstance(record, dict) else None
    return record


def _reasons(verdict: Verdict, keys: list[str]) -> dict[str, str]:
    """The first message of each code. The last reasons are the unmet constraints, whose codes get their keys."""
    unmet = [f": {key}" for key, holds in zip(keys, verdict.hard, strict=True) if not holds]
    endings = [""] * (len(verdict.reasons) - len(unmet)) + unmet
    return {one.code + ending: one.message for one, ending in zip(verdict.reasons[::-1], endings[::-1], strict=True)}


def summarise_run(name: str, results: Iterable[Scored], unfinished: dict[str, str], fingerprint: str) -> RunSummary:
    """A constraint counts as passed only on a plan that passes commonsense, since an empty plan meets any budget."""
    metrics = Metrics()
    passes: dict[str, list[tuple[str, bool]]] = {"difficulty": [], "days": [], "constraint key": []}
    usage, without_programs = [], 0
    failures: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for query, verdict, trajectory in results:
        metrics.add(verdict)
        without_programs += lacks_programs(query)
        level = _field(query.record, "generation_profile", "difficulty", "level") or "unmeasured"
        passes["difficulty"].append((str(level), verdict.valid))
        passes["days"].append((str(query.trip.days), verdict.valid))
        held = [holds and verdict.passes_commonsense for holds in verdict.hard]
        keys = constraint_keys(query)
        passes["constraint key"] += zip(keys, held, strict=True)
        usage.append(trajectory.get("usage", {}))
        reasons = _reasons(verdict, keys)
        if trajectory.get("error") and not verdict.valid:  # the cause, without all that follows from having no plan
            reasons = (reasons if verdict.schema else {}) | {trajectory["status"]: trajectory["error"]}
        failures.update(reasons.keys())
        examples = {code: f"{query.uid}: {message}" for code, message in reasons.items()} | examples
    scores = metrics.summary()
    shown = (*_METRICS, *_PREFERENCES, "valid", "valid_with_loopholes") if scores["cases"] else ()
    return RunSummary(
        name=name,
        scored=scores["cases"],
        unfinished=unfinished,
        without_programs=without_programs,
        metrics={metric: scores[metric] for metric in (_WITHOUT_PROGRAMS if without_programs else shown)},
        pass_rates={} if without_programs else {group: pass_rates(results) for group, results in passes.items()},
        failures=[Failure(code, count, examples[code]) for code, count in failures.most_common(_FAILURES_KEPT)],
        usage=usage_sum(usage),
        fingerprint=fingerprint,
    )
