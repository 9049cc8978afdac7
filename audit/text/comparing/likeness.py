"""How a claim of the text compares with a claim of a program."""

from math import inf

from audit.text.comparing.claims import Claim
from tripforge.requirements.measures import MEASURES

_MOST_ROUNDING_KM = 0.01
_FLOAT_NOISE = 1e-9
_BOOKINGS = frozenset(["tickets", "cars", "rooms"])


def _distance(said: Claim, expected: Claim) -> float:
    """How far apart two claims' only figures are."""
    match said.values, expected.values:
        case (int() | float() as one,), (int() | float() as other,):
            return abs(one - other)
    return inf


def is_rounded(said: Claim, expected: Claim) -> bool:
    """A distance that the program has to many decimals may be given to ten metres."""
    is_near = _FLOAT_NOISE < _distance(said, expected) < _MOST_ROUNDING_KM
    return (
        is_near and expected.measures[0].endswith("_km") and round(float(expected.values[0]), 2) != expected.values[0]
    )


def _same_values(said: Claim, expected: Claim) -> bool:
    return said.values == expected.values or _distance(said, expected) <= _FLOAT_NOISE or is_rounded(said, expected)


def _same_topic(said: Claim, expected: Claim) -> bool:
    """A place's name tells what sort of place it is, so neither side has to, short of naming one meal."""
    if said.kind in ("name", "label") and None in (said.topic, expected.topic):
        named = said.topic or expected.topic or frozenset()
        return not (len(named) < 3 and named & {"breakfast", "lunch", "dinner"})
    return said.topic == expected.topic


def fits(said: Claim, expected: Claim) -> bool:
    if said.subject != expected.subject or said.kind != expected.kind:
        return False
    is_same_form = (said.sense, said.when, said.measures, said.ops) == (
        expected.sense,
        expected.when,
        expected.measures,
        expected.ops,
    )
    return is_same_form and _same_topic(said, expected) and _same_values(said, expected)


def implies(expected: Claim, said: Claim) -> bool:
    """Whoever must be at a place by nine, or before another, must visit it."""
    is_plain_visit = said.kind == "name" and said.sense == "some" and not said.measures
    if not is_plain_visit or expected.kind not in ("name", "order") or expected.sense != "some":
        return False
    return said.subject[0] in expected.subject and said.when in (None, expected.when) and _same_topic(said, expected)


def are_comparable(said: Claim, expected: Claim) -> bool:
    """Whether one claim could be a slip for the other. A number of sights is none for a number of tickets."""
    if said.kind != expected.kind:
        return False
    if said.kind != "figure" or not (said.measures and expected.measures):
        return True
    units = {MEASURES[claim.measures[-1]].unit for claim in (said, expected)}
    is_booking = not _BOOKINGS.isdisjoint((*said.measures, *expected.measures))
    return len(units) == 1 and (said.measures == expected.measures or not is_booking)


def differences(said: Claim, expected: Claim) -> list[str]:
    """The respects in which two claims of one kind differ."""
    found = []
    is_figure = said.kind == "figure"
    is_one_exclusive = (said.sense == "only") != (expected.sense == "only")
    if said.subject != expected.subject and not (is_one_exclusive and {*said.subject} & {*expected.subject}):
        found.append("subject")
    if not _same_topic(said, expected) or (
        is_figure and (said.measures, said.sense) != (expected.measures, expected.sense)
    ):
        found.append("owner")
    if said.sense != expected.sense and not is_figure:
        found.append("sense")
    if said.when != expected.when:
        found.append("when")
    if len(said.measures) != len(expected.measures):
        return [*found, "limits"]
    if said.measures != expected.measures and not is_figure:
        return [*found, "owner"] if _same_values(said, expected) else [*found, "owner", "values"]
    if said.ops != expected.ops:
        found.append("ops")
    if not _same_values(said, expected):
        found.append("values")
    return found
