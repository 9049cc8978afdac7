"""Giving a name or a label another spelling, in programs and in text."""

import ast
import re
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from audit.findings import SENTENCES
from audit.settling import stamp, stamp_of, with_stamp
from catalogs.catalog import Catalog
from catalogs.constraints.params import string_literal
from catalogs.goals import recognise_goal
from translation.repair.edits import edited
from translation.repair.metadata import PROFILE_FIELD
from tripforge.dsl import repair_apostrophes
from tripforge.queries import Query

_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*""")
_LOOSELY_QUOTED = re.compile(r""""[^"\n]*"|'((?:[^'"\n]|(?<=\w)'(?=\w))*+)'""")


def _value(token: str) -> str | None:
    if token[0] == "#":
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(ast.literal_eval(token)) if "\\" in token else token[1:-1]
    except (SyntaxError, ValueError):
        return None


def strings_in(program: str) -> list[str]:
    """A program's distinct string literals, in order."""
    return list(dict.fromkeys(filter(None, map(_value, _STRING_OR_COMMENT.findall(repair_apostrophes(program))))))


def with_strings(program: str, new_strings: Mapping[str, str]) -> str:
    """Swap whole string literals, keeping their quotes where the new value allows, and everything else as it is."""

    def swap(token: re.Match[str]) -> str:
        quote, new = token[0][0], new_strings.get(_value(token[0]) or "")
        if new is None:
            return token[0]
        return string_literal(new) if {quote, "\\", "\n", "\r"} & set(new) else f"{quote}{new}{quote}"

    return _STRING_OR_COMMENT.sub(swap, program)


def requoted(program: str) -> str:
    """Double quotes for each single-quoted literal that has an apostrophe inside a word."""
    return _LOOSELY_QUOTED.sub(lambda found: f'"{found[1]}"' if "'" in (found[1] or "") else found[0], program)


def renamed(query: Query, old: str, new: str) -> Query:
    programs = [with_strings(program, {old: new}) for program in query.programs]
    return edited(query, renamed_in_text(query, old, new), programs)


def with_glossary_name(query: Query, old: str, new: str, catalog: Catalog) -> Query:
    """A record with a new name throughout. It asks for the same as before, so it stays verified."""
    loose = f"'{old}'" if "'" in old else None  # a program that the old name's apostrophe has broken
    programs = [requoted(program) if loose and loose in program else program for program in query.programs]
    result = renamed(edited(query, programs=programs), old, new)
    if goal_place(query) == old and (goal := recognise_goal(query.record["preference_py"])):
        kind, _ = goal
        fields = {"preference_py": kind.source(new)} | kind.wording(query.lang, new)
        result = replace(result, record=result.record | fields, file=None)
    if result is query:
        return query
    told_before, told = catalog.original(query), catalog.original(result)
    if told_before and told and told_before.text == query.text:
        result = edited(result, told.text)
    record = dict(result.record)
    if sentences := query.record.get(SENTENCES.name):
        record[SENTENCES.name] = [renamed_in_text(replace(query, text=sentence), old, new) for sentence in sentences]
    if isinstance(profile := record.get(PROFILE_FIELD), dict) and "constraint_metadata" in profile:
        record[PROFILE_FIELD] = profile | {"constraint_metadata": _swapped(profile["constraint_metadata"], old, new)}
    if verified := stamp_of(query):
        record = with_stamp(record, stamp(result, verified.by, verified.name))
    return replace(result, record=record)


def goal_place(query: Query) -> str:
    """The place that a record's preference goal names, if it has such a goal."""
    _, place = recognise_goal(query.record.get("preference_py")) or (None, "")
    return place


def _swapped(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {key: _swapped(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_swapped(item, old, new) for item in value]
    return new if value == old else value


def renamed_in_text(query: Query, old: str, new: str) -> str:
    """The text with the new spelling, in the plural too. A longer name that holds the old one is left alone."""
    longer = [s for program in query.programs for s in (*strings_in(program), new) if len(s) > len(old)]
    protected = "".join(f"{re.escape(name)}|" for name in longer if old.casefold() in name.casefold())
    edge = "[A-Za-z0-9]"
    pattern = re.compile(rf"{protected}(?<!{edge})({re.escape(old)})(?=s?(?!{edge}))", re.IGNORECASE)
    return pattern.sub(lambda match: new if match[1] else match[0], query.text)
