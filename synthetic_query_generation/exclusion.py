"""The queries of earlier releases, which a run must not make again."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from catalogs.catalog import Catalog
from catalogs.constraints import Constraint, signature
from tripforge.cities import Cities
from tripforge.dataset import dataset_folders
from tripforge.errors import InputError
from tripforge.queries import Query, Trip, iter_queries, released_files
from tripforge.sandbox import Sandbox


def outline(trip: Trip, constraints: Iterable[Constraint | str], cities: Cities) -> str:
    """A signature that leaves out names and labels, and so is the same for a query and for any translation of it."""
    blanked = (item if isinstance(item, str) else item.translated(lambda *_: "*") for item in constraints)
    return "~" + signature(trip.in_lang("zh", cities), blanked)


def _queries(path: Path) -> Iterator[Query]:
    for source in released_files(path) or dataset_folders(path):
        for query in iter_queries(source):
            if not query.programs:
                raise InputError(f"{source} withholds its programs. Give --exclude the dataset folder behind it.")
            yield query


def excluded_signatures(paths: Iterable[Path], sandbox: Sandbox, catalog: Catalog) -> set[str]:
    """The signature of each query in these releases, datasets or files; its outline if it is in the other language."""
    found: set[str] = set()
    for path in paths:
        exact, foreign = {}, {}
        for query in _queries(path):
            constraints = [catalog.recognise(program) or program for program in query.programs]
            if query.lang == sandbox.lang:
                exact[query.uid] = signature(query.trip, constraints)
            else:
                foreign[query.uid] = outline(query.trip, constraints, sandbox.known_cities)
        found.update((foreign | exact).values())
    return found
