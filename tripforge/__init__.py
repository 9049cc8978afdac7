"""Make, prove, translate and release travel-planning benchmark data.

The main jobs are exported here, each imported on its first use. A job takes its input, then its output folder, then its
command's options as keywords. It accepts text for a path and returns a typed result.
"""

from typing import TYPE_CHECKING

from tripforge.lazy import load_target
from tripforge.version import VERSION as __version__

if TYPE_CHECKING:
    from audit.dataset.run import audit_dataset
    from audit.queries.run import audit_queries
    from catalogs.constraints import Kind
    from tripforge.errors import InputError, TripforgeError
    from tripforge.evaluator.batch import evaluate_plans as evaluate
    from tripforge.solver.batch import solve_queries as solve
    from tripforge_cli.build import build

_TARGETS = {
    "InputError": "tripforge.errors:InputError",
    "Kind": "catalogs.constraints:Kind",
    "TripforgeError": "tripforge.errors:TripforgeError",
    "audit_dataset": "audit.dataset.run:audit_dataset",
    "audit_queries": "audit.queries.run:audit_queries",
    "build": "tripforge_cli.build:build",
    "evaluate": "tripforge.evaluator.batch:evaluate_plans",
    "solve": "tripforge.solver.batch:solve_queries",
}
__all__ = [
    "InputError",
    "Kind",
    "TripforgeError",
    "__version__",
    "audit_dataset",
    "audit_queries",
    "build",
    "evaluate",
    "solve",
]

if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

    def __getattr__(name: str) -> object:
        if name not in _TARGETS:
            raise AttributeError(f"module 'tripforge' has no attribute {name!r}")
        return load_target(_TARGETS[name])


def __dir__() -> list[str]:
    return __all__
