"""What the audit of a dataset returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audit.dataset.folder import Dataset
from audit.dataset.views import Gallery
from audit.findings import Finding, errors_in
from audit.reporting import AuditReport

_LONG_LISTS = ("errors", "warnings", "text_not_by_rule")


@dataclass(frozen=True)
class DatasetAudit:
    dataset: Dataset
    findings: list[Finding]
    report: dict[str, Any]  # the content of `audit_report.json`
    catalog: str  # the content of `constraint_dsl_catalog.md`
    gallery: Gallery | None  # the records as `write_report` shows them, if `for_report` was set
    output_dir: Path | None = None  # where its files were written, if they were

    @property
    def passed(self) -> bool:
        return not errors_in(self.findings)

    ok = passed

    @property
    def overview(self) -> AuditReport:
        return AuditReport(
            "Dataset audit", self.report["records_checked"], self.findings, texts=self.report["text_status"]
        )

    def summary(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return self.overview.summary() | {name: value for name, value in self.report.items() if name not in _LONG_LISTS}
