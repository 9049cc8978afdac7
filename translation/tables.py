"""Writing `database_en`: each file of a Chinese database, with its translated cells replaced and no other change."""

from collections.abc import Collection, Iterator, MutableMapping
from pathlib import Path
from typing import Any

import msgspec

from translation.glossary import Glossary, Term
from translation.glossary.cells import TRANSLATED, dishes_in, filled_columns, is_blank, term_of
from translation.glossary.naming import entry_by_rule
from translation.names import has_chinese, tidy_name
from tripforge.cities import Cities, CityName
from tripforge.reading import read_json
from tripforge.sandbox.contents import table_files
from tripforge.sandbox.raw import COLUMNS, PLACE_KINDS, Table, TableFile, read_rows
from tripforge.writing import csv_text, json_line


def _english(glossary: Glossary, term: Term) -> str:
    if term.kind == "dish":
        dishes = (glossary.entry(term._replace(zh=dish)) for dish in dishes_in(term.zh))
        return ", ".join(dish.en for dish in dishes if dish)
    return (
        glossary.entry(term) or entry_by_rule(term, glossary.cities)
    ).en  # a metro line with no stations has no entry


def _translate_row(
    glossary: Glossary, table: Table, cities: tuple[CityName, ...], cells: MutableMapping[str, Any]
) -> MutableMapping[str, Any]:
    for column in filled_columns(table, cells):
        cells[column] = _english(glossary, term_of(table, column, cities, cells[column], glossary.cities))
    if table == "accommodations" and has_chinese(cells["hotelname_en"]):
        cells["hotelname_en"] = cells["name"]
    if table in PLACE_KINDS:  # such as 不营业 for the opening time, which is no time in either language
        cells.update({column: tidy_name(cell) for column, cell in cells.items() if has_chinese(cell)})
    return cells


def _metro_names(lines_by_city: dict[str, Any], cities: Cities) -> Iterator[tuple[dict[str, Any], Term]]:
    for slug, lines in lines_by_city.items():
        if not cities.find(slug):
            continue
        for line in lines:
            yield line, Term(slug, "metro_line", line.get("name"))
            yield from ((station, Term(slug, "metro_station", station.get("name"))) for station in line["stations"])


def _translated_file(root: Path, file: TableFile, glossary: Glossary) -> bytes:
    if file.table in PLACE_KINDS or file.table == "flights":
        rows = [_translate_row(glossary, file.table, file.cities, row.cells) for row in read_rows(root, file)]
        if file.table == "flights":
            return b"".join(map(json_line, rows))
        header = list(rows[0]) if rows else COLUMNS[file.table]
        return csv_text([header, *(list(row.values()) for row in rows)]).encode()
    document = read_json(root / file.path, allow_nan=True)
    if file.table == "subway_stations":
        for holder, term in _metro_names(document, glossary.cities):
            if not is_blank(term.zh):
                holder["name"] = _english(glossary, term)
    else:
        for cells in document:
            _translate_row(glossary, file.table, file.cities, cells)
    return msgspec.json.format(msgspec.json.encode(document), indent=4)


def english_files(root: Path, glossary: Glossary) -> Iterator[tuple[str, bytes]]:
    """Every table of the English database with its relative path."""
    return ((file.path, _translated_file(root, file, glossary)) for file in table_files(root))


def english_files_naming(root: Path, glossary: Glossary, terms: Collection[Term]) -> Iterator[tuple[str, bytes]]:
    """Only the tables that hold one of these terms."""
    for file in table_files(root):
        slugs = ["", *(city.slug for city in file.cities or glossary.cities)]
        sections = {Term(slug, kind, "").section for kind in TRANSLATED[file.table].values() for slug in slugs}
        names = {term.zh for term in terms if term.section in sections}
        cells = (row.cells.get(column) for row in read_rows(root, file) for column in TRANSLATED[file.table])
        if names and any(cell in names for cell in cells):
            yield file.path, _translated_file(root, file, glossary)
