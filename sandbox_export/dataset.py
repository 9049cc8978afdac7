"""A generated dataset folder, as a release sees it: audited, in order, and cut down to its public fields."""

import codecs
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from sandbox_export.parquet import Columns, TableRow
from tripforge.cities import LANGS, Lang
from tripforge.errors import InputError, did_you_mean
from tripforge.queries import BENCHMARK_FIELDS, read_uids
from tripforge.reading import json_files, read_json, typed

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


class _Privacy(msgspec.Struct):
    private_splits: frozenset[str] = frozenset()


class _Difficulty(msgspec.Struct):
    level: str


class _Profile(msgspec.Struct):
    constraint_keys: list[str]
    split: str | None = None
    difficulty: _Difficulty | None = None


class _Record(msgspec.Struct, kw_only=True):
    """All that is read of a record, so that nothing else can reach a release."""

    uid: str
    tag: str | None = None
    start_city: str
    target_city: str
    days: int
    people_number: int
    hard_logic_py: list[str]
    hard_logic_nl: list[str]
    nature_language: str
    generation_profile: _Profile


@dataclass(frozen=True)
class Dataset:
    folder: Path
    lang: Lang
    manifest: dict[str, Any]
    audit: dict[str, Any]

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


def private_splits_of(folders: Sequence[Path], opened: Collection[str] = ()) -> frozenset[str]:
    """The splits that any of these datasets was built to keep private, except those that are `opened` by name."""
    files = [file for folder in folders if (file := folder / "manifest.json").is_file()]
    private = frozenset(name for file in files for name in typed(read_json(file), _Privacy, file).private_splits)
    for name in opened:
        if name not in private:
            raise InputError(f"--open names {name!r}, which was not built as private.{did_you_mean(name, private)}")
    return private.difference(opened)


def public_rows(folder: Path, private_splits: Collection[str] = ()) -> Iterator[tuple[str, TableRow]]:
    """The split and the released fields of each audited record, in the order of `uids.txt`, else of the file names."""
    records = folder / "data" if (folder / "data").is_dir() else folder
    listing, decoder = folder / "uids.txt", msgspec.json.Decoder(_Record)
    for file in (f"{records}/{uid}.json" for uid in read_uids(listing)) if listing.is_file() else json_files(records):
        # The audit has read this file with every check. Those, and a Path, would double the time here.
        with open(file, "rb", buffering=0) as stream:  # noqa: PTH123
            data = stream.read().removeprefix(codecs.BOM_UTF8)
        try:
            row = msgspec.structs.asdict(decoder.decode(data))
        except msgspec.DecodeError as error:
            raise InputError(f"{file} is not a record that can be released: {error}.") from error
        profile = row.pop("generation_profile")
        split = profile.split or "full"
        row |= {
            "constraint_keys": profile.constraint_keys,
            "difficulty": profile.difficulty and profile.difficulty.level,
        }
        for name in PROGRAM_FIELDS if split in private_splits else ():
            del row[name]
        yield split, row


def benchmark_record(row: TableRow) -> TableRow:
    """A public row as the benchmark's `<uid>.json`."""
    return {name: row[name] for name in BENCHMARK_FIELDS if name in row}
