"""The output folder of a query translation: its files, and the journal that lets a run go on where it stopped."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal

import msgspec

from audit.findings import Finding
from tripforge.errors import InputError
from tripforge.writing import claimed_folder, json_line, write_bytes

FORMAT_VERSION = 1
RECORD_FOLDERS = ("data", "plans", "seed_plans", "counter_plans")
_JOURNAL = ".translation.jsonl"
_HEADER = json_line({"format_version": FORMAT_VERSION})


class Outcome(msgspec.Struct):
    """What became of one record. It was written if it has files."""

    uid: str
    stamp: str  # of everything that the translation depends on
    method: Literal["rule", "model"] = "rule"
    files: tuple[str, ...] = ()  # relative to the output folder
    findings: tuple[Finding, ...] = ()


def _earlier(folder: Path) -> dict[str, Outcome]:
    journal = folder / _JOURNAL
    if not journal.is_file():
        for name in (*RECORD_FOLDERS, "manifest.json", "uids.txt"):
            if (folder / name).is_file() or any((folder / name).glob("*")):
                raise InputError(f"{folder / name} was not written by a translation. Choose another --output-dir.")
        return {}
    header, *lines = journal.read_bytes().splitlines(keepends=True) or [b""]
    if header != _HEADER:
        raise InputError(f"{journal} is not of format {FORMAT_VERSION}. Upgrade tripforge, or use another folder.")
    outcomes = {}
    for line in lines:
        with suppress(msgspec.DecodeError):  # a line that a kill cut short
            outcome = msgspec.json.decode(line, type=Outcome)
            outcomes[outcome.uid] = outcome
    return {uid: outcome for uid, outcome in outcomes.items() if outcome.files}


class OutputFolder:
    def __init__(self, path: Path, earlier: Mapping[str, Outcome], journal: BinaryIO) -> None:
        self.path = path
        self.earlier = earlier
        self._journal = journal
        self._written = {name for outcome in earlier.values() for name in outcome.files}

    def note(self, outcome: Outcome) -> Outcome:
        self._written.update(outcome.files)
        self._journal.write(json_line(outcome))
        self._journal.flush()
        return outcome

    def keep_only(self, outcomes: Iterable[Outcome]) -> None:
        """End a run: the folder then holds these records and no older ones. Files that others put there stay."""
        outcomes = list(outcomes)
        wanted = {name for outcome in outcomes for name in outcome.files}
        # A run that was killed may have written a record and not yet noted it.
        stale = self._written.union(f"data/{outcome.uid}.json" for outcome in outcomes) - wanted
        for file in (file for name in RECORD_FOLDERS for file in (self.path / name).glob("*.json*")):
            if f"{file.parent.name}/{file.name}" in stale:
                file.unlink()
        self._journal.close()
        _write_journal(self.path, outcomes)


def _write_journal(folder: Path, outcomes: Iterable[Outcome]) -> None:
    write_bytes(folder / _JOURNAL, _HEADER + b"".join(json_line(outcome) for outcome in outcomes if outcome.files))


@contextmanager
def output_folder(path: Path) -> Iterator[OutputFolder]:
    """Claim a folder that is empty of records, or that an earlier translation wrote."""
    with claimed_folder(path):
        earlier = _earlier(path)
        _write_journal(path, earlier.values())
        (path / "data").mkdir(exist_ok=True)
        with (path / _JOURNAL).open("ab") as journal:
            yield OutputFolder(path, earlier, journal)
