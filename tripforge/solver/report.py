"""What `solve` says of each query and of a whole run."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec

from tripforge.cities import Lang
from tripforge.evaluator.verdict import OwnPreference
from tripforge.results import Result
from tripforge.solver.solution import Status

SOLUTIONS_FILE = "solutions.jsonl"

_REMARKS_SHOWN = 10


class SolutionLine(msgspec.Struct):
    """A line of `solutions.jsonl`."""

    uid: str
    status: Status
    explanation: str
    loopholes: list[str]
    preference: tuple[float, float, float] | None
    conflict: list[int]
    misses: list[int]
    facts: list[str]
    timed_out: bool
    files: list[str]
    without_counter_plan: dict[int, str]
    faulty: bool = False
    preference_py: OwnPreference | None = None
    goal_fault: str = ""

    @property
    def remark(self) -> str:
        """Why the query needs a look; empty if it does not."""
        if self.status == "unchecked":  # said once for the whole run
            return ""
        if self.status != "solved" or self.loopholes or self.goal_fault:
            return self.explanation
        missing = self.without_counter_plan.items()
        return " ".join(f"hard_logic_py[{index}] has no counter-plan: {reason}." for index, reason in missing)


class SolveResult(Result, kw_only=True):
    """A run's settings and totals, which are also its manifest."""

    format_version: int
    generator: str
    lang: Lang
    queries_digest: str
    sandbox_fingerprint: str
    time_limit: float
    seed: int
    counter_plans: bool
    queries: int
    solved: int
    impossible: int
    unknown: int
    unchecked: int  # queries with no programs
    faulty: int  # of the impossible and the unknown
    unrealistic: int  # of the solved
    timed_out: int
    loopholes: dict[str, int]
    preference: dict[str, float]  # the means over the solved
    optimised: int = 0  # of the solved: those with a `preference_py` that the search could follow
    requirements_without_counter_plan: int
    remarks: dict[str, str]  # by uid


def tally(settings: dict[str, Any], lines: Sequence[SolutionLine]) -> SolveResult:
    statuses = Counter(line.status for line in lines)
    solved = [line for line in lines if line.status == "solved"]
    scores = zip(*(line.preference for line in solved if line.preference), strict=True)
    return SolveResult(
        **settings,
        queries=len(lines),
        solved=statuses["solved"],
        impossible=statuses["impossible"],
        unknown=statuses["unknown"],
        unchecked=statuses["unchecked"],
        faulty=sum(line.faulty for line in lines),
        unrealistic=sum(bool(line.loopholes) for line in solved),
        timed_out=sum(line.timed_out for line in lines),
        loopholes=dict(Counter(code for line in solved for code in line.loopholes).most_common()),
        preference={name: round(fmean(values), 4) for name, values in zip(("DAV", "ATT", "DDR"), scores, strict=False)},
        optimised=sum(bool(line.preference_py) and not line.goal_fault for line in solved),
        requirements_without_counter_plan=sum(len(line.without_counter_plan) for line in lines),
        remarks={line.uid: line.remark for line in lines if line.remark},
    )


def describe_run(result: SolveResult, folder: Path) -> str:
    """A run as text for people."""
    lines = [f"Queries: {result.queries:,}."]
    if result.unchecked < result.queries:
        lines[0] += (
            f" Solved: {result.solved:,} ({result.unrealistic:,} only by an unrealistic plan)."
            f" Impossible: {result.impossible:,}. Unknown: {result.unknown:,}."
        )
    if result.unchecked:
        lines.append(
            f"With no programs: {result.unchecked:,}. Their plans, in {folder / 'unchecked'}, are for the trip alone "
            "and may miss anything that the text asks."
        )
    if result.faulty:
        lines.append(f"Faulty queries: {result.faulty:,}. `tripforge audit queries` says more.")
    if result.preference:
        lines.append("Mean " + ", ".join(f"{name} {value:.3f}" for name, value in result.preference.items()))
    if result.optimised:
        lines.append(
            f"With a preference_py: {result.optimised:,}. Each has the best plan found, which may not be optimal."
        )
    if result.counter_plans:
        lines.append(f"Requirements without a counter-plan: {result.requirements_without_counter_plan:,}")
    if result.timed_out:
        lines.append(f"The clock cut {result.timed_out:,} searches short, so their results may not repeat.")
    remarks = [f"  {uid}: {remark}" for uid, remark in result.remarks.items()]
    lines += remarks[:_REMARKS_SHOWN]
    if len(remarks) > _REMARKS_SHOWN:
        lines.append(f"  and {len(remarks) - _REMARKS_SHOWN:,} more")
    return "\n".join([*lines, f"Plans: {folder}", f"Each query's outcome: {folder / SOLUTIONS_FILE}"])
