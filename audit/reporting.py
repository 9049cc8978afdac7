"""The one report writer: every audit ends as a terminal summary, findings as JSONL and an HTML page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from audit.findings import Finding, errors_in
from tripforge.console import counted, finish
from tripforge.errors import InputError
from tripforge.pages import write_page
from tripforge.writing import locked_folder, refuse_overlap, write_jsonl

FindingsOption = Annotated[
    Path | None,
    typer.Option("--findings", help="Where the findings go, as JSONL. Default: findings.jsonl in the output folder."),
]

_SEVERITY_ORDER = {"error": 0, "warning": 1, "note": 2}
_ERRORS_SHOWN = 10


@dataclass(frozen=True)
class AuditReport:
    title: str  # such as "Query audit"
    checked: int  # how many records or rows were looked at
    findings: Sequence[Finding]
    details: Mapping[str, object] = field(default_factory=dict)  # added to the summary object

    @property
    def passed(self) -> bool:
        return not errors_in(self.findings)

    def summary(self) -> dict[str, object]:
        severities = Counter(finding.severity for finding in self.findings)
        return {
            "status": "passed" if self.passed else "failed",
            "checked": self.checked,
            **{f"{severity}s": count for severity, count in (dict.fromkeys(_SEVERITY_ORDER, 0) | severities).items()},
            "records_with_errors": len({finding.uid for finding in errors_in(self.findings)}),
            "finding_counts": dict(sorted(Counter(finding.code for finding in self.findings).items())),
            **self.details,
        }

    def text(self) -> str:
        severities = Counter(finding.severity for finding in self.findings)
        counts = ", ".join(counted(severities[severity], severity) for severity in ("error", "warning", "note"))
        lines = [f"{self.title} {self.summary()['status']}: {self.checked:,} checked; {counts}"]
        lines += [
            f"  {count:>7,}  {severity:<8} {code} ({origin})" for (severity, code, origin), count in self._kinds()
        ]
        if errors := errors_in(self.findings):
            lines.append("First errors:" if len(errors) > _ERRORS_SHOWN else "Errors:")
            lines += [f"  {error.uid} {error.field}: {error.message}" for error in errors[:_ERRORS_SHOWN]]
        return "\n".join(lines)

    def write_findings(self, path: Path) -> None:
        write_jsonl(path, (finding.as_record() for finding in self.findings))

    def write_page(self, path: Path) -> None:
        rows = [
            (found.uid, found.code, found.severity, found.origin, found.field, found.message)
            for found in sorted(self.findings, key=lambda found: _SEVERITY_ORDER[found.severity])
        ]
        template = Path(__file__).with_name("templates") / "findings.html"
        write_page(path, template, title=self.title, summary=self.summary(), kinds=self._kinds(), findings=rows)

    def _kinds(self) -> list[tuple[tuple[str, str, str], int]]:
        counts: Counter[tuple[str, str, str]] = Counter(
            (finding.severity, finding.code, finding.origin) for finding in self.findings
        )
        return sorted(counts.items(), key=lambda entry: (_SEVERITY_ORDER[entry[0][0]], -entry[1], entry[0]))


def finish_audit(
    report: AuditReport,
    output_dir: Path,
    findings_file: Path | None,
    *,
    as_json: bool,
    sources: Sequence[Path | None] = (),
) -> NoReturn:
    """End an audit command: write the findings and `report.html`, print the summary, and exit 1 on any error."""
    findings_file = findings_file or output_dir / "findings.jsonl"
    page = output_dir / "report.html"
    refuse_overlap(findings_file, *sources)
    if findings_file.resolve() == page.resolve():
        raise InputError(f"The report goes to {page}. Choose another file for --findings.")
    with locked_folder(output_dir):  # or the findings of one run could end up beside the page of another
        report.write_findings(findings_file)
        report.write_page(page)
    text = f"{report.text()}\nFindings: {findings_file}\nReport: {page}"
    finish(report.summary(), text, as_json=as_json, ok=report.passed)
