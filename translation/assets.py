"""The files of upstream's `build_translation_assets.py`, and a command with its flags."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from audit.findings import errors_in
from translation.commands import GlossaryOption, JobsOption
from translation.glossary import Glossary, open_glossary
from translation.programs import swap_terms
from translation.records import translate_query
from translation.terms import TripTerms, UnknownTerms
from tripforge.cities import CITIES
from tripforge.console import JsonOption, OutputDirOption, SandboxOption, finish, progress
from tripforge.dsl import ProgramError
from tripforge.errors import InputError, did_you_mean
from tripforge.llm import Model, open_model
from tripforge.queries import Query, common_lang, read_queries
from tripforge.reading import json_files, read_json
from tripforge.writing import claimed_folder, json_bytes, refuse_overlap, staged_folder, write_json

FORMAT_VERSION = 1

_COMPLETE, _PARTIAL = "translated_data", "translated_data_partial"
_DEFAULT_CONFIG = Path("translation_api_config.json")


def _dictionary(glossary: Glossary) -> tuple[dict[str, Any], list[dict[str, str]]]:
    """Upstream's flat map, in which the first English for a term wins, and what that map cannot hold."""
    term_map = {city.zh: city.en for city in CITIES}
    sources = dict.fromkeys(term_map, "city")
    conflicts = []
    for (city, kind, zh), english, _, review in glossary.entries:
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


def _refuse_foreign(folder: Path) -> None:
    summary = read_json(folder / "summary.json") if (folder / "summary.json").is_file() else None
    ours = isinstance(summary, dict) and summary.get("format_version") == FORMAT_VERSION
    if not ours and (summary is not None or (folder / _COMPLETE).exists() or (folder / _PARTIAL).exists()):
        raise InputError(f"{folder} holds a translation that this command did not write. Choose another --output-dir.")


def build_assets(queries: Sequence[Query], folder: Path, glossary: Glossary, model: Model | None) -> dict[str, Any]:
    """Translate queries into `folder` under upstream's file names, and return `summary.json`."""
    common_lang(queries, "zh")
    with claimed_folder(folder):
        _refuse_foreign(folder)
        job = partial(translate_query, glossary=glossary, model=model)
        answers = model.map(job, queries) if model else map(job, queries)
        results = list(zip(queries, progress(answers, "Translating", len(queries)), strict=True))
        records = {query.uid: result.record for query, result in results if result.record}
        failures = [
            {"uid": query.uid, "reason": " ".join(error.message for error in errors_in(result.findings))}
            for query, result in results
            if not result.record
        ]
        dictionary, conflicts = _dictionary(glossary)
        unresolved = [item for query in queries if query.uid not in records for item in _unresolved(query, glossary)]
        data_folder, stale = (_PARTIAL, _COMPLETE) if failures else (_COMPLETE, _PARTIAL)
        write_json(folder / "summary.json", {"format_version": FORMAT_VERSION, "final_data_ready": False})
        with staged_folder(folder / data_folder, replace=True) as stage:
            for uid, record in records.items():
                (stage / f"{uid}.json").write_bytes(json_bytes(record))
        shutil.rmtree(folder / stale, ignore_errors=True)
        summary = {
            "format_version": FORMAT_VERSION,
            "num_queries": len(queries),
            "num_translated_queries": len(records),
            "num_untranslated_queries": len(failures),
            "num_dictionary_terms": len(dictionary["term_map"]),
            "num_dictionary_conflicts": len(conflicts),
            "num_unresolved_hard_logic_literals": len(unresolved),
            "translated_data_dir": data_folder,
            "final_data_ready": not failures,
        }
        for name, content in {
            "dsl_translation_dictionary": dictionary,
            "dictionary_conflicts": conflicts,
            "translated_queries": records,
            "translated_nature_language": {uid: record.get("nature_language") for uid, record in records.items()},
            "query_translation_failures": failures,
            "untranslated_query_uids": [failure["uid"] for failure in failures],
            "unresolved_hard_logic_literals": unresolved,
            "summary": summary,
        }.items():
            write_json(folder / f"{name}.json", content)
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
    folders = sorted(path for path in (root, *root.rglob("*")) if path.is_dir() and json_files(path))
    skipped = ("seed_plans", "plans", "audit")
    return [folder for folder in folders if folder == root or folder.name not in skipped] or [root]


def _hub_paths(folder: Path, splits: str) -> list[Path]:
    files = {file.stem: file for file in folder.glob("*.jsonl")}
    names = [name.strip() for name in splits.split(",") if name.strip()]
    for name in (name for name in names or [splits] if name not in files):
        raise InputError(f"The hub dataset has no split {name!r}.{did_you_mean(name, files)}")
    return [files[name] for name in names]


def assets_command(fetch_queries: Callable[[], Path]) -> Callable[..., None]:
    """The script's command. `fetch_queries` downloads the official queries and returns their folder."""

    def build_translation_assets(
        source: Annotated[Literal["local", "hf"], typer.Option(help="Where the queries come from.")] = "local",
        input_data_dir: Annotated[Path, typer.Option(help="Searched recursively.")] = Path("TPC_IJCAI_2026_phase1"),
        hf_splits: Annotated[str, typer.Option(help="Comma separated.")] = "easy,medium,human,preference_base50",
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
        as_json: JsonOption = False,
    ) -> None:
        """Translate Chinese queries, and write the dictionary and a summary, under upstream's file names."""
        refuse_overlap(output_dir, input_data_dir if source == "local" else None)
        terms = open_glossary(sandbox, glossary)
        queries = _read_all(
            _local_paths(input_data_dir) if source == "local" else _hub_paths(fetch_queries(), hf_splits)
        )
        config = api_config or (_DEFAULT_CONFIG if _DEFAULT_CONFIG.is_file() else None)
        client = (
            None
            if no_api
            else open_model(model, config=config, role="translation", workers=workers, cache=not no_reuse)
        )
        with client or nullcontext():
            summary = build_assets(queries, output_dir, terms, client)
        folder = output_dir / summary["translated_data_dir"]
        text = f"Translated {summary['num_translated_queries']:,} of {len(queries):,} queries into {folder}."
        text += f"\n{client.usage.describe()}" if client else ""
        finish(summary, text, as_json=as_json, ok=summary["final_data_ready"])

    return build_translation_assets
