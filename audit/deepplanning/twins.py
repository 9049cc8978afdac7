"""An English task and its tables against the Chinese ones: whatever is not wording must be equal."""

from collections import defaultdict
from collections.abc import Iterator

from audit.findings import Code, FieldRef, Finding
from tripforge.cities import han_pattern
from tripforge.deepplanning.database import MODES, PRICE_COLUMNS, TABLES, Database, name_column, point_of
from tripforge.deepplanning.scoring import ANSWER_FIELDS, family_of
from tripforge.deepplanning.tasks import Task, some
from tripforge.tables import Row

from .records import constraint_field, meta_field
from .tables import cell_value, row_field
from .vocabulary import LABELS

VALUE_DIFFERS = Code("value_differs", "error", "A task or table holds another value than its Chinese original.")
PLACES_MERGED = Code("places_merged", "error", "Two Chinese places have one English name.")

_TRIP_FIELDS = ("days", "depart_date", "return_date", "depart_weekday", "people_number", "room_number")
_CODES = ("required_service", "required_tag")  # codes in Chinese tasks, labels in English ones
_FREE_TEXT = ("description", "address", "brand", "city", "cuisine", "equip_type", "equip_size")


def _differs(english: object, chinese: object) -> bool:
    """Whether two values that should mean the same do not. Chinese that is no known label cannot be told."""
    if isinstance(english, list) and isinstance(chinese, list):
        return len(english) != len(chinese) or any(map(_differs, english, chinese))
    if isinstance(chinese, str) and han_pattern().search(chinese):
        if chinese not in LABELS:
            return False
        return str(english).casefold() not in (LABELS[chinese].english.casefold(), chinese.casefold())
    return cell_value(str(english)) != cell_value(str(chinese))


def _unequal(task: Task, field: FieldRef, english: object, chinese: object) -> Finding:
    fix = LABELS[chinese].english if isinstance(chinese, str) and chinese in LABELS else str(chinese)
    message = f"It is {english} here and {chinese} in the Chinese task."
    return VALUE_DIFFERS.at(task.id, field, message, suggestion=None if isinstance(chinese, list) else fix)


def compare_records(task: Task, source: Task) -> Iterator[Finding]:
    for name in _TRIP_FIELDS:
        if (english := getattr(task.meta, name)) != (chinese := getattr(source.meta, name)):
            yield _unequal(task, meta_field(name), english, chinese)
    ours, theirs = task.meta.hard_constraints, source.meta.hard_constraints
    for key in sorted(ours.keys() ^ theirs.keys()):
        only = "English" if key in ours else "Chinese"
        yield VALUE_DIFFERS.at(task.id, constraint_field(key), f"Only the {only} task has the constraint {key}.")
    for key in (key for key in ours if key in theirs):
        for name, english in ours[key].items():
            chinese = theirs[key].get(f"{name}_cn" if name in _CODES else name.removesuffix("_cn"))
            if chinese is not None and not name.startswith("constraint_") and _differs(english, chinese):
                yield _unequal(task, constraint_field(key, name), english, chinese)
        for name in sorted(theirs[key].keys() ^ ours[key].keys()):
            if name.endswith("_no"):
                yield _unequal(task, constraint_field(key, name), ours[key].get(name), theirs[key].get(name))


def _points(tables: Database, table: str, names: object) -> list[set[str]]:
    listed = names if isinstance(names, list) else [names]
    return [set(map(point_of, tables.by_name(table).get(str(name), ()))) for name in listed]


def _same_places(task: Task, tables: Database, source: Task, originals: Database) -> Iterator[Finding]:
    """The places that a constraint names must lie where the Chinese task's do."""
    for key, params in task.meta.hard_constraints.items():
        family, theirs = family_of(key) or "", source.meta.hard_constraints.get(key, {})
        for table, name in ((family, ANSWER_FIELDS.get(family, "")), ("attraction", "attraction_name")):
            if name in params and name in theirs:
                here, there = _points(tables, table, params[name]), _points(originals, table, theirs[name])
                if all(here) and all(there) and any(points.isdisjoint(set().union(*there)) for points in here):
                    message = f"{params[name]} lies elsewhere than the Chinese task's {theirs[name]}."
                    yield VALUE_DIFFERS.at(task.id, constraint_field(key, name), message)


def _same_rows(task: Task, tables: Database, originals: Database, table: str) -> Iterator[Finding]:
    rows, others = tables.rows(table), originals.rows(table)
    if len(rows) != len(others):
        message = f"The table has {len(rows)} rows and the Chinese one {len(others)}."
        unused = table in MODES and table not in map(family_of, task.meta.hard_constraints)
        yield VALUE_DIFFERS.at(task.id, TABLES[table].file, message, severity="warning" if unused else None)
        return
    differing: dict[str, list[tuple[Row, str]]] = defaultdict(list)
    meanings: dict[str, dict[str, Row]] = defaultdict(dict)
    for row, other in zip(rows, others, strict=True):
        meanings[row.cells[name_column(table)]].setdefault(other.cells[name_column(table)], row)
        for column, cell in row.cells.items():
            original = other.cells.get(column, "")
            if cell != original and column not in _FREE_TEXT and _differs(cell, original):
                differing[column].append((row, original))
    for column, ((row, original), *more) in differing.items():
        message = (
            f"{column} is {row.cells[column]!r} here and {original!r} in Chinese; {len(more) + 1} rows differ in it."
        )
        yield VALUE_DIFFERS.at(task.id, row_field(table, row), message)
    for name, places in meanings.items():
        if table in PRICE_COLUMNS and len(places) > 1:
            field = row_field(table, list(places.values())[-1])
            yield PLACES_MERGED.at(task.id, field, f"{name} stands for {len(places)} places: {some(list(places))}.")


def compare_tables(task: Task, tables: Database, source: Task, originals: Database) -> Iterator[Finding]:
    yield from _same_places(task, tables, source, originals)
    for table in TABLES:
        yield from _same_rows(task, tables, originals, table)
