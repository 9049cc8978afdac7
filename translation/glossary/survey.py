"""Listing the terms of a Chinese database, and learning their English by pairing its rows with an English one."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from pathlib import Path

from audit.findings import Code, Finding
from translation.glossary.cells import TRANSLATED, dishes_in, filled_columns, is_blank, term_of
from translation.glossary.entries import LABELS, Kind, Section, Term
from tripforge.sandbox.raw import COLUMNS, PLACE_KINDS, RawRow, Table, TableFile, read_rows, table_files

UNPAIRED_ROW = Code("unpaired_row", "warning", "A row of one language's sandbox has no partner in the other's.")

_IDENTITY: dict[Table, tuple[str, ...]] = {
    **dict.fromkeys(PLACE_KINDS, ("id", "lat", "lon")),
    "trains": ("TrainID", "BeginTime", "EndTime"),
    "flights": ("FlightID", "BeginTime", "EndTime"),
    "poi": ("lat", "lon"),
    "subway_stations": ("lat", "lon"),
}
_ENDINGS: dict[str, Kind] = {"站": "railway_station", "机场": "airport"}


def _values(row: RawRow, columns: Iterable[str]) -> tuple[Hashable, ...]:
    """Cells for comparing: 40 is 40.0, and coordinates agree to about a metre."""
    values: list[Hashable] = []
    for cell in map(row.cells.get, columns):
        values.append(None if is_blank(cell) and isinstance(cell, str) else str(cell))
        with suppress(TypeError, ValueError):
            values[-1] = f"{float(cell):.5f}" if cell is not None else None
    return tuple(values)


def _by_identity(rows: list[RawRow]) -> dict[Hashable, RawRow]:
    """Rows that look alike, such as two shops at one address, pair in file order."""
    seen: Counter[Hashable] = Counter()
    keyed: dict[Hashable, RawRow] = {}
    for row in rows:
        identity = row.cities, _values(row, _IDENTITY[row.table])
        seen[identity] += 1
        keyed[identity, seen[identity]] = row
    return keyed


class Survey:
    """Every term of a Chinese database, section by section in file order, with the English that the data gives it."""

    def __init__(self, chinese: Path, english: Path | None = None) -> None:
        self.terms: dict[Section, dict[Term, str]] = defaultdict(dict)  # each with the file and row where it first is
        self.hotel_names: dict[Term, str] = {}  # `hotelname_en`
        self.paired: dict[Term, Counter[str]] = defaultdict(Counter)
        self.place_labels: dict[Term, tuple[Term, str]] = {}  # a paired place's label, and that cell in English
        self.differing: set[Term] = set()  # paired places whose other cells or whose position disagree
        self.english: dict[Section, set[str]] = defaultdict(set)  # here labels too are by city
        self.findings: list[Finding] = []
        self._places: dict[tuple[str, str], Term] = {}
        for file in table_files(chinese):
            rows = read_rows(chinese, file)
            if english:
                self._pair(file, rows, read_rows(english, file) if (english / file.path).is_file() else [])
            else:
                for row in rows:
                    self._add(row)

    def _term(self, row: RawRow, column: str) -> Term:
        term = term_of(row.table, column, row.cities, row.cells[column])
        if row.table == "poi":
            kind = next((kind for ending, kind in _ENDINGS.items() if term.zh.endswith(ending)), term.kind)
            # Only a name with its city is surely a terminal: 加油站 is a filling station.
            is_terminal = kind != term.kind and term.zh.startswith(row.cities[0].zh) and len(term.zh) <= 8
            return self._places.get((term.city, term.zh)) or (term._replace(kind=kind) if is_terminal else term)
        return term

    def _add(self, row: RawRow, partner: RawRow | None = None) -> None:
        for column in filled_columns(row.table, row.cells):
            term = self._term(row, column)
            english = partner.cells.get(column) if partner else None
            if term.kind == "dish":
                self._add_dishes(term.zh, english)
                continue
            section = term.section
            if term not in self.terms[section]:
                self.terms[section][term] = f"{row.path}:{row.number}"
                if section.group == "places":
                    self._places.setdefault((term.city, term.zh), term)
                if term.kind == "accommodation" and not is_blank(row.cells["hotelname_en"]):
                    self.hotel_names[term] = row.cells["hotelname_en"]
            if english and not is_blank(english):
                self.paired[term][english] += 1

    def _add_dishes(self, cell: str, english_cell: str | None) -> None:
        dishes = [Term("", "dish", dish) for dish in dishes_in(cell)]
        self.terms[Section("", "dish")] |= dict.fromkeys(dishes, "recommendedfood")
        if english_cell and len(english := dishes_in(english_cell)) == len(dishes):
            for dish, name in zip(dishes, english, strict=True):
                self.paired[dish][name] += 1

    def _pair(self, file: TableFile, rows: list[RawRow], english_rows: list[RawRow]) -> None:
        if file.table == "poi":
            rows, english_rows = self._check_positions(file, rows, english_rows)
        for row in english_rows:
            for column in filled_columns(row.table, row.cells):
                term = term_of(row.table, column, row.cities, row.cells[column])
                city = row.cities[0].slug if term.kind in LABELS.values() else term.city
                self.english[term._replace(city=city).section].add(term.zh)
        partners = _by_identity(english_rows)
        for identity, row in _by_identity(rows).items():
            partner = partners.pop(identity, None)
            self._add(row, partner)
            if partner is None:
                self._report(row, "Chinese", "English")
            elif row.table in PLACE_KINDS and not is_blank(row.cells["name"]):
                self._compare(row, partner)
        for row in partners.values():
            self._report(row, "English", "Chinese")

    def _check_positions(
        self, file: TableFile, rows: list[RawRow], english_rows: list[RawRow]
    ) -> tuple[list[RawRow], list[RawRow]]:
        """Check the places that other tables have paired, and return the rows that are left to pair."""
        city = file.cities[0].slug
        positions = {str(row.cells["name"]): _values(row, _IDENTITY["poi"]) for row in english_rows}
        left, taken = [], set()
        for row in rows:
            term = self._places.get((city, str(row.cells["name"])))
            if term is None:
                left.append(row)
            elif term in self.paired:
                name = next(iter(self.paired[term]))
                taken.add(name)
                if positions.get(name) != _values(row, _IDENTITY["poi"]):
                    self.differing.add(term)
        taken |= self.english[Section(city, "places")]
        return left, [row for row in english_rows if str(row.cells["name"]) not in taken]

    def _compare(self, row: RawRow, partner: RawRow) -> None:
        place, (_, label_column, *_) = self._term(row, "name"), TRANSLATED[row.table]
        kept = [column for column in COLUMNS[row.table] if column not in (*TRANSLATED[row.table], "hotelname_en")]
        if _values(row, kept) != _values(partner, kept):
            self.differing.add(place)
        if not is_blank(row.cells[label_column]):
            self.place_labels.setdefault(place, (self._term(row, label_column), partner.cells[label_column]))
        elif not is_blank(partner.cells[label_column]):
            self.differing.add(place)

    def _report(self, row: RawRow, language: str, other: str) -> None:
        column = "station_name" if row.table == "subway_stations" else "name" if "name" in row.cells else "From"
        message = (
            f"The {language} row of {row.cells.get(column)!r} has no {other} row with the same "
            f"{', '.join(_IDENTITY[row.table])}."
        )
        self.findings.append(UNPAIRED_ROW.at(f"{row.path}:{row.number}", column, message))
