"""A generated dataset folder as a release sees it: audited on the very files that it holds."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from sandbox_export.goal_card import GOAL_COLUMNS
from sandbox_export.parquet import Columns
from tripforge.cities import Lang
from tripforge.dataset import MANIFEST_FILE, Manifest, dataset_folders, read_manifest
from tripforge.dataset.exporting import PublicRow, public_rows, require_verified_texts
from tripforge.errors import InputError
from tripforge.public import public_settings
from tripforge.sandbox.contents import database_fingerprint
from tripforge.sandbox.layout import DATABASE_FOLDERS
from tripforge.sandbox.locate import derived_sandbox

QUERY_COLUMNS: Columns = {
    "uid": "text",
    "tag": "text",
    "start_city": "text",
    "target_city": "text",
    "days": "integer",
    "people_number": "integer",
    "hard_logic_py": "texts",
    "hard_logic_nl": "texts",
    "nature_language": "text",
    "constraint_keys": "texts",
    "difficulty": "text",
    "text_verified_by": "text",
}


@dataclass(frozen=True)
class AuditedDataset:
    folder: Path
    lang: Lang
    manifest: Manifest
    audit: dict[str, Any]

    @property
    def columns(self) -> Columns:
        has_goals = self.manifest.settings.get("preset") == "preference"
        return {**QUERY_COLUMNS, **GOAL_COLUMNS} if has_goals else QUERY_COLUMNS

    @property
    def size(self) -> int:
        return int(self.audit["records_checked"])

    @property
    def sandbox_fingerprint(self) -> str | None:
        fingerprint: str | None = self.audit["sandbox_fingerprint"]
        return fingerprint

    @property
    def derived_sandbox(self) -> Path | None:
        """The sandbox that `build` derived, if these queries were proved on it."""
        folder = derived_sandbox(self.folder) if self.lang == "en" else None
        if folder and database_fingerprint(folder / DATABASE_FOLDERS["en"]) == self.sandbox_fingerprint:
            return folder
        return None

    def rows(self, private_splits: Collection[str]) -> Iterator[PublicRow]:
        not_by_rule = require_verified_texts(self.folder, self.audit)
        for row in public_rows(self.folder, private_splits):
            row.fields["text_verified_by"] = not_by_rule.get(row.fields["uid"], "rule")
            yield row

    def audit_summary(self) -> dict[str, object]:
        """Counts only: a message may quote a program."""
        counts = {name: len(self.audit.get(name, ())) for name in ("errors", "warnings")}
        return {name: self.audit.get(name) for name in ("status", "records_checked")} | counts

    def public_settings(self, *, private: bool) -> dict[str, Any]:
        manifest = self.manifest
        # Upstream's generator states its settings as `sampling_config` alone.
        settings = manifest.settings or msgspec.structs.asdict(manifest.sampling_config)
        stated = {"seed": manifest.seed, "profile": manifest.profile}
        stated = {name: value for name, value in stated.items() if value is not None}
        return public_settings(stated | settings, private=private)


def is_dataset(path: Path) -> bool:
    return (dataset_folders(path)[0] / MANIFEST_FILE).is_file()


def open_dataset(folder: Path) -> AuditedDataset:
    from audit.dataset import require_fresh_audit

    if not (folder / MANIFEST_FILE).is_file():
        raise InputError(f"{folder} has no {MANIFEST_FILE}. Give a dataset, such as OUT/zh of `tripforge build`.")
    audit = require_fresh_audit(folder)
    return AuditedDataset(folder, audit["lang"], read_manifest(folder), audit)


def open_datasets(given: Sequence[Path]) -> list[AuditedDataset]:
    folders = [folder for path in given for folder in dataset_folders(path)]
    datasets = sorted(map(open_dataset, folders), key=lambda dataset: dataset.lang != "zh")
    if not datasets or len({dataset.lang for dataset in datasets}) < len(datasets):
        raise InputError("Give one dataset folder for each language, such as OUT/zh and OUT/en.")
    return datasets
