"""An evaluation's summary as text for people."""

from collections.abc import Iterator
from itertools import islice

from tripforge.evaluator.metrics import OVERALL_WEIGHTS
from tripforge.evaluator.realism import LOOPHOLES
from tripforge.evaluator.scores import Evaluation, Scores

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
    "queries_with_faulty_programs": "Queries with a program that no plan can meet (no fault of the plan, yet false)",
    "queries_with_faulty_trips": "Queries for a trip that has no train or flight (no fault of the plan)",
    "queries_with_unknown_names": "Queries whose failed program names what the sandbox lacks (try `audit queries`)",
    "queries_without_constraints": "Queries with no hard_logic_py (--uids chooses the others)",
    "missing_plans": "Missing plans, scored as failures (--only-given leaves them out)",
    "unreadable_plans": "Unreadable plans, scored as failures",
    "plans_in_other_language": "Plans that name their cities in the other language",
    "plans_without_query": "Plans with no query, not scored",
}
_UNSCORED = "No pass rate and no overall score: without its programs, nothing shows that a plan meets a query."


def _metric_line(name: str, value: float) -> str:
    weight = OVERALL_WEIGHTS.get(name)
    share = f"× {weight:.2f} = {weight * value:5.2f}" if weight else ""
    return f"  {name:<12}{value:7.2f} {share:<15} {_METRICS[name]}"


def _metric_lines(scores: Scores) -> list[str]:
    by_name = scores.summary()
    metrics = [_metric_line(name, by_name[name]) for name in _METRICS if by_name[name] is not None]
    if scores.overall is None:
        return [_UNSCORED, f"Plans judged: {scores.cases}", *metrics]
    outcomes = scores.constraint_outcomes
    return [
        f"Valid plans: {scores.valid} of {scores.cases}",
        *metrics,
        f"  {'overall':<12}{scores.overall:22.2f}",
        f"Strict pass rate: {scores.strict_pass_rate:.2f} ({scores.strict_valid} valid plans have no loophole)",
        "",
        f"Constraints: {outcomes['holds']} hold, {outcomes['fails']} fail, {outcomes['error']} cannot be evaluated",
    ]


def _failure_lines(scores: Scores) -> Iterator[str]:
    if scores.failure_counts:
        yield "Commonest failures, in plans (--verdicts FILE gives each plan's reasons):"
    for code, count in islice(scores.failure_counts.items(), _SHOWN):
        example = scores.failure_examples[code]
        ellipsis = "..." if len(example) > _EXAMPLE_CHARS else ""
        yield f"  {count:>6}  {code}, as in {example[:_EXAMPLE_CHARS]}{ellipsis}"


def _realism_lines(scores: Scores) -> Iterator[str]:
    if scores.valid is not None:
        yield f"Realism: {scores.valid_with_loopholes} of {scores.valid} valid plans rely on a loophole"
    elif scores.loophole_counts:
        yield "Realism: loopholes in the plans that fail nothing else"
    for code, count in scores.loophole_counts.items():
        yield f"  {count:>6}  {code}: {LOOPHOLES.get(code, '')}"


def _goal_lines(scores: Scores) -> Iterator[str]:
    if scores.preference_py:
        yield "The queries' own preferences (preference_py):"
    for name, goal in scores.preference_py.items():
        mean = "no mean" if goal.mean is None else f"mean {goal.mean:g}"
        place = "" if goal.place is None else f"; place {goal.place:.3f}"
        better = f"; {goal.beat_best} better than the best found" if goal.beat_best else ""
        yield f"  {name}: {mean}, from {goal.scored} of {goal.queries} queries{place}{better}"
    if scores.preference_place is not None:
        yield (
            f"Mean place: {scores.preference_place:.3f} (1 is the best plan found; 0 is a typical plan, a worse one, "
            "or one that is not strictly valid)"
        )


def _notice_lines(evaluation: Evaluation) -> Iterator[str]:
    for key, notice in _NOTICES.items():
        if uids := getattr(evaluation, key):
            more = ", ...; --json lists all" if len(uids) > _SHOWN else ""
            yield f"{notice}: {len(uids)} ({', '.join(uids[:_SHOWN])}{more})"
    if evaluation.queries_left_out:
        yield f"Queries left out: {evaluation.queries_left_out}"


def describe_scores(scores: Scores) -> str:
    """The metrics with each one's share of the overall score, the commonest failures and the loopholes."""
    parts = _metric_lines(scores), _failure_lines(scores), _realism_lines(scores), _goal_lines(scores)
    return "\n\n".join(filter(None, map("\n".join, parts)))


def describe_evaluation(evaluation: Evaluation) -> str:
    """What could not be scored as given, then the scores."""
    return "\n\n".join(filter(None, ["\n".join(_notice_lines(evaluation)), describe_scores(evaluation)]))
