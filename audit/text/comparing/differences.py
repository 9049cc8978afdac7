"""Naming the one respect in which a claim of the text differs from a claim of a program."""

from collections.abc import Iterator

from audit.findings import PROGRAMS, Code, Finding
from audit.text import codes
from audit.text.comparing.claims import Claim
from audit.text.comparing.evidence import as_number, is_sure_difference, says_less
from audit.text.comparing.pairing import Expected, Pairing, Said
from audit.text.comparing.subject import ReadQuery
from audit.text.labels import label_meaning
from audit.text.reader.tokens import Token
from tripforge.requirements import terms

_OP_WORDS = {"<=": "at most", ">=": "at least", "==": "exactly", "!=": "other than"}
_SENSE_WORDS = {"none": "no", "only": "only", "every": "each time", "near": "the hotel's distance from"}
_WHEN_WORDS = {"every": "on every day", "but_last": "on every day but the last", "full": "on every full day"}

_HALF_DAY = 720


def _shown(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.10g}"


def describe(claim: Claim) -> str:
    """A claim in a few words, for a message."""
    figures = map(_shown, claim.values)
    limits = [
        f"{name} {_OP_WORDS[op]} {figure}" for name, op, figure in zip(claim.measures, claim.ops, figures, strict=False)
    ]
    parts = [
        _SENSE_WORDS.get(claim.sense, ""),
        (" before " if claim.kind == "order" else ", ").join(map(repr, claim.subject)),
        " and ".join(limits),
        f"({', '.join(sorted(claim.topic))})" if claim.topic else "",
        f"on day {claim.when}" if isinstance(claim.when, int) else _WHEN_WORDS.get(claim.when or "", ""),
    ]
    return " ".join(filter(None, parts)) or "a hotel on every night"


def _code(respect: str, said: Claim, expected: Claim) -> Code:
    if respect == "sense":
        if "none" in (said.sense, expected.sense):
            return codes.NEGATION
        return codes.NARROWED if said.sense == "only" else codes.WEAKENED
    if respect == "values":
        is_time = any(isinstance(value, str) for value in said.values)
        return codes.TIME if is_time else codes.VALUE if said.measures == ("room_type",) else codes.NUMBER
    if respect == "when" and isinstance(said.when, int) and isinstance(expected.when, int):
        return codes.DAY
    if respect == "when" and said.kind == "figure" and isinstance(said.when, str):
        return codes.WRONG_OWNER
    if respect in ("when", "limits"):
        return codes.DROPPED if says_less(said, expected) else codes.ADDED
    if respect == "subject":
        return {"order": codes.ORDER, "name": codes.CHANGED}.get(said.kind, codes.VALUE)
    return codes.BOUND if respect == "ops" else codes.WRONG_OWNER


def _wrong_figure(checked: ReadQuery, said: Said, expected: Claim) -> Iterator[tuple[Token, str | None]]:
    for wrong, right in zip(said.claim.values, expected.values, strict=True):
        for token in said.wish.tokens:
            distance = token.figure - as_number(wrong)
            is_it = distance % _HALF_DAY == 0 if token.has("clock") else token.has("number", "bed") and not distance
            if wrong != right and is_it:
                is_in_digits = checked.reading.words(token.span).replace(",", "").removesuffix(".0") == _shown(wrong)
                yield token, _shown(right) if is_in_digits else None


def _corrections(
    checked: ReadQuery, respect: str, said: Said, expected: Expected
) -> Iterator[tuple[Token, str | None]]:
    """The word that is wrong, and what it should be if a plain replacement mends it."""
    if respect == "values":
        yield from _wrong_figure(checked, said, expected.claim)
    for token in said.wish.tokens:
        if respect == "when" and token.has("day") and isinstance(expected.claim.when, int):
            written, wrong = checked.reading.words(token.span), str(said.claim.when)
            yield token, written.replace(wrong, str(expected.claim.when)) if wrong in written else None
        elif respect == "subject" and token.has("label") and (label_meaning(str(token.value)),) == said.claim.subject:
            spellings = (term.text for term in terms(checked.query.programs[expected.program]))
            yield token, next((text for text in spellings if (label_meaning(text),) == expected.claim.subject), None)


def difference_finding(checked: ReadQuery, pairing: Pairing, respect: str, said: Said, expected: Expected) -> Finding:
    word, suggestion = next(_corrections(checked, respect, said, expected), (None, None))
    message = (
        f"{checked.quote(said.wish.span)} asks for {describe(said.claim)}, "
        f"but {PROGRAMS.item(expected.program)} for {describe(expected.claim)}."
    )
    sure = is_sure_difference(checked, pairing, respect, said, expected.claim)
    code = _code(respect, said.claim, expected.claim)
    return checked.fault(code, message, word.span if word else said.wish.span, suggestion, sure=sure)
