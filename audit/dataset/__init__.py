"""The audit of a generated dataset: every claim in it is derived again from its files."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from audit.dataset.freshness import dataset_fingerprint as dataset_fingerprint
    from audit.dataset.freshness import require_fresh_audit as require_fresh_audit
    from audit.dataset.page import write_report as write_report
    from audit.dataset.proofs import check_proofs as check_proofs
    from audit.dataset.run import DatasetAudit as DatasetAudit
    from audit.dataset.run import audit_dataset as audit_dataset
    from audit.dataset.run import inspect_dataset as inspect_dataset

_MODULE_OF = {
    **dict.fromkeys(("dataset_fingerprint", "require_fresh_audit"), "freshness"),
    **dict.fromkeys(("DatasetAudit", "audit_dataset", "inspect_dataset"), "run"),
    "check_proofs": "proofs",
    "write_report": "page",
}


def __getattr__(name: str) -> Any:
    """Load a name on first use, so that `--help` does not wait for the evaluator and the catalog."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
