"""An evaluation's summary as text for people."""

from itertools import islice
from typing import Any

from tripforge.evaluator.metrics import OVERALL_WEIGHTS
from tripforge.evaluator.realism import LOOPHOLES

_SHOWN = 8
_EXAMPLE_CHARS = 160
_METRICS = {
    "schema_rate": "plans that fit the schema",
    "MicEPR": "commonsense checks passed",
    "MacEPR": "plans that pass commonsense",
    "MicLPR": "constraints that hold",
    "MacLPR": "plans whose constraints all hold",
    "C-LPR": "constraints that hold on a plan that passes commonsense",
    "MacC-LPR": "plans that pass commonsense and all constraints",
    "FPR": "valid plans",
    "DAV": "visits a day",
    "ATT": "short journeys",
    "DDR": "meals a day",
}
_NOTICES = {
    "queries_with_faulty_programs": "Queries with a program that can never run (no fault of the plan, yet false)",
    "queries_without_constraints": "Queries with no hard_logic_py, scored without constraints",
    "missing_plans": "Missing plans, scored as failures (--only-given leaves them out)",
    "unreadable_plans": "Unreadable plans, scored as failures",
    "plans_in_other_language": "Plans that name their cities in the other language",
    "plans_without_query": "Plans with no query, not scored",
}


def _metric_line(name: str, value: float) -> str:
    weight = OVERALL_WEIGHTS.get(name)
    share = f"× {weight:.2f} = {weight * value:5.2f}" if weight else ""
    return f"  {name:<12}{value:7.2f} {share:<15} {_METRICS[name]}"


def describe_scores(summary: dict[str, Any]) -> str:
    """The metrics with each one's share of the overall score, the commonest failures and the loopholes."""
    outcomes = summary["constraint_outcomes"]
    lines = [
        f"Valid plans: {summary['valid']} of {summary['cases']}",
        *(_metric_line(name, summary[name]) for name in _METRICS),
        f"  {'overall':<12}{summary['overall']:22.2f}",
        "",
        f"Constraints: {outcomes['holds']} hold, {outcomes['fails']} fail, {outcomes['error']} cannot be evaluated",
    ]
    if failures := summary["failure_counts"]:
        lines += ["", "Commonest failures, in plans (--verdicts FILE gives each plan's reasons):"]
        for code, count in islice(failures.items(), _SHOWN):
            example = summary["failure_examples"][code]
            lines.append(
                f"  {count:>6}  {code}, as in {example[:_EXAMPLE_CHARS]}{'...' * (len(example) > _EXAMPLE_CHARS)}"
            )
    lines += ["", f"Realism: {summary['valid_with_loopholes']} of {summary['valid']} valid plans rely on a loophole"]
    lines += [f"  {count:>6}  {code}: {LOOPHOLES.get(code, '')}" for code, count in summary["loophole_counts"].items()]
    if goals := summary["preference_py"]:
        lines += ["", "The queries' own preferences (preference_py):"]
        for name, goal in goals.items():
            mean = "no mean" if goal["mean"] is None else f"mean {goal['mean']:g}"
            lines.append(f"  {name}: {mean}, from {goal['scored']} of {goal['queries']} queries")
    return "\n".join(lines)


def describe_evaluation(summary: dict[str, Any]) -> str:
    """What could not be scored as given, then the scores."""
    notices = [
        f"{notice}: {len(uids)} ({', '.join(uids[:_SHOWN])}{', ...; --json lists all' * (len(uids) > _SHOWN)})"
        for key, notice in _NOTICES.items()
        if (uids := summary[key])
    ]
    if summary["queries_left_out"]:
        notices.append(f"Queries left out: {summary['queries_left_out']}")
    return "\n".join([*notices, ""] * bool(notices) + [describe_scores(summary)])
