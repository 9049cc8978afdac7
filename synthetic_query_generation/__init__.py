"""Trips to seed plans to constraints to records."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from synthetic_query_generation.config import FromPlansConfig, PlansConfig, SeedQueryConfig, SplitConfig
    from synthetic_query_generation.from_plans import generate_from_plans
    from synthetic_query_generation.registry import (
        DEFAULT_REGISTRY,
        ConstraintCandidate,
        ConstraintContext,
        ConstraintGeneratorRegistry,
    )
    from synthetic_query_generation.seed_plans import generate_plans
    from synthetic_query_generation.seed_queries import generate_seed_queries
    from synthetic_query_generation.split import generate_split

__all__ = [
    "DEFAULT_REGISTRY",
    "ConstraintCandidate",
    "ConstraintContext",
    "ConstraintGeneratorRegistry",
    "FromPlansConfig",
    "PlansConfig",
    "SeedQueryConfig",
    "SplitConfig",
    "generate_from_plans",
    "generate_plans",
    "generate_seed_queries",
    "generate_split",
]


def __getattr__(name: str) -> Any:
    """Public names are imported on first use, so that `--help` does not wait for the generator."""
    for module in (
        ("config", "registry", "seed_queries", "seed_plans", "split", "from_plans") if name in __all__ else ()
    ):
        if found := getattr(import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
