"""Splitting a program into its shape and its literals, so that work on a shape serves every program that has it."""

import re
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


def count_placeholders(shape: Syntax) -> int | None:
    """How many literals a shape takes; None if a prefix or a neighbour changed one, as in `b'?'` or `'?' '?'`."""
    return len(shape.literals) if all(node.value in (_TEXT, _NUMBER) for node in shape.literals) else None


@lru_cache(maxsize=1024)
def _places_in(shape: str) -> int | None:
    return count_placeholders(Syntax(shape).with_known_names())


def lift_literals(source: str) -> Lifted | None:
    """The shape and literals of an allowed program, after the apostrophe repair.

    Putting the literals into the shape's tree, in source order, gives exactly the program's tree. The answer is None
    for a refused program and for rare spellings (escapes, triple quotes, `0x1F`): use `parse_program` for those.
    """
    try:
        lifted = split_literals(prepared(source))
        return lifted if lifted and _places_in(lifted.shape) == len(lifted.literals) else None
    except ProgramError:
        return None
