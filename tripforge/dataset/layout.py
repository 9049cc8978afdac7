"""Where a dataset's files lie: in upstream's layout, a file for each record and plan, or in shards."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Literal

from tripforge.cities import LANGS
from tripforge.dataset.shards import INDEX_FILE, PLAN_LISTS, PLANS, RECORDS, ShardEntry, Shards, StoredFile, has_shards
from tripforge.errors import InputError
from tripforge.hashing import visible_names

LayoutChoice = Literal["auto", "files", "shards"]
MOST_RECORDS_AS_FILES = 10_000  # unless files are asked for

MANIFEST_FILE = "manifest.json"
UIDS_FILE = "uids.txt"
RECORDS_FOLDER = "data"
SEED_PLANS_FOLDER = "seed_plans"
COUNTER_PLANS_FOLDER = "counter_plans"
BEST_PLANS_FOLDER = "best_plans"
TYPICAL_PLANS_FOLDER = "typical_plans"
PLANS_FOLDER = "plans"  # of the plans that come with queries, and not with a dataset
AUDIT_FOLDER = "audit"
# Only a record with a goal has these.
GOAL_FOLDERS = (TYPICAL_PLANS_FOLDER, BEST_PLANS_FOLDER)
_PLAN_PARTS = {SEED_PLANS_FOLDER: PLANS, COUNTER_PLANS_FOLDER: PLAN_LISTS, **dict.fromkeys(GOAL_FOLDERS, PLANS)}
PLAN_ENDINGS = {folder: part.ending for folder, part in _PLAN_PARTS.items()}
# Every folder that has a file for each record.
PARTS = {RECORDS_FOLDER: RECORDS, PLANS_FOLDER: PLANS, **_PLAN_PARTS}


def record_name(uid: str, *, flat: bool = False) -> str:
    """A record's path inside its dataset. A flat dataset keeps its records beside the manifest."""
    return f"{uid}.json" if flat else f"{RECORDS_FOLDER}/{uid}.json"


def seed_plan_name(uid: str) -> str:
    return f"{SEED_PLANS_FOLDER}/{uid}{PLAN_ENDINGS[SEED_PLANS_FOLDER]}"


def counter_plans_name(uid: str) -> str:
    return f"{COUNTER_PLANS_FOLDER}/{uid}{PLAN_ENDINGS[COUNTER_PLANS_FOLDER]}"


def goal_plan_names(uid: str) -> list[str]:
    """The typical plan's, then the best plan's."""
    return [f"{folder}/{uid}{PLAN_ENDINGS[folder]}" for folder in GOAL_FOLDERS]


def json_files(folder: Path) -> list[Path]:
    """A folder's `<uid>.json` files in name order, without hidden files and the manifest."""
    names = (name for name in visible_names(folder) if name.lower().endswith(".json") and name != MANIFEST_FILE)
    return [folder / name for name in sorted(names)]


@dataclass(frozen=True)
class UidFolder:
    """A folder with a file for each uid, or with shards in their place."""

    path: Path
    ending: str = ".json"

    def __reduce__(self) -> tuple[type["UidFolder"], tuple[Path, str]]:
        return UidFolder, (self.path, self.ending)

    @cached_property
    def shards(self) -> Shards | None:
        if not has_shards(self.path):
            return None
        shards = Shards(self.path)
        for name in visible_names(self.path):
            if name.endswith(self.ending) and name.removesuffix(self.ending) in shards:
                raise InputError(
                    f"{self.path / name} is in a shard too. Move it away, or repeat an unfinished run. To edit a "
                    "record, first get the dataset as files with `tripforge export`."
                )
        return shards

    def file(self, uid: str) -> StoredFile:
        """For a uid that the folder lacks, the path of a file that does not exist."""
        entry = self.shards.get(uid) if self.shards else None
        return entry or self.path / f"{uid}{self.ending}"

    def files(self) -> list[StoredFile]:
        """Every `<uid>.json`, in name order."""
        entries: Mapping[str, ShardEntry] = self.shards or {}
        return sorted([*json_files(self.path), *entries.values()], key=attrgetter("name"))

    def names(self) -> Iterator[str]:
        """Those of all its visible files, with the files that the shards stand for in place of the shards."""
        own = {INDEX_FILE, *(file.name for file in self.shards.sizes())} if self.shards is not None else set()
        yield from (name for name in visible_names(self.path) if name not in own)
        yield from (uid + self.ending for uid in self.shards or ())


@dataclass(frozen=True)
class Layout:
    """The files of an existing dataset, in either layout. It reads an index of shards once, so keep it at hand."""

    root: Path
    flat: bool = False

    @classmethod
    def of(cls, folder: Path | str) -> "Layout":
        return cls(Path(folder), flat=not Path(folder, RECORDS_FOLDER).is_dir())

    @property
    def manifest_file(self) -> Path:
        return self.root / MANIFEST_FILE

    @property
    def uids_file(self) -> Path:
        return self.root / UIDS_FILE

    @property
    def records_folder(self) -> Path:
        return self.root if self.flat else self.root / RECORDS_FOLDER

    @property
    def is_sharded(self) -> bool:
        return has_shards(self.records_folder)

    @cached_property
    def folders(self) -> dict[str, UidFolder]:
        """By their names in `PARTS`."""
        folders = {name: UidFolder(self.root / name, part.ending) for name, part in PARTS.items()}
        return folders | {RECORDS_FOLDER: UidFolder(self.records_folder)}

    def record_files(self) -> list[StoredFile]:
        return self.folders[RECORDS_FOLDER].files()

    def record_file(self, uid: str) -> StoredFile:
        return self.folders[RECORDS_FOLDER].file(uid)

    def seed_plan_file(self, uid: str) -> StoredFile:
        return self.folders[SEED_PLANS_FOLDER].file(uid)

    def counter_plans_file(self, uid: str) -> StoredFile:
        return self.folders[COUNTER_PLANS_FOLDER].file(uid)

    def goal_plan_files(self, uid: str) -> list[StoredFile]:
        """The typical plan's, then the best plan's."""
        return [self.folders[folder].file(uid) for folder in GOAL_FOLDERS]


def wants_shards(choice: LayoutChoice, records: int, earlier: Layout) -> bool:
    """Left to itself, a dataset goes into shards as it passes the limit. One that has been given a layout keeps it."""
    if choice != "auto":
        return choice == "shards"
    if earlier.is_sharded:
        return True
    is_large_as_files = len(visible_names(earlier.records_folder)) > MOST_RECORDS_AS_FILES
    return records > MOST_RECORDS_AS_FILES and not is_large_as_files


def dataset_folders(folder: Path) -> list[Path]:
    """The language folders inside the output of `build`, or else the folder itself."""
    inside = [folder / lang for lang in LANGS if (folder / lang / MANIFEST_FILE).is_file()]
    return inside or [folder]
