"""Splitting a program into its shape and its literals, so that work on a shape serves every program that has it."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from tripforge.dsl.syntax import ProgramError, Syntax, prepared

Literal = str | int | float

_UNUSUAL = r"\n\r\0\ud800-\udfff"
# The first character is matched by itself, which lets the search skip to it; each branch then looks back at it.
_TOKEN = re.compile(
    rf"""(["'#.\d](?:
        (?<=")[^"{_UNUSUAL}]*" | (?<=')[^'{_UNUSUAL}]*' | (?<=\#)[^{_UNUSUAL}]*
        | (?<!\w.)(?:(?<=\.)\d|(?<=\d))[\w.]*(?:(?<=[eE])[+-][\w.]+)?
    ))""",
    re.VERBOSE,
)
_PLAIN_FLOAT = re.compile(r"[0-9]+(\.[0-9]*)?([eE][+-]?[0-9]+)?")
_TEXT, _NUMBER = "?", 0
STATEMENT_START = re.compile(r"\n(?![\s#]|else\b|elif\b)")
# What stands before the bracket tells a list from a subscript.
_DISPLAY = re.compile(r"(?<=[=(&|][\[{])(?:'\?'|0)(?:, ?(?:'\?'|0))*(?=[\]}])")


class Lifted(NamedTuple):
    """`shape` is the program with `'?'` for each string and `0` for each number, and without its comments."""

    shape: str
    literals: tuple[Literal, ...]  # in source order; a minus sign stays in the shape


def split_literals(text: str) -> Lifted | None:
    """A guess by text alone, which is right if the shape's tree has a placeholder for each literal."""
    if "\\" in text or "'''" in text or '"""' in text:
        return None
    parts = _TOKEN.split(text)
    literals: list[Literal] = []
    for index in range(1, len(parts), 2):
        token = parts[index]
        if token[0] in "'\"":
            parts[index] = "'?'"
            literals.append(token[1:-1])
        elif token[0] == "#":
            parts[index] = ""
        elif token.isdecimal():
            if not token.isascii() or len(token) > 100 or (token[0] == "0" and token != "0"):
                return None
            parts[index] = "0"
            literals.append(int(token))
        elif _PLAIN_FLOAT.fullmatch(token):
            parts[index] = "0"
            literals.append(float(token))
        else:
            return None
    return Lifted("".join(parts), tuple(literals))


def fold_display(shape: str, literals: int) -> str | None:
    """If one list or set holds all the literals, the shape with a single one in it, which then stands for any number.

    A loop is left alone, since each of its turns pays for each literal.
    """
    display = None if "for" in shape else _DISPLAY.search(shape)
    if display and display[0].count(",") + 1 == literals:
        return f"{shape[: display.start()]}{_NUMBER}{shape[display.end() :]}"
    return None


def count_placeholders(shape: Syntax) -> int | None:
    """How many literals a shape takes; None if a prefix or a neighbour changed one, as in `b'?'` or `'?' '?'`."""
    return len(shape.literals) if all(node.value in (_TEXT, _NUMBER) for node in shape.literals) else None


class _Outline(NamedTuple):
    placeholders: int
    assigned: set[str]
    needed: Collection[str]


@lru_cache(maxsize=1024)
def _outline(shape: str) -> _Outline | None:
    try:
        syntax = Syntax(shape)
    except ProgramError:
        return None
    placeholders = count_placeholders(syntax)
    return None if placeholders is None else _Outline(placeholders, syntax.assigned, syntax.needed)


def _fits(lifted: Lifted, statements: list[str]) -> bool:
    """Whether each statement is allowed by itself, and together they take the literals and set every name they need."""
    placeholders = 0
    assigned: set[str] = set()
    needed: set[str] = set()
    for outline in map(_outline, statements):
        if outline is None:
            return False
        placeholders += outline.placeholders
        assigned |= outline.assigned
        needed.update(outline.needed)
    return placeholders == len(lifted.literals) and needed <= assigned


@lru_cache(maxsize=256)
def lift_literals(source: str) -> Lifted | None:
    """The shape and literals of an allowed program, after the apostrophe repair.

    Putting the literals into the shape's tree, in source order, gives exactly the program's tree. The answer is None
    for a refused program and for rare spellings (escapes, triple quotes, `0x1F`): use `parse_program` for those.
    """
    try:
        lifted = split_literals(prepared(source))
    except ProgramError:
        return None
    if lifted is None:
        return None
    # Statements repeat far more often than whole programs, but a line may also begin inside one.
    return lifted if _fits(lifted, STATEMENT_START.split(lifted.shape)) or _fits(lifted, [lifted.shape]) else None
