"""What the evaluator says of one plan."""

from typing import Any, Literal

import msgspec


class Reason(msgspec.Struct, frozen=True, gc=False):
    code: str  # stable
    message: str  # names the day, the activity and the values

    def __str__(self) -> str:
        return self.message


class OwnPreference(msgspec.Struct, frozen=True, omit_defaults=True):
    """The score of a query's `preference_py`."""

    goal: str  # its first line, such as `maximize attraction_count`
    score: float | None  # -1 if the plan fails commonsense or a constraint; None on an error
    true_score: float | None = None  # on the true plan; None unless the plan is strictly valid
    place: float | None = None  # from 0, at the query's typical score, to 1 at its best; None if it stores none
    beats_best: bool = False


class Verdict(msgspec.Struct, frozen=True, omit_defaults=True):
    uid: str
    schema: bool
    commonsense: dict[str, int]  # all 30 flags; 1 is failed
    hard: list[bool]
    preference: tuple[float, float, float] | None  # DAV, ATT and DDR of a valid plan
    outcomes: list[Literal["holds", "fails", "error"]]  # parallel to `hard`
    reasons: list[Reason]  # why the plan is not valid
    realism: list[Reason]  # what the benchmark accepts and no traveller could do
    groups_finished: int  # of the eight groups of commonsense rules; fewer after a crash
    preference_py: OwnPreference | None = None
    # Whether the plan is valid and has no realism line. None if the query lacks its programs.
    strict: bool | None = None
    # As `hard`, but true only if the program also holds on the sandbox's figures. None unless the plan is sensible.
    strict_hard: list[bool] | None = None
    lacks_programs: bool = False  # then `valid` says only that the plan passes the schema and commonsense

    @property
    def passes_commonsense(self) -> bool:
        return 1 not in self.commonsense.values()

    @property
    def valid(self) -> bool:
        """The benchmark's verdict. Realism is no part of it."""
        return self.schema and self.passes_commonsense and all(self.hard)

    def to_json(self) -> dict[str, Any]:
        """A verdict line."""
        line: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return line

    @staticmethod
    def from_json(line: dict[str, Any]) -> "Verdict":
        return msgspec.convert(line, Verdict)
