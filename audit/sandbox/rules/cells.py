"""Cells that are wrong on their own: blank, not a number, not a time, or with stray spaces."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from audit.findings import Code, Severity
from audit.sandbox.database import (
    DISHES,
    LABEL_COLUMNS,
    NAME_COLUMNS,
    Database,
    Fault,
    describe,
    number_in,
)
from tripforge.sandbox.raw import COLUMNS, NUMBER_COLUMNS, PLACE_KINDS, TIME_COLUMNS, RawRow, Table
from tripforge.sandbox.rows import MISSING_CELLS

MISSING_VALUE = Code("missing_value", "error", "A sandbox cell is null or blank. A blank label is a warning.", "source")
BAD_NUMBER = Code("bad_number", "error", "A sandbox cell is not a number, or is out of its range.", "source")
BAD_TIME = Code("bad_time", "error", "A sandbox time is not HH:MM between 00:00 and 24:00.", "source")
BAD_TEXT = Code("bad_text", "error", "A sandbox name is not text, or has a garbled or control character.", "source")
STRAY_SPACE = Code("stray_space", "warning", "A name or label has a doubled, outer, misplaced or non-breaking space.")
INVISIBLE = Code("invisible_character", "warning", "A name or label has a zero-width character.")

_CLOCK = re.compile(r"([01][0-9]|2[0-3]):[0-5][0-9]|24:00")
_STRAY_SPACE = re.compile(r"^ | $|  |[^\S ]|\( | \)")
_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_GARBLED = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\ufffd]")
_RANGES = {"lat": (-90, 90), "lon": (-180, 180), "numbed": (1, 9), "Duration": (0.01, 100)}

Problem = tuple[Code, str, str | None]  # the code, what is wrong, and a suggestion


def _tidy(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split()).replace("( ", "(").replace(" )", ")")


def _number_problem(table: Table, column: str, value: Any) -> str | None:
    number, (least, most) = number_in(value), _RANGES.get(column, (0, 1e7))
    if number is None or (isinstance(value, str) and table in ("trains", "flights", "poi")):
        return "is not a number"
    if not least <= number <= most:
        return f"is outside {least:g} to {most:,.0f}"
    return "is not a whole number" if column == "numbed" and number % 1 else None


def _problems(table: Table, column: str, value: Any) -> Iterator[Problem]:
    if value is None or value != value or (isinstance(value, str) and value.strip() in MISSING_CELLS):
        is_dropped = table == "accommodations" and value in MISSING_CELLS
        yield MISSING_VALUE, "is missing" + ", so the benchmark drops the hotel" * is_dropped, None
    elif column in NUMBER_COLUMNS:
        if problem := _number_problem(table, column, value):
            yield BAD_NUMBER, problem, None
    elif column in TIME_COLUMNS:
        if not (isinstance(value, str) and _CLOCK.fullmatch(value)):
            yield BAD_TIME, "is not a time such as 09:30", None
    elif not isinstance(value, str) or _GARBLED.search(value):
        yield BAD_TEXT, "is not readable text", None
    else:
        if _STRAY_SPACE.search(value):
            yield STRAY_SPACE, "has a stray space", _tidy(value)
        if _INVISIBLE.search(value):
            yield INVISIBLE, "has an invisible character", _tidy(value)


def _faults(database: Database, row: RawRow, column: str, problems: list[Problem]) -> Iterator[Fault]:
    if column in ("name", "hotelname_en") and column not in database.name_columns(row):
        return
    value = row.cells.get(column)
    owner = "" if NAME_COLUMNS[row.table] == (column,) else f" of {describe(row)}"
    for code, problem, suggestion in problems:
        is_mild = code is MISSING_VALUE and column == LABEL_COLUMNS.get(row.table) and row.table != "accommodations"
        severity: Severity | None = "warning" if is_mild else None
        shown = "null" if value is None else repr(value)
        yield database.fault(code, row, column, f"The {column}{owner} {problem}: {shown}.", suggestion, severity)


def _faulty_cells(rows: list[RawRow], table: Table, column: str) -> list[tuple[RawRow, list[Problem]]]:
    values = [row.cells.get(column) for row in rows]
    # Most values recur. Those of JSON files may be lists, or equal across types as 1 and true are.
    keys = values if table in PLACE_KINDS else list(map(repr, values))
    distinct = dict(zip(keys, values, strict=True))
    problems = {key: found for key, value in distinct.items() if (found := list(_problems(table, column, value)))}
    if not problems:
        return []
    return [(row, problems[key]) for row, key in zip(rows, keys, strict=True) if key in problems]


def _column_faults(database: Database, rows: list[RawRow], table: Table, column: str) -> Iterator[Fault]:
    """An error that a column has in every row of a file, such as a key with another name, is reported once."""
    sizes = {file.path: len(listed) for file, listed in database.files.items()}
    for path, cells in groupby(_faulty_cells(rows, table, column), key=lambda cell: cell[0].path):
        faults = [fault for row, problems in cells for fault in _faults(database, row, column, problems)]
        kinds = {(fault.code, fault.severity) for fault in faults}
        is_everywhere = len(faults) == sizes[path] > 1 and len(kinds) == 1
        if is_everywhere and faults[0].severity == "error":
            yield replace(faults[0], message=f"{faults[0].message} So it is in all {sizes[path]:,} rows of the file.")
        else:
            yield from faults


def check(database: Database) -> Iterator[Fault]:
    for table, columns in COLUMNS.items():
        rows = list(database.rows(table))
        for column in columns:
            if column != DISHES:
                yield from _column_faults(database, rows, table, column)
    for row in database.rows("attractions"):
        least, most = (number_in(row.cells[column]) for column in ("recommendmintime", "recommendmaxtime"))
        if least is not None and most is not None and least > most >= 0:
            message = f"The shortest visit to {describe(row)}, {least:g} h, is over the longest, {most:g} h."
            yield database.fault(BAD_NUMBER, row, "recommendmintime", message)
