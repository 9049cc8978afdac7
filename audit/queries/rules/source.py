"""A translation keeps its source's trip, and the structure, numbers, labels and places of its programs."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from audit.findings import PROGRAMS, Code, Finding
from audit.queries.subject import QueryUnderAudit
from audit.queries.twins import english_twins
from audit.text import label_key
from catalogs.labels import english_labels
from tripforge.dsl import ProgramError, parse_program
from tripforge.queries import Query
from tripforge.requirements import is_understood, place_kind, read_program, terms
from tripforge.requirements.model import Constant, HotelNear, Members, Scope

TRIP_CHANGED = Code("trip_changed", "error", "A city, the days or the party size differ from the source's.")
STRUCTURE = Code("structure_changed", "error", "A program differs from the source's in more than its language.")


class _Spelling(NamedTuple):
    """How a program's strings are compared."""

    english: frozenset[tuple[str, str]] = frozenset()  # of the source's terms, as the sandboxes pair them
    with_names: bool = False

    def in_english(self, text: str) -> str:
        return dict(self.english).get(text, text)

    def name(self, text: str) -> str:
        return self.in_english(text) if self.with_names else "name"


def _outline(part: object, spelling: _Spelling) -> object:
    """A reading without its language: names are blanked or made English, and so are labels."""
    if isinstance(part, Scope) and part.name:
        part = replace(part, name=spelling.name(part.name))
    elif isinstance(part, HotelNear):
        part = replace(part, place=spelling.name(part.place))
    elif isinstance(part, Members):
        values = part.values
        if part.feature == "label" and (kind := place_kind(part.scope)):
            labels = [english_labels(kind).get(label, label) for label in map(spelling.in_english, values)]
            if part.relation in ("any", "none", "only"):  # here two labels with one English name mean just that one
                labels = list(dict.fromkeys(labels))
            values = tuple(label_key(label) or "label" for label in labels)
        elif part.feature == "name" and place_kind(part.scope):
            values = tuple(map(spelling.name, set(values)))
        relation = "all" if part.relation == "any" and len(values) == 1 else part.relation
        part = replace(part, relation=relation, values=tuple(sorted(values)))
    if is_dataclass(part):
        return type(part), *(_outline(getattr(part, field.name), spelling) for field in fields(part))
    return tuple(_outline(item, spelling) for item in part) if isinstance(part, tuple) else part


@lru_cache(maxsize=1024)
def _structure(source: str, spelling: _Spelling) -> object:
    """What must not change in translation; None if the program does not parse."""
    requirement = read_program(source)
    try:
        tree = None if is_understood(requirement) and not isinstance(requirement, Constant) else parse_program(source)
    except ProgramError:
        return None
    if tree is None:
        return _outline(requirement, spelling)
    names = {term.text for term in terms(source) if term.role == "name"}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(text := node.value, str):
            is_term = label_key(text) or not text.isascii() or text != text.lower()
            node.value = spelling.name(text) if text in names else "name" if is_term else text
    return ast.dump(tree)


def _terms(query: Query, role: str) -> set[str]:
    return {term.text for program in query.programs for term in terms(program) if term.role == role}


def _spelling(subject: QueryUnderAudit, source: Query) -> _Spelling:
    """Names count only if both sandboxes have them all. One that is missing has a finding of its own."""
    if not (subject.city and subject.source_city):
        return _Spelling()
    twins = english_twins(subject.source_city, subject.city)
    names, own_names = _terms(source, "name"), _terms(subject.query, "name")
    used = own_names | _terms(subject.query, "label")
    english = {text: max(twins[text], key=used.__contains__) for text in names if text in twins}
    # A label's official English stands, unless the query uses this sandbox's own word for it.
    english |= {text: word for text in _terms(source, "label") for word in twins.get(text, ()) if word in used}
    return _Spelling(frozenset(english.items()), names <= english.keys() and own_names <= subject.city.positions.keys())


def _trip(subject: QueryUnderAudit, source: Query) -> Iterator[Finding]:
    for field in ("start_city", "target_city", "days", "people_number"):
        ours, theirs = subject.query.record[field], source.record[field]
        city = subject.cities.find(theirs) if isinstance(theirs, str) else None
        expected = city.in_lang(subject.query.lang) if city else theirs
        if ours != expected and (city or isinstance(theirs, int)):
            yield TRIP_CHANGED.at(
                subject.query.uid, field, f"It is {ours!r}, but the source has {theirs!r}.", suggestion=str(expected)
            )


def _unmatched(programs: Sequence[str], originals: Sequence[str], spelling: _Spelling) -> Iterator[int]:
    """The programs that no original accounts for, in whatever order they are."""
    own_spelling = _Spelling(with_names=spelling.with_names)  # shared by many records, so its outlines stay cached
    left = [_structure(original, spelling if terms(original) else own_spelling) for original in originals]
    for index, program in enumerate(programs):
        structure = _structure(program, own_spelling)
        if structure in left:
            left.remove(structure)
        elif structure is not None and None not in left:
            yield index


def check(subject: QueryUnderAudit) -> Iterator[Finding]:
    if subject.source is None:
        return
    yield from _trip(subject, subject.source)
    uid, programs, originals = subject.query.uid, subject.query.programs, subject.source.programs
    if len(programs) != len(originals):
        yield STRUCTURE.at(uid, PROGRAMS, f"There are {len(programs)} programs, but the source has {len(originals)}.")
        return
    spelling = _spelling(subject, subject.source)
    parts = "logic, numbers, labels and places" if spelling.with_names else "logic, numbers and labels"
    for index in _unmatched(programs, originals, spelling):
        message = f"No program of the source has this {parts}: …{programs[index][-80:]!r}."
        yield STRUCTURE.at(uid, PROGRAMS.item(index), message)
