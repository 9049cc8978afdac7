"""The first half of LLM-NeSy: a model turns a request into programs for the solver."""

import ast
import inspect
import re
from collections.abc import Iterator

from trials.agents.task import NoPlan, Task
from trials.conversation import Conversation
from trials.tools.lookups import nearest_names
from tripforge.dsl import FUNCTIONS, compile_program, parse_program
from tripforge.plans import INTERCITY, JOURNEY_MODES, MEALS, Plan
from tripforge.replies import object_in
from tripforge.sandbox import Sandbox
from tripforge.sandbox.layout import PLACE_TABLES

_REPAIRS = 5
_MAX_PROGRAMS = 50
_WORDS = frozenset([*INTERCITY, *JOURNEY_MODES, *MEALS, *PLACE_TABLES, "", "empty"])


def _signatures() -> Iterator[str]:
    for name, function in FUNCTIONS.items():
        parameters = inspect.signature(function).parameters.values()
        shown = (str(one.replace(annotation=one.empty)) for one in parameters if one.name != "sandbox")
        yield f"{name}({', '.join(shown)})"


def _names_in(program: str) -> Iterator[str]:
    """A program's strings, other than keys and times."""
    tree = parse_program(program)
    keys = {node.slice for node in ast.walk(tree) if isinstance(node, ast.Subscript)}
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=str(text)) if node not in keys and not re.fullmatch(r"\d\d:\d\d", text):
                yield text


def write_programs(task: Task, chat: Conversation, sandbox: Sandbox, sample_plan: Plan | None) -> list[str]:
    """The model's programs, repaired up to five times against run errors and unknown names. Faulty ones are dropped."""
    city = sandbox.city(task.query.trip.target_city)
    labels = [sorted({place.label for place in city.rows(kind)} - {""}) for kind in PLACE_TABLES]
    known = sorted({*_WORDS, *city.positions, *sandbox.cities, *(label for some in labels for label in some)})

    def faults_of(number: int, program: str) -> list[str]:
        compiled = compile_program(program)
        outcome = compiled.run(sample_plan, sandbox) if sample_plan else None
        if reason := compiled.problem or (outcome and outcome.status == "error" and outcome.reason):
            return [task.words("bad_program", number=number, reason=reason)]
        return [
            task.words("unknown_value", number=number, value=repr(name), nearest=nearest_names(name, known))
            for name in _names_in(program)
            if name not in known
        ]

    shown = {"functions": "\n".join(_signatures()), "labels": "\n".join(map(", ".join, labels))}
    chat.say(task.words("translate", **shown), "system")
    chat.say(task.request)
    sound = None
    for repairs_left in range(_REPAIRS, -1, -1):
        programs = (object_in(chat.reply().text, "programs") or {}).get("programs")
        faults = [task.words("no_programs")]
        if isinstance(programs, list):
            checked = {str(one): faults_of(number, str(one)) for number, one in enumerate(programs[:_MAX_PROGRAMS], 1)}
            sound = [program for program, own in checked.items() if not own]
            faults = [fault for own in checked.values() for fault in own]
        if not faults or not repairs_left:
            break
        chat.say(task.words("faults", faults="\n".join(f"- {fault}" for fault in faults)))
    if sound is None:
        raise NoPlan("The model's answer holds no programs.")
    return sound
