"""A request against its record and its Chinese original, read with the text checker's rules."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from audit.findings import FieldRef, Finding
from audit.text import (
    ADDED,
    CITY,
    DROPPED,
    LEFTOVER_CHINESE,
    MAX_TEXT_CHARACTERS,
    NAME_MISMATCH,
    NAME_SPACING,
    TOO_LARGE,
    TRUNCATED,
    Span,
    find_names,
    squeeze,
)
from tripforge.cities import han_pattern
from tripforge.deepplanning.scoring import BUDGET
from tripforge.deepplanning.tasks import Task

from .dates import dates_in
from .figures import figures_against_record, figures_against_source
from .records import TEXT_FIELDS, Parameters, constraint_field
from .vocabulary import KEY_CUES, LABELS, PLAIN_WISHES, Cue

_QUOTED = re.compile(r"""(?<![A-Za-z\d])['‘"“](\S.{0,150}?)['’"”](?![A-Za-z\d])""")
_FINISHED = re.compile(r"(?:[.。!！?？~～][\"'”’)）]*|day|(?:周|星期).)\s*\Z")
_JOURNEY = re.compile(
    r"\bfrom ([A-ZÀ-Þ][\w']+)(?: to ([A-ZÀ-Þ][\w']+))?"
    r"|从(\w{2,4}?)(?:出发[,，]?)?(?:去|到|前往)(\w{2})"
)
_LABEL_PARAMETERS = (
    "required_service_cn",
    "required_tag_cn",
    "attraction_type_cn",
    "attraction_type",
    "brand",
    "seat_class",
    "train_type",
    "manufacturer",
    "airline",
)
_REQUEST = FieldRef("query")


class _Passage(NamedTuple):
    """A text of a task, with the constraints that it must state."""

    field: FieldRef
    text: str
    parameters: Parameters


def _strings_in(value: object, field: FieldRef) -> Iterator[tuple[FieldRef, str]]:
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _strings_in(inner, replace(field, keys=(*field.keys, key)))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from _strings_in(inner, _item(field, index))


def _item(field: FieldRef, index: int) -> FieldRef:
    if not field.keys:
        return field.item(index)
    *outer, last = field.keys
    return replace(field, keys=(*outer, f"{last}[{index}]"))


def _strings_of(task: Task) -> Iterator[tuple[FieldRef, str]]:
    for name, value in task.record.items():
        yield from _strings_in(value, FieldRef(name))


def _leftovers(task: Task) -> Iterator[Finding]:
    for field, text in _strings_of(task):
        if str(field).endswith("_cn"):  # Chinese on purpose
            continue
        for found in han_pattern().finditer(text):
            label, around = LABELS.get(found[0]), text[max(found.start() - 20, 0) : found.end() + 20]
            message = f"{found[0]} is left in Chinese: {around!r}."
            yield LEFTOVER_CHINESE.at(task.id, field, message, span=found.span(), suggestion=label and label.english)


def _passages(task: Task, parameters: Parameters) -> Iterator[_Passage]:
    yield _Passage(_REQUEST, task.query, parameters)
    # The restatements leave out the budget, and their words for enough seats are a note to the request's writer.
    stated = {key: params for key, params in parameters.items() if key != BUDGET and "seat_status" not in key}
    if restated := task.record.get(TEXT_FIELDS[1]):
        yield _Passage(FieldRef(TEXT_FIELDS[1]), restated, stated)
    for key, params in stated.items():
        if isinstance(sentence := task.meta.hard_constraints[key].get("constraint_context"), str):
            yield _Passage(constraint_field(key, "constraint_context"), sentence, {key: params})


def _asked_names(parameters: Parameters) -> list[str]:
    """The places that a text itself must name."""
    names = []
    for key, params in parameters.items():
        names.append(params.get("attraction_name"))
        if key.endswith("_named"):
            names.append(params.get("restaurant_name"))
            if isinstance(listed := params.get("attraction_names"), list):
                names += listed
    return [name for name in dict.fromkeys(names) if isinstance(name, str) and name.strip()]


def _names(task: Task, passage: _Passage, found: Mapping[Span, str]) -> Iterator[Finding]:
    field, text, names = passage.field, passage.text, _asked_names(passage.parameters)
    quoted = [quote.span(1) for quote in _QUOTED.finditer(text)]
    for name in names:
        span = next((span for span in found if found[span] == name), None)
        if name in text:
            continue
        if span is None:
            others = [text[start:end] for start, end in quoted if text[start:end] not in names]
            hint = f" It quotes {', '.join(map(repr, others))}." if others else ""
            yield NAME_MISMATCH.at(task.id, field, f"The text does not name {name!r}.{hint}")
            continue
        span = next((quote for quote in quoted if quote[0] <= span[0] and span[1] <= quote[1] + 1), span)
        written = text[slice(*span)]
        code = NAME_SPACING if squeeze(written) == squeeze(name) else NAME_MISMATCH
        yield code.at(task.id, field, f"The text has {written!r} for {name!r}.", span=span, suggestion=name)


def _unaccented(text: str) -> str:
    return "".join(
        letter for letter in unicodedata.normalize("NFD", squeeze(text)) if not unicodedata.combining(letter)
    )


def _cities(task: Task) -> Iterator[Finding]:
    origin, destination = task.meta.org, task.meta.dest[0]
    for field in TEXT_FIELDS:
        text = task.record.get(field, "").replace("’", "'")
        if not text:
            continue
        for city in (origin, destination):
            if _unaccented(city) not in _unaccented(text):
                yield CITY.at(task.id, field, f"The text does not name {city}.")
        journey = _JOURNEY.search(_plain(text, {}))
        if journey and _unaccented(origin) not in _unaccented(text[: journey.start()]):  # else it is the way back
            ends = (origin, destination) * 2  # the pattern has an English and a Chinese form
            for said, city in zip(journey.groups(), ends, strict=True):
                if said and not _unaccented(city).startswith(_unaccented(said)[: len(_unaccented(city))]):
                    message = f"The text goes {journey[0]}, but the trip is from {origin} to {destination}."
                    yield CITY.at(task.id, field, message, span=journey.span())


def _plain(text: str, names: Mapping[Span, str]) -> str:
    """A text with its names and dates blanked, so that their words and digits ask for nothing."""
    letters = list(text)
    for start, end in (*names, *(written.span() for written in dates_in(text))):
        letters[start:end] = "…" * (end - start)
    return "".join(letters)


def _cues(task: Task, field: FieldRef, text: str, parameters: Parameters) -> Iterator[Finding]:
    askers: dict[tuple[str, Cue], list[str]] = defaultdict(list)
    for key, params in parameters.items():
        cues = {words.replace("_", " "): cue for words, cue in KEY_CUES.items() if f"_{words}_" in f"_{key}_"}
        labels = [LABELS[value] for name in _LABEL_PARAMETERS if (value := str(params.get(name))) in LABELS]
        for asked in (cues | dict(labels)).items():
            askers[asked].append(key)
    for (what, cue), keys in askers.items():
        stated = len(re.findall(cue.zh if task.lang == "zh" else f"{cue.en}|{cue.zh}", text, re.IGNORECASE))
        if not stated:
            yield DROPPED.at(task.id, field, f"{what!r} is required by {' and '.join(keys)}, but the text lacks it.")
        elif stated < len(keys):  # one word may serve two wishes
            message = f"The text says {what!r} less often than it is required, by {' and '.join(keys)}."
            yield DROPPED.at(task.id, field, message, severity="warning")


def _added_wishes(task: Task, text: str, source: Task) -> Iterator[Finding]:
    for cue in PLAIN_WISHES:
        if (said := re.search(cue.en, text, re.IGNORECASE)) and not re.search(cue.zh, source.query, re.IGNORECASE):
            message = f"The text says {said[0]!r}, which the Chinese text does not."
            yield ADDED.at(task.id, "query", message, span=said.span())


def _check_passage(task: Task, passage: _Passage, source: Task | None) -> Iterator[Finding]:
    field, text, parameters = passage
    names = find_names(text, _asked_names(parameters))
    plain = _plain(text, names)
    yield from _names(task, passage, names)
    yield from _cues(task, field, plain, parameters)
    yield from (mismatches := list(figures_against_record(task, field, plain, parameters)))
    if source and field == _REQUEST:
        original = _plain(source.query, find_names(source.query, _asked_names(source.meta.hard_constraints)))
        reported = {finding.span for finding in mismatches if finding.span}
        added = figures_against_source(task, plain, source, original)
        yield from (found for found in added if found.span not in reported)
        yield from _added_wishes(task, plain, source)


def check_wording(task: Task, parameters: Parameters, source: Task | None = None) -> Iterator[Finding]:
    length = max(len(text) for side in (task, source or task) for _, text in _strings_of(side))
    if length > MAX_TEXT_CHARACTERS:
        yield TOO_LARGE.at(task.id, "query", f"A text of {length:,} characters is over the limit.")
        return
    if source and _FINISHED.search(source.query[-40:]) and not _FINISHED.search(task.query[-40:]):
        yield TRUNCATED.at(task.id, "query", f"The text stops at {task.query[-30:]!r}.")
    if task.lang == "en":
        yield from _leftovers(task)
    yield from _cities(task)
    for passage in _passages(task, parameters):
        for found in _check_passage(task, passage, source):
            yield found if passage.field == _REQUEST else replace(found, severity="warning")  # no agent sees the rest
