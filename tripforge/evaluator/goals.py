"""A query's own goal, `preference_py`: the benchmark's score, the true score, and a plan's place."""

from collections.abc import Mapping
from math import isfinite
from typing import Any, NamedTuple

from tripforge.dsl import Program, compile_program
from tripforge.errors import InputError
from tripforge.evaluator.verdict import OwnPreference
from tripforge.plans import Plan
from tripforge.queries import Query
from tripforge.sandbox import Sandbox

SCALE_FIELDS = ("preference_typical", "preference_best")
GOAL_FIELDS = ("preference", "preference_en", "preference_py", *SCALE_FIELDS)
# The benchmark's score of a failed plan. Its programs also give it for a mean of nothing.
NO_SCORE = -1.0

_SIGNS = {"maximize": 1, "minimize": -1}
_POSITION_DIGITS = 9  # sums of floats may differ beyond them


class Goal(NamedTuple):
    line: str  # such as `maximize attraction_count`
    sign: int  # 1 if more is better, -1 if less is, and 0 if the line says neither
    variable: str
    program: Program

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> "Goal | None":
        """None if the record has no `preference_py`. Of a list, only the first item counts."""
        if not (source := record.get("preference_py")):
            return None
        text = source[0] if isinstance(source, list) else source
        line, _, program = text.partition("\n") if isinstance(text, str) else ("", "", "")
        line = line.removesuffix("\r")
        direction, variable, *_ = *line.split(" "), ""
        return cls(line, _SIGNS.get(direction, 0), variable, compile_program(program, repair=False))

    @property
    def fault(self) -> str | None:
        """Why no plan is better than another by it."""
        if not self.sign or not self.variable:
            return f"its first line is {self.line!r:.60}, and must be `maximize NAME` or `minimize NAME`"
        return self.program.problem

    def score(self, plan: Plan, sandbox: Sandbox) -> float | None:
        """The benchmark's figure; None on an error."""
        return self.program.number(self.variable, plan, sandbox)

    def measure(self, plan: Plan, sandbox: Sandbox) -> float | None:
        """The score if it measures anything, so that a plan with no meal does not have the nearest restaurants."""
        score = self.score(plan, sandbox)
        return score if score is not None and isfinite(score) and score != NO_SCORE else None


class Scale(NamedTuple):
    """The scores that a query stores for its goal."""

    typical: float
    best: float

    @classmethod
    def of(cls, query: Query, goal: Goal) -> "Scale | None":
        """None if the query stores none. Scores that make no scale are an InputError."""
        stored = [query.record.get(name) for name in SCALE_FIELDS]
        if all(value in (None, "") for value in stored):
            return None
        scale = cls(*map(_finite, stored))
        if not goal.sign * (scale.best - scale.typical) > 0:
            raise InputError(
                f"Query {query.uid} has preference_typical {stored[0]!r:.30} and preference_best {stored[1]!r:.30}. "
                f"Give two numbers of which the second is better for {goal.line!r:.60}, or neither."
            )
        return scale

    def position(self, score: float) -> float:
        """0 at the typical score and 1 at the best; it runs on beyond both."""
        return round((score - self.typical) / (self.best - self.typical), _POSITION_DIGITS)


def _finite(value: Any) -> float:
    """A number, which a table may hold as text; NaN for anything else."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return float("nan")
    return number if isfinite(number) else float("nan")


def judge_goal(
    query: Query, written: Plan, true: Plan | None, sandbox: Sandbox, *, feasible: bool
) -> OwnPreference | None:
    """`true` is the true plan of a strictly valid plan, and None for any other. None if the query has no goal."""
    if not (goal := Goal.of(query.record)):
        return None
    score = goal.score(written, sandbox) if feasible else NO_SCORE
    true_score = goal.measure(true, sandbox) if true else None
    if not (scale := Scale.of(query, goal)) or query.lacks_programs:
        return OwnPreference(goal.line, score, true_score)
    position = 0.0 if true_score is None else scale.position(true_score)
    return OwnPreference(goal.line, score, true_score, max(0.0, min(position, 1.0)), beats_best=position > 1)
