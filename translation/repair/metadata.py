"""What a generated record says about its own programs and text, brought up to date after an edit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from audit.findings import SENTENCES
from audit.settling import stamp, stamp_of, with_stamp
from catalogs.catalog import Catalog
from catalogs.constraints import Constraint
from tripforge.queries import Query

PROFILE_FIELD = "generation_profile"
# The profile's lists that are parallel to the programs, and the item that a constraint has in each.
_DESCRIPTIONS: dict[str, Callable[[Constraint], Any]] = {
    "constraint_keys": lambda constraint: constraint.key,
    "constraint_categories": lambda constraint: constraint.category,
    "constraint_tags": lambda constraint: list(constraint.tags),
    "constraint_metadata": lambda constraint: constraint.metadata,
}
# What each parallel list has for a program that was added, until its constraint is known.
_BLANK_ITEMS: dict[str, object] = {
    "constraint_keys": "",
    "constraint_categories": "",
    "constraint_tags": [],
    "constraint_metadata": {},
    "phrasings": 0,
}


def earlier_positions(before: Sequence[str], after: Sequence[str]) -> list[int | None]:
    """For each program, where it or the one that it replaced stood; None for one that was added."""
    positions: list[int | None] = [before.index(program) if program in before else None for program in after]
    replaced = (index for index, program in enumerate(before) if program not in after)
    return [next(replaced, None) if position is None else position for position in positions]


def with_fresh_metadata(given: Query, query: Query, catalog: Catalog) -> Query:
    """`query` is a new version of `given`. Any record but a generated one is left as it is."""
    if query is given or not isinstance(query.record.get(PROFILE_FIELD), dict):
        return query
    if query.programs != given.programs:
        query = _described_again(given, query, catalog)
    record, told = query.record, catalog.original(query)
    if told and (told.text == query.text or "story" in record[PROFILE_FIELD]):  # a story does not hold its sentences
        record = record | {SENTENCES.name: told.sentences}
    if not (told and told.text == query.text) and query.text != given.text and not stamp_of(query):
        record = with_stamp(record, stamp(query, "rule"))  # the audit then reads it, as a text in other words
    return replace(query, record=record)


def _described_again(given: Query, query: Query, catalog: Catalog) -> Query:
    positions = earlier_positions(given.programs, query.programs)

    def moved(items: Sequence[Any], added: Any) -> list[Any]:
        is_parallel = len(items) == len(given.programs)
        return [added if position is None else items[position] for position in positions] if is_parallel else [*items]

    profile = dict(query.record[PROFILE_FIELD])
    profile |= {name: moved(profile[name], blank) for name, blank in _BLANK_ITEMS.items() if profile.get(name)}
    if isinstance(story := profile.get("story"), dict) and "topics" in story:
        profile["story"] = story | {"topics": moved(story["topics"], "")}
    sentences = moved(query.record.get(SENTENCES.name) or (), "")
    for index, program in enumerate(query.programs):
        if program not in given.programs and (constraint := catalog.recognise(program)):
            _describe(profile, index, constraint)
            if index < len(sentences) and not (sentences[index] and sentences[index] in query.text):
                sentences[index] = constraint.text(query.lang)
    return replace(query, record=query.record | {PROFILE_FIELD: profile, SENTENCES.name: sentences})


def _describe(profile: dict[str, Any], index: int, constraint: Constraint) -> None:
    """What was observed on the seed plan stays, as long as the program is of the same kind."""
    is_same_kind = profile.get("constraint_keys", [])[index : index + 1] == [constraint.key]
    for name, item_of in _DESCRIPTIONS.items():
        if index < len(items := profile.get(name) or []):
            item = item_of(constraint)
            items[index] = items[index] | item if is_same_kind and isinstance(item, dict) else item
