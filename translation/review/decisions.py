"""The log of what people decided: appended to, never rewritten."""

import os
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock

from tripforge.errors import InputError
from tripforge.hashing import digest
from tripforge.queries import Query
from tripforge.reading import refuse_newer
from tripforge.writing import json_line, naming_full_disk

FORMAT_VERSION = 1
Action = Literal["accept", "keep", "edit", "undo"]


class Decision(msgspec.Struct, frozen=True, kw_only=True):
    """The whole state of one record after a decision, so that the latest line is all that a reader needs."""

    format_version: int = FORMAT_VERSION
    uid: str
    action: Action
    who: str
    when: str
    fingerprint: str  # of the record as it was given; a decision is retired when this no longer matches
    text: str | None = None  # None: as given
    programs: tuple[str, ...] | None = None
    kept: tuple[str, ...] = ()  # the finding codes that the person has looked at and let stand
    codes: tuple[str, ...] = ()  # the finding codes that the decision was about
    note: str = ""

    def has_made(self, query: Query) -> bool:
        """Whether this decision changed a record, and `query` has those changes."""
        changed = self.text is not None or self.programs is not None
        return changed and self.text in (None, query.text) and self.programs in (None, query.programs)


def fingerprint(query: Query) -> str:
    return digest(query.uid, query.trip, query.text, query.programs)[:16]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class DecisionLog:
    """Several programs may share one log: each appends under a lock and reads what the others added."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._offset = self._lines = 0

    def unread(self) -> list[Decision]:
        """The decisions added since the last call. A last line that a crash cut short is not one."""
        if not self.file.exists():
            return []
        decisions = []
        with self.file.open("rb") as stream:
            stream.seek(self._offset)
            for line in stream:
                if _is_torn(line):
                    break
                if content := line.removeprefix(b"\xef\xbb\xbf").strip():
                    decisions.append(self._parse(content))
                self._offset += len(line)
                self._lines += line.endswith(b"\n")
        return decisions

    def _parse(self, line: bytes) -> Decision:
        where = f"{self.file}, line {self._lines + 1}"
        try:
            decision = msgspec.json.decode(line, type=Decision)
        except (ValueError, RecursionError) as error:
            remedy = "Mend or remove the line. A review sheet goes to --sheet."
            raise InputError(f"{where} is not a decision: {error}. {remedy}") from None
        refuse_newer(decision.format_version, FORMAT_VERSION, where)
        return decision

    def append(self, decisions: Iterable[Decision]) -> None:
        """Returns once the decisions are on the disk."""
        if not (lines := b"".join(map(json_line, decisions))):
            return
        self.file.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.file.with_name(f".{self.file.name}.lock"))
        with lock, naming_full_disk(self.file), self.file.open("a+b") as stream:
            stream.seek(self._offset)
            if _is_torn(tail := stream.read().rpartition(b"\n")[2]):
                stream.truncate(stream.tell() - len(tail))
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - 1))
            stream.write(lines if stream.read(1) in (b"", b"\n") else b"\n" + lines)
            stream.flush()
            os.fsync(stream.fileno())


def _is_torn(line: bytes) -> bool:
    opening = b'{"format_version":'
    return not line.endswith((b"\n", b"}")) and line[: len(opening)] == opening[: len(line)]
