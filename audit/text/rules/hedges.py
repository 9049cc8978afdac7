"""A hard requirement is not put as an example, an estimate or something to do if possible."""

from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text.alignment import Statement
from audit.text.reading import Reading
from audit.text.tokens import Token

WEAKENED = Code(
    "weakened_requirement", "error", "The text allows more than its program, as with 'such as' or 'if possible'."
)

_HEDGES = frozenset(["like", "optional", "about"])


def _hedges(statement: Statement) -> Iterator[Token]:
    for clause in statement.clauses + statement.context:
        is_own = clause in statement.clauses
        for token in () if _HEDGES.isdisjoint(clause.tags) else clause.tokens:
            if "about" in token.tags:
                beside = clause.before(token)[-2:] if token is clause.tokens[-1] else clause.after(token)[:1]
                if is_own and "max" not in clause.tags and any(other.tags & {"number", "clock"} for other in beside):
                    yield token
            elif token.tags & _HEDGES and (is_own or len(clause.tokens) == 1):
                yield token


def check(reading: Reading) -> Iterator[Finding]:
    for statement in () if reading.free_form else reading.agreeing:
        if hedge := next(_hedges(statement), None):
            noun, like, _ = reading.query.text[slice(*hedge.span)].partition(" like")
            message = f"{reading.quote(hedge.span)} allows more than {statement.claim} in {statement.field}."
            yield reading.finding(WEAKENED, message, hedge.span, f"{noun}:" if like else None)
