"""The one finding type, and the codes that findings carry."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "note"]
Origin = Literal["translation", "source"]


@dataclass(frozen=True, slots=True)
class Finding:
    uid: str  # a record's uid; for a sandbox, the file and row
    code: str
    severity: Severity  # an error must not be released
    origin: Origin  # `source`: the original has the fault too
    field: str  # such as `nature_language` or `hard_logic_py[2]`
    message: str  # names the offending value
    span: tuple[int, int] | None = None  # the faulty characters of the field
    suggestion: str | None = None  # what the span, or the offending value, should probably be

    def as_record(self) -> dict[str, object]:
        """A findings line: the six fixed keys, then `span` and `suggestion` where there are any."""
        return {name: value for name in self.__slots__ if (value := getattr(self, name)) is not None}


@dataclass(frozen=True, slots=True)
class Code:
    """A kind of finding. Define each as a module constant beside its rule; the manual lists them from there."""

    name: str
    severity: Severity
    meaning: str
    origin: Origin = "translation"

    def at(
        self,
        uid: str,
        field: str,
        message: str,
        *,
        span: tuple[int, int] | None = None,
        suggestion: str | None = None,
        severity: Severity | None = None,
        origin: Origin | None = None,
    ) -> Finding:
        severity, origin = severity or self.severity, origin or self.origin
        return Finding(uid, self.name, severity, origin, field, message, span, suggestion)


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]
