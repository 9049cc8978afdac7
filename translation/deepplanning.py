"""Repairing DeepPlanning's dates: every copy of a trip's dates, in both languages and in the timetables."""

import copy
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import partial, reduce
from operator import getitem
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from audit.deepplanning.dates import check_dates, confirms_dates
from audit.deepplanning.tables import check_timetables
from translation.repair.output import staged_copy
from tripforge.cities import Lang
from tripforge.console import JsonOption, OutputDirOption, finish
from tripforge.deepplanning.commands import ARTIFACTS, DATABASE_HELP, TaskFilesOption
from tripforge.deepplanning.database import MODES, TABLES, Database, language_folder, open_database
from tripforge.deepplanning.tasks import Task, files_by_lang, query_file_name, read_tasks, task_of
from tripforge.writing import write_bytes, write_json, write_jsonl

_STAMP = re.compile(rb"(?<!\d)(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_Edit = tuple[str, object, object]  # field, before, after


class DateRepair(NamedTuple):
    changes: list[dict[str, Any]]
    unrepaired: list[dict[str, str]]


def _put(record: dict[str, Any], field: str, new: str, span: tuple[int, int] | None = None) -> Iterator[_Edit]:
    *path, name = field.split(".")
    owner = reduce(getitem, path, record)
    old = owner[name]
    start, end = span or (0, len(str(old)))
    owner[name] = old[:start] + new + old[end:] if isinstance(old, str) else int(new)
    if owner[name] != old:
        yield field, str(old)[start:end], new


def _redate_record(record: dict[str, Any], dates: tuple[date, date]) -> Iterator[_Edit]:
    for name, day in zip(("depart_date", "return_date"), dates, strict=True):
        yield from _put(record, f"meta_info.{name}", str(day))
    for spanned in (False, True):  # texts are judged by the trip's length, so that comes first
        for found in reversed(list(check_dates(task_of(record)))):
            if found.suggestion and bool(found.span) == spanned:
                yield from _put(record, found.field, found.suggestion, found.span)


def _moved(days: int, stamp: re.Match[bytes]) -> bytes:
    return str(date.fromordinal(date(*map(int, stamp.groups())).toordinal() + days)).encode()


def _redate_timetable(task: Task, tables: Database, mode: str) -> Iterator[_Edit]:
    """Move a journey's rows if all set out on one wrong day. Merging two days' rows could change the answers."""
    for origin, destination, day in task.meta.journeys:
        listed = {legs[0]["dep_date"] for legs in tables.routes(mode, origin, destination)}
        if len(listed) != 1 or (wrong := listed.pop()) == str(day):
            continue
        file, move = TABLES[mode].file, partial(_moved, (day - date.fromisoformat(wrong)).days)
        lines = (tables.folder / file).read_bytes().splitlines(keepends=True)
        for row in tables.rows(mode):
            if (row.cells["origin_city"], row.cells["destination_city"]) == (origin, destination):
                lines[row.line - 1] = _STAMP.sub(move, lines[row.line - 1])
                yield f"{file}:{row.line}", wrong, str(day)
        write_bytes(tables.folder / file, b"".join(lines))


def _repair(task: Task, twins: Sequence[Task], tables: Path | None, log: DateRepair) -> dict[str, Any]:
    """The mended record. The tables under `tables`, which are a copy, are mended in place."""
    record, where = copy.deepcopy(task.record), {"uid": task.id, "language": task.lang}
    settled = {(twin.meta.depart_date, twin.meta.return_date) for twin in twins if confirms_dates(twin)}
    if len(settled) != 1:
        message = "Make query and meta_info agree on one pair of dates, in either language, and run this again."
        log.unrepaired.append(where | {"field": "meta_info", "message": message})
        return record
    edits = list(_redate_record(record, settled.pop()))
    mended = task_of(record)
    faults = list(check_dates(mended))
    if tables and (copied := open_database(tables, task.id)):
        edits += [edit for mode in MODES for edit in _redate_timetable(mended, copied, mode)]
        faults += [found for found in check_timetables(mended, Database(copied.folder)) if "date" in found.code]
    log.changes.extend(where | {"field": field, "before": before, "after": after} for field, before, after in edits)
    log.unrepaired.extend(where | {"field": found.field, "message": found.message} for found in faults)
    return record


def repair_dates(queries: Sequence[Path], output_dir: Path, database: Path | None = None) -> DateRepair:
    """Copy a query file of each language, and the tables, with each trip on the dates that its request confirms."""
    tasks: Mapping[Lang, dict[str, Task]] = {
        lang: {task.id: task for task in read_tasks(file)} for lang, file in files_by_lang(queries).items()
    }
    folders = {lang: language_folder(database, lang) for lang in tasks} if database else {}
    log, summary = DateRepair([], []), dict[str, object]()
    with staged_copy(output_dir, summary, *queries, *folders.values()) as stage:
        for lang, own in tasks.items():
            tables = stage / "database" / f"database_{lang}" if folders else None
            if tables:
                shutil.copytree(folders[lang], tables, copy_function=shutil.copyfile)
                for folder in (tables, *tables.rglob("*/")):  # the source may be read-only
                    folder.chmod(0o755)
            twins = {key: [side[key] for side in tasks.values() if key in side] for key in own}
            records = [_repair(task, twins[key], tables, log) for key, task in own.items()]
            write_json(stage / "data" / query_file_name(lang), records)
        write_jsonl(stage / "changes.jsonl", log.changes)
        summary |= {"changes": len(log.changes), "unrepaired": log.unrepaired}
    return log


def repair(
    queries: TaskFilesOption,
    database: Annotated[Path | None, typer.Option(help=f"{DATABASE_HELP} Its timetables are mended too.")] = None,
    output_dir: OutputDirOption = ARTIFACTS / "repair",
    as_json: JsonOption = False,
) -> None:
    """Copy the tasks with every date set to those that a request and its meta_info agree on, and log each change.

    Exits 1 if a date is still wrong, or nothing shows which is right.
    """
    changes, unrepaired = repair_dates(queries, output_dir, database)
    lines = [f"{len(changes)} changes in {len({change['uid'] for change in changes})} tasks"]
    lines += ["Not repaired: {language} {uid} {field}: {message}".format_map(fault) for fault in unrepaired[:10]]
    text = "\n".join([*lines, f"Written to {output_dir}, with changes.jsonl and summary.json"])
    finish({"changes": len(changes), "unrepaired": unrepaired}, text, as_json=as_json, ok=not unrepaired)
