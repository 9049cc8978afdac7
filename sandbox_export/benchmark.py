"""Released queries as the benchmark's loader reads them: a file for each query, and a list of uids for each split."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from sandbox_export.integrity import require_sound
from sandbox_export.manifest import read_release_manifest
from tripforge.dataset.exporting import PublicRow
from tripforge.queries import check_uid, released_split
from tripforge.reading import iter_jsonl
from tripforge.writing import json_bytes

_CHECKOUT = "benchmark/chinatravel"


def query_file(lang: str, row: PublicRow) -> tuple[str, bytes]:
    folder = f"{_CHECKOUT}/data/en" if lang == "en" else f"{_CHECKOUT}/data"
    return f"{folder}/{row.split}/{row.fields['uid']}.json", json_bytes(row.benchmark_record)


def split_file(split: str, uids: Iterable[str]) -> tuple[str, bytes]:
    return f"{_CHECKOUT}/evaluation/default_splits/{split}.txt", "\n".join([*uids, ""]).encode()


def benchmark_files(release: Path) -> Iterator[tuple[str, bytes]]:
    """The `benchmark/` folder that a query release has, or would have if it were small."""
    require_sound(release, release)
    manifest = read_release_manifest(release)
    splits: dict[str, dict[str, None]] = defaultdict(dict)
    for file in map(release.joinpath, manifest.jsonl_files):
        split = released_split(file)
        for where, fields in iter_jsonl(file):
            splits[split][check_uid(fields.get("uid"), where)] = None
            yield query_file(file.parent.name, PublicRow(split, fields))
    yield from (split_file(split, uids) for split, uids in splits.items())
