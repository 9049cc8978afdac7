"""The step in which a model writes a request's requirements as programs."""

import inspect
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from string import Template
from typing import Any

import msgspec

from audit.drafting.personal_data import without_personal_data
from audit.probing import behaviour_of, city_words
from tripforge.dsl import FUNCTIONS, compile_program
from tripforge.llm import Model, strict_object
from tripforge.nearest import nearest_names
from tripforge.plans import Plan
from tripforge.queries import Trip
from tripforge.requirements import terms
from tripforge.sandbox import Sandbox
from tripforge.sandbox.layout import PLACE_TABLES

MAX_PROGRAMS = 50
_ATTEMPTS = 3
_STRINGS = {"type": "array", "items": {"type": "string"}}
_CITY, _COUNT = {"type": ["string", "null"]}, {"type": ["integer", "null"]}
_SCHEMA = strict_object(
    {
        "trip": strict_object({"start_city": _CITY, "target_city": _CITY, "days": _COUNT, "people_number": _COUNT}),
        "programs": _STRINGS,
        "unwritten": _STRINGS,
    }
)


class WrittenRequirements(msgspec.Struct, frozen=True):
    trip: dict[str, str | int | None]  # the fields of a record; None for one that the text does not state
    programs: tuple[str, ...]
    unwritten: tuple[str, ...]  # the demands for which the model has no program


@cache
def _prompts() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("prompts.toml").read_text(encoding="utf-8"))


def _signatures() -> Iterator[str]:
    for name, function in FUNCTIONS.items():
        parameters = inspect.signature(function).parameters.values()
        shown = (str(one.replace(annotation=one.empty)) for one in parameters if one.name != "sandbox")
        yield f"{name}({', '.join(shown)})"


class ProgramBrief:
    """What a model is told before it writes programs for a trip, and after. Of the trip it sees the city's labels.

    A fault may quote `sample_plan`, on which each program is tried, so that must not be a private seed plan.
    """

    def __init__(self, trip: Trip, sandbox: Sandbox, sample_plan: Plan | None = None) -> None:
        self._trip, self._sandbox, self._sample_plan = trip, sandbox, sample_plan
        self._words = city_words(sandbox.city(trip.target_city), sandbox.lang)

    @cached_property
    def instructions(self) -> str:
        labels = "\n".join(", ".join(sorted(self._words.labels(kind) - {""})) for kind in PLACE_TABLES)
        functions, example = "\n".join(_signatures()), _prompts()["shared"]["example"]
        return self._say("instructions", functions=functions, labels=labels, example=example)

    def faults(self, programs: Sequence[str]) -> list[str]:
        """What is wrong with the programs whatever the request says, in words for the model."""
        return [
            fault for number, program in enumerate(programs[:MAX_PROGRAMS], 1) for fault in self._of(program, number)
        ]

    def sound(self, programs: Sequence[str]) -> list[str]:
        """The programs that have no fault, each once."""
        return [program for program in dict.fromkeys(programs[:MAX_PROGRAMS]) if not self._of(program, 0)]

    def _of(self, program: str, number: int) -> list[str]:
        if problem := compile_program(program).problem:
            return [self._say("bad_program", number=number, reason=problem)]
        if unknown := list(self._unknown_terms(program, number)):
            return unknown
        if self._sample_plan:
            outcome = compile_program(program).run(self._sample_plan, self._sandbox)
            if outcome.status == "error":
                return [self._say("bad_program", number=number, reason=outcome.reason)]
        behaviour = behaviour_of(program, self._trip, self._words, self._sandbox.known_cities)
        if behaviour.verdict is not None:
            return [self._say("constant_program", number=number, reason=behaviour.in_words)]
        return []

    def _unknown_terms(self, program: str, number: int) -> Iterator[str]:
        for term in terms(program):
            if term.role != "city" and term.text not in self._known:
                nearest = nearest_names(term.text, self._known)
                yield self._say("unknown_value", number=number, value=repr(term.text), nearest=nearest)

    @cached_property
    def _known(self) -> list[str]:
        labels = (label for kind in PLACE_TABLES for label in self._words.labels(kind))
        return sorted({*self._words.city.positions, *labels})

    def _say(self, prompt: str, **values: object) -> str:
        return Template(_prompts()[self._trip.lang][prompt]).substitute(values)


def write_requirements(text: str, brief: ProgramBrief, model: Model) -> WrittenRequirements:
    """Faulty programs are sent back. Raises `Rejected` if they stay faulty, or another `ModelError`."""

    def faults(reply: Any) -> list[str]:
        return brief.faults(reply["programs"])

    reply = model.json(
        without_personal_data(text), _SCHEMA, system=brief.instructions, accept=faults, attempts=_ATTEMPTS
    )
    return msgspec.convert(reply, WrittenRequirements)
