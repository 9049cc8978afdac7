"""Editing the glossary from the page, and the queries that an entry touches."""

from collections import defaultdict
from itertools import islice

import msgspec

from translation.glossary import GlossaryEntry, GlossaryMaker, Term, TermKind, write_sheet
from translation.glossary.sheet import SheetLine, is_glossary, read_sheet, require_csv_name
from translation.repair.edits import differences
from translation.repair.renaming import renamed
from translation.review.desk import Desk, UnderReview
from translation.review.views import View
from tripforge.errors import InputError
from tripforge.queries import Query

_ENTRIES_SHOWN = 30
_QUERIES_SHOWN = 8


class TermChange(msgspec.Struct):
    city: str
    kind: TermKind
    zh: str
    en: str
    new_en: str


class TermDesk:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._file = desk.inputs.glossary or desk.log.file.with_name("glossary.csv")
        require_csv_name(self._file)
        self._replaced: list[
            tuple[Term, GlossaryEntry, GlossaryEntry | None]
        ] = []  # by each save: the entry shown, and the file's
        self._entries: dict[Term, GlossaryEntry] = {}
        self._maker = None
        if "zh" in desk.repairer.sandboxes.by_lang:  # now, so that the page never waits for the sandbox to be named
            self._maker = GlossaryMaker(desk.inputs.sandbox, [self._file] if is_glossary(self._file) else [])
            self._entries = {e.term: e for e in self._maker.for_queries().entries if e.term.kind != "dish"}
        self._uids_by_city: dict[str, list[str]] = defaultdict(list)
        for uid, case in desk.cases.items():
            self._uids_by_city[self._city_of(case)].append(uid)

    def _city_of(self, case: UnderReview) -> str:
        city = self._desk.repairer.cities.find((case.given.source or case.query).trip.target_city)
        return city.slug if city else ""

    def find(self, search: str, uid: str) -> View:
        """The entries that match a search; with none, those of one record."""
        if not self._maker:
            return {"terms": [], "problem": "The glossary needs the Chinese sandbox. Start again with --sandbox."}
        search, case = search.strip().casefold(), self._desk.cases.get(uid)
        entries = self._entries.values()
        if search:
            found = (entry for entry in entries if search in entry.term.zh or search in entry.en.casefold())
        else:
            cities = ("", case and self._city_of(case))
            found = (e for e in entries if e.term.city in cities and case and _touches(case, e.term.zh, e.en))
        return {"terms": [e.term._asdict() | {"en": e.en, "origin": e.origin} for e in islice(found, _ENTRIES_SHOWN)]}

    def _touched(self, change: TermChange) -> list[UnderReview]:
        cases = self._desk.cases
        uids = self._uids_by_city[change.city] if change.city else cases
        return [cases[uid] for uid in uids if _touches(cases[uid], change.zh, change.en)]

    def preview(self, change: TermChange) -> View:
        cases = self._touched(change)
        shown = [
            {"name": case.query.uid, "pieces": list(differences(case.query.text, _renamed(case, change).text))}
            for case in cases[:_QUERIES_SHOWN]
        ]
        return {"total": len(cases), "queries": shown, "changed": change.new_en.strip() not in ("", change.en)}

    def save(self, change: TermChange) -> View:
        """Put the entry in the glossary file as a person's, and record the new name in the queries as edits."""
        entry = GlossaryEntry(Term(change.city, change.kind, change.zh), change.new_en.strip(), "person")
        if not (shown := self._entries.get(entry.term)):
            raise InputError(f"The sandbox has no {entry.term}.")
        self._replaced.append((entry.term, shown, self._put(entry.term, entry)))
        self._entries[entry.term] = entry
        note = f"Glossary: {change.zh} is {entry.en!r}, not {change.en!r}."
        versions = ((case, _renamed(case, change)) for case in self._touched(change))
        decisions = [
            self._desk.decision(c, "edit", new, ["glossary"], note) for c, new in versions if new is not c.query
        ]
        self._desk.record(decisions)
        return {"uids": [decision.uid for decision in decisions], "save": len(self._replaced) - 1}

    def undo(self, save: int) -> None:
        """Put back the entry that a save replaced."""
        if save not in range(len(self._replaced)):
            raise InputError("That entry was saved before the server was started again. Edit it in the glossary.")
        term, shown, written = self._replaced[save]
        self._put(term, written)
        self._entries[term] = shown

    def _put(self, term: Term, entry: GlossaryEntry | None) -> GlossaryEntry | None:
        """Write a term's row, or delete it, and give the one that the file had."""
        earlier = list(read_sheet(self._file, self._desk.repairer.cities)) if is_glossary(self._file) else []
        lines = {line.entry.term: line for line in earlier}
        replaced = lines.get(term)
        if entry:
            lines[term] = SheetLine(entry, str(self._file), True, {})
        elif replaced:
            del lines[term]
        if self._maker:
            self._maker.check(list(lines.values()))
        write_sheet(self._file, (line.entry for line in lines.values()), earlier)
        return replaced.entry if replaced else None


def _renamed(case: UnderReview, change: TermChange) -> Query:
    return renamed(case.query, change.en, change.new_en.strip() or change.en)


def _touches(case: UnderReview, chinese: str, english: str) -> bool:
    """By the source if there is one, which tells two places of one English name apart."""
    query = case.given.source or case.query
    name = chinese if query.lang == "zh" else english
    if not query.programs:
        return name in query.text
    programs = "".join(query.programs)
    return name in programs and (f'"{name}"' in programs or f"'{name}'" in programs)
