"""A translation keeps its source's trip, and the structure, numbers and labels of its programs."""

import ast
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache

from audit.findings import Code, Finding
from audit.queries.case import Case
from audit.text.lexicon import label_key
from catalogs.labels import english_labels
from tripforge.cities import find_city
from tripforge.dsl import ProgramError, parse_program
from tripforge.queries import Query
from tripforge.requirements import is_understood, place_kind, read_program
from tripforge.requirements.model import Constant, HotelNear, Members, Scope

TRIP_CHANGED = Code("trip_changed", "error", "A city, the days or the party size differ from the source's.")
STRUCTURE = Code("structure_changed", "error", "A program differs from the source's in more than its language.")


def _outline(part: object) -> object:
    """A reading without its language: names are blanked and official labels made English."""
    if isinstance(part, Scope) and part.name:
        part = replace(part, name="name")
    elif isinstance(part, HotelNear):
        part = replace(part, place="name")
    elif isinstance(part, Members):
        values = part.values
        if part.feature == "label" and (kind := place_kind(part.scope)):
            values = tuple(label_key(english_labels(kind).get(label, label)) or "label" for label in values)
        elif part.feature == "name" and place_kind(part.scope):
            values = ("name",) * len(set(values))
        part = replace(part, values=tuple(sorted(values)))
    if is_dataclass(part):
        return type(part), *(_outline(getattr(part, field.name)) for field in fields(part))
    return tuple(map(_outline, part)) if isinstance(part, tuple) else part


@lru_cache(maxsize=1024)
def _structure(source: str) -> object:
    """What must not change in translation; None if the program does not parse."""
    requirement = read_program(source)
    try:
        tree = None if is_understood(requirement) and not isinstance(requirement, Constant) else parse_program(source)
    except ProgramError:
        return None
    if tree is None:
        return _outline(requirement)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(text := node.value, str):
            node.value = "name" if label_key(text) or not text.isascii() or text != text.lower() else text
    return ast.dump(tree)


def _trip(case: Case, source: Query) -> Iterator[Finding]:
    for field in ("start_city", "target_city", "days", "people_number"):
        ours, theirs = case.query.record[field], source.record[field]
        city = find_city(theirs) if isinstance(theirs, str) else None
        expected = city.in_lang(case.query.lang) if city else theirs
        if ours != expected and (city or isinstance(theirs, int)):
            yield TRIP_CHANGED.at(
                case.query.uid, field, f"It is {ours!r}, but the source has {theirs!r}.", suggestion=str(expected)
            )


def check(case: Case) -> Iterator[Finding]:
    if case.source is None:
        return
    yield from _trip(case, case.source)
    uid, programs = case.query.uid, case.query.programs
    unmatched = list(map(_structure, case.source.programs))
    if len(programs) != len(unmatched):
        yield STRUCTURE.at(
            uid, "hard_logic_py", f"There are {len(programs)} programs, but the source has {len(unmatched)}."
        )
        return
    for index, structure in enumerate(map(_structure, programs)):
        if structure in unmatched:
            unmatched.remove(structure)
        elif structure is not None and None not in unmatched:
            message = f"No program of the source has this logic, numbers and labels: …{programs[index][-80:]!r}."
            yield STRUCTURE.at(uid, f"hard_logic_py[{index}]", message)
