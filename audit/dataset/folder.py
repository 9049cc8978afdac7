"""A dataset folder as ours and upstream's generators write it, and the shapes of its manifest and records."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from audit.findings import Code, Finding
from tripforge.cities import LANGS, Lang
from tripforge.errors import InputError
from tripforge.queries import read_query_file, read_uids
from tripforge.reading import json_files, read_json, refuse_newer, typed

FORMAT_VERSION = 1
WHOLE = "(dataset)"  # the uid of a finding about no single record
PLAN_FOLDERS = {"seed_plans": ".json", "counter_plans": ".json.gz"}

BROKEN_FILE = Code("broken_file", "error", "A file of a dataset is unreadable or has the wrong shape.", "source")
MISSING_FILE = Code("missing_file", "error", "A dataset lacks its manifest, a listed record or a seed plan.", "source")
STRAY_FILE = Code("stray_file", "error", "A file among a dataset's records or plans belongs to no record.", "source")


class SamplingConfig(msgspec.Struct):
    priority_constraint_keys: list[str] | None = None
    min_priority_constraints: int = 0


class Manifest(msgspec.Struct):
    """The part of `manifest.json` that is audited. Upstream's has none of the fields from `generator` on."""

    num_records_generated: int | None = None
    lang: str | None = None
    sampling_config: SamplingConfig = msgspec.field(default_factory=SamplingConfig)
    constraint_template_catalog: dict[str, dict[str, Any]] = {}
    skipped: list[dict[str, Any]] = []
    generator: str | None = None
    sandbox_fingerprint: str | None = None
    profile: str | None = None
    counter_plans: bool = False
    splits: dict[str, int] | None = None
    rejections: dict[str, int] | None = None


class Difficulty(msgspec.Struct):
    level: str
    blind_plans: int = 0
    blind_passes: int = 0


class Generation(msgspec.Struct):
    """A record's `generation_profile`."""

    constraint_keys: list[str]
    constraint_categories: list[str]
    constraint_tags: list[list[str]]
    constraint_metadata: list[dict[str, Any]] | None = None
    priority_constraint_count: int = 0
    split: str | None = None
    difficulty: Difficulty | None = None


class Record(msgspec.Struct):
    uid: str
    start_city: str
    target_city: str
    days: int
    people_number: int
    hard_logic_py: list[str]
    hard_logic_nl: list[str]
    nature_language: str
    source_plan_uid: str
    generation_profile: Generation
    polish_status: str = "not_polished"


def check_version(content: object, where: Path) -> None:
    if isinstance(content, dict):
        refuse_newer(content.get("format_version"), FORMAT_VERSION, where)


@dataclass(frozen=True)
class Dataset:
    root: Path
    manifest: Manifest
    manifest_fault: Finding | None = None

    @classmethod
    def open(cls, folder: Path | str) -> "Dataset":
        """A folder that is no dataset is an error. A dataset with a broken manifest opens, with an empty one."""
        root = Path(folder).resolve()
        if not root.is_dir():
            raise InputError(f"{folder} is not a folder. Give the dataset folder that holds manifest.json and data/.")
        bare, path = cls(root, Manifest()), root / "manifest.json"
        if not path.exists() and not (root / "seed_plans").is_dir():
            inner = [str(Path(folder, lang)) for lang in LANGS if (root / lang / "manifest.json").exists()]
            remedy = f"Give {' or '.join(inner)}." if inner else "For queries alone, run `tripforge audit queries`."
            raise InputError(f"{folder} has no manifest.json and no seed_plans/, so it is not a dataset. {remedy}")
        content = None
        try:
            content = read_json(path)
            dataset = cls(root, typed(content, Manifest, path))
        except InputError as error:
            dataset = cls(root, bare.manifest, bare.unreadable(WHOLE, path, error))
        check_version(content, path)
        return dataset

    @property
    def is_ours(self) -> bool:
        return self.manifest.generator is not None or self.has_counter_plans

    @cached_property
    def has_counter_plans(self) -> bool:
        """Whether it should have them: losing the folder, or the manifest's word for it, does not excuse them."""
        return self.manifest.counter_plans or (self.root / "counter_plans").is_dir()

    @cached_property
    def data_dir(self) -> Path:
        return self.root / "data" if (self.root / "data").is_dir() else self.root

    def record_files(self) -> list[Path]:
        return json_files(self.data_dir)

    def plan_file(self, folder: str, uid: str) -> Path:
        return self.root.joinpath(folder, uid + PLAN_FOLDERS[folder])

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

    def unreadable(self, uid: str, path: Path, error: InputError) -> Finding:
        """The finding for a file that could not be read. It holds no absolute path."""
        name = path.relative_to(self.root).as_posix()
        if not path.exists():
            return MISSING_FILE.at(uid, name, f"{name} does not exist.")
        return BROKEN_FILE.at(uid, name, str(error).replace(str(path), name))

    def file_findings(self, files: list[Path]) -> Iterator[Finding]:
        """What is wrong with the set of files, given those that are records."""
        if self.manifest_fault:
            yield self.manifest_fault
        uids = {file.stem for file in files}
        expected = {folder: {uid + ending for uid in uids} for folder, ending in PLAN_FOLDERS.items()}
        for folder, names in (expected | {"data": {file.name for file in files}}).items():
            for name in sorted(set(visible_names(self.root / folder)) - names):
                yield STRAY_FILE.at(WHOLE, f"{folder}/{name}", f"{folder}/{name} belongs to no record. Remove it.")
        if (path := self.root / "uids.txt").exists():
            try:
                listed = set(read_uids(path))
            except InputError as error:
                yield self.unreadable(WHOLE, path, error)
                return
            for uid in sorted(listed - uids):
                yield MISSING_FILE.at(uid, "uids.txt", f"uids.txt lists {uid}, which has no record.")
            for uid in sorted(uids - listed):
                yield STRAY_FILE.at(uid, "uids.txt", f"The record {uid} is not listed in uids.txt.")


def visible_names(folder: Path) -> list[str]:
    """A folder's entries without the hidden ones that systems leave; none if there is no such folder."""
    names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208 (much quicker than Path objects)
    return [name for name in names if not name.startswith(".") and name != "Thumbs.db"]
