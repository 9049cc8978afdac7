"""The repair rules, in the order in which they are tried. Each offers new versions of a record; the audit chooses."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from audit.findings import PROGRAMS, TEXT, Finding, errors_in
from catalogs.labels import LEGACY_PLACE_NAMES, english_labels, legacy_labels
from translation.repair.edits import edited, field_value, with_program, with_trip
from translation.repair.evidence import Evidence, names_in, places_named
from translation.repair.renaming import renamed, renamed_in_text, requoted, strings_in, with_strings
from translation.repair.restating import restatements, unchecked_wishes, unread_words
from translation.repair.wording import generated_text
from translation.text.checking import TextChecker
from tripforge.dsl import ProgramError
from tripforge.queries import Query
from tripforge.requirements import ACTIVITY_TYPES

if TYPE_CHECKING:
    from translation.glossary import Glossary

# Slips that need no judgement even when the source has them too.
_SLIPS = ("dsl_syntax", "noncanonical_label")
_UNKNOWN_TERM_CODES = ("noncanonical_label", "label_not_in_sandbox", "name_not_in_sandbox")
_ALIKE_START = 40  # characters, by which a program is known for the twin of the source's


@dataclass(frozen=True)
class Mending:
    """A record part of the way through its repair."""

    query: Query
    findings: Sequence[Finding]
    faults: Sequence[Finding]  # the findings to mend
    evidence: Evidence
    glossary: Callable[[], "Glossary | None"]
    for_person: bool  # guesses and changes of meaning may be offered

    @property
    def source(self) -> Query | None:
        return self.evidence.source

    @property
    def text_faults(self) -> list[Finding]:
        return [fault for fault in self._allowed_faults() if fault.ref == TEXT]

    @property
    def program_faults(self) -> list[Finding]:
        return [fault for fault in self._allowed_faults() if fault.ref.program is not None]

    def _allowed_faults(self) -> Iterator[Finding]:
        return (fault for fault in self.faults if self.for_person or not changes_meaning(fault))


class Basis(Enum):
    """Why an offer may be right."""

    PLAIN = auto()  # it is, whatever else is wrong with the record
    CERTAIN = auto()  # the source or the sandbox says so, even if it brings other faults to light
    AUDIT = auto()  # it is, if the audit then finds less
    PROGRAMS = auto()  # the text is made to say what the programs do, which is right only if they are


class Offer(NamedTuple):
    query: Query
    reason: str
    basis: Basis = Basis.AUDIT


def changes_meaning(fault: Finding) -> bool:
    return fault.origin == "source" and fault.code not in _SLIPS


def _codes(faults: Sequence[Finding]) -> str:
    return ", ".join(dict.fromkeys(fault.code for fault in faults))


def _is_respelling(old: str, new: str) -> bool:
    """A legacy spelling, or the same words whatever their case, spacing, punctuation and order."""
    if LEGACY_PLACE_NAMES.get(old) == new or any(legacy_labels(kind).get(old) == new for kind in ACTIVITY_TYPES):
        return True
    old_words, new_words = (re.findall(r"\w+", name.casefold()) for name in (old, new))
    return sorted(old_words) == sorted(new_words) or "".join(old_words) == "".join(new_words)


def restore_trip(mending: Mending) -> Iterator[Offer]:
    """The source's cities, days and party. A person's decision holds only text and programs, so none is offered it."""
    query, source = mending.query, mending.source
    if source and not mending.for_person and any(fault.code == "trip_changed" for fault in mending.faults):
        trip = source.trip.in_lang(query.lang, mending.evidence.cities)
        yield Offer(with_trip(query, trip), "The trip is the source's.", Basis.CERTAIN)


def mend_quotes(mending: Mending) -> Iterator[Offer]:
    """An apostrophe that ends a name's quotes, as in 'Egret's Rest'."""
    for fault in mending.program_faults:
        if fault.code == "dsl_syntax" and (program := field_value(mending.query, fault.ref)):
            basis = Basis.AUDIT if fault.suggestion is None else Basis.PLAIN
            yield Offer(
                with_program(mending.query, fault.ref, fault.suggestion or requoted(program)), fault.message, basis
            )


def _faulty_literals(query: Query, faults: Sequence[Finding]) -> Iterator[tuple[Finding, str, str]]:
    """Each fault that is about a whole string of a program, with that program and the string."""
    for fault in faults:
        program = field_value(query, fault.ref) if fault.ref.program is not None else None
        if program and fault.span and (literal := program[slice(*fault.span)]) in strings_in(program):
            yield fault, program, literal


def respell_literals(mending: Mending) -> Iterator[Offer]:
    """The official spelling of a label or a name, as "coffee shop" for "cafe". The text follows."""
    query = mending.query
    for fault, program, old in _faulty_literals(query, mending.program_faults):
        new = fault.suggestion
        if new is not None and (_is_respelling(old, new) or fault.code == "leftover_chinese"):
            respelled = with_program(query, fault.ref, with_strings(program, {old: new}))
            text = None if old.casefold() == new.casefold() else renamed_in_text(query, old, new)
            yield Offer(edited(respelled, text), fault.message, Basis.PLAIN)


def rebuild_programs(mending: Mending) -> Iterator[Offer]:
    """The source's programs, with the English names that the record has or else with the glossary's."""
    query, source = mending.query, mending.source
    if not source or not source.programs:
        return
    faulty = {
        fault.ref.index for fault in mending.faults if fault.ref.name == PROGRAMS.name and fault.origin != "source"
    }
    if not faulty:
        return
    all_anew = None in faulty or len(source.programs) != len(query.programs)
    ways = (_as_it_is,) if source.lang == query.lang else (_with_own_names, _with_glossary)
    for way in ways:
        if all_anew:
            programs = [way(mending, original, None) for original in source.programs]
        else:
            programs = list(query.programs)
            for index in filter(faulty.__contains__, range(len(programs))):
                programs[index] = way(mending, source.programs[index], index)
        if None not in programs:
            rebuilt = edited(query, programs=[*filter(None, programs)])
            reason = "The program was rebuilt from the source's."
            yield Offer(rebuilt, reason)  # the text may have been right all along
            if (followed := _with_names_followed(query, rebuilt)) is not rebuilt:
                yield Offer(followed, reason)


def _as_it_is(_: Mending, original: str, __: int | None) -> str | None:
    return original


def _with_own_names(mending: Mending, original: str, index: int | None) -> str | None:
    """Cities and labels come from the catalogs, and names by position from a program that has as many."""
    known = {city.zh: city.en for city in mending.evidence.cities}
    for kind in ACTIVITY_TYPES:
        known |= english_labels(kind)
    strings = strings_in(original)
    names = [string for string in strings if not string.isascii() and string not in known]
    if not names:
        return with_strings(original, known)
    if index is None:
        twins = [program for program in mending.query.programs if program.startswith(original[:_ALIKE_START])]
    else:
        twins = [mending.query.programs[index]]
    skipped = {*strings, *known.values()}
    own = [string for program in twins for string in strings_in(program) if string not in skipped]
    return with_strings(original, known | dict(zip(names, own, strict=True))) if len(own) == len(names) else None


def _with_glossary(mending: Mending, original: str, _: int | None) -> str | None:
    if not (mending.source and (glossary := mending.glossary())):
        return None
    from translation.programs import translate_program
    from translation.terms import UnknownTerms

    with suppress(ProgramError, UnknownTerms):
        return translate_program(original, glossary, mending.source.trip.target_city)
    return None


def _with_names_followed(old: Query, new: Query) -> Query:
    """Where a program has swapped one string for another, so does the text."""
    for before, after in zip(map(strings_in, old.programs), map(strings_in, new.programs), strict=False):
        gone, come = [name for name in before if name not in after], [name for name in after if name not in before]
        if len(gone) == len(come) == 1:
            new = edited(new, renamed_in_text(new, gone[0], come[0]))
    return new


def take_texts_spelling(mending: Mending) -> Iterator[Offer]:
    """A program's name or label that nothing has, where the text has a real one: "Far Sail Pagodda"."""
    query = mending.query
    unknown = [finding for finding in mending.findings if finding.code in _UNKNOWN_TERM_CODES]
    for fault, program, old in _faulty_literals(query, unknown):
        if fault.suggestion is None or fault.suggestion in names_in(query):
            continue
        if places_named(query.text, [old, fault.suggestion]) == [fault.suggestion]:
            mended = with_program(query, fault.ref, with_strings(program, {old: fault.suggestion}))
            yield Offer(mended, f"{fault.message} The text has {fault.suggestion!r}.")


def guess_programs(mending: Mending) -> Iterator[Offer]:
    """Whatever else the audit suggests for a program, such as the nearest real name, for a person to confirm."""
    if not mending.for_person:
        return
    query = mending.query
    suggested = [fault for fault in mending.program_faults if fault.suggestion is not None]
    literals = {fault: literal for fault, _, literal in _faulty_literals(query, suggested)}
    for fault in suggested:
        program, new = field_value(query, fault.ref) or "", fault.suggestion or ""
        if fault in literals:
            yield Offer(renamed(query, literals[fault], new), fault.message)
        else:
            yield Offer(
                with_program(query, fault.ref, _spliced(program, [fault]) if fault.span else new), fault.message
            )


def _spliced(value: str, faults: Sequence[Finding]) -> str:
    """The value with each suggestion in its span. Of two that overlap, the later is used."""
    limit = len(value)
    for (start, end), new in sorted(((f.span, f.suggestion) for f in faults if f.span), reverse=True):
        if end <= limit and new is not None:
            value, limit = value[:start] + new + value[end:], start
    return value


def mend_words(mending: Mending) -> Iterator[Offer]:
    """What the audit says that the faulty words should be: all at once, then one at a time."""
    faults = [fault for fault in mending.text_faults if fault.span and fault.suggestion is not None]
    is_cut = any(fault.code == "truncated" for fault in mending.faults)  # the last words are then cut, not wrong
    if is_cut or not faults:
        return
    choices = [faults] if len(faults) == 1 else [faults, *([fault] for fault in faults)]
    for chosen in choices:
        reason = " ".join(dict.fromkeys(fault.message for fault in chosen))
        yield Offer(edited(mending.query, _spliced(mending.query.text, chosen)), reason, Basis.PROGRAMS)


def restate(mending: Mending) -> Iterator[Offer]:
    """Only once the programs are sound: a text must not be made to agree with a faulty one.

    Words that no program checks, or that the checker did not understand, may be a real wish whose program was lost.
    They go only if a person agrees.
    """
    query, catalog = mending.query, mending.evidence.catalog
    faults = [fault for fault in mending.text_faults if not fault.code.startswith("model_")]
    if not faults or any(error.ref != TEXT for error in errors_in(mending.faults)):
        return
    wishes = [] if mending.for_person or generated_text(query, catalog) else unchecked_wishes(query, faults)
    if not mending.for_person:
        wishes += unread_words(query, mending.findings)
    reason = f"The text is stated again from its programs ({_codes(faults)})."
    for text in restatements(query, faults, catalog, freely=mending.for_person):
        if all(wish in text for wish in wishes):
            yield Offer(edited(query, text), reason, Basis.PROGRAMS)


def translate_again(mending: Mending) -> Iterator[Offer]:
    faults, source = errors_in(mending.text_faults), mending.source
    if faults and source and source.lang != mending.query.lang and (glossary := mending.glossary()):
        from translation.records import translate_query

        if record := translate_query(source, glossary, checker=TextChecker(mending.evidence.catalog)).record:
            reason = f"The source is translated again ({_codes(faults)})."
            yield Offer(edited(mending.query, record[TEXT.name]), reason)


def take_rewrite(mending: Mending) -> Iterator[Offer]:
    """The text that a model's re-audit recommends, for a person to confirm."""
    if not (mending.for_person and mending.text_faults):
        return
    for finding in mending.findings:
        if finding.ref == TEXT and finding.suggestion and not finding.span:
            yield Offer(edited(mending.query, finding.suggestion), finding.message)


Rule = Callable[[Mending], Iterator[Offer]]
RULES: tuple[Rule, ...] = (
    restore_trip,
    mend_quotes,
    respell_literals,
    rebuild_programs,
    take_texts_spelling,
    guess_programs,
    mend_words,
    take_rewrite,
    restate,
    translate_again,
)
