"""The benchmark's metrics over any number of verdicts, in constant memory."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from tripforge.evaluator.flags import ALL_FLAGS, EXTRA_FLAGS, GROUP_FLAGS
from tripforge.evaluator.verdict import Verdict

OVERALL_WEIGHTS = {"MicEPR": 0.1, "MacEPR": 0.1, "C-LPR": 0.25, "DAV": 0.05, "ATT": 0.05, "DDR": 0.05, "FPR": 0.4}

_PREFERENCES = ("DAV", "ATT", "DDR")


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def _commonest(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))


class Metrics:
    """`add` each verdict, then read the `summary`."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._flags: Counter[str] = Counter()
        self._failures: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._loopholes: Counter[str] = Counter()
        self._outcomes = Counter(holds=0, fails=0, error=0)
        self._preferences = dict.fromkeys(_PREFERENCES, 0.0)
        self._goals: dict[str, dict[str, float]] = {}
        self._groups_finished = 0

    def add(self, verdict: Verdict) -> None:
        counts, sensible, held = self._counts, verdict.passes_commonsense, sum(verdict.hard)
        counts["cases"] += 1
        counts["schema"] += verdict.schema
        counts["constraints"] += len(verdict.hard)
        counts["held"] += held
        counts["all held"] += all(verdict.hard)
        if sensible:
            counts["sensible"] += 1
            counts["sensible held"] += held
            counts["sensible, all held"] += all(verdict.hard)
        else:
            self._flags.update([flag for flag, failed in verdict.commonsense.items() if failed])
        if verdict.valid:
            counts["valid"] += 1
            counts["with loopholes"] += bool(verdict.realism)
            self._loopholes.update({reason.code for reason in verdict.realism})
        for name, score in zip(_PREFERENCES, verdict.preference or (), strict=False):
            self._preferences[name] += score
        for code, reason in {reason.code: reason for reason in reversed(verdict.reasons)}.items():
            self._failures[code] += 1
            if code not in self._examples:
                self._examples[code] = f"{verdict.uid}: {reason}"
        self._outcomes.update(verdict.outcomes)
        self._groups_finished = max(self._groups_finished, verdict.groups_finished)
        if own := verdict.preference_py:
            goal = self._goals.setdefault(own.goal, {"queries": 0, "scored": 0, "total": 0.0})
            goal["queries"] += 1
            if own.score is not None and sensible and all(verdict.hard):
                goal["scored"] += 1
                goal["total"] += own.score

    def summary(self) -> dict[str, Any]:
        """The metrics in percent, under the benchmark's names, then counts of plans."""
        counts, cases = self._counts, self._counts["cases"]
        # The benchmark counts a flag only if some plan of the batch gave it a column.
        columns = sum(map(len, GROUP_FLAGS[: self._groups_finished])) + len(self._flags.keys() & EXTRA_FLAGS)
        all_held, sensible_all_held = _percent(counts["all held"], cases), _percent(counts["sensible, all held"], cases)
        constraints = counts["constraints"]  # with none at all, each micro rate is its macro rate
        scores = {
            "schema_rate": _percent(counts["schema"], cases),
            "MicEPR": _percent(cases * columns - self._flags.total(), cases * columns),
            "MacEPR": _percent(counts["sensible"], cases),
            "MicLPR": _percent(counts["held"], constraints) if constraints else all_held,
            "MacLPR": all_held,
            "C-LPR": _percent(counts["sensible held"], constraints) if constraints else sensible_all_held,
            "MacC-LPR": sensible_all_held,
            "FPR": _percent(counts["valid"], cases),
            **{name: _percent(total, cases) for name, total in self._preferences.items()},
        }
        return {
            "cases": cases,
            **scores,
            "overall": sum(weight * scores[name] for name, weight in OVERALL_WEIGHTS.items()),
            "commonsense_columns": columns,
            "flag_counts": {flag: self._flags[flag] for flag in ALL_FLAGS},
            "valid": counts["valid"],
            "valid_with_loopholes": counts["with loopholes"],
            "loophole_counts": _commonest(self._loopholes),
            "failure_counts": _commonest(self._failures),
            "failure_examples": dict(sorted(self._examples.items())),
            "constraint_outcomes": dict(self._outcomes),
            "preference_py": {
                name: {
                    "queries": goal["queries"],
                    "scored": goal["scored"],
                    "mean": goal["total"] / goal["scored"] if goal["scored"] else None,
                }
                for name, goal in sorted(self._goals.items())
            },
        }


def summarise(verdicts: Iterable[Verdict]) -> dict[str, Any]:
    metrics = Metrics()
    for verdict in verdicts:
        metrics.add(verdict)
    return metrics.summary()
