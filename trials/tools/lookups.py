"""What the sandbox tools answer. One `Lookups` serves any number of clients."""

import math
import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress, repeat
from typing import Any

from trials.toolbox import ToolError
from tripforge.cities import LANGUAGE_NAMES
from tripforge.clock import DAY, to_clock, to_minutes
from tripforge.errors import did_you_mean
from tripforge.nearest import nearest_names
from tripforge.sandbox import City, PlaceKind, Sandbox, Service
from tripforge.sandbox.layout import PLACE_TABLES
from tripforge.sandbox.routing import RoutingError, on_sphere, with_margin
from tripforge.sandbox.rows import MISSING_CELLS, ServiceMode

Row = dict[str, Any]

_NUMBERS = dict.fromkeys(("id", "numbed"), "int") | dict.fromkeys(
    ("lat", "lon", "price", "recommendmintime", "recommendmaxtime"), "float"
)
_TIMETABLE = ("TrainType", "From", "To", "BeginTime", "EndTime", "Duration", "Cost")


@dataclass(frozen=True, slots=True)
class Table:
    columns: tuple[str, ...]
    rows: list[Row]


def _typed(column: str, cell: str) -> Any:
    if column not in _NUMBERS:
        return cell
    try:
        number = math.nan if cell in MISSING_CELLS else float(cell)
    except ValueError:
        return None
    return None if not math.isfinite(number) else int(number) if _NUMBERS[column] == "int" else number


def _timetable(services: Iterable[Service], mode: ServiceMode) -> Table:
    columns = ("TrainID", *_TIMETABLE) if mode == "train" else ("FlightID", *_TIMETABLE[1:])
    rows = []
    for one in sorted(services, key=lambda service: to_minutes(service.departs)):
        names = (one.id, one.train_type) if mode == "train" else (one.id,)
        price = None if one.price is None or math.isnan(one.price) else one.price
        cells = (*names, one.origin, one.destination, one.departs, one.arrives, one.hours, price)
        rows.append(dict(zip(columns, cells, strict=True)))
    return Table(columns, rows)


class Lookups:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self._tables: dict[tuple[PlaceKind, str], Table] = {}
        self._timetables: dict[tuple[str, str, ServiceMode], Table] = {}
        self._placed: dict[tuple[PlaceKind, str], tuple[list[Row], list[tuple[float, float, float]]]] = {}
        of_each_table: dict[str, Callable[..., Any]] = {
            "keys": self.keys,
            "select": self.select,
            "nearby": self.nearby,
            "id_is_open": self.is_open,
        }
        self.functions: dict[str, Callable[..., Any]] = {
            **{f"{kind}s_{job}": partial(run, kind) for kind in PLACE_TABLES for job, run in of_each_table.items()},
            "attractions_types": partial(self.labels, "attraction"),
            "restaurants_cuisine": partial(self.labels, "restaurant"),
            "restaurants_with_recommended_food": self.with_food,
            "goto": self.goto,
            "intercity_transport_select": self.timetable,
            "poi_lat_lon_search": self.position,
        }

    def keys(self, kind: PlaceKind, city: str) -> list[list[str]]:
        return [[column, _NUMBERS.get(column, "str")] for column in self._table(kind, city).columns]

    def select(self, kind: PlaceKind, city: str, key: str, op: str, value: Any) -> Table:
        if op == "contains":
            return self.where(kind, city, key, lambda cell: str(value) in str(cell))
        try:
            wanted = float(value) if key in _NUMBERS else str(value)
        except (ValueError, OverflowError):
            raise ToolError(f"{key} holds numbers, so it cannot be compared with {value!r}.") from None
        if key in ("opentime", "endtime") and re.fullmatch(r"\d:\d\d", str(value)):  # times compare as text
            wanted = f"0{value}"
        compare = getattr(operator, op)
        return self.where(kind, city, key, lambda cell: compare(cell, wanted))

    def where(self, kind: PlaceKind, city: str, key: str, test: Callable[[Any], object]) -> Table:
        table = self._table(kind, city)
        if key not in table.columns:
            columns = f"The columns are {', '.join(table.columns)}."
            raise ToolError(f"There is no column {key!r}.{did_you_mean(key, table.columns)} {columns}", "NotFound")
        return Table(table.columns, [row for row in table.rows if row[key] is not None and test(row[key])])

    def with_food(self, city: str, food: str) -> Table:
        return self.select("restaurant", city, "recommendedfood", "contains", food)

    def labels(self, kind: PlaceKind, city: str) -> list[str]:
        return list(dict.fromkeys(place.label for place in self._city(city).rows(kind) if place.label))

    def nearby(self, kind: PlaceKind, city: str, point: str, topk: int, dist: float) -> Table:
        table, (lat, lon) = self._table(kind, city), self.position(city, point)
        placed, spots = self._rows_with_positions(kind, city)
        chords = list(map(math.dist, repeat(on_sphere((lat, lon))), spots))
        reach = with_margin(min([dist, *sorted(chords)[topk - 1 : topk]]))
        rows = list(compress(placed, map(reach.__ge__, chords)))  # only these need the true distance, which is slow
        ends = [row["lon"] for row in rows], [row["lat"] for row in rows]
        metres = self._geod.inv([lon] * len(rows), [lat] * len(rows), *ends)[2] if rows else []
        nearest = sorted((length / 1000, number) for number, length in enumerate(metres) if length / 1000 <= dist)
        return Table((*table.columns, "distance"), [rows[number] | {"distance": km} for km, number in nearest[:topk]])

    def is_open(self, kind: PlaceKind, city: str, id: int, time: str) -> bool:
        for row, place in zip(self._table(kind, city).rows, self._city(city).rows(kind), strict=True):
            if row["id"] == id:
                hours, now = getattr(place, "hours", None), to_minutes(time) % DAY
                return hours is not None and any(hours[0] <= moment <= hours[1] for moment in (now, now + DAY))
        raise ToolError(f"{city} has no {kind} with the id {id}. {kind}s_select gives the ids.", "NotFound")

    def position(self, city: str, name: str) -> list[float]:
        positions = self._city(city).positions
        if name not in positions:
            nearest = nearest_names(name, positions)
            raise ToolError(f"{city} has no place {name!r}. The nearest names are {nearest}.", "NotFound")
        return list(positions[name])

    def goto(self, city: str, start: str, end: str, start_time: str, transport_type: str) -> object:
        for name in start, end:
            self.position(city, name)
        try:
            legs = self._city(city).router.route(start, end, to_clock(to_minutes(start_time)), transport_type)
        except RoutingError as error:
            raise ToolError(f"There is no such journey: {error}.", "NotFound") from None
        return legs or "No solution"

    def timetable(self, start_city: str, end_city: str, intercity_type: ServiceMode, earliest_leave_time: str) -> Table:
        route = self._city(start_city).name, self._city(end_city).name, intercity_type
        if route not in self._timetables:
            self._timetables[route] = _timetable(self.sandbox.services(*route), intercity_type)
        table, earliest = self._timetables[route], to_minutes(earliest_leave_time)
        return Table(table.columns, [row for row in table.rows if to_minutes(row["BeginTime"]) >= earliest])

    @cached_property
    def _geod(self) -> Any:
        from pyproj import Geod

        return Geod(ellps="WGS84")

    def _city(self, name: str) -> City:
        cities = self.sandbox.cities
        if name not in cities:
            known = f"This sandbox is in {LANGUAGE_NAMES[self.sandbox.lang]} and has {', '.join(cities)}."
            raise ToolError(f"There is no city {name!r}.{did_you_mean(name, cities)} {known}", "NotFound")
        return cities[name]

    def _rows_with_positions(self, kind: PlaceKind, city: str) -> tuple[list[Row], list[tuple[float, float, float]]]:
        if (kind, city) not in self._placed:
            rows = [row for row in self._table(kind, city).rows if None not in (row["lat"], row["lon"])]
            rows = [row for row in rows if abs(row["lat"]) <= 90]
            self._placed[kind, city] = rows, [on_sphere((row["lat"], row["lon"])) for row in rows]
        return self._placed[kind, city]

    def _table(self, kind: PlaceKind, city: str) -> Table:
        if (kind, city) not in self._tables:
            columns, places = PLACE_TABLES[kind].columns, self._city(city).rows(kind)
            rows = [{column: _typed(column, place.cells[column]) for column in columns} for place in places]
            self._tables[kind, city] = Table(columns, rows)
        return self._tables[kind, city]
