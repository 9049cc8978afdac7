"""Translating a plan, and proving by execution that the translation changed no verdict."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec

from audit.findings import PROGRAMS
from translation.terms import TripTerms

if TYPE_CHECKING:
    from tripforge.evaluator import Verdict

# In JSON, a quote inside a string is always escaped, so this finds whole values of these keys and nothing else.
_NAMED = re.compile(r'("(?:start|end|position|start_city|target_city)"\s*:\s*)("[^"\\]*(?:\\.[^"\\]*)*")')


class PlanTranslator(dict[str, str]):
    """Translates the plans of one trip. A malformed or invalid plan stays so in the same way.

    It maps JSON strings to JSON strings and works on a plan's text, which is far quicker than on its tree.
    """

    def __init__(self, terms: TripTerms) -> None:
        self._terms = terms

    def __missing__(self, quoted: str) -> str:
        self[quoted] = quoted
        with suppress(ValueError):  # a broken file is for the judge to report
            self[quoted] = msgspec.json.encode(self._terms.in_plan(msgspec.json.decode(quoted))).decode()
        return self[quoted]

    def text(self, plans: str) -> str:
        """The JSON of one plan or a list of them, with English cities and places and no other change."""
        return _with_names(plans, self.__getitem__)


def _with_names(plans: str, new_name: Callable[[str], str]) -> str:
    parts = _NAMED.split(plans)
    parts[2::3] = map(new_name, parts[2::3])
    return "".join(parts)


def renamed_in_plans(plans: str, new_names: Mapping[str, str]) -> str:
    """The JSON of one plan or a list of them, with other names for these places and no other change."""

    def new_name(quoted: str) -> str:
        name = new_names.get(json.loads(quoted))
        return quoted if name is None else json.dumps(name, ensure_ascii=False)

    return _with_names(plans, new_name)


def translate_plan(plan: Any, terms: TripTerms) -> Any:
    """A plan with English cities and places."""
    return json.loads(PlanTranslator(terms).text(json.dumps(plan)))


def verdict_changes(chinese: "Verdict", english: "Verdict") -> Iterator[str]:
    """The parts of a verdict that differ between the two languages."""
    if chinese.schema != english.schema:
        yield "schema"
    yield from (flag for flag, failed in chinese.commonsense.items() if english.commonsense[flag] != failed)
    for number, (before, after) in enumerate(zip(chinese.hard, english.hard, strict=True)):
        if before != after:
            yield str(PROGRAMS.item(number))
    if chinese.valid == english.valid and chinese.preference != english.preference:
        yield "preference"
    if chinese.valid == english.valid and chinese.preference_py != english.preference_py:
        yield "preference_py"
