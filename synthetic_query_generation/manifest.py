"""A finished run as its manifest, and as a few lines of text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from catalogs.catalog import Catalog
from catalogs.constraints import template_catalog
from synthetic_query_generation.config import FromPlansConfig, SamplingConfig
from synthetic_query_generation.slots import Slot
from tripforge.dataset import DatasetRecord, Layout, Manifest
from tripforge.dataset.manifest import Sampling
from tripforge.reading import read_json, typed
from tripforge.version import VERSION

_EXAMPLES = 5
_SKIPPED_LISTED = 50
_DETAILS_SHOWN = 5


def dataset_manifest(
    config: SamplingConfig, settings: dict[str, Any], catalog: Catalog, layout: Layout, slots: Sequence[Slot]
) -> Manifest:
    records = [slot for slot in slots if slot.uid]
    skipped = [slot for slot in slots if not slot.uid]
    examples, categories = _examples(layout, records)
    manifest = Manifest(
        num_records_requested=config.num_records,
        num_records_generated=len(records),
        num_seed_plans_loaded=settings.get("seed_plans", len(slots)),
        num_seed_plans_skipped=len(skipped),
        lang=settings["lang"],
        seed=config.seed,
        data_dir=layout.records_folder.relative_to(layout.root).as_posix(),
        copy_seed_plans=config.keeps_seed_plans,
        variants_per_plan=1,
        unique_signatures=len({slot.signature for slot in records}),
        sampling_config=msgspec.convert(settings, Sampling),
        constraint_generator_registry=catalog.names(),
        constraint_template_catalog=_templates(catalog, examples, categories),
        constraint_template_examples=examples,
        generator=f"tripforge {VERSION}",
        sandbox_fingerprint=settings["sandbox_fingerprint"],
        profile=settings.get("profile"),
        counter_plans=True,
        shard=config.shard,
        settings=settings,
        splits=_counted(slot.split for slot in records),
        difficulty=_counted(slot.level for slot in records),
        unrealistic_seed_plans=len({slot.source_uid for slot in records if slot.unrealistic}),
        skipped_reasons=_counted(slot.reason or "" for slot in skipped),
        rejections=_counted(reason for slot in slots for reason in Counter(slot.rejections).elements()),
    )
    listed = _SKIPPED_LISTED
    if isinstance(config, FromPlansConfig):
        manifest.plans_dir, manifest.variants_per_plan = config.plans_dir.resolve().name, config.variants_per_plan
        listed = config.max_manifest_errors
    manifest.skipped = [
        {"source_uid": slot.source_uid, "reason": slot.reason, "detail": slot.detail} for slot in skipped[:listed]
    ]
    return manifest


def _counted(values: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(values).items()))


def _templates(
    catalog: Catalog, examples: Mapping[str, list[str]], categories: Mapping[str, str]
) -> dict[str, dict[str, Any]]:
    """A factory's key has no template, so its first text stands for one."""
    templates = template_catalog(kind for kind in catalog.kinds.values() if kind.in_contest or kind.key in examples)
    for key, texts in examples.items():
        templates.setdefault(key, {"category": categories[key], "en": texts[0], "zh": texts[0]})
    return templates


def _examples(layout: Layout, records: Sequence[Slot]) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The texts of each key in its first few records, and its category."""
    seen: Counter[str] = Counter()
    examples: dict[str, list[str]] = {}
    categories: dict[str, str] = {}
    for slot in records:
        seen.update(slot.keys)
        if slot.uid and any(seen[key] <= _EXAMPLES for key in slot.keys):
            file = layout.record_file(slot.uid)
            record = typed(read_json(file), DatasetRecord, file)
            categories |= dict(zip(slot.keys, record.generation_profile.constraint_categories, strict=True))
            for key, text in zip(slot.keys, record.hard_logic_nl, strict=True):
                if seen[key] <= _EXAMPLES and text not in examples.setdefault(key, []):
                    examples[key].append(text)
    return dict(sorted(examples.items())), categories


def summary_text(manifest: Manifest) -> str:
    """A few lines on how a run went, with the reasons if it fell short."""
    part = f" (shard {manifest.shard})" if manifest.shard else ""
    lines = [f"Records: {manifest.num_records_generated:,} of {manifest.num_records_requested:,}{part}"]
    tallies = {
        "Splits": _in_order(manifest.splits or {}, manifest.settings.get("splits", ())),
        "Difficulty": _in_order(manifest.difficulty, ("easy", "medium", "hard")),
        "Attempts without a record": manifest.skipped_reasons,
    }
    lines += [f"{title}: {_listed(counts)}" for title, counts in tallies.items() if counts]
    if fell_short(manifest):
        details = [
            f"  {attempt['source_uid']}: {attempt['detail']}" for attempt in manifest.skipped if attempt["detail"]
        ]
        lines += details[:_DETAILS_SHOWN]
        lines.append(f"Rejected along the way: {_listed(manifest.rejections or {}) or 'nothing'}")
        lines += [f"Quota missed, {missed}" for missed in manifest.missed_quotas]
        more = "give more plans or --variants-per-plan, " if manifest.plans_dir else ""
        lines.append(f"To get more, {more}loosen the filters and quotas, or lower --min-constraints.")
    return "\n".join(lines)


def _in_order(counts: Mapping[str, int], names: Iterable[str]) -> dict[str, int]:
    return {name: counts[name] for name in (*names, *counts) if name in counts}


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def fell_short(manifest: Manifest) -> bool:
    too_few = manifest.num_records_generated != manifest.num_records_requested
    return not manifest.shard and (too_few or bool(manifest.missed_quotas))
