"""A dataset while it is being made: numbered slots, kept in a journal so that a run can resume, grow or merge."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tripforge.dataset import DatasetRecord
from tripforge.dataset.layout import counter_plans_name, goal_plan_names, record_name, seed_plan_name
from tripforge.dataset.storing import DatasetFiles, HeldFiles
from tripforge.errors import InputError
from tripforge.journal import JOURNAL_FILE, Journal, read_journal
from tripforge.outputs import Earlier, OutputFolder
from tripforge.reading import read_json, typed
from tripforge.writing import json_bytes, whole_lines

JOB = "generate"
# Written before any record, so that a split is private even in a run that is killed before it has one.
PRIVATE_FILE = ".private_splits.json"


class Slot(msgspec.Struct, omit_defaults=True):
    """What became of one numbered attempt: a record (`uid`), or none (`reason`)."""

    number: int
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
    private: bool = False  # whether its record says so
    has_goal: bool = False


class Outcome(NamedTuple):
    slot: Slot
    record: bytes = b""
    seed_plan: bytes = b""
    counter_plans: bytes = b""
    typical_plan: bytes = b""
    best_plan: bytes = b""


class _FirstHeader(msgspec.Struct):
    """How a journal of format 1 began."""

    settings: dict[str, Any]


def earlier_dataset(folder: Path) -> Earlier | None:
    """A dataset with a journal of format 1. It is known by its settings, which no run has today."""
    header = next(whole_lines(folder / JOURNAL_FILE, _FirstHeader), None)
    return Earlier({}, header.settings) if header else None


def private_splits_in(folder: Path) -> set[str]:
    """The splits that any run in this dataset folder, finished or not, has made private."""
    note = folder / PRIVATE_FILE
    marked = {slot.split for slot in read_journal(folder / JOURNAL_FILE, Slot) if slot.private}
    try:
        return marked | typed(read_json(note), set[str], note) if note.is_file() else marked
    except InputError as error:
        if marked:  # the journal says the same, and the note is written again from it
            return marked
        raise InputError(f"{note} is damaged. Delete it, and name the --private-splits again.") from error


class Slots:
    def __init__(self, folder: OutputFolder, *, flat: bool, sharded: bool, seed_plans: bool) -> None:
        self.folder = folder
        self.flat = flat
        self._seed_plans = seed_plans
        self._private_splits: Collection[str] = ()
        self._held = DatasetFiles(folder, sharded=sharded)
        self._journal = Journal(self._held, Slot, key=lambda slot: slot.number, files=self._files)

    @property
    def filled(self) -> dict[int, Slot]:
        return self._journal.finished

    def keep_private(self, splits: Collection[str]) -> None:
        """Mark the records of these splits, those that are there and those to come."""
        self._private_splits = splits
        if splits:
            self.folder.write_json(PRIVATE_FILE, sorted(splits))
        for slot in list(self.filled.values()):
            if slot.uid and slot.split in splits and not slot.private:
                self.add(self._stored(slot, self._held))

    def add(self, outcome: Outcome) -> None:
        slot = outcome.slot
        if slot.uid and slot.split in self._private_splits:
            record = msgspec.json.decode(outcome.record, type=DatasetRecord)
            record.private = slot.private = True
            outcome = outcome._replace(record=json_bytes(record))
        self._journal.add(slot, {name: getattr(outcome, part) for part, name in self._names(slot).items()})

    def adopt(self, part: Path, is_whole: Callable[[str], bool], count: int) -> None:
        """Take over the first `count` slots of another folder, as far as it has them whole."""
        held = HeldFiles(part, is_whole)
        for slot in {slot.number: slot for slot in read_journal(part / JOURNAL_FILE, Slot)}.values():
            if slot.number < count and slot.number not in self.filled and all(map(held.has, self._files(slot))):
                self.add(self._stored(slot, held))

    def reject(self, slot: Slot, reason: str) -> None:
        """Take a record back. It is judged anew after a kill, as the journal hears of it last."""
        self.folder.remove(*self._files(slot))
        slot.uid, slot.reason, slot.private = None, reason, False
        slot.rejections = slot.rejections | {reason: 1}

    def put_in_order(self) -> None:
        slots = [self.filled[number] for number in sorted(self.filled)]
        self._journal.rewrite(slots)
        self._held.finish(name for slot in slots for name in self._files(slot))

    def _stored(self, slot: Slot, held: HeldFiles) -> Outcome:
        return Outcome(slot, **{part: held.file(name).read_bytes() for part, name in self._names(slot).items()})

    def _files(self, slot: Slot) -> list[str]:
        return list(self._names(slot).values())

    def _names(self, slot: Slot) -> dict[str, str]:
        """The file of each part of a slot's outcome."""
        if not slot.uid:
            return {}
        names = {"record": record_name(slot.uid, flat=self.flat), "counter_plans": counter_plans_name(slot.uid)}
        if self._seed_plans:
            names["seed_plan"] = seed_plan_name(slot.uid)
        if slot.has_goal:
            names["typical_plan"], names["best_plan"] = goal_plan_names(slot.uid)
        return names
