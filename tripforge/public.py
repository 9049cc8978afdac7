"""The one door out: the fields, settings and files that may go into a release, an export, a card, a hub or a prompt.

Every list here allows. What is not on one stays at home, so a new field, setting or file is private until it is added.
"""

from collections.abc import Mapping
from typing import Any

# Fields of a query

_TRIP_FIELDS = ("uid", "start_city", "target_city", "days", "people_number")
# What a plan is judged by. A private record never gives these out.
_PROGRAM_FIELDS = ("hard_logic_py", "constraint_keys", "preference_py")
# The sentences are parallel to the programs, so a release withholds them together.
ANSWER_FIELDS = (*_PROGRAM_FIELDS, "hard_logic_nl")
_RELEASED_FIELDS = frozenset(
    (*_TRIP_FIELDS, *ANSWER_FIELDS, "tag", "nature_language", "difficulty", "text_verified_by")
)
_WORDING_FIELDS = ("nature_language", "nature_language_en", "hard_logic_nl", "preference", "preference_en")
_PROMPT_FIELDS = frozenset((*_TRIP_FIELDS, *_WORDING_FIELDS, *_PROGRAM_FIELDS))
# A verification bundle holds the answers on purpose, and what the audit needs to judge them again.
PROOF_FIELDS = _RELEASED_FIELDS | {"private", "source_plan_uid", "seed_plan_path", "generation_profile"}
PLAN_FIELDS = frozenset(("people_number", "start_city", "target_city", "itinerary"))
TASK_FIELDS = frozenset(("id", "query", "query_with_constraints", "meta_info"))  # of DeepPlanning


def only(allowed: frozenset[str], values: Mapping[str, Any]) -> dict[str, Any]:
    """The allowed entries, in their own order."""
    return {name: value for name, value in values.items() if name in allowed}


def is_private(record: Mapping[str, Any]) -> bool:
    return bool(record.get("private"))


def for_release(fields: Mapping[str, Any], *, private: bool) -> dict[str, Any]:
    """The fields of a query that a release or an export may hold."""
    return only(_RELEASED_FIELDS.difference(ANSWER_FIELDS) if private else _RELEASED_FIELDS, fields)


def for_model(record: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a query that a prompt may be made of. A private record shows its trip and its wording alone."""
    return only(_PROMPT_FIELDS.difference(_PROGRAM_FIELDS) if is_private(record) else _PROMPT_FIELDS, record)


# Settings

# These tell nothing that the released trips and texts do not show.
_OPEN_SETTINGS = frozenset(
    (
        *("lang", "style", "uid_prefix", "tag", "splits", "difficulty", "blind_plans"),
        *("min_days", "max_days", "min_people", "max_people", "city_quota", "days_quota"),
        *("generator_revision", "sandbox_fingerprint"),
    )
)
# With these, the programs can be made again or narrowed down.
_RECIPE_SETTINGS = frozenset(
    (
        *("seed", "profile", "preset", "kinds", "budget_margin", "party_capacity", "key_quota", "family_quota"),
        *("min_constraints", "max_constraints", "min_logic_constraints", "min_tricky_constraints"),
        *("priority_constraint_keys", "min_priority_constraints", "max_or_candidates_per_plan"),
        *("include_basic_constraints", "include_negative_constraints", "include_or_constraints"),
        *("only_generators", "disabled_generators", "only_constraint_keys", "disabled_constraint_keys"),
        *("excluded_queries", "avoided_places", "excluded_plan_prefixes", "seed_plans", "max_seed_plans"),
        *("shuffle", "variants_per_plan", "validate_seed_commonsense", "copy_seed_plans", "flat_output"),
    )
)


def public_settings(settings: Mapping[str, Any], *, private: bool) -> dict[str, Any]:
    """The generator's settings that a card or a manifest may state. `private`: some split's programs are withheld."""
    return only(_OPEN_SETTINGS if private else _OPEN_SETTINGS | _RECIPE_SETTINGS, settings)


# Trial results

TRIAL_LABELS = ("data", "model", "agent", "lang", "date")


def is_public_result(name: str, value: object) -> bool:
    """Whether a card may show this result: a number, or one of a few labels. Other text may quote a program."""
    return isinstance(value, int | float | None) or (name in TRIAL_LABELS and isinstance(value, str))
