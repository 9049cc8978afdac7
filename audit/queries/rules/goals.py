"""A query's own goal can be scored, and the scores that it stores make a scale."""

from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.queries.subject import QueryUnderAudit
from tripforge.errors import InputError
from tripforge.evaluator.goals import SCALE_FIELDS, Goal, Scale

FAULTY_GOAL = Code("faulty_goal", "error", "A preference_py cannot be scored, or its stored scores make no scale.")


def check(subject: QueryUnderAudit) -> Iterator[Finding]:
    query = subject.query
    if not (goal := Goal.of(query.record)):
        return
    if goal.fault:
        yield FAULTY_GOAL.at(query.uid, "preference_py", f"It can score no plan: {goal.fault}.")
        return
    try:
        Scale.of(query, goal)
    except InputError as error:
        yield FAULTY_GOAL.at(query.uid, SCALE_FIELDS[-1], str(error))
