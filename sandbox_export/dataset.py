"""A generated dataset folder, as a release sees it: audited, in order, and cut down to its public fields."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sandbox_export.parquet import Columns, TableRow
from tripforge.cities import LANGS, Lang
from tripforge.errors import InputError
from tripforge.queries import Query, iter_queries, read_query_file, read_uids
from tripforge.reading import read_json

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
}
PROGRAM_FIELDS = ("hard_logic_py", "hard_logic_nl", "constraint_keys")
_BENCHMARK_FIELDS = ("uid", "start_city", "target_city", "days", "people_number", "hard_logic_py", "nature_language")


@dataclass(frozen=True)
class Dataset:
    folder: Path
    lang: Lang
    manifest: dict[str, Any]
    audit: dict[str, Any]

    def queries(self) -> Iterator[Query]:
        """In the order of `uids.txt`, else of the file names."""
        if not (self.folder / "uids.txt").is_file():
            return iter_queries(self.folder)
        records = self.folder / "data" if (self.folder / "data").is_dir() else self.folder
        uids = read_uids(self.folder / "uids.txt")
        return (read_query_file(records / f"{uid}.json") for uid in uids)

    def audit_summary(self) -> dict[str, object]:
        """Counts only: a message may quote a program."""
        counts = {name: len(self.audit.get(name, ())) for name in ("errors", "warnings")}
        return {name: self.audit.get(name) for name in ("status", "records_checked")} | counts


def dataset_folders(folder: Path) -> list[Path]:
    """The folder itself, or the language folders inside the output of `build`."""
    inside = [folder / lang for lang in LANGS if (folder / lang / "manifest.json").is_file()]
    return inside or [folder]


def open_dataset(folder: Path) -> Dataset:
    """A dataset whose audit passed on the very files that it holds now."""
    from audit.dataset import require_fresh_audit

    if not (folder / "manifest.json").is_file():
        raise InputError(f"{folder} has no manifest.json. Give a dataset folder, such as OUT/zh of `tripforge build`.")
    audit = require_fresh_audit(folder)
    manifest = read_json(folder / "manifest.json")
    return Dataset(folder, audit["lang"], manifest, audit)


def _profile(query: Query) -> dict[str, Any]:
    return query.record.get("generation_profile") or {}


def split_of(query: Query) -> str:
    return str(_profile(query).get("split") or "full")


def public_row(query: Query, *, private: bool = False) -> TableRow:
    """The fields that are released. Nothing else of a record ever is."""
    profile = _profile(query)
    derived = {
        "constraint_keys": profile.get("constraint_keys"),
        "difficulty": (profile.get("difficulty") or {}).get("level"),
    }
    fields = query.record | derived
    return {name: fields.get(name) for name in QUERY_COLUMNS if not (private and name in PROGRAM_FIELDS)}


def benchmark_record(row: TableRow) -> TableRow:
    """A public row as the benchmark's `<uid>.json`."""
    return {name: row[name] for name in _BENCHMARK_FIELDS if name in row}
