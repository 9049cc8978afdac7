"""Make, prove, translate and release travel-planning benchmark data.

The main jobs are exported here, each imported on its first use. A job takes its input, then its output folder if it
needs one, then its command's options as keywords; `build` takes keywords alone. It accepts text for a path and returns
a typed result.
"""

from typing import TYPE_CHECKING

from tripforge.lazy import load_target
from tripforge.version import VERSION as __version__

if TYPE_CHECKING:
    from audit.dataset.run import audit_dataset
    from audit.queries.run import audit_queries
    from audit.sandbox.run import sandbox_report as audit_sandbox
    from catalogs.constraints import Kind
    from sandbox_export.diff import diff_releases
    from sandbox_export.hubs.fetch import fetch_data as fetch
    from sandbox_export.hubs.publish import publish
    from sandbox_export.queries import release_queries
    from sandbox_export.sandbox import release_sandbox
    from sandbox_export.verify import verify_release
    from translation.queries import translate_queries
    from translation.repair.run import repair
    from translation.sandbox import translate_sandbox
    from trials.trial import try_agent as trial
    from tripforge.errors import InputError, TripforgeError
    from tripforge.evaluator.batch import evaluate_plans as evaluate
    from tripforge.reward import Reward
    from tripforge.solver.batch import solve_queries as solve
    from tripforge_cli.annotate import annotate
    from tripforge_cli.build import build
    from tripforge_cli.export import export_dataset as export
    from tripforge_cli.training import release_training

_TARGETS = {
    "InputError": "tripforge.errors:InputError",
    "Kind": "catalogs.constraints:Kind",
    "Reward": "tripforge.reward:Reward",
    "TripforgeError": "tripforge.errors:TripforgeError",
    "annotate": "tripforge_cli.annotate:annotate",
    "audit_dataset": "audit.dataset.run:audit_dataset",
    "audit_queries": "audit.queries.run:audit_queries",
    "audit_sandbox": "audit.sandbox.run:sandbox_report",
    "build": "tripforge_cli.build:build",
    "diff_releases": "sandbox_export.diff:diff_releases",
    "evaluate": "tripforge.evaluator.batch:evaluate_plans",
    "export": "tripforge_cli.export:export_dataset",
    "fetch": "sandbox_export.hubs.fetch:fetch_data",
    "publish": "sandbox_export.hubs.publish:publish",
    "release_queries": "sandbox_export.queries:release_queries",
    "release_sandbox": "sandbox_export.sandbox:release_sandbox",
    "release_training": "tripforge_cli.training:release_training",
    "repair": "translation.repair.run:repair",
    "solve": "tripforge.solver.batch:solve_queries",
    "translate_queries": "translation.queries:translate_queries",
    "translate_sandbox": "translation.sandbox:translate_sandbox",
    "trial": "trials.trial:try_agent",
    "verify_release": "sandbox_export.verify:verify_release",
}
__all__ = [
    "InputError",
    "Kind",
    "Reward",
    "TripforgeError",
    "__version__",
    "annotate",
    "audit_dataset",
    "audit_queries",
    "audit_sandbox",
    "build",
    "diff_releases",
    "evaluate",
    "export",
    "fetch",
    "publish",
    "release_queries",
    "release_sandbox",
    "release_training",
    "repair",
    "solve",
    "translate_queries",
    "translate_sandbox",
    "trial",
    "verify_release",
]

if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

    def __getattr__(name: str) -> object:
        if name not in _TARGETS:
            raise AttributeError(f"module 'tripforge' has no attribute {name!r}")
        return load_target(_TARGETS[name])


def __dir__() -> list[str]:
    return __all__
