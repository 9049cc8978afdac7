"""Each task's result in a run, and which requirements the failures point to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import log
from typing import Literal

import msgspec

from tripforge.plan_views import CityPlaces, PlanRows, TripView

Outcome = Literal["passed", "loophole", "failed", "no_usable_plan", "faulty_query", "not_judged"]

# Chance alone gives one key this much evidence about once in 400 runs (a one-sided G-test).
_ENOUGH_EVIDENCE = 7.9


class Requirement(msgspec.Struct, frozen=True, omit_defaults=True):
    key: str
    holds: bool | None  # None without a usable plan: an empty plan meets any budget, and that says nothing
    words: str = ""
    program: str = ""


class TaskResult(msgspec.Struct, kw_only=True, omit_defaults=True):
    id: str
    trip: TripView
    text: str
    outcome: Outcome
    requirements: list[Requirement]
    faults: dict[str, str] = {}  # by code
    loopholes: dict[str, str] = {}
    level: str | None = None
    preference: tuple[str, float | None] | None = None  # the wish, and the plan's place on its scale
    plan: PlanRows | None = None
    suspects: list[str] = []  # the keys that are blamed for the lack of a usable plan

    @property
    def keys(self) -> set[str]:
        return {requirement.key for requirement in self.requirements}

    @property
    def blamed(self) -> list[str]:
        broken = (requirement.key for requirement in self.requirements if requirement.holds is False)
        return list(dict.fromkeys([*broken, *self.suspects]))


class RunDetails(msgspec.Struct):
    """What the page shows of a run beyond its totals."""

    tasks: list[TaskResult] = []
    places: dict[str, CityPlaces] = {}


class Cause(msgspec.Struct, frozen=True):
    """A constraint key that failures point to. Each figure counts tasks."""

    key: str
    asked: int
    broken: int  # a usable plan did not meet it
    suspected: int  # there was no usable plan, and it is the likely reason


def _log_likelihood(failed: int, total: int) -> float:
    return sum(count * log(count / total) for count in (failed, total - failed) if count)


def _evidence(failed_with: int, total_with: int, failed: int, total: int) -> float:
    """The G statistic for tasks with a key failing more often than the others; 0 if they do not."""
    if failed_with * total <= failed * total_with:
        return 0
    apart = _log_likelihood(failed_with, total_with) + _log_likelihood(failed - failed_with, total - total_with)
    return 2 * (apart - _log_likelihood(failed, total))


def _key_counts(tasks: Iterable[TaskResult]) -> Counter[str]:
    return Counter(key for task in tasks for key in task.keys)


def name_suspects(tasks: Sequence[TaskResult]) -> None:
    """Fill in the `suspects` of the tasks that have no usable plan.

    The key that best tells those tasks from the others is blamed for all that have it. They are set aside, so that
    the keys which merely came with it go free, and the next is looked for. A task that is left over is blamed on
    those of its keys that never got a usable plan.
    """
    planned = [task for task in tasks if task.outcome in ("passed", "loophole", "failed")]
    unexplained = [task for task in tasks if task.outcome == "no_usable_plan"]
    with_plan = _key_counts(planned)
    while unexplained:
        failed, total = len(unexplained), len(unexplained) + len(planned)
        evidence = {
            key: _evidence(count, count + with_plan[key], failed, total)
            for key, count in _key_counts(unexplained).items()
        }
        if (most := max(evidence.values(), default=0)) < _ENOUGH_EVIDENCE:
            break
        guilty = {key for key, weight in evidence.items() if weight == most}
        for task in unexplained:
            task.suspects = sorted(task.keys & guilty)
        unexplained = [task for task in unexplained if not task.suspects]
    for task in unexplained:
        task.suspects = sorted(task.keys - with_plan.keys())


def key_results(tasks: Iterable[TaskResult]) -> Iterator[tuple[str, bool]]:
    """Whether each requirement was met. A task with no usable plan counts against its suspects alone."""
    for task in tasks:
        yield from ((each.key, each.holds) for each in task.requirements if each.holds is not None)
        yield from ((key, False) for key in task.suspects)


def causes_of(tasks: Sequence[TaskResult]) -> list[Cause]:
    """The keys behind the most failures come first. An agent that never gave a usable plan points to none."""
    if not any(requirement.holds is not None for task in tasks for requirement in task.requirements):
        return []
    asked = _key_counts(tasks)
    blamed = Counter(key for task in tasks for key in task.blamed)
    suspected = Counter(key for task in tasks for key in task.suspects)
    ranked = sorted(blamed, key=lambda key: (-blamed[key], asked[key], key))
    return [Cause(key, asked[key], blamed[key] - suspected[key], suspected[key]) for key in ranked]
