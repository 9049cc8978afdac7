"""A task's tables against the task and against themselves."""

from collections import defaultdict
from collections.abc import Iterator

from audit.findings import Code, FieldRef, Finding, Severity
from audit.text import LEFTOVER_CHINESE
from tripforge.cities import han_pattern
from tripforge.deepplanning.database import (
    MATRIX_FILE,
    MODES,
    PRICE_COLUMNS,
    TABLES,
    Database,
    name_column,
    number,
    point_of,
)
from tripforge.deepplanning.hours import is_always_open, opening_hours
from tripforge.deepplanning.scoring import family_of
from tripforge.deepplanning.tasks import Task, some
from tripforge.tables import Row

TABLE_MISSING = Code("table_missing", "error", "A table that the task needs is absent or empty.", "source")
OTHER_TRIP = Code("other_trip_rows", "error", "Rows belong to other cities than the task's.", "source")
OTHER_DATE = Code("other_date_rows", "error", "Timetable rows are dated otherwise than the task's journey.", "source")
NO_SERVICE = Code("no_service", "error", "No flight or train makes one of the task's journeys on its date.", "source")
ROWS_DISAGREE = Code(
    "rows_disagree", "error", "Rows of one name disagree; tools answer from the first, scoring uses the last.", "source"
)
CELL_UNREADABLE = Code("cell_unreadable", "error", "A table, or a price or time in it, cannot be read.", "source")
PLACE_UNLOCATED = Code("place_unlocated", "warning", "Places have no location row, so rides go unchecked.", "source")

_SCORED_COLUMNS = {
    "attraction": (
        "ticket_price",
        "min_visit_hours",
        "max_visit_hours",
        "opening_time",
        "closing_time",
        "closing_dates",
    ),
    "hotel": ("price",),
    "restaurant": ("price_per_person", "opening_time", "closing_time"),
    "location": (),
}


def row_field(table: str, row: Row) -> FieldRef:
    return FieldRef(TABLES[table].file, line=row.line)


def _presence(task: Task, tables: Database) -> Iterator[Finding]:
    used_modes = [mode for mode in MODES if mode in map(family_of, task.meta.hard_constraints)]
    for table in (*PRICE_COLUMNS, "location", *used_modes):
        if not tables.rows(table):
            yield TABLE_MISSING.at(task.id, TABLES[table].file, f"The {table} table is absent or empty.")
    if not tables.has_matrix:
        yield TABLE_MISSING.at(task.id, MATRIX_FILE, "Without a matrix no ride is checked.", severity="warning")


def check_timetables(task: Task, tables: Database) -> Iterator[Finding]:
    dates = {(origin, destination): str(day) for origin, destination, day in task.meta.journeys}
    for mode in MODES:
        strays: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
        for row in tables.rows(mode):
            leg = row.cells
            cities = leg["origin_city"], leg["destination_city"]
            is_first_leg = leg["segment_index"] in ("", "1")
            leaves = leg["dep_datetime"][:10] if is_first_leg else leg["dep_date"]
            if wrong := [day for day in (leg["dep_date"], leaves) if day != dates.get(cities)]:
                if cities in dates and not is_first_leg and wrong[0] > dates[cities]:
                    continue  # a connection may run on past midnight
                strays[*cities, wrong[0]].append(row)
        for (origin, destination, day), rows in strays.items():
            found = f"{len(rows)} rows go from {origin} to {destination} on {day}"
            if expected := dates.get((origin, destination)):
                yield OTHER_DATE.at(task.id, row_field(mode, rows[0]), f"{found}, but the task travels on {expected}.")
            else:
                message = f"{found}, but the task is from {task.meta.org} to {task.meta.dest[0]}."
                yield OTHER_TRIP.at(task.id, row_field(mode, rows[0]), message)
    for (origin, destination), day in dates.items():
        if not any(tables.routes(mode, origin, destination, day) for mode in MODES):
            yield NO_SERVICE.at(
                task.id, "meta_info", f"No flight or train goes from {origin} to {destination} on {day}."
            )


def _places(task: Task, tables: Database, table: str) -> Iterator[Finding]:
    rows, column = tables.rows(table), name_column(table)
    if elsewhere := [row for row in rows if row.cells["city"] and row.cells["city"] not in task.meta.dest]:
        cities = some([row.cells["city"] for row in elsewhere])
        message = f"{len(elsewhere)} rows are in {cities}, but the task goes to {task.meta.dest[0]}."
        yield OTHER_TRIP.at(task.id, row_field(table, elsewhere[0]), message)
    if unlocated := [row for row in rows if not tables.find("location", row.cells[column])]:
        names = some([row.cells[column] for row in unlocated])
        yield PLACE_UNLOCATED.at(task.id, row_field(table, unlocated[0]), f"The locations table lacks {names}.")
    for row in rows:
        cells = row.cells
        bad = [
            name
            for name in _SCORED_COLUMNS[table]
            if not name.endswith(("time", "dates")) and number(cells[name]) is None
        ]
        if table == "attraction" and not opening_hours(cells) and not is_always_open(cells):
            bad += ["opening_time", "closing_time"]
        if bad:
            values = ", ".join(f"{name} {cells[name]!r}" for name in bad)
            yield CELL_UNREADABLE.at(task.id, row_field(table, row), f"{cells[column]} has {values}.")


def _duplicates(task: Task, tables: Database, table: str) -> Iterator[Finding]:
    first: dict[str, Row] = {}
    last = {row.cells[name_column(table)]: row for row in tables.rows(table)}
    for row in tables.rows(table):
        first.setdefault(row.cells[name_column(table)], row)
    for name, row in first.items():
        told, scored = row.cells, last[name].cells
        differing = [key for key in _SCORED_COLUMNS[table] if cell_value(told[key]) != cell_value(scored[key])]
        facts = [f"{key} {told[key]} and {scored[key]}" for key in differing]
        if point_of(told) != point_of(scored):
            facts.append(f"coordinates {point_of(told)} and {point_of(scored)}")
        if facts:
            message = f"{name} is on lines {row.line} and {last[name].line}, with {'; '.join(facts)}."
            severity: Severity = "error" if PRICE_COLUMNS.get(table) in differing else "warning"
            yield ROWS_DISAGREE.at(task.id, row_field(table, last[name]), message, severity=severity)


def cell_value(cell: str) -> float | str:
    return cell if (value := number(cell)) is None else value


def _leftovers(task: Task, tables: Database, table: str) -> Iterator[Finding]:
    by_column: dict[str, list[Row]] = defaultdict(list)
    for row in tables.rows(table):
        for column, cell in row.cells.items():
            if not cell.isascii() and han_pattern().search(cell):
                by_column[column].append(row)
    for column, rows in by_column.items():
        message = f"{len(rows)} rows have Chinese in {column}, such as {rows[0].cells[column][:80]!r}."
        severity: Severity = "error" if column.endswith("name") else "warning"
        yield LEFTOVER_CHINESE.at(task.id, row_field(table, rows[0]), message, severity=severity)


def check_tables(task: Task, tables: Database) -> Iterator[Finding]:
    yield from _presence(task, tables)
    yield from check_timetables(task, tables)
    for table in PRICE_COLUMNS:
        yield from _places(task, tables, table)
    for table in _SCORED_COLUMNS:
        yield from _duplicates(task, tables, table)
    if task.lang == "en":
        for table in TABLES:
            yield from _leftovers(task, tables, table)
