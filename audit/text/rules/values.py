"""Every name, label, number, time and day of the programs is in the text."""

import re
from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text.alignment import Statement, states
from audit.text.claims import Fact
from audit.text.reading import Reading
from audit.text.rules.names import NAME_MISMATCH
from audit.text.tokens import Token

DROPPED = Code("dropped_requirement", "error", "The text leaves out a program's requirement, or a part of it.")
NUMBER = Code("number_mismatch", "error", "A number or its unit differs between the text and its program.")
TIME = Code("time_mismatch", "error", "A time of day differs between the text and its program.")
DAY = Code("day_mismatch", "error", "The text puts a requirement on another day than its program.")
VALUE = Code(
    "value_mismatch", "error", "A label, meal, room type or means of travel differs between the text and its program."
)

_MISMATCHES = {"number": NUMBER, "clock": TIME, "day": DAY, "name": NAME_MISMATCH}


def _mismatch(reading: Reading, statement: Statement, fact: Fact, token: Token) -> Finding:
    written = reading.query.text[slice(*token.span)]
    expected = f"{fact} ({fact.unit})" if fact.unit and token.unit != fact.unit and token.unit else str(fact)
    suggestion = fact.spelling or None
    if fact.tag in ("number", "clock") and re.fullmatch(r"[\d.,:]+", written) and expected == str(fact):
        suggestion = expected
    message = f"The text has {written!r}, but {statement.field} has {expected}."
    uncertain = fact.tag in ("label", "mode") or "weak" in token.tags
    code = _MISMATCHES.get(fact.tag, VALUE)
    return reading.finding(code, message, token.span, suggestion, if_free_form="warning" if uncertain else None)


def check(reading: Reading) -> Iterator[Finding]:
    dropped: dict[str, list[tuple[Statement, Fact]]] = {}
    for statement in reading.statements:
        for fact, token in zip(statement.claim.facts, statement.tokens, strict=True):
            if token is None:
                if not statement.claim.optional:
                    dropped.setdefault(statement.field, []).append((statement, fact))
            elif not statement.agrees and not states(token, fact):
                yield _mismatch(reading, statement, fact, token)
    for field, lost in dropped.items():
        message = f"The text does not state {', '.join(str(fact) for _, fact in lost)} of {field}."
        span = next((statement.span for statement, _ in lost if statement.clauses), None)
        # A person may hint at a place or a cuisine, but not at a sum.
        has_sum = any(fact.unit == "money" for _, fact in lost)
        yield reading.finding(DROPPED, message, span, if_free_form=None if has_sum else "warning")
