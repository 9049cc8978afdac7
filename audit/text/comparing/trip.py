"""Judging the trip that a text states against the record's."""

from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text import codes
from audit.text.comparing.subject import ReadQuery
from audit.text.reader.model import Stated, StatedCity
from audit.text.reader.tokens import overlap, token_at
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
        may_be_said = any(not token.has("neg") for token in checked.doubtful_tokens) or _has_dates(checked)
        may_be_said |= bool(match and match.is_story)  # in a sentence of the phrasebook's, which was not read
        has_no_trip = has_no_city and not stated.days
        sure = has_no_trip or not (checked.free_form or may_be_said)
        yield checked.fault(codes.MISSING, f"The text does not say: {', '.join(missing)}.", None, sure=sure)


def _has_dates(checked: ReadQuery) -> bool:
    """Dates and days of the week give a trip's length too, in more ways than the reader works out."""
    return any(token.has("date") for token in checked.reading.tokens)


def _is_on_route(checked: ReadQuery, city: StatedCity, before: tuple[str, ...]) -> bool:
    """Whether the words beside a city make it an end of the trip, and not only its place in the text."""
    tokens = [token for token in checked.reading.tokens if not token.has("colon", "filler") or token.has("from", "to")]
    position = next(position for position, token in enumerate(tokens) if token.span == city.span)
    return token_at(tokens, position - 1).has(*before) or token_at(tokens, position + 1).has("to", "departs", "dash")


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
        sure = not is_elsewhere and _is_on_route(checked, others[0], ("from", "to", "dash", "inside"))
        yield checked.fault(codes.CITY, message, others[0].span, next(iter(absent), None), sure=sure)
    elif absent:
        missing += absent
    elif stated.start and stated.target and stated.start.name != trip.start_city:
        span = min(stated.start.span[0], stated.target.span[0]), max(stated.start.span[1], stated.target.span[1])
        message = f"{checked.quote(span)} has the cities the wrong way round: the trip starts in {trip.start_city}."
        yield checked.fault(codes.CITY, message, span, sure=_is_on_route(checked, stated.start, ("from",)))


def _may_be_part(checked: ReadQuery, stated: Stated, unit: str) -> bool:
    """Whether other words could add to a number: "two of us are taking our son", "a weekend plus two days"."""
    near = checked.tags_in(checked.surroundings(stated.span))
    if unit == "days":
        return _has_dates(checked) or "then" in near
    others = [token for token in checked.reading.tokens if not overlap(token.span, stated.span)]
    has_members = any(token.has("member", "each") or token.unit == "members" for token in others)
    joins_unknown = bool(checked.doubtful_tokens) and any(token.has("with", "brings") for token in others)
    adds_speaker = "i" in near and stated.value > 1  # "two people plus me"
    is_rate = stated.value == 1 and any(overlap(wish.span, stated.span) for wish in checked.reading.wishes)
    return "unknown" in near or has_members or joins_unknown or adds_speaker or is_rate


def _is_counted_out(checked: ReadQuery, stated: Stated) -> bool:
    """Whether a sum of members is mere arithmetic, as "two adults and one child" is and "my wife and I" is not."""
    first = checked.tokens_in(stated.span)[0]
    return first.has("number") and checked.tags_in(checked.surroundings(stated.span)).isdisjoint(("i", "with"))


def _is_clear(checked: ReadQuery, stated: Stated, statements: tuple[Stated, ...]) -> bool:
    """The only total in a text is. Any other statement must be plain, among words that were understood."""
    if stated.is_total and all(other.value == stated.value for other in statements):
        return True
    is_plain = stated.is_total or _is_counted_out(checked, stated)
    return is_plain and not checked.free_form and checked.is_understood(stated.span)


def _figure(checked: ReadQuery, code: Code, unit: str, right: int, statements: tuple[Stated, ...]) -> Iterator[Finding]:
    wrong = [item for item in statements if item.value != right]
    if len(wrong) < len(statements):  # a smaller group is a part of the party
        has_total = statements[0].is_total
        wrong = [item for item in wrong if (item.sure and item.is_total) or (item.value > right and has_total)]
    for item in wrong[:1]:
        is_clear = _is_clear(checked, item, statements)
        may_be_part = item.value < right and _may_be_part(checked, item, unit)
        suggestion = str(right) if checked.reading.words(item.span).isdecimal() and item.is_total else None
        message = (
            f"The text has {checked.quote(item.span)}, which makes {item.value} {unit}, but the record has {right}."
        )
        yield checked.fault(code, message, item.span, suggestion, sure=item.sure and is_clear and not may_be_part)
