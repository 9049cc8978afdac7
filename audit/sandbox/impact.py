"""Which queries a fault touches: those that ask for its place or label in its city, or travel its route."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace

from audit.sandbox.database import ENGLISH_HOTEL_NAME, LABEL_COLUMNS, Database, Fault, text_of
from tripforge.cities import Cities, CityName, Lang
from tripforge.queries import Query
from tripforge.requirements import terms
from tripforge.sandbox.raw import PLACE_KINDS, RawRow

_SHOWN = 3
_SHORTEST_NAME = 3  # that is looked for in free text


def _plain(text: str) -> str:
    """A name or label without the spaces and capitals that its fault may be about."""
    return "".join(text.split()).casefold()


def _row_subjects(row: RawRow, fault: Fault, places: Database) -> Iterator[Hashable]:
    if row.table in ("trains", "flights"):
        stops = f"{text_of(row, 'From')} {text_of(row, 'To')}"
        yield "route", frozenset(row.cities or places.known_cities.named_in(stops))
        return
    city = row.cities[0]
    if row.table == "subway_stations" or (row.table == "poi" and not places.is_copy(row)):
        yield "city", city  # any plan there may pass through it
    for column in ("name", ENGLISH_HOTEL_NAME):
        yield "name", city, _plain(text_of(row, column))
    if row.table in PLACE_KINDS and fault.ref.name == LABEL_COLUMNS[row.table]:
        yield "label", city, PLACE_KINDS[row.table], _plain(row.cells[fault.ref.name])
        yield "label", city, PLACE_KINDS[row.table], _plain(fault.suggestion or "")


def _subjects(fault: Fault, databases: Mapping[Lang, Database]) -> Iterator[Hashable]:
    where, database = fault.where, databases["zh" if fault.code == "row_lost" else fault.lang]
    if isinstance(where, RawRow):
        yield from _row_subjects(where, fault, database)
        if twin := database.twin(where):
            yield from _row_subjects(twin, fault, databases["en" if database.lang == "zh" else "zh"])
    elif where and where.table == "trains":
        yield "route", frozenset(where.cities)
    elif where and fault.code != "undeclared_city":
        yield from (("city", city) for city in where.cities or database.cities)


def _asked_for(query: Query, cities: Cities, names: Mapping[CityName, set[str]]) -> Iterator[Hashable]:
    start, city = cities.find(query.trip.start_city), cities.find(query.trip.target_city)
    if city is None:
        return
    yield "city", city
    yield "route", frozenset([start, city])
    for text, role, kind in (mention for program in query.programs for mention in terms(program)):
        yield ("label", city, kind, _plain(text)) if role == "label" else ("name", city, _plain(text))
    if not query.programs:
        text = _plain(query.text)
        yield from (("name", city, name) for name in names.get(city, ()) if name in text)


def with_queries(faults: list[Fault], databases: Mapping[Lang, Database], queries: Iterable[Query]) -> list[Fault]:
    """The faults, each with the queries that it touches. A fault of the English touches only English queries."""
    concerned: dict[Hashable, set[int]] = defaultdict(set)
    names: dict[CityName, set[str]] = defaultdict(set)
    for index, fault in enumerate(faults):
        for subject in _subjects(fault, databases):
            concerned[subject].add(index)
            match subject:
                case ("name", CityName() as city, str(name)) if len(name) >= _SHORTEST_NAME:
                    names[city].add(name)
    touched = defaultdict(list)
    cities = next(iter(databases.values())).known_cities
    for query in queries:
        for index in {index for subject in _asked_for(query, cities, names) for index in concerned.get(subject, ())}:
            fault = faults[index]
            if query.lang == "en" or (fault.lang == "zh" and fault.ref.name != ENGLISH_HOTEL_NAME):
                touched[index].append(query.uid)
    return [_touching(fault, touched[index]) if index in touched else fault for index, fault in enumerate(faults)]


def _touching(fault: Fault, uids: list[str]) -> Fault:
    more = f" and {len(uids) - _SHOWN:,} more" if len(uids) > _SHOWN else ""
    return replace(fault, message=f"{fault.message} Queries: {', '.join(uids[:_SHOWN])}{more}.", queries=tuple(uids))
