"""`tripforge build`."""

from tripforge.console import finish
from tripforge.settings import command_with
from tripforge_cli.build_config import BuildConfig

_HELP_GROUPS = {
    "Main options": ("sandbox", "num_records", "output_dir", "preset", "lang", "seed"),
    "Splits": ("splits", "private_splits", "held_out", "exclude", "difficulty", "blind_plans"),
    "Trips": ("min_days", "max_days", "min_people", "max_people", "city_quota", "days_quota"),
    "Requirements": (
        *("min_constraints", "max_constraints", "budget_margin", "key_quota", "family_quota"),
        *("priority_constraint_keys", "min_priority_constraints", "only_generators", "disabled_generators"),
        *("only_constraint_keys", "disabled_constraint_keys", "include_basic_constraints"),
        *("include_negative_constraints", "include_or_constraints", "party_capacity"),
    ),
    "The contest preset": (
        *("style", "profile", "min_logic_constraints", "min_tricky_constraints", "max_or_candidates_per_plan"),
    ),
    "Wording": ("plugin", "glossary", "reword", "base_url", "api_config"),
    "Release": ("bundle_dir", "creator", "url", "date_published", "uid_prefix", "tag"),
    "Long runs": ("workers", "layout", "shard", "merge", "scheduler"),
}


@command_with(BuildConfig, _HELP_GROUPS)
def build(config: BuildConfig, as_json: bool) -> None:
    from tripforge_cli.build import build_split

    result = build_split(config)
    finish(result.summary(), result.text(), as_json=as_json, ok=result.ok)
