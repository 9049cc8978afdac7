"""What an agent is given for one query."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from trials.profiles import may_use_everyday_words
from trials.settings import TrialSettings
from trials.tools.splits import preference_in_words, public_record
from tripforge.evaluator.goals import Goal
from tripforge.public import for_model
from tripforge.queries import Query
from tripforge.reading import read_text


class NoPlan(Exception):
    """The agent finished without a plan."""

    status = "no_plan"


@cache
def _prompts() -> dict[str, dict[str, str]]:
    return tomllib.loads(read_text(Path(__file__).with_name("prompts.toml")))


@dataclass
class Task:
    query: Query  # as the agent may see it
    conventions: str = ""  # what the everyday words of its text mean
    notes: dict[str, Any] = field(default_factory=dict)  # for the trajectory
    latest_plan: Any = None  # counts if the agent is cut short

    @classmethod
    def of(cls, query: Query, settings: TrialSettings, conventions: str = "") -> "Task":
        shown = public_record(query)
        if settings.oracle_translation:
            fields = for_model(query.record) if settings.shows_programs_outside else query.record
            shown["hard_logic_py"] = fields["hard_logic_py"]
            if goal := fields.get("preference_py"):
                shown["preference_py"] = goal
        return cls(Query.from_record(shown), conventions if may_use_everyday_words(query) else "")

    def words(self, key: str, **values: object) -> str:
        """A prompt in the query's language."""
        prompts = _prompts()
        return Template(prompts[self.query.lang][key]).substitute({"example": prompts["examples"].get(key), **values})

    def briefing(self, *instructions: str) -> str:
        """All that an agent is told before the request."""
        parts = list(instructions)
        if self.conventions:
            parts.append(self.words("conventions", conventions=self.conventions))
        return "\n\n".join(parts)

    @property
    def request(self) -> str:
        request = self.words("request", **public_record(self.query))
        if preference := preference_in_words(self.query):
            request += f"\n\n{preference}"
        if goal := Goal.of(self.query.record):
            request += f"\n\n{goal.line}\n```python\n{goal.program.source}\n```"
        if not self.query.programs:
            return request
        programs = "\n\n".join(f"```python\n{program}\n```" for program in self.query.programs)
        return f"{request}\n\n{self.words('programs', programs=programs)}"
