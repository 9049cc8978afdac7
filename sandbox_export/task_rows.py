"""DeepPlanning's tasks and tables as flat rows that can be compared."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sandbox_export.parquet import TableRow
from tripforge.deepplanning.database import MATRIX_FILE, MODES, TABLES, Database, name_column
from tripforge.deepplanning.tasks import read_tasks
from tripforge.tables import iter_table

_MATRIX = "distance_matrix"
_RIDE = ("origin", "destination")
TABLE_FILES = {name: table.file for name, table in TABLES.items()} | {_MATRIX: MATRIX_FILE}


def _leaves(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def task_rows(file: Path | None) -> dict[str, TableRow]:
    """Each task by its id, with a nested field under a name such as `meta_info.days`."""
    if file is None:
        return {}
    return {task.id: dict(_leaves(task.record)) for task in read_tasks(file)}


def table_rows(folder: Path, table: str) -> list[TableRow]:
    """One table of a task's folder."""
    database = Database(folder)
    if table != _MATRIX:
        return database.cells(table)
    return [row.cells for row in iter_table(folder / MATRIX_FILE, _RIDE)] if database.has_matrix else []


def row_keys(table: str) -> list[tuple[str, ...]]:
    """The ways to tell that two unequal rows are the same thing, best first."""
    if table == _MATRIX:
        return [_RIDE]
    name = name_column(table)
    if table in MODES:
        return [(name, "dep_date", "route_index", "seat_class"), (name, "dep_date"), (name,)]
    return [(name,), ("latitude", "longitude")]
