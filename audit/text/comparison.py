"""Comparing a free-form text with its source, for the figures and wishes that no program checks."""

from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text.quantities import numbers_in
from audit.text.reading import Reading
from audit.text.tokens import Token

DIFFERS = Code(
    "differs_from_source", "error", "A figure, time or means of travel is in only one of a text and its source."
)

_FIGURES = frozenset(["number", "clock", "day"])
_MEANS = frozenset(["mode", "service", "bed"])


def _only_in(reading: Reading, other: Reading) -> list[Token]:
    """Figures and means of travel that the other text lacks. The trip's own figures are checked with the header."""
    trip = reading.query.trip
    # 两个朋友 may well become "the three of us".
    known = {token.value for token in other.tokens} | {trip.days, trip.days - 1, trip.people, trip.people - 1}
    known.update(number for token in other.tokens if "name" in token.tags for number in numbers_in(str(token.value)))
    return [
        token
        for token in reading.tokens
        if not token.tags.isdisjoint(_FIGURES | _MEANS) and "weak" not in token.tags and token.value not in known
    ]


def compare_with_source(reading: Reading, source: Reading) -> Iterator[Finding]:
    if not reading.free_form:
        return
    lost, gained = _only_in(source, reading), _only_in(reading, source)
    parts = [f"only the source has {source.quote(token.span)}" for token in lost]
    parts += [f"only this text has {reading.quote(token.span)}" for token in gained]
    if parts:
        # Idioms hold small numbers and strolls, and a translation rightly drops them.
        certain = any(
            "clock" in token.tags or (isinstance(token.value, float) and token.value > 10) for token in lost + gained
        )
        replaced = any(old.tags == new.tags for old in lost for new in gained)
        message = f"The texts differ: {'; '.join(parts)}."
        span = gained[0].span if gained else None
        yield reading.finding(DIFFERS, message, span, if_free_form=None if certain or replaced else "warning")
