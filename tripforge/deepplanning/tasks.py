"""The tasks of a DeepPlanning query file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, Any

import msgspec

from tripforge.cities import LANGUAGE_NAMES, Lang, han_pattern
from tripforge.errors import InputError
from tripforge.reading import format_of, iter_jsonl, read_json

Count = Annotated[int, msgspec.Meta(ge=1, le=1000)]


class Meta(msgspec.Struct, frozen=True):
    org: str
    dest: Annotated[list[str], msgspec.Meta(min_length=1)]
    days: Count
    depart_date: date
    return_date: date
    people_number: Count
    room_number: Count = 1
    depart_weekday: Annotated[int, msgspec.Meta(ge=1, le=7)] | None = None
    hard_constraints: dict[str, dict[str, Any]] = {}

    def __post_init__(self) -> None:
        if max(self.depart_date, self.return_date).year > 9000:  # later days of the trip must be dates too
            raise ValueError("depart_date or return_date is past the year 9000")

    @property
    def journeys(self) -> tuple[tuple[str, str, date], ...]:
        """The way out and the way back, each as its origin, destination and date."""
        return (self.org, self.dest[0], self.depart_date), (self.dest[0], self.org, self.return_date)

    def date_of(self, day: int) -> date:
        """The date of a day of the trip, counted from 1."""
        return self.depart_date + timedelta(day - 1)


class _Record(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,99}\Z")] | int
    query: str
    meta_info: Meta
    query_with_constraints: str = ""


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    query: str
    meta: Meta
    record: dict[str, Any]  # as stored

    @property
    def lang(self) -> Lang:
        return "zh" if han_pattern().search(self.meta.org) else "en"


def task_of(record: Any, where: object = "The task") -> Task:
    try:
        typed = msgspec.convert(record, _Record, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{where} is not a DeepPlanning task: {error}. Correct that field.") from error
    return Task(str(typed.id), typed.query, typed.meta_info, record)


def read_tasks(path: Path) -> list[Task]:
    """Read a query file: a JSON array of tasks, or JSONL."""
    if format_of(path) == ".jsonl":
        records = list(iter_jsonl(path))
    else:
        content = read_json(path)
        listed = content if isinstance(content, list) else [content]
        records = [(f"{path}, record {number}", record) for number, record in enumerate(listed, 1)]
    tasks: dict[str, Task] = {}
    for where, record in records:
        task = task_of(record, where)
        if tasks.setdefault(task.id, task) is not task:
            raise InputError(f"{where} repeats the id {task.id}. Give each task its own id.")
    if not tasks:
        raise InputError(f"{path} holds no task. Name a DeepPlanning query file.")
    return list(tasks.values())


def lang_of_tasks(tasks: Iterable[Task]) -> Lang:
    """The language of most of the tasks."""
    langs = [task.lang for task in tasks]
    return "zh" if 2 * langs.count("zh") > len(langs) else "en"


def files_by_lang(queries: Sequence[Path]) -> dict[Lang, Path]:
    files: dict[Lang, Path] = {}
    for path in queries:
        if files.setdefault(lang := lang_of_tasks(read_tasks(path)), path) != path:
            raise InputError(f"{files[lang]} and {path} are both in {LANGUAGE_NAMES[lang]}. Give one file a language.")
    return dict(sorted(files.items(), reverse=True))


def query_file_name(lang: Lang) -> str:
    return f"travelplanning_query_{lang}.json"


Ids = str | Sequence[str] | None


def select_tasks(tasks: Sequence[Task], ids: Ids) -> list[Task]:
    """The tasks that a list such as `0-10,15` names, or several such lists; all of them for None."""
    if ids is None:
        return list(tasks)
    wanted: set[str] = set()
    ids = ids if isinstance(ids, str) else ",".join(ids)
    for part in re.split(r"[,，;\s]+", re.sub(r"\s*-\s*", "-", ids).strip(",，; \t\n")):
        if span := re.fullmatch(r"(\d{1,9})-(\d{1,9})", part):
            found = {task.id for task in tasks if task.id.isdigit() and int(span[1]) <= int(task.id) <= int(span[2])}
        else:
            found = {task.id for task in tasks if task.id == part.removeprefix("id_")}
        if not found:
            raise InputError(f"No task has the id {part!r}. Write ids of the query file, as in 0-10,15.")
        wanted |= found
    return [task for task in tasks if task.id in wanted]


def some(names: Sequence[str]) -> str:
    """The first few of a list, for a message."""
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - 5} more" if len(distinct) > 5 else ""
    return ", ".join(distinct[:5]) + more


def task_id_of(path: Path) -> str:
    """`id_7_converted.json`, `id_7_report.txt`, `id_7.txt` and `7.txt` are all for task 7."""
    return re.sub(r"(?i)^id_|_(converted|report)$", "", path.stem)


def files_by_id(folder: Path, suffix: str) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the folder that holds the id_<n> files.")
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir(), key=lambda path: (len(path.name), path.name)):
        if path.suffix.lower() == suffix and not path.name.startswith("."):
            task_id = task_id_of(path)
            if files.setdefault(task_id, path) != path:
                raise InputError(f"{files[task_id]} and {path} are both for task {task_id}. Remove one.")
    return files
