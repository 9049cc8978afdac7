"""The layout of a report: its drafts, days, headings and timeline."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from tripforge.deepplanning.plans import INTERCITY, KINDS, RIDE
from tripforge.replies import answer_spans

from . import budget, details
from .amounts import NUMBER, SIGN, UNIT, with_plain_amounts
from .result import Conversion, Line, Problem

MAX_REPORT_CHARS, MAX_LINE_CHARS = 500_000, 2_000

_PLAN_TAG = re.compile(r"<(/?)plan>", re.IGNORECASE)
_LEADING_MARKS = re.compile(r"^(?:[^\w¥￥(（]|_|\d{1,2}[.、](?=\s))+")
_EMPHASIS = re.compile(r"\*\*|(?<![A-Za-z])`|`(?![A-Za-z])")
_DAY = re.compile(r"(?:day ?(\d{1,3})|第 ?(\d{1,3}|[一二三四五六七八九十]) ?天)(?![\da-z])", re.IGNORECASE)
_HEADER = re.compile(r"(?:(current city|当前城市)|accommodations?|住宿) ?[:：] ?(.*)", re.IGNORECASE)
CLOCK = r"(?<!\d)(\d{1,2})[:：](\d{2})(?!\d)"
_NEXT_DAY = r"(?: ?[(（]?(?:\+1|次日|next day)[)）]?)?"
_SLOT = re.compile(rf"{CLOCK}(?::00)? ?(?:[-‐‑–—−－~～至到→]|to){_NEXT_DAY} ?{CLOCK}(?::00)?{_NEXT_DAY}")
_TIMELINE = re.compile(rf"{_SLOT.pattern}\]? ?[|｜]([^|｜]*)[|｜]?(.*)")
_TIMELINE_WITHOUT_SLOT = re.compile(rf"{CLOCK}|[^|｜]*[|｜] ?(?:{'|'.join(KINDS)}) ?[|｜]")
_NO_HOTEL = re.compile(
    r"(?:[-–—－/]+|无|(?:无需|不)住宿|none|n/?a|(?:not|no accommodation|no hotel)(?: needed| required)?)?"
    r" ?(?:[(（].*[)）])?",
    re.IGNORECASE,
)
_MONEY = re.compile(rf"{SIGN} ?\d|{NUMBER} ?{UNIT}")
_STOPS = {"attraction": details.attraction, "meal": details.meal, "hotel": details.hotel}
_MOVES = {INTERCITY: details.intercity, RIDE: details.ride}


@dataclass(slots=True)
class _Day:
    number: int
    heading: Line
    headers: dict[str, tuple[Line, str]] = field(default_factory=dict)
    timeline: list[tuple[Line, re.Match[str]]] = field(default_factory=list)


def plan_blocks(reply: str) -> list[tuple[int, int]]:
    """The spans between `<plan>` and `</plan>` that are not thinking. Those before more thinking and a new plan go."""
    blocks: list[tuple[int, int]] = []
    for start, end in answer_spans(reply):
        tags = pairwise(_PLAN_TAG.finditer(reply, start, end))
        blocks = [(first.end(), second.start()) for first, second in tags if second[1] and not first[1]] or blocks
    return blocks


def lines_of(report: str) -> list[Line]:
    """The lines that say something, numbered as in an editor. A whole reply is narrowed to its plan blocks."""
    report = report.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    kept, position = [], 0
    for start, end in plan_blocks(report) or answer_spans(report):
        kept += ["\n" * report.count("\n", position, start), report[start:end]]
        position = end
    lines = []
    for number, raw in enumerate("".join(kept).split("\n"), 1):
        text = _LEADING_MARKS.sub("", " ".join(_EMPHASIS.sub("", raw).split()))
        if re.search(r"\w", text):
            lines.append(Line(number, raw, with_plain_amounts(text) if len(raw) <= MAX_LINE_CHARS else text))
    return lines


def _day_number(line: Line, following: Line | None, in_budget: bool) -> int | None:
    """The number of a day's heading. Budgets have lines that begin `Day 2:` too, but no timeline under them."""
    if not (found := _DAY.match(line.text)):
        return None
    header = following and _HEADER.match(following.text)
    opens_day = following and ((header and header[1]) or _SLOT.match(following.text))
    if not opens_day and (in_budget or _MONEY.search(line.text)):
        return None
    digits = found[1] or found[2]
    return int(digits) if digits.isdecimal() else "一二三四五六七八九十".index(digits) + 1


def _take(day: _Day, line: Line) -> bool:
    """Add a line to a day if it is one of its two headers or of its timeline."""
    if timed := _TIMELINE.match(line.text):
        day.timeline.append((line, timed))
        return True
    if (header := _HEADER.match(line.text)) and not _MONEY.match(header[2]):
        key = "current_city" if header[1] else "accommodation"
        return day.headers.setdefault(key, (line, header[2]))[0] is line
    return False


def _opened_day(number: int, heading: Line) -> _Day:
    day = _Day(number, heading)
    if (header := _HEADER.search(heading.text)) and header[1]:  # as in `Day 1: Current City: Eastbank`
        day.headers["current_city"] = heading, header[2]
    return day


def _why_unread(line: Line, in_budget: bool) -> str | None:
    """For a line that no day took: what is wrong with it, if it was meant for a timeline."""
    has_slot = _TIMELINE.match(line.text) if in_budget else _SLOT.search(line.text)
    if has_slot:
        return f"{line.text!r} is not `HH:MM-HH:MM | type | details` under a day"
    if not in_budget and _TIMELINE_WITHOUT_SLOT.match(line.text):
        return f"{line.text!r} has no readable HH:MM-HH:MM"
    return None


def _budget_without_heading(last_day: _Day, loose: list[Line]) -> list[Line]:
    """The lines after the last day, if they speak of money."""
    taken = [
        last_day.heading,
        *(line for line, _ in last_day.timeline),
        *(line for line, _ in last_day.headers.values()),
    ]
    end = max(line.number for line in taken)
    after = [line for line in loose if line.number > end]
    return after if any(budget.names_total(line) or _MONEY.search(line.text) for line in after) else []


def _layout(lines: list[Line], conversion: Conversion) -> tuple[list[_Day], list[list[Line]]]:
    """Sort the lines into days and budget sections, and report the rest."""
    days: list[_Day] = []
    budgets: list[list[Line]] = []
    loose: list[Line] = []
    in_budget = False
    for line, following in zip_longest(lines, lines[1:]):
        if len(line.raw) > MAX_LINE_CHARS:
            conversion.report(line, "unread_line", f"The line is over the limit of {MAX_LINE_CHARS:,} characters")
        elif (number := _day_number(line, following, in_budget)) is not None:
            days.append(_opened_day(number, line))
            in_budget = False
        elif days and not in_budget and _take(days[-1], line):
            continue
        elif why := _why_unread(line, in_budget):
            conversion.report(line, "unread_line", why)
        elif in_budget:
            budgets[-1].append(line)
        elif budget.HEADING.match(line.text):
            budgets.append([line])
            in_budget = True
        else:
            loose.append(line)
    if days and not in_budget and (closing := _budget_without_heading(days[-1], loose)):
        budgets.append(closing)
        loose = loose[: -len(closing)]
    for line in loose:
        conversion.report(line, "remark", f"The text {line.text[:80]!r} is not part of the plan")
    return days, budgets


def _as_written(found: details.Details, line: Line) -> details.Details:
    """Put back the odd spacing of a name, which reading a line evens out and the tables may have too."""
    for key in ("name", "from", "to"):
        name = found.get(key, "")
        if name not in line.raw and (written := re.search(r"\s+".join(map(re.escape, name.split())), line.raw)):
            found[key] = written[0]
    return found


def _headers(day: _Day, pointer: str, conversion: Conversion) -> dict[str, Any]:
    converted: dict[str, Any] = {"day_number": day.number}
    conversion.cite(f"{pointer}/day_number", day.number, day.heading.number)
    for key in ("current_city", "accommodation"):
        if key not in day.headers:
            conversion.report(day.heading, "missing_value", f"Day {day.number} has no {key.replace('_', ' ')} line")
            continue
        line, text = day.headers[key]
        if key == "current_city":
            converted[key] = text
        elif not _NO_HOTEL.fullmatch(text):
            name, price = details.take_price(text, "price_per_night", partial(conversion.report, line), details.ROOM)
            converted[key] = _as_written({"name": name, **price}, line)
        if key in converted:
            conversion.cite(f"{pointer}/{key}", converted[key], line.number)
    return converted


class _Unread(NamedTuple):
    """An activity that still lacks its details."""

    pointer: str
    line: Line
    third_column: str
    activity: dict[str, Any]


def _timelines(days: list[_Day], plan_days: list[dict[str, Any]]) -> Iterator[_Unread]:
    """Give each day its activities, and yield each."""
    for index, (day, converted) in enumerate(zip(days, plan_days, strict=True)):
        converted["activities"] = []
        for position, (line, timed) in enumerate(day.timeline):
            kind = re.sub("[ -]", "_", timed[5].strip(" []*").lower().replace("\\", ""))
            activity = {"time_slot": "{:02}:{:02}-{:02}:{:02}".format(*map(int, timed.groups()[:4])), "type": kind}
            converted["activities"].append(activity)
            yield _Unread(f"/daily_plans/{index}/activities/{position}", line, timed[6].strip(" |｜"), activity)


def _report_glued(mentions: list[tuple[Line, str]], known: Set[str], conversion: Conversion) -> None:
    for line, name in mentions:
        if name in known:
            continue
        starts = (name[:length] for length in range(len(name) - 1, 1, -1))
        if place := next((start for start in starts if start in known), None):
            conversion.report(line, "glued_remark", f"{name!r} is kept as written; the place may be {place!r}")


def _read_days(days: list[_Day], names: Set[str], conversion: Conversion) -> list[dict[str, Any]]:
    plan_days = [_headers(day, f"/daily_plans/{index}", conversion) for index, day in enumerate(days)]
    hotels = {day["accommodation"]["name"] for day in plan_days if "accommodation" in day}
    known = {*names, *hotels}
    stops: list[tuple[Line, str]] = []
    ends: list[tuple[Line, str]] = []
    # Stops come first, because their names tell where to split the `A - B` of a ride.
    stops_first = sorted(_timelines(days, plan_days), key=lambda unread: unread.activity["type"] in _MOVES)
    for pointer, line, text, activity in stops_first:
        kind, complain = activity["type"], partial(conversion.report, line)
        if kind not in KINDS:
            complain("unread_line", f"The type {kind!r} is none of {', '.join(KINDS)}")
        read = _STOPS.get(kind) or _MOVES.get(kind)
        found = activity["details"] = _as_written(read(text, known, complain), line) if read else {"description": text}
        conversion.cite(pointer, activity, line.number)
        if "name" in found:
            stops.append((line, found["name"]))
            known.add(found["name"])
        ends += [(line, found[key]) for key in ("from", "to") if key in found]
    _report_glued(stops, names or hotels | {name for _, name in ends}, conversion)
    _report_glued(ends, names or known, conversion)
    return plan_days


def convert_lines(lines: list[Line], names: Set[str]) -> Conversion:
    conversion = Conversion()
    days, budgets = _layout(lines, conversion)
    if not any(day.timeline for day in days):
        opening = f"; it begins {lines[0].text[:80]!r}" if lines else ""
        return Conversion(problems=[Problem(None, "no_plan", f"The report has no day with a timeline{opening}")])
    restarts = [later for earlier, later in pairwise(days) if later.number <= earlier.number]
    for day in restarts:
        message = f"Another draft begins at day {day.number}. Every day is kept as written; no draft is chosen"
        conversion.report(day.heading, "several_drafts", message)
    if restarts and len(budgets) > 1:
        conversion.report(budgets[1][0], "several_drafts", "The drafts have a budget each, so the plan has none")
        summary: dict[str, object] = {}
    else:
        summary = budget.read_budget([line for section in budgets for line in section], conversion)
    conversion.plan = {"budget_summary": summary} if summary else {}
    conversion.plan["daily_plans"] = _read_days(days, names, conversion)
    conversion.problems.sort(key=lambda problem: problem.line or 0)
    return conversion


def convert_report(report: str, names: Set[str] = frozenset()) -> Conversion:
    """Read a report. `names`, the task's places and stations, settle names that hold commas or dashes."""
    if len(report) > MAX_REPORT_CHARS:
        return Conversion(problems=[Problem(None, "no_plan", f"The report is over {MAX_REPORT_CHARS:,} characters")])
    return convert_lines(lines_of(report), names)
