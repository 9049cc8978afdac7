"""Naming the one respect in which a claim of the text differs from a claim of a program."""

from collections.abc import Iterator

from audit.findings import PROGRAMS, Code, Finding
from audit.text import codes
from audit.text.comparing.claims import Claim
from audit.text.comparing.pairing import Expected, Said
from audit.text.comparing.subject import ReadQuery
from audit.text.labels import label_meaning
from audit.text.reader.model import Wish
from audit.text.reader.tokens import Token, overlap
from tripforge.clock import to_minutes
from tripforge.requirements import place_kind, terms
from tripforge.requirements.model import Scope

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
        return codes.DROPPED if _says_less(said, expected) else codes.ADDED
    if respect == "subject":
        return {"order": codes.ORDER, "name": codes.CHANGED}.get(said.kind, codes.VALUE)
    return codes.BOUND if respect == "ops" else codes.WRONG_OWNER


def _says_less(said: Claim, expected: Claim) -> bool:
    return len(said.measures) < len(expected.measures) or (said.when is None and expected.when is not None)


def _figure(value: str | float) -> float:
    return to_minutes(value) if isinstance(value, str) else value


def _wrong_figure(checked: ReadQuery, said: Said, expected: Claim) -> Iterator[tuple[Token, str | None]]:
    for wrong, right in zip(said.claim.values, expected.values, strict=True):
        for token in said.wish.tokens:
            distance = token.figure - _figure(wrong)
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


def _may_mean_more(respect: str, said: Said, expected: Claim) -> bool:
    """Whether the reader fell back on a default although the clause has words that could say what the program does."""
    tags = frozenset().union(*(token.tags for token in said.wish.tokens))
    if respect == "values":  # 预算一个人4000 may be for each
        return any(token.unit == "people" and token.figure == 1 for token in said.wish.tokens)
    if respect == "sense" and expected.sense == "only":
        return not tags.isdisjoint(("all", "just", "total"))
    if respect == "owner" and said.claim.measures == ("total_cost",):
        return not tags.isdisjoint(("both_ways", "ticket", "verb", "ride", "moving", "activity"))
    is_of_several = respect == "owner" and said.claim.topic is not None and place_kind(Scope(said.claim.topic)) is None
    return is_of_several and "verb" in tags


def _may_be_negated(checked: ReadQuery, wish: Wish) -> bool:
    """Whether a wish has no verb of its own, and so may still be under a negation earlier in its sentence."""
    earlier = checked.tokens_in((checked.sentence_round(wish.span)[0], wish.span[0]))
    is_bare = not any(token.has("verb", "wish", "ride", "neg", "only", "allow", "may", "all") for token in wish.tokens)
    return is_bare and any(token.has("neg") for token in earlier) and not earlier[-1].has("but")


def _is_sure(checked: ReadQuery, respect: str, said: Said, expected: Claim, word: Token | None) -> bool:
    """A figure speaks for itself. Anything else is only as sure as the words round it."""
    if checked.free_form and (respect not in ("values", "sense") or "only" in (said.claim.sense, expected.sense)):
        return False
    if _may_mean_more(respect, said, expected) or (respect == "sense" and _may_be_negated(checked, said.wish)):
        return False
    if respect in ("values", "when", "subject") and word:
        touches_gap = any(overlap((word.start - 2, word.end + 2), gap) for gap in checked.reading.unread)
        return not touches_gap and not any(token.has("number", "clock", "day") for token in checked.unread_tokens)
    if _says_less(said.claim, expected) and any(
        token.has("number", "clock", "day", "per") for token in checked.unread_tokens
    ):
        return False
    is_place_of_other_sort = (
        respect == "owner" and said.claim.kind == "name" and said.claim.measures == expected.measures
    )
    if is_place_of_other_sort and not any(token.has("meal") for token in said.wish.tokens):
        return False
    return checked.is_understood(said.wish.span)


def difference_finding(checked: ReadQuery, respect: str, said: Said, expected: Expected) -> Finding:
    word, suggestion = next(_corrections(checked, respect, said, expected), (None, None))
    message = (
        f"{checked.quote(said.wish.span)} asks for {describe(said.claim)}, "
        f"but {PROGRAMS.item(expected.program)} for {describe(expected.claim)}."
    )
    sure = _is_sure(checked, respect, said, expected.claim, word)
    code = _code(respect, said.claim, expected.claim)
    return checked.fault(code, message, word.span if word else said.wish.span, suggestion, sure=sure)
