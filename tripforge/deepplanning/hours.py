"""Times of day as the benchmark reads them: a line's slot, a place's hours and a ride's allowance."""

import math
import re
from typing import NamedTuple

from tripforge.clock import DAY

from .database import Cells

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CHINESE_WEEKDAYS = "一二三四五六日"
_CLOCK = re.compile(r"\s*(\d{1,2}):(\d{1,2})\s*")


class Slot(NamedTuple):
    start: int
    end: int  # past 1,440 when the slot runs into the next day

    @property
    def minutes(self) -> int:
        return self.end - self.start


def read_slot(text: str, midnight: int = DAY - 1) -> Slot | None:
    """Read `HH:MM-HH:MM`. Most checks of the benchmark take `24:00` for 23:59."""
    times = []
    for part in text.split("-", 1):
        clock = _CLOCK.fullmatch(part)
        if clock is None or int(clock[2]) > 59 or (minutes := 60 * int(clock[1]) + int(clock[2])) > DAY:
            return None
        times.append(midnight if minutes == DAY else minutes)
    if len(times) != 2:
        return None
    start, end = times
    return Slot(start, end + DAY if end < start else end)


def opening_hours(row: Cells) -> Slot | None:
    return read_slot(f"{row['opening_time']}-{row['closing_time']}")


def is_always_open(row: Cells) -> bool:
    return row["opening_time"].lower() in ("全天开放", "open 24 hours")


def closed_on(row: Cells, weekday: int) -> bool:
    """Whether an attraction is shut on a weekday, Monday being 0."""
    days = {day.strip().lower() for day in re.split("[,，]", row["closing_dates"])}
    return not days.isdisjoint((WEEKDAYS[weekday], f"周{CHINESE_WEEKDAYS[weekday]}"))


def transfer_window(minutes: float) -> tuple[float, float]:
    return min(max(0, minutes - 5), minutes // 10 * 10), max(minutes + 5, math.ceil(minutes / 10) * 10)
