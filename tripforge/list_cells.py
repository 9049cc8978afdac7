"""A list of strings that a table holds in one cell: as JSON, as Python prints it, or as NumPy does, without commas."""

import ast
import re
import warnings

import msgspec

_STRING = re.compile(
    r"""[rRuU]?(?:"{3}(?:[^\\]|\\.)*?"{3}|'{3}(?:[^\\]|\\.)*?'{3}|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')""", re.DOTALL
)
# What is left when each string is replaced by `"`. Python would join two strings that lack the comma between them, so
# a list has either every comma or none.
_WITH_COMMAS = re.compile(r'\[\s*(?:"\s*,\s*)*+(?:"\s*)?\]')
_WITHOUT_COMMAS = re.compile(r'\[\s*(?:"\s+)*+"?\]')


def read_list_cell(cell: str) -> list[str] | None:
    """The strings in a cell; None if it is no list of strings, or if some of its commas are missing."""
    try:
        return msgspec.json.decode(cell, type=list[str])
    except (ValueError, RecursionError):
        return _printed_list(cell.strip())


def _printed_list(cell: str) -> list[str] | None:
    strings: list[str] = []
    outline: list[str] = []
    position = 0
    while position < len(cell):
        if string := _STRING.match(cell, position):
            strings.append(string[0])
            outline.append('"')
            position = string.end()
        elif cell[position] in "[]," or cell[position].isspace():
            outline.append(cell[position])
            position += 1
        else:
            return None
    if not any(form.fullmatch("".join(outline)) for form in (_WITH_COMMAS, _WITHOUT_COMMAS)):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(string) for string in strings]
    except (ValueError, SyntaxError):
        return None
