"""A condition on one activity as a list of conjunctions, any of which meets it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import product

from tripforge.requirements.logic import both, compare, either, negate, split
from tripforge.requirements.measures import MEASURES
from tripforge.requirements.symbols import (
    DAY,
    MODE,
    MODES,
    NAME,
    TYPE,
    Term,
    UnreadableError,
    Value,
    differ,
    is_a,
    is_constant,
)
from tripforge.requirements.walking import ALL_TYPES, INTERCITY_TYPES, PLACE_TYPES

MAX_CASES = 512
MEMBER_TYPE = Term("field", "member_type")  # the type, when it is what a set collects
_CATEGORIES = frozenset(
    [MEMBER_TYPE, NAME, DAY, *(Term("field", name) for name, measure in MEASURES.items() if measure.unit == "word")]
)


@dataclass(slots=True)
class Conjunction:
    """Tests that one activity must all pass, as in "a lunch or dinner, not by taxi, dearer than 50"."""

    allowed: dict[Term, list[Value]] = field(default_factory=dict)  # each category is one of these values
    excluded: dict[Term, list[Value]] = field(default_factory=dict)  # and none of these
    others: list[Value] = field(default_factory=list)


def one_of(subject: Term, values: Iterable[Value]) -> Value:
    return either(*(compare("==", subject, value) for value in values))


@cache
def is_intercity() -> Value:
    return one_of(TYPE, sorted(INTERCITY_TYPES))


def alternatives(condition: Value) -> list[list[Value]]:
    """The disjunctive normal form."""
    if is_a(condition, "or") or condition is False:
        found = [atoms for part in split("or", condition) for atoms in alternatives(part)]
    elif is_a(condition, "and") or condition is True:
        found = [[]]
        for part in split("and", condition):
            found = [one + other for one, other in product(found[: MAX_CASES + 1], alternatives(part))]
            if len(found) > MAX_CASES:
                break
    else:
        return alternatives(condition[1]) if is_a(condition, "branch") else [[condition]]
    if len(found) > MAX_CASES:
        raise UnreadableError
    return found


def _is_category(subject: Value) -> bool:
    return subject in _CATEGORIES or is_a(subject, "label")


def _case(atoms: list[Value]) -> Conjunction | None:
    """None if the atoms contradict one another."""
    case = Conjunction()
    for atom in dict.fromkeys(atoms):
        match atom:
            case ("compare", "==" | "!=" as op, subject, value) if _is_category(subject) and is_constant(value):
                (case.allowed if op == "==" else case.excluded).setdefault(subject, []).append(value)
            case _ if negate(atom) in atoms:
                return None
            case _:
                case.others.append(atom)
    if "" in case.excluded.get(NAME, ()):  # only a train or a flight has no position
        case.excluded[NAME].remove("")
        case.excluded.setdefault(TYPE, []).extend(INTERCITY_TYPES)
        if "" in case.allowed.get(NAME, ()):
            return None
    for subject, (value, *more) in case.allowed.items():
        if any(differ(value, other) for other in more):
            return None
        if not all(differ(value, other) for other in case.excluded.pop(subject, ())):
            return None
    if TYPE in case.excluded:
        case.allowed[TYPE] = sorted(ALL_TYPES.difference(case.excluded.pop(TYPE)))
    case.excluded = {subject: values for subject, values in case.excluded.items() if values}
    return None if case.allowed.get(TYPE) == [] or set(MODES) <= set(case.excluded.get(MODE, ())) else case


def _merge(cases: list[Conjunction], subject: Term) -> list[Conjunction]:
    """Join the cases that differ only in the values that they allow for one category."""
    merged: dict[object, Conjunction] = {}
    for case in cases:
        rest = frozenset((key, frozenset(values)) for key, values in case.allowed.items() if key != subject)
        excluded = frozenset((key, frozenset(values)) for key, values in case.excluded.items())
        kept = merged.setdefault((subject in case.allowed, rest, excluded, frozenset(case.others)), case)
        if subject in case.allowed:
            kept.allowed[subject] = list(dict.fromkeys(kept.allowed[subject] + case.allowed[subject]))
    return list(merged.values())


def conjunctions_of(condition: Value) -> list[Conjunction]:
    cases = [case for atoms in alternatives(condition) if (case := _case(atoms))]
    for subject in dict.fromkeys([TYPE, *(subject for case in cases for subject in case.allowed if subject != DAY)]):
        cases = _merge(cases, subject)
    return cases


def implies(condition: Value, consequence: Value) -> bool:
    """True only if the consequence surely follows."""
    return not any(_is_possible(case) for case in conjunctions_of(both(condition, negate(consequence))))


def _is_possible(case: Conjunction) -> bool:
    named = "" not in case.allowed.get(NAME, [""])
    return not (PLACE_TYPES if named else ALL_TYPES).isdisjoint(case.allowed.get(TYPE, ALL_TYPES))
