"""The typed rows of a sandbox, and how each is read from its file."""

import math
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Literal

import msgspec

from tripforge.clock import DAY, to_minutes
from tripforge.errors import InputError
from tripforge.reading import iter_jsonl, read_json, typed
from tripforge.sandbox.layout import PLACE_TABLES
from tripforge.sandbox.layout import PlaceKind as PlaceKind
from tripforge.tables import Row, iter_table

Position = tuple[float, float]  # latitude, longitude
ServiceMode = Literal["train", "airplane"]

# What pandas, and so the benchmark, reads as a missing cell.
MISSING_CELLS = frozenset(
    ["", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>", "N/A"]
) | {"NA", "NULL", "NaN", "None", "n/a", "nan", "null"}


class Place(msgspec.Struct, frozen=True, eq=False, gc=False):
    name: str
    label: str  # attraction type, cuisine or hotel feature; may be blank
    price: float  # NaN if the cell is missing
    cells: dict[str, str]  # the whole row as written


class Restaurant(Place, frozen=True):
    hours: tuple[int, int] | None  # minutes; closing passes 24:00 for a late night; None if unreadable


class Attraction(Place, frozen=True):
    hours: tuple[int, int] | None
    min_hours: float  # the recommended length of a visit
    max_hours: float


class Hotel(Place, frozen=True):
    beds: float  # the room type


class Service(msgspec.Struct, frozen=True, eq=False, gc=False):
    """One timetable row."""

    mode: ServiceMode
    id: str
    origin: str
    destination: str
    departs: str
    arrives: str
    hours: float | None
    price: float | None
    train_type: str | None


class _TimetableRow(msgspec.Struct, gc=False):
    From: str
    To: str
    BeginTime: str
    EndTime: str
    Cost: float | None
    Duration: float | None = None
    TrainType: str | None = None
    TrainID: str = ""
    FlightID: str = ""


class _Point(msgspec.Struct, gc=False):
    name: str
    position: Position


class _Station(msgspec.Struct):
    name: str
    position: str


class _Line(msgspec.Struct):
    stations: list[_Station]


@lru_cache(maxsize=1024)
def _hours(opening: str, closing: str) -> tuple[int, int] | None:
    try:
        opens, closes = to_minutes(opening), to_minutes(closing)
    except ValueError:
        return None
    return opens, closes + DAY if closes <= opens else closes


def read_places(path: Path, kind: PlaceKind) -> list[Place]:
    """Every row that the benchmark loads, in file order: it drops a hotel with any missing cell."""
    table = PLACE_TABLES[kind]

    def number(row: Row, column: str) -> float:
        cell = row.cells[column]
        try:
            return math.nan if cell in MISSING_CELLS else float(cell)
        except ValueError:
            raise InputError(f"{path}, line {row.line}: {column} is {cell!r}. Write a plain number, as 12.5.") from None

    def place(row: Row) -> Place:
        cells = row.cells
        name, label, price = cells["name"], cells[table.label_column], number(row, "price")
        if kind == "accommodation":
            return Hotel(name, label, price, cells, number(row, "numbed"))
        hours = _hours(cells["opentime"], cells["endtime"])
        if kind == "restaurant":
            return Restaurant(name, label, price, cells, hours)
        shortest, longest = number(row, "recommendmintime"), number(row, "recommendmaxtime")
        return Attraction(name, label, price, cells, hours, shortest, longest)

    rows = iter_table(path, table.columns)
    return [place(row) for row in rows if kind != "accommodation" or MISSING_CELLS.isdisjoint(row.cells.values())]


def _service(mode: ServiceMode, row: _TimetableRow) -> Service:
    service_id = row.TrainID if mode == "train" else row.FlightID
    return Service(
        mode, service_id, row.From, row.To, row.BeginTime, row.EndTime, row.Duration, row.Cost, row.TrainType
    )


def read_trains(path: Path) -> list[Service]:
    return [_service("train", row) for row in typed(read_json(path, allow_nan=True), list[_TimetableRow], path)]


def read_flights(path: Path) -> list[Service]:
    return [_service("airplane", typed(row, _TimetableRow, where)) for where, row in iter_jsonl(path, allow_nan=True)]


def read_positions(path: Path) -> dict[str, Position]:
    """Every routable place. Of a repeated name the last entry wins."""
    return {point.name: point.position for point in typed(read_json(path), list[_Point], path)}


def read_metro_stations(path: Path) -> dict[str, list[tuple[str, Position]]]:
    """Each city's stations by slug, line after line in file order."""

    def stations(lines: list[_Line]) -> Iterator[tuple[str, Position]]:
        for station in (station for line in lines for station in line.stations):
            try:
                longitude, latitude = map(float, station.position.split(","))
            except ValueError:
                raise InputError(f"{path}: {station.name} is at {station.position!r}. Write 'lon,lat'.") from None
            yield station.name, (latitude, longitude)

    return {slug: list(stations(lines)) for slug, lines in typed(read_json(path), dict[str, list[_Line]], path).items()}
