"""Which English row is which Chinese row. One lost or moved row must not make all the later ones differ."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable

from audit.sandbox.database import ID_COLUMNS, NUMBER_COLUMNS, TIME_COLUMNS, Database, number_in
from tripforge.sandbox.raw import COLUMNS, RawRow, Table

SHARED_COLUMNS: dict[Table, list[str]] = {
    table: [column for column in columns if column in NUMBER_COLUMNS | TIME_COLUMNS or column == ID_COLUMNS.get(table)]
    for table, columns in COLUMNS.items()
}


def value_of(row: RawRow, column: str) -> Hashable:
    """A cell that no translation changes, such that 80 and 80.0 are equal."""
    value = row.cells.get(column)
    return repr(value) if (number := number_in(value)) is None else number


def differing_columns(one: RawRow, other: RawRow) -> list[str]:
    return [
        column
        for column in SHARED_COLUMNS[one.table]
        if one.cells.get(column) != other.cells.get(column) and value_of(one, column) != value_of(other, column)
    ]


def _values(row: RawRow) -> Hashable:
    return row.cities, *(value_of(row, column) for column in SHARED_COLUMNS[row.table])


def _id(row: RawRow) -> Hashable:
    return value_of(row, ID_COLUMNS[row.table]) if row.table in ID_COLUMNS else (row.cities, row.number)


def _pairs(chinese: list[RawRow], english: list[RawRow]) -> dict[int, RawRow]:
    """The English row for each Chinese row number: by equal values, else by id, else by place in the file."""
    in_step = zip(chinese, english, strict=True) if len(chinese) == len(english) else ()
    pairs = {zh.number: en for zh, en in in_step if zh.cities == en.cities and not differing_columns(zh, en)}
    keys: list[Callable[[RawRow], Hashable]] = [_values, _id, lambda row: (row.cities, row.number)]
    for key in keys if len(pairs) < len(chinese) else ():
        taken = {row.number for row in pairs.values()}
        waiting: dict[Hashable, deque[RawRow]] = defaultdict(deque)
        for row in (row for row in english if row.number not in taken):
            waiting[key(row)].append(row)
        for row in chinese:
            if row.number not in pairs and (queue := waiting[key(row)]):
                pairs[row.number] = queue.popleft()
    return pairs


def pair_rows(chinese: Database, english: Database) -> None:
    """Fill in the `twins` of both databases."""
    for file, rows in chinese.files.items():
        for number, twin in _pairs(rows, english.files.get(file, [])).items():
            chinese.twins[file.path, number] = twin
            english.twins[file.path, twin.number] = rows[number - 1]
