"""Comparing a free-form text with its source, for the figures and wishes that no program checks."""

from collections.abc import Collection, Iterator

from audit.findings import Code, Finding
from audit.text.clauses import split_clauses
from audit.text.names import find_names
from audit.text.quantities import fold_quantities, numbers_in
from audit.text.reading import Reading
from audit.text.senses import is_negated
from audit.text.tokens import Token, scan

DIFFERS = Code(
    "differs_from_source", "error", "A figure, time, means of travel or much of the text differs from the source's."
)

_FIGURES = frozenset(["number", "clock", "day"])
_LEAST_LENGTH = 0.7  # of the source's; real translations have about 1 or more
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


def _has_foreign_money(reading: Reading) -> bool:
    return any("number" in token.tags and token.unit == "foreign money" for token in reading.tokens)


def _length(reading: Reading) -> float:
    """In English letters, of which a Chinese character takes about three."""
    return sum(1 if letter.isascii() else 3 for letter in reading.query.text if letter.isalnum())


def compare_with_source(reading: Reading, source: Reading) -> Iterator[Finding]:
    if not reading.free_form:
        return
    if _length(reading) < _LEAST_LENGTH * _length(source):
        yield reading.finding(DIFFERS, "The text is too short to say all that its source does.", None)
    if _has_foreign_money(reading) and not _has_foreign_money(source):
        yield reading.finding(DIFFERS, "The text has another currency than its source, whose prices are in yuan.", None)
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


def banned_names(text: str, names: Collection[str]) -> dict[str, bool | None]:
    """Each name that is in a text as written, and whether the text bans it; None if that is unclear."""
    written = [name for name in names if name in text]
    tokens = fold_quantities(text, scan(text, find_names(text, written)))
    clauses = split_clauses(tokens)
    senses: dict[str, set[bool | None]] = {name: set() for name in written}
    for token in (token for token in tokens if "name" in token.tags):
        senses[str(token.value)].add(is_negated(clauses, token))
    return {name: found.pop() if len(found) == 1 else None for name, found in senses.items()}
