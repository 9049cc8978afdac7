"""The trip itself: its two cities, its days and its party."""

from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text.clauses import VALUES
from audit.text.reading import Reading
from audit.text.senses import bound_of
from audit.text.tokens import Token
from tripforge.cities import find_city

MISSING = Code("metadata_missing", "error", "The text does not give a city, the number of days or the party size.")
CITY = Code("city_mismatch", "error", "The text names another city, or has the two cities the wrong way round.")
DAYS = Code("days_mismatch", "error", "The text gives another number of days than the record.")
PEOPLE = Code("people_mismatch", "error", "The text gives another party size than the record.")


def city_key(name: str) -> str:
    """The value of a token that names this city."""
    return known.slug if (known := find_city(name)) else name


def city_role(reading: Reading, city: Token) -> str | None:
    """`from` or `to`, as the words beside a city say."""
    position = reading.tokens.index(city)
    if reading.query.text.startswith("出发", city.end):
        return "from"
    for token in reversed(reading.tokens[max(0, position - 2) : position]):
        if roles := token.tags & {"from", "to"}:
            return min(roles)
        if token.tags.isdisjoint(("colon", "filler")):
            break
    return None


def _cities(reading: Reading, missing: list[str]) -> Iterator[Finding]:
    trip = reading.query.trip
    names = {city_key(name): name for name in (trip.start_city, trip.target_city)}
    mentions = [token for token in reading.tokens if "city" in token.tags]
    first = [next((token for token in mentions if token.value == key), None) for key in names]
    absent = [name for name, token in zip(names.values(), first, strict=True) if token is None]
    # A city with no "from" or "to" may be part of a dish or a misspelt name.
    others = [token for token in mentions if token.value not in names and (absent or city_role(reading, token))]
    if others:
        route = f"from {trip.start_city} to {trip.target_city}"
        message = f"The text has {reading.quote(others[0].span)}, but the trip is {route}."
        yield reading.finding(
            CITY, message, others[0].span, absent[0] if absent else None, if_free_form=None if absent else "warning"
        )
    elif absent:
        missing += absent
    elif (start := first[0]) and (target := first[-1]) and start is not target:
        roles = city_role(reading, start), city_role(reading, target)
        if roles[0] == "to" or roles[1] == "from" or (roles == (None, None) and target.start < start.start):
            span = min(start.start, target.start), max(start.end, target.end)
            message = f"{reading.quote(span)} has the cities the wrong way round: the trip starts in {trip.start_city}."
            yield reading.finding(CITY, message, span)


def _figure(reading: Reading, code: Code, unit: str, right: int, missing: list[str]) -> Iterator[Finding]:
    mentions = [token for token in reading.tokens if token.unit == unit and token not in reading.taken]
    stated = any(token.value == right for token in mentions)
    for token in mentions:
        clause = reading.clauses[token.clause]
        # "A taxi seats 4 people" and "on one day" are not about the trip.
        rate = clause.remark or (unit == "people" and not clause.tags.isdisjoint(("car", "capacity", "room", "mode")))
        if token.value != right and not (stated and (rate or "weak" in token.tags or reading.free_form)):
            message = f"The text has {reading.quote(token.span)} {unit}, but the record has {right}."
            suggestion = None if "sum" in token.tags else str(right)
            yield reading.finding(
                code, message, token.span, suggestion, if_free_form="warning" if "weak" in token.tags else None
            )
            return
        is_all_it_says = not rate and not reading.free_form and clause.tags.isdisjoint(VALUES | {"word", "budget"})
        if is_all_it_says and reading.taken.isdisjoint(clause.tokens) and bound_of(clause, token).op in ("!=", ">="):
            message = f"The text has {reading.quote(clause.span)}, but the record has exactly {right} {unit}."
            yield reading.finding(code, message, clause.span)
            return
    tags = {tag for clause in reading.clauses for tag in clause.tags} if not stated else set()
    implied = unit == "people" and (("speaker" in tags and right == 1) or (reading.free_form and "companions" in tags))
    if not stated and not implied:
        missing.append(f"{right} {unit}")


def check(reading: Reading) -> Iterator[Finding]:
    trip = reading.query.trip
    missing: list[str] = []
    yield from _cities(reading, missing)
    no_city = len(missing) == 2
    yield from _figure(reading, DAYS, "days", trip.days, missing)
    yield from _figure(reading, PEOPLE, "people", trip.people, missing)
    if missing:
        message = f"The text does not say: {', '.join(missing)}."
        yield reading.finding(MISSING, message, None, if_free_form=None if no_city else "warning")
