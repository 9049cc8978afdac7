"""Releasing datasets or anyone's queries, with no plans: as Parquet, as JSONL and in the benchmark's own layout."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, Unpack

from catalogs.plugins import Plugins
from catalogs.splits import check_new_split_names, check_split_names
from sandbox_export.about import About, Imprint
from sandbox_export.benchmark import query_file, split_file
from sandbox_export.dataset import AuditedDataset, is_dataset, open_datasets
from sandbox_export.goal_card import goal_name
from sandbox_export.manifest import Released
from sandbox_export.options import ReleaseKeywords, StrPath, name_list, path_list, with_keywords
from sandbox_export.parquet import TableRow
from sandbox_export.proofs import seal_bundle
from sandbox_export.provenance import inherited_license
from sandbox_export.query_card import CREDIT, FORMAT_CREDIT, TrialResults, public_results, query_sections, summary
from sandbox_export.sealing import Release, staged_release
from sandbox_export.shipping import add_sandbox, derived_for
from tripforge.console import progress
from tripforge.dataset.exporting import private_splits_of, still_private
from tripforge.dataset.layout import MOST_RECORDS_AS_FILES, RECORDS_FOLDER, Layout
from tripforge.errors import InputError, did_you_mean
from tripforge.sandbox.locate import SandboxSource, locate_databases
from tripforge.writing import gzip_bytes, json_line

if TYPE_CHECKING:
    from sandbox_export.authorship import Author
    from sandbox_export.vetting import VettedQueries

Source: TypeAlias = "AuditedDataset | VettedQueries"  # the queries of one language

MIN_SECRET_SEED = 10**17  # uids are quick hashes of the seed, so a short one falls to trial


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
    # For queries that are no dataset, and are audited on the spot:
    sandbox: SandboxSource = None
    split: str | None = None
    written_by: "Author | None" = None
    leave_out_faulty: bool = False
    findings: StrPath | None = None
    workers: int | None = None


class QueryKeywords(ReleaseKeywords, total=False):
    private: Collection[str]
    open_splits: Collection[str]
    ship_sandbox: SandboxSource
    trial_results: TrialResults | StrPath
    bundle_dir: StrPath | None
    rows_per_shard: int
    plugin: Plugins
    sandbox: SandboxSource
    split: str | None
    written_by: "Author | None"
    leave_out_faulty: bool
    findings: StrPath | None
    workers: int | None


class _ReleasedLanguage(NamedTuple):
    uids: dict[str, list[str]]  # by split
    levels: dict[str, Counter[str]]  # split -> difficulty -> queries
    verifiers: dict[str, int]  # rule, model and reviewer -> texts
    goals: Counter[str]


def require_secret_seed(seed: object) -> None:
    """Refuse a seed that anyone could find by trying, and with it regenerate a private split."""
    if isinstance(seed, int) and abs(seed) < MIN_SECRET_SEED:
        raise InputError(
            f"The seed {seed} is easy to guess, and whoever guesses it can regenerate a private split's programs. "
            "Generate with a secret --seed of 18 digits or more, such as the output of "
            "`python -c 'import secrets; print(2**62 + secrets.randbits(62))'`."
        )


def _is_large(sources: Sequence[Source]) -> bool:
    """A large release has no file for each query, and its JSONL is gzipped. A dataset's layout has said which it is."""
    return any(
        Layout.of(source.folder).is_sharded
        if isinstance(source, AuditedDataset)
        else source.size > MOST_RECORDS_AS_FILES
        for source in sources
    )


def _jsonl_name(lang: str, split: str, *, large: bool) -> str:
    return f"data/{lang}/{split}.jsonl" + (".gz" if large else "")


def _add_queries(release: Release, source: Source, options: QueryReleaseOptions, *, large: bool) -> _ReleasedLanguage:
    """Stream one language into the release."""
    lang, verifiers = source.lang, Counter(dict.fromkeys(("rule", "model", "reviewer"), 0))
    uids: dict[str, list[str]] = defaultdict(list)
    pending: dict[str, list[TableRow]] = defaultdict(list)
    levels: dict[str, Counter[str]] = defaultdict(Counter)
    goals: Counter[str] = Counter()

    def flush(split: str) -> None:
        rows, shard = pending.pop(split), (len(uids[split]) - 1) // options.rows_per_shard
        release.add_table(f"data/{lang}/{split}-{shard:05}.parquet", rows, source.columns, config=lang, split=split)
        lines = map(json_line, rows)
        release.append(_jsonl_name(lang, split, large=large), [gzip_bytes(b"".join(lines))] if large else lines)

    for row in progress(source.rows(options.private_splits), f"Releasing {lang}", source.size):
        split, uid = row.split, row.fields["uid"]
        if split not in uids:
            check_split_names([*uids, split], source.folder)
        if not large:
            release.add(*query_file(lang, row))
        uids[split].append(uid)
        verifiers[row.fields["text_verified_by"]] += 1
        pending[split].append(row.fields)
        if goal := goal_name(row.fields):
            goals[goal] += 1
        if level := row.fields["difficulty"]:
            levels[split][level] += 1
        if len(pending[split]) == options.rows_per_shard:
            flush(split)
    for split in list(pending):
        flush(split)
    return _ReleasedLanguage(dict(uids), levels, dict(verifiers), goals)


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


def _uids_by_split(languages: Iterable[_ReleasedLanguage]) -> dict[str, list[str]]:
    """In any language. Those of a dataset have the same ones."""
    splits: dict[str, dict[str, None]] = defaultdict(dict)
    for language in languages:
        for split, uids in language.uids.items():
            splits[split] |= dict.fromkeys(uids)
    return {split: list(uids) for split, uids in splits.items()}


def _details(
    sources: Sequence[Source], languages: Sequence[_ReleasedLanguage], options: QueryReleaseOptions
) -> dict[str, object]:
    """What the manifest says of a query release."""
    splits, large = _uids_by_split(languages), _is_large(sources)
    released = {source.lang: language for source, language in zip(sources, languages, strict=True)}
    details: dict[str, object] = {
        "splits": {split: len(uids) for split, uids in splits.items()},
        "private_splits": options.private_splits,
        "difficulty": {split: dict(sorted(languages[0].levels[split].items())) for split in splits},
        "jsonl_files": [
            _jsonl_name(lang, split, large=large) for lang, language in released.items() for split in language.uids
        ],
        "sandbox_fingerprints": {source.lang: source.sandbox_fingerprint for source in sources},
        "sandbox_included": bool(options.ship_sandbox),
        "settings": sources[0].public_settings(private=bool(options.private_splits)),
        "audit": {source.lang: source.audit_summary() for source in sources},
        "text_verified_by": {lang: language.verifiers for lang, language in released.items()},
        "trial_results": options.trial_results,
    }
    if goals := languages[0].goals:
        details["goals"] = dict(sorted(goals.items()))
    if authorship := {source.lang: source.authorship() for source in sources if not isinstance(source, AuditedDataset)}:
        details["authorship"] = authorship
    return details


class _Opened(NamedTuple):
    sources: Sequence[Source]
    built_private: Collection[str]


def _open_datasets(paths: Sequence[Path], options: QueryReleaseOptions) -> _Opened:
    for_others = ("split", "written_by", "leave_out_faulty", "findings")
    if given := next((name for name in for_others if getattr(options, name)), None):
        raise InputError(f"--{given.replace('_', '-')} is for queries that are no dataset, and {paths[0]} is one.")
    datasets = open_datasets(paths)
    built_private = private_splits_of((dataset.folder for dataset in datasets), name_list(options.open_splits))
    if built_private or name_list(options.private_splits):
        for dataset in datasets:
            require_secret_seed(dataset.manifest.seed)
    return _Opened(datasets, built_private)


def _open_other_queries(paths: Sequence[Path], options: QueryReleaseOptions) -> _Opened:
    from sandbox_export.vetting import Vetting, splits_of_unknown_privacy, vet_queries

    if dataset := next(filter(is_dataset, paths), None):
        raise InputError(f"{dataset} is a dataset, and the other queries are not. Release them apart.")
    if options.bundle_dir:
        raise InputError("--bundle-dir needs a dataset of `build`. For other queries, `tripforge solve` writes plans.")
    if options.split is not None:
        check_new_split_names([options.split], "--split")
    findings = Path(options.findings) if options.findings else None
    vetting = Vetting(
        options.sandbox,
        options.split,
        options.written_by,
        options.leave_out_faulty,
        findings,
        options.workers,
        options.plugin,
    )
    unknown = splits_of_unknown_privacy(paths, vetting)
    if undecided := sorted(unknown.difference(name_list(options.private_splits), name_list(options.open_splits))):
        raise InputError(
            f"Version 0.1.0 generated records of {', '.join(undecided)}, and only their dataset's manifest says which "
            "splits are private. Give that dataset's folder, or name each split with --private or --open."
        )
    vetted = vet_queries(paths, vetting)
    private = frozenset(unknown).union(*(queries.private_splits for queries in vetted))
    return _Opened(vetted, still_private(private, name_list(options.open_splits)))


def release_queries(
    dataset_dirs: StrPath | Iterable[StrPath],
    output_dir: StrPath,
    options: QueryReleaseOptions | None = None,
    **keywords: Unpack[QueryKeywords],
) -> Released:
    """Release the output of `build`, a dataset folder for each language, or anyone's queries. Returns the manifest.

    A dataset's missing, failed or stale audit stops it. Other queries are audited and solved here, and an error stops
    it. No plan goes into the release; a dataset's plans go to `bundle_dir` if that is set.
    """
    options = with_keywords(options or QueryReleaseOptions(), keywords)
    options = replace(options, trial_results=public_results(options.trial_results))
    paths = path_list(dataset_dirs)
    opened = (_open_datasets if all(map(is_dataset, paths)) else _open_other_queries)(paths, options)
    options = replace(
        options,
        private_splits=sorted({*opened.built_private, *name_list(options.private_splits)}),
        ship_sandbox=options.ship_sandbox or derived_for(opened.sources),
    )
    return _write(opened, paths, output_dir, options)


def _write(opened: _Opened, paths: Sequence[Path], output_dir: StrPath, options: QueryReleaseOptions) -> Released:
    sources = opened.sources
    datasets = [source for source in sources if isinstance(source, AuditedDataset)]
    fingerprints = {source.lang: source.sandbox_fingerprint for source in sources}
    licence = options.license or inherited_license(fingerprints.values())
    words, credit = summary(is_parallel=bool(datasets)), CREDIT if datasets else FORMAT_CREDIT
    about = About("queries", options.name, options.version, words, [*fingerprints], credit, licence, imprint=options)
    shipped = locate_databases(options.ship_sandbox) if options.ship_sandbox else {}
    bundle_dir = Path(options.bundle_dir) if options.bundle_dir else None
    read = [dataset.folder for dataset in datasets] or [_records_in(path) for path in paths]
    read += shipped.values()
    with ExitStack() as stack:
        staged = staged_release(output_dir, replace=options.replace, sources=[*read, bundle_dir])
        release, bundle = stack.enter_context(staged), None
        if bundle_dir:
            bundle = stack.enter_context(staged_release(bundle_dir, replace=options.replace, sources=read))
        add_sandbox(release, shipped, fingerprints)
        large = _is_large(sources)
        languages = [_add_queries(release, source, options, large=large) for source in sources]
        if datasets:
            _require_same_trips(datasets, languages)
        splits = _uids_by_split(languages)
        _require_known_splits(set(options.private_splits).difference(opened.built_private), splits)
        if not large:
            for split, uids in splits.items():
                release.add(*split_file(split, uids))
        details = _details(sources, languages, options)
        sections = query_sections(details, options.plugin, large=large)
        manifest = release.seal(about, sections, details, packed=("benchmark", "sandbox"))
        if bundle:
            seal_bundle(bundle, release, datasets, splits, about, details)
    return manifest


def _records_in(path: Path) -> Path:
    """What is read of a path, so that a release may lie beside the `data/` of `annotate`."""
    return path / RECORDS_FOLDER if (path / RECORDS_FOLDER).is_dir() else path
