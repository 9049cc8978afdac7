"""A dataset folder as ours and upstream's generators write it, however damaged, and what is wrong with its files."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from audit.findings import Code, FieldRef, Finding
from tripforge.cities import LANGS, Lang
from tripforge.dataset import FORMAT_VERSION, MANIFEST_FILE, UIDS_FILE, Layout, Manifest, StoredFile, dataset_folders
from tripforge.dataset.layout import COUNTER_PLANS_FOLDER, PLAN_ENDINGS, RECORDS_FOLDER, SEED_PLANS_FOLDER
from tripforge.dataset.shards import REMEDY, ShardEntry
from tripforge.errors import InputError
from tripforge.queries import read_query_file, read_uids
from tripforge.reading import read_json, refuse_newer, typed

WHOLE = "(dataset)"  # the uid of a finding about no single record

BROKEN_FILE = Code("broken_file", "error", "A file of a dataset is unreadable or has the wrong shape.", "source")
MISSING_FILE = Code("missing_file", "error", "A dataset lacks its manifest, a listed record or a seed plan.", "source")
STRAY_FILE = Code("stray_file", "error", "A file among a dataset's records or plans belongs to no record.", "source")


def check_version(content: object, where: Path) -> None:
    if isinstance(content, dict):
        refuse_newer(content.get("format_version"), FORMAT_VERSION, where)


class RecordFiles(NamedTuple):
    """Where a record and its proofs lie, so that a worker needs no index."""

    record: StoredFile
    seed_plan: StoredFile
    counter_plans: StoredFile


@dataclass(frozen=True)
class Dataset:
    layout: Layout
    manifest: Manifest
    manifest_fault: Finding | None = None

    @classmethod
    def open(cls, folder: Path | str) -> "Dataset":
        """A folder that is no dataset is an error. A dataset with a broken manifest opens, with an empty one."""
        layout = Layout.of(Path(folder).resolve())
        if not layout.root.is_dir():
            raise InputError(f"{folder} is not a folder. Give the dataset folder that holds {MANIFEST_FILE} and data/.")
        path = layout.manifest_file
        if not path.exists() and not (layout.root / SEED_PLANS_FOLDER).is_dir():
            inner = [str(inside) for inside in dataset_folders(Path(folder)) if inside != Path(folder)]
            remedy = f"Give {' or '.join(inner)}." if inner else "For queries alone, run `tripforge audit queries`."
            lack = f"no {MANIFEST_FILE} and no {SEED_PLANS_FOLDER}/"
            raise InputError(f"{folder} has {lack}, so it is not a dataset. {remedy}")
        content = None
        try:
            content = read_json(path)
            dataset = cls(layout, typed(content, Manifest, path))
        except InputError as error:
            bare = cls(layout, Manifest())
            dataset = cls(layout, bare.manifest, bare.unreadable(WHOLE, path, error))
        check_version(content, path)
        return dataset

    @property
    def root(self) -> Path:
        return self.layout.root

    @property
    def is_ours(self) -> bool:
        return self.manifest.generator is not None or self.has_counter_plans

    @cached_property
    def has_counter_plans(self) -> bool:
        """Whether it should have them: losing the folder, or the manifest's word for it, does not excuse them."""
        return self.manifest.counter_plans or (self.root / COUNTER_PLANS_FOLDER).is_dir()

    def record_files(self) -> list[StoredFile]:
        return self.layout.record_files()

    def files_of(self, record: StoredFile) -> RecordFiles:
        return RecordFiles(record, self.layout.seed_plan_file(record.stem), self.layout.counter_plans_file(record.stem))

    def lang(self) -> Lang | None:
        """The manifest's language, else that of the first readable record."""
        if stated := next((lang for lang in LANGS if lang == self.manifest.lang), None):
            return stated
        for file in self.record_files():
            try:
                return read_query_file(file).lang
            except InputError:
                continue
        return None

    def unreadable(self, uid: str, file: StoredFile, error: InputError) -> Finding:
        """The finding for a file that could not be read. It holds no absolute path."""
        path = file.shard if isinstance(file, ShardEntry) else file
        name = path.relative_to(self.root).as_posix()
        if not path.exists():
            return MISSING_FILE.at(uid, FieldRef(name), f"{name} does not exist.")
        return BROKEN_FILE.at(uid, FieldRef(name), str(error).replace(str(path), name))

    def file_findings(self, files: list[StoredFile]) -> Iterator[Finding]:
        """What is wrong with the set of files, given those that are records."""
        if self.manifest_fault:
            yield self.manifest_fault
        uids = {file.stem for file in files}
        folders = list(PLAN_ENDINGS) if self.layout.flat else [*PLAN_ENDINGS, RECORDS_FOLDER]
        for folder in folders:
            yield from self._altered_shards(folder)
            ending = PLAN_ENDINGS.get(folder)
            expected = {file.stem + ending if ending else file.name for file in files}
            for name in sorted(name for name in self.layout.folders[folder].names() if name not in expected):
                yield STRAY_FILE.at(WHOLE, f"{folder}/{name}", f"{folder}/{name} belongs to no record. Remove it.")
        if (path := self.layout.uids_file).exists():
            try:
                listed = set(read_uids(path))
            except InputError as error:
                yield self.unreadable(WHOLE, path, error)
                return
            for uid in sorted(listed - uids):
                yield MISSING_FILE.at(uid, UIDS_FILE, f"{UIDS_FILE} lists {uid}, which has no record.")
            for uid in sorted(uids - listed):
                yield STRAY_FILE.at(uid, UIDS_FILE, f"The record {uid} is not listed in {UIDS_FILE}.")

    def _altered_shards(self, folder: str) -> Iterator[Finding]:
        """Other tools would read lines that were added to a shard, though no record leads to them."""
        shards = self.layout.folders[folder].shards
        for file, size in (shards.sizes() if shards else {}).items():
            if not file.is_file() or file.stat().st_size != size:
                yield self.unreadable(WHOLE, file, InputError(f"{file} is not as its index lists it. {REMEDY}"))
