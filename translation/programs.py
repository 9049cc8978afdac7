"""Translating a program: whole string literals are swapped where the syntax tree has them, and nothing else moves."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

from catalogs.constraints.params import string_literal
from translation.glossary import Glossary, GlossaryEntry
from translation.names import has_chinese
from translation.terms import TripTerms, UnknownTerms
from tripforge.dsl import ProgramError, lift_literals
from tripforge.dsl.syntax import Syntax, prepared

_QUOTED = re.compile(r"""("[^"\n]*"|'[^'\n]*')""")


def meaning_in(
    programs: Sequence[str], text: str, terms: TripTerms, cities: Sequence[str] = ()
) -> GlossaryEntry | None:
    """What a name or label means. Where it has several meanings, the programs' use of it decides."""
    if not (meanings := terms.find(text, cities)):
        return None
    if len({entry.en for entry in meanings}) > 1:
        from tripforge.requirements import terms as mentions_in

        for mention in (mention for program in programs for mention in mentions_in(program) if mention.text == text):
            return terms.pick(text, mention.role, mention.kind, cities)
    return terms.pick(text, None, None, cities)


def _swaps(source: str, strings: Sequence[str], terms: TripTerms) -> dict[str, str]:
    cities = [text for text in strings if terms.glossary.cities.find(text)]
    swaps, unknown = {}, []
    for text in dict.fromkeys(strings):
        if entry := meaning_in([source], text, terms, cities):
            swaps[text] = entry.en
        elif city := terms.city_name(text):
            swaps[text] = city
        elif terms.stand_ins:
            swaps[text] = terms.stand_in(text)
        elif has_chinese(text) or terms.find(text):
            unknown.append(text)
    if unknown:
        raise UnknownTerms(unknown)
    return {text: english for text, english in swaps.items() if english != text}


@lru_cache(maxsize=2**10)
def _plain_pieces(text: str) -> list[str] | None:
    """Code and string literals in turn, if the tree of the program's shape shows that quotes alone mark them.

    Programs share a few shapes, so this saves parsing each one.
    """
    lifted = None if "#" in text else lift_literals(text)
    pieces = _QUOTED.split(text)
    strings = lifted and [value for value in lifted.literals if isinstance(value, str)]
    return pieces if strings == [piece[1:-1] for piece in pieces[1::2]] else None


def _literal_nodes(text: str) -> list[ast.Constant]:
    """In source order. A program that parses is translated even if the evaluator refuses it, as it will in English."""
    try:
        return Syntax(text).literals
    except ProgramError as refusal:
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = list(ast.walk(ast.parse(text)))
        except (SyntaxError, ValueError, MemoryError, RecursionError):
            raise refusal from None
        if not any(isinstance(node, ast.JoinedStr) for node in nodes):
            literals = (node for node in nodes if isinstance(node, ast.Constant))
            return sorted(literals, key=lambda node: (node.lineno, node.col_offset))
        if has_chinese(text):  # the parts of an f-string are not whole literals
            raise
        return []


def _spliced(text: str, nodes: Sequence[ast.Constant], swaps: Mapping[str, str]) -> str:
    data = text.encode()  # the tree counts columns in bytes
    line_starts = [0, *accumulate(map(len, data.splitlines(keepends=True)))]
    for node in reversed(nodes):
        start = line_starts[node.lineno - 1] + node.col_offset
        end = line_starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)
        # The evaluator's apostrophe repair rewrites single-quoted literals, and would double any escape in one.
        if isinstance(node.value, str) and (node.value in swaps or b"\\" in data[start:end]):
            data = data[:start] + string_literal(swaps.get(node.value, node.value)).encode() + data[end:]
    return data.decode()


def _without_chinese_comments(text: str) -> str:
    lines = io.StringIO(text, newline=None).readlines()
    for token in tokenize.generate_tokens(iter(list(lines)).__next__):
        if token.type == tokenize.COMMENT and has_chinese(token.string):
            lines[token.start[0] - 1] = lines[token.start[0] - 1].replace(token.string, "").rstrip() + "\n"
    return "".join(lines).rstrip("\n")


def swap_terms(source: str, terms: TripTerms, *, repair: bool = True) -> str:
    """A program in English. Raises `ProgramError` or `UnknownTerms`.

    `repair` is for `hard_logic_py`, which the evaluator reads through its apostrophe repair.
    """
    text = prepared(source, repair=repair)
    if repair and (pieces := _plain_pieces(text)):
        swaps = _swaps(source, [piece[1:-1] for piece in pieces[1::2]], terms)
        swapped = (string_literal(swaps[p[1:-1]]) if n % 2 and p[1:-1] in swaps else p for n, p in enumerate(pieces))
        return "".join(swapped)
    nodes = _literal_nodes(text)
    swaps = _swaps(source, [node.value for node in nodes if isinstance(node.value, str)], terms)
    english = _spliced(text, nodes, swaps)
    return _without_chinese_comments(english) if "#" in english and has_chinese(english) else english


def translate_program(source: str, glossary: Glossary, city: str) -> str:
    """A program of a trip to `city`, in English. Raises `ProgramError` or `UnknownTerms`."""
    return swap_terms(source, TripTerms(glossary, city))
