"""A task's private tables, each read when it is first needed. Every cell stays text."""

import csv
import math
import re
from collections import defaultdict
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tripforge.cities import LANGUAGE_NAMES, Lang, han_pattern
from tripforge.errors import InputError
from tripforge.reading import read_text
from tripforge.tables import Row, iter_table
from tripforge.writing import csv_text

Cells = dict[str, str]
MODES = ("flight", "train")


class Table(NamedTuple):
    file: str
    required: str  # columns; in a table of places, the first holds the name
    optional: str


_LEG = "origin_city destination_city dep_date dep_station_name arr_station_name dep_datetime arr_datetime price"
_LEG_EXTRAS = "dep_station_code arr_station_code duration seat_class seat_status segment_index route_index"
TABLES = {
    "attraction": Table(
        "attractions/attractions.csv",
        "attraction_name opening_time closing_time min_visit_hours max_visit_hours ticket_price",
        "city attraction_id description attraction_type address latitude longitude rating closing_dates",
    ),
    "hotel": Table(
        "hotels/hotels.csv",
        "name price",
        "city address latitude longitude decoration_time hotel_star score brand services",
    ),
    "restaurant": Table(
        "restaurants/restaurants.csv",
        "restaurant_name price_per_person opening_time closing_time",
        "city latitude longitude cuisine nearby_attraction_name query_latitude query_longitude rating tags",
    ),
    "location": Table("locations/locations_coords.csv", "poi_name latitude longitude", "address poi_type"),
    "flight": Table(
        "flights/flights.csv", f"flight_no {_LEG}", f"{_LEG_EXTRAS} airline equip_type equip_size manufacturer"
    ),
    "train": Table("trains/trains.csv", f"train_no {_LEG}", f"{_LEG_EXTRAS} train_type"),
}
PRICE_COLUMNS = {"attraction": "ticket_price", "hotel": "price", "restaurant": "price_per_person"}
MATRIX_FILE = "transportation/distance_matrix.csv"
_MATRIX_COLUMNS = ("origin", "destination", "distance_meters", "duration_minutes", "cost")
_STAMP = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T](?P<hour>\d\d?):(\d\d)(?::(\d\d))?)?")
_DATE_FORM, _MOMENT_FORM = "YYYY-MM-DD", "YYYY-MM-DD HH:MM:SS"
_STAMP_COLUMNS = frozenset(["dep_date", "dep_datetime", "arr_datetime"])
_HOUR_COLUMNS = frozenset(["opening_time", "closing_time"])
_NUMBER_COLUMNS = frozenset([*PRICE_COLUMNS.values(), "min_visit_hours", "max_visit_hours", "latitude", "longitude"])
_ROWS_OF_ONE_ORIGIN = re.compile(r'\n"([^"\n]*)",.*(?:\n"\1",.*)*+')


class Ride(NamedTuple):
    meters: float
    minutes: float
    cost: float


def number(value: object) -> float | None:
    """A finite number, or text that spells one; otherwise None."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        return result if math.isfinite(result := float(value)) else None
    except (ValueError, OverflowError):
        return None


def name_column(table: str) -> str:
    return TABLES[table].required.partition(" ")[0]


def point_of(cells: Cells) -> str:
    return point(cells["latitude"], cells["longitude"])


def point(latitude: str, longitude: str) -> str:
    """`lat,lon` with six decimals, which restores the trailing zeros that a spreadsheet drops."""
    return ",".join(text if (value := number(text)) is None else f"{value:.6f}" for text in (latitude, longitude))


def _in_form(cell: str, form: str) -> str | None:
    """A date, or a date with its time, as the form has it; None if the cell is not one."""
    stamp = _STAMP.fullmatch(cell)
    if stamp is None or (form == _MOMENT_FORM and not stamp["hour"]):
        return None
    year, month, day, hour, minute, second = map(int, stamp.groups("0"))
    try:
        return f"{date(year, month, day)} {hour:02}:{minute:02}:{second:02}"[: len(form)]
    except ValueError:
        return None


def _restored(row: Row, path: Path) -> Cells:
    """A row's cells, with dates and times back in the form that a spreadsheet took them out of."""
    cells = {column: cell.strip() for column, cell in row.cells.items()}
    for column in sorted(_STAMP_COLUMNS.intersection(cells)):
        form = _DATE_FORM if column == "dep_date" else _MOMENT_FORM
        if (written := _in_form(cells[column], form)) is None:
            raise InputError(f"{path}, line {row.line}: {column} is {cells[column]!r}. Write it as {form}.")
        cells[column] = written
    for column in _HOUR_COLUMNS.intersection(cells):
        if cells[column].count(":") == 2:
            cells[column] = cells[column].removesuffix(":00")
    for column in sorted(_NUMBER_COLUMNS.intersection(cells)):
        if number(cells[column]) is None and re.search(r"\d", cells[column]):
            raise InputError(f"{path}, line {row.line}: {column} is {cells[column]!r}. Write a plain number.")
    return cells


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._rows: dict[str, list[Row]] = {}
        self._places: dict[str, dict[str, list[Cells]]] = {}

    def rows(self, table: str) -> list[Row]:
        """A table's rows, with every known column; none if the file is absent or empty."""
        if table not in self._rows:
            file, required, optional = TABLES[table]
            path, blanks = self.folder / file, dict.fromkeys(optional.split(), "")
            rows = iter_table(path, required.split(), list(blanks)) if _has_content(path) else ()
            self._rows[table] = [Row(row.line, blanks | _restored(row, path)) for row in rows]
        return self._rows[table]

    def cells(self, table: str) -> list[Cells]:
        return [row.cells for row in self.rows(table)]

    def by_name(self, table: str) -> dict[str, list[Cells]]:
        """The rows of each place, or of each flight or train number."""
        if table not in self._places:
            places, column = defaultdict(list), name_column(table)
            for cells in self.cells(table):
                places[cells[column]].append(cells)
            self._places[table] = {name: rows for name, rows in places.items() if name}
        return self._places[table]

    def find(self, table: str, name: str) -> Cells | None:
        """The row that the benchmark scores a name by: the last one."""
        rows = self.by_name(table).get(name)
        return rows[-1] if rows else None

    def legs(self, service: str) -> list[Cells]:
        return [leg for mode in MODES for leg in self.by_name(mode).get(service, ())]

    def routes(self, mode: str, origin: str, destination: str, day: str | None = None) -> list[list[Cells]]:
        """The journeys between two cities, each as its legs in order; on one date, or on any."""
        routes = defaultdict(list)
        for leg in self.cells(mode):
            joins_them = (leg["origin_city"], leg["destination_city"]) == (origin, destination)
            if joins_them and day in (None, leg["dep_date"]):
                routes[leg["route_index"] or leg[f"{mode}_no"], leg["dep_date"]].append(leg)
        return [sorted(routes[key], key=lambda leg: leg["segment_index"]) for key in sorted(routes)]

    @cached_property
    def station_cities(self) -> dict[str, str]:
        """Each station's city as the benchmark reads it: from the last leg that names the station."""
        ends = (("dep_station_name", "origin_city"), ("arr_station_name", "destination_city"))
        return {leg[station]: leg[city] for mode in MODES for leg in self.cells(mode) for station, city in ends}

    @cached_property
    def names(self) -> frozenset[str]:
        tables = (*PRICE_COLUMNS, "location")
        return frozenset(self.station_cities).union(*(self.by_name(table) for table in tables))

    @property
    def has_matrix(self) -> bool:
        return _has_content(self.folder / MATRIX_FILE)

    @cached_property
    def _matrix(self) -> dict[str, str]:
        """Each origin's rows as unparsed text: a plan needs a few dozen of up to 100,000 rows."""
        if not self.has_matrix:
            return {}
        text = read_text(self.folder / MATRIX_FILE)
        if not re.match(",".join(_MATRIX_COLUMNS) + r'\r?\n"', text):
            rows = iter_table(self.folder / MATRIX_FILE, _MATRIX_COLUMNS)
            text = "\n" + csv_text([row.cells[column].strip() for column in _MATRIX_COLUMNS] for row in rows)
        blocks = defaultdict(list)
        for block in _ROWS_OF_ONE_ORIGIN.finditer(text):
            blocks[block[1]].append(block[0])
        return {origin: "".join(parts) for origin, parts in blocks.items()}

    def ride(self, origin: str, destination: str) -> Ride | None:
        """The matrix row between two `lat,lon` points."""
        _, found, rest = self._matrix.get(origin, "").partition(f'\n"{origin}","{destination}",')
        if not found:
            return None
        row = rest.partition("\n")[0].strip()
        values = [value for cell in next(csv.reader([row]))[:3] if (value := number(cell)) is not None]
        if len(values) < 3:
            raise InputError(f"{self.folder / MATRIX_FILE}: {origin} to {destination} needs three numbers: {row!r}.")
        return Ride(*values)

    def ride_between(self, origin: str, destination: str) -> Ride | None:
        start, end = self.find("location", origin), self.find("location", destination)
        return self.ride(point_of(start), point_of(end)) if start and end else None


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > len("\ufeff\r\n".encode())


def language_folder(root: Path, lang: Lang) -> Path:
    """The folder of `id_<n>/` for a language, given itself, its parent or the benchmark's checkout."""
    places = (root / "database" / f"database_{lang}", root / f"database_{lang}", root)
    folder = next((place for place in places if any(place.glob("id_*/"))), None)
    if folder is None:
        raise InputError(f"No id_<n> folder is in {' or '.join(map(str, places))}. Name the database with --database.")
    first = Database(min(folder.glob("id_*/")))
    chinese = [bool(han_pattern().search(name)) for name in first.by_name("hotel")]
    if chinese and (2 * sum(chinese) > len(chinese)) != (lang == "zh"):
        raise InputError(f"The tasks are in {LANGUAGE_NAMES[lang]} but {folder} is not. Name database_{lang}.")
    return folder


def open_database(folder: Path, task_id: str) -> Database | None:
    """A task's tables under a language's folder, or None if it has none."""
    path = folder / f"id_{task_id}"
    return Database(path) if path.is_dir() else None
