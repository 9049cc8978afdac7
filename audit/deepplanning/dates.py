"""Every copy of a trip's dates against the departure and return in `meta_info`."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from audit.findings import Code, Finding
from tripforge.deepplanning.hours import CHINESE_WEEKDAYS, WEEKDAYS
from tripforge.deepplanning.scoring import DIRECTIONS
from tripforge.deepplanning.tasks import Task

from .records import TEXT_FIELDS, constraint_field, meta_field

DATE_MISMATCH = Code("date_mismatch", "error", "A date, weekday or length disagrees with the trip's dates.", "source")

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
_WEEKDAY = re.compile(
    rf"(?:是|,? is |,? is a )(?:(?:周|星期)(?P<zh>[{CHINESE_WEEKDAYS}天])|(?P<en>{'|'.join(WEEKDAYS)}))", re.I
)
_MOST_NIGHTS_ABOARD = 2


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
    digits = 2 if re.search("[-/]", text) else 1
    for part in sorted(_parts(written), key=written.start, reverse=True):
        old, value = written[part], getattr(day, part)
        new = str(value).zfill(digits) if old.isdecimal() else f"{day:%B}"
        text = text[: written.start(part) - offset] + new + text[written.end(part) - offset :]
    ending = "th" if day.day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return re.sub(r"(?<=\d)(?:st|nd|rd|th)", ending, text)


def _text_dates(task: Task, field: str, text: str) -> Iterator[Finding]:
    """The first date is the departure and the next the return, unless it is one that names the departure's weekday."""
    meta, dates = task.meta, dates_in(text)
    states_return = any(_is_day(written, meta.return_date) for written in dates[1:])
    for position, written in enumerate(dates):
        weekday = _WEEKDAY.match(text, written.end())
        is_departure = position == 0 or weekday is not None
        expected = meta.depart_date if is_departure else meta.return_date
        may_be_any_day = states_return and not is_departure
        allowed = map(meta.date_of, range(1, meta.days + 1)) if may_be_any_day else [expected]
        if not any(_is_day(written, day) for day in allowed):
            message = f"The text says {written[0]}, but the trip runs from {meta.depart_date} to {meta.return_date}."
            right = _rewritten(written, expected)
            yield DATE_MISMATCH.at(task.id, field, message, span=written.span(), suggestion=right)
        if weekday:
            yield from _text_weekday(task, field, weekday, expected)


def _text_weekday(task: Task, field: str, written: re.Match[str], day: date) -> Iterator[Finding]:
    english = WEEKDAYS[day.weekday()].capitalize()
    lang, right = ("zh", CHINESE_WEEKDAYS[day.weekday()]) if written["zh"] else ("en", english)
    if written[lang].replace("天", "日").lower() != right.lower():
        message = f"The text's weekday is {written[lang]}, but {day} is a {english}."
        yield DATE_MISMATCH.at(task.id, field, message, span=written.span(lang), suggestion=right)


def _mended_days(leaves: str, arrives: str, day: date) -> dict[str, date]:
    """The right date of each end of a journey whose stored date does not fit its `day`."""
    if leaves in ("", str(day)):
        possible_arrivals = [str(day + timedelta(nights)) for nights in range(_MOST_NIGHTS_ABOARD + 1)]
        return {"arr": day} if arrives and arrives not in possible_arrivals else {}
    if not arrives:
        return {"dep": day}
    is_overnight = arrives > leaves
    return {"dep": day, "arr": day + timedelta(1) if is_overnight else day}


def _stored_dates(task: Task, key: str, way: str, day: date) -> Iterator[Finding]:
    params = task.meta.hard_constraints[key]
    stamps = {end: str(params.get(f"{way}_{end}_time") or "") for end in ("dep", "arr")}
    for end, right in _mended_days(stamps["dep"][:10], stamps["arr"][:10], day).items():
        if not stamps[end].startswith(str(right)):
            message = f"The stored time is {stamps[end]}, but this journey is on {day}."
            field = constraint_field(key, f"{way}_{end}_time")
            yield DATE_MISMATCH.at(task.id, field, message, span=(0, 10), suggestion=str(right))


def check_dates(task: Task) -> Iterator[Finding]:
    meta = task.meta
    derived = {"days": (meta.return_date - meta.depart_date).days + 1, "depart_weekday": meta.depart_date.isoweekday()}
    for name, right in derived.items():
        if getattr(meta, name) not in (None, right):
            message = f"{name} is {getattr(meta, name)}, but {meta.depart_date} to {meta.return_date} makes it {right}."
            yield DATE_MISMATCH.at(task.id, meta_field(name), message, suggestion=str(right))
    for field in TEXT_FIELDS:
        yield from _text_dates(task, field, task.record.get(field, ""))
    for key in meta.hard_constraints:
        for way, (_, _, day) in zip(DIRECTIONS, meta.journeys, strict=True):
            yield from _stored_dates(task, key, way, day)


def confirms_dates(task: Task) -> bool:
    """Whether the request has the departure of `meta_info`, and it or the trip's length has the return."""
    meta, dates = task.meta, dates_in(task.query)
    if not dates or not _is_day(dates[0], meta.depart_date):
        return False
    if later := [written for written in dates[1:] if not _WEEKDAY.match(task.query, written.end())]:
        return any(_is_day(written, meta.return_date) for written in later)
    return meta.date_of(meta.days) == meta.return_date
