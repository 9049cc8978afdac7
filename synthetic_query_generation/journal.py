"""A dataset folder while it is being made: its files, and the journal that lets a run resume, grow or merge."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tripforge.errors import InputError
from tripforge.reading import refuse_newer
from tripforge.writing import (
    claimed_folder,
    is_written,
    json_line,
    refuse_foreign_files,
    refuse_other_settings,
    write_bytes,
    write_jsonl,
)

JOURNAL_FILE = ".progress.jsonl"
_FORMAT_VERSION = 1


class Entry(msgspec.Struct, omit_defaults=True):
    """What became of one slot: a record (`uid`), or none (`reason`)."""

    slot: int
    source_uid: str
    split: str
    uid: str | None = None
    reason: str | None = None
    detail: str = ""
    signature: str = ""
    outline: str = ""  # only in a run that excludes earlier queries
    plan_digest: str = ""
    level: str = ""
    unrealistic: bool = False
    keys: list[str] = []
    rejections: dict[str, int] = {}


class Outcome(NamedTuple):
    entry: Entry
    record: bytes = b""
    seed_plan: bytes = b""
    counter_plans: bytes = b""


class _Header(msgspec.Struct):
    format_version: int
    settings: dict[str, Any]


def _read(folder: Path, settings: dict[str, Any]) -> dict[int, Entry]:
    """The entries of a folder's journal, which must have been made with these settings."""
    path = folder / JOURNAL_FILE
    *lines, _torn = path.read_bytes().split(b"\n")  # a kill can leave a last line without its end
    try:
        header = msgspec.json.decode(lines[0] if lines else b"", type=_Header)
        refuse_newer(header.format_version, _FORMAT_VERSION, path)
        entries = [msgspec.json.decode(line, type=Entry) for line in lines[1:]]
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged ({error}). Choose another folder.") from error
    refuse_other_settings(folder, header.settings, settings)
    return {entry.slot: entry for entry in entries}


class Journal:
    """A record's files are written before its entry, so an entry always stands for finished work."""

    def __init__(self, folder: Path, settings: dict[str, Any], *, flat: bool, seed_plans: bool) -> None:
        self.folder = folder
        self.data_dir = folder if flat else folder / "data"
        self._settings = settings
        self._seed_plans = seed_plans
        self.entries: dict[int, Entry] = {}

    @contextmanager
    def opened(self) -> Iterator["Journal"]:
        with claimed_folder(self.folder):
            if (self.folder / JOURNAL_FILE).exists():
                entries = _read(self.folder, self._settings)
                self.entries = {slot: entry for slot, entry in entries.items() if self._is_whole(entry, self.folder)}
            else:
                refuse_foreign_files(self.folder)
            self.rewrite()
            yield self

    def add(self, outcome: Outcome) -> None:
        for name, content in zip(self._files(outcome.entry), outcome[1:], strict=False):
            if name:
                write_bytes(self.folder / name, content)
        with (self.folder / JOURNAL_FILE).open("ab") as stream:
            stream.write(json_line(outcome.entry))
        self.entries[outcome.entry.slot] = outcome.entry

    def adopt(self, other: Path, slots: int) -> None:
        """Take over the first `slots` slots of another folder, as far as it has them."""
        if not (other / JOURNAL_FILE).is_file():
            raise InputError(f"{other} is not the output of a --shard run: it has no {JOURNAL_FILE}.")
        for slot, entry in _read(other, self._settings).items():
            if slot < slots and slot not in self.entries and self._is_whole(entry, other):
                self.add(Outcome(entry, *((other / name).read_bytes() if name else b"" for name in self._files(entry))))

    def reject(self, entry: Entry, reason: str) -> None:
        """Take a record back. It is judged anew after a kill, as its files go first."""
        for name in filter(None, self._files(entry)):
            (self.folder / name).unlink(missing_ok=True)
        entry.uid, entry.reason = None, reason
        entry.rejections = entry.rejections | {reason: 1}

    def rewrite(self) -> None:
        """Put the journal in slot order, so that its bytes do not depend on how the work was done."""
        entries = [self.entries[slot] for slot in sorted(self.entries)]
        write_jsonl(self.folder / JOURNAL_FILE, [_Header(_FORMAT_VERSION, self._settings), *entries])

    def _files(self, entry: Entry) -> tuple[str, ...]:
        """The names of an entry's record, seed plan (if kept) and counter-plans."""
        if not entry.uid:
            return ()
        record = (self.data_dir / f"{entry.uid}.json").relative_to(self.folder).as_posix()
        return record, f"seed_plans/{entry.uid}.json" if self._seed_plans else "", f"counter_plans/{entry.uid}.json.gz"

    def _is_whole(self, entry: Entry, folder: Path) -> bool:
        return all(is_written(folder / name) for name in self._files(entry) if name)
