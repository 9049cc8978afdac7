"""Auditing a query file, and telling a translation's faults from those that the original has too."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from audit.findings import Code, FieldRef, Finding
from audit.findings_page import Evidence, ShownRecord, file_names, flat_fields
from audit.reporting import AuditReport
from tripforge.console import progress
from tripforge.deepplanning.database import TABLES, Database, language_folder, open_database
from tripforge.deepplanning.tasks import Ids, Task, lang_of_tasks, read_tasks, select_tasks
from tripforge.errors import InputError
from tripforge.plan_views import TripView
from tripforge.workers import parallel_map

from .answers import check_answers
from .dates import check_dates
from .records import Parameters, check_constraints
from .tables import CELL_UNREADABLE, TABLE_MISSING, check_tables
from .twins import VALUE_DIFFERS, compare_records, compare_tables
from .wording import check_wording

TASK_UNPAIRED = Code("task_unpaired", "error", "A task is in only one of the two languages' files.")
_TABLE_FILES = frozenset(table.file for table in TABLES.values())


class Side(NamedTuple):
    """A task in one language."""

    task: Task
    tables: Database | None = None


def _parameters(task: Task, source: Task | None) -> Parameters:
    """Most English constraints lack the parameters that they were made from, so those come from the Chinese twin."""
    originals = source.meta.hard_constraints if source else {}
    own = ("_no", "_name", "_names")
    return {
        key: {name: value for name, value in originals.get(key, {}).items() if not name.endswith(own)} | params
        for key, params in task.meta.hard_constraints.items()
    }


def _faults(side: Side, source: Task | None = None) -> Iterator[Finding]:
    task, tables = side
    parameters = _parameters(task, source)
    yield from check_dates(task)
    yield from check_constraints(task)
    yield from check_wording(task, parameters, source)
    if tables:
        yield from check_answers(task, tables, parameters)
        yield from check_tables(task, tables)


def _kind(finding: Finding) -> tuple[str, FieldRef, str]:
    """What a fault has in common with itself in the other language. A missing requirement is named in English."""
    return finding.code, finding.ref, finding.message if finding.code == "dropped_requirement" else ""


def _table_of(field: FieldRef) -> str | None:
    file = str(replace(field, line=None))
    return file if file in _TABLE_FILES else None


def audit_task(side: Side, source: Side | None = None) -> list[Finding]:
    """The faults of a task. With its Chinese `source`, the two are compared and each fault gets its origin."""
    findings = list(dict.fromkeys(_faults(side, source.task if source else None)))
    if source is None:
        return [replace(finding, origin="source") for finding in findings] if side.task.lang == "zh" else findings
    inherited = set(map(_kind, _faults(source)))
    mended = {_table_of(field) for _, field, _ in inherited - set(map(_kind, findings))} - {None}
    if side.tables and not source.tables:  # nothing shows that the original's tables are any better
        without_tables = set(_faults(Side(side.task), source.task))
        inherited |= {_kind(found) for found in findings if found not in without_tables and found.origin == "source"}
    findings = [replace(found, origin="source" if _kind(found) in inherited else "translation") for found in findings]
    findings += compare_records(side.task, source.task)
    if side.tables and source.tables:
        for found in compare_tables(side.task, side.tables, source.task, source.tables):
            # Where only the Chinese table is at fault, the English one is right to differ.
            is_mended = found.code == VALUE_DIFFERS.name and _table_of(found.ref) in mended
            findings.append(replace(found, origin="source", severity="warning") if is_mended else found)
    return findings


def _side(task: Task, folder: Path | None) -> Side:
    return Side(task, open_database(folder, task.id) if folder else None)


def _audit_pair(folder: Path | None, source_folder: Path | None, pair: tuple[Task, Task | None]) -> list[Finding]:
    task, source = pair
    side = _side(task, folder)
    try:
        findings = audit_task(side, _side(source, source_folder) if source else None)
    except InputError as error:  # one broken table does not hide the other tasks' faults
        findings = audit_task(Side(task), Side(source) if source else None)
        cause = str(error).replace(f"{folder}{os.sep}", "").replace(f"{source_folder}{os.sep}", "database_zh/")
        findings.append(CELL_UNREADABLE.at(task.id, "database", cause))
    if folder and not side.tables:
        message = f"The database has no folder id_{task.id}, so the answers are unchecked."
        findings.append(TABLE_MISSING.at(task.id, "database", message, severity="warning"))
    return findings


def _source_folder(folder: Path | None) -> Path | None:
    beside = folder and folder.resolve().with_name("database_zh")
    return beside if beside and beside.is_dir() else None


def _shown_task(task: Task, source: Task | None) -> ShownRecord:
    meta = task.meta
    return ShownRecord(
        trip=TripView(start=meta.org, target=meta.dest[0], days=meta.days, people=meta.people_number),
        fields=flat_fields(task.record),
        source=flat_fields(source.record) if source else {},
    )


def _unpaired(tasks: Sequence[Task], originals: Collection[str], *, is_whole_file: bool) -> list[Finding]:
    translated = {task.id for task in tasks}
    lost = [key for key in originals if key not in translated] if is_whole_file else []
    new = [task.id for task in tasks if task.id not in originals]
    return [
        *(TASK_UNPAIRED.at(key, "id", f"Task {key} is missing from the English file.") for key in lost),
        *(TASK_UNPAIRED.at(key, "id", f"Task {key} has no Chinese original.") for key in new),
    ]


def audit_tasks(
    queries: Path | str,
    *,
    source: Path | str | None = None,
    database: Path | str | None = None,
    ids: Ids = None,
    workers: int | None = None,
) -> AuditReport:
    """Audit a query file; `source` is the Chinese file, whose tables are looked for beside the English ones."""
    every_task = read_tasks(Path(queries))
    tasks, lang = select_tasks(every_task, ids), lang_of_tasks(every_task)
    originals = {task.id: task for task in read_tasks(Path(source))} if source else {}
    if source and (lang, lang_of_tasks(originals.values())) != ("en", "zh"):
        raise InputError(
            f"{queries} must be the English file and {source} the Chinese one. Check --queries and --source."
        )
    folder = language_folder(Path(database), lang) if database else None
    job = partial(_audit_pair, folder, _source_folder(folder))
    results = parallel_map(job, [(task, originals.get(task.id)) for task in tasks], workers=workers)
    findings = [finding for found in progress(results, "Auditing", len(tasks)) for finding in found]
    if source:
        findings += _unpaired(tasks, originals, is_whole_file=not ids)
    with_tables = sum(bool(folder and open_database(folder, task.id)) for task in tasks)
    evidence = Evidence("audit.deepplanning", file_names(queries=queries, source=source, database=database))
    for task in tasks:
        evidence.keep(task.id, _shown_task(task, originals.get(task.id)))
    details = {"language": lang, "tasks_with_tables": with_tables}
    return AuditReport("DeepPlanning audit", len(tasks), findings, details, evidence=evidence)
