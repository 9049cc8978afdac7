"""A request against its record and its Chinese original, read with the text checker's rules."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from audit.findings import Finding
from audit.text.checker import LEFTOVER_CHINESE, TOO_LARGE
from audit.text.names import find_names, squeeze
from audit.text.quantities import fold_quantities, numbers_in
from audit.text.reading import MAX_TEXT_CHARACTERS
from audit.text.rules.additions import ADDED
from audit.text.rules.ending import TRUNCATED
from audit.text.rules.header import CITY, PEOPLE
from audit.text.rules.values import DROPPED, NAME_MISMATCH, NAME_SPACING, NUMBER, TIME
from audit.text.tokens import Span, scan
from tripforge.clock import to_clock
from tripforge.deepplanning.database import number
from tripforge.deepplanning.tasks import HAN, Task

from .records import TEXT_FIELDS, dates_in
from .vocabulary import KEY_CUES, LABELS, Cue

Parameters = Mapping[str, Mapping[str, Any]]

_QUOTED = re.compile(r"""(?<![A-Za-z\d])['‘"“](\S.{0,150}?)['’"”](?![A-Za-z\d])""")
_UNITS_AFTER = {
    "rooms": re.compile(r"间(?:房|[^\w]|[就哦哈])|[ -](?:(?!star)\w+ )?rooms?\b", re.I),
    "stars": re.compile(r"颗?星|[ -]stars?\b", re.I),
    "days": re.compile(r"[ -]day", re.I),
}
_COMPANY = re.compile(
    r"我[和跟与](?:我的?)?(?:\w[个位])?[男女好]?(?:朋友|同事|闺蜜|老婆|老公|爱人|对象)"
    r"|\b(?:my|a|\w+) (?:(?:boy|girl)?friends?|colleagues?|wife|husband|partner) and I\b"
    r"|\bwith (?:my |an? )?(?:\w+ )?(?:(?:boy|girl)?friends?|colleagues?|wife|husband|partner)\b",
    re.IGNORECASE,
)
_FINISHED = re.compile(r"(?:[.。!！?？~～][\"'”’)）]*|day|(?:周|星期).)\s*\Z")
# The parameters that a request must state, by the unit that it states them in.
_STATED_PARAMETERS = {
    "stars": ("hotel_star",),
    "amount": ("max_budget", "min_price", "max_price", "year_threshold"),
    "clock": ("start_hour", "end_hour"),
}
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


class _Figure(NamedTuple):
    unit: str
    value: float
    span: Span
    weak: bool  # "a" and 一 can state a 1 but contradict nothing


def _shown(unit: str, value: float) -> str:
    return {"clock": to_clock(int(value)), "amount": f"{value:g}"}.get(unit, f"{value:g} {unit}")


def strings_in(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    """Every string of a record, with its dotted path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from strings_in(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from strings_in(inner, f"{path}[{index}]")


def _leftovers(task: Task) -> Iterator[Finding]:
    for field, text in strings_in(task.record):
        for found in () if field.endswith("_cn") else HAN.finditer(text):
            label, around = LABELS.get(found[0]), text[max(found.start() - 20, 0) : found.end() + 20]
            message = f"{found[0]} is left in Chinese: {around!r}."
            yield LEFTOVER_CHINESE.at(task.id, field, message, span=found.span(), suggestion=label and label.english)


def _asked_names(task: Task) -> list[str]:
    """The places that the request itself must name."""
    names = []
    for key, params in task.meta.hard_constraints.items():
        names.append(params.get("attraction_name"))
        if key.endswith("_named"):
            listed = params.get("attraction_names")
            names += [params.get("restaurant_name"), *(listed if isinstance(listed, list) else ())]
    return [name for name in dict.fromkeys(names) if isinstance(name, str) and name.strip()]


def _names(task: Task, found: Mapping[Span, str]) -> Iterator[Finding]:
    text, names = task.query, _asked_names(task)
    quoted = [quote.span(1) for quote in _QUOTED.finditer(text)]
    for name in names:
        span = next((span for span in found if found[span] == name), None)
        if name in text:
            continue
        if span is None:
            others = [text[start:end] for start, end in quoted if text[start:end] not in names]
            hint = f" It quotes {', '.join(map(repr, others))}." if others else ""
            yield NAME_MISMATCH.at(task.id, "query", f"The text does not name {name!r}.{hint}")
            continue
        span = next((quote for quote in quoted if quote[0] <= span[0] and span[1] <= quote[1] + 1), span)
        written = text[slice(*span)]
        code = NAME_SPACING if squeeze(written) == squeeze(name) else NAME_MISMATCH
        yield code.at(task.id, "query", f"The text has {written!r} for {name!r}.", span=span, suggestion=name)


def _unaccented(text: str) -> str:
    return "".join(
        letter for letter in unicodedata.normalize("NFD", squeeze(text)) if not unicodedata.combining(letter)
    )


def _cities(task: Task) -> Iterator[Finding]:
    origin, destination = task.meta.org, task.meta.dest[0]
    for field in TEXT_FIELDS:
        text = task.record.get(field, "").replace("’", "'")
        for city in (origin, destination) if text else ():
            if _unaccented(city) not in _unaccented(text):
                yield CITY.at(task.id, field, f"The text does not name {city}.")
        backwards = rf"(?:从|from ){re.escape(destination)}(?:出发)?(?:去|到| to ){re.escape(origin)}"
        if (turned := re.search(backwards, text)) and origin not in text[: turned.start()]:
            message = f"The text goes {turned[0]}, but the trip is from {origin} to {destination}."
            yield CITY.at(task.id, field, message, span=turned.span())


def _plain_request(task: Task, names: Mapping[Span, str]) -> str:
    """The request with its names and dates blanked, so that their words and digits ask for nothing."""
    letters = list(task.query)
    for start, end in (*names, *(written.span() for written in dates_in(task.query))):
        letters[start:end] = "…" * (end - start)
    return "".join(letters)


def _figures(text: str) -> list[_Figure]:
    figures = []
    for token in fold_quantities(text, scan(text, {})):
        if token.tags & {"number", "clock"} and isinstance(token.value, float):
            unit = next((unit for unit, word in _UNITS_AFTER.items() if word.match(text, token.end)), token.unit)
            unit = "clock" if "clock" in token.tags else "amount" if token.value >= 100 or unit == "money" else unit
            weak = "weak" in token.tags or (unit, token.value) == ("days", 1)
            if unit in ("people", "rooms", "days", *_STATED_PARAMETERS):
                figures.append(_Figure(unit, token.value, token.span, weak))
    if company := _COMPANY.search(text):
        others = numbers_in(company[0]) or [1]
        figures.append(_Figure("people", 1 + others[0], company.span(), weak=True))
    return figures


def _expected(task: Task, parameters: Parameters) -> dict[str, set[float]]:
    expected = {"people": {float(task.meta.people_number)}, "rooms": {float(task.meta.room_number)}}
    for unit, names in _STATED_PARAMETERS.items():
        values = (number(params.get(name)) for params in parameters.values() for name in names)
        expected[unit] = {value * (60 if unit == "clock" else 1) for value in values if value is not None}
    return expected


def _same(unit: str, one: float, other: float) -> bool:
    return one % 720 == other % 720 if unit == "clock" else one == other  # 7 may mean 19:00


def _figures_against_record(task: Task, figures: list[_Figure], parameters: Parameters) -> Iterator[Finding]:
    for unit, values in _expected(task, parameters).items():
        stated = [figure for figure in figures if figure.unit == unit]
        unstated = sorted(value for value in values if not any(_same(unit, value, one.value) for one in stated))
        wrong = [one for one in stated if not one.weak and not any(_same(unit, value, one.value) for value in values)]
        for figure in wrong if unstated or unit in ("people", "rooms") else ():
            right = min(unstated or values, key=lambda value: abs(value - figure.value))
            message = f"The text says {_shown(unit, figure.value)} and the record {_shown(unit, right)}."
            fix = None if unit == "clock" else f"{right:g}"
            yield {"people": PEOPLE, "clock": TIME}.get(unit, NUMBER).at(
                task.id, "query", message, span=figure.span, suggestion=fix
            )
        for value in unstated[len(wrong) :]:
            if value > 1:
                yield DROPPED.at(
                    task.id, "query", f"The record has {_shown(unit, value)}, which the text does not state."
                )


def _figures_against_source(task: Task, figures: list[_Figure], source: Task) -> Iterator[Finding]:
    original = _figures(_plain_request(source, find_names(source.query, _asked_names(source))))
    recorded = _expected(source, source.meta.hard_constraints) | {"days": {float(source.meta.days)}}
    recorded["amount"] |= {source.meta.depart_date.year}
    for figure in figures:
        known = [one.value for one in original if one.unit == figure.unit] + list(recorded[figure.unit])
        if not figure.weak and not any(_same(figure.unit, figure.value, value) for value in known):
            message = f"The text says {_shown(figure.unit, figure.value)}, which the Chinese task does not."
            yield ADDED.at(task.id, "query", message, span=figure.span)
    for unit, count in (("people", task.meta.people_number), ("rooms", task.meta.room_number)):
        stated = {one.value for one in original if one.unit == unit and (unit == "rooms" or one.value > 1)}
        if stated and count == 1 and not any(figure.unit == unit for figure in figures):
            message = f"The Chinese text says {_shown(unit, max(stated))}, and this one gives no number of {unit}."
            yield DROPPED.at(task.id, "query", message)


def _cues(task: Task, text: str, parameters: Parameters) -> Iterator[Finding]:
    askers: dict[tuple[str, Cue], list[str]] = defaultdict(list)
    for key, params in parameters.items():
        cues = {words.replace("_", " "): cue for words, cue in KEY_CUES.items() if f"_{words}_" in f"_{key}_"}
        labels = [LABELS[value] for name in _LABEL_PARAMETERS if (value := str(params.get(name))) in LABELS]
        for asked in (cues | dict(labels)).items():
            askers[asked].append(key)
    for (what, cue), keys in askers.items():
        stated = len(re.findall(cue.zh if task.lang == "zh" else f"{cue.en}|{cue.zh}", text, re.IGNORECASE))
        if not stated:
            yield DROPPED.at(task.id, "query", f"{what!r} is required by {' and '.join(keys)}, but the text lacks it.")
        elif stated < len(keys):  # one word may serve two wishes
            message = f"The text says {what!r} less often than it is required, by {' and '.join(keys)}."
            yield DROPPED.at(task.id, "query", message, severity="warning")


def check_wording(task: Task, parameters: Parameters, source: Task | None = None) -> Iterator[Finding]:
    length = max(len(text) for side in (task, source or task) for _, text in strings_in(side.record))
    if length > MAX_TEXT_CHARACTERS:
        yield TOO_LARGE.at(task.id, "query", f"A text of {length:,} characters is over the limit.")
        return
    if source and _FINISHED.search(source.query[-40:]) and not _FINISHED.search(task.query[-40:]):
        yield TRUNCATED.at(task.id, "query", f"The text stops at {task.query[-30:]!r}.")
    names = find_names(task.query, _asked_names(task))
    request = _plain_request(task, names)
    figures = _figures(request)
    yield from _leftovers(task) if task.lang == "en" else ()
    yield from _names(task, names)
    yield from _cities(task)
    yield from _cues(task, request, parameters)
    yield from (mismatches := list(_figures_against_record(task, figures, parameters)))
    reported = {finding.span for finding in mismatches if finding.span}
    if source:
        yield from (found for found in _figures_against_source(task, figures, source) if found.span not in reported)
