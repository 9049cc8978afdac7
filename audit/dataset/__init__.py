"""The audit of a generated dataset: every claim in it is derived again from its files."""

from typing import TYPE_CHECKING

from tripforge.lazy import lazy_exports

if TYPE_CHECKING:
    from audit.dataset.freshness import require_fresh_audit as require_fresh_audit
    from audit.dataset.page import report_chunks as report_chunks
    from audit.dataset.page import write_report as write_report
    from audit.dataset.proofs import check_proofs as check_proofs
    from audit.dataset.result import DatasetAudit as DatasetAudit
    from audit.dataset.run import audit_dataset as audit_dataset
    from audit.dataset.run import inspect_dataset as inspect_dataset
    from audit.dataset.stored import dataset_fingerprint as dataset_fingerprint

__getattr__ = lazy_exports(
    __name__,
    {
        "freshness": ("require_fresh_audit",),
        "stored": ("dataset_fingerprint",),
        "page": ("report_chunks", "write_report"),
        "proofs": ("check_proofs",),
        "result": ("DatasetAudit",),
        "run": ("audit_dataset", "inspect_dataset"),
    },
)
