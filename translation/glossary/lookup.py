"""Looking terms up. A section of the glossary is named on first use, so a small job stays small."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from translation.glossary.entries import KINDS, LABELS, GlossaryEntry, Section, Term, TermKind
from tripforge.cities import BENCHMARK_CITIES, Cities

Entries = Mapping[str, Sequence[GlossaryEntry]]  # by Chinese name; a name may be of several kinds


class Glossary:
    """`fingerprint` changes with anything that could change an entry.

    `missing_labels` holds the `(city, label)` pairs that an existing English sandbox spells in some other way.
    """

    def __init__(
        self,
        sections: Mapping[Section, Iterable[GlossaryEntry] | Callable[[], Iterable[GlossaryEntry]]],
        fingerprint: str,
        missing_labels: frozenset[tuple[str, Term]] = frozenset(),
        cities: Cities = BENCHMARK_CITIES,
    ) -> None:
        self.cities = cities
        self.fingerprint = fingerprint
        self._sections = sections
        self._missing_labels = missing_labels
        self._named: dict[Section, dict[str, list[GlossaryEntry]]] = {}
        self._by_city: dict[str, Entries] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """Workers get finished entries, and no dishes: those occur only in the sandbox."""
        named = {section: list(self._in(section)) for section in self._sections if section.group != "dish"}
        return Glossary, (named, self.fingerprint, self._missing_labels, self.cities)

    def section(self, section: Section) -> Entries:
        if section not in self._named:
            entries = self._sections.get(section, ())
            by_name: dict[str, list[GlossaryEntry]] = {}
            for entry in entries() if callable(entries) else entries:
                by_name.setdefault(entry.term.zh, []).append(entry)
            self._named[section] = by_name
        return self._named[section]

    def _in(self, section: Section) -> Iterator[GlossaryEntry]:
        return (entry for entries in self.section(section).values() for entry in entries)

    @cached_property
    def entries(self) -> list[GlossaryEntry]:
        """Every entry: city by city and kind by kind in the sandbox's order, then labels and dishes."""
        entries = (entry for section in self._sections for entry in self._in(section))
        return sorted(entries, key=lambda entry: (entry.term.city or "~", KINDS.index(entry.term.kind)))

    def entry(self, term: Term) -> GlossaryEntry | None:
        """A term's entry; for a place, else that of the same name in another table."""
        entries = self.section(term.section).get(term.zh)
        if not entries:
            return None
        return next((entry for entry in entries if entry.term.kind == term.kind), entries[0])

    def candidates(self, city: str, text: str) -> Sequence[GlossaryEntry]:
        """The places of a city and the labels that have this Chinese name. The city is a slug or a name."""
        if city not in self._by_city:
            slug = self._slug(city)
            known = {name: list(entries) for name, entries in self.section(Section(slug, "places")).items()}
            for label in (entry for kind in LABELS.values() for entry in self._in(Section("", kind))):
                missing = (slug, label.term) in self._missing_labels
                known.setdefault(label.term.zh, []).append(label._replace(review="unpaired") if missing else label)
            self._by_city[city] = known
        return self._by_city[city].get(text, ())

    def place_names(self, city: str) -> Collection[str]:
        return self.section(Section(self._slug(city), "places")).keys()

    def meanings(self, city: str, text: str) -> dict[TermKind, str]:
        """The English of a name or label by kind, as far as the English sandbox has it."""
        return {entry.term.kind: entry.en for entry in self.candidates(city, text) if entry.review != "unpaired"}

    def terms_in(self, city: str, text: str) -> dict[str, str]:
        """The cities, places and labels that a Chinese text mentions, with their English."""
        sections = Section(self._slug(city), "places"), *(Section("", kind) for kind in LABELS.values())
        found = {name.zh: name.en for name in self.cities if name.zh in text}
        for name in (name for section in sections for name in self.section(section) if name in text):
            if len(name) > 1 and (meanings := self.meanings(city, name)):
                found.setdefault(name, next(iter(meanings.values())))
        mentioned = {}
        for name in sorted(found, key=len, reverse=True):  # 公园 inside 望山公园 is no mention of the label
            if name in text:
                mentioned[name], text = found[name], text.replace(name, "\n")
        return mentioned

    def _slug(self, city: str) -> str:
        names = self.cities.find(city)
        return names.slug if names else city
