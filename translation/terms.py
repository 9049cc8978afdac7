"""The English of the names and labels in one trip's programs, text and plans."""

from collections.abc import Iterable, Sequence

from catalogs.labels import english_labels
from translation.glossary import Glossary, GlossaryEntry, Term
from translation.glossary.entries import LABELS, PLACES, TERMINALS, Section
from translation.names import english_by_rule, has_chinese
from tripforge.sandbox import PlaceKind
from tripforge.sandbox.layout import METRO_SUFFIX


class UnknownTerms(LookupError):
    """Names or labels that have no English in the sandbox."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.terms = tuple(dict.fromkeys(terms))
        super().__init__(", ".join(map(repr, self.terms)))


class TripTerms:
    """The glossary as a trip sees it: its destination's places, the labels, and its home's stations.

    With `stand_ins`, a program's string that the sandbox lacks gets a name that the English sandbox lacks too.
    """

    def __init__(self, glossary: Glossary, target_city: str, start_city: str = "", *, stand_ins: bool = False) -> None:
        self.glossary = glossary
        self.city = target_city
        self.stand_ins = stand_ins
        self._home = start_city

    def city_name(self, text: str) -> str | None:
        """The English of a city's Chinese name."""
        city = self.glossary.cities.find(text)
        return city.en if city and city.zh == text else None

    def find(self, text: str, cities: Sequence[str] = ()) -> Sequence[GlossaryEntry]:
        """What a text can mean: at the destination, else as a station at home or a place in one of `cities`."""
        found = self.glossary.candidates(self.city, text)
        if not found and has_chinese(text):
            found = [entry for entry in self.glossary.candidates(self._home, text) if entry.term.kind in TERMINALS]
            found = found or [entry for city in cities for entry in self.glossary.candidates(city, text)]
        return found or self._metro_stop(text) or self._official_label(text)

    def _official_label(self, text: str) -> list[GlossaryEntry]:
        """A label that no place has, as 湘菜 in a ban on spicy food. Its English must not be another label's."""
        entries = []
        for place_kind, label_kind in LABELS.items():
            official = english_labels(place_kind)
            if english := official.get(text):
                in_use = self.glossary.section(Section("", label_kind))
                others = (
                    entry.en for zh, meanings in in_use.items() if official.get(zh) != english for entry in meanings
                )
                if english not in others:
                    entries.append(GlossaryEntry(Term("", label_kind, text), english, "catalog"))
        return entries

    def _metro_stop(self, text: str) -> list[GlossaryEntry]:
        if not text.endswith(METRO_SUFFIX["zh"]) or not (city := self.glossary.cities.find(self.city)):
            return []
        entry = self.glossary.entry(Term(city.slug, "metro_station", text.removesuffix(METRO_SUFFIX["zh"])))
        return [entry._replace(en=entry.en + METRO_SUFFIX["en"])] if entry else []

    def pick(
        self, text: str, role: str | None, kind: PlaceKind | None, cities: Sequence[str] = ()
    ) -> GlossaryEntry | None:
        """The meaning that fits a role (`name` or `label`) and a table best; None if the English sandbox lacks it."""
        found = self.find(text, cities)
        if len(found) > 1:
            wanted = LABELS[kind] if kind and role == "label" else kind
            found = sorted(found, key=lambda e: (e.term.kind != wanted, (e.term.kind in PLACES) == (role == "label")))
        return found[0] if found and found[0].review != "unpaired" else None

    def english(self, kind: PlaceKind, role: str, text: str) -> str:
        """A name or label whose table is known."""
        if entry := self.pick(text, role, kind):
            return entry.en
        if has_chinese(text) or self.find(text):
            raise UnknownTerms([text])
        return text

    def in_plan(self, text: str) -> str:
        """A city or place as a plan has it. One that the sandbox lacks gets a stand-in, so it is wrong in both."""
        entry = self.pick(text, "name", None)
        return entry.en if entry else self.city_name(text) or self.stand_in(text)

    def stand_in(self, text: str) -> str:
        """English for something that the sandbox lacks, which is not the name of anything that it has."""
        if not has_chinese(text):
            return text
        name = text.removesuffix(METRO_SUFFIX["zh"])
        elsewhere = self.find(
            text, [city.slug for city in self.glossary.cities]
        )  # a plan may say that it is for another city
        english = english_by_rule(name, "poi").english + (METRO_SUFFIX["en"] if name != text else "")
        english = elsewhere[0].en if elsewhere else english
        slugs = [city.slug for city in map(self.glossary.cities.find, (self.city, self._home)) if city]
        taken = (
            entry.en + (METRO_SUFFIX["en"] if group == "metro_station" else "")
            for slug in slugs
            for group in ("places", "metro_station")
            for entries in self.glossary.section(Section(slug, group)).values()
            for entry in entries
        )
        return f"{english} (unlisted)" if english in taken else english
