"""Making a glossary from a sandbox, earlier glossary files and the name rules."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from pathlib import Path
from typing import cast

from audit.findings import Code, Finding
from catalogs.labels import english_labels, legacy_labels
from translation.glossary.edits import latest_edits, name_taken, resolve_edits
from translation.glossary.entries import KINDS, LABELS, GlossaryEntry, Review, Section, Term, TermKind, name_key
from translation.glossary.lookup import Glossary
from translation.glossary.naming import as_stored, entries_by_rule, entry_by_rule, names_must_differ, settle
from translation.glossary.sheet import GLOSSARY_FILE, SheetLine, is_glossary, read_sheet
from translation.glossary.survey import Survey
from translation.names import has_chinese, tidy_name
from translation.names.lexicon import group
from tripforge.errors import InputError
from tripforge.hashing import digest
from tripforge.sandbox import Sandbox, locate_databases
from tripforge.sandbox.contents import lacking_files
from tripforge.sandbox.layout import DERIVED_STAMP_FILE
from tripforge.sandbox.locate import SandboxSource
from tripforge.version import VERSION

SHARED_NAME = Code("shared_english_name", "warning", "Two places of a city have, or would have had, one English name.")
RIVAL_NAMES = Code("rival_english_names", "warning", "The English sandbox renders one name or label in several ways.")
ROWS_DIFFER = Code("paired_rows_differ", "warning", "A place has another price, label or position in English.")

_PLACE_KIND_OF = {label: kind for kind, label in LABELS.items()}
_IRREPLACEABLE = ("paired", "learned", "model")


def _as_written(term: Term) -> Term:
    """A glossary file does not keep the spaces around a name."""
    return term._replace(zh=term.zh.strip())


def _without_marks(entry: GlossaryEntry) -> GlossaryEntry:
    """What a row says of one English sandbox does not carry over to the next."""
    return entry if entry.review in ("", "disputed", "renamed") else entry._replace(review="")


class GlossaryMaker:
    """A sandbox's terms and what is known of their English. Of `files`, a later one has the last word."""

    def __init__(self, sandbox: SandboxSource = None, files: Sequence[Path | str] = ()) -> None:
        self.databases = databases = locate_databases(sandbox, partial=True)
        if "zh" not in databases:
            raise InputError(f"{databases['en']} is English. Give --sandbox a folder that has the Chinese database/.")
        self.chinese = Sandbox(databases["zh"], "zh")
        self.english = Sandbox(databases["en"], "en") if "en" in databases else None
        self.cities = self.chinese.known_cities
        self._survey = Survey(databases["zh"], databases.get("en"))
        self.sheets = {
            Path(file).resolve(): list(read_sheet(Path(file), self.cities, self._terms_anywhere)) for file in files
        }
        self.lines = [line for lines in self.sheets.values() for line in lines]
        stored = [line.entry for line in self.lines if line.entry.origin != "person"]
        self._kept = {entry.term: _without_marks(entry) for entry in stored if entry.origin in _IRREPLACEABLE}
        self._stored = {entry.term: entry for entry in stored}
        self._is_derived = "en" in databases and (databases["en"].resolve().parent / DERIVED_STAMP_FILE).is_file()
        self._made: dict[Term, GlossaryEntry] = {}
        self._remakes = False
        self._rule_entries: dict[Section, dict[Term, GlossaryEntry]] = {}
        self._take_edits(list(self.sheets.values()))

    def check(self, lines: Sequence[SheetLine]) -> None:
        """Raise `InputError` if a glossary file with these lines would be refused."""
        copy(self)._take_edits([lines])

    def _take_edits(self, sheets: Sequence[Sequence[SheetLine]]) -> None:
        self._edits: dict[Term, GlossaryEntry] = {}
        for section, lines in latest_edits(sheets).items():
            machine_entries = partial(self._new_entries, section)
            self._edits |= resolve_edits(lines, self._survey.terms.get(section, ()), machine_entries, self.cities)
            if section.group in _PLACE_KIND_OF:
                self._refuse_merged_labels(section, lines)

    def _refuse_merged_labels(self, section: Section, lines: Mapping[str, SheetLine]) -> None:
        """A place whose name a person takes is renamed. An official label cannot be, and would merge with theirs."""
        official = english_labels(_PLACE_KIND_OF[cast(TermKind, section.group)])
        terms = self._survey.terms.get(section, ())
        owners = {name_key(known.en): term for term in terms if term not in self._edits and (known := self.known(term))}
        for edit in (self._edits[term] for term in terms if term in self._edits):
            owner = owners.get(name_key(edit.en))
            if owner and edit.en not in (official.get(edit.term.zh), self._paired(edit.term)):
                raise name_taken(lines, edit.en, owner, edit.term)

    def has_term(self, term: Term) -> bool:
        return term in self._survey.terms.get(term.section, ())

    def where(self, term: Term) -> str:
        """The file and row where a term first is."""
        return self._survey.terms[term.section][term]

    def terms_called(self, city: str, name: str, kinds: Iterable[TermKind]) -> list[Term]:
        return [term for kind in kinds if self.has_term(term := Term(city, kind, name))]

    def _terms_anywhere(self, name: str) -> list[Term]:
        cities = ["", *(city.slug for city in self.cities)]
        return [term for city in cities for term in self.terms_called(city, name, KINDS)]

    def is_made(self, entry: GlossaryEntry) -> bool:
        """Whether the name is only that of an English sandbox that tripforge derived."""
        return self._is_derived and entry.origin in ("paired", "rule")

    def trace_origins(self) -> None:
        """Give the names of a derived English sandbox the origin and confidence that the glossary beside it has."""
        file = self.databases["en"].resolve().with_name(GLOSSARY_FILE) if self._is_derived else None
        if file and is_glossary(file):
            self._made = {line.entry.term: line.entry for line in read_sheet(file, self.cities) if not line.edited}

    def forget_rule_names(self) -> None:
        """Have today's rules make the names that earlier rules made."""
        self._stored = {}
        self._remakes = True

    def unnamed(self) -> list[Term]:
        """The terms that only the rules would name."""
        known = ((term, self.known(term)) for terms in self._survey.terms.values() for term in terms)
        return [term for term, entry in known if entry is None or entry.origin == "rule"]

    def learn(self, entries: Iterable[GlossaryEntry]) -> None:
        self._kept |= {entry.term: entry for entry in entries}

    @cached_property
    def needs_new_sandbox(self) -> bool:
        """Whether there is no English sandbox with every table, or a person has given a name that it does not use."""
        if self.english is None or lacking_files(self.english.root, self.chinese.root):
            return True
        edits = filter(None, map(self._overriding, [*self._edits, *self._kept]))
        return any(self._changes_english(edit) for edit in edits if edit.term.kind != "dish")

    def _changes_english(self, edit: GlossaryEntry) -> bool:
        paired = self._paired(edit.term)
        return edit.en != paired if paired else edit.en not in self._survey.english[edit.term.section]

    def for_new_sandbox(self) -> Glossary:
        """The names to write into an English sandbox: tidy, unique and free of Chinese."""
        sections = {section: partial(self._new_entries, section) for section in self._survey.terms}
        return Glossary(sections, self._fingerprint("new"), cities=self.cities)

    def for_queries(self) -> Glossary:
        """The English sandbox's own names, faults included; without one, those that a new one would have."""
        if self.english is None:
            return self.for_new_sandbox()
        sections = {section: partial(self._official_entries, section) for section in self._survey.terms}
        return Glossary(sections, self._fingerprint("official"), self._missing_labels, self.cities)

    def findings(self, glossary: Glossary) -> list[Finding]:
        """Rows that do not pair, terms with several English forms, and names that collide."""
        found = list(self._survey.findings)
        for term, english, origin, review, _ in glossary.entries:
            where = self.where(term)
            spellings = self._survey.paired.get(term, ()) if term.kind != "dish" else ()
            if len(spellings) > 1 or (spellings and term.kind in _PLACE_KIND_OF and english not in spellings):
                rivals = ", ".join(repr(spelling) for spelling in spellings if spelling != english)
                found.append(RIVAL_NAMES.at(where, term.kind, f"The {term} is {english!r}, but also {rivals}."))
            if review == "ambiguous":
                found.append(SHARED_NAME.at(where, "name", f"{english!r} names the {term} and another place too."))
            elif review == "renamed":
                message = f"The {term} is named {english!r} to keep it distinct."
                found.append(SHARED_NAME.at(where, "name", message, severity="note" if origin == "rule" else None))
            elif review == "differs":
                found.append(ROWS_DIFFER.at(where, "name", f"The {term} and {english!r} do not have the same cells."))
        return found

    def _fingerprint(self, purpose: str) -> str:
        english = self.english.fingerprint if self.english else None
        outdated = [
            (entry.term, entry.en)
            for entry in self._stored.values()
            if entry.origin == "rule" and as_stored(self._by_rule(entry.term), entry).review == "outdated"
        ]
        given = [sorted(entry[:3] for entry in entries.values()) for entries in (self._kept, self._edits)]
        return digest(VERSION, purpose, self.chinese.fingerprint, english, given, sorted(outdated))

    def _paired(self, term: Term) -> str | None:
        """The English sandbox's name: of a place the first, which is the row that counts; of a label the commonest."""
        spellings = self._survey.paired.get(term)
        if not spellings:
            return None
        if term.kind not in _PLACE_KIND_OF:
            return next(iter(spellings))
        commonest = max(spellings, key=spellings.__getitem__)
        official = english_labels(_PLACE_KIND_OF[term.kind]).get(term.zh)
        return official if official in spellings else legacy_labels(_PLACE_KIND_OF[term.kind]).get(commonest, commonest)

    def _overriding(self, term: Term) -> GlossaryEntry | None:
        """The entry that outranks the English sandbox: a person's, or a learned one if that sandbox is only derived."""
        if term in self._edits:
            return self._edits[term]
        kept = self._kept.get(_as_written(term)) if self._is_derived else None
        return kept._replace(term=term) if kept and kept.origin == "learned" and self.has_term(term) else None

    def _traced(self, term: Term, english: str) -> GlossaryEntry:
        made = self._made.get(_as_written(term)) if self._made else None
        if made is None or made.en != english:
            return GlossaryEntry(term, english, "paired")
        if made.origin != "rule":
            return made._replace(term=term)
        if (kept := self._kept.get(made.term)) and kept.origin == "model":
            return kept._replace(term=term)
        return as_stored(self._by_rule(term), None if self._remakes else made)

    def known(self, term: Term) -> GlossaryEntry | None:
        """A term's entry from anywhere but today's rules."""
        if overriding := self._overriding(term):
            return overriding
        if paired := self._paired(term):
            return self._traced(term, tidy_name(paired))
        if kept := self._kept.get(_as_written(term) if self._kept else term):
            return kept._replace(term=term, en=tidy_name(kept.en))
        if term in self._survey.hotel_names:
            return GlossaryEntry(term, tidy_name(self._survey.hotel_names[term]), "catalog")
        catalog = english_labels(_PLACE_KIND_OF[term.kind]) if term.kind in _PLACE_KIND_OF else group(term.kind)
        return GlossaryEntry(term, catalog[term.zh], "catalog") if term.kind != "dish" and term.zh in catalog else None

    def _by_rule(self, term: Term) -> GlossaryEntry:
        """What has no name in the data is named a section at a time."""
        section, survey = term.section, self._survey
        if section not in self._rule_entries:
            unnamed = [other for other in survey.terms.get(section, ()) if other not in survey.hotel_names]
            if not self._is_derived:
                unnamed = [other for other in unnamed if other not in survey.paired]
            self._rule_entries[section] = entries_by_rule(unnamed, self.cities)
        return self._rule_entries[section].get(term) or entry_by_rule(term, self.cities)

    def _proposed(self, term: Term) -> GlossaryEntry:
        known, stored = self.known(term), self._stored.get(_as_written(term)) if self._stored else None
        if known and stored and known.origin == stored.origin == "catalog":
            is_partly_by_rule = has_chinese(self._survey.hotel_names.get(term, ""))
            return known._replace(en=stored.en) if is_partly_by_rule else as_stored(known, stored)
        return known or as_stored(self._by_rule(term), stored)

    def _new_entries(self, section: Section) -> list[GlossaryEntry]:
        return settle(section, map(self._proposed, self._survey.terms[section]), self.cities, self._stored)

    def _official_entries(self, section: Section) -> Iterator[GlossaryEntry]:
        entries = [self._official(term) for term in self._survey.terms[section]]
        present = {(entry.en, entry.term.zh) for entry in entries if entry.review != "unpaired"}
        owners = Counter(english for english, _ in present)
        for entry in entries:
            if not entry.review and section.city and names_must_differ(section) and owners[entry.en] > 1:
                yield entry._replace(review="ambiguous")
            elif not entry.review and self._differs(entry.term):
                yield entry._replace(review="differs")
            else:
                yield entry

    def _official(self, term: Term) -> GlossaryEntry:
        if edit := self._overriding(term):
            absent = term.city and edit.en not in self._survey.english[term.section]
            review: Review = "unpaired" if absent else edit.review
            return edit._replace(review=review)
        if paired := self._paired(term):
            traced = self._traced(term, paired)
            return traced if traced.en == paired else GlossaryEntry(term, paired, "paired")
        return self._proposed(term)._replace(review="unpaired")

    def _differs(self, place: Term) -> bool:
        label, english = self._survey.place_labels.get(place, (None, None))
        return place in self._survey.differing or bool(label and self._official(label).en != english)

    @cached_property
    def _missing_labels(self) -> frozenset[tuple[str, Term]]:
        used = {(place.city, label) for place, (label, _) in self._survey.place_labels.items()}
        english = self._survey.english
        return frozenset(
            (city, label) for city, label in used if self._official(label).en not in english[Section(city, label.kind)]
        )


def open_glossary(sandbox: SandboxSource = None, glossary_file: Path | str | None = None) -> Glossary:
    """The glossary for translating queries against a sandbox, with the entries of an edited glossary file."""
    return GlossaryMaker(sandbox, [glossary_file] if glossary_file else []).for_queries()
