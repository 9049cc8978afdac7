"""The one finding type, and the codes that findings carry."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from dataclasses import field as dataclass_field
from typing import Any, Literal

import msgspec

from tripforge.reading import typed

Severity = Literal["error", "warning", "note"]
Origin = Literal["translation", "source"]

_WRITTEN_FIELD = re.compile(r"(?P<name>.*?)(?:\[(?P<index>\d+)\]|:(?P<line>\d+))?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class FieldRef:
    """The part of a record that a finding is about. `str` gives it as a findings line has it."""

    name: str  # a field of a record, a column, or a table's file
    index: int | None = None  # an item of a list: `hard_logic_py[2]`
    keys: tuple[str, ...] = ()  # a way into an object: `meta_info.hard_constraints`
    line: int | None = None  # a line of a table's file: `hotels/hotels.csv:12`

    def __str__(self) -> str:
        item = "" if self.index is None else f"[{self.index}]"
        line = "" if self.line is None else f":{self.line}"
        return ".".join((self.name + item, *self.keys)) + line

    @property
    def program(self) -> int | None:
        """The index of the program that is meant, if one is."""
        return self.index if self.name == PROGRAMS.name else None

    def item(self, index: int) -> "FieldRef":
        return replace(self, index=index)

    @classmethod
    def from_written(cls, written: str) -> "FieldRef":
        """The reference in a stored findings line."""
        parts = _WRITTEN_FIELD.fullmatch(written)
        assert parts is not None
        if parts["line"]:
            return cls(parts["name"], line=int(parts["line"]))
        name, *keys = parts["name"].split(".")
        return cls(name, int(parts["index"]) if parts["index"] else None, tuple(keys))


TEXT = FieldRef("nature_language")
PROGRAMS = FieldRef("hard_logic_py")  # one of them is `PROGRAMS.item(2)`
SENTENCES = FieldRef("hard_logic_nl")


class _Line(msgspec.Struct):
    """A finding as a file holds it."""

    uid: str
    code: str
    severity: Severity
    origin: Origin
    field: str
    message: str
    span: tuple[int, int] | None = None
    suggestion: str | None = None
    plan: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    uid: str  # a record's uid; for a sandbox, the file and row
    code: str
    severity: Severity  # an error must not be released
    origin: Origin  # `source`: the original has the fault too
    ref: FieldRef
    message: str  # names the offending value
    span: tuple[int, int] | None = None  # the faulty characters of the field
    suggestion: str | None = None  # what the span, or the offending value, should probably be
    # A plan that shows the fault.
    plan: dict[str, Any] | None = dataclass_field(default=None, hash=False, repr=False, kw_only=True)

    @property
    def field(self) -> str:
        """The reference as a findings line writes it, such as `nature_language` or `hard_logic_py[2]`."""
        return str(self.ref)

    def moved_to(self, ref: FieldRef) -> "Finding":
        return replace(self, ref=ref)

    @classmethod
    def from_record(cls, record: object, where: object = "A findings line") -> "Finding":
        """The finding that `as_record` wrote."""
        line = msgspec.structs.asdict(typed(record, _Line, where))
        return cls(ref=FieldRef.from_written(line.pop("field")), **line)

    def as_record(self) -> dict[str, object]:
        """A findings line: the six fixed keys, then `span`, `suggestion` and `plan` where there are any."""
        return {name: value for name in _Line.__struct_fields__ if (value := getattr(self, name)) is not None}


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
        ref: FieldRef | str,
        message: str,
        *,
        span: tuple[int, int] | None = None,
        suggestion: str | None = None,
        severity: Severity | None = None,
        origin: Origin | None = None,
    ) -> Finding:
        """A finding of this kind. A string for `ref` is the plain name of a field or a column."""
        severity, origin = severity or self.severity, origin or self.origin
        ref = FieldRef(ref) if isinstance(ref, str) else ref
        return Finding(uid, self.name, severity, origin, ref, message, span, suggestion)


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]
