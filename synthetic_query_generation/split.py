"""A dataset from the planner's own plans."""

from collections.abc import Collection, Mapping
from pathlib import Path

from catalogs.catalog import Catalog
from synthetic_query_generation.config import SplitConfig
from synthetic_query_generation.registry import DEFAULT_REGISTRY
from synthetic_query_generation.run import Source, generate
from synthetic_query_generation.tasks import Task
from synthetic_query_generation.travellers.held_out import require_reserved_phrases
from synthetic_query_generation.trips import Trips
from synthetic_query_generation.wishes import Wishes
from tripforge.dataset import Manifest
from tripforge.hashing import keyed_random
from tripforge.planner import Planner
from tripforge.sandbox import Sandbox

_STAND_IN_TRIPS = 3


def generate_split(
    config: SplitConfig,
    sandbox: Sandbox,
    folder: Path,
    *,
    avoid: Mapping[str, Collection[str]] | None = None,
    registry: Catalog = DEFAULT_REGISTRY,
) -> Manifest:
    """Write a dataset to `folder`, in the sandbox's language, never using the places in `avoid` (names by city)."""
    registry = registry.with_plugins(config.plugin)
    trips, wishes = (
        Trips(config, sandbox.lang, sandbox, like_people=config.preset == "traveller"),
        Wishes(config, registry),
    )
    wishes.require_every_split(config.num_records)
    require_reserved_phrases(config, registry)

    def task(slot: int, run_key: str) -> Task:
        rng = keyed_random(run_key, "trip", slot)
        trip = trips.trip(slot, rng)
        stand_ins = [trips.stand_in(trip, rng) for _ in range(_STAND_IN_TRIPS)]
        return Task(slot, f"{run_key}/{slot}", wishes.of(slot, plan_index=slot, lead_index=slot), (trip, *stand_ins))

    return generate(config, folder, Planner(sandbox, avoid), registry, Source(task))
