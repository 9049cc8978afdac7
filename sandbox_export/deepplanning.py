"""Releasing DeepPlanning's tasks and their tables, after an audit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Unpack

import typer

from audit.findings import Finding, errors_in
from sandbox_export.about import About, Imprint
from sandbox_export.card import markdown_table
from sandbox_export.commands import finish_release
from sandbox_export.manifest import Released
from sandbox_export.options import ReleaseKeywords, StrPath, path_list, with_card, with_keywords
from sandbox_export.parquet import Columns
from sandbox_export.sealing import Release, staged_release
from tripforge.cities import Lang
from tripforge.console import JsonOption, OutputDirOption
from tripforge.deepplanning.commands import ARTIFACTS, DatabaseOption, TaskFilesOption, TaskIdsOption
from tripforge.deepplanning.database import language_folder, open_database
from tripforge.deepplanning.tasks import Ids, Task, files_by_lang, query_file_name, read_tasks, select_tasks
from tripforge.errors import InputError, TripforgeError
from tripforge.public import TASK_FIELDS, TASK_TABLE_FILES, only
from tripforge.writing import json_bytes, json_line

_URL = "https://github.com/QwenLM/Qwen-Agent"
_SUMMARY = (
    "Travel tasks in the format of the DeepPlanning benchmark, each with its own tables.\n\n"
    "DeepPlanning 基准格式的旅行规划任务，每个任务附有各自的数据表。"
)
_CREDIT = (
    f"The format and, unless they are made up, the tasks and tables are from [DeepPlanning]({_URL}), by the Qwen team. "
    "Changes: they were audited and packed again, and may have been selected or corrected."
)
_CITATION = (
    f"@misc{{deepplanning,\n  title  = {{DeepPlanning}},\n  author = {{{{Qwen team}}}},\n  url    = {{{_URL}}}\n}}"
)
_USAGE = """\
```sh
tripforge deepplanning evaluate --queries travelplanning_query_{lang}.json --database database --plans PLANS
```"""
_KNOWN_ISSUES_FILE = "manifests/known_issues.jsonl"
_COLUMNS: Columns = {"id": "text", "query": "text", "query_with_constraints": "text", "meta_info": "text"}


@dataclass(frozen=True)
class DeepPlanningReleaseOptions(Imprint):
    name: str = "DeepPlanning-Travel"
    version: str = "1.0.0"
    license: str = "apache-2.0"
    ids: Ids = None
    list_errors: bool = False  # release in spite of errors, and list them in the card
    replace: bool = False


class DeepPlanningKeywords(ReleaseKeywords, total=False):
    ids: Ids
    list_errors: bool


def _audited(
    files: dict[Lang, Path], database: Path, options: DeepPlanningReleaseOptions
) -> list[tuple[Lang, Finding]]:
    from audit.deepplanning.run import audit_tasks

    findings = []
    for lang, path in files.items():
        source = files.get("zh") if lang == "en" else None
        found = audit_tasks(path, source=source, database=database, ids=options.ids).findings
        if (errors := errors_in(found)) and not options.list_errors:
            listing = "".join(f"\n  {error.uid} {error.field}: {error.message}" for error in errors[:10])
            raise TripforgeError(
                f"The audit of {path} found {len(errors):,} errors. Correct them, choose sound tasks with --ids, or "
                f"list them in the card with --list-errors. `tripforge deepplanning audit` shows them all.{listing}"
            )
        findings += [(lang, finding) for finding in found]
    return findings


def _add_language(release: Release, lang: Lang, tasks: Sequence[Task], folder: Path) -> None:
    release.add(query_file_name(lang), json_bytes([only(TASK_FIELDS, task.record) for task in tasks]))
    rows = [
        {
            "id": task.id,
            "query": task.query,
            "query_with_constraints": task.record.get("query_with_constraints"),
            "meta_info": json_line(task.record["meta_info"]).decode().strip(),
        }
        for task in tasks
    ]
    release.add_table(f"data/{lang}/test.parquet", rows, _COLUMNS, config=lang, split="test")
    for task in tasks:
        if (tables := open_database(folder, task.id)) is None:
            raise InputError(f"{folder} has no folder id_{task.id}. Add it, or leave the task out with --ids.")
        present = {path: file for path in TASK_TABLE_FILES if (file := tables.folder / path).is_file()}
        release.add_files(f"database/database_{lang}/id_{task.id}", present)


def _issues_section(findings: Sequence[tuple[Lang, Finding]]) -> str:
    if not findings:
        return "The audit found nothing."
    counts = Counter((lang, finding.code, finding.severity, finding.origin) for lang, finding in findings)
    table = markdown_table(
        ["Language", "Finding", "Severity", "Origin", "Count"],
        ([*kind, count] for kind, count in sorted(counts.items())),
    )
    return f"The audit's findings are kept as they are; `{_KNOWN_ISSUES_FILE}` has each one.\n\n{table}"


def release_deepplanning(
    queries: StrPath | Iterable[StrPath],
    database: StrPath,
    output_dir: StrPath,
    options: DeepPlanningReleaseOptions | None = None,
    **keywords: Unpack[DeepPlanningKeywords],
) -> Released:
    """Release one query file a language with its tables, and return the release's manifest."""
    options = with_keywords(options or DeepPlanningReleaseOptions(), keywords)
    files, database = files_by_lang(path_list(queries)), Path(database)
    languages = list(files)
    name, version, licence = options.name, options.version, options.license or DeepPlanningReleaseOptions.license
    about = About("deepplanning", name, version, _SUMMARY, languages, _CREDIT, licence, _CITATION, imprint=options)
    with staged_release(output_dir, replace=options.replace, sources=[*files.values(), database]) as release:
        findings = _audited(files, database, options)
        for lang, path in files.items():
            _add_language(release, lang, select_tasks(read_tasks(path), options.ids), language_folder(database, lang))
        lines = (json_line({"language": lang, **finding.as_record()}) for lang, finding in findings)
        release.add(_KNOWN_ISSUES_FILE, b"".join(lines))
        sections = {
            "Using it / 使用方法": _USAGE.format(lang=languages[0]),
            "Audit and known issues / 审计与已知问题": _issues_section(findings),
        }
        counts = Counter(finding.code for _, finding in findings)
        return release.seal(about, sections, {"known_issues": dict(sorted(counts.items()))}, packed=["database"])


@with_card(DeepPlanningReleaseOptions.name, DeepPlanningReleaseOptions.version, DeepPlanningReleaseOptions.license)
def deepplanning(
    queries: TaskFilesOption,
    database: DatabaseOption,
    output_dir: OutputDirOption = ARTIFACTS / "release",
    ids: TaskIdsOption = None,
    list_errors: Annotated[
        bool, typer.Option("--list-errors", help="Release in spite of the audit's errors, and list them in the card.")
    ] = False,
    *,
    card: ReleaseKeywords,
    as_json: JsonOption = False,
) -> None:
    """Release DeepPlanning tasks and their tables with checksums and a card. An error of the audit stops it."""
    manifest = release_deepplanning(queries, database, output_dir, ids=ids, list_errors=list_errors, **card)
    finish_release(manifest, output_dir, as_json=as_json)
