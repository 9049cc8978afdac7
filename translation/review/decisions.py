"""What a decision is, and the log that holds them: appended to, never rewritten."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import msgspec
from filelock import FileLock
from msgspec.structs import replace

from translation.glossary.entries import Origin, Term
from translation.repair.edits import edited
from tripforge.errors import InputError
from tripforge.hashing import digest
from tripforge.queries import Query
from tripforge.reading import refuse_newer
from tripforge.writing import json_line, naming_full_disk

FORMAT_VERSION = 2
Action = Literal["accept", "keep", "edit", "wish", "note", "rename", "undo"]


class Rename(msgspec.Struct, frozen=True, kw_only=True):
    """A new English name. The records follow it as the log is read, so they cannot come to disagree with it."""

    term: Term
    old: str
    new: str
    is_shared: bool = False  # another place has the old name too, so only a record's source tells which is meant
    replaced_row: tuple[str, Origin] | None = None  # what the glossary file had for the term
    made_on: dict[str, str] = {}  # a few uids with their fingerprints, which tell this review from others in the log


class Decision(msgspec.Struct, frozen=True, kw_only=True):
    """What someone decided about one record or one name, and the state of it that they saw."""

    format_version: int = FORMAT_VERSION
    id: str = ""  # of the action, which may decide many records
    uid: str  # empty for a name
    action: Action
    who: str
    when: str
    fingerprint: str  # of the record as it was given; a decision is retired when this no longer matches
    seen: str = ""  # the record's version, or the English name, that the author saw
    text: str | None = None  # these three are the whole record after the decision; None: as given
    programs: tuple[str, ...] | None = None
    fields: dict[str, Any] | None = None  # any others that differ; a null one is gone
    kept: tuple[str, ...] = ()  # the finding codes that the person has looked at and let stand
    codes: tuple[str, ...] = ()  # the finding codes that the decision was about
    note: str = ""
    rename: Rename | None = None
    undoes: str = ""  # an action's id

    @property
    def subject(self) -> str | Term:
        return self.rename.term if self.rename else self.uid

    @property
    def key(self) -> tuple[str, str | Term]:
        """Equal for a decision that is sent again."""
        return self.id, self.subject

    def made_of(self, given: Query) -> Query:
        """The record as this decision left it."""
        query = edited(given, self.text, self.programs)
        if not self.fields:
            return query
        gone = {name for name, value in self.fields.items() if value is None}
        return Query.from_record({name: v for name, v in (query.record | self.fields).items() if name not in gone})

    def has_made(self, query: Query) -> bool:
        """Whether this decision changed a record, and `query` has those changes."""
        changed = self.text is not None or self.programs is not None
        return changed and self.text in (None, query.text) and self.programs in (None, query.programs)

    def __str__(self) -> str:
        about = f" to {self.rename.new!r}" if self.rename else f" of {', '.join(self.codes)}" if self.codes else ""
        note = f" (“{self.note}”)" if self.note else ""
        return f"{self.action}{about} by {self.who} at {self.when}{note}"


def changes_from(given: Query, query: Query) -> dict[str, Any]:
    """The `text`, `programs` and `fields` of a decision that makes `query` of `given`."""
    implied = edited(given, query.text, query.programs).record
    names = dict.fromkeys([*query.record, *implied])
    fields = {name: query.record.get(name) for name in names if query.record.get(name) != implied.get(name)}
    return {
        "text": None if query.text == given.text else query.text,
        "programs": None if query.programs == given.programs else query.programs,
        "fields": msgspec.json.decode(msgspec.json.encode(fields)) or None,  # as the log will give them back
    }


def fingerprint(query: Query) -> str:
    return digest(query.uid, query.trip, query.text, query.programs)[:16]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class DecisionLog:
    """Several programs may share one log: each appends under a lock and reads what the others added."""

    def __init__(self, file: Path | str) -> None:
        self.file = Path(file)
        self._lock = FileLock(self.file.with_name(f".{self.file.name}.lock"))
        self._offset = self._lines = 0
        self._older_action: dict[str, Decision] = {}  # by uid: the latest lines of format 1 that were written together

    def unread(self) -> list[Decision]:
        """The decisions added since the last call. A last line that a crash cut short is not one."""
        if not self.file.exists():
            return []
        decisions, offset, lines = [], self._offset, self._lines
        with self.file.open("rb") as stream:
            stream.seek(offset)
            for line in stream:
                if _is_torn(line):
                    break
                if content := line.removeprefix(b"\xef\xbb\xbf").strip():
                    decisions.append(self._parse(content, lines + 1))
                offset += len(line)
                lines += line.endswith(b"\n")
        self._offset, self._lines = offset, lines
        return decisions

    def _parse(self, line: bytes, number: int) -> Decision:
        where = f"{self.file}, line {number}"
        try:
            content = msgspec.json.decode(line, type=dict[str, Any])
            refuse_newer(content.get("format_version"), FORMAT_VERSION, where)
            decision = msgspec.convert(content, Decision)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            remedy = "Mend or remove the line. A review sheet goes to --sheet."
            raise InputError(f"{where} is not a decision: {error}. {remedy}") from None
        return decision if decision.id else self._with_id(decision, number)

    def _with_id(self, decision: Decision, number: int) -> Decision:
        """Format 1 has no ids. Its lines that one person wrote alike in one second were one action."""

        def likeness(line: Decision) -> object:
            return line.who, line.when, line.action, line.codes, line.note

        first = next(iter(self._older_action.values()), None)
        if first and likeness(first) == likeness(decision) and decision.uid not in self._older_action:
            action_id = first.id
        else:
            action_id, self._older_action = f"line-{number}", {}
        self._older_action[decision.uid] = replace(decision, id=action_id)
        return self._older_action[decision.uid]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Nobody else adds a line while the block runs."""
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with self._lock:
            yield

    def append(self, decisions: Sequence[Decision]) -> None:
        """Returns once the decisions are on the disk."""
        if not decisions:
            return
        lines = b"".join(map(json_line, decisions))
        with self.locked(), naming_full_disk(self.file), self.file.open("a+b") as stream:
            stream.seek(self._offset)
            if _is_torn(tail := stream.read().rpartition(b"\n")[2]):
                stream.truncate(stream.tell() - len(tail))
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - 1))
            stream.write(lines if stream.read(1) in (b"", b"\n") else b"\n" + lines)
            stream.flush()
            os.fsync(stream.fileno())


def _is_torn(line: bytes) -> bool:
    """Whether a line lacks its line break, and is only the beginning of one of ours."""
    opening = b'{"format_version":'
    if line.endswith(b"\n") or line[: len(opening)] != opening[: len(line)]:
        return False
    try:
        msgspec.json.decode(line)
    except ValueError:
        return True
    return False
