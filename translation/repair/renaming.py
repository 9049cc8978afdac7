"""Giving a name or a label another spelling, in programs and in text."""

import re
from collections.abc import Mapping

from translation.repair.edits import edited
from tripforge.dsl import lift_literals
from tripforge.queries import Query

_STRING = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""")


def strings_in(program: str) -> list[str]:
    """A program's distinct string literals, in order."""
    lifted = lift_literals(program)
    return list(dict.fromkeys(value for value in lifted.literals if isinstance(value, str))) if lifted else []


def with_strings(program: str, new_strings: Mapping[str, str]) -> str:
    """Swap whole string literals, keeping their quotes where the new value allows, and everything else as it is."""

    def swap(literal: re.Match[str]) -> str:
        quote, old = literal[0][0], re.sub(r"\\(['\"])", r"\1", literal[0][1:-1])
        new = new_strings.get(old, old)
        if new == old:
            return literal[0]
        return repr(new) if {quote, "\\", "\n", "\r"} & set(new) else f"{quote}{new}{quote}"

    return _STRING.sub(swap, program)


def renamed(query: Query, old: str, new: str) -> Query:
    programs = [with_strings(program, {old: new}) for program in query.programs]
    return edited(query, renamed_in_text(query, old, new), programs)


def renamed_in_text(query: Query, old: str, new: str) -> str:
    """The text with the new spelling, in the plural too. A longer name that holds the old one is left alone."""
    longer = [s for program in query.programs for s in (*strings_in(program), new) if len(s) > len(old)]
    protected = "".join(f"{re.escape(name)}|" for name in longer if old.casefold() in name.casefold())
    edge = "[A-Za-z0-9]"
    pattern = re.compile(rf"{protected}(?<!{edge})({re.escape(old)})(?=s?(?!{edge}))", re.IGNORECASE)
    return pattern.sub(lambda match: new if match[1] else match[0], query.text)
