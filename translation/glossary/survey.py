"""Listing the terms of a Chinese database, and learning their English by pairing its rows with an English one."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from pathlib import Path

from audit.findings import Code, Finding
from translation.glossary.cells import TRANSLATED, dishes_in, is_blank, term_of
from translation.glossary.entries import LABELS, PLACES, Section, Term, TermKind
from tripforge.sandbox.contents import read_cities, table_files
from tripforge.sandbox.layout import TableFile
from tripforge.sandbox.pairing import IDENTITY_COLUMNS, cells_agree, pair_rows
from tripforge.sandbox.raw import COLUMNS, PLACE_KINDS, RawRow, read_rows

UNPAIRED_ROW = Code("unpaired_row", "warning", "A row of one language's sandbox has no partner in the other's.")

Pair = tuple[RawRow, RawRow]

_ENDINGS: dict[str, TermKind] = {"站": "railway_station", "机场": "airport"}


def _first_of_each(rows: list[RawRow], column: str) -> Iterator[RawRow]:
    """The first row with each text of a column, city by city."""
    first: dict[Hashable, RawRow] = {}
    for row in rows:
        if type(cell := row.cells.get(column)) is str:
            first.setdefault((row.cities, cell), row)
    return (row for row in first.values() if not is_blank(row.cells[column]))


def _unpaired(row: RawRow, language: str, other: str) -> Finding:
    column = "station_name" if row.table == "subway_stations" else "name" if "name" in row.cells else "From"
    identity = ", ".join(IDENTITY_COLUMNS[row.table])
    message = f"The {language} row of {row.cells.get(column)!r} has no {other} row with the same {identity}."
    return UNPAIRED_ROW.at(f"{row.path}:{row.number}", column, message)


class Survey:
    """Every term of a Chinese database, section by section in file order, with the English that the data gives it."""

    def __init__(self, chinese: Path, english: Path | None = None) -> None:
        self.terms: dict[Section, dict[Term, str]] = defaultdict(dict)  # each with the file and row where it first is
        self.hotel_names: dict[Term, str] = {}  # `hotelname_en`
        self.paired: dict[Term, dict[str, int]] = defaultdict(dict)  # each spelling, and how often
        self.place_labels: dict[Term, tuple[Term, str]] = {}  # a paired place's label, and that cell in English
        self.differing: set[Term] = set()  # paired places whose other cells or whose position disagree
        self.english: dict[Section, set[str]] = defaultdict(set)  # here labels too are by city
        self.findings: list[Finding] = []
        self.strays: list[Finding] = []  # those of them that are about an English row
        self._unnamed_tables: set[tuple[str, str]] = set()  # the cities and kinds whose English table is missing
        self._places: dict[tuple[str, str], Term] = {}
        self._cities = read_cities(chinese)
        for file in table_files(chinese):
            rows = read_rows(chinese, file)
            if english and (english / file.path).is_file():
                self._pair(file, rows, read_rows(english, file))
            elif english:
                cities = file.cities or self._cities
                self._unnamed_tables |= {
                    (city.slug, kind) for city in cities for kind in TRANSLATED[file.table].values()
                }
                message = "The English sandbox lacks this file, so it gives no name for any of its rows."
                self.findings.append(UNPAIRED_ROW.at(file.path, "file", message))
            self._list_terms(file, rows)

    def _term(self, row: RawRow, column: str) -> Term:
        term = term_of(row.table, column, row.cities, row.cells[column], self._cities)
        if row.table == "poi":
            kind = next((kind for ending, kind in _ENDINGS.items() if term.zh.endswith(ending)), term.kind)
            # Only a name with its city is surely a terminal: 加油站 is a filling station.
            is_terminal = kind != term.kind and term.zh.startswith(row.cities[0].zh) and len(term.zh) <= 8
            return self._places.get((term.city, term.zh)) or (term._replace(kind=kind) if is_terminal else term)
        return term

    def _list_terms(self, file: TableFile, rows: list[RawRow]) -> None:
        for column, kind in TRANSLATED[file.table].items():
            if kind == "dish":
                cells = ",".join([row.cells[column] for row in _first_of_each(rows, column)])
                if dishes := dict.fromkeys(dishes_in(cells)):
                    self.terms[Section("", kind)] |= {Term("", kind, dish): file.path for dish in dishes}
                continue
            for row in _first_of_each(rows, column):
                if kind != "poi" or (row.cities[0].slug, row.cells[column]) not in self._places:
                    term = self._term(row, column)
                    self.terms[term.section].setdefault(term, f"{row.path}:{row.number}")
                    if kind in PLACES:
                        self._places.setdefault((term.city, term.zh), term)
                    if kind == "accommodation" and not is_blank(row.cells["hotelname_en"]):
                        self.hotel_names[term] = row.cells["hotelname_en"]

    def _learn(self, pairs: list[Pair], column: str) -> None:
        seen: dict[Hashable, list[Pair]] = defaultdict(list)
        for row, partner in pairs:
            seen[row.cities, str(row.cells.get(column)), str(partner.cells.get(column))].append((row, partner))
        for alike in seen.values():
            row, partner = alike[0]
            if is_blank(row.cells.get(column)) or is_blank(partner.cells.get(column)):
                continue
            term, english = self._term(row, column), partner.cells[column]
            if term.kind != "dish":
                self.paired[term][english] = self.paired[term].get(english, 0) + len(alike)
            elif len(dishes := dishes_in(term.zh)) == len(names := dishes_in(english)):
                self.paired |= {Term("", "dish", dish): {name: 1} for dish, name in zip(dishes, names, strict=True)}

    def _pair(self, file: TableFile, rows: list[RawRow], english_rows: list[RawRow]) -> None:
        if file.table == "poi":
            rows, english_rows = self._check_positions(file, rows, english_rows)
        for column, kind in TRANSLATED[file.table].items():
            if kind == "dish":
                continue
            for row in _first_of_each(english_rows, column):
                term = term_of(row.table, column, row.cities, row.cells[column], self._cities)
                city = row.cities[0].slug if kind in LABELS.values() else term.city
                self.english[term._replace(city=city).section].add(term.zh)
        pairs, unpaired, english_unpaired = pair_rows(rows, english_rows)
        for column in TRANSLATED[file.table]:
            self._learn(pairs, column)
        for row, partner in pairs:
            if file.table in PLACE_KINDS and not is_blank(row.cells["name"]):
                self._compare(row, partner)
        self.findings += (_unpaired(row, "Chinese", "English") for row in unpaired)
        strays = [_unpaired(row, "English", "Chinese") for row in english_unpaired]
        self.findings += strays
        self.strays += strays

    def _check_positions(
        self, file: TableFile, rows: list[RawRow], english_rows: list[RawRow]
    ) -> tuple[list[RawRow], list[RawRow]]:
        """Check the places that other tables have paired, and return the rows that are left to pair."""
        city = file.cities[0].slug
        positions = {str(row.cells["name"]): row for row in english_rows}
        left, taken = [], set()
        for row in rows:
            term = self._places.get((city, str(row.cells["name"])))
            if term is None or (term not in self.paired and (city, term.kind) in self._unnamed_tables):
                left.append(row)
            elif term in self.paired:
                name = next(iter(self.paired[term]))
                taken.add(name)
                if name not in positions or not cells_agree(row, positions[name], IDENTITY_COLUMNS["poi"]):
                    self.differing.add(term)
        taken |= self.english[Section(city, "places")]
        return left, [row for row in english_rows if str(row.cells["name"]) not in taken]

    def _compare(self, row: RawRow, partner: RawRow) -> None:
        place, (_, label_column, *_) = self._term(row, "name"), TRANSLATED[row.table]
        kept = [column for column in COLUMNS[row.table] if column not in (*TRANSLATED[row.table], "hotelname_en")]
        if not cells_agree(row, partner, kept):
            self.differing.add(place)
        if not is_blank(row.cells[label_column]):
            self.place_labels.setdefault(place, (self._term(row, label_column), partner.cells[label_column]))
        elif not is_blank(partner.cells[label_column]):
            self.differing.add(place)
