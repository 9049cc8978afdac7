"""Releasing audited datasets: queries only, as Parquet, as JSONL and in the benchmark's own layout."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from catalogs.splits import check_split_names
from sandbox_export.about import About
from sandbox_export.dataset import (
    QUERY_COLUMNS,
    Dataset,
    benchmark_record,
    open_dataset,
    private_splits_of,
    public_rows,
)
from sandbox_export.parquet import TableRow
from sandbox_export.proofs import seal_bundle
from sandbox_export.provenance import inherited_license
from sandbox_export.query_card import CREDIT, SUMMARY, query_sections
from sandbox_export.sealing import Release, staged_release
from tripforge.cities import LANGUAGE_NAMES, Lang
from tripforge.console import progress
from tripforge.errors import InputError, did_you_mean
from tripforge.hashing import tree_fingerprint
from tripforge.sandbox.layout import DATABASE_FOLDERS
from tripforge.sandbox.locate import SandboxSource, derived_sandbox, locate_databases
from tripforge.writing import json_bytes, json_line, refuse_overlap

MIN_SECRET_SEED = 10**17  # uids are quick hashes of the seed, so a short one falls to trial
_CHECKOUT = "benchmark/chinatravel"
# Settings with which a private split's programs could be made again, or narrowed down.
_REVEALING_SETTING = re.compile(r"seed|key|kind|generator|famil|quota|priorit")


@dataclass(frozen=True)
class QueryReleaseOptions:
    name: str = "tripforge-queries"
    version: str = "1.0.0"
    license: str | None = None  # default: that of the sandbox the queries were made on
    private_splits: Collection[str] = ()  # beside those that the datasets were built to keep private
    open_splits: Collection[str] = ()  # built as private, and now released with their programs
    ship_sandbox: SandboxSource = None  # default: the one that `build` derived for these datasets, if any
    trial_results: Mapping[str, Mapping[str, object]] = field(default_factory=dict)  # method -> metric -> value
    bundle_dir: Path | None = None  # where to write the verification bundle
    rows_per_shard: int = 5_000
    replace: bool = False


def require_secret_seed(seed: object) -> None:
    """Refuse a seed that anyone could find by trying, and with it regenerate a private split."""
    if isinstance(seed, int) and abs(seed) < MIN_SECRET_SEED:
        raise InputError(
            f"The seed {seed} is easy to guess, and whoever guesses it can regenerate a private split's programs. "
            "Generate with a secret --seed of 18 digits or more, such as the output of "
            "`python -c 'import secrets; print(2**62 + secrets.randbits(62))'`."
        )


def _add_queries(
    release: Release, dataset: Dataset, options: QueryReleaseOptions
) -> tuple[dict[str, list[str]], Counter[tuple[str, str]]]:
    """Stream one language into the release. Returns each split's uids, and the count of each split and difficulty."""
    lang = dataset.lang
    uids: dict[str, list[str]] = defaultdict(list)
    pending: dict[str, list[TableRow]] = defaultdict(list)
    levels: Counter[tuple[str, str]] = Counter()

    def flush(split: str) -> None:
        rows, shard = pending.pop(split), (len(uids[split]) - 1) // options.rows_per_shard
        release.add_table(f"data/{lang}/{split}-{shard:05}.parquet", rows, QUERY_COLUMNS, config=lang, split=split)
        release.append(f"data/{lang}/{split}.jsonl", map(json_line, rows))

    records = f"{_CHECKOUT}/data/en" if lang == "en" else f"{_CHECKOUT}/data"
    released = public_rows(dataset.folder, options.private_splits)
    for split, row in progress(released, f"Releasing {lang}", dataset.audit["records_checked"]):
        if split not in uids:
            check_split_names([*uids, split], dataset.folder)
        release.add(f"{records}/{split}/{row['uid']}.json", json_bytes(benchmark_record(row)))
        uids[split].append(row["uid"])
        pending[split].append(row)
        if row["difficulty"]:
            levels[split, row["difficulty"]] += 1
        if len(pending[split]) == options.rows_per_shard:
            flush(split)
    for split in list(pending):
        flush(split)
    return dict(uids), levels


def _open_datasets(folders: Sequence[Path]) -> list[Dataset]:
    datasets = sorted(map(open_dataset, folders), key=lambda dataset: dataset.lang != "zh")
    if not datasets or len({dataset.lang for dataset in datasets}) < len(datasets):
        raise InputError("Give one dataset folder for each language, such as OUT/zh and OUT/en.")
    return datasets


def _require_same_trips(datasets: Sequence[Dataset], uids: Sequence[Mapping[str, list[str]]]) -> None:
    first, last = ({(split, uid) for split, names in one.items() for uid in names} for one in (uids[0], uids[-1]))
    if unpaired := first ^ last:
        split, uid = min(unpaired)
        raise InputError(
            f"{datasets[0].folder} and {datasets[-1].folder} hold different queries: only one has {uid} in the split "
            f"{split}. Translate the dataset again, or release one language."
        )


def _add_sandbox(release: Release, databases: Mapping[Lang, Path], fingerprints: Mapping[Lang, str | None]) -> None:
    for lang, root in databases.items():
        release.add_folder(f"sandbox/{DATABASE_FOLDERS[lang]}", root)
        if fingerprints.get(lang) not in (None, tree_fingerprint(release.folder / "sandbox" / DATABASE_FOLDERS[lang])):
            raise InputError(
                f"{root} is not the sandbox that the {LANGUAGE_NAMES[lang]} queries were proved on. Ship that one."
            )


def _derived_for(datasets: Sequence[Dataset]) -> Path | None:
    """The derived sandbox that the English queries were proved on. Nobody could judge plans for them without it."""
    last = datasets[-1]
    folder = derived_sandbox(last.folder) if last.lang == "en" else None
    if folder and tree_fingerprint(folder / DATABASE_FOLDERS["en"]) == last.audit["sandbox_fingerprint"]:
        return folder
    return None


def _without_secrets(settings: Any) -> Any:
    if isinstance(settings, list):
        return [_without_secrets(item) for item in settings]
    if isinstance(settings, dict):
        return {name: _without_secrets(item) for name, item in settings.items() if not _REVEALING_SETTING.search(name)}
    return settings


def _settings(dataset: Dataset, *, private: bool) -> Any:
    manifest = dataset.manifest
    settings = {name: manifest[name] for name in ("seed", "profile") if name in manifest}
    settings |= manifest.get("settings") or manifest.get("sampling_config") or {}
    return _without_secrets(settings) if private else settings


def _fill(
    release: Release, bundle: Release | None, datasets: Sequence[Dataset], options: QueryReleaseOptions
) -> dict[str, Any]:
    fingerprints = {dataset.lang: dataset.audit["sandbox_fingerprint"] for dataset in datasets}
    licence = options.license or inherited_license(fingerprints.values())
    about = About("queries", options.name, options.version, SUMMARY, list(fingerprints), CREDIT, licence)
    if options.ship_sandbox:
        _add_sandbox(release, locate_databases(options.ship_sandbox), fingerprints)
    uids, levels = zip(*(_add_queries(release, dataset, options) for dataset in datasets), strict=True)
    _require_same_trips(datasets, uids)
    splits = uids[0]
    built_private = private_splits_of([dataset.folder for dataset in datasets])  # one may have no record yet
    for name in options.private_splits:
        if name not in splits and name not in built_private:
            raise InputError(
                f"There is no split {name!r} to keep private, only {', '.join(splits)}.{did_you_mean(name, splits)}"
            )
    for split, names in splits.items():
        release.add(f"{_CHECKOUT}/evaluation/default_splits/{split}.txt", "".join(f"{u}\n" for u in names).encode())
    details = {
        "splits": {split: len(names) for split, names in splits.items()},
        "private_splits": options.private_splits,
        "difficulty": {split: {lv: n for (s, lv), n in sorted(levels[0].items()) if s == split} for split in splits},
        "jsonl_files": [f"data/{lang}/{split}.jsonl" for lang in fingerprints for split in splits],
        "sandbox_fingerprints": fingerprints,
        "sandbox_included": bool(options.ship_sandbox),
        "settings": _settings(datasets[0], private=bool(options.private_splits)),
        "audit": {dataset.lang: dataset.audit_summary() for dataset in datasets},
        "trial_results": options.trial_results,
    }
    manifest = release.seal(about, query_sections(details), details, packed=("benchmark", "sandbox"))
    if bundle:
        seal_bundle(bundle, datasets, splits, about, manifest)
    return manifest


def release_queries(
    dataset_dirs: Sequence[Path], output_dir: Path, options: QueryReleaseOptions | None = None
) -> dict[str, Any]:
    """Release one dataset folder for each language, and return the release's manifest.

    A missing, failed or stale audit stops it. No plan goes into the release; plans go to `bundle_dir` if that is set.
    """
    options = options or QueryReleaseOptions()
    datasets = _open_datasets(dataset_dirs)
    private = private_splits_of(dataset_dirs, options.open_splits).union(options.private_splits)
    options = replace(
        options, private_splits=sorted(private), ship_sandbox=options.ship_sandbox or _derived_for(datasets)
    )
    shipped = locate_databases(options.ship_sandbox).values() if options.ship_sandbox else ()
    refuse_overlap(output_dir, *dataset_dirs, *shipped, options.bundle_dir)
    if options.bundle_dir:
        refuse_overlap(options.bundle_dir, *dataset_dirs, *shipped)
    for dataset in datasets if options.private_splits else ():
        require_secret_seed(dataset.manifest.get("seed"))
    with ExitStack() as stack:
        release = stack.enter_context(staged_release(output_dir, replace=options.replace))
        bundle = None
        if options.bundle_dir:
            bundle = stack.enter_context(staged_release(options.bundle_dir, replace=options.replace))
        return _fill(release, bundle, datasets, options)
