"""Editing a query's text by pattern, without touching its names. None of this uses the checker's reading."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from catalogs.catalog import Catalog
from tripforge.queries import Query
from tripforge.requirements import Mention, Requirement, leaves, read_program, terms

HIDDEN = "\ue000"
CLOCK = r"\d\d:\d\d"
_BRACKETS = re.compile(r"[(（][^()（）]{2,}[)）]")


def one_more(digits: str) -> str:
    return str(int(digits) + 1)


@dataclass(frozen=True)
class Victim:
    """A clean query about to get one fault."""

    query: Query
    rng: Random
    catalog: Catalog

    @cached_property
    def terms(self) -> list[Mention]:
        return [term for program in self.query.programs for term in terms(program) if term.text in self.query.text]

    @cached_property
    def leaves(self) -> list[Requirement]:
        return [leaf for program in self.query.programs for leaf in leaves(read_program(program))]

    @cached_property
    def outline(self) -> str:
        """The text with its names and labels hidden, and its bracketed remarks blanked, at the same length."""
        text = self.query.text
        for term in sorted(self.terms, key=lambda term: -len(term.text)):
            text = text.replace(term.text, HIDDEN * len(term.text))
        return _BRACKETS.sub(lambda match: " " * len(match[0]), text)

    def find(self, pattern: str) -> list[re.Match[str]]:
        return list(re.finditer(pattern, self.outline, re.IGNORECASE))

    def with_text(self, text: str) -> Query:
        return replace(self.query, text=text, record=self.query.record | {"nature_language": text})

    def with_program(self, index: int, program: str) -> Query:
        programs = [*self.query.programs[:index], program, *self.query.programs[index + 1 :]]
        return replace(self.query, programs=tuple(programs), record=self.query.record | {"hard_logic_py": programs})

    def edited(self, *edits: tuple[tuple[int, int], str]) -> Query:
        text = self.query.text
        for (start, end), new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        return self.with_text(text)

    def swapped(self, one: tuple[int, int], other: tuple[int, int]) -> Query:
        text = self.query.text
        return self.edited((one, text[slice(*other)]), (other, text[slice(*one)]))

    def rewrites(self, table: Mapping[str, str | Callable[[str], str]]) -> Iterator[Query]:
        """One query for each match of each pattern, with that match replaced."""
        for pattern, new in table.items():
            for match in self.find(pattern):
                yield self.edited((match.span(), new if isinstance(new, str) else new(match[0])))
