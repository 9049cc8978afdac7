"""Which queries a changed sandbox row can affect."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from sandbox_export.parquet import TableRow
from tripforge.cities import Cities, Lang
from tripforge.public import is_private
from tripforge.queries import Query
from tripforge.requirements import terms
from tripforge.sandbox.layout import PLACE_TABLES

_NAMING_COLUMNS = ("name", *(table.label_column for table in PLACE_TABLES.values()))

# A place's city, or the two ends of a service. City names differ by language, so they tell that too.
_Scope = frozenset[str]


@dataclass(frozen=True)
class Touch:
    query: Query
    direct: bool  # it names a changed row or that row's label; otherwise only its destination or route changed
    reasons: tuple[str, ...]

    def as_record(self) -> dict[str, object]:
        return {"uid": self.query.uid, "lang": self.query.lang, "direct": self.direct, "reasons": self.reasons}


def _scope(lang: Lang, row: TableRow, cities: Cities) -> _Scope:
    if "city" in row:
        return frozenset([row["city"]])
    if "route_origin_city" in row:
        return frozenset([row["route_origin_city"], row["route_destination_city"]])
    airports = f"{row.get('From')} {row.get('To')}"
    return frozenset(city.in_lang(lang) for city in cities.named_in(airports))


def _named(query: Query, names: dict[str, str]) -> list[str]:
    if is_private(query.record) or not query.programs:  # a diff gets passed on, so it tells only what the text does
        return [name for name in names if name in query.text]
    mentioned = dict.fromkeys(term.text for program in query.programs for term in terms(program))
    return [name for name in mentioned if name in names]


def touched_queries(
    rows: Iterable[tuple[Lang, str, TableRow]], queries: Iterable[Query], cities: Cities
) -> list[Touch]:
    """The queries whose destination or route has one of these rows, each given with its language and table."""
    tables: dict[_Scope, dict[str, None]] = defaultdict(dict)
    names: dict[_Scope, dict[str, str]] = defaultdict(dict)  # a name or label -> its table
    for lang, table, row in rows:
        scope = _scope(lang, row, cities)
        tables[scope][table] = None
        for column in filter(row.get, _NAMING_COLUMNS):
            names[scope].setdefault(row[column], table)
    if not tables:
        return []
    touched = []
    for query in queries:
        start, target = query.trip.start_city, query.trip.target_city
        places = {frozenset([target]): f"in {target}", frozenset([start, target]): f"between {start} and {target}"}
        changed = [(scope, place) for scope, place in places.items() if scope in tables]
        named = [f"names {term!r} ({names[s][term]})" for s, _ in changed for term in _named(query, names[s])]
        if changed:
            around = [f"{', '.join(tables[scope])} changed {place}" for scope, place in changed]
            touched.append(Touch(query, bool(named), tuple(named or around)))
    return sorted(touched, key=lambda touch: not touch.direct)
