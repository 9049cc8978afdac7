"""The names and numbers of a text that a translator must leave as they are."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from translation.glossary.entries import PLACES, GlossaryEntry
from translation.review.desk import Desk
from tripforge.queries import Query
from tripforge.requirements import terms

_NUMBER = r"(?<![\d.:])\d+(?:[.:,]\d+)*"


def numbers_in(text: str) -> set[str]:
    return set(re.findall(_NUMBER, text))


def pieces(text: str, names: Collection[str], numbers: Collection[str]) -> Iterator[tuple[str, bool]]:
    """A text in stretches, each with whether it is protected."""
    longest_first = map(re.escape, sorted(names, key=lambda name: (-len(name), name)))
    for number, piece in enumerate(re.split(f"({'|'.join([*longest_first, _NUMBER])})", text)):
        yield piece, number % 2 == 1 and (piece in names or piece in numbers)


class Names:
    """Finds the places that a text rightly names. A name that is wrong is not among them, so it can be mended."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    @cached_property
    def _places(self) -> dict[str, list[GlossaryEntry]]:
        places = defaultdict(list)
        for entry in self._desk.names.entries():
            if entry.term.kind in PLACES:
                places[entry.term.city].append(entry)
        return places

    def of(self, query: Query, source: Query) -> set[str]:
        """The programs say what is named. Where there are none, the glossary finds it in the source."""
        names = {query.trip.start_city, query.trip.target_city}
        if query.programs:
            names |= {said.text for program in query.programs for said in terms(program) if said.role == "name"}
        elif self._desk.names.is_editable and (city := self._desk.repairer.cities.find(source.trip.target_city)):
            named = (entry for entry in self._places.get(city.slug, ()) if entry.term.zh in source.text)
            names |= {entry.en if query.lang == "en" else entry.term.zh for entry in named}
        return {name for name in names if name and name in query.text}
