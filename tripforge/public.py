"""The one door out: the fields, settings and files that may go into a release, an export, a card, a hub or a prompt.

Every list here allows. What is not on one stays at home, so a new field, setting or file is private until it is added.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from tripforge.cities import LANGS, CityName
from tripforge.dataset import layout as dataset
from tripforge.dataset.shards import INDEX_FILE, SHARD_FILES
from tripforge.deepplanning.database import MATRIX_FILE, TABLES
from tripforge.sandbox.layout import CITIES_FILE, DATABASE_FOLDERS, expected_files

# Fields of a query

_TRIP_FIELDS = ("uid", "start_city", "target_city", "days", "people_number")
# What a plan is judged by. A private record never gives these out.
_PROGRAM_FIELDS = ("hard_logic_py", "constraint_keys", "preference_py")
# The sentences are parallel to the programs, so a release withholds them together.
ANSWER_FIELDS = (*_PROGRAM_FIELDS, "hard_logic_nl", "program_origins", "preference_typical", "preference_best")
_REQUEST_FIELDS = ("nature_language", "preference", "preference_en")
_PROVENANCE_FIELDS = ("text_verified_by", "text_written_by", "confirmed")
_RELEASED_FIELDS = frozenset(
    (*_TRIP_FIELDS, *ANSWER_FIELDS, "tag", *_REQUEST_FIELDS, "difficulty", *_PROVENANCE_FIELDS)
)
_WORDING_FIELDS = ("nature_language", "nature_language_en", "hard_logic_nl", "preference", "preference_en")
_PROMPT_FIELDS = frozenset((*_TRIP_FIELDS, *_WORDING_FIELDS, *_PROGRAM_FIELDS))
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
        *("lang", "preset", "style", "uid_prefix", "tag", "splits", "difficulty", "blind_plans"),
        *("min_days", "max_days", "min_people", "max_people", "city_quota", "days_quota"),
        *("generator_revision", "sandbox_fingerprint"),
    )
)
# With these, the programs can be made again or narrowed down.
_RECIPE_SETTINGS = frozenset(
    (
        *("seed", "profile", "kinds", "budget_margin", "party_capacity", "key_quota", "family_quota"),
        *("min_constraints", "max_constraints", "min_logic_constraints", "min_tricky_constraints"),
        *("priority_constraint_keys", "min_priority_constraints", "max_or_candidates_per_plan"),
        *("include_basic_constraints", "include_negative_constraints", "include_or_constraints"),
        *("only_generators", "disabled_generators", "only_constraint_keys", "disabled_constraint_keys"),
        *("excluded_queries", "avoided_places", "excluded_plan_prefixes", "plans", "seed_plans", "max_seed_plans"),
        *("shuffle", "variants_per_plan", "validate_seed_commonsense", "copy_seed_plans", "flat_output"),
    )
)


def public_settings(settings: Mapping[str, Any], *, private: bool) -> dict[str, Any]:
    """The generator's settings that a card or a manifest may state. `private`: some split's programs are withheld."""
    return only(_OPEN_SETTINGS if private else _OPEN_SETTINGS | _RECIPE_SETTINGS, settings)


# A verification bundle, which holds the answers on purpose, and what the audit needs to judge them again

_PROOF_FIELDS = _RELEASED_FIELDS.union(
    ("private", "source_plan_uid", "seed_plan_path", "generation_profile"),
    ("text_verification", "polish_status", "polish_check"),
)
_PROFILE_FIELDS = frozenset(
    (
        *("lang", "style", "phrasings", "preset", "story", "split", "difficulty"),
        *("constraint_keys", "constraint_categories", "constraint_tags", "constraint_metadata"),
        *("sampled_constraints", "valid_candidate_constraints", "rejected_candidate_constraints"),
        *("logic_constraint_count", "priority_constraint_count", "or_constraint_count", "not_constraint_count"),
    )
)
_MANIFEST_FIELDS = frozenset(
    (
        *("format_version", "generator", "lang", "data_dir", "num_records_generated", "splits", "difficulty"),
        *("profile", "sampling_config", "constraint_template_catalog", "counter_plans", "copy_seed_plans"),
        *("sandbox_fingerprint", "translated_from", "private_splits"),
    )
)
PLAN_FIELDS = frozenset(("people_number", "start_city", "target_city", "itinerary"))


def record_for_bundle(record: Mapping[str, Any], *, private: bool) -> dict[str, Any]:
    allowed = only(_PROOF_FIELDS, record)
    allowed["generation_profile"] = only(_PROFILE_FIELDS, record["generation_profile"])
    if private:
        allowed["private"] = True
    if stamp := allowed.get("text_verification"):
        allowed["text_verification"] = {"by": stamp.get("by"), "name": "", "digest": stamp.get("digest")}
    return allowed


def manifest_for_bundle(manifest: Mapping[str, Any], *, private: bool) -> dict[str, Any]:
    """Even here a secret seed stays out: it would also give the records that a larger build adds."""
    allowed = only(_MANIFEST_FIELDS if private else _MANIFEST_FIELDS | {"seed"}, manifest)
    return allowed | {"settings": public_settings(manifest.get("settings", {}), private=private)}


# Trial results

TRIAL_LABELS = ("data", "model", "agent", "lang", "date")


def is_public_result(name: str, value: object) -> bool:
    """Whether a card may show this result: a number, or one of a few labels. Other text may quote a program."""
    return isinstance(value, int | float | None) or (name in TRIAL_LABELS and isinstance(value, str))


# Files. In a pattern, `*` stands for a name that is not hidden, or part of one, and `**` for any folders.

TASK_TABLE_FILES = (MATRIX_FILE, *(table.file for table in TABLES.values()))  # of one DeepPlanning task
# The shapes alone: `tripforge.sandbox.contents.own_files` says which of them a given database has.
_ANY_TWO_CITIES = (CityName("*", "*", "*"), CityName("*", "*", ""))
_DATABASE_FILES = {CITIES_FILE, *(file.path for file in expected_files(_ANY_TWO_CITIES))}
_SANDBOX_FILES = [f"{folder}/{path}" for folder in DATABASE_FOLDERS.values() for path in _DATABASE_FILES]
_DATASET_FILES = (
    *(dataset.record_name("*"), dataset.record_name("*", flat=True)),
    *(dataset.seed_plan_name("*"), dataset.counter_plans_name("*"), dataset.UIDS_FILE),
    *dataset.goal_plan_names("*"),
    *(
        f"{folder}/{name}"
        for folder in (dataset.RECORDS_FOLDER, *dataset.PLAN_ENDINGS)
        for name in (SHARD_FILES, INDEX_FILE)
    ),
)
_EVERY_RELEASE = ("README.md", "croissant.json", "release_manifest.json", "SHA256SUMS", "data/*/*.parquet")
_FILES_OF_KIND = {
    "queries": (
        *("data/*/*.jsonl", "data/*/*.jsonl.gz"),
        *("benchmark/**/*.json", "benchmark/chinatravel/evaluation/default_splits/*.txt"),
        *(f"sandbox/{path}" for path in _SANDBOX_FILES),
    ),
    "training": (
        *(f"data/*/{config}.jsonl" for config in ("sft", "pairs", "prompts", "parsing")),
        *(f"sandbox/{path}" for path in _SANDBOX_FILES),
    ),
    "sandbox": (
        *("raw/ChinaTravel_sandbox_*.zip", "manifests/SHA256SUMS.*", "manifests/known_issues.jsonl"),
        *("manifests/ENGLISH_FIXES.md", "manifests/english_manifest.json"),
        *_SANDBOX_FILES,  # inside the ZIPs
    ),
    "fixed-sandbox": ("FIXES.md", dataset.MANIFEST_FILE, *_SANDBOX_FILES),
    "verification": tuple(f"{lang}/{path}" for lang in LANGS for path in _DATASET_FILES),
    "deepplanning": (
        *("travelplanning_query_*.json", "manifests/known_issues.jsonl"),
        *(f"database/database_*/id_*/{path}" for path in TASK_TABLE_FILES),
    ),
}


def _expression(pattern: str) -> str:
    return re.escape(pattern).replace(r"\*\*", ".+").replace(r"\*", "[^/.][^/]*")


def unlisted_files(kind: str, paths: Iterable[str]) -> list[str]:
    """The paths that a release of this kind may not hold. A kind of the user's own is theirs to fill."""
    if kind not in _FILES_OF_KIND:
        return []
    listed = re.compile("|".join(map(_expression, (*_EVERY_RELEASE, *_FILES_OF_KIND[kind]))))
    return sorted(path for path in paths if not listed.fullmatch(path))
