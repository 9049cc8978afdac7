"""A value means what its program means: wanted or banned, an upper or a lower bound, a window or an exact time."""

from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text.alignment import Statement
from audit.text.claims import Fact
from audit.text.reading import Reading
from audit.text.senses import Bound, bound_of, is_negated
from audit.text.tokens import Token

NEGATION = Code("negation_flipped", "error", "The text bans what its program asks for, or asks for what it bans.")
BOUND = Code("bound_flipped", "error", "The text bounds a number or a time in another direction than its program.")
WINDOW = Code(
    "source_window_mismatch",
    "warning",
    "The text asks for a stop within two times; the program demands the whole interval or those exact times.",
    "source",
)

_WORDS = {"<=": "at most", "<": "less than", ">=": "at least", ">": "more than", "==": "exactly", "!=": "not"}
_TIME_WORDS = _WORDS | {"<=": "no later than", "<": "before", ">=": "no earlier than", ">": "after"}


def _bound(reading: Reading, statement: Statement, token: Token) -> Bound:
    bound = bound_of(reading.clauses[token.clause], token)
    if bound.op is None and "number" in token.tags:
        # "500 yuan, at most" has its bound in the next clause.
        for clause in statement.context:
            if not clause.remark and clause.tags.isdisjoint(("number", "any", "meet")):
                for tag, op in (("max", "<="), ("min", ">=")):
                    if tag in clause.tags and "neg" not in clause.tags:
                        return Bound(op, None)
    return bound


def _fits(fact: Fact, said: str | None) -> bool:
    if said is None:  # a bare sum or distance is a limit
        return fact.op == "==" or (fact.op in ("<=", "<") and fact.unit in ("money", "km"))
    is_count = fact.tag == "number" and fact.unit is None
    return said == fact.op or (not is_count and fact.op is not None and said[0] == fact.op[0])


def _bound_finding(reading: Reading, statement: Statement, fact: Fact, token: Token, said: str | None) -> Finding:
    words = _TIME_WORDS if fact.tag == "clock" else _WORDS
    span = reading.clauses[token.clause].span
    says, has = words[said or "=="], words[fact.op or "=="]
    message = f"{reading.quote(span)} says {says} {fact}, but {statement.field} has {has} {fact}."
    return reading.finding(NEGATION if said == "!=" else BOUND, message, span, if_free_form=None if said else "warning")


def _names_end_first(statement: Statement) -> bool:
    ends = (token.tags & {"starts", "ends"} for clause in statement.clauses for token in clause.tokens)
    return "ends" in next(filter(None, ends), frozenset())


def _interval(reading: Reading, statement: Statement) -> Iterator[Finding]:
    shape, tags = statement.claim.shape, statement.tags()
    times = [
        (fact, token, _bound(reading, statement, token)) for fact, token in statement.stated if fact.tag == "clock"
    ]
    # In "from 9:00 until 10:00" the two words only mark the ends.
    said = [None if word and word.tags & {"from", "until", "between"} else op for _, _, (op, word) in times]
    for (fact, token, bound), op in zip(times, said, strict=True):
        is_bare = bound.word is None and any(said) and "between" not in tags  # "start at 9:00 and end by 10:00"
        if (op is not None or is_bare) and not _fits(fact, op):
            yield _bound_finding(reading, statement, fact, token, op)
            return
    quoted, (start, end) = reading.quote(statement.span), (token for _, token, _ in times)
    if "neg_after" in reading.clauses[end.clause].tags:
        yield reading.finding(NEGATION, f"{quoted} bans the times that {statement.field} asks for.", statement.span)
    elif end.start < start.start and set(said) <= {None, "=="} and not _names_end_first(statement):
        yield reading.finding(
            BOUND, f"{quoted} has the two times of {statement.field} the wrong way round.", statement.span
        )
    elif not any(said):
        named_ends = tags >= {"starts", "ends"} and "between" not in tags
        reads = (
            "exact"
            if "exact" in tags or named_ends
            else "cover"
            if "throughout" in tags and shape == "cover"
            else "window"
        )
        if reads == shape:
            return
        asks = {"exact": "exactly these times", "cover": "the whole interval", "window": "any time within them"}
        message = f"{quoted} asks for {asks[reads]}, but {statement.field} demands {asks[shape]}."
        yield reading.finding(WINDOW if reads == "window" else BOUND, message, statement.span)


def _first_fault(reading: Reading, statement: Statement) -> Iterator[Finding]:
    is_interval = statement.claim.shape in ("window", "cover", "exact")
    # The "not" of "do not leave X before 10:00" belongs to the bound.
    bounded = {token.clause for fact, token in statement.stated if fact.op and statement.claim.shape == "stop"}
    for fact, token in statement.stated:
        if (
            fact.negated is not None
            and token.clause not in bounded
            and is_negated(reading.clauses, token) is (not fact.negated)
        ):
            span = reading.clauses[token.clause].span
            says, has = ("asks for", "bans") if fact.negated else ("bans", "asks for")
            yield reading.finding(
                NEGATION, f"{reading.quote(span)} {says} {fact}, but {statement.field} {has} it.", span
            )
        elif fact.op and not is_interval and not _fits(fact, said := _bound(reading, statement, token).op):
            yield _bound_finding(reading, statement, fact, token, said)
    if is_interval:
        yield from _interval(reading, statement)


def _capped_wishes(reading: Reading) -> Iterator[Finding]:
    """ "At most one" where "at least one" is meant: of a night, a meal or the conditions of an either-or."""
    for clause in reading.clauses:
        for token in clause.tokens if "max" in clause.tags or "exact" in clause.tags or "under" in clause.tags else ():
            is_one = ("number" in token.tags and token.value == 1) or "any" in token.tags
            if is_one and token not in reading.taken and token.unit in (None, "nights") and not clause.aside:
                op, word = bound_of(clause, token)
                adjacent = word and 0 < clause.tokens.index(token) - clause.tokens.index(word) <= 3
                if adjacent and (op in ("<=", "<") or (op == "==" and "any" in token.tags)):
                    message = f"{reading.quote(clause.span)} sets an upper limit that no program has."
                    yield reading.finding(BOUND, message, clause.span, if_free_form="note")


def check(reading: Reading) -> Iterator[Finding]:
    yield from _capped_wishes(reading)
    for clause in reading.clauses:
        if clause.tags >= {"neg", "meet", "lead"} and not clause.remark and "word" not in clause.tags:
            yield reading.finding(NEGATION, f"{reading.quote(clause.span)} negates the requirements.", clause.span)
    for statement in reading.agreeing:
        if fault := next(_first_fault(reading, statement), None):
            yield fault
