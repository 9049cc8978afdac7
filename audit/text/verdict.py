"""The three answers of the text checker."""

from dataclasses import dataclass
from typing import Literal

from audit.findings import Finding
from audit.text.codes import UNVERIFIED
from audit.text.reader.model import Reading
from audit.text.reader.tokens import Span

Status = Literal["verified", "wrong", "unverified"]


def status_of(findings: list[Finding]) -> Status:
    """The answer that the text checker's findings amount to."""
    if any(finding.severity == "error" for finding in findings):
        return "wrong"
    return "unverified" if any(finding.code == UNVERIFIED.name for finding in findings) else "verified"


@dataclass(frozen=True, slots=True)
class Verdict:
    findings: list[Finding]
    spans: list[Span | None]  # for each program, the characters that state it
    reading: Reading | None = None  # None if the text needed no reading, or could not be read at all

    @property
    def status(self) -> Status:
        return status_of(self.findings)
