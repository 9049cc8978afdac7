"""The `tripforge generate` commands."""

from synthetic_query_generation.config import FromPlansConfig, PlansConfig, SeedQueryConfig
from tripforge.console import JsonOption, finish
from tripforge.settings import command_with

_IMPOSSIBLE_SHOWN = 20


@command_with(SeedQueryConfig)
def seed_queries(config: SeedQueryConfig, as_json: bool) -> None:
    from synthetic_query_generation.seed_queries import generate_seed_queries

    manifest = generate_seed_queries(config)
    finish(manifest.summary(), f"Wrote {config.num_records:,} trips to {config.output_dir}", as_json=as_json)


@command_with(PlansConfig)
def plans(config: PlansConfig, as_json: bool) -> None:
    from synthetic_query_generation.seed_plans import generate_plans

    manifest = generate_plans(config)
    lines = [f"Wrote plans for {manifest.num_plans:,} of {manifest.num_trips:,} trips to {config.output_dir}"]
    lines += [f"  {uid}: {reason}" for uid, reason in manifest.impossible.items()][:_IMPOSSIBLE_SHOWN]
    if len(manifest.impossible) > _IMPOSSIBLE_SHOWN:
        lines.append("  manifest.json has the rest.")
    finish(manifest.summary(), "\n".join(lines), as_json=as_json, ok=not manifest.impossible)


@command_with(FromPlansConfig)
def from_plans(config: FromPlansConfig, as_json: bool) -> None:
    from synthetic_query_generation.from_plans import generate_from_plans
    from synthetic_query_generation.manifest import fell_short, summary_text

    manifest = generate_from_plans(config)
    text = f"{summary_text(manifest)}\nUnrealistic seed plans: {manifest.unrealistic_seed_plans:,}"
    finish(manifest.summary(), f"{text}\nDataset: {config.output_dir}", as_json=as_json, ok=not fell_short(manifest))


def list_generators(as_json: JsonOption = False) -> None:
    """List the constraint families, one a line, in running order."""
    from synthetic_query_generation.registry import DEFAULT_REGISTRY

    names = DEFAULT_REGISTRY.names()
    finish({"generators": names}, "\n".join(names), as_json=as_json)
