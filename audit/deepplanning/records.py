"""A task against itself: its dates, and the shape of its constraints."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from audit.findings import Code, FieldRef, Finding
from tripforge.deepplanning.database import MODES, number
from tripforge.deepplanning.scoring import ANSWER_FIELDS, BUDGET, DIRECTIONS, family_of
from tripforge.deepplanning.tasks import Task

ANSWER_MISSING = Code("answer_missing", "error", "A stored answer is absent, or is not in the task's tables.", "source")
UNSCORED = Code(
    "constraint_unscored", "error", "A constraint is misplaced or misnamed, so it is never scored.", "source"
)
PARTY_MISMATCH = Code("party_mismatch", "error", "A constraint or the rooms do not fit the party's size.", "source")
KEY_MISNAMED = Code(
    "key_misnamed", "warning", "A key says departure and its sentence arrival, or the reverse.", "source"
)

Parameters = Mapping[str, Mapping[str, Any]]  # by constraint key

TEXT_FIELDS = ("query", "query_with_constraints")
_ENDS = {
    "departure": re.compile(
        r"最[早晚](?:出发|发车|起飞)|(?:earliest|latest)[- ]depart|(?:departs|leaves) (?:the )?(?:earl|lat)", re.I
    ),
    "arrival": re.compile(r"最[早晚](?:到|抵)|(?:earliest|latest)[- ]arriv|arrives (?:the )?(?:earl|lat)", re.I),
}


def meta_field(*keys: str) -> FieldRef:
    return FieldRef("meta_info", keys=keys)


def constraint_field(*keys: str) -> FieldRef:
    return meta_field("hard_constraints", *keys)


def timed_end(key: str, params: Mapping[str, Any]) -> str:
    """Whether a constraint goes by departure or by arrival. Its sentence counts before its key."""
    stated = (end for end, words in _ENDS.items() if words.search(str(params.get("constraint_context"))))
    return next(stated, "arrival" if "arrival" in key else "departure")


def check_constraints(task: Task) -> Iterator[Finding]:
    meta = task.meta
    for key in filter(family_of, task.record["meta_info"]):
        yield UNSCORED.at(task.id, meta_field(key), f"{key} lies outside hard_constraints. Move it inside.")
    if not any(map(family_of, meta.hard_constraints)):
        yield UNSCORED.at(task.id, constraint_field(), "With no hard constraint, every plan scores 0.")
    if meta.room_number > meta.people_number:
        yield PARTY_MISMATCH.at(
            task.id, meta_field("room_number"), f"{meta.room_number} rooms for {meta.people_number}."
        )
    for key, params in meta.hard_constraints.items():
        if not (family := family_of(key)):
            yield UNSCORED.at(task.id, constraint_field(key), f"{key} begins with no prefix that the scorer knows.")
            continue
        answers = [f"{way}_{family}_no" for way in DIRECTIONS] if family in MODES else [ANSWER_FIELDS.get(family, "")]
        if not (number(params.get("max_budget")) if key == BUDGET else any(map(params.get, answers))):
            yield ANSWER_MISSING.at(task.id, constraint_field(key), f"{key} stores no answer.")
        if number(party := params.get("people_number", meta.people_number)) != meta.people_number:
            message = f"The constraint is for {party} people and the trip for {meta.people_number}."
            yield PARTY_MISMATCH.at(task.id, constraint_field(key, "people_number"), message)
        if re.search("earliest|latest", key) and (end := timed_end(key, params)) != timed_end(key, {}):
            message = f"The key is {key}, but its sentence goes by {end}: {params['constraint_context']}"
            yield KEY_MISNAMED.at(task.id, constraint_field(key), message)
