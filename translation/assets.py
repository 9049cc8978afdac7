"""The files of upstream's `build_translation_assets.py`, and a command with its flags."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from audit.findings import errors_in
from audit.reporting import texts_in_words, three_answers
from catalogs.plugins import PluginOption, load_catalog
from translation.commands import GlossaryOption, JobsOption
from translation.glossary import Glossary, GlossaryMaker
from translation.programs import swap_terms
from translation.provenance import PROVENANCE_FILE, Provenance
from translation.records import Translated, translate_query
from translation.terms import TripTerms, UnknownTerms
from translation.text.checking import TextChecker
from tripforge.console import JsonOption, OutputDirOption, SandboxOption, comma_separated, finish, progress
from tripforge.dataset.layout import AUDIT_FOLDER, PARTS, RECORDS_FOLDER, UidFolder
from tripforge.dsl import ProgramError
from tripforge.errors import InputError, did_you_mean
from tripforge.hashing import tree_files
from tripforge.llm import Model, open_model
from tripforge.outputs import Earlier, OutputFolder, output_folder
from tripforge.queries import Query, Record, common_lang, read_queries
from tripforge.reading import read_json

FORMAT_VERSION = 1

_COMPLETE, _PARTIAL = "translated_data", "translated_data_partial"
_SUMMARY, _READY = "summary.json", "final_data_ready"
_REPORTS = (
    "dsl_translation_dictionary.json",
    "dictionary_conflicts.json",
    "translated_queries.json",
    "translated_nature_language.json",
    "query_translation_failures.json",
    "untranslated_query_uids.json",
    "unresolved_hard_logic_literals.json",
    _SUMMARY,
)
_JOB = "build_translation_assets.py"
_OFFICIAL_SPLITS = ("easy", "medium", "human", "preference_base50")
_DEFAULT_CONFIG = Path("translation_api_config.json")


def _dictionary(glossary: Glossary) -> tuple[dict[str, Any], list[dict[str, str]]]:
    """Upstream's flat map, in which the first English for a term wins, and what that map cannot hold."""
    term_map = {city.zh: city.en for city in glossary.cities}
    sources = dict.fromkeys(term_map, "city")
    conflicts = []
    for (city, kind, zh), english, _, review, _ in glossary.entries:
        source = f"{kind}/{city}" if city else kind
        if kind != "dish" and review != "unpaired":
            sources.setdefault(zh, source)
            if term_map.setdefault(zh, english) != english:
                conflicts.append(
                    {"zh": zh, "existing_en": term_map[zh], "new_en": english, "category": kind, "source": source}
                )
    return {"term_map": term_map, "sources": sources}, conflicts


def _unresolved(query: Query, glossary: Glossary) -> Iterator[dict[str, object]]:
    for index, program in enumerate(query.programs):
        try:
            with suppress(ProgramError):
                swap_terms(program, TripTerms(glossary, query.trip.target_city, query.trip.start_city))
        except UnknownTerms as error:
            where = {"uid": query.uid, "path": query.file and query.file.name, "hard_logic_py_index": index}
            yield {**where, "unresolved_literals": error.terms, "original": program, "translated": None}


def _record_names(folder: Path) -> list[str]:
    return [f"{name}/{file}" for name in (_COMPLETE, _PARTIAL) for file in tree_files(folder / name)]


def _listed_in_summary(folder: Path) -> Earlier | None:
    """Version 0.1.0 kept no checksums. Upstream's own summary has no format version."""
    summary = read_json(folder / _SUMMARY) if (folder / _SUMMARY).is_file() else None
    if not isinstance(summary, dict) or summary.get("format_version") != FORMAT_VERSION or _READY not in summary:
        return None
    return Earlier(dict.fromkeys([*_record_names(folder), *_REPORTS], ""))


def _write_records(out: OutputFolder, data_folder: str, records: Mapping[str, Record], older: Sequence[str]) -> None:
    files = {f"{data_folder}/{uid}.json": record for uid, record in records.items()}
    out.remove(_SUMMARY, *(name for name in older if name not in files))
    (out.path / data_folder).mkdir(exist_ok=True)
    for name, record in files.items():
        out.write_json(name, record)
    with suppress(OSError):  # there is none, or it holds a file of the user's
        (out.path / (_PARTIAL if data_folder == _COMPLETE else _COMPLETE)).rmdir()


def _reports(
    results: Sequence[tuple[Query, Translated]], records: Mapping[str, Record], glossary: Glossary
) -> dict[str, Any]:
    """The content of each report by its file's name. The summary comes last."""
    failed = [(query, result) for query, result in results if result.record is None]
    failures = [
        {"uid": query.uid, "reason": " ".join(error.message for error in errors_in(result.findings))}
        for query, result in failed
    ]
    dictionary, conflicts = _dictionary(glossary)
    unresolved = [item for query, _ in failed for item in _unresolved(query, glossary)]
    summary = {
        "format_version": FORMAT_VERSION,
        "num_queries": len(results),
        "num_translated_queries": len(records),
        "num_untranslated_queries": len(failures),
        "num_dictionary_terms": len(dictionary["term_map"]),
        "num_dictionary_conflicts": len(conflicts),
        "num_unresolved_hard_logic_literals": len(unresolved),
        "translated_data_dir": _PARTIAL if failures else _COMPLETE,
        "texts": three_answers(Counter(result.text_status for _, result in results if result.text_status)),
        _READY: not failures,
    }
    texts = {uid: record.get("nature_language") for uid, record in records.items()}
    failed_uids = [query.uid for query, _ in failed]
    contents = dictionary, conflicts, records, texts, failures, failed_uids, unresolved, summary
    return dict(zip(_REPORTS, contents, strict=True))


def build_assets(
    queries: Sequence[Query], origin: Path, folder: Path, glossary: Glossary, model: Model | None, checker: TextChecker
) -> dict[str, Any]:
    """Translate the queries that were read from `origin` into upstream's files, and return `summary.json`."""
    common_lang(queries, "zh")
    with output_folder(folder, _JOB, sources=[origin], beside_others=True, earlier=_listed_in_summary) as out:
        older, provenance = _record_names(folder), Provenance.of(origin, queries)
        out.require_free(*_REPORTS, *older)
        provenance.require_continues(Provenance.of_folder(folder, (Path(name).stem for name in older)), folder)
        job = partial(translate_query, glossary=glossary, model=model, checker=checker.settling_with(model))
        answers = model.map(job, queries) if model else map(job, queries)
        results = list(zip(queries, progress(answers, "Translating", len(queries)), strict=True))
        records = {query.uid: result.record for query, result in results if result.record}
        reports = _reports(results, records, glossary)
        summary: dict[str, Any] = reports[_SUMMARY]
        out.write(PROVENANCE_FILE, provenance.as_bytes())
        _write_records(out, summary["translated_data_dir"], records, older)
        for name, content in reports.items():
            out.write_json(name, content)
    return summary


def _read_all(paths: Iterable[Path]) -> list[Query]:
    """A query may be in several splits, but not in two versions."""
    queries: dict[str, Query] = {}
    for path in paths:
        for query in read_queries(path):
            if queries.setdefault(query.uid, query).record != query.record:
                raise InputError(f"{path} has another version of the query {query.uid}. Keep one.")
    return list(queries.values())


def _local_paths(root: Path) -> list[Path]:
    """The folders of `<uid>.json` at any depth, without those that hold plans or reports."""
    folders = sorted(path for path in (root, *root.rglob("*")) if path.is_dir() and UidFolder(path).files())
    skipped = {*PARTS, AUDIT_FOLDER} - {RECORDS_FOLDER}
    return [folder for folder in folders if folder == root or folder.name not in skipped] or [root]


def _hub_paths(folder: Path, names: Sequence[str]) -> list[Path]:
    files = {file.stem: file for file in folder.glob("*.jsonl")}
    for name in names:
        if name not in files:
            raise InputError(f"The hub dataset has no split {name!r}.{did_you_mean(name, files)}")
    return [files[name] for name in names]


def assets_command(fetch_queries: Callable[[], Path]) -> Callable[..., None]:
    """The script's command. `fetch_queries` downloads the official queries and returns their folder."""

    def build_translation_assets(
        source: Annotated[Literal["local", "hf"], typer.Option(help="Where the queries come from.")] = "local",
        input_data_dir: Annotated[Path, typer.Option(help="Searched recursively.")] = Path("TPC_IJCAI_2026_phase1"),
        hf_splits: Annotated[list[str] | None, typer.Option(help=f"Default: {','.join(_OFFICIAL_SPLITS)}.")] = None,
        hf_config: Annotated[str, typer.Option(help="Ignored: a split's name tells its config.")] = "default",
        output_dir: OutputDirOption = Path("translation_artifacts_phase1"),
        api_config: Annotated[Path | None, typer.Option(help=f"Default: {_DEFAULT_CONFIG}, if it exists.")] = None,
        workers: JobsOption = None,
        model: Annotated[str | None, typer.Option(help="The model for free-form text.")] = None,
        no_api: Annotated[bool, typer.Option("--no-api", help="Translate by rule only.")] = False,
        no_reuse: Annotated[
            bool, typer.Option("--no-reuse-existing-translations", help="Neither reuse nor store model replies.")
        ] = False,
        sandbox: SandboxOption = None,
        glossary: GlossaryOption = None,
        plugin: PluginOption = None,
        as_json: JsonOption = False,
    ) -> None:
        """Translate Chinese queries, and write the dictionary and a summary, under upstream's file names."""
        maker = GlossaryMaker(sandbox, [glossary] if glossary else [])
        terms, checker = maker.for_queries(), TextChecker(load_catalog(plugin), maker.english, maker.chinese)
        origin = input_data_dir if source == "local" else fetch_queries()
        splits = comma_separated(hf_splits) or _OFFICIAL_SPLITS
        queries = _read_all(_local_paths(origin) if source == "local" else _hub_paths(origin, splits))
        config = api_config or (_DEFAULT_CONFIG if _DEFAULT_CONFIG.is_file() else None)
        client = None
        if not no_api:
            client = open_model(model, config=config, role="translation", workers=workers, cache=not no_reuse)
        with client or nullcontext():
            summary = build_assets(queries, origin, output_dir, terms, client, checker)
        folder = output_dir / summary["translated_data_dir"]
        text = f"Translated {summary['num_translated_queries']:,} of {len(queries):,} queries into {folder}."
        text += f"\nTexts: {texts_in_words(summary['texts'])}"
        text += f"\n{client.usage.describe()}" if client else ""
        finish(summary, text, as_json=as_json, ok=summary[_READY])

    return build_translation_assets
