"""A dataset's `manifest.json`: upstream's keys, then ours."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from catalogs.constraints import template_catalog
from synthetic_query_generation.config import FromPlansConfig, SamplingConfig
from synthetic_query_generation.journal import Entry, Journal
from synthetic_query_generation.registry import ConstraintGeneratorRegistry
from tripforge.reading import read_json
from tripforge.version import VERSION

Manifest = dict[str, Any]

_EXAMPLES = 5
_SKIPPED_LISTED = 50
_SAMPLING_CONFIG = (
    *("min_constraints", "max_constraints", "min_logic_constraints", "min_tricky_constraints"),
    *("priority_constraint_keys", "min_priority_constraints", "budget_margin"),
    *("include_basic_constraints", "include_negative_constraints", "include_or_constraints"),
    *("max_or_candidates_per_plan", "only_generators", "disabled_generators"),
    *("only_constraint_keys", "disabled_constraint_keys", "excluded_plan_prefixes"),
)


def dataset_manifest(
    config: SamplingConfig,
    settings: dict[str, Any],
    registry: ConstraintGeneratorRegistry,
    journal: Journal,
    entries: Sequence[Entry],
) -> Manifest:
    records = [entry for entry in entries if entry.uid]
    skipped = [entry for entry in entries if not entry.uid]
    given = config if isinstance(config, FromPlansConfig) else None
    examples, categories = _examples(journal, records)
    catalog = template_catalog(registry.kinds.values())
    catalog |= {
        key: {"category": categories[key], "en": texts[0], "zh": texts[0]}
        for key, texts in examples.items()
        if key not in catalog
    }
    rejections: Counter[str] = Counter()
    for entry in entries:
        rejections.update(entry.rejections)
    return {
        "num_records_requested": config.num_records,
        "num_records_generated": len(records),
        "num_seed_plans_loaded": settings.get("seed_plans", len(entries)),
        "num_seed_plans_skipped": len(skipped),
        "lang": settings["lang"],
        "seed": config.seed,
        "plans_dir": given.plans_dir.resolve().name if given else None,
        "data_dir": journal.data_dir.relative_to(journal.folder).as_posix(),
        "copy_seed_plans": config.keeps_seed_plans,
        "variants_per_plan": given.variants_per_plan if given else 1,
        "unique_signatures": len({entry.signature for entry in records}),
        "sampling_config": {name: settings.get(name, []) for name in _SAMPLING_CONFIG},
        "constraint_generator_registry": registry.names(),
        "skipped": [
            {"source_uid": entry.source_uid, "reason": entry.reason, "detail": entry.detail}
            for entry in skipped[: given.max_manifest_errors if given else _SKIPPED_LISTED]
        ],
        "constraint_template_catalog": catalog,
        "constraint_template_examples": examples,
        "format_version": 1,
        "generator": f"tripforge {VERSION}",
        "sandbox_fingerprint": settings["sandbox_fingerprint"],
        "profile": config.profile,
        "counter_plans": True,
        "shard": config.shard,
        "settings": settings,
        "splits": _counted([entry.split for entry in records]),
        "difficulty": _counted([entry.level for entry in records]),
        "unrealistic_seed_plans": len({entry.source_uid for entry in records if entry.unrealistic}),
        "skipped_reasons": _counted([entry.reason or "" for entry in skipped]),
        "rejections": dict(sorted(rejections.items())),
    }


def _counted(values: list[str]) -> dict[str, int]:
    return dict(sorted(Counter(values).items()))


def _examples(journal: Journal, records: Sequence[Entry]) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The texts of each key in its first few records, and its category."""
    seen: Counter[str] = Counter()
    examples: dict[str, list[str]] = {}
    categories: dict[str, str] = {}
    for entry in records:
        seen.update(entry.keys)
        if any(seen[key] <= _EXAMPLES for key in entry.keys):
            record = read_json(journal.data_dir / f"{entry.uid}.json")
            categories |= dict(zip(entry.keys, record["generation_profile"]["constraint_categories"], strict=True))
            for key, text in zip(entry.keys, record["hard_logic_nl"], strict=True):
                if seen[key] <= _EXAMPLES and text not in examples.setdefault(key, []):
                    examples[key].append(text)
    return dict(sorted(examples.items())), categories


def summary_text(manifest: Manifest) -> str:
    """A few lines on how a run went, with the reasons if it fell short."""

    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in counts.items())

    made = f"{manifest['num_records_generated']:,}"
    part = f" (shard {manifest['shard']})" if manifest["shard"] else ""
    lines = [f"Records: {made} of {manifest['num_records_requested']:,}{part}"]
    lines += [f"{name.capitalize()}: {listed(manifest[name])}" for name in ("splits", "difficulty") if manifest[name]]
    if manifest["skipped_reasons"]:
        lines.append(f"Attempts without a record: {listed(manifest['skipped_reasons'])}")
    if fell_short(manifest):
        lines += [f"  {entry['source_uid']}: {entry['detail']}" for entry in manifest["skipped"] if entry["detail"]][:5]
        lines.append(f"Rejected along the way: {listed(manifest['rejections']) or 'nothing'}")
        more = "give more plans or --variants-per-plan, " if manifest["plans_dir"] else ""
        lines += [f"Quota missed, {missed}" for missed in manifest["missed_quotas"]]
        lines.append(f"To get more, {more}loosen the filters and quotas, or lower --min-constraints.")
    return "\n".join(lines)


def fell_short(manifest: Manifest) -> bool:
    too_few = manifest["num_records_generated"] < manifest["num_records_requested"]
    return not manifest["shard"] and bool(too_few or manifest["missed_quotas"])
