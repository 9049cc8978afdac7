"""What an agent is given for one query, and how its answer is read."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from trials.tools.splits import public_record
from tripforge.errors import InputError
from tripforge.queries import Query
from tripforge.reading import parse_json, read_text

_OUTPUT = re.compile(r"<output>((?:(?!<output>).)*?)</output>", re.DOTALL)
_OBJECT_START = re.compile(r'\{\s*"')
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[{}]')
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*+[\]}])')


class NoPlan(Exception):
    """The agent finished without a plan."""


@cache
def _prompts() -> dict[str, dict[str, str]]:
    return tomllib.loads(read_text(Path(__file__).with_name("prompts.toml")))


@dataclass
class Task:
    query: Query  # as the agent may see it
    notes: dict[str, Any] = field(default_factory=dict)  # for the trajectory
    latest_plan: Any = None  # counts if the agent is cut short

    @classmethod
    def of(cls, query: Query, *, show_programs: bool) -> "Task":
        programs = {"hard_logic_py": list(query.programs)} if show_programs else {}
        return cls(Query.from_record(public_record(query) | programs))

    def words(self, key: str, **values: object) -> str:
        """A prompt in the query's language."""
        prompts = _prompts()
        return Template(prompts[self.query.lang][key]).substitute(values, example=prompts["examples"].get(key))

    @property
    def request(self) -> str:
        request = self.words("request", **public_record(self.query))
        if not self.query.programs:
            return request
        programs = "\n\n".join(f"```python\n{program}\n```" for program in self.query.programs)
        return f"{request}\n\n{self.words('programs', programs=programs)}"


def _objects_in(text: str) -> list[str]:
    """The outermost balanced `{"...` spans, in one pass."""
    spans, position = [], 0
    while opening := _OBJECT_START.search(text, position):
        depth, position = 0, len(text)
        for token in _STRING_OR_BRACE.finditer(text, opening.start()):
            depth += (token[0] == "{") - (token[0] == "}")
            if not depth:
                position = token.end()
                spans.append(text[opening.start() : position])
                break
    return spans


def object_in(text: str, key: str) -> dict[str, Any] | None:
    """The last JSON object with `key`, from <output> tags first. Prose, fences and trailing commas are forgiven."""
    for part in *reversed(_OUTPUT.findall(text)), text:
        for span in [span for span in reversed(_objects_in(part)) if key in span]:
            with suppress(InputError):
                value: dict[str, Any] = parse_json(_TRAILING_COMMA.sub(r"\1", span), "The answer")
                if key in value:
                    return value
    return None
