"""The stored annotation: where each program of a query came from, who confirmed it, and what no program covers.

It names programs and the text by digests, so an edit by any other tool retires what was said of the old content.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, get_args

import msgspec
from msgspec.structs import replace

from audit.settling.stamps import stamp_of
from tripforge.hashing import digest
from tripforge.queries import Query, Record
from tripforge.reading import refuse_newer, typed

ANNOTATION_FIELD = "annotation"
FORMAT_VERSION = 1
INCOMPLETE_FOLDER = "incomplete"  # beside `data/`, for drafts whose trip is not whole

Span = tuple[int, int]
# `trip`: a basic program, which follows from the trip. `given`: it came with the query.
Origin = Literal["trip", "rule", "model", "reviewer", "given"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)
# `softened`: "about", "if possible". `partly_read`: its clause has a gap. `inferred`: one person from "I".
Doubt = Literal["softened", "partly_read", "inferred"]
# `unclear`: a wish that its other words may change, or that no kind states. `removed`: a reviewer took its program out.
GapKind = Literal["unread", "inexpressible", "ambiguous", "unclear", "removed"]


class Quote(msgspec.Struct, frozen=True, order=True):
    span: Span  # in characters of the text, the end excluded
    words: str

    @classmethod
    def of(cls, text: str, span: Span) -> "Quote":
        return cls(span, text[span[0] : span[1]])

    def found_in(self, text: str) -> "Quote | None":
        """The same words in a text that may have been edited."""
        if text[self.span[0] : self.span[1]] == self.words:
            return self
        start = text.find(self.words)
        return Quote((start, start + len(self.words)), self.words) if start >= 0 else None

    def contains(self, other: "Quote") -> bool:
        return self.span[0] <= other.span[0] and other.span[1] <= self.span[1]

    def overlaps(self, other: "Quote") -> bool:
        return self.span[0] < other.span[1] and other.span[0] < self.span[1]


class ProgramNote(msgspec.Struct, frozen=True, kw_only=True):
    digest: str  # of the program
    origin: Origin
    meaning: str = ""  # in plain words of the query's language; empty if no kind wrote the program
    quotes: tuple[Quote, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    confirmed_by: str = ""  # a reviewer's name


class Gap(msgspec.Struct, frozen=True, kw_only=True):
    """Words that may ask for something, and that no program checks."""

    kind: GapKind
    quote: Quote
    candidates: tuple[str, ...] = ()  # the places that an ambiguous name can mean
    dismissed_by: str = ""  # the reviewer who decided that they need no program


class Annotation(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    digest: str  # of the trip and the text
    programs: tuple[ProgramNote, ...]  # parallel to `hard_logic_py`
    gaps: tuple[Gap, ...] = ()

    @property
    def open_gaps(self) -> list[Gap]:
        return [gap for gap in self.gaps if not gap.dismissed_by]

    @property
    def is_confirmed(self) -> bool:
        """Whether a person has confirmed every program, and dismissed every gap."""
        return bool(self.programs) and all(note.confirmed_by for note in self.programs) and not self.open_gaps


def request_digest(query: Query) -> str:
    return digest(query.trip.as_fields(), query.text)


def is_annotated(query: Query) -> bool:
    """Other tools may have a field of the same name. Ours has a version."""
    stored = query.record.get(ANNOTATION_FIELD)
    return isinstance(stored, dict) and "format_version" in stored


def with_annotation(record: Record, annotation: Annotation) -> Record:
    return {**record, ANNOTATION_FIELD: msgspec.to_builtins(annotation)}


def annotation_of(query: Query) -> Annotation:
    """What holds of the query as it is now. Its notes are parallel to the programs, whether or not any is stored."""
    current = request_digest(query)
    stored = _stored(query) if is_annotated(query) else Annotation(digest=current, programs=())
    if stored.digest != current:
        stored = _after_rewording(stored, query.text)
    by_digest = {note.digest: note for note in stored.programs}
    notes = [by_digest.get(key) or ProgramNote(digest=key, origin="given") for key in map(digest, query.programs)]
    gaps = stored.gaps
    if (verification := stamp_of(query)) and verification.by == "reviewer":  # who accepted the query as a whole
        reviewer = verification.name or verification.by
        notes = [replace(note, confirmed_by=note.confirmed_by or reviewer) for note in notes]
        gaps = tuple(replace(gap, dismissed_by=gap.dismissed_by or reviewer) for gap in gaps)
    lost = _lost_programs(stored, notes)
    return Annotation(digest=current, programs=tuple(notes), gaps=(*gaps, *lost))


def _stored(query: Query) -> Annotation:
    fields, where = query.record[ANNOTATION_FIELD], f"The {ANNOTATION_FIELD} of query {query.uid}"
    refuse_newer(fields["format_version"], FORMAT_VERSION, where)
    return typed(fields, Annotation, where)


def _after_rewording(stored: Annotation, text: str) -> Annotation:
    """Nobody has confirmed anything of the new text or trip."""
    notes = (
        replace(note, confirmed_by="", quotes=tuple(filter(None, (quote.found_in(text) for quote in note.quotes))))
        for note in stored.programs
    )
    gaps = (replace(gap, quote=quote, dismissed_by="") for gap in stored.gaps if (quote := gap.quote.found_in(text)))
    return replace(stored, programs=tuple(notes), gaps=tuple(gaps))


def _lost_programs(stored: Annotation, notes: Iterable[ProgramNote]) -> Iterator[Gap]:
    """The words of each wish whose program was changed or deleted by other means than a form."""
    kept = {note.digest for note in notes}
    for note in stored.programs:
        if note.digest not in kept and note.origin != "trip":
            yield from (Gap(kind="removed", quote=quote) for quote in note.quotes)
