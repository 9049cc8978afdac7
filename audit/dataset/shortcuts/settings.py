"""How much work goes into trying the shortcuts."""

from dataclasses import dataclass
from typing import Self

from tripforge.errors import InputError

DEFAULT_TIME_LIMIT = 0.25
_LONGEST_TIME_LIMIT = 3600


@dataclass(frozen=True)
class ShortcutSettings:
    sample: int | None = None  # how many queries are tried; by default it depends on the dataset's size
    time_limit: float = DEFAULT_TIME_LIMIT  # the solver's, for one query

    @classmethod
    def from_options(cls, sample: int | None, time_limit: float | None, *, for_report: bool) -> Self | None:
        """None if nobody has asked for the figures."""
        if sample is None and time_limit is None and not for_report:
            return None
        return cls(sample, DEFAULT_TIME_LIMIT if time_limit is None else time_limit)

    def __post_init__(self) -> None:
        if self.sample is not None and self.sample < 0:
            raise InputError(f"--shortcut-sample is {self.sample}. Give a number of queries, or 0 to try none.")
        if not 0 < self.time_limit <= _LONGEST_TIME_LIMIT:
            raise InputError(
                f"--shortcut-time-limit is {self.time_limit}. Give seconds above 0 and up to {_LONGEST_TIME_LIMIT}."
            )
