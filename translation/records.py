"""Translating one query record: whole, or not at all."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from audit.drafting.personal_data import personal_data_in_text
from audit.findings import PROGRAMS, SENTENCES, TEXT, Code, FieldRef, Finding
from audit.settling import TextStatus, with_stamp
from catalogs.goals import recognise_goal
from translation.exchange.memory import Memory
from translation.glossary import Glossary
from translation.names import has_chinese
from translation.outputs import Method
from translation.programs import meaning_in, swap_terms
from translation.terms import TripTerms, UnknownTerms
from translation.text.checking import AUTHOR_FIELD, CheckedText, TextChecker
from translation.text.free_form import translate_text, with_text
from translation.text.generated import POLISH_FIELD, render_again
from translation.text.templates import from_templates, has_template_header
from tripforge.dsl import ProgramError, compile_program, lift_literals
from tripforge.errors import did_you_mean
from tripforge.llm import Model, ModelError, Rejected
from tripforge.public import is_private
from tripforge.queries import Query, Record
from tripforge.writing import json_line

UNKNOWN_TERM = Code(
    "unknown_term", "error", "A name or label has no English in the sandbox, so the record is left out."
)
UNREADABLE_PROGRAM = Code(
    "untranslatable_program", "error", "A program does not parse, so it is not translated.", "source"
)
REFUSED_PROGRAM = Code("refused_program", "warning", "The evaluator refuses a program, in both languages.", "source")
STAND_IN = Code("stand_in_name", "warning", "A string that names nothing in the sandbox was romanised.", "source")
NEEDS_MODEL = Code("needs_model", "error", "The text is free-form, and no model is named to translate it.")
REJECTED = Code("translation_rejected", "error", "Each of the model's translations was wrong.")
UNANSWERED = Code("model_unanswered", "error", "The model gave no usable reply. This says nothing about the record.")
AMBIGUOUS_NAME = Code("ambiguous_english_name", "warning", "The English sandbox has this name for two places.")
UNTRANSLATED_FIELD = Code("untranslated_field", "warning", "A field that is no part of the query is still Chinese.")

_LIST_ITEM = re.compile(r"^\d+\. (.+)", re.MULTILINE)


class Translated(NamedTuple):
    record: Record | None  # None if any finding is an error
    findings: list[Finding]
    method: Method = "rule"
    text_status: TextStatus | None = None  # None if there is no English text


class _Untranslatable(Exception):
    def __init__(self, *findings: Finding) -> None:
        self.findings = list(findings)


def _unknown(query: Query, field: FieldRef | str, error: UnknownTerms, terms: TripTerms) -> Iterator[Finding]:
    for text in error.terms:
        if known := terms.find(text):
            message = (
                f"The English sandbox lacks the {known[0].term}, or does not call it {known[0].en!r}. "
                "`tripforge translate sandbox` writes one that has it."
            )
        else:
            hint = did_you_mean(text, terms.glossary.place_names(terms.city))
            message = f"{text!r} is no city, label or place of {terms.city} in the sandbox.{hint}"
        yield UNKNOWN_TERM.at(query.uid, field, message, origin="translation" if known else "source")


def _programs(query: Query, terms: TripTerms) -> list[str]:
    programs: list[str] = []
    findings: list[Finding] = []
    for number, program in enumerate(query.programs):
        try:
            programs.append(swap_terms(program, terms))
        except UnknownTerms as error:
            findings += _unknown(query, PROGRAMS.item(number), error, terms)
        except ProgramError as error:
            programs.append(program)
            if not terms.stand_ins:
                findings.append(UNREADABLE_PROGRAM.at(query.uid, PROGRAMS.item(number), f"{error}."))
    if findings:
        raise _Untranslatable(*findings)
    return programs


@lru_cache(maxsize=2**10)
def _strings_in(program: str) -> list[str] | None:
    """The strings that may be terms; None for a program that is refused or unusually spelled."""
    lifted = lift_literals(program)
    return lifted and [value for value in lifted.literals if isinstance(value, str) and not value.isascii()]


def _text_terms(query: Query, terms: TripTerms) -> dict[str, str]:
    """The English of what a text names. The programs tell which meaning is meant, and add what it names loosely."""
    found = terms.glossary.terms_in(terms.city, query.text)
    for text in (text for program in query.programs for text in _strings_in(program) or ()):
        may_be_shown = text in query.text or not is_private(query.record)
        if may_be_shown and (entry := meaning_in(query.programs, text, terms)):
            found[text] = entry.en
    return found


def _by_model(query: Query, draft: Query, terms: TripTerms, model: Model | None, checker: TextChecker) -> CheckedText:
    if model is None:
        raise _Untranslatable(NEEDS_MODEL.at(query.uid, TEXT, "No rule covers this text. Name a model with --model."))
    if personal_data := personal_data_in_text(query.uid, query.text):
        raise _Untranslatable(*personal_data)
    places = terms.glossary.place_names(terms.city)
    try:
        return translate_text(model, query, draft, _text_terms(query, terms), places, checker)
    except Rejected as error:
        raise _Untranslatable(REJECTED.at(query.uid, TEXT, str(error), suggestion=str(error.reply))) from error
    except ModelError as error:
        raise _Untranslatable(UNANSWERED.at(query.uid, TEXT, str(error))) from error


def _side_value(value: Any, query: Query, terms: TripTerms, depth: int = 0) -> Any:
    """Metadata, and programs outside `hard_logic_py`. What is neither a term nor a program stays."""
    if isinstance(value, dict) and depth < 10:
        return {key: _side_value(item, query, terms, depth + 1) for key, item in value.items()}
    if isinstance(value, list) and depth < 10:
        return [_side_value(item, query, terms, depth + 1) for item in value]
    if not isinstance(value, str):
        return value
    # Some terms, such as SPA, are in Latin letters: on their own, or as a program's literal.
    if value.isascii() and not {'"', "'"} & set(value) and not terms.glossary.candidates(terms.city, value):
        return value
    if entry := meaning_in(query.programs, value, terms):
        return entry.en
    goal, program = re.findall(r"\A((?:m(?:ax|in)imize .*\n)?)((?s:.*))", value)[0]  # `preference_py` opens on a goal
    with suppress(ProgramError, UnknownTerms):
        return terms.city_name(value) or goal + swap_terms(program, terms, repair=not goal)
    return value


def _side_fields(query: Query, done: Record, terms: TripTerms) -> Record:
    """The whole record in its own order, with `done` in place."""
    record = {
        name: done[name] if name in done else value if name == "uid" else _side_value(value, query, terms)
        for name, value in with_stamp(query.record, None).items()
        if name not in (POLISH_FIELD, "polish_status", AUTHOR_FIELD)
    }
    if isinstance(profile := record.get("generation_profile"), dict) and "lang" in profile:
        profile["lang"] = "en"
    if record.get("preference") and record.get("preference_en"):
        record["preference"] = record["preference_en"]
    return record | _goal_wording(query, record)


def _goal_wording(query: Query, record: Record) -> Record:
    """A goal in the catalog's words is worded again, so that its place gets its English name."""
    source, english = (recognise_goal(fields.get("preference_py")) for fields in (query.record, record))
    if not source or not english:
        return {}
    (kind, chinese_place), (_, english_place) = source, english
    is_catalogs = query.record.get("preference") == kind.wording("zh", chinese_place)["preference"]
    return kind.wording("en", english_place) if is_catalogs else {}


def _program_warnings(query: Query, terms: TripTerms) -> Iterator[Finding]:
    for number, program in enumerate(query.programs):
        strings = _strings_in(program)
        if strings is None and (problem := compile_program(program).problem):
            yield REFUSED_PROGRAM.at(query.uid, PROGRAMS.item(number), f"It is false on every plan: {problem}.")
        for text in strings or ():
            meanings = terms.find(text)
            for entry in meanings:
                if entry.review == "ambiguous":
                    message = f"{entry.en!r} is the {entry.term}, and another too."
                    yield AMBIGUOUS_NAME.at(query.uid, PROGRAMS.item(number), message)
            if terms.stand_ins and not meanings and has_chinese(text) and not terms.city_name(text):
                message = f"{text!r} is nothing in {terms.city}, and neither is its English."
                yield STAND_IN.at(query.uid, PROGRAMS.item(number), message)


def _warnings(query: Query, record: Record, terms: TripTerms) -> list[Finding]:
    findings = list(_program_warnings(query, terms))
    if has_chinese(json_line(record).decode()):
        names = [name for name, value in record.items() if has_chinese(json_line(value).decode())]
        findings += [UNTRANSLATED_FIELD.at(query.uid, name, f"{name} still holds Chinese.") for name in names]
    return findings


def _cities(query: Query, terms: TripTerms) -> Record:
    cities = {field: terms.city_name(query.record[field]) for field in ("start_city", "target_city")}
    for field, english in cities.items():
        if english is None:
            raise _Untranslatable(*_unknown(query, field, UnknownTerms([query.record[field]]), terms))
    return cities


def _from_catalog(query: Query, terms: TripTerms, checker: TextChecker) -> Record | None:
    """The programs and texts of a generated record. They are the catalog's own wording, so they need no check."""
    with suppress(UnknownTerms):  # `_programs` then says which program has it
        if not has_template_header(query.text) and (told := render_again(query, terms, checker.catalog)):
            return {PROGRAMS.name: told.programs, SENTENCES.name: told.sentences, TEXT.name: told.text}
    return None


def _english_text(
    query: Query, draft: Query, terms: TripTerms, model: Model | None, checker: TextChecker, memory: Memory | None
) -> tuple[CheckedText, Method]:
    if memory and (confirmed := memory.reused(query, draft, checker)):
        return confirmed, "memory"
    try:
        if text := from_templates(query, terms):
            return checker.check(with_text(draft, text), query), "rule"
    except UnknownTerms as error:
        if model is None:
            raise _Untranslatable(*_unknown(query, TEXT, error, terms)) from error
    return _by_model(query, draft, terms, model, checker), "model"


def _translate(
    query: Query, terms: TripTerms, model: Model | None, checker: TextChecker, memory: Memory | None
) -> Translated:
    done = _cities(query, terms)
    if generated := _from_catalog(query, terms, checker):
        record = _side_fields(query, done | generated, terms)
        return Translated(record, _warnings(query, record, terms), "rule", "rule")
    if not query.lacks_programs:  # an empty list in place of withheld programs would ask for nothing
        done[PROGRAMS.name] = _programs(query, terms)
    if not query.text.strip():
        record = _side_fields(query, done, terms)
        return Translated(record, _warnings(query, record, terms))
    checked, method = _english_text(query, Query.from_record(query.record | done), terms, model, checker, memory)
    done[TEXT.name] = checked.query.text
    items = _LIST_ITEM.findall(checked.query.text)
    if items and len(items) == len(query.record.get(SENTENCES.name) or ()):
        done[SENTENCES.name] = items
    record = checked.marked(_side_fields(query, done, terms), by_model=method == "model")
    return Translated(record, _warnings(query, record, terms) + checked.warnings, method, checked.status)


def translate_query(
    query: Query,
    glossary: Glossary,
    model: Model | None = None,
    checker: TextChecker | None = None,
    *,
    stand_ins: bool = False,
    memory: Memory | None = None,
) -> Translated:
    """One Chinese query in English: by rule if possible, else by `model`. `checker` holds the catalog and sandboxes.

    `stand_ins` keeps a record whose programs are faulty on purpose, and keeps them faulty in the same way. A text
    that `memory` has is not translated again.
    """
    terms = TripTerms(glossary, query.trip.target_city, query.trip.start_city, stand_ins=stand_ins)
    try:
        return _translate(query, terms, model, checker or TextChecker(), memory)
    except _Untranslatable as error:
        stayed_wrong = any(finding.code == REJECTED.name for finding in error.findings)
        return Translated(None, error.findings, text_status="wrong" if stayed_wrong else None)
