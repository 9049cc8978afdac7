"""Ranges of amounts, such as "300-500 yuan a night" and 每天2到3个景点."""

from audit.text.reader.tokens import Token, token_at

# The days and the party are facts of the trip, and no limits.
_UNITS = (None, "money", "foreign_money", "km", "minutes", "sights", "meals", "journeys")
_LINKS = frozenset(["range", "and"])
_WRITTEN_AT_BOTH_ENDS = ("money", "foreign_money", "km", "metres", "minutes", "hours")


def tag_ranges(tokens: list[Token]) -> None:
    """Makes each range one limit, at its upper end. The lower end stays as a condition that no requirement has."""
    for position, link in enumerate(tokens):
        if _LINKS.isdisjoint(link.tags):
            continue
        first, last = _end_of_range(tokens, position, -1), _end_of_range(tokens, position, 1)
        low, high = token_at(tokens, first), token_at(tokens, last)
        opening = token_at(tokens, first - 1)
        is_linked = link.has("range") or opening.has("between")
        if is_linked and _are_one_range(low, high) and not opening.has("min", "over"):
            high.unit = high.unit or low.unit
            low.retag("proviso")
            link.retag("max")


def _end_of_range(tokens: list[Token], link: int, step: int) -> int:
    """The position beside the link, or past a unit there, as in 300元-500元 and "¥300 to ¥500"."""
    beside = token_at(tokens, link + step)
    return link + 2 * step if beside.has("unit") and beside.unit in _WRITTEN_AT_BOTH_ENDS else link + step


def _are_one_range(low: Token, high: Token) -> bool:
    if not all(end.has("number") and not end.has("weak") and end.unit in _UNITS for end in (low, high)):
        return False
    have_one_unit = None in (low.unit, high.unit) or low.unit == high.unit
    return have_one_unit and low.figure < high.figure
