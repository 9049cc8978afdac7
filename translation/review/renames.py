"""The English names as the decisions have left them, and how records, plans and the sandbox follow."""

import shutil
import weakref
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from tempfile import mkdtemp

from translation.glossary import Glossary, GlossaryMaker
from translation.glossary.entries import PLACES, TERMINALS, GlossaryEntry, Origin, Section, Term, name_key
from translation.glossary.naming import names_must_differ
from translation.glossary.sheet import GLOSSARY_FILE, SheetLine, is_glossary, read_sheet, require_csv_name, write_sheet
from translation.repair.inputs import Inputs
from translation.repair.renaming import goal_place, strings_in, with_glossary_name
from translation.repair.repairer import Repairer
from translation.repair.splits import copy_sandbox
from translation.review.conflicts import Conflict
from translation.review.decisions import Decision, Rename
from translation.tables import english_files_naming
from tripforge.errors import InputError, did_you_mean
from tripforge.queries import Query, Trip
from tripforge.sandbox.layout import METRO_SUFFIX

NEEDS_CHINESE = "The glossary needs the Chinese sandbox. Start again with --sandbox."
Named = tuple[Section, str]  # a place is one, whichever tables list it


def named(term: Term) -> Named:
    return term.section, term.zh


class Renames:
    """The log says what each name is. The glossary file is kept in step with it, for later translations."""

    def __init__(self, inputs: Inputs, file: Path) -> None:
        self._inputs, self.file = inputs, file
        self._steps: list[tuple[int, Decision, Rename]] = []  # with their places in the log; an undo renames back
        self._latest: dict[Named, Rename] = {}
        self._standing: dict[Named, list[Decision]] = {}
        self._answers: dict[tuple[int, str, str], list[Rename]] = {}  # of `_since`
        self._repairer: Repairer | None = None

    def take(self, position: int, decision: Decision, rename: Rename) -> None:
        self._steps.append((position, decision, rename))
        self._latest[named(rename.term)] = rename
        standing = self._standing.setdefault(named(rename.term), [])
        if decision.undoes:
            standing[:] = [made for made in standing if made.id != decision.undoes]
        else:
            standing.append(decision)
        self._answers.clear()
        self._repairer = None

    def standing(self, term: Term) -> Sequence[Decision]:
        return self._standing.get(named(term), ())

    @property
    def changed(self) -> list[GlossaryEntry]:
        """The entries that a standing decision has changed."""
        renames = (self._latest[name] for name, decisions in self._standing.items() if decisions)
        return [GlossaryEntry(rename.term, rename.new, "person") for rename in renames]

    # How records and plans follow

    def _since(self, position: int, trip: Trip) -> list[Rename]:
        """The renames after a place in the log that bear on a trip, without those that were made and undone since."""
        first = bisect_right(self._steps, position, key=itemgetter(0))
        asked = first, trip.start_city, trip.target_city
        if asked not in self._answers:
            steps = [(decision, rename) for _, decision, rename in self._steps[first:]]
            undone = {(made.undoes, made.subject) for made, _ in steps} & {made.key for made, _ in steps}
            lasting = (rename for made, rename in steps if (made.undoes or made.id, made.subject) not in undone)
            self._answers[asked] = [rename for rename in lasting if self.bears_on(rename.term, trip)]
        return self._answers[asked]

    def bears_on(self, term: Term, trip: Trip) -> bool:
        cities = [trip.target_city, trip.start_city] if term.kind in TERMINALS else [trip.target_city]
        slugs = [city.slug for city in map(self._inputs.repairer.cities.find, cities) if city]
        return term.city in ("", *slugs) and trip.lang == "en"

    def followed(self, query: Query, source: Query | None, since: int = 0) -> Query:
        """A record as it was at a place in the log, with the names that were given after it."""
        for rename in self._since(since, query.trip):
            query = self.with_name(query, source, rename)
        return query

    def with_name(self, query: Query, source: Query | None, rename: Rename) -> Query:
        if not mentions(query, rename.old) or (rename.is_shared and source and not mentions(source, rename.term.zh)):
            return query
        return with_glossary_name(query, rename.old, rename.new, self._inputs.repairer.catalog)

    def in_plans(self, trip: Trip) -> dict[str, str]:
        """The new name of each place that a trip's stored plans may have."""
        by_term: dict[Named, tuple[str, str]] = {}
        for rename in self._since(0, trip):
            if rename.term.kind in (*PLACES, "metro_station"):
                suffix = "" if rename.term.kind in PLACES else METRO_SUFFIX["en"]
                first, _ = by_term.get(named(rename.term), (rename.old + suffix, ""))
                by_term[named(rename.term)] = first, rename.new + suffix
        return dict(by_term.values())

    # The glossary and the sandbox

    @property
    def is_editable(self) -> bool:
        return "zh" in self._inputs.repairer.sandboxes.by_lang

    @cached_property
    def _maker(self) -> GlossaryMaker:
        """The records have the English sandbox's names. Without one, they have the file's."""
        if not self.is_editable:
            raise InputError(NEEDS_CHINESE)
        require_csv_name(self.file)
        has_english = "en" in self._inputs.repairer.sandboxes.by_lang
        return GlossaryMaker(self._inputs.sandbox, [self.file] if is_glossary(self.file) and not has_english else [])

    @cached_property
    def _given(self) -> Glossary:
        self._maker.trace_origins()
        return self._maker.for_queries()

    def _now(self, entry: GlossaryEntry) -> GlossaryEntry:
        rename = self._latest.get(named(entry.term))
        return GlossaryEntry(entry.term, rename.new, "person") if rename and rename.new != entry.en else entry

    def entries(self) -> list[GlossaryEntry]:
        return list(map(self._now, self._given.entries))

    def entry(self, term: Term) -> GlossaryEntry:
        if entry := self._given.entry(term):
            return self._now(entry)
        raise InputError(f"The sandbox has no {term}.{did_you_mean(term.zh, self._given.section(term.section))}")

    def term_called(self, chinese: str, trip: Trip) -> Term | None:
        return next((entry.term for entry in self._given.candidates(trip.target_city, chinese)), None)

    @property
    def repairer(self) -> Repairer:
        """Audits against a sandbox that has the new names. That is a copy, which lasts as long as the repairer."""
        given = self._inputs.repairer
        if not self.changed or len(given.sandboxes.by_lang) < 2:
            return given
        if self._repairer is None:
            sections: dict[Section, list[GlossaryEntry]] = {}
            for entry in self.entries():
                sections.setdefault(entry.term.section, []).append(entry)
            folder, glossary = Path(mkdtemp(prefix="tripforge-")), Glossary(sections, "", cities=self._given.cities)
            tables = english_files_naming(self._maker.chinese.root, glossary, [entry.term for entry in self.changed])
            copy_sandbox(self._maker.databases, folder, tables)
            self._repairer = Repairer(folder, None, self._inputs.plugin)
            weakref.finalize(self._repairer, shutil.rmtree, folder, ignore_errors=True)
        return self._repairer

    # Deciding

    def rename(self, term: Term, english: str, made_on: dict[str, str]) -> Rename:
        """Raises InputError for a name that no glossary would take."""
        entry, row = self.entry(term), self._rows().get(term)
        new = GlossaryEntry(entry.term, " ".join(english.split()), "person")
        if not self._owner(new.term, new.en, {}):  # a name that is taken is a conflict, which `conflict` names
            self._maker.check([SheetLine(new, "The glossary", True, {})])
        replaced: tuple[str, Origin] | None = (row.entry.en, row.entry.origin) if row else None
        is_shared = entry.review == "ambiguous"
        return Rename(
            term=new.term, old=entry.en, new=new.en, is_shared=is_shared, replaced_row=replaced, made_on=made_on
        )

    def _owner(self, term: Term, english: str, pending: dict[Named, str]) -> Term | None:
        """Another term that has this name, where names must differ."""
        if not names_must_differ(term.section):
            return None
        others = (entries[0] for zh, entries in self._given.section(term.section).items() if zh != term.zh)
        for other in others:
            if name_key(pending.get(named(other.term)) or self._now(other).en) == name_key(english):
                return other.term
        return None

    def conflict(self, decision: Decision, rename: Rename, pending: dict[Named, str]) -> Conflict | None:
        """`pending` has the names that are about to be recorded with it."""
        current, standing = pending.get(named(rename.term)) or self.entry(rename.term).en, self.standing(rename.term)
        is_buried = bool(decision.undoes) and standing[-1].id != decision.undoes
        if is_buried or not current == decision.seen == rename.old:
            return Conflict(decision, tuple(standing), current, rename.new)
        owner = self._owner(rename.term, rename.new, pending)
        if owner and not (decision.undoes and rename.is_shared):
            return Conflict(decision, tuple(self.standing(owner)), str(owner), rename.new, "name_taken")
        return None

    def _rows(self) -> dict[Term, SheetLine]:
        lines = read_sheet(self.file, self._inputs.repairer.cities) if is_glossary(self.file) else ()
        return {line.entry.term: line for line in lines}

    def write_glossary(self, sandbox: Path) -> None:
        """Give a sandbox that has the new names the glossary that says where each name came from."""
        if self.changed and sandbox.is_dir():
            write_sheet(sandbox / GLOSSARY_FILE, self.entries())

    def write_rows(self, decisions: Sequence[Decision]) -> None:
        """Put these renames in the glossary file. An undo puts back the row that was there."""
        renames = [(decision, decision.rename) for decision in decisions if decision.rename]
        if not renames:
            return
        earlier = self._rows()
        entries = {term: line.entry for term, line in earlier.items()}
        for decision, rename in renames:
            row: tuple[str, Origin] | None = rename.replaced_row if decision.undoes else (rename.new, "person")
            if row:
                entries[rename.term] = GlossaryEntry(rename.term, *row)
            else:
                entries.pop(rename.term, None)
        write_sheet(self.file, entries.values(), list(earlier.values()))


def mentions(query: Query, name: str) -> bool:
    """By its programs if it has any, since a label such as "park" is also a plain word of a text."""
    if not query.programs:
        return name in query.text
    if goal_place(query) == name:
        return True
    first_word = name.partition(" ")[0].partition("'")[0].partition('"')[0]  # spelt alike under any quoting
    return any(first_word in program and name in strings_in(program) for program in query.programs)
