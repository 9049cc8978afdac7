"""What a benchmark case and its result are."""

from dataclasses import dataclass
from typing import Literal

Size = Literal["small", "usual", "large"]
Way = Literal["command", "python"]
SIZES: tuple[Size, ...] = ("small", "usual", "large")


class Skipped(Exception):
    """The case needs something that was not given."""


class Failed(Exception):
    """The work did not succeed, so its time means nothing."""


@dataclass(frozen=True)
class Goal:
    """Upper limits on a case's figure, which is its CPU seconds unless it is a probe."""

    reach: float | None = None
    aim: float | None = None
    megabytes: int | None = None
    upstream: str = ""  # the stated figure of ChinaTravel 2026.08
    size: Size = "usual"
    each: bool = False  # the figure is divided by the number of items
    times: tuple[str, Size] | None = None  # the figure is divided by that of this run


@dataclass(frozen=True)
class Case:
    """One piece of work. In `command` and `python`, `{name}` stands for that attribute of `Inputs`."""

    name: str
    counts: tuple[int | None, ...]  # of `items`, for each size that it has
    items: str
    command: str = ""  # the arguments of `tripforge`; " && " joins two commands
    python: str = ""  # "module: statements", which see the module's names
    goals: tuple[Goal, ...] = ()
    unit: str = ""  # set for a probe: an expression whose value is the figure, or the figure and a note
    finds_faults: bool = False  # the input has faults, so exit code 1 with a summary is success
    keeps: str = ""  # the command's output becomes this input, which then need not be made again
    notes: tuple[str, ...] = ()  # the keys of the command's summary to show

    @property
    def sizes(self) -> dict[Size, int]:
        return {size: count for size, count in zip(SIZES, self.counts, strict=False) if count is not None}

    @property
    def ways(self) -> list[Way]:
        texts: dict[Way, str] = {"command": self.command, "python": self.python}
        return [way for way, text in texts.items() if text]


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float
    figure: float


@dataclass(frozen=True)
class Result:
    case: str
    size: Size
    way: Way
    status: Literal["ok", "failed", "skipped"]
    cost: Cost | None = None
    note: str = ""
