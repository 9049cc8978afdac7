"""Rows, names and ids that come twice."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from audit.findings import Code
from audit.sandbox.database import ENGLISH_HOTEL_NAME, Database, Fault, describe, text_of
from tripforge.sandbox.raw import ID_COLUMNS, PLACE_KINDS, RawRow

REPEATED_ROW = Code("repeated_row", "error", "A sandbox row repeats an earlier one, apart from its id.", "source")
REPEATED_ID = Code("repeated_id", "warning", "Two different places in one table have the same id.", "source")
SHARED_NAME = Code("shared_name", "error", "Different places or services have one name, so only one can be used.")


def _groups(rows: Iterable[RawRow], key: Callable[[RawRow], Hashable]) -> Iterator[list[RawRow]]:
    """Rows with the same key, where there are several. A false key is in no group."""
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return (group for value, group in groups.items() if value and len(group) > 1)


def _name(row: RawRow) -> str:
    """What the benchmark looks a row up by."""
    if row.table in ("trains", "flights"):
        return text_of(row, ID_COLUMNS[row.table]) and describe(row)
    return text_of(row, "name").strip() and text_of(row, "name")


def _content(row: RawRow) -> str:
    return repr(sorted((column, value) for column, value in row.cells.items() if column != "id"))


def _shared(database: Database, group: list[RawRow], column: str) -> Iterator[Fault]:
    for row in group:
        other = group[1] if row is group[0] else group[0]
        name = repr(row.cells[column]) if column == ENGLISH_HOTEL_NAME else describe(row)
        yield database.fault(
            SHARED_NAME, row, column, f"{name} is also a different entry: {other.path}, row {other.number}."
        )


def _in_file(database: Database, rows: list[RawRow]) -> Iterator[Fault]:
    repeats = set()
    for named in _groups(rows, _name):
        if database.is_copy(named[0]) and len(database.places[named[0].cities[0], _name(named[0])]) > 1:
            continue
        for first, *copies in _groups(named, _content):
            repeats |= {row.number for row in copies}
            for row in copies:
                yield database.fault(REPEATED_ROW, row, "row", f"{describe(row)} repeats row {first.number}.")
        if len(distinct := [row for row in named if row.number not in repeats]) > 1:
            yield from _shared(database, distinct, "name" if "name" in named[0].cells else ID_COLUMNS[named[0].table])
    rows = [row for row in rows if row.number not in repeats and row.table in PLACE_KINDS]
    for first, *others in _groups(rows, lambda row: row.cells["id"].strip()):
        for row in others:
            yield database.fault(
                REPEATED_ID, row, "id", f"The id {row.cells['id']} is also that of row {first.number}."
            )
    for group in _groups(rows, lambda row: text_of(row, ENGLISH_HOTEL_NAME).strip()):
        if len({row.cells["name"] for row in group}) > 1:
            yield from _shared(database, group, ENGLISH_HOTEL_NAME)


def check(database: Database) -> Iterator[Fault]:
    for file, rows in database.files.items():
        if file.table != "subway_stations":  # lines with branches list their common stations again
            yield from _in_file(database, rows)
    for (_, name), rows in database.places.items():
        if name.strip() and len(by_table := {row.table: row for row in rows}) > 1:
            yield from _shared(database, list(by_table.values()), "name")
