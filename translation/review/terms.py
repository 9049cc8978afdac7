"""Editing the glossary from the page, and the queries that an entry touches."""

from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from translation.glossary import Entry, Kind, Term, open_glossary, write_sheet
from translation.glossary.sheet import read_sheet
from translation.repair.edits import differences
from translation.repair.renaming import renamed
from translation.review.desk import Case, Desk
from translation.review.views import View
from tripforge.cities import find_city
from tripforge.errors import InputError
from tripforge.queries import Query

_ENTRIES_SHOWN = 30
_QUERIES_SHOWN = 8


class TermChange(msgspec.Struct):
    city: str
    kind: Kind
    zh: str
    en: str
    new_en: str


class TermDesk:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._file = desk.inputs.glossary or desk.log.file.with_name("glossary.csv")

    @cached_property
    def _entries(self) -> dict[Term, Entry]:
        glossary = open_glossary(self._desk.inputs.sandbox, self._file if self._file.exists() else None)
        return {entry.term: entry for entry in glossary.entries if entry.term.kind != "dish"}

    def find(self, search: str, uid: str) -> View:
        """The entries that match a search; with none, those of one record."""
        if "zh" not in self._desk.repairer.sandboxes.by_lang:
            return {"terms": [], "problem": "The glossary needs the Chinese sandbox. Start again with --sandbox."}
        search, case = search.strip().casefold(), self._desk.cases.get(uid)
        entries = self._entries.values()
        if search:
            found = (entry for entry in entries if search in entry.term.zh or search in entry.en.casefold())
        else:
            found = (entry for entry in entries if case and _touches(case, entry.term, entry.en))
        return {"terms": [e.term._asdict() | {"en": e.en, "origin": e.origin} for e in islice(found, _ENTRIES_SHOWN)]}

    def _touched(self, change: TermChange) -> list[Case]:
        term = Term(change.city, change.kind, change.zh)
        return [case for case in self._desk.cases.values() if _touches(case, term, change.en)]

    def preview(self, change: TermChange) -> View:
        cases = self._touched(change)
        shown = [
            {"name": case.query.uid, "pieces": list(differences(case.query.text, _renamed(case, change).text))}
            for case in cases[:_QUERIES_SHOWN]
        ]
        return {"total": len(cases), "queries": shown, "changed": change.new_en.strip() not in ("", change.en)}

    def save(self, change: TermChange) -> View:
        """Put the entry in the glossary file as a person's, and record the new name in the queries as edits."""
        entry = Entry(Term(change.city, change.kind, change.zh), change.new_en.strip(), "person")
        lines = list(read_sheet(self._file)) if self._file.exists() else []
        entries = ({line.entry.term: line.entry for line in lines} | {entry.term: entry}).values()
        with TemporaryDirectory() as folder:
            write_sheet(trial := Path(folder, self._file.name), entries)
            try:
                open_glossary(self._desk.inputs.sandbox, trial)
            except InputError as error:
                raise InputError(str(error).replace(str(trial), str(self._file))) from None
        write_sheet(self._file, entries, lines)
        self._entries[entry.term] = entry
        note = f"Glossary: {change.zh} is {entry.en!r}, not {change.en!r}."
        versions = ((case, _renamed(case, change)) for case in self._touched(change))
        decisions = [
            self._desk.decision(c, "edit", new, ["glossary"], note) for c, new in versions if new is not c.query
        ]
        self._desk.record(decisions)
        return {"uids": [decision.uid for decision in decisions]}


def _renamed(case: Case, change: TermChange) -> Query:
    return renamed(case.query, change.en, change.new_en.strip() or change.en)


def _touches(case: Case, term: Term, english: str) -> bool:
    """By the source if there is one, which tells two places of one English name apart."""
    query = case.given.source or case.query
    if term.city and getattr(find_city(query.trip.target_city), "slug", None) != term.city:
        return False
    name = term.zh if query.lang == "zh" else english
    if not query.programs:
        return name in query.text
    programs = "".join(query.programs)
    return name in programs and (f'"{name}"' in programs or f"'{name}'" in programs)
