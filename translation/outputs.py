"""The output folder of a translation or a rewording: a file or more for each record, made from one input."""

import fnmatch
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from audit.findings import Finding
from audit.reporting import FINDINGS_FILE
from audit.settling import TextStatus
from translation.provenance import PROVENANCE_FILE, Provenance
from tripforge.dataset import MANIFEST_FILE, UIDS_FILE, Layout
from tripforge.dataset.layout import PLAN_ENDINGS, PLANS_FOLDER, RECORDS_FOLDER, record_name
from tripforge.dataset.storing import DatasetFiles
from tripforge.journal import Journal, read_journal
from tripforge.outputs import Earlier, OutputFolder, output_folder
from tripforge.reading import read_json, typed
from tripforge.writing import json_bytes

_ENDINGS = {PLANS_FOLDER: ".json", **PLAN_ENDINGS}
TRANSLATION_JOURNAL = ".translation.jsonl"

Method = Literal["rule", "memory", "model"]


class Outcome(msgspec.Struct):
    """What became of one record. It was written if it has files."""

    uid: str
    stamp: str  # of everything that the result depends on
    method: Method = "rule"
    files: tuple[str, ...] = ()  # relative to the output folder
    finding_lines: tuple[dict[str, Any], ...] = msgspec.field(default=(), name="findings")
    text_status: TextStatus | None = None  # None if the record has no new text

    @property
    def findings(self) -> list[Finding]:
        return [Finding.from_record(line) for line in self.finding_lines]


class Done(NamedTuple):
    outcome: Outcome
    contents: Mapping[str, bytes]  # of the files that are still to be written


def as_lines(findings: Iterable[Finding]) -> tuple[dict[str, Any], ...]:
    return tuple(finding.as_record() for finding in findings)


def plan_names(uid: str) -> dict[str, str]:
    """The name that a record's file has in each folder of plans."""
    return {folder: f"{folder}/{uid}{ending}" for folder, ending in _ENDINGS.items()}


def plans_of(source: Layout, uid: str) -> dict[str, bytes]:
    """The plan files that a folder has for a record."""
    files = {name: source.folders[folder].file(uid) for folder, name in plan_names(uid).items()}
    return {name: file.read_bytes() for name, file in files.items() if file.is_file()}


def index_of(source: Path) -> dict[str, bytes]:
    """A dataset's list of uids and its manifest, for a copy that has all its records under `data/`."""
    files = {}
    if (source / UIDS_FILE).is_file():
        files[UIDS_FILE] = (source / UIDS_FILE).read_bytes()
    if (source / MANIFEST_FILE).is_file():
        manifest = typed(read_json(source / MANIFEST_FILE), dict[str, Any], source / MANIFEST_FILE)
        files[MANIFEST_FILE] = json_bytes(manifest | {"data_dir": RECORDS_FOLDER})
    return files


class RecordFolder:
    def __init__(self, files: OutputFolder, *, sharded: bool) -> None:
        self.files = files
        self._held = DatasetFiles(files, sharded=sharded)
        self._journal = Journal(
            self._held, Outcome, key=attrgetter("uid"), files=attrgetter("files"), name=TRANSLATION_JOURNAL
        )

    def earlier(self, uid: str) -> Outcome | None:
        """What an earlier run made of a record, if its files are still whole."""
        return self._journal.finished.get(uid)

    def add(self, done: Done) -> Outcome:
        if done.contents:
            self._journal.add(done.outcome, done.contents)
        return done.outcome

    def keep_only(self, outcomes: Iterable[Outcome]) -> None:
        """End a run: the folder then holds these records and no older ones. Files that others put there stay."""
        written = [outcome for outcome in outcomes if outcome.files]
        self._held.finish(name for outcome in written for name in outcome.files)
        self._journal.rewrite(written)


def _listed_in_journal(folder: Path) -> Earlier | None:
    """Version 0.1.0 kept the journal and no checksums."""
    if not (folder / TRANSLATION_JOURNAL).is_file():
        return None
    names = [name for outcome in read_journal(folder / TRANSLATION_JOURNAL, Outcome) for name in outcome.files]
    return Earlier(dict.fromkeys([*names, MANIFEST_FILE, UIDS_FILE, FINDINGS_FILE], ""))


@contextmanager
def record_folder(
    path: Path, job: str, provenance: Provenance, queries: Path, *sources: Path | None
) -> Iterator[RecordFolder]:
    """Claim a folder that has no records, or whose records `job` made from these `queries`. It gets their layout."""
    inputs = [queries, *sources]
    with output_folder(path, job, sources=inputs, beside_others=True, earlier=_listed_in_journal) as files:
        uids = (Path(name).stem for name in fnmatch.filter(files.names, record_name("*")))
        provenance.require_continues(Provenance.of_folder(path, uids), path)
        if not files.resumed:  # a stranger's records would pass for part of the result
            folders = (RECORDS_FOLDER, *_ENDINGS)
            files.require_free(*(f"{name}/{file.name}" for name in folders for file in (path / name).glob("*.json*")))
        files.require_free(MANIFEST_FILE, UIDS_FILE, FINDINGS_FILE)
        files.write(PROVENANCE_FILE, provenance.as_bytes())
        files.remove(MANIFEST_FILE, UIDS_FILE)  # they come last, so an unfinished folder is no dataset
        (path / RECORDS_FOLDER).mkdir(exist_ok=True)
        yield RecordFolder(files, sharded=Layout.of(queries).is_sharded)
