"""What became of the decisions that were sent."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from translation.repair.edits import differences
from translation.review.decisions import Decision
from tripforge.queries import Query

_CONTEXT = 20  # characters on each side of a difference
# `moved_on`: the state is no longer the one that was seen. `name_taken`: another place has the name.
Cause = Literal["moved_on", "name_taken"]


@dataclass(frozen=True)
class Conflict:
    """A decision that was not recorded, and what stands against it."""

    mine: Decision
    theirs: tuple[Decision, ...]  # those that stand on the same record or name, the latest last
    now: Query | str  # the record or the name as it stands; for `name_taken`, the other place
    wanted: Query | str  # as `mine` would leave it
    cause: Cause = "moved_on"

    def __str__(self) -> str:
        if self.cause == "name_taken":
            return f"The {self.mine.subject} cannot be called {self.wanted!r}, which is the name of the {self.now}."
        since = f"It now has: {'; '.join(map(str, self.theirs))}." if self.theirs else "It has changed since."
        opening = f"{self.mine.subject} is stale, and so in conflict. Not recorded: {self.mine}. {since}"
        return " ".join([opening, *self._both_sides()])

    def _both_sides(self) -> Iterator[str]:
        if not isinstance(self.now, Query) or not isinstance(self.wanted, Query):
            yield f"It is {self.now!r}, and would be {self.wanted!r}."
            return
        parts = (self.now.text, self.wanted.text), ("\n".join(self.now.programs), "\n".join(self.wanted.programs))
        for now, wanted in parts:
            if now != wanted:
                yield "It says “{}”, and would say “{}”.".format(*_where_they_differ(now, wanted))


def _where_they_differ(one: str, other: str) -> tuple[str, str]:
    pieces = list(differences(one, other))
    same_start, same_end = (len(text) if kind == "same" else 0 for kind, text in (pieces[0], pieces[-1]))
    start, end = max(0, same_start - _CONTEXT), max(0, same_end - _CONTEXT)
    return one[start : len(one) - end], other[start : len(other) - end]


@dataclass
class Receipt:
    recorded: list[Decision] = field(default_factory=list)
    repeated: list[Decision] = field(default_factory=list)  # sent before, or decided so already: nothing more is done
    conflicts: list[Conflict] = field(default_factory=list)
