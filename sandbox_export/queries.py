"""Releasing audited datasets: queries only, as Parquet, as JSONL and in the benchmark's own layout."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Unpack

from catalogs.plugins import Plugins
from catalogs.splits import check_split_names
from sandbox_export.about import About, Imprint
from sandbox_export.dataset import QUERY_COLUMNS, AuditedDataset, open_datasets
from sandbox_export.manifest import Released
from sandbox_export.options import ReleaseKeywords, StrPath, name_list, path_list, with_keywords
from sandbox_export.parquet import TableRow
from sandbox_export.proofs import seal_bundle
from sandbox_export.provenance import inherited_license
from sandbox_export.query_card import CREDIT, SUMMARY, TrialResults, public_results, query_sections
from sandbox_export.sealing import Release, staged_release
from sandbox_export.shipping import add_sandbox, derived_for
from tripforge.console import progress
from tripforge.dataset.exporting import private_splits_of, public_rows, require_verified_texts
from tripforge.errors import InputError, did_you_mean
from tripforge.sandbox.locate import SandboxSource, locate_databases
from tripforge.writing import json_bytes, json_line

MIN_SECRET_SEED = 10**17  # uids are quick hashes of the seed, so a short one falls to trial
_CHECKOUT = "benchmark/chinatravel"


@dataclass(frozen=True)
class QueryReleaseOptions(Imprint):
    name: str = "tripforge-queries"
    version: str = "1.0.0"
    license: str | None = None  # default: that of the sandbox the queries were made on
    private_splits: Collection[str] = ()  # beside those that the datasets were built to keep private
    open_splits: Collection[str] = ()  # built as private, and now released with their programs
    ship_sandbox: SandboxSource = None  # default: the one that `build` derived for these datasets, if any
    trial_results: TrialResults | StrPath = field(default_factory=dict)  # or a JSON file of them
    bundle_dir: StrPath | None = None  # where to write the verification bundle
    rows_per_shard: int = 5_000
    replace: bool = False
    plugin: Plugins = None  # whose conventions the card states too


class QueryKeywords(ReleaseKeywords, total=False):
    private: Collection[str]
    open_splits: Collection[str]
    ship_sandbox: SandboxSource
    trial_results: TrialResults | StrPath
    bundle_dir: StrPath | None
    rows_per_shard: int
    plugin: Plugins


class _ReleasedLanguage(NamedTuple):
    uids: dict[str, list[str]]  # by split
    levels: dict[str, Counter[str]]  # split -> difficulty -> queries
    verifiers: dict[str, int]  # rule, model and reviewer -> texts


def require_secret_seed(seed: object) -> None:
    """Refuse a seed that anyone could find by trying, and with it regenerate a private split."""
    if isinstance(seed, int) and abs(seed) < MIN_SECRET_SEED:
        raise InputError(
            f"The seed {seed} is easy to guess, and whoever guesses it can regenerate a private split's programs. "
            "Generate with a secret --seed of 18 digits or more, such as the output of "
            "`python -c 'import secrets; print(2**62 + secrets.randbits(62))'`."
        )


def _add_queries(release: Release, dataset: AuditedDataset, options: QueryReleaseOptions) -> _ReleasedLanguage:
    """Stream one language into the release."""
    lang, not_by_rule = dataset.lang, require_verified_texts(dataset.folder, dataset.audit)
    verifiers = dict.fromkeys(("rule", "model", "reviewer"), 0)
    uids: dict[str, list[str]] = defaultdict(list)
    pending: dict[str, list[TableRow]] = defaultdict(list)
    levels: dict[str, Counter[str]] = defaultdict(Counter)

    def flush(split: str) -> None:
        rows, shard = pending.pop(split), (len(uids[split]) - 1) // options.rows_per_shard
        release.add_table(f"data/{lang}/{split}-{shard:05}.parquet", rows, QUERY_COLUMNS, config=lang, split=split)
        release.append(f"data/{lang}/{split}.jsonl", map(json_line, rows))

    records = f"{_CHECKOUT}/data/en" if lang == "en" else f"{_CHECKOUT}/data"
    released = public_rows(dataset.folder, options.private_splits)
    for row in progress(released, f"Releasing {lang}", dataset.audit["records_checked"]):
        split, uid = row.split, row.fields["uid"]
        if split not in uids:
            check_split_names([*uids, split], dataset.folder)
        release.add(f"{records}/{split}/{uid}.json", json_bytes(row.benchmark_record))
        uids[split].append(uid)
        verifier = not_by_rule.get(uid, "rule")
        verifiers[verifier] += 1
        pending[split].append(row.fields | {"text_verified_by": verifier})
        if level := row.fields["difficulty"]:
            levels[split][level] += 1
        if len(pending[split]) == options.rows_per_shard:
            flush(split)
    for split in list(pending):
        flush(split)
    return _ReleasedLanguage(dict(uids), levels, verifiers)


def _require_same_trips(datasets: Sequence[AuditedDataset], languages: Sequence[_ReleasedLanguage]) -> None:
    trips = [{(split, uid) for split, uids in language.uids.items() for uid in uids} for language in languages]
    if unpaired := trips[0] ^ trips[-1]:
        split, uid = min(unpaired)
        raise InputError(
            f"{datasets[0].folder} and {datasets[-1].folder} hold different queries: only one has {uid} in the split "
            f"{split}. Translate the dataset again, or release one language."
        )


def _require_known_splits(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(
                f"There is no split {name!r} to keep private, only {', '.join(known)}.{did_you_mean(name, known)}"
            )


def _details(
    datasets: Sequence[AuditedDataset], languages: Sequence[_ReleasedLanguage], options: QueryReleaseOptions
) -> dict[str, object]:
    """What the manifest says of a query release."""
    first = languages[0]
    return {
        "splits": {split: len(uids) for split, uids in first.uids.items()},
        "private_splits": options.private_splits,
        "difficulty": {split: dict(sorted(first.levels[split].items())) for split in first.uids},
        "jsonl_files": [f"data/{dataset.lang}/{split}.jsonl" for dataset in datasets for split in first.uids],
        "sandbox_fingerprints": {dataset.lang: dataset.audit["sandbox_fingerprint"] for dataset in datasets},
        "sandbox_included": bool(options.ship_sandbox),
        "settings": datasets[0].public_settings(private=bool(options.private_splits)),
        "audit": {dataset.lang: dataset.audit_summary() for dataset in datasets},
        "text_verified_by": {
            dataset.lang: language.verifiers for dataset, language in zip(datasets, languages, strict=True)
        },
        "trial_results": options.trial_results,
    }


def _settled(
    options: QueryReleaseOptions, datasets: Sequence[AuditedDataset], built_private: Collection[str]
) -> QueryReleaseOptions:
    """The options with what the datasets themselves decide filled in."""
    private = sorted({*built_private, *name_list(options.private_splits)})
    if private:
        for dataset in datasets:
            require_secret_seed(dataset.manifest.seed)
    return replace(
        options,
        private_splits=private,
        ship_sandbox=options.ship_sandbox or derived_for(datasets),
        trial_results=public_results(options.trial_results),
    )


def release_queries(
    dataset_dirs: StrPath | Iterable[StrPath],
    output_dir: StrPath,
    options: QueryReleaseOptions | None = None,
    **keywords: Unpack[QueryKeywords],
) -> Released:
    """Release the output of `build`, or one dataset folder for each language, and return the release's manifest.

    A missing, failed or stale audit stops it. No plan goes into the release; plans go to `bundle_dir` if that is set.
    """
    options = with_keywords(options or QueryReleaseOptions(), keywords)
    datasets = open_datasets(path_list(dataset_dirs))
    folders = [dataset.folder for dataset in datasets]
    built_private = private_splits_of(folders, name_list(options.open_splits))
    options = _settled(options, datasets, built_private)
    fingerprints = {dataset.lang: dataset.audit["sandbox_fingerprint"] for dataset in datasets}
    licence = options.license or inherited_license(fingerprints.values())
    about = About("queries", options.name, options.version, SUMMARY, [*fingerprints], CREDIT, licence, imprint=options)
    shipped = locate_databases(options.ship_sandbox) if options.ship_sandbox else {}
    bundle_dir = Path(options.bundle_dir) if options.bundle_dir else None
    sources = [*folders, *shipped.values()]
    with ExitStack() as stack:
        staged = staged_release(output_dir, replace=options.replace, sources=[*sources, bundle_dir])
        release, bundle = stack.enter_context(staged), None
        if bundle_dir:
            bundle = stack.enter_context(staged_release(bundle_dir, replace=options.replace, sources=sources))
        add_sandbox(release, shipped, fingerprints)
        languages = [_add_queries(release, dataset, options) for dataset in datasets]
        _require_same_trips(datasets, languages)
        splits = languages[0].uids
        _require_known_splits(set(options.private_splits) - built_private, splits)
        for split, uids in splits.items():
            release.add(f"{_CHECKOUT}/evaluation/default_splits/{split}.txt", "\n".join([*uids, ""]).encode())
        details = _details(datasets, languages, options)
        manifest = release.seal(
            about, query_sections(details, options.plugin), details, packed=("benchmark", "sandbox")
        )
        if bundle:
            seal_bundle(bundle, release, datasets, splits, about, details)
    return manifest
