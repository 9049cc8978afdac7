"""The figures of a request: people, rooms, days, stars, amounts and times."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from audit.findings import FieldRef, Finding
from audit.text import ADDED, DROPPED, NUMBER, PEOPLE, TIME, Span, numbers_in, tokenize
from tripforge.clock import to_clock
from tripforge.deepplanning.database import number
from tripforge.deepplanning.tasks import Task

from .records import Parameters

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
_ORDINAL = re.compile(r"(?:[第前后头这那]|first |last )$")
_PARTY = ("people", "rooms")
# The parameters that a request must state, by the unit that it states them in.
_STATED_PARAMETERS = {
    "stars": ("hotel_star",),
    "amount": ("max_budget", "min_price", "max_price", "year_threshold"),
    "clock": ("start_hour", "end_hour"),
}


class _Figure(NamedTuple):
    unit: str
    value: float
    span: Span
    weak: bool  # "a" and 一 can state a 1 but contradict nothing


def _shown(unit: str, value: float) -> str:
    return {"clock": to_clock(int(value)), "amount": f"{value:g}"}.get(unit, f"{value:g} {unit}")


def _figures(text: str) -> list[_Figure]:
    figures = []
    for token in tokenize(text):
        if token.tags & {"number", "clock"} and isinstance(token.value, float):
            unit = next((unit for unit, word in _UNITS_AFTER.items() if word.match(text, token.end)), token.unit)
            if "clock" in token.tags:
                unit = "clock"
            elif token.value >= 100 or unit == "money":
                unit = "amount"
            part_of_trip = unit == "days" and (token.value == 1 or _ORDINAL.search(text[: token.start][-6:]))
            weak = "weak" in token.tags or bool(part_of_trip)
            if unit in ("people", "rooms", "days", *_STATED_PARAMETERS):
                figures.append(_Figure(unit, token.value, token.span, weak))
    if company := _COMPANY.search(text):
        others = numbers_in(company[0]) or [1]
        figures.append(_Figure("people", 1 + others[0], company.span(), weak=True))
    return figures


def _expected(task: Task, parameters: Parameters) -> dict[str, set[float]]:
    counts = {"people": task.meta.people_number, "rooms": task.meta.room_number, "days": task.meta.days}
    expected = {unit: {float(count)} for unit, count in counts.items()}
    for unit, names in _STATED_PARAMETERS.items():
        values = (number(params.get(name)) for params in parameters.values() for name in names)
        expected[unit] = {value * (60 if unit == "clock" else 1) for value in values if value is not None}
    return expected


def _same(unit: str, one: float, other: float) -> bool:
    return one % 720 == other % 720 if unit == "clock" else one == other  # 7 may mean 19:00


def _contradiction(task: Task, field: FieldRef, figure: _Figure, candidates: Iterable[float]) -> Finding:
    right = min(candidates, key=lambda value: abs(value - figure.value))
    message = f"The text says {_shown(figure.unit, figure.value)} and the record {_shown(figure.unit, right)}."
    code = {"people": PEOPLE, "clock": TIME}.get(figure.unit, NUMBER)
    fix = None if figure.unit == "clock" else f"{right:g}"
    return code.at(task.id, field, message, span=figure.span, suggestion=fix)


def _must_be_stated(unit: str, value: float, field: FieldRef) -> bool:
    """Only the request itself has to give the party's size, and no text has to give a 1 or the trip's length."""
    if unit in _PARTY and field.name != "query":
        return False
    return value > 1 and unit != "days"


def figures_against_record(task: Task, field: FieldRef, text: str, parameters: Parameters) -> Iterator[Finding]:
    nights = "days", task.meta.days - 1  # travellers count a stay's days so, too
    figures = [figure for figure in _figures(text) if (figure.unit, figure.value) != nights]
    for unit, values in _expected(task, parameters).items():
        stated = [figure for figure in figures if figure.unit == unit]
        unstated = sorted(value for value in values if not any(_same(unit, value, one.value) for one in stated))
        wrong = [one for one in stated if not one.weak and not any(_same(unit, value, one.value) for value in values)]
        if unstated or unit in _PARTY:
            yield from (_contradiction(task, field, figure, unstated or values) for figure in wrong)
        for value in unstated[len(wrong) :]:
            if _must_be_stated(unit, value, field):
                message = f"The record has {_shown(unit, value)}, which the text does not state."
                yield DROPPED.at(task.id, field, message)


def figures_against_source(task: Task, text: str, source: Task, source_text: str) -> Iterator[Finding]:
    figures, original = _figures(text), _figures(source_text)
    recorded = _expected(source, source.meta.hard_constraints)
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
