"""Which queries an output folder was made from, so that another input is refused and the same one may change."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from tripforge.errors import InputError
from tripforge.hashing import digest
from tripforge.queries import Query
from tripforge.reading import refuse_newer
from tripforge.writing import json_line, whole_lines

if TYPE_CHECKING:
    from tripforge.deepplanning.tasks import Task

PROVENANCE_FILE = ".input.jsonl"
FORMAT_VERSION = 1
_DIGEST_CHARACTERS = 12


class _Mark(NamedTuple):
    """What a record is known by. The digests are empty where only its uid is known."""

    uid: str
    cities: str = ""
    text: str = ""
    programs: str = ""

    @classmethod
    def of(cls, uid: str, *parts: object) -> "_Mark":
        return cls(uid, *(digest(part)[:_DIGEST_CHARACTERS] for part in parts))

    def is_version_of(self, earlier: "_Mark") -> bool:
        return not earlier.text or self.cities == earlier.cities or self.text == earlier.text

    def is_unchanged_from(self, earlier: "_Mark") -> bool:
        return not earlier.text or self == earlier


class _Header(msgspec.Struct):
    format_version: int
    name: str


class Provenance(NamedTuple):
    name: str  # of the input's file or folder; empty if unknown
    marks: Mapping[str, _Mark]

    @classmethod
    def of(cls, path: Path, queries: Iterable[Query]) -> "Provenance":
        marks = (_Mark.of(q.uid, (q.trip.start_city, q.trip.target_city), q.text, q.programs) for q in queries)
        return cls(path.resolve().name, {mark.uid: mark for mark in marks})

    @classmethod
    def of_tasks(cls, tasks: Iterable["Task"]) -> "Provenance":
        """DeepPlanning's files all have the same names, so only their content tells them apart."""
        marks = (
            _Mark.of(f"{t.lang}/{t.id}", (t.meta.org, *t.meta.dest), t.query, t.record["meta_info"]) for t in tasks
        )
        return cls("tasks", {mark.uid: mark for mark in marks})

    @classmethod
    def of_folder(cls, folder: Path, uids: Iterable[str]) -> "Provenance":
        """What an output folder was made from. One of version 0.1.0 tells only the `uids` that it holds."""
        file = folder / PROVENANCE_FILE
        if not (header := next(whole_lines(file, _Header), None)):
            return cls("", {uid: _Mark(uid) for uid in uids})
        refuse_newer(header.format_version, FORMAT_VERSION, file)
        return cls(header.name, {mark.uid: mark for mark in whole_lines(file, _Mark)})

    def as_bytes(self) -> bytes:
        return b"".join(map(json_line, [_Header(FORMAT_VERSION, self.name), *self.marks.values()]))

    def require_continues(self, earlier: "Provenance", folder: Path) -> None:
        """Refuse to put the records of this input in place of those of another."""
        if earlier.marks and not self._continues(earlier):
            made_from = earlier.name if earlier.name not in ("", self.name) else "other queries"
            raise InputError(
                f"{folder} was made from {made_from}, and {self.name} is another input. Choose another --output-dir."
            )

    def _continues(self, earlier: "Provenance") -> bool:
        """Under its old name, an input may gain, lose and correct records. Under a new name, it may lose none."""
        pairs = [(self.marks[uid], mark) for uid, mark in earlier.marks.items() if uid in self.marks]
        if earlier.name in ("", self.name):
            recognised = sum(mark.is_version_of(old) for mark, old in pairs)
            return 2 * recognised > min(len(self.marks), len(earlier.marks))
        unchanged = sum(mark.is_unchanged_from(old) for mark, old in pairs)
        return len(pairs) == len(earlier.marks) and 2 * unchanged >= len(pairs)
