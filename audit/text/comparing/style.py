"""English that is right but easy to misread."""

import re
from collections.abc import Iterator

from audit.findings import PROGRAMS, Finding
from audit.text import codes
from audit.text.comparing.pairing import Expected, Pairing
from audit.text.comparing.subject import ReadQuery
from audit.text.labels import label_key, label_meaning
from audit.text.reader.model import Wish
from tripforge.requirements import ACTIVITY_TYPES

_WE_FOR_ONE = re.compile(
    r"\bwe(?: are|'re| have)(?: a (?:group|party) of)? (?:1|one)\b(?! of)(?: person)?", re.IGNORECASE
)
_YOU = re.compile(r"\byou (?:hope|want|wish|prefer|would like|do not)", re.IGNORECASE)


def judge_style(checked: ReadQuery, pairing: Pairing) -> Iterator[Finding]:
    text = checked.reading.text
    if checked.free_form or checked.reading.lang != "en":
        return
    if checked.query.trip.people == 1 and (we := _WE_FOR_ONE.search(text)):
        yield checked.finding(codes.WE_FOR_ONE, f"{we[0]!r} is one traveller.", we.span(), "I am 1 person")
    if you := _YOU.search(text):
        yield checked.finding(codes.WRONG_PERSON, f"{you[0]!r} is not the traveller speaking.", you.span())
    for said, item in pairing.pairs:
        wish = said.wish
        for token in wish.tokens:
            if "soft" in token.tags:
                message = f"{checked.quote(wish.span)} reads as a preference, but it must hold."
                yield checked.finding(codes.SOFTENED, message, token.span)
        if item.claim.kind == "label":
            yield from _label(checked, wish, item)
        if item.claim.sense == "none":
            yield from _negation_scope(checked, wish, item)


def _stem(label: str) -> str:
    return re.sub(r"(s|e|y|ies)+\b|[- ]", "", label.lower())


def _label(checked: ReadQuery, wish: Wish, item: Expected) -> Iterator[Finding]:
    text, field = checked.reading.text, PROGRAMS.item(item.program)
    for token in wish.tokens:
        label, written = str(token.value), checked.reading.words(token.span)
        if not token.has("label") or (label_meaning(label),) != item.claim.subject:
            continue
        if "/" in label and not label_key(written) and _stem(written) != _stem(label):
            message = f"The text has {written!r} for the label {label!r} of {field}."
            yield checked.finding(codes.LABEL_PARAPHRASED, message, token.span, label)
            continue
        is_definite = written.istitle() and text.endswith(" the ", 0, token.start)
        is_category = any(word.has("sights") for word in wish.tokens) or text.startswith(
            (" type", " categor"), token.end
        )
        if item.claim.topic == ACTIVITY_TYPES["attraction"] and is_definite and not is_category:
            message = f"'the {written}' reads as one place, but {field} means a category."
            yield checked.finding(codes.LABEL_AS_PLACE, message, token.span)


def _negation_scope(checked: ReadQuery, wish: Wish, item: Expected) -> Iterator[Finding]:
    joints = [token for token in wish.tokens if token.has("listing") and checked.reading.words(token.span) == "and"]
    is_plain_not = any(token.has("neg") and not token.has("refusal") for token in wish.tokens)
    if (
        joints
        and is_plain_not
        and not any(token.has("any", "any_of", "all", "lead", "dining") for token in wish.tokens)
    ):
        message = f"{checked.quote(wish.span)} can mean 'not both', but {PROGRAMS.item(item.program)} bans each."
        yield checked.finding(codes.NEGATION_SCOPE, message, joints[-1].span, "or")
