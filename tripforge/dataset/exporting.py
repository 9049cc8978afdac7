"""A dataset's records as they may leave it. Every export reads them here, through the lists of `tripforge.public`."""

import codecs
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tripforge.dataset.layout import Layout
from tripforge.dataset.manifest import read_manifest
from tripforge.dataset.record import DatasetRecord
from tripforge.dataset.shards import StoredFile
from tripforge.errors import InputError, TripforgeError, did_you_mean
from tripforge.public import for_release
from tripforge.queries import BENCHMARK_FIELDS, read_uids

_BENCHMARK_FIELDS = (*BENCHMARK_FIELDS, "preference", "preference_en", "preference_py")
_UIDS_SHOWN = 5
_DECODER = msgspec.json.Decoder(DatasetRecord)


class PublicRow(NamedTuple):
    split: str
    fields: dict[str, Any]

    @property
    def benchmark_record(self) -> dict[str, Any]:
        """The row as the benchmark's `<uid>.json`."""
        return {name: self.fields[name] for name in _BENCHMARK_FIELDS if name in self.fields}


def _content(file: StoredFile) -> bytes:
    """The audit has read this file with every check, and those would double the time here."""
    return file.read_bytes().removeprefix(codecs.BOM_UTF8) if isinstance(file, Path) else file.compact_json()


def _record(content: bytes, file: StoredFile) -> DatasetRecord:
    try:
        return _DECODER.decode(content)
    except msgspec.DecodeError as error:
        raise InputError(f"{file} is not a record that can be released: {error}.") from error


def _record_files(folder: Path) -> Iterable[StoredFile]:
    layout = Layout.of(folder)
    return map(layout.record_file, uids_of(layout))


def uids_of(dataset: Layout) -> list[str]:
    """In the order of the dataset's list of uids, else of their names."""
    if dataset.uids_file.is_file():
        return read_uids(dataset.uids_file)
    return [file.stem for file in dataset.record_files()]


def _private_splits(folder: Path) -> Iterator[str]:
    yield from read_manifest(folder).private_splits
    for file in _record_files(folder):
        content = _content(file)
        if b'"private"' in content and (record := _record(content, file)).private is True:
            yield record.split


def private_splits_of(folders: Iterable[Path], opened: Collection[str] = ()) -> frozenset[str]:
    """The splits that a manifest or any record of these datasets calls private, except those `opened` by name."""
    datasets = [folder for folder in folders if Layout.of(folder).manifest_file.is_file()]
    return still_private(frozenset(split for folder in datasets for split in _private_splits(folder)), opened)


def still_private(private: frozenset[str], opened: Collection[str]) -> frozenset[str]:
    for name in opened:
        if name not in private:
            raise InputError(f"--open names {name!r}, which was not built as private.{did_you_mean(name, private)}")
    return private.difference(opened)


def require_verified_texts(folder: Path, audit: Mapping[str, Any]) -> dict[str, str]:
    """The uids whose text a `model` or a `reviewer` verified, by a fresh audit's report. Rules verified the rest."""
    statuses: dict[str, str] = audit["text_not_by_rule"]
    if unverified := sorted(uid for uid, status in statuses.items() if status not in ("model", "reviewer")):
        raise TripforgeError(
            f"{folder} has texts that no rule, model or reviewer has verified: {len(unverified):,}, such as "
            f"{', '.join(unverified[:_UIDS_SHOWN])}. `tripforge audit dataset {folder}` shows what was not understood. "
            "Add --model to it to settle them by execution, or decide them with `tripforge review` and audit again."
        )
    return statuses


def public_rows(folder: Path, private_splits: Collection[str]) -> Iterator[PublicRow]:
    """Each record of an audited dataset, cut down to what may be given out."""
    for file in _record_files(folder):
        record = _record(_content(file), file)
        profile = record.generation_profile
        fields = {name: value for name, value in msgspec.structs.asdict(record).items() if value is not msgspec.UNSET}
        fields.pop("text_written_by", None)  # no traveller wrote any of them, as the card says
        fields["constraint_keys"] = profile.constraint_keys
        fields["difficulty"] = profile.difficulty.level if profile.difficulty else None
        yield PublicRow(record.split, for_release(fields, private=record.split in private_splits))
