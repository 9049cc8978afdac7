"""Trips to seed plans to constraints to records."""

from typing import TYPE_CHECKING

from tripforge.lazy import lazy_exports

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

__getattr__ = lazy_exports(
    __name__,
    {
        "config": ("FromPlansConfig", "PlansConfig", "SeedQueryConfig", "SplitConfig"),
        "registry": ("DEFAULT_REGISTRY", "ConstraintCandidate", "ConstraintContext", "ConstraintGeneratorRegistry"),
        "from_plans": ("generate_from_plans",),
        "seed_plans": ("generate_plans",),
        "seed_queries": ("generate_seed_queries",),
        "split": ("generate_split",),
    },
)
