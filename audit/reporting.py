"""The one report writer: every audit ends as a terminal summary, findings as JSONL and an HTML page."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from audit.findings import Finding, errors_in
from audit.findings_page import SEVERITIES, Evidence, finding_kinds, findings_page
from tripforge.console import counted, finish
from tripforge.errors import InputError
from tripforge.outputs import Earlier, OutputFolder, check_output_file, output_file, output_folder
from tripforge.writing import json_line, refuse_overlap

FindingsOption = Annotated[
    Path | None,
    typer.Option("--findings", help="Where the findings go, as JSONL. Default: findings.jsonl in the output folder."),
]

JOB = "audit"
FINDINGS_FILE = "findings.jsonl"
PAGE_FILE = "report.html"

# Only a page of findings has one of these.
_PAGE_MARKS = (
    b'<meta name="generator" content="tripforge findings">',
    b'<script type="application/json" id="findings">',
    b'<p class="card good">No findings.</p>',
)
_ERRORS_SHOWN = 10


@dataclass(frozen=True)
class AuditReport:
    title: str  # such as "Query audit"
    checked: int  # how many records or rows were looked at
    findings: Sequence[Finding]
    details: Mapping[str, object] = field(default_factory=dict)  # added to the summary object
    texts: Mapping[str, int] | None = None  # how many have each `TextStatus`, if texts were read
    evidence: Evidence = field(default_factory=Evidence, compare=False, repr=False)

    @property
    def passed(self) -> bool:
        return not errors_in(self.findings)

    def summary(self) -> dict[str, object]:
        severities = Counter(finding.severity for finding in self.findings)
        return {
            "status": "passed" if self.passed else "failed",
            "checked": self.checked,
            **{f"{severity}s": count for severity, count in (dict.fromkeys(SEVERITIES, 0) | severities).items()},
            "records_with_errors": len({finding.uid for finding in errors_in(self.findings)}),
            "finding_counts": dict(sorted(Counter(finding.code for finding in self.findings).items())),
            **({} if self.texts is None else {"texts": self._answers(), "text_status": dict(self.texts)}),
            **self.details,
        }

    def text(self) -> str:
        severities = Counter(finding.severity for finding in self.findings)
        counts = ", ".join(counted(severities[severity], severity) for severity in SEVERITIES)
        lines = [english for english, _ in self.evidence.advice]
        lines += [f"{self.title} {self.summary()['status']}: {self._looked_at()}; {counts}"]
        if self.texts is not None:
            lines.append(f"Texts: {texts_in_words(self.texts)}")
        lines += [
            f"  {count:>7,}  {severity:<8} {code} ({origin})"
            for (severity, code, origin), count in finding_kinds(self.findings)
        ]
        if errors := errors_in(self.findings):
            lines.append("First errors:" if len(errors) > _ERRORS_SHOWN else "Errors:")
            lines += [f"  {error.uid} {error.field}: {error.message}" for error in errors[:_ERRORS_SHOWN]]
        return "\n".join(lines)

    def announce(self, *more_lines: str, as_json: bool) -> NoReturn:
        """End a command: print the summary, and exit 1 unless the audit passed."""
        summary, lines = self.summary(), [self.text(), *more_lines]
        if summary["status"] == "incomplete":
            print("The model left records unchecked. Run the command again to resume.", file=sys.stderr)
        finish(summary, "\n".join(lines), as_json=as_json, ok=summary["status"] == "passed")

    def findings_lines(self) -> Iterator[bytes]:
        return (json_line(finding.as_record()) for finding in self.findings)

    def page_chunks(self) -> Iterator[bytes]:
        return findings_page(self.title, self.summary(), self.findings, self.evidence)

    def _looked_at(self) -> str:
        """Records whose text may be unverified are not called checked."""
        return f"{self.checked:,} checked" if self.texts is None else counted(self.checked, "record")

    def _answers(self) -> dict[str, int]:
        return three_answers(self.texts or {})


def three_answers(statuses: Mapping[str, int]) -> dict[str, int]:
    """How many texts are verified, by whomever, unverified and wrong."""
    doubted = {answer: statuses.get(answer, 0) for answer in ("unverified", "wrong")}
    return {"verified": sum(statuses.values()) - sum(doubted.values()), **doubted}


def texts_in_words(statuses: Mapping[str, int]) -> str:
    verified, *others = (f"{count:,} {answer}" for answer, count in three_answers(statuses).items())
    if helped := [f"{statuses[by]:,} by a {by}" for by in ("model", "reviewer") if statuses.get(by)]:
        verified += f" ({' and '.join(helped)})"
    return ", ".join([verified, *others])


@dataclass(frozen=True)
class AuditOutput:
    """Where an audit command writes."""

    folder: OutputFolder
    findings_file: Path
    sources: Sequence[Path | None] = ()

    @property
    def findings_are_inside(self) -> bool:
        return self.findings_file.resolve().parent == self.folder.path.resolve()

    def write(self, report: AuditReport) -> None:
        name = self.findings_file.name
        elsewhere = output_file(self.findings_file, JOB, about=self.sources)
        with self.folder.open(name) if self.findings_are_inside else elsewhere as stream:
            stream.writelines(report.findings_lines())
        with self.folder.open(PAGE_FILE) as stream:
            stream.writelines(report.page_chunks())

    def announce(self, report: AuditReport, *more_lines: str, as_json: bool) -> NoReturn:
        """Print the summary, and exit 1 on any error. Call it after the block that wrote."""
        lines = [f"Findings: {self.findings_file}", f"Report: {self.folder.path / PAGE_FILE}"]
        report.announce(*lines, *more_lines, as_json=as_json)


@contextmanager
def audit_output(
    output_dir: Path | str, findings_file: Path | str | None = None, *, sources: Sequence[Path | None] = ()
) -> Iterator[AuditOutput]:
    """Claim the places of an audit's findings and page, before the work. They may lie beside the user's own files."""
    page = Path(output_dir, PAGE_FILE)
    findings_file = Path(findings_file or page.with_name(FINDINGS_FILE))
    refuse_overlap(page, *sources)
    refuse_overlap(findings_file, *sources)
    if findings_file.resolve() == page.resolve():
        raise InputError(f"The report goes to {page}. Choose another file for --findings.")
    with output_folder(output_dir, JOB, about=sources, beside_others=True, earlier=_unledgered_audit) as folder:
        output = AuditOutput(folder, findings_file, sources)
        folder.require_free(PAGE_FILE)
        if output.findings_are_inside:
            folder.require_free(findings_file.name)
        else:
            check_output_file(findings_file, JOB)
        yield output


def _unledgered_audit(folder: Path) -> Earlier | None:
    """What an audit of version 0.1.0 left, which is known by its page."""
    page = folder / PAGE_FILE
    content = page.read_bytes() if page.is_file() else b""
    if not any(mark in content for mark in _PAGE_MARKS):
        return None
    return Earlier({name: "" for name in (PAGE_FILE, FINDINGS_FILE) if (folder / name).is_file()})
