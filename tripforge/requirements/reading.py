"""Reading programs, once for each shape: the reading of a shape is a template that other literals fill."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple, cast

from tripforge.dsl import ProgramError, lift_literals, parse_program
from tripforge.dsl.syntax import MAX_SOURCE_CHARS, unchecked_tree
from tripforge.requirements.interpreter import Interpreter
from tripforge.requirements.lowering import all_of, lower, opaque
from tripforge.requirements.model import AllOf, AnyOf, Constant, Opaque, Requirement
from tripforge.requirements.symbols import KEYWORDS, Slot, UnreadableError, Value
from tripforge.requirements.walking import is_understood

Filler = Callable[[Sequence[Value]], Any]

_EITHER_OPENING = "result_list=[]\n"
_BRANCH_END = "\nresult_list.append(result)\n"
_EITHER_CLOSING = _BRANCH_END + "result=False\nfor r in result_list:\n  result=result or r"


class _Reading(NamedTuple):
    requirement: Requirement
    preconditions: tuple[Requirement, ...] = ()
    stands_alone: bool = False  # it always sets `result`, and redefines nothing that another program could need
    trusting: bool = False  # a strict reading would differ


def read_program(source: str) -> Requirement:
    """What a program asks for. Never raises: what is not understood is `Opaque`, and a refused program is false."""
    return _read(source, strict=False).requirement


def preconditions(source: str) -> tuple[Requirement, ...]:
    """What a plan must meet for the program not to raise. A program that raises fails, whatever else it asks."""
    return _read(source, strict=False).preconditions


def necessities(source: str) -> Requirement:
    """What is true of every plan that the benchmark accepts with this program, however unordinary. For proofs."""
    if (reading := _read(source, strict=False)).trusting:
        reading = _read(source, strict=True)
    return AllOf((reading.requirement, *reading.preconditions))


def literal_nodes(tree: ast.AST) -> list[ast.Constant]:
    """The strings and numbers of a program, in source order."""
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    literals = (node for node in nodes if type(node.value) in (str, int, float))
    return sorted(literals, key=lambda node: (node.lineno, node.col_offset))


@lru_cache(maxsize=8192)
def _read(source: str, *, strict: bool) -> _Reading:
    if reading := _read_branches(source, strict):
        return reading
    if (lifted := lift_literals(source)) and all(map(_fits_a_float, lifted.literals)):
        literals: Sequence[Value] = lifted.literals
        # Equal literals share a slot, since equality is all that a reading can learn of them.
        pattern: tuple[Any, ...] = tuple(
            [(value if value in KEYWORDS else -1 - literals.index(value), type(value)) for value in literals]
        )
        if fill := _template(lifted.shape, pattern, strict):
            return cast(_Reading, fill(literals))
    try:
        tree = parse_program(source)
    except ProgramError:
        return _Reading(Constant(False))
    return _read_tree(tree, [node.value for node in literal_nodes(tree)], strict)


def _fits_a_float(literal: Value) -> bool:
    return not isinstance(literal, int) or abs(literal) < 1e300


def _read_branches(source: str, strict: bool) -> _Reading | None:
    """A short cut for the usual "either", whose branches pair up into far too many shapes to remember."""
    if not (source.startswith(_EITHER_OPENING) and source.endswith(_EITHER_CLOSING)) or len(source) > MAX_SOURCE_CHARS:
        return None
    branches = source[len(_EITHER_OPENING) : -len(_EITHER_CLOSING)].split(_BRANCH_END)
    if len(branches) < 2 or any("result_list" in branch for branch in branches):
        return None
    parts, needs, alone, trusting = zip(*(_read(branch, strict=strict) for branch in branches), strict=True)
    return _Reading(AnyOf(parts), tuple(dict.fromkeys(chain(*needs))), trusting=any(trusting)) if all(alone) else None


@lru_cache(maxsize=8192)
def _template(shape: str, pattern: tuple[tuple[Value, type], ...], strict: bool) -> Filler | None:
    """None if the reading may depend on the literals' own values."""
    values: list[Value] = [value if value in KEYWORDS else Slot(-1 - value, kind) for value, kind in pattern]
    slots = {value for value in values if isinstance(value, Slot)}
    if len({slot.index for slot in slots}) < len(slots):  # as with 5 and 5.0
        return None
    tree = unchecked_tree(shape)  # `lift_literals` has checked it
    for node, value in zip(literal_nodes(tree), values, strict=True):
        node.value = value
    reading = _read_tree(tree, values, strict)
    if not all(map(is_understood, (reading.requirement, *reading.preconditions))):
        return None
    return _filler(reading) or (lambda _: reading)


def _filler(template: Any) -> Filler | None:
    """A function from literals to a copy of the template with its slots filled; None if it has no slot."""
    if isinstance(template, Slot):
        return lambda literals: literals[template.index]
    if is_dataclass(template):
        parts = [getattr(template, field.name) for field in fields(template)]
    else:
        parts = list(template) if isinstance(template, tuple | frozenset) else []
    fillers = [(index, fill) for index, part in enumerate(parts) if (fill := _filler(part))]
    kind: Any = type(template)

    def filled(literals: Sequence[Value]) -> Any:
        copy = parts.copy()
        for index, fill in fillers:
            copy[index] = fill(literals)
        return kind(copy) if kind in (tuple, frozenset) else kind(*copy)

    return filled if fillers else None


def _read_tree(tree: ast.Module, literals: list[Value], strict: bool) -> _Reading:
    if not all(map(_fits_a_float, literals)):
        return _Reading(opaque(list(filter(_fits_a_float, literals))))
    interpreter = Interpreter(strict=strict)
    try:
        requirement = lower(interpreter.verdict(tree), literals)
        needs = tuple(dict.fromkeys(lower(need, literals) for need in interpreter.preconditions))
    except (UnreadableError, RecursionError):
        return _Reading(opaque(literals))
    if interpreter.may_raise and requirement != Constant(False) and is_understood(requirement):
        requirement = opaque(literals) if requirement == Constant(True) else all_of([requirement, Opaque()])
    return _Reading(requirement, needs, interpreter.stands_alone() and is_understood(requirement), interpreter.trusting)
