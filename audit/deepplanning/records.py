"""A task against itself: its dates, and the shape of its constraints."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from audit.findings import Code, Finding
from tripforge.deepplanning.checks import CHINESE_WEEKDAYS, WEEKDAYS
from tripforge.deepplanning.database import MODES, number
from tripforge.deepplanning.scoring import ANSWER_FIELDS, BUDGET, DIRECTIONS, family_of
from tripforge.deepplanning.tasks import Task

ANSWER_MISSING = Code("answer_missing", "error", "A stored answer is absent, or is not in the task's tables.", "source")
DATE_MISMATCH = Code("date_mismatch", "error", "A date, weekday or length disagrees with the trip's dates.", "source")
UNSCORED = Code(
    "constraint_unscored", "error", "A constraint is misplaced or misnamed, so it is never scored.", "source"
)
PARTY_MISMATCH = Code("party_mismatch", "error", "A constraint or the rooms do not fit the party's size.", "source")
KEY_MISNAMED = Code(
    "key_misnamed", "warning", "A key says departure and its sentence arrival, or the reverse.", "source"
)

TEXT_FIELDS = ("query", "query_with_constraints")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
_DAY, _YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b", r"(?:,? (?P<year>\d{4}))?"
_DATES = (
    re.compile(r"(?P<year>\d{4})[-/](?P<month>\d{1,2})[-/](?P<day>\d{1,2})"),
    re.compile(r"(?:(?:(?P<year>\d{4})年)?(?P<month>\d{1,2})月)?(?<!\d)(?P<day>\d{1,2})[号日](?![线门店楼游])"),
    re.compile(rf"(?P<month>{_MONTH}) {_DAY}{_YEAR}"),
    re.compile(rf"\b{_DAY} (?:of )?(?P<month>{_MONTH}){_YEAR}"),
    re.compile(r"(?<=the )(?P<day>\d{1,2})(?:st|nd|rd|th)\b(?! (?:day|floor|night|of))"),
)
_WEEKDAY = re.compile(rf"(?:是|,? is |,? is a )(?:(?:周|星期)([{CHINESE_WEEKDAYS}天])|({'|'.join(WEEKDAYS)}))", re.I)
_ENDS = {
    "departure": re.compile(
        r"最[早晚](?:出发|发车|起飞)|(?:earliest|latest)[- ]depart|(?:departs|leaves) (?:the )?(?:earl|lat)", re.I
    ),
    "arrival": re.compile(r"最[早晚](?:到|抵)|(?:earliest|latest)[- ]arriv|arrives (?:the )?(?:earl|lat)", re.I),
}


def constraint_field(key: str, name: str = "") -> str:
    return f"meta_info.hard_constraints.{key}{f'.{name}' if name else ''}"


def timed_end(key: str, params: Mapping[str, Any]) -> str:
    """Whether a constraint goes by departure or by arrival. Its sentence counts before its key."""
    stated = (end for end, words in _ENDS.items() if words.search(str(params.get("constraint_context"))))
    return next(stated, "arrival" if "arrival" in key else "departure")


def dates_in(text: str) -> list[re.Match[str]]:
    found: list[re.Match[str]] = []
    for form in _DATES:
        taken = {position for other in found for position in range(*other.span())}
        found += [match for match in form.finditer(text) if taken.isdisjoint(range(*match.span()))]
    return sorted(found, key=lambda match: match.start())


def _parts(written: re.Match[str]) -> dict[str, int]:
    stated = {part: text for part, text in written.groupdict().items() if text}
    return {
        part: int(text) if text.isdecimal() else _MONTHS.index(text[:3].lower()) + 1 for part, text in stated.items()
    }


def _is_day(written: re.Match[str], day: date) -> bool:
    return all(getattr(day, part) == value for part, value in _parts(written).items())


def _rewritten(written: re.Match[str], day: date) -> str:
    """The right date, in the form of the wrong one."""
    text, offset = written[0], written.start()
    for part in sorted(_parts(written), key=written.start, reverse=True):
        old, value = written[part], getattr(day, part)
        new = f"{value:0{2 if re.search('[-/]', written[0]) else 1}d}" if old.isdecimal() else f"{day:%B}"
        text = text[: written.start(part) - offset] + new + text[written.end(part) - offset :]
    ending = "th" if day.day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return re.sub(r"(?<=\d)(?:st|nd|rd|th)", ending, text)


def _text_dates(task: Task, field: str, text: str) -> Iterator[Finding]:
    """The first date is the departure and the next the return, unless it is one that names the departure's weekday."""
    meta, dates = task.meta, dates_in(text)
    returns = any(_is_day(written, meta.return_date) for written in dates[1:])
    for index, written in enumerate(dates):
        weekday = _WEEKDAY.match(text, written.end())
        expected = meta.depart_date if index == 0 or weekday else meta.return_date
        during = index and returns and not weekday
        if not any(
            _is_day(written, day) for day in (map(meta.date_of, range(1, meta.days + 1)) if during else [expected])
        ):
            message = f"The text says {written[0]}, but the trip runs from {meta.depart_date} to {meta.return_date}."
            yield DATE_MISMATCH.at(
                task.id, field, message, span=written.span(), suggestion=_rewritten(written, expected)
            )
        if weekday:
            index = expected.weekday()
            right = CHINESE_WEEKDAYS[index] if weekday[1] else WEEKDAYS[index].capitalize()
            if (said := weekday[1] or weekday[2]).replace("天", "日").lower() != right.lower():
                message = f"The text's weekday is {said}, but {expected} is a {WEEKDAYS[index].capitalize()}."
                yield DATE_MISMATCH.at(
                    task.id, field, message, span=weekday.span(1 if weekday[1] else 2), suggestion=right
                )


def check_dates(task: Task) -> Iterator[Finding]:
    meta = task.meta
    derived = {"days": (meta.return_date - meta.depart_date).days + 1, "depart_weekday": meta.depart_date.isoweekday()}
    for name, right in derived.items():
        if getattr(meta, name) not in (None, right):
            message = f"{name} is {getattr(meta, name)}, but {meta.depart_date} to {meta.return_date} makes it {right}."
            yield DATE_MISMATCH.at(task.id, f"meta_info.{name}", message, suggestion=str(right))
    for field in TEXT_FIELDS:
        yield from _text_dates(task, field, task.record.get(field, ""))
    for key, params in meta.hard_constraints.items():
        for way, (_, _, day) in zip(DIRECTIONS, meta.journeys, strict=True):
            for name, latest in ((f"{way}_dep_time", 0), (f"{way}_arr_time", 2)):
                allowed = {str(date.fromordinal(day.toordinal() + later)) for later in range(latest + 1)}
                if (stamp := str(params.get(name) or "")) and stamp[:10] not in allowed:
                    message = f"The stored time is {stamp}, but this journey is on {day}."
                    yield DATE_MISMATCH.at(
                        task.id, constraint_field(key, name), message, span=(0, 10), suggestion=str(day)
                    )


def check_constraints(task: Task) -> Iterator[Finding]:
    meta = task.meta
    for key in filter(family_of, task.record["meta_info"]):
        yield UNSCORED.at(task.id, f"meta_info.{key}", f"{key} lies outside hard_constraints. Move it inside.")
    if not any(map(family_of, meta.hard_constraints)):
        yield UNSCORED.at(task.id, "meta_info.hard_constraints", "With no hard constraint, every plan scores 0.")
    if meta.room_number > meta.people_number:
        yield PARTY_MISMATCH.at(task.id, "meta_info.room_number", f"{meta.room_number} rooms for {meta.people_number}.")
    for key, params in meta.hard_constraints.items():
        if not (family := family_of(key)):
            yield UNSCORED.at(task.id, constraint_field(key), f"{key} begins with no prefix that the scorer knows.")
            continue
        answers = [f"{way}_{family}_no" for way in DIRECTIONS] if family in MODES else [ANSWER_FIELDS.get(family, "")]
        if not (number(params.get("max_budget")) if key == BUDGET else any(map(params.get, answers))):
            yield ANSWER_MISSING.at(task.id, constraint_field(key), f"{key} stores no answer.")
        if number(party := params.get("people_number", meta.people_number)) != meta.people_number:
            message = f"The constraint is for {party} people and the trip for {meta.people_number}."
            yield PARTY_MISMATCH.at(task.id, constraint_field(key, "people_number"), message)
        if re.search("earliest|latest", key) and (end := timed_end(key, params)) != timed_end(key, {}):
            message = f"The key is {key}, but its sentence goes by {end}: {params['constraint_context']}"
            yield KEY_MISNAMED.at(task.id, constraint_field(key), message)
