"""Where a dataset's files lie. It is upstream's layout, so upstream's tools read it."""

from dataclasses import dataclass
from pathlib import Path

from tripforge.cities import LANGS

MANIFEST_FILE = "manifest.json"
UIDS_FILE = "uids.txt"
RECORDS_FOLDER = "data"
SEED_PLANS_FOLDER = "seed_plans"
COUNTER_PLANS_FOLDER = "counter_plans"
BEST_PLANS_FOLDER = "best_plans"
TYPICAL_PLANS_FOLDER = "typical_plans"
AUDIT_FOLDER = "audit"
# Only a record with a goal has these.
GOAL_FOLDERS = (TYPICAL_PLANS_FOLDER, BEST_PLANS_FOLDER)
PLAN_ENDINGS = {SEED_PLANS_FOLDER: ".json", COUNTER_PLANS_FOLDER: ".json.gz", **dict.fromkeys(GOAL_FOLDERS, ".json")}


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


@dataclass(frozen=True)
class Layout:
    """The files of an existing dataset."""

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

    def record_file(self, uid: str) -> Path:
        return self.root / record_name(uid, flat=self.flat)

    def seed_plan_file(self, uid: str) -> Path:
        return self.root / seed_plan_name(uid)

    def counter_plans_file(self, uid: str) -> Path:
        return self.root / counter_plans_name(uid)


def dataset_folders(folder: Path) -> list[Path]:
    """The language folders inside the output of `build`, or else the folder itself."""
    inside = [folder / lang for lang in LANGS if (folder / lang / MANIFEST_FILE).is_file()]
    return inside or [folder]
