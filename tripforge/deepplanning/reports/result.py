"""What converting a report gives."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

# After one of these, the plan is not the whole of what the report says.
SERIOUS = ("no_plan", "several_drafts", "unread_line")


class Line(NamedTuple):
    number: int  # from 1
    raw: str
    text: str  # without list marks, bold marks and outer space, and with its amounts in plain digits


class Problem(NamedTuple):
    line: int | None
    code: str
    message: str


@dataclass(slots=True)
class Conversion:
    plan: dict[str, Any] | None = None
    lines: dict[str, int] = field(default_factory=dict)  # the JSON pointer of each value, to its line
    problems: list[Problem] = field(default_factory=list)
    method: str = "rules"

    @property
    def complete(self) -> bool:
        return not any(problem.code in SERIOUS for problem in self.problems)

    def value_at(self, pointer: str) -> Any:
        value: Any = self.plan
        for step in pointer.split("/")[1:]:
            value = value[int(step) if step.isdigit() else step]
        return value

    def report(self, line: Line | None, code: str, message: str) -> None:
        self.problems.append(Problem(line.number if line else None, code, message))

    def cite(self, pointer: str, value: object, line: int) -> None:
        """Record the line of a value, or of every value inside an object."""
        if isinstance(value, dict):
            for key, inner in value.items():
                self.cite(f"{pointer}/{key}", inner, line)
        else:
            self.lines[pointer] = line
