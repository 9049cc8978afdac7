"""Every name, label, number, time and day of the programs is in the text, exactly."""

import re
from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text.alignment import Statement, states
from audit.text.claims import Fact
from audit.text.names import squeeze
from audit.text.reading import Reading
from audit.text.tokens import Span, Token

DROPPED = Code("dropped_requirement", "error", "The text leaves out a program's requirement, or a part of it.")
NAME_MISMATCH = Code("name_mismatch", "error", "The text words a name differently from its program.")
NAME_SPACING = Code("name_spacing", "error", "The text changes a name's spaces or case, so an exact lookup fails.")
NAME_SPLIT = Code("name_split", "error", "The text lists one place as two.")
NUMBER = Code("number_mismatch", "error", "A number or its unit differs between the text and its program.")
TIME = Code("time_mismatch", "error", "A time of day differs between the text and its program.")
DAY = Code("day_mismatch", "error", "The text puts a requirement on another day than its program.")
VALUE = Code(
    "value_mismatch", "error", "A label, meal, room type or means of travel differs between the text and its program."
)

_MISMATCHES = {"number": NUMBER, "clock": TIME, "day": DAY, "name": NAME_MISMATCH}
_SEPARATOR = re.compile(r"[,，、;；]| and | or ")


def _whole_name(reading: Reading, token: Token) -> Span:
    """A name's span, with any capitalised words or bracket that the text has joined on to it."""
    text = reading.query.text
    following = reading.tokens[reading.tokens.index(token) + 1 :][:2]
    end = token.end
    if following and following[0].tags & {"word", "label"} and re.match(r" [A-Z]", text[end : end + 2]):
        end = following[0].end
    elif branch := re.match(r" ?[(（][^()（）]{1,60}(店|Branch|Store)[)）]", text[end : end + 70]):
        end += branch.end()
    return token.start, end


def _name(reading: Reading, statement: Statement, name: str, token: Token) -> Iterator[Finding]:
    span = _whole_name(reading, token)
    written = reading.query.text[slice(*span)]
    if written == name:
        return
    code = NAME_SPACING if squeeze(written) == squeeze(name) else NAME_MISMATCH
    if len(_SEPARATOR.findall(written)) > len(_SEPARATOR.findall(name)):
        code = NAME_SPLIT
    message = f"The text has {written!r}, but {statement.field} has {name!r}."
    yield reading.finding(code, message, span, name, if_free_form="warning")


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
            elif fact.tag == "name":
                yield from _name(reading, statement, str(fact.value), token)
    for field, lost in dropped.items():
        message = f"The text does not state {', '.join(str(fact) for _, fact in lost)} of {field}."
        span = next((statement.span for statement, _ in lost if statement.clauses), None)
        # A person may hint at a place or a cuisine, but not at a sum.
        has_sum = any(fact.unit == "money" for _, fact in lost)
        yield reading.finding(DROPPED, message, span, if_free_form=None if has_sum else "warning")
