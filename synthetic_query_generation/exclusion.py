"""The queries of earlier releases, which a run must not make again."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from catalogs.constraints import Constraint, recognise, signature
from tripforge.cities import Lang
from tripforge.errors import InputError
from tripforge.queries import Query, Trip, iter_queries


def outline(trip: Trip, constraints: Iterable[Constraint | str]) -> str:
    """A signature that leaves out names and labels, and so is the same for a query and for any translation of it."""
    blanked = (item if isinstance(item, str) else item.translated(lambda *_: "*") for item in constraints)
    return "~" + signature(trip.in_lang("zh"), blanked)


def _queries(path: Path) -> Iterator[Query]:
    built = [folder.parent for folder in sorted(path.glob("[ze][hn]/manifest.json"))]  # the output of `build`
    for source in built or sorted(path.glob("data/*/*.jsonl")) or [path]:
        for query in iter_queries(source):
            if not query.programs:
                raise InputError(f"{source} withholds its programs. Give --exclude the dataset folder behind it.")
            yield query


def excluded_signatures(paths: Iterable[Path], lang: Lang) -> set[str]:
    """The signature of each query in these releases, datasets or files; its outline if it is not there in `lang`."""
    found: set[str] = set()
    for path in paths:
        exact, foreign = {}, {}
        for query in _queries(path):
            constraints = [recognise(program) or program for program in query.programs]
            if query.lang == lang:
                exact[query.uid] = signature(query.trip, constraints)
            else:
                foreign[query.uid] = outline(query.trip, constraints)
        found.update((foreign | exact).values())
    return found
