"""Whether the evidence settles a change of a text.

A text and its programs that disagree do not show which of them is wrong. The text may be changed without a person
only if the fault is plain, or if the sandbox or the source takes the programs' side.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from audit.findings import TEXT, Finding, errors_in
from audit.text import numbers_in, squeeze, verify_text
from catalogs.catalog import Catalog
from translation.repair.edits import edited
from translation.repair.renaming import with_strings
from translation.repair.wording import generated_text
from tripforge.cities import Cities
from tripforge.queries import Query
from tripforge.requirements import terms

_CUT_CODES = frozenset({"truncated", "empty_text"})
_LOST_WITH_A_CUT = _CUT_CODES | {"dropped_requirement", "metadata_missing", "unrelated_text"}
_SPELLING_CODES = frozenset({"name_mismatch", "name_spacing", "name_split"})
_LIST_NUMBER = re.compile(r"(?<![^\s:：])\d{1,2}[.)](?=\s|\Z)")
_LAST_FIGURE = re.compile(r"\d[\d.,:]*\s*\Z")


@dataclass(frozen=True)
class Rewrite:
    """A new text for a record."""

    query: Query  # with the old text
    text: str
    mended: Sequence[Finding]  # the faults that the new text does not have
    catalog: Catalog

    @property
    def codes(self) -> set[str]:
        return {fault.code for fault in self.mended}

    @cached_property
    def lost_figures(self) -> Counter[float]:
        return _figures(self.query.text) - _figures(self.text)

    @cached_property
    def new_figures(self) -> Counter[float]:
        return _figures(self.text) - _figures(self.query.text)

    @cached_property
    def new_names(self) -> set[str]:
        """The programs' names that the new text has more often than the old."""
        return {name for name in names_in(self.query) if self.text.count(name) > self.query.text.count(name)}

    @property
    def is_plain(self) -> bool:
        """Whether nothing that the old text says is overruled."""
        codes = self.codes
        if codes and all(code.startswith("style_") for code in codes):
            return True
        if codes == {"leftover_chinese"}:
            return not self.lost_figures
        if self.text.startswith(self.query.text.rstrip()) and self.text == generated_text(self.query, self.catalog):
            return True
        if self._finishes_a_word():
            end = len(self.query.text)
            return all(fault.code in _LOST_WITH_A_CUT or (fault.span and fault.span[1] == end) for fault in self.mended)
        return bool(codes & _CUT_CODES) and codes <= _LOST_WITH_A_CUT and self._only_completes()

    @property
    def _restores_several_values(self) -> bool:
        """A last figure of 291 against 2910 may be a cut or the program's slip. It is a cut if more is missing."""
        return self.new_figures.total() + len(self.new_names) > 1

    def _finishes_a_word(self) -> bool:
        """As when "visit Far Sa" gets the rest of the name, and the budget that followed it."""
        old = self.query.text
        joint = old[-1:] + self.text[len(old) : len(old) + 1]
        return self.text.startswith(old) and joint.isalnum() and self._restores_several_values

    def _only_completes(self) -> bool:
        """Every figure stays, unless the cut went through it."""
        lost = set(_figures(self.query.text, spelled=False)) - set(_figures(self.text)) - self._trip_figures()
        if not lost:
            return True
        last = _LAST_FIGURE.search(self.query.text)
        return last is not None and lost <= set(_figures(last[0])) and self._restores_several_values

    def _trip_figures(self) -> set[float]:
        """A new opening may give these in words: "We are 1 person" becomes "I am traveling alone"."""
        return {self.query.trip.people, self.query.trip.days}


@dataclass(frozen=True)
class Evidence:
    """What is known of a record from outside it."""

    source: Query | None
    catalog: Catalog
    cities: Cities
    places: Callable[[], Collection[str]]  # the sandbox's names in the target city, in the record's language
    source_names: Callable[[], Collection[str]]  # the places of the source's programs, in the record's language
    audit: Callable[[Query], list[Finding]]

    def settles(self, rewrite: Rewrite) -> bool:
        return rewrite.is_plain or self._sandbox_settles(rewrite) or self._source_settles(rewrite)

    def _sandbox_settles(self, rewrite: Rewrite) -> bool:
        """Only spellings change, each from one that the sandbox lacks to one that it has."""
        return bool(rewrite.new_names) and rewrite.codes <= _SPELLING_CODES and self._spells_real_places(rewrite)

    def _spells_real_places(self, rewrite: Rewrite) -> bool:
        places = self.places()
        if not all(name in places for name in rewrite.new_names):
            return False
        still_named = set(map(squeeze, places_named(rewrite.text, places)))
        return all(squeeze(place) in still_named for place in places_named(rewrite.query.text, places))

    def _source_settles(self, rewrite: Rewrite) -> bool:
        """The programs are the source's, and the source's own text says what they say."""
        if self.source is None or self._source_status == "wrong":
            return False
        if any(error.ref != TEXT for error in errors_in(self.audit(rewrite.query))):
            return False
        in_source = _figures(self.source.text)
        if rewrite.lost_figures & (in_source - _figures(rewrite.text)):  # the source sides with the old text
            return False
        takes_source_figures = bool(rewrite.new_figures) and rewrite.new_figures <= in_source
        source_speaks = self._source_status == "verified" or takes_source_figures or not rewrite.query.programs
        return source_speaks and self._names_are_settled(rewrite)

    @cached_property
    def _source_status(self) -> str | None:
        return verify_text(self.source, catalog=self.catalog).status if self.source else None

    def _names_are_settled(self, rewrite: Rewrite) -> bool:
        """A source in another language shows which place is meant only through a glossary or two sandboxes."""
        unpaired = names_in(rewrite.query) - set(self.source_names())
        if not unpaired:
            return True
        only_adds = rewrite.codes <= _LOST_WITH_A_CUT and _keeps_capitalised_words(rewrite)
        if unpaired & rewrite.new_names and not only_adds and not self._spells_real_places(rewrite):
            return False
        return not self._could_be_swapped(rewrite.query, unpaired)

    def _could_be_swapped(self, query: Query, names: Iterable[str]) -> bool:
        """Whether the programs may have two places the wrong way round: "visit A, not B" for "visit B, not A"."""
        faults = len(errors_in(self.audit(query)))
        for one, other in combinations(sorted(names), 2):
            swapped = [with_strings(program, {one: other, other: one}) for program in query.programs]
            if len(errors_in(self.audit(edited(query, programs=swapped)))) < faults:
                return True
        return False


def names_in(query: Query) -> set[str]:
    """The places that a record's programs name."""
    return {term.text for program in query.programs for term in terms(program) if term.role == "name"}


def places_named(text: str, places: Collection[str]) -> list[str]:
    """The places whose names a text has, in any case. A name inside a longer one does not count."""
    text, named = text.casefold(), []
    for place in sorted((place for place in places if place and place.casefold() in text), key=len, reverse=True):
        text, times = re.subn(rf"(?<![a-z0-9]){re.escape(place.casefold())}(?![a-z0-9])", "\n", text)
        if times:
            named.append(place)
    return named


def _figures(text: str, *, spelled: bool = True) -> Counter[float]:
    """The numbers of a text, apart from those of its list. `spelled` includes those that are written as words."""
    text = _LIST_NUMBER.sub("", text)
    return Counter(numbers_in(text if spelled else " ; ".join(re.findall(r"\d(?:[\d.,:]*\d)?", text))))


def _keeps_capitalised_words(rewrite: Rewrite) -> bool:
    """A name that the old text has in place of the program's would be lost with them."""
    return all(word in rewrite.text for word in re.findall(r"(?<=[a-z] )[A-Z]\w+", rewrite.query.text))
