"""A hard requirement is not put as an example, an estimate or something to do if possible."""

from collections.abc import Iterator
from itertools import chain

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
                if is_own and any(other.tags & {"number", "clock"} for other in beside):
                    yield token
            elif token.tags & _HEDGES and (is_own or len(clause.tokens) == 1):
                yield token


def _left_open(reading: Reading, statement: Statement) -> list[Token]:
    """A "need not" or a "may" before something that the program demands."""
    claim, (fact, first) = statement.claim, statement.stated[0]
    if fact.negated is not False:
        return []
    before = reading.clauses[first.clause].before(first)
    is_choice = claim.branches or claim.relation in ("any", "only") or "only" in statement.tags()
    tags = {"needless"} if is_choice or fact.tag not in ("name", "label") else {"needless", "may"}
    return [token for token in before if token.tags & tags]


def check(reading: Reading) -> Iterator[Finding]:
    for statement in () if reading.free_form else reading.agreeing:
        if hedge := next(chain(_hedges(statement), _left_open(reading, statement)), None):
            noun, like, _ = reading.query.text[slice(*hedge.span)].partition(" like")
            message = f"{reading.quote(hedge.span)} allows more than {statement.claim} in {statement.field}."
            yield reading.finding(WEAKENED, message, hedge.span, f"{noun}:" if like else None)
