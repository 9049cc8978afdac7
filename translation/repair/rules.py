"""The repair rules, in the order in which they are tried. Each offers new versions of a record; the audit chooses."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from audit.findings import Finding
from catalogs.labels import LEGACY_PLACE_NAMES, english_labels
from translation.repair.edits import TEXT, edited, field_value, program_index, with_field, with_trip
from translation.repair.renaming import renamed, renamed_in_text, requoted, strings_in, with_strings
from translation.repair.restating import restatements, unchecked_wishes
from translation.repair.wording import generated_text
from tripforge.cities import CITIES
from tripforge.dsl import ProgramError
from tripforge.queries import Query
from tripforge.requirements import ACTIVITY_TYPES

if TYPE_CHECKING:
    from translation.glossary import Glossary

# Slips that need no judgement even when the source has them too.
_SLIPS = ("dsl_syntax", "noncanonical_label")


@dataclass(frozen=True)
class Job:
    query: Query
    source: Query | None
    findings: Sequence[Finding]
    faults: Sequence[Finding]  # the findings to mend
    glossary: Callable[[], "Glossary | None"]
    for_person: bool  # guesses and changes of meaning may be offered

    def faults_in(self, *, text: bool) -> list[Finding]:
        allowed = (fault for fault in self.faults if self.for_person or not changes_meaning(fault))
        return [fault for fault in allowed if (fault.field == TEXT if text else program_index(fault.field) is not None)]


class Offer(NamedTuple):
    query: Query
    reason: str
    certain: bool = False  # right in itself, even if it brings other faults to light


def changes_meaning(fault: Finding) -> bool:
    return fault.origin == "source" and fault.code not in _SLIPS


def _codes(faults: Sequence[Finding]) -> str:
    return ", ".join(dict.fromkeys(fault.code for fault in faults))


def _same_name(old: str, new: str) -> bool:
    """The same words, whatever their case, spacing, punctuation and order. Anything less is a guess."""
    words = [re.findall(r"\w+", name.casefold()) for name in (old, new)]
    return (
        LEGACY_PLACE_NAMES.get(old) == new or sorted(words[0]) == sorted(words[1]) or len({*map("".join, words)}) == 1
    )


def restore_trip(job: Job) -> Iterator[Offer]:
    """The source's cities, days and party. A person's decision holds only text and programs, so none is offered it."""
    if job.source and not job.for_person and any(fault.code == "trip_changed" for fault in job.faults):
        yield Offer(with_trip(job.query, job.source.trip.in_lang(job.query.lang)), "The trip is the source's.", True)


def mend_programs(job: Job) -> Iterator[Offer]:
    """Quoting, canonical labels and exact names."""
    for fault in job.faults_in(text=False):
        program, new = field_value(job.query, fault.field), fault.suggestion
        if program and new is None and fault.code == "dsl_syntax":
            yield Offer(with_field(job.query, fault.field, requoted(program)), fault.message)
        if program is None or new is None:
            continue
        if not fault.span:
            yield Offer(with_field(job.query, fault.field, new), fault.message, fault.code in _SLIPS)
            continue
        old = program[slice(*fault.span)]
        if old not in strings_in(program):
            yield Offer(with_field(job.query, fault.field, _spliced(program, [fault])), fault.message)
        elif fault.code in _SLIPS or _same_name(old, new):
            query = with_field(job.query, fault.field, with_strings(program, {old: new}))
            text = None if old.casefold() == new.casefold() else renamed_in_text(job.query, old, new)
            yield Offer(edited(query, text), fault.message, certain=True)


def rebuild_programs(job: Job) -> Iterator[Offer]:
    """The source's programs, with the English names that the record has or else with the glossary's."""
    query, source = job.query, job.source
    if not source or source.lang == query.lang:
        return
    fields = {
        fault.field for fault in job.faults if fault.field.startswith("hard_logic_py") and fault.origin != "source"
    }
    whole = "hard_logic_py" in fields or len(source.programs) != len(query.programs)
    for english in (_with_own_names, _with_glossary) if fields else ():
        programs = [
            english(job, original, None if whole else index)
            if whole or f"hard_logic_py[{index}]" in fields
            else query.programs[index]
            for index, original in enumerate(source.programs)
        ]
        if None not in programs:
            rebuilt = edited(query, programs=[*filter(None, programs)])
            reason = "The program was rebuilt from the source's."
            yield Offer(rebuilt, reason)  # the text may have been right all along
            if (followed := _with_names_followed(query, rebuilt)) is not rebuilt:
                yield Offer(followed, reason)


def _with_own_names(job: Job, original: str, index: int | None) -> str | None:
    """Cities and labels come from the catalogs, and names by position from a program that has as many."""
    known = {city.zh: city.en for city in CITIES} | {
        zh: en for k in ACTIVITY_TYPES for zh, en in english_labels(k).items()
    }
    strings = strings_in(original)
    names = [string for string in strings if not string.isascii() and string not in known]
    if not names:
        return with_strings(original, known)
    skipped = {*strings, *known.values()}
    programs = job.query.programs if index is None else [job.query.programs[index]]
    twins = [program for program in programs if index is not None or program[:40] == original[:40]]
    own = [string for program in twins for string in strings_in(program) if string not in skipped]
    return with_strings(original, known | dict(zip(names, own, strict=True))) if len(own) == len(names) else None


def _with_glossary(job: Job, original: str, _: int | None) -> str | None:
    if not (job.source and (glossary := job.glossary())):
        return None
    from translation.programs import translate_program
    from translation.terms import UnknownTerms

    with suppress(ProgramError, UnknownTerms):
        return translate_program(original, glossary, job.source.trip.target_city)
    return None


def _with_names_followed(old: Query, new: Query) -> Query:
    """Where a program has swapped one string for another, so does the text."""
    for before, after in zip(map(strings_in, old.programs), map(strings_in, new.programs), strict=False):
        gone, come = [name for name in before if name not in after], [name for name in after if name not in before]
        if len(gone) == len(come) == 1:
            new = edited(new, renamed_in_text(new, gone[0], come[0]))
    return new


def guess_names(job: Job) -> Iterator[Offer]:
    """The nearest real name, for a person to confirm."""
    for fault in job.faults_in(text=False) if job.for_person else ():
        if fault.span and fault.suggestion and (program := field_value(job.query, fault.field)):
            yield Offer(renamed(job.query, program[slice(*fault.span)], fault.suggestion), fault.message)


def _spliced(value: str, faults: Sequence[Finding]) -> str:
    """The value with each suggestion in its span. Of two that overlap, the later is used."""
    limit = len(value)
    for (start, end), new in sorted(((f.span, f.suggestion) for f in faults if f.span), reverse=True):
        if end <= limit and new is not None:
            value, limit = value[:start] + new + value[end:], start
    return value


def mend_words(job: Job) -> Iterator[Offer]:
    """What the audit says that the faulty words should be: all at once, then one at a time."""
    faults = [fault for fault in job.faults_in(text=True) if fault.span and fault.suggestion is not None]
    if any(fault.code == "truncated" for fault in job.faults):  # the last words are cut, not wrong
        return
    for chosen in [faults, *([fault] for fault in faults if len(faults) > 1)] if faults else ():
        reason = " ".join(dict.fromkeys(fault.message for fault in chosen))
        yield Offer(edited(job.query, _spliced(job.query.text, chosen)), reason)


def restate(job: Job) -> Iterator[Offer]:
    """Only once the programs are sound: a text must not be made to agree with a faulty one.

    Words that no program checks may be a real wish whose program was lost. They go only if a person agrees.
    """
    faults = [fault for fault in job.faults_in(text=True) if not fault.code.startswith("model_")]
    if not faults or any(fault.severity == "error" and fault.field != TEXT for fault in job.faults):
        return
    wishes = [] if job.for_person or generated_text(job.query) else unchecked_wishes(job.query, faults)
    for text in restatements(job.query, faults, freely=job.for_person):
        if all(wish in text for wish in wishes):
            yield Offer(edited(job.query, text), f"The text is stated again from its programs ({_codes(faults)}).")


def translate_again(job: Job) -> Iterator[Offer]:
    faults = [fault for fault in job.faults_in(text=True) if fault.severity == "error"]
    if faults and job.source and job.source.lang != job.query.lang and (glossary := job.glossary()):
        from translation.records import translate_query

        if record := translate_query(job.source, glossary).record:
            yield Offer(edited(job.query, record[TEXT]), f"The source is translated again ({_codes(faults)}).")


def take_rewrite(job: Job) -> Iterator[Offer]:
    """The text that a model's re-audit recommends, for a person to confirm."""
    for finding in job.findings if job.for_person and job.faults_in(text=True) else ():
        if finding.field == TEXT and finding.suggestion and not finding.span:
            yield Offer(edited(job.query, finding.suggestion), finding.message)


Rule = Callable[[Job], Iterator[Offer]]
RULES: tuple[Rule, ...] = (
    restore_trip,
    mend_programs,
    rebuild_programs,
    guess_names,
    mend_words,
    take_rewrite,
    restate,
    translate_again,
)
