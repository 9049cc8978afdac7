"""A dataset's manifest. Its fields are in the order of the file: upstream's, then ours from `format_version` on."""

from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct, UnsetType, field

from tripforge.dataset.layout import MANIFEST_FILE, RECORDS_FOLDER
from tripforge.reading import read_json, refuse_newer, typed
from tripforge.results import Result

FORMAT_VERSION = 1


class Sampling(Struct, kw_only=True):
    """The settings that upstream lists as `sampling_config`."""

    min_constraints: int | None = None
    max_constraints: int | None = None
    min_logic_constraints: int | None = None
    min_tricky_constraints: int | None = None
    priority_constraint_keys: list[str] | None = None
    min_priority_constraints: int = 0
    budget_margin: float | None = None
    include_basic_constraints: bool | None = None
    include_negative_constraints: bool | None = None
    include_or_constraints: bool | None = None
    max_or_candidates_per_plan: int | None = None
    only_generators: list[str] | None = None
    disabled_generators: list[str] | None = None
    only_constraint_keys: list[str] | None = None
    disabled_constraint_keys: list[str] | None = None
    excluded_plan_prefixes: list[str] | None = []


class TranslatedFrom(Struct):
    lang: str
    sandbox_fingerprint: str | None = None


class Manifest(Result, kw_only=True):
    num_records_requested: int | None = None
    num_records_generated: int | None = None
    num_seed_plans_loaded: int | None = None
    num_seed_plans_skipped: int | None = None
    lang: str | None = None
    seed: int | None = None
    plans_dir: str | None = None
    data_dir: str = RECORDS_FOLDER
    copy_seed_plans: bool | None = None
    variants_per_plan: int | None = None
    unique_signatures: int | None = None
    sampling_config: Sampling = field(default_factory=Sampling)
    constraint_generator_registry: list[str] = []
    skipped: list[dict[str, Any]] = []
    constraint_template_catalog: dict[str, dict[str, Any]] = {}
    constraint_template_examples: dict[str, list[str]] = {}
    format_version: int = FORMAT_VERSION
    generator: str | None = None
    sandbox_fingerprint: str | None = None
    profile: str | None = None
    counter_plans: bool = False
    shard: str | None = None
    settings: dict[str, Any] = {}
    splits: dict[str, int] | None = None
    difficulty: dict[str, int] = {}
    unrealistic_seed_plans: int = 0
    skipped_reasons: dict[str, int] = {}
    rejections: dict[str, int] | None = None
    missed_quotas: list[str] = []
    private_splits: list[str] = []
    translated_from: TranslatedFrom | UnsetType = UNSET


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    content = read_json(path)
    if isinstance(content, dict):
        refuse_newer(content.get("format_version"), FORMAT_VERSION, path)
    return typed(content, Manifest, path)
