"""The order in which a translator should read names: by their doubt, and by how many queries use them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from translation.glossary.entries import LABELS, PLACES, GlossaryEntry, Term
from tripforge.cities import Cities
from tripforge.dsl import lift_literals
from tripforge.queries import Query

_IN_QUERIES = (*PLACES, *LABELS.values())


def _names_in(query: Query, names: Mapping[str, object]) -> set[str]:
    """A program's strings are exact. Only a query with no programs is searched by its text."""
    if not query.programs:
        return {name for name in names if len(name) > 1 and name in query.text}
    literals = (value for lifted in map(lift_literals, query.programs) if lifted for value in lifted.literals)
    return {value for value in literals if isinstance(value, str) and value in names}


def count_uses(entries: Iterable[GlossaryEntry], queries: Iterable[Query], cities: Cities) -> Counter[Term]:
    """How many queries name each place or label, in either language. A uid counts once."""
    by_city: dict[str, dict[str, list[Term]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        if entry.term.kind in _IN_QUERIES:
            for name in (entry.term.zh, entry.en):
                by_city[entry.term.city][name].append(entry.term)
    uses: set[tuple[str, Term]] = set()
    for query in queries:
        city = cities.find(query.trip.target_city)
        for names in (by_city[city.slug] if city else {}, by_city[""]):
            uses.update((query.uid, term) for name in _names_in(query, names) for term in names[name])
    return Counter(term for _, term in uses)


def review_order(entries: Iterable[GlossaryEntry], uses: Mapping[Term, int]) -> list[GlossaryEntry]:
    """The likeliest harm first: a name's doubt, counted once for the sandbox and once for each query that uses it.

    Stops, lines and dishes, which no query names, come after the rest.
    """

    def rank(entry: GlossaryEntry) -> tuple[bool, bool, int, int]:
        used, kind = uses.get(entry.term, 0), entry.term.kind
        return kind == "dish", kind not in _IN_QUERIES, (entry.confidence - 100) * (1 + used), -used

    return sorted(entries, key=rank)
