"""A database as seven flat tables of unparsed cells, for auditing, translating and exporting it.

No row is dropped and no value is checked. Only a file that cannot be cut into rows is an `InputError`.
"""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from msgspec import Struct

from tripforge.cities import CITIES, CityName, find_city
from tripforge.errors import InputError
from tripforge.reading import iter_jsonl, read_json
from tripforge.sandbox import layout
from tripforge.sandbox.layout import PLACE_TABLES, PlaceKind
from tripforge.tables import iter_table

Table = Literal["attractions", "restaurants", "accommodations", "trains", "flights", "poi", "subway_stations"]
Cells = dict[str, Any]
Shape = TypeVar("Shape", list[Any], Cells)

PLACE_KINDS: dict[Table, PlaceKind] = {
    "attractions": "attraction",
    "restaurants": "restaurant",
    "accommodations": "accommodation",
}
_SERVICE_COLUMNS = ("From", "To", "BeginTime", "EndTime", "Duration", "Cost")
PLACE_IDENTITY = ("id", "lat", "lon")  # what makes a row the same place in both languages
COLUMNS: dict[Table, tuple[str, ...]] = {
    **{table: PLACE_TABLES[kind].columns for table, kind in PLACE_KINDS.items()},
    "trains": ("TrainID", "TrainType", *_SERVICE_COLUMNS),
    "flights": ("FlightID", *_SERVICE_COLUMNS),
    "poi": ("name", "lat", "lon"),
    "subway_stations": ("line_name", "station_name", "lat", "lon"),
}


class TableFile(NamedTuple):
    table: Table
    path: str  # relative to the database, with `/`
    cities: tuple[CityName, ...]  # its city; origin and destination for trains; none for flights and subways


class RawRow(Struct, frozen=True, gc=False):
    table: Table
    path: str
    number: int  # from 1 within its file, without the header and empty lines
    cities: tuple[CityName, ...]  # as in `TableFile`, but a metro station has its city too
    cells: Cells  # text from a CSV file, any JSON value from the others; a JSON row may lack a column


def expected_files(cities: list[CityName]) -> list[TableFile]:
    """Every file that a database of these cities has, table by table."""
    return [
        *(
            TableFile(table, PLACE_TABLES[kind].file(city.slug), (city,))
            for table, kind in PLACE_KINDS.items()
            for city in cities
        ),
        *(TableFile("trains", layout.trains_file(a, b), (a, b)) for a in cities for b in cities if a != b),
        TableFile("flights", layout.FLIGHTS_FILE, ()),
        *(TableFile("poi", layout.poi_file(city.slug), (city,)) for city in cities),
        TableFile("subway_stations", layout.SUBWAYS_FILE, ()),
    ]


def table_files(root: Path, table: Table | None = None) -> list[TableFile]:
    """The files that a database has for one table or all, table by table and then by path."""
    files = (file for file in expected_files(list(CITIES)) if table in (None, file.table))
    order = list(COLUMNS)
    return sorted(
        (file for file in files if (root / file.path).is_file()), key=lambda file: (order.index(file.table), file.path)
    )


def iter_rows(root: Path, table: Table | None = None) -> Iterator[RawRow]:
    """Every row of one table, or of all, in the order of `table_files`."""
    return (row for file in table_files(root, table) for row in read_rows(root, file))


def read_rows(root: Path, file: TableFile) -> list[RawRow]:
    path = root / file.path
    table, name, cities = file
    if table == "subway_stations":
        return [RawRow(table, name, number, *row) for number, row in enumerate(_stations(path), 1)]
    return [RawRow(table, name, number, cities, cells) for number, cells in enumerate(_records(path, table), 1)]


def _shaped(value: Any, shape: type[Shape], where: object) -> Shape:
    if not isinstance(value, shape):
        raise InputError(f"{where} must be a JSON {'list' if shape is list else 'object'}, not {value!r:.60}.")
    return value


def _objects(value: Any, where: object) -> list[Cells]:
    items = enumerate(_shaped(value, list, where), 1)
    return [item if type(item) is dict else _shaped(item, dict, f"{where}, entry {n}") for n, item in items]


def _pair(value: Any) -> list[Any]:
    return value if isinstance(value, list) and len(value) == 2 else [None, None]


def _records(path: Path, table: Table) -> Iterator[Cells]:
    if table in PLACE_KINDS:
        yield from (row.cells for row in iter_table(path, COLUMNS[table]))
    elif table == "flights":
        yield from (_shaped(row, dict, where) for where, row in iter_jsonl(path, allow_nan=True))
    elif table == "trains":
        yield from _objects(read_json(path, allow_nan=True), path)
    else:
        for point in _objects(read_json(path, allow_nan=True), path):
            lat, lon = _pair(point.get("position"))
            yield {"name": point.get("name"), "lat": lat, "lon": lon}


def _stations(path: Path) -> Iterator[tuple[tuple[CityName, ...], Cells]]:
    for slug, lines in _shaped(read_json(path, allow_nan=True), dict, path).items():
        city = find_city(slug)
        if city is None or city.slug != slug:
            raise InputError(f"{path} has the key {slug!r}. Its keys must be city slugs, such as 'beijing'.")
        for line in _objects(lines, f"{path}, {slug}"):
            for station in _objects(line.get("stations"), f"{path}, {slug}, stations of {line.get('name')}"):
                lon, lat = _pair(str(station.get("position")).split(","))
                names = {"line_name": line.get("name"), "station_name": station.get("name")}
                yield (city,), names | {"lat": lat, "lon": lon}


@lru_cache(maxsize=2**12)
def comparable_cell(cell: str) -> str:
    """40 is 40.0, and coordinates agree to about a metre."""
    try:
        return f"{float(cell):.5f}"
    except ValueError:
        return cell.strip()
