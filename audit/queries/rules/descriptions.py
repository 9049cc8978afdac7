"""A program that describes a place or a service accepts just what the sandbox gives for that description."""

from collections.abc import Iterator
from dataclasses import replace

from audit.findings import PROGRAMS, Code, Finding
from audit.queries.subject import QueryUnderAudit
from catalogs.catalog import Catalog
from catalogs.constraints import Constraint
from tripforge.queries import Query
from tripforge.sandbox import Sandbox
from tripforge.trip import Trip

WRONG_ANSWER = Code(
    "wrong_answer", "error", "A program's answer to a description, such as the cheapest hotel, is not the sandbox's."
)


def check(subject: QueryUnderAudit) -> Iterator[Finding]:
    if subject.sandbox:
        yield from check_descriptions(subject.query, subject.catalog, subject.sandbox)


def check_descriptions(query: Query, catalog: Catalog, sandbox: Sandbox) -> Iterator[Finding]:
    """Nothing is looked up in a sandbox that lacks the trip's cities, as one in the other language does."""
    trip = query.trip
    if not {trip.start_city, trip.target_city} <= sandbox.cities.keys():
        return
    for index, constraint in enumerate(map(catalog.recognise, query.programs)):
        if constraint is None:
            continue
        differences = [
            f"{part.key} has {_in_words(part.params[name])}, but the sandbox gives {_in_words(answer)}."
            for part in constraint.branches or [constraint]
            for name, answer in part.wrong_answers(trip, sandbox).items()
        ]
        if differences:
            mended = _mended(constraint, trip, sandbox)
            suggestion = mended.program if mended else None
            yield WRONG_ANSWER.at(query.uid, PROGRAMS.item(index), " ".join(differences), suggestion=suggestion)


def _in_words(value: object) -> str:
    if value is None or value == ():
        return "nothing"
    return ", ".join(map(repr, value)) if isinstance(value, tuple) else str(value)


def _mended(constraint: Constraint, trip: Trip, sandbox: Sandbox) -> Constraint | None:
    """With the sandbox's answers; None if nothing fits a description."""
    if constraint.branches:
        values = tuple(_mended(branch, trip, sandbox) for branch in constraint.branches)
    else:
        values = tuple({**constraint.params, **constraint.wrong_answers(trip, sandbox)}.values())
    params = constraint.kind.params.values()
    are_sound = all(param.accepts(value) for param, value in zip(params, values, strict=True))
    return replace(constraint, values=values) if are_sound else None
