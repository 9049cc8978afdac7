"""Clock times as minutes after midnight. Hours do not wrap: 1,450 minutes is `24:10`."""

from functools import lru_cache

DAY = 24 * 60


@lru_cache(maxsize=4096)
def to_minutes(clock: str) -> int:
    """Read `HH:MM`; raises ValueError unless the first two `:` parts are integers."""
    hours, minutes = clock.split(":")[:2]
    return int(hours) * 60 + int(minutes)


@lru_cache(maxsize=4096)
def to_clock(minutes: int) -> str:
    return f"{minutes // 60:02d}:{minutes % 60:02d}"
