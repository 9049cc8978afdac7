"""Which cells of a database are translated, and as which terms."""

from collections.abc import Iterator, Mapping

from translation.glossary.entries import CITYLESS, Term, TermKind
from tripforge.cities import Cities, CityName
from tripforge.sandbox.raw import Table
from tripforge.sandbox.rows import MISSING_CELLS

TRANSLATED: Mapping[Table, Mapping[str, TermKind]] = {
    "attractions": {"name": "attraction", "type": "attraction_type"},
    "restaurants": {"name": "restaurant", "cuisine": "cuisine", "recommendedfood": "dish"},
    "accommodations": {"name": "accommodation", "featurehoteltype": "hotel_feature"},
    "trains": {"TrainType": "train_type", "From": "railway_station", "To": "railway_station"},
    "flights": {"From": "airport", "To": "airport"},
    "poi": {"name": "poi"},
    "subway_stations": {"line_name": "metro_line", "station_name": "metro_station"},
}


def is_blank(cell: object) -> bool:
    return not isinstance(cell, str) or cell in MISSING_CELLS or cell.isspace()


def dishes_in(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, cell.split(","))))


def term_of(table: Table, column: str, cities: tuple[CityName, ...], cell: str, known: Cities) -> Term:
    """The term in a cell. A timetable row's stations belong to the cities at its two ends."""
    kind = TRANSLATED[table][column]
    if table == "flights":
        cities = tuple(known.named_in(cell)[:1])
    if kind in CITYLESS or not cities:
        return Term("", kind, cell)
    return Term(cities[-1 if column == "To" else 0].slug, kind, cell)


def filled_columns(table: Table, cells: Mapping[str, object]) -> Iterator[str]:
    return (column for column in TRANSLATED[table] if not is_blank(cells.get(column)))
