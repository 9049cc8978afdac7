"""What the English sandbox calls the places and labels of the Chinese one."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from functools import lru_cache

from tripforge.sandbox import City, Place
from tripforge.sandbox.layout import PLACE_TABLES
from tripforge.sandbox.raw import PLACE_IDENTITY, comparable_cell


def _identity(place: Place) -> Hashable:
    return tuple(comparable_cell(place.cells.get(column, "")) for column in PLACE_IDENTITY)


@lru_cache(maxsize=16)
def english_twins(chinese: City, english: City) -> Mapping[str, list[str]]:
    """The English of each name and label, from the rows that have the same id and position in both."""
    twins: dict[str, dict[str, None]] = defaultdict(dict)
    for kind in PLACE_TABLES:
        partners = {_identity(place): place for place in english.rows(kind)}
        for place in chinese.rows(kind):
            if partner := partners.get(_identity(place)):
                twins[place.name][partner.name] = twins[place.label][partner.label] = None
    return {text: list(spellings) for text, spellings in twins.items()}
