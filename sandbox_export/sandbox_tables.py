"""A database as the seven typed tables of a sandbox release."""

import math
from collections.abc import Iterator
from pathlib import Path

from sandbox_export.parquet import Columns, ColumnType, TableRow
from tripforge.cities import Lang
from tripforge.errors import InputError
from tripforge.sandbox.raw import COLUMNS, RawRow, Table, iter_rows
from tripforge.sandbox.rows import MISSING_CELLS

_TYPES: dict[str, ColumnType] = {
    **dict.fromkeys(("id", "numbed"), "integer"),
    **dict.fromkeys(("lat", "lon", "price", "recommendmintime", "recommendmaxtime", "Duration", "Cost"), "number"),
}


def city_columns(table: Table) -> tuple[str, ...]:
    return {"trains": ("route_origin_city", "route_destination_city"), "flights": ()}.get(table, ("city",))


def _value(cell: object, kind: ColumnType) -> object:
    if cell is None or cell == "":
        return None
    if kind == "text":
        return str(cell)
    if cell in MISSING_CELLS if isinstance(cell, str) else cell != cell:
        return None
    number = float(cell)  # type: ignore[arg-type]
    if not math.isfinite(number) or (kind == "integer" and not number.is_integer()):
        raise ValueError(cell)
    return int(number) if kind == "integer" else number


def _typed_row(root: Path, row: RawRow, lang: Lang) -> TableRow:
    typed: TableRow = {"language": lang}
    typed.update(zip(city_columns(row.table), (city.in_lang(lang) for city in row.cities), strict=True))
    for name, cell in row.cells.items():
        kind = _TYPES.get(name, "text")
        if kind == "text" and type(cell) is str:
            typed[name] = cell or None
            continue
        try:
            typed[name] = _value(cell, kind)
        except (ValueError, TypeError):
            wanted = "a whole number" if kind == "integer" else "a plain number"
            raise InputError(f"{root / row.path}, row {row.number}: {name} is {cell!r}. Write {wanted}.") from None
    if typed.get("lat", 0) is None and row.table in ("poi", "subway_stations"):
        raise InputError(f"{root / row.path}, row {row.number}: the position is not a pair of numbers. Correct it.")
    return typed


def typed_rows(root: Path, table: Table, lang: Lang) -> Iterator[TableRow]:
    """Every row, faulty ones too. An empty cell is null."""
    return (_typed_row(root, row, lang) for row in iter_rows(root, table))


def columns_of(table: Table, rows: list[TableRow]) -> Columns:
    """The table's own columns, then any others that these rows have, as text."""
    extra = sorted(set().union(*rows))
    return {name: _TYPES.get(name, "text") for name in ("language", *city_columns(table), *COLUMNS[table], *extra)}
