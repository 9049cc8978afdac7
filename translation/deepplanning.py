"""Repairing DeepPlanning's dates: every copy of a trip's dates, in both languages and in the timetables."""

import copy
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import partial, reduce
from operator import getitem
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from audit.deepplanning.dates import check_dates, confirms_dates
from audit.deepplanning.tables import check_timetables
from audit.findings import FieldRef
from translation.provenance import Provenance
from translation.repair.output import staged_copy
from tripforge.cities import Lang
from tripforge.console import JsonOption, OutputDirOption, finish
from tripforge.deepplanning.commands import ARTIFACTS, DATABASE_HELP, TaskFilesOption
from tripforge.deepplanning.database import MODES, TABLES, Database, language_folder, open_database
from tripforge.deepplanning.tasks import Task, files_by_lang, query_file_name, read_tasks, task_of
from tripforge.hashing import tree_files
from tripforge.writing import write_bytes, write_json, write_jsonl

_STAMP = re.compile(rb"(?<!\d)(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_Edit = tuple[str, object, object]  # field, before, after


class DateRepair(NamedTuple):
    changes: list[dict[str, Any]]
    unrepaired: list[dict[str, str]]


def _put(record: dict[str, Any], ref: FieldRef, new: str, span: tuple[int, int] | None = None) -> Iterator[_Edit]:
    *path, name = ref.name, *ref.keys
    owner = reduce(getitem, path, record)
    old = owner[name]
    start, end = span or (0, len(str(old)))
    owner[name] = old[:start] + new + old[end:] if isinstance(old, str) else int(new)
    if owner[name] != old:
        yield str(ref), str(old)[start:end], new


def _redate_record(record: dict[str, Any], dates: tuple[date, date]) -> Iterator[_Edit]:
    for name, day in zip(("depart_date", "return_date"), dates, strict=True):
        yield from _put(record, FieldRef("meta_info", keys=(name,)), str(day))
    for spanned in (False, True):  # texts are judged by the trip's length, so that comes first
        for found in reversed(list(check_dates(task_of(record)))):
            if found.suggestion and bool(found.span) == spanned:
                yield from _put(record, found.ref, found.suggestion, found.span)


def _moved(days: int, stamp: re.Match[bytes]) -> bytes:
    with suppress(ValueError, OverflowError):  # a code in some other column may look like a date
        return str(date(*map(int, stamp.groups())) + timedelta(days)).encode()
    return stamp[0]


def _redate_timetable(task: Task, tables: Database, mode: str, copied: Path) -> Iterator[_Edit]:
    """Move a journey's rows if all set out on one wrong day. Merging two days' rows could change the answers."""
    for origin, destination, day in task.meta.journeys:
        first_legs = [legs[0] for legs in tables.routes(mode, origin, destination)]
        listed = {leg[column][:10] for leg in first_legs for column in ("dep_date", "dep_datetime")}
        if len(listed) != 1 or (wrong := listed.pop()) == str(day):
            continue
        file, move = TABLES[mode].file, partial(_moved, (day - date.fromisoformat(wrong)).days)
        lines = (copied / file).read_bytes().splitlines(keepends=True)
        for row in tables.rows(mode):
            if (row.cells["origin_city"], row.cells["destination_city"]) == (origin, destination):
                lines[row.line - 1] = _STAMP.sub(move, lines[row.line - 1])
                yield f"{file}:{row.line}", wrong, str(day)
        write_bytes(copied / file, b"".join(lines))


def _repair(task: Task, twins: Sequence[Task], tables: Database | None, copied: Path, log: DateRepair) -> object:
    """The mended record. A mended copy of its tables goes to `copied`."""
    if tables:
        for name in tree_files(tables.folder):
            write_bytes(copied / name, (tables.folder / name).read_bytes())
    record, where = copy.deepcopy(task.record), {"uid": task.id, "language": task.lang}
    settled = {(twin.meta.depart_date, twin.meta.return_date) for twin in twins if confirms_dates(twin)}
    if len(settled) != 1:
        message = "Make query and meta_info agree on one pair of dates, in either language, and run this again."
        log.unrepaired.append(where | {"field": "meta_info", "message": message})
        return record
    edits = list(_redate_record(record, settled.pop()))
    mended = task_of(record)
    faults = list(check_dates(mended))
    if tables:
        edits += [edit for mode in MODES for edit in _redate_timetable(mended, tables, mode, copied)]
        faults += [found for found in check_timetables(mended, Database(copied)) if "date" in found.code]
    log.changes.extend(where | {"field": field, "before": before, "after": after} for field, before, after in edits)
    log.unrepaired.extend(where | {"field": found.field, "message": found.message} for found in faults)
    return record


def repair_dates(
    queries: Sequence[Path | str], output_dir: Path | str, database: Path | str | None = None
) -> DateRepair:
    """Copy a query file of each language, and the tables, with each trip on the dates that its request confirms."""
    files = list(map(Path, queries))
    tasks: Mapping[Lang, dict[str, Task]] = {
        lang: {task.id: task for task in read_tasks(file)} for lang, file in files_by_lang(files).items()
    }
    folders = {lang: language_folder(Path(database), lang) for lang in tasks} if database else {}
    log, summary = DateRepair([], []), dict[str, object]()
    provenance = Provenance.of_tasks(task for own in tasks.values() for task in own.values())
    with staged_copy(
        Path(output_dir), "deepplanning repair", provenance, summary, [*files, *folders.values()]
    ) as stage:
        for lang, own in tasks.items():
            records = []
            for key, task in own.items():
                twins = [side[key] for side in tasks.values() if key in side]
                tables = open_database(folders[lang], key) if folders else None
                records.append(_repair(task, twins, tables, stage / f"database/database_{lang}/id_{key}", log))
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
