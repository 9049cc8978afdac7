"""A database as seven flat tables of unparsed cells, for auditing, translating and exporting it.

No row is dropped and no value is checked. Only a file that cannot be cut into rows is an `InputError`.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from tripforge.cities import Cities, CityName
from tripforge.errors import InputError
from tripforge.reading import iter_jsonl, read_json
from tripforge.sandbox.contents import read_cities
from tripforge.sandbox.contents import table_files as table_files
from tripforge.sandbox.layout import CITIES_FILE, PLACE_TABLES
from tripforge.sandbox.layout import PLACE_KINDS as PLACE_KINDS
from tripforge.sandbox.layout import Table as Table
from tripforge.sandbox.layout import TableFile as TableFile
from tripforge.tables import iter_table

Cells = dict[str, Any]
Shape = TypeVar("Shape", list[Any], Cells)

_SERVICE_KEYS = ("From", "To", "BeginTime", "EndTime", "Cost")  # without which a timetable cannot be used
_POINT_KEYS = ("name", "position")
_SERVICE_COLUMNS = ("From", "To", "BeginTime", "EndTime", "Duration", "Cost")
COLUMNS: dict[Table, tuple[str, ...]] = {
    **{table: PLACE_TABLES[kind].columns for table, kind in PLACE_KINDS.items()},
    "trains": ("TrainID", "TrainType", *_SERVICE_COLUMNS),
    "flights": ("FlightID", *_SERVICE_COLUMNS),
    "poi": ("name", "lat", "lon"),
    "subway_stations": ("line_name", "station_name", "lat", "lon"),
}
ID_COLUMNS: dict[Table, str] = {**dict.fromkeys(PLACE_KINDS, "id"), "trains": "TrainID", "flights": "FlightID"}
NUMBER_COLUMNS = frozenset(
    ["lat", "lon", "price", "numbed", "recommendmintime", "recommendmaxtime", "Duration", "Cost"]
)
TIME_COLUMNS = frozenset(["opentime", "endtime", "BeginTime", "EndTime"])


class RawRow(Struct, frozen=True, gc=False):
    table: Table
    path: str
    number: int  # from 1 within its file, without the header and empty lines
    cities: tuple[CityName, ...]  # as in `TableFile`, but a metro station has its city too
    cells: Cells  # text from a CSV file, any JSON value from the others; a JSON row may lack a column


def iter_rows(root: Path, table: Table | None = None) -> Iterator[RawRow]:
    """Every row of one table, or of all, in the order of `table_files`."""
    return (row for file in table_files(root, table) for row in read_rows(root, file))


def read_rows(root: Path, file: TableFile) -> list[RawRow]:
    path = root / file.path
    table, name, cities = file
    if table == "subway_stations":
        return [RawRow(table, name, number, *row) for number, row in enumerate(_stations(path, read_cities(root)), 1)]
    return [RawRow(table, name, number, cities, cells) for number, cells in enumerate(_records(path, table), 1)]


def _shaped(value: Any, shape: type[Shape], where: object) -> Shape:
    if not isinstance(value, shape):
        raise InputError(f"{where} must be a JSON {'list' if shape is list else 'object'}, not {value!r:.60}.")
    return value


def _objects(value: Any, where: object) -> list[Cells]:
    items = enumerate(_shaped(value, list, where), 1)
    return [item if type(item) is dict else _shaped(item, dict, f"{where}, entry {n}") for n, item in items]


def _with_keys(rows: list[Cells], needed: tuple[str, ...], where: object) -> list[Cells]:
    """A key that no row has is one fault of the file, and not a fault of every row."""
    absent = [key for key in needed if not any(key in row for row in rows)]
    if rows and absent:
        found = ", ".join(list(rows[0])[:20])
        raise InputError(f"{where} has no key {', '.join(absent)} in any row. Its keys are: {found}. Rename them.")
    return rows


def _pair(value: Any) -> list[Any]:
    return value if isinstance(value, list) and len(value) == 2 else [None, None]


def _records(path: Path, table: Table) -> Iterator[Cells]:
    if table in PLACE_KINDS:
        yield from (row.cells for row in iter_table(path, COLUMNS[table]))
    elif table == "flights":
        flights = [_shaped(row, dict, where) for where, row in iter_jsonl(path, allow_nan=True)]
        yield from _with_keys(flights, ("FlightID", *_SERVICE_KEYS), path)
    elif table == "trains":
        yield from _with_keys(_objects(read_json(path, allow_nan=True), path), ("TrainID", *_SERVICE_KEYS), path)
    else:
        for point in _with_keys(_objects(read_json(path, allow_nan=True), path), _POINT_KEYS, path):
            lat, lon = _pair(point.get("position"))
            yield {"name": point.get("name"), "lat": lat, "lon": lon}


def _stations(path: Path, cities: Cities) -> Iterator[tuple[tuple[CityName, ...], Cells]]:
    for slug, lines in _shaped(read_json(path, allow_nan=True), dict, path).items():
        city = cities.find(slug)
        if city is None or city.slug != slug:
            raise InputError(
                f"{path} has the key {slug!r}. Its keys must be city slugs, such as 'beijing'. "
                f"Declare a new city in {CITIES_FILE}, with the columns slug, zh and en."
            )
        for line in _objects(lines, f"{path}, {slug}"):
            where = f"{path}, {slug}, stations of {line.get('name')}"
            for station in _with_keys(_objects(line.get("stations"), where), _POINT_KEYS, where):
                lon, lat = _pair(str(station.get("position")).split(","))
                names = {"line_name": line.get("name"), "station_name": station.get("name")}
                yield (city,), names | {"lat": lat, "lon": lon}
