"""One language of a sandbox as the audit sees it, and the faults found in it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from audit.findings import Code, Finding, Severity
from tripforge.cities import CityName, Lang
from tripforge.errors import InputError
from tripforge.sandbox.contents import read_cities, undeclared_files
from tripforge.sandbox.layout import DATABASE_FOLDERS, PLACE_TABLES
from tripforge.sandbox.pairing import pair_rows
from tripforge.sandbox.raw import ID_COLUMNS, PLACE_KINDS, RawRow, Table, TableFile, read_rows

LABEL_COLUMNS: dict[Table, str] = {table: PLACE_TABLES[kind].label_column for table, kind in PLACE_KINDS.items()}
NAME_COLUMNS: dict[Table, tuple[str, ...]] = {
    **dict.fromkeys([*PLACE_KINDS, "poi"], ("name",)),
    "trains": ("From", "To"),
    "flights": ("From", "To"),
    "subway_stations": ("station_name",),
}
DISHES = "recommendedfood"
ENGLISH_HOTEL_NAME = "hotelname_en"


def _finding_fields(finding: Finding) -> dict[str, Any]:
    return {item.name: getattr(finding, item.name) for item in fields(Finding)}


@dataclass(frozen=True, slots=True)
class Fault(Finding):
    """A finding in a sandbox, with where it is and the uids of the queries that it touches."""

    lang: Lang = "zh"
    where: RawRow | TableFile | None = field(default=None, compare=False, repr=False)
    queries: tuple[str, ...] = ()

    def as_record(self) -> dict[str, object]:
        return Finding(**_finding_fields(self)).as_record() | ({"queries": self.queries} if self.queries else {})


def text_of(row: RawRow, column: str) -> str:
    """A cell that should hold text; empty if it does not."""
    value = row.cells.get(column)
    return value if isinstance(value, str) else ""


def same_but_for_spaces(one: str, other: str) -> bool:
    return "".join(one.split()) == "".join(other.split())


def number_in(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and not isinstance(value, bool) else None


def position_of(row: RawRow) -> tuple[float, float] | None:
    lat, lon = number_in(row.cells["lat"]), number_in(row.cells["lon"])
    return None if lat is None or lon is None else (lat, lon)


class Database:
    def __init__(self, root: Path, lang: Lang, expected: list[TableFile]) -> None:
        self.lang: Lang = lang
        self.known_cities = read_cities(root)
        self.undeclared = undeclared_files(root)
        self.cities = [file.cities[0] for file in expected if file.table == "poi"]
        self.files: dict[TableFile, list[RawRow]] = {}
        self.unread: dict[TableFile, str | None] = {}  # why; None if the file is not there
        self.twins: dict[tuple[str, int], RawRow] = {}  # the same row in the other language, by path and number
        for file in expected:
            if not (root / file.path).exists():
                self.unread[file] = None
                continue
            try:
                self.files[file] = read_rows(root, file)
            except InputError as error:
                self.unread[file] = str(error).replace(str(root), DATABASE_FOLDERS[lang])

    def rows(self, *tables: Table) -> Iterator[RawRow]:
        return (row for file, rows in self.files.items() if file.table in tables for row in rows)

    def pair_with(self, english: "Database") -> None:
        """Fill in the `twins` of this Chinese database and of the English one."""
        for file, rows in self.files.items():
            for row, twin in pair_rows(rows, english.files.get(file, []), guess=True).pairs:
                self.twins[file.path, row.number] = twin
                english.twins[file.path, twin.number] = row

    def twin(self, row: RawRow) -> RawRow | None:
        return self.twins.get((row.path, row.number))

    @cached_property
    def places(self) -> dict[tuple[CityName, str], list[RawRow]]:
        """The rows of the three place tables, by city and name."""
        places = defaultdict(list)
        for row in self.rows(*PLACE_KINDS):
            places[row.cities[0], row.cells["name"]].append(row)
        return dict(places)

    @cached_property
    def points(self) -> dict[CityName, dict[str, RawRow]]:
        """The entry of `poi.json` that routing uses for each name, for the cities whose file could be read."""
        files = ((file, rows) for file, rows in self.files.items() if file.table == "poi")
        return {file.cities[0]: {text_of(row, "name"): row for row in rows} for file, rows in files}

    def is_copy(self, row: RawRow) -> bool:
        """Whether a row is the `poi.json` entry of a place. What is wrong with its name is reported for the place."""
        return row.table == "poi" and (row.cities[0], text_of(row, "name")) in self.places

    def name_columns(self, row: RawRow) -> tuple[str, ...]:
        if row.table == "accommodations" and row.cells[ENGLISH_HOTEL_NAME] != row.cells["name"]:
            return "name", ENGLISH_HOTEL_NAME
        return () if self.is_copy(row) else NAME_COLUMNS[row.table]

    def fault(
        self,
        code: Code,
        where: RawRow | TableFile,
        column: str,
        message: str,
        suggestion: str | None = None,
        severity: Severity | None = None,
    ) -> Fault:
        uid = f"{DATABASE_FOLDERS[self.lang]}/{where.path}"
        if isinstance(where, RawRow):
            uid += f":row {where.number}"
        origin = "source" if self.lang == "zh" else code.origin
        found = code.at(uid, column, message, suggestion=suggestion, severity=severity, origin=origin)
        return Fault(**_finding_fields(found), lang=self.lang, where=where)


def describe(row: RawRow) -> str:
    """A row as a person would call it."""
    if row.table in ("trains", "flights"):
        return f"{row.cells.get(ID_COLUMNS[row.table])} ({row.cells.get('From')} to {row.cells.get('To')})"
    return repr(row.cells[NAME_COLUMNS[row.table][0]])
