"""The benchmark's metrics over any number of verdicts, in constant memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Any

from tripforge.evaluator.flags import ALL_FLAGS, EXTRA_FLAGS, GROUP_FLAGS
from tripforge.evaluator.scores import GoalScore, Scores
from tripforge.evaluator.verdict import OwnPreference, Verdict

OVERALL_WEIGHTS = {"MicEPR": 0.1, "MacEPR": 0.1, "C-LPR": 0.25, "DAV": 0.05, "ATT": 0.05, "DDR": 0.05, "FPR": 0.4}

_PREFERENCES = ("DAV", "ATT", "DDR")


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def _mean(total: float, count: int) -> float | None:
    return total / count if count else None


def _commonest(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))


@dataclass
class _GoalTally:
    queries: int = 0
    scored: int = 0
    total: float = 0.0
    placed: int = 0
    places: float = 0.0
    beat_best: int = 0

    def add(self, own: OwnPreference, *, feasible: bool) -> None:
        self.queries += 1
        if own.score is not None and feasible:
            self.scored += 1
            self.total += own.score
        if own.place is not None:
            self.placed += 1
            self.places += own.place
            self.beat_best += own.beats_best

    def score(self) -> GoalScore:
        mean, place = _mean(self.total, self.scored), _mean(self.places, self.placed)
        return GoalScore(self.queries, self.scored, mean, self.placed, place, self.beat_best)


class Metrics:
    """`add` each verdict, then read the `scores`, or the same as JSON values in `summary`."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._flags: Counter[str] = Counter()
        self._failures: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._loopholes: Counter[str] = Counter()
        self._outcomes = Counter(holds=0, fails=0, error=0)
        self._preferences = dict.fromkeys(_PREFERENCES, 0.0)
        self._goals: dict[str, _GoalTally] = defaultdict(_GoalTally)
        self._groups_finished = 0

    def add(self, verdict: Verdict) -> None:
        counts, sensible = self._counts, verdict.passes_commonsense
        held, all_held = sum(verdict.hard), all(verdict.hard)
        counts["cases"] += 1
        counts["without programs"] += verdict.lacks_programs
        counts["schema"] += verdict.schema
        counts["constraints"] += len(verdict.hard)
        counts["held"] += held
        counts["all held"] += all_held
        if sensible:
            counts["sensible"] += 1
            counts["sensible held"] += held
            counts["sensible, all held"] += all_held
        else:
            for flag in compress(verdict.commonsense, verdict.commonsense.values()):
                self._flags[flag] += 1
        if verdict.valid:
            counts["valid"] += 1
            counts["with loopholes"] += bool(verdict.realism)
            self._loopholes.update({reason.code for reason in verdict.realism})
        if verdict.preference:
            for name, score in zip(_PREFERENCES, verdict.preference, strict=True):
                self._preferences[name] += score
        for code, reason in {reason.code: reason for reason in reversed(verdict.reasons)}.items():
            self._failures[code] += 1
            if code not in self._examples:
                self._examples[code] = f"{verdict.uid}: {reason}"
        for outcome in verdict.outcomes:
            self._outcomes[outcome] += 1
        self._groups_finished = max(self._groups_finished, verdict.groups_finished)
        if own := verdict.preference_py:
            self._goals[own.goal].add(own, feasible=sensible and all_held)

    def scores(self) -> Scores:
        """A pass rate over queries whose programs are unknown would count any sensible plan, so it is left out."""
        counts, cases = self._counts, self._counts["cases"]
        # The benchmark counts a flag only if some plan of the batch gave it a column.
        columns = sum(map(len, GROUP_FLAGS[: self._groups_finished])) + len(self._flags.keys() & EXTRA_FLAGS)
        goals = self._goals.values()
        scores = Scores(
            cases=cases,
            schema_rate=_percent(counts["schema"], cases),
            MicEPR=_percent(cases * columns - self._flags.total(), cases * columns),
            MacEPR=_percent(counts["sensible"], cases),
            commonsense_columns=columns,
            flag_counts={flag: self._flags[flag] for flag in ALL_FLAGS},
            loophole_counts=_commonest(self._loopholes),
            failure_counts=_commonest(self._failures),
            failure_examples=dict(sorted(self._examples.items())),
            constraint_outcomes=dict(self._outcomes),
            preference_py={name: goal.score() for name, goal in sorted(self._goals.items())},
            preference_place=_mean(sum(goal.places for goal in goals), sum(goal.placed for goal in goals)),
        )
        has_programs = (counts["constraints"] or self._goals) and not counts["without programs"]
        return self._with_pass_rates(scores) if has_programs else scores

    def _with_pass_rates(self, scores: Scores) -> Scores:
        counts, cases = self._counts, self._counts["cases"]
        constraints = counts["constraints"]  # with only preferences, each micro rate is its macro rate
        scores.MacLPR = _percent(counts["all held"], cases)
        scores.MacC_LPR = _percent(counts["sensible, all held"], cases)
        scores.MicLPR = _percent(counts["held"], constraints) if constraints else scores.MacLPR
        scores.C_LPR = _percent(counts["sensible held"], constraints) if constraints else scores.MacC_LPR
        scores.FPR = _percent(counts["valid"], cases)
        scores.DAV, scores.ATT, scores.DDR = (_percent(total, cases) for total in self._preferences.values())
        scores.valid, scores.valid_with_loopholes = counts["valid"], counts["with loopholes"]
        scores.strict_valid = counts["valid"] - counts["with loopholes"]
        scores.strict_pass_rate = _percent(scores.strict_valid, cases)
        by_name = scores.summary()
        scores.overall = sum(weight * by_name[name] for name, weight in OVERALL_WEIGHTS.items())
        return scores

    def summary(self) -> dict[str, Any]:
        return self.scores().summary()


def summarise(verdicts: Iterable[Verdict]) -> Scores:
    metrics = Metrics()
    for verdict in verdicts:
        metrics.add(verdict)
    return metrics.scores()
