"""A record's goal, derived again: its wording from the catalog, and its two scores from the plans that it stores."""

from collections.abc import Iterator, Mapping
from math import isclose
from typing import Any

from audit.dataset.folder import Dataset
from audit.findings import Code, FieldRef, Finding
from catalogs.goals import GoalKind, recognise_goal
from tripforge.dataset.layout import GOAL_FOLDERS
from tripforge.errors import InputError
from tripforge.evaluator import Evaluator
from tripforge.evaluator.goals import GOAL_FIELDS, SCALE_FIELDS, Goal, Scale
from tripforge.queries import Query
from tripforge.reading import read_json

GOAL_WRONG = Code(
    "goal_wrong", "error", "A record's goal is not the catalog's, lacks a field, or is not what its wording says."
)
SCORE_WRONG = Code(
    "goal_score_wrong", "error", "A stored score is not the true score of a strictly valid stored plan.", "source"
)
CANNOT_RANK = Code(
    "goal_cannot_rank", "error", "The best score found is too close to the typical one to rank agents.", "source"
)

_PROGRAM = FieldRef("preference_py")


def check_stored_goal(query: Query, dataset: Dataset, evaluator: Evaluator) -> Iterator[Finding]:
    """Losing every field of its goal does not excuse a record of the preference preset."""
    if dataset.manifest.settings.get("preset") != "preference" and query.record.keys().isdisjoint(GOAL_FIELDS):
        return
    plans = {}
    for folder, file in zip(GOAL_FOLDERS, dataset.layout.goal_plan_files(query.uid), strict=True):
        try:
            plans[folder] = read_json(file, allow_nan=True)
        except InputError as error:
            yield dataset.unreadable(query.uid, file, error)
    yield from check_goal(query, plans, evaluator)


def check_goal(query: Query, plans: Mapping[str, Any], evaluator: Evaluator) -> Iterator[Finding]:
    """`plans` has the typical and the best plan by their folders, as far as they could be read."""
    if lacking := [name for name in GOAL_FIELDS if name not in query.record]:
        yield GOAL_WRONG.at(query.uid, lacking[0], f"The record lacks {', '.join(lacking)}. Build it again.")
        return
    goal, recognised = Goal.of(query.record), recognise_goal(query.record[_PROGRAM.name])
    if not goal or not recognised:
        yield GOAL_WRONG.at(query.uid, _PROGRAM, "It is the program of no goal in the catalog. Restore it.")
        return
    kind, place = recognised
    for name, sentence in kind.wording(query.lang, place).items():
        if query.record[name] != sentence:
            yield GOAL_WRONG.at(query.uid, name, f"The wording of this {_PROGRAM.name} is {sentence!r}.")
    yield from _check_scale(query, goal, kind, plans, evaluator)


def _check_scale(
    query: Query, goal: Goal, kind: GoalKind, plans: Mapping[str, Any], evaluator: Evaluator
) -> Iterator[Finding]:
    try:
        scale = Scale.of(query, goal)
    except InputError as error:
        yield CANNOT_RANK.at(query.uid, SCALE_FIELDS[-1], str(error))
        return
    assert scale is not None
    if not kind.can_rank(*scale):
        message = f"The best score, {scale.best:g}, is too close to the typical one, {scale.typical:g}."
        yield CANNOT_RANK.at(query.uid, SCALE_FIELDS[-1], message)
    for name, folder, stored in zip(SCALE_FIELDS, GOAL_FOLDERS, scale, strict=True):
        if folder in plans and (fault := _plan_fault(query, plans[folder], stored, evaluator)):
            yield SCORE_WRONG.at(query.uid, name, f"The plan in {folder}/ {fault}")


def _plan_fault(query: Query, plan: Any, stored: float, evaluator: Evaluator) -> str | None:
    verdict = evaluator.judge(query, plan)
    if not verdict.strict or not verdict.preference_py:
        return f"is not strictly valid: {(verdict.reasons or verdict.realism)[0]}"
    if (score := verdict.preference_py.true_score) is None:
        return "has no score on the goal."
    return None if isclose(score, stored) else f"scores {score!r}, but the record says {stored!r}."
