"""The wording of a plugin's kinds, against their programs and their other language.

The catalog takes its own sentences on trust, since they are tested. Nothing has tested a user's, so each is read here.
Where a program is beyond reading, its limits are found by running it with other values.
"""

from collections.abc import Iterator
from dataclasses import replace

from audit.findings import PROGRAMS, Code, Finding, errors_in
from audit.text import DROPPED, bound_of, verify_text
from catalogs.catalog import Catalog
from catalogs.constraints import Constraint, compose_text
from catalogs.constraints.params import Number
from catalogs.constraints.written_terms import official_label
from tripforge.cities import BENCHMARK_CITIES, LANGS, Lang
from tripforge.dsl import compile_program
from tripforge.plans import Plan
from tripforge.queries import Query
from tripforge.sandbox import Sandbox

WRONG_WORDING = Code(
    "kind_wording_wrong", "error", "A plugin's kind is worded against its program or its other language.", "source"
)
UNCHECKED_WORDING = Code(
    "kind_wording_unchecked", "note", "The wording of a plugin's kind could not be checked in full.", "source"
)

_IN_WORDS = {"<=": "at most", ">=": "at least", "==": "exactly"}
_FAR = 1000  # times a value: beyond any plan


def check_users_kinds(
    query: Query, catalog: Catalog, seed_plan: Plan | None, sandbox: Sandbox | None
) -> Iterator[Finding]:
    """`seed_plan` must be valid. Without it, the two languages are still compared with each other."""
    for index, program in enumerate(query.programs):
        constraint = catalog.recognise(program)
        if constraint is None or not catalog.is_users(constraint):
            continue
        for part in filter(catalog.is_users, constraint.branches or [constraint]):
            fault = next(_wrong_bounds(part, seed_plan, sandbox), None)
            fault, is_verified = (fault, False) if fault else _reading(part, query, catalog, sandbox)
            if fault:
                yield WRONG_WORDING.at(query.uid, PROGRAMS.item(index), f"In the kind {part.key}, {fault}")
            elif not is_verified:
                message = f"Nothing contradicts {part.text(query.lang)!r}, but check it against the program yourself."
                yield UNCHECKED_WORDING.at(query.uid, PROGRAMS.item(index), message)


def _wrong_bounds(constraint: Constraint, plan: Plan | None, sandbox: Sandbox | None) -> Iterator[str]:
    for name, value in constraint.params.items():
        is_distinct = constraint.values.count(value) == 1  # else the sentence's figure may be the other parameter's
        if not isinstance(constraint.kind.params[name], Number) or not is_distinct:
            continue
        said = {
            sentence: bound
            for lang in LANGS
            for sentence in constraint.sentences(lang)
            if (bound := bound_of(sentence, lang, value))
        }
        if not said:
            continue
        first = next(iter(said))
        checked = _bound_by_running(constraint, name, plan, sandbox) if plan and sandbox else None
        for sentence, bound in said.items():
            if checked and bound != checked:
                yield f"{sentence!r} says {_IN_WORDS[bound]} {value}, but the program checks {_IN_WORDS[checked]}."
            elif not checked and bound != said[first]:
                yield f"{sentence!r} says {_IN_WORDS[bound]} {value}, but {first!r} says {_IN_WORDS[said[first]]}."


def _bound_by_running(constraint: Constraint, name: str, plan: Plan, sandbox: Sandbox) -> str | None:
    """A program that goes on holding as a figure grows, and fails as it shrinks, makes that figure an upper limit."""
    value = constraint.params[name]

    def status(figure: float) -> str:
        varied = replace(constraint, values=tuple((constraint.params | {name: figure}).values()))
        return compile_program(varied.program).status(plan, sandbox)

    lowest, own, highest = status(0), status(value), status(_FAR * (value + 1))
    bounds = {("fails", "holds"): "<=", ("holds", "fails"): ">=", ("fails", "fails"): "=="}
    return bounds.get((lowest, highest)) if own == "holds" else None


def _reading(
    constraint: Constraint, query: Query, catalog: Catalog, sandbox: Sandbox | None
) -> tuple[str | None, bool]:
    """What the text checker finds wrong with any phrasing, and whether it verifies them all."""
    is_verified = True
    for phrasing in range(constraint.kind.phrasings):
        alone = _alone(constraint, phrasing, query, query.lang, sandbox)
        verdicts = [(alone, verify_text(alone, sandbox=sandbox, catalog=catalog, trust_catalog=False))]
        if query.lang == "zh" and not constraint.places:  # only a glossary could name a place in English
            english = _alone(constraint.translated(official_label), phrasing, query, "en", sandbox)
            verdicts.append((english, verify_text(english, alone, catalog=catalog, trust_catalog=False)))
        for read, verdict in verdicts:
            # An implicit wish leaves its labels unsaid, which contradicts nothing.
            if errors := [error for error in errors_in(verdict.findings) if error.code != DROPPED.name]:
                return f"{read.text.splitlines()[-1]!r} is wrong. {errors[0].message}", False
            is_verified &= verdict.status == "verified"
    return None, is_verified


def _alone(constraint: Constraint, phrasing: int, query: Query, lang: Lang, sandbox: Sandbox | None) -> Query:
    """The query with this as its only requirement."""
    trip = query.trip.in_lang(lang, sandbox.known_cities if sandbox else BENCHMARK_CITIES)
    heading = compose_text(trip, [], [], lang)[1]
    return Query(query.uid, trip, (constraint.program,), f"{heading}\n{constraint.text(lang, phrasing)}", {})
