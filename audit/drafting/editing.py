"""What a reviewer does to an annotated query. Each step returns a new query, whose `record` is the one to store."""

from collections.abc import Sequence

from msgspec.structs import replace

from audit.drafting.annotation import (
    Annotation,
    Gap,
    ProgramNote,
    Quote,
    Span,
    annotation_of,
    request_digest,
    with_annotation,
)
from audit.drafting.basics import basics_for
from audit.drafting.forms import plain_words
from audit.drafting.merging import DraftedWish
from audit.settling.stamps import stamp, with_stamp
from catalogs.constraints import Constraint
from tripforge.errors import InputError
from tripforge.queries import Query, Record
from tripforge.solver.counters import is_basic
from tripforge.trip import Trip

_PARALLEL_FIELDS = ("hard_logic_nl", "constraint_keys")


class _Editor:
    def __init__(self, query: Query, reviewer: str) -> None:
        if not reviewer.strip():
            raise InputError("A decision on a wish needs the reviewer's name.")
        annotation = annotation_of(query)
        self.query, self.reviewer, self.record = query, reviewer, dict(query.record)
        self.programs, self.notes, self.gaps = list(query.programs), list(annotation.programs), list(annotation.gaps)

    def require(self, index: int, items: Sequence[object], what: str) -> None:
        if not 0 <= index < len(items):
            raise InputError(f"Query {self.query.uid} has no {what} number {index}.")

    def confirm(self, index: int) -> None:
        self.notes[index] = replace(self.notes[index], confirmed_by=self.notes[index].confirmed_by or self.reviewer)

    def dismiss(self, index: int) -> None:
        self.gaps[index] = replace(self.gaps[index], dismissed_by=self.gaps[index].dismissed_by or self.reviewer)

    def take_out(self, index: int) -> ProgramNote:
        del self.programs[index]
        return self.notes.pop(index)

    def put_in(self, index: int, wish: DraftedWish) -> None:
        self.programs.insert(index, wish.program)
        self.notes.insert(index, replace(wish.note(), confirmed_by=self.reviewer))

    def finish(self) -> Query:
        """A query that is confirmed throughout gets the reviewer's stamp, and any other loses the one it had."""
        self._fit_rooms()
        record: Record = with_stamp(self.record, None) | {"hard_logic_py": self.programs}
        if tuple(self.programs) != self.query.programs:
            record = self._with_parallel_lists(record)
        edited = Query.from_record(record, file=self.query.file)
        annotation = Annotation(digest=request_digest(edited), programs=tuple(self.notes), gaps=tuple(self.gaps))
        verification = stamp(edited, "reviewer", self.reviewer) if annotation.is_confirmed else None
        return Query.from_record(with_stamp(with_annotation(record, annotation), verification), file=self.query.file)

    def _fit_rooms(self) -> None:
        """The basic program for rooms follows a wish for fewer of them."""
        trip = Query.from_record(self.record).trip
        capacity = basics_for(trip, self.programs)[-1]
        for index, program in enumerate(self.programs):
            if program != capacity.program and self.notes[index].origin == "trip" and capacity.kind.match(program):
                note = DraftedWish.of(capacity, trip.lang, "trip", self.notes[index].quotes).note()
                self.programs[index] = capacity.program
                self.notes[index] = replace(note, confirmed_by=self.notes[index].confirmed_by)

    def _with_parallel_lists(self, record: Record) -> Record:
        """A new program's sentence is its plain words, and it has no key."""
        for name in _PARALLEL_FIELDS:
            if record.get(name) and len(record[name]) == len(self.query.programs):
                earlier = dict(zip(self.query.programs, record[name], strict=True))
                record[name] = [earlier.get(program, self._new_item(name, program)) for program in self.programs]
        return record

    def _new_item(self, field: str, program: str) -> str:
        return plain_words(program, self.query.lang) if field == "hard_logic_nl" else ""


def confirm_wish(query: Query, index: int, reviewer: str) -> Query:
    """Confirm one program. The basic ones stand for the trip, and are confirmed together."""
    editor = _Editor(query, reviewer)
    editor.require(index, editor.programs, "program")
    for other, program in enumerate(editor.programs):
        if other == index or (is_basic(program) and is_basic(editor.programs[index])):
            editor.confirm(other)
    return editor.finish()


def confirm_query(query: Query, reviewer: str) -> Query:
    """Confirm the trip and every program, and that the gaps need none."""
    editor = _Editor(query, reviewer)
    for index in range(len(editor.notes)):
        editor.confirm(index)
    for index in range(len(editor.gaps)):
        editor.dismiss(index)
    return editor.finish()


def dismiss_gap(query: Query, index: int, reviewer: str) -> Query:
    editor = _Editor(query, reviewer)
    editor.require(index, editor.gaps, "gap")
    editor.dismiss(index)
    return editor.finish()


def put_wish(
    query: Query, constraint: Constraint, reviewer: str, *, index: int | None = None, span: Span | None = None
) -> Query:
    """Add a wish, or change the program at `index`. `span` is its words, and closes the gaps that lie in them."""
    editor = _Editor(query, reviewer)
    quotes: tuple[Quote, ...] = ()
    if index is not None:
        editor.require(index, editor.programs, "program")
        quotes = editor.take_out(index).quotes
    if constraint.program in editor.programs:
        raise InputError(f"The query has this wish already: {constraint.text(query.lang)}")
    if span is not None:
        if not 0 <= span[0] < span[1] <= len(query.text):
            raise InputError(f"The characters {span[0]} to {span[1]} are not in the text of query {query.uid}.")
        quotes = (Quote.of(query.text, span),)
        editor.gaps = [gap for gap in editor.gaps if not quotes[0].contains(gap.quote)]
    wish = DraftedWish.of(constraint, query.lang, "reviewer", quotes)
    editor.put_in(len(editor.programs) if index is None else index, wish)
    return editor.finish()


def remove_wish(query: Query, index: int, reviewer: str) -> Query:
    """Take a program out. Its words stay listed, as a gap that the reviewer dismissed."""
    editor = _Editor(query, reviewer)
    editor.require(index, editor.programs, "program")
    if is_basic(editor.programs[index]):
        raise InputError("This program follows from the trip. Change the trip instead.")
    editor.gaps += (Gap(kind="removed", quote=quote, dismissed_by=reviewer) for quote in editor.take_out(index).quotes)
    return editor.finish()


def set_trip(query: Query, trip: Trip, reviewer: str) -> Query:
    """Change the trip and its basic programs. The wishes need confirming again, since "500 each" may have changed."""
    editor = _Editor(query, reviewer)
    for index in reversed(range(len(editor.programs))):
        if is_basic(editor.programs[index]):
            editor.take_out(index)
        elif trip != query.trip:
            editor.notes[index] = replace(editor.notes[index], confirmed_by="")
    for index, constraint in enumerate(basics_for(trip, editor.programs[:])):
        editor.put_in(index, DraftedWish.of(constraint, trip.lang, "trip", ()))
    editor.record |= trip.as_fields()
    return editor.finish()
