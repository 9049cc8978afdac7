"""Judging the trip that a text states against the record's."""

from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text import codes
from audit.text.comparing.subject import ReadQuery
from audit.text.reader.model import Stated
from audit.text.reader.tokens import overlap
from catalogs.matching import Match


def judge_trip(checked: ReadQuery, match: Match | None) -> Iterator[Finding]:
    """`match` tells what the catalog's own sentences have already stated."""
    trip, stated = checked.query.trip, checked.reading.trip
    missing: list[str] = []
    if not (match and match.states_cities):
        yield from _cities(checked, missing)
    has_no_city = len(missing) == 2
    for code, unit, right, statements in (
        (codes.DAYS, "days", trip.days, stated.days),
        (codes.PEOPLE, "people", trip.people, stated.people),
    ):
        is_settled = bool(match and _states(match, unit))
        if is_settled:
            statements = tuple(item for item in statements if item.sure)
        if statements:
            yield from _figure(checked, code, unit, right, statements)
        elif not is_settled:
            missing.append(f"{right} {unit}")
    if missing:
        could_be_unread = checked.free_form or any(not token.has("neg") for token in checked.unread_tokens)
        yield checked.fault(
            codes.MISSING,
            f"The text does not say: {', '.join(missing)}.",
            None,
            sure=has_no_city or not could_be_unread,
        )


def _states(match: Match, unit: str) -> bool:
    key = "trip_days" if unit == "days" else "people_number"
    stated = (match.constraints[index] for sentence in match.sentences for index in sentence.programs)
    return match.states_size or any(constraint and constraint.key == key for constraint in stated)


def _cities(checked: ReadQuery, missing: list[str]) -> Iterator[Finding]:
    trip, stated = checked.query.trip, checked.reading.trip
    ends = trip.start_city, trip.target_city
    said = [city for city in (stated.start, stated.target) if city]
    absent = [name for name in ends if all(city.name != name for city in said)]
    if others := [city for city in said if city.name not in ends]:
        message = f"The text has {checked.quote(others[0].span)}, but the trip is from {ends[0]} to {ends[1]}."
        is_elsewhere = any(token.value in absent for token in checked.reading.tokens if token.has("city"))
        yield checked.fault(codes.CITY, message, others[0].span, next(iter(absent), None), sure=not is_elsewhere)
    elif absent:
        missing += absent
    elif stated.start and stated.target and stated.start.name != trip.start_city:
        span = min(stated.start.span[0], stated.target.span[0]), max(stated.start.span[1], stated.target.span[1])
        message = f"{checked.quote(span)} has the cities the wrong way round: the trip starts in {trip.start_city}."
        yield checked.fault(codes.CITY, message, span, sure=stated.is_directed or checked.is_understood(span))


def _may_be_part(checked: ReadQuery, stated: Stated, unit: str) -> bool:
    """Whether a number may not count everyone: "the two of us are taking our son", "three generations", 一个人500."""
    counts_unknown = any(token.has("unknown") for token in checked.tokens_in((stated.span[1], stated.span[1] + 2)))
    others = (token for token in checked.reading.tokens if not overlap(token.span, stated.span))
    has_others = any(token.has("member", "each") or token.unit == "members" for token in others)
    is_rate = stated.value == 1 and any(overlap(wish.span, stated.span) for wish in checked.reading.wishes)
    return unit == "people" and (counts_unknown or has_others or is_rate)


def _figure(checked: ReadQuery, code: Code, unit: str, right: int, statements: tuple[Stated, ...]) -> Iterator[Finding]:
    wrong = [item for item in statements if item.value != right]
    if len(wrong) < len(statements):  # a smaller group is a part of the party
        has_total = statements[0].is_total
        wrong = [item for item in wrong if (item.sure and item.is_total) or (item.value > right and has_total)]
    for item in wrong[:1]:
        is_sole_total = item.is_total and {other.value for other in statements} == {item.value}
        is_clear = is_sole_total or (not checked.free_form and checked.is_understood(item.span))
        may_be_part = item.value < right and _may_be_part(checked, item, unit)
        suggestion = str(right) if checked.reading.words(item.span).isdecimal() and item.is_total else None
        message = (
            f"The text has {checked.quote(item.span)}, which makes {item.value} {unit}, but the record has {right}."
        )
        yield checked.fault(code, message, item.span, suggestion, sure=item.sure and is_clear and not may_be_part)
