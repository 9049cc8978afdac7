"""Reading the times of a stop or of an intercity leg."""

from itertools import pairwise
from typing import NamedTuple

from audit.text.reader.clauses import Clause
from audit.text.reader.senses import bound_of
from audit.text.reader.tokens import Token
from tripforge.clock import to_clock
from tripforge.requirements.model import Condition, Op

Conditions = tuple[Condition, ...]

_HALF_DAY = 12 * 60
_EARLIEST_MORNING = 6 * 60  # a loose time before this is in the afternoon
_CUES = ("arrive", "leave", "begin", "finish")
_INCLUSIVE: dict[str, Op] = {"<": "<=", ">": ">="}


class Times(NamedTuple):
    """The conditions that a clause's times can mean: first those that are fair, the likeliest at the front."""

    fair: list[Conditions]
    stretches: list[Conditions]


class _Time(NamedTuple):
    minutes: int
    op: Op | None
    cue: str | None  # "arrive", "leave", "begin" or "finish"


def _cue(clause: Clause, clock: Token, lang: str) -> str | None:
    """The nearest word that says what happens at a time. Chinese puts it after the time more often than before."""
    sides = [clause.before(clock), clause.after(clock)]
    for side in sides[::-1] if lang == "zh" else sides:
        for token in side:
            if token.has("clock") or (token.has("pause") and side is sides[1]):
                break
            if token.has(*_CUES) and not token.has("listing", "cued"):
                token.tags |= {"cued"}
                token.used = True
                return next(cue for cue in _CUES if token.has(cue))
    return None


def _minutes(clocks: list[Token], is_evening: bool) -> list[int]:
    """In "between 2 and 4 pm" and 晚上六点到八点, one time tells the other's half of the day."""
    minutes = [int(clock.figure) for clock in clocks]
    for position, clock in enumerate(clocks):
        if not clock.has("loose"):
            continue
        follows_later = position > 0 and minutes[position] < minutes[position - 1]
        fits_before = position + 1 < len(clocks) and minutes[position] + _HALF_DAY < minutes[position + 1]
        if is_evening or follows_later or fits_before or minutes[position] < _EARLIEST_MORNING:
            minutes[position] += _HALF_DAY
    return minutes


def _read(clause: Clause, lang: str, *, is_evening: bool) -> tuple[list[_Time], bool]:
    """The times of a clause, and whether all may be twelve hours later."""
    clocks = clause.find("clock")
    is_range = len(clocks) == 2 and any(token.has("range") for token in clause.after(clocks[0])[:2])
    if is_range:
        clause.take("until", "range")
    times = []
    for clock, minutes in zip(clocks, _minutes(clocks, is_evening), strict=True):
        op = bound_of(clause, clock)
        clock.used = True
        times.append(_Time(minutes, _INCLUSIVE.get(op or "", op), _cue(clause, clock, lang)))
    is_loose = all(clock.has("loose") and time.minutes < _HALF_DAY for clock, time in zip(clocks, times, strict=True))
    return times, is_loose


def _conditions(fields: list[str], ops: list[Op], times: list[_Time], shift: int = 0) -> Conditions:
    parts = zip(fields, ops, times, strict=True)
    conditions = (Condition(field, op, to_clock(time.minutes + shift)) for field, op, time in parts)
    return tuple(sorted(conditions, key=lambda condition: condition.field != "start_time"))


def _times(
    times: list[_Time],
    fair: list[tuple[list[str], list[Op]]],
    stretches: list[tuple[list[str], list[Op]]],
    is_loose: bool,
) -> Times:
    shifts = (0, _HALF_DAY) if is_loose else (0,)
    return Times(
        *([_conditions(*shape, times, shift) for shift in shifts for shape in shapes] for shapes in (fair, stretches))
    )


def stop_times(clause: Clause, lang: str, *, is_hotel: bool) -> Times | None:
    """The times of a visit, a meal or a check-in; None if there are more than two."""
    if len(clause.find("clock")) > 2:
        return None
    is_evening = is_hotel or any(token.value == "dinner" for token in clause.tokens) or bool(clause.take("evening"))
    is_until = clause.has("until")
    times, is_loose = _read(clause, lang, is_evening=is_evening)
    field_of_cue = {"arrive": "start_time", "begin": "start_time", "leave": "end_time", "finish": "end_time"}
    if len(times) == 1:
        op, cue = times[0].op or "==", times[0].cue
        if cue or is_hotel or is_until:
            fields = [field_of_cue[cue] if cue else "end_time" if is_until else "start_time"]
        else:
            fields = ["end_time", "start_time"] if op == "<=" else ["start_time"]
        return _times(times, [([field], [op]) for field in fields], [], is_loose)
    first, second = (field_of_cue.get(time.cue or "") for time in times)
    fields = ["end_time", "start_time"] if first == "end_time" or second == "start_time" else ["start_time", "end_time"]
    if first and first == second:  # two limits on one end
        fields = [first, first]
    return _times(times, *_two_times(clause, times, fields), is_loose)


def _two_times(
    clause: Clause, times: list[_Time], fields: list[str]
) -> tuple[list[tuple[list[str], list[Op]]], list[tuple[list[str], list[Op]]]]:
    exact: list[Op] = ["==", "=="]
    window: list[Op] = [">=", "<="]
    throughout: list[Op] = ["<=", ">="]
    is_between = clause.has("between") and not any(time.op == "==" for time in times)
    clause.take("between", "all")
    if is_between and not all(time.op for time in times):
        cues = [time.cue for time in times if time.cue]
        if cues == ["arrive"] or cues == ["leave"]:
            return [(["start_time" if cues == ["arrive"] else "end_time"] * 2, window)], []
        return [(fields, window)], [(fields, throughout)]
    if any(time.op for time in times):
        return [(fields, [time.op or "==" for time in times])], []
    if all(time.cue for time in times):
        return [(fields, exact)], []
    return [(fields, exact), (fields, throughout)], [(fields, window)]


def leg_times(clause: Clause, lang: str) -> Times | None:
    """When a train or a flight leaves, or arrives if the words say so."""
    if len(clause.find("clock")) > 2:
        return None
    times, is_loose = _read(clause, lang, is_evening=bool(clause.take("evening")))
    is_home = clause.has("return") and any(
        one.has("inside") and other.has("city") for one, other in pairwise(clause.tokens)
    )
    cues = [time.cue or ("arrive" if is_home else "leave") for time in times]  # "back in Nanjing by eight"
    fields = ["end_time" if cue in ("arrive", "finish") else "start_time" for cue in cues]
    ops: list[Op] = [time.op or "==" for time in times]
    if len(times) == 2 and not all(time.op for time in times):
        clause.take("between")
        ops, fields = [">=", "<="], [max(fields, key=lambda field: field == "end_time")] * 2
    return _times(times, [(fields, ops)], [], is_loose)
