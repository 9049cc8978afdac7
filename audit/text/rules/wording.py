"""English that is right but easy to misread."""

import re
from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text.alignment import Statement
from audit.text.reading import Reading

SOFTENED = Code("style_softened", "warning", 'A hard requirement is worded as a preference ("prefer").')
WE_FOR_ONE = Code("style_we_one_person", "warning", 'One traveller is "we".')
WRONG_PERSON = Code("style_wrong_person", "warning", 'A requirement is put as "you" in a first-person request.')
NEGATION_SCOPE = Code(
    "style_negation_scope", "warning", '"Not A and B" can mean "not both", but the program bans each.'
)
LABEL_AS_PLACE = Code("style_label_as_place", "warning", 'A category reads as one place ("the Art Museum").')
LABEL_PARAPHRASED = Code(
    "style_label_paraphrased", "warning", "A label is reworded, so it cannot be looked up as written."
)

_WE_FOR_ONE = re.compile(
    r"\bwe(?: are|'re| have)(?: a (?:group|party) of)? (?:1|one)\b(?! of)(?: person)?", re.IGNORECASE
)
_YOU = re.compile(r"\byou (?:hope|want|wish|prefer|would like|do not)", re.IGNORECASE)
_PLAIN_NOT = re.compile(r"\bnot\b|n't", re.IGNORECASE)


def _stem(label: str) -> str:
    return re.sub(r"(s|e|y|ies)+\b|[- ]", "", label.lower())


def _labels(reading: Reading, statement: Statement) -> Iterator[Finding]:
    text = reading.query.text
    for fact, token in statement.stated:
        if fact.tag != "label":
            continue
        written = text[slice(*token.span)]
        if written != fact.spelling and _stem(written) != _stem(fact.spelling):
            message = f"The text has {written!r} for the label {fact} of {statement.field}."
            yield reading.finding(LABEL_PARAPHRASED, message, token.span, fact.spelling)
            continue
        definite = written.istitle() and text.endswith(" the ", 0, token.start)
        as_category = "sights" in statement.tags() or text.startswith((" type", " categor"), token.end)
        if statement.claim.topic == "sights" and definite and not as_category:
            message = f"'the {written}' reads as one place, but {statement.field} means a category."
            yield reading.finding(LABEL_AS_PLACE, message, token.span)


def _negation_scope(reading: Reading, statement: Statement) -> Iterator[Finding]:
    entries = sorted(token.span for fact, token in statement.stated if fact.negated)
    if len(entries) < 2 or not statement.tags().isdisjoint(("any", "all", "lead", "dining")):
        return
    text = reading.query.text
    joint = re.compile(r"\band\b").search(text, entries[-2][1], entries[-1][0])
    if joint and _PLAIN_NOT.search(text, statement.span[0], entries[0][0]):
        message = f"{reading.quote(statement.span)} can mean 'not both', but {statement.field} bans each."
        yield reading.finding(NEGATION_SCOPE, message, joint.span(), "or")


def check(reading: Reading) -> Iterator[Finding]:
    if reading.free_form:
        return
    text = reading.query.text
    if reading.query.trip.people == 1 and (we := _WE_FOR_ONE.search(text)):
        yield reading.finding(WE_FOR_ONE, f"{we[0]!r} is one traveller.", we.span(), "I am 1 person")
    if you := _YOU.search(text):
        yield reading.finding(WRONG_PERSON, f"{you[0]!r} is not the traveller speaking.", you.span())
    for statement in reading.agreeing:
        for clause in statement.clauses:
            for token in clause.tokens if "soft" in clause.tags else ():
                if "soft" in token.tags:
                    yield reading.finding(
                        SOFTENED, f"{reading.quote(clause.span)} reads as a preference, but it must hold.", token.span
                    )
        if statement.claim.shape == "list":
            yield from _labels(reading, statement)
            yield from _negation_scope(reading, statement)
