"""Reading the trip: its two cities and its days. The party is in `party`."""

from itertools import pairwise

from audit.text.reader.model import Stated, StatedCity, TripReading
from audit.text.reader.party import read_party
from audit.text.reader.tokens import Token, span_of, token_at

PHRASE_ENDS = frozenset(["stop", "line", "item", "semicolon", "comma", "open", "close"])
# A length in a phrase with one of these is not the trip's: "a day at Disneyland", "three days of hotels".
_OTHER_SUBJECTS = frozenset(["name", "label", "sights", "lodging", "dining", "budget", "spend", "mode"])
_WEEKEND_DAYS = 2


def read_trip(tokens: list[Token]) -> TripReading:
    """Uses up the tokens that state the trip, and tags those that stand beside the cities as `trip_fact`."""
    start, target = read_cities(tokens)
    _tag_directions(tokens, start, target)
    cities = [position for position, token in enumerate(tokens) if "trip_fact" in token.tags]
    is_directed = any(_role(tokens, position) for position in cities)
    return TripReading(start, target, tuple(_days(tokens)), read_party(tokens), is_directed)


def _role(tokens: list[Token], position: int) -> str | None:
    """`from` or `to`, as the words beside a city say."""
    after = token_at(tokens, position + 1)
    if after.has("departs"):
        return "from"
    for before in (token_at(tokens, position - 1), token_at(tokens, position - 2)):
        if roles := before.tags & {"from", "to"}:
            return min(roles)
        if not before.has("colon", "filler"):
            break
    if token_at(tokens, position - 1).has("heads_for"):  # 上北京
        return "to"
    return "from" if after.has("sets_out") and not token_at(tokens, position + 2).has("verb") else None  # 成都走


def read_cities(tokens: list[Token]) -> tuple[StatedCity | None, StatedCity | None]:
    """The first two cities, in the roles that their words give them, or else in their order."""
    first: dict[str, tuple[StatedCity, str | None]] = {}
    for position, token in enumerate(tokens):
        if "city" in token.tags and token.value not in first and len(first) < 2:
            first[str(token.value)] = StatedCity(str(token.value), token.span), _role(tokens, position)
    match list(first.values()):
        case [(one, role), (other, other_role)]:
            is_reversed = role != other_role and (role == "to" or other_role == "from")
            return (other, one) if is_reversed else (one, other)
        case [(one, role)]:
            return (one, None) if role == "from" else (None, one)
    return None, None


def _tag_directions(tokens: list[Token], start: StatedCity | None, target: StatedCity | None) -> None:
    """A city that is mentioned says which way a journey goes, or that it stays inside the city."""
    ends = {city.name: (city, is_start) for city, is_start in ((start, True), (target, False)) if city}
    for position, token in enumerate(tokens):
        if "city" not in token.tags or token.value not in ends:
            continue
        city, is_start = ends[str(token.value)]
        role, token.used = _role(tokens, position), True
        if token.span == city.span:
            token.tags |= {"trip_fact"}
        elif role:
            token.tags |= {"going" if is_start == (role == "from") else "return"}
        elif token_at(tokens, position - 1).has("inside") and not is_start:
            token.tags |= {"in_town"}
            tokens[position - 1].used = True
        for cue in (token_at(tokens, position - 1), token_at(tokens, position + 1)):
            if cue.has("from", "to", "departs") and role:
                cue.used = not cue.has("service")


def phrase_round(tokens: list[Token], position: int) -> list[Token]:
    """The tokens between the marks of punctuation on either side."""
    start, end = position, position + 1
    while start > 0 and PHRASE_ENDS.isdisjoint(tokens[start - 1].tags):
        start -= 1
    while end < len(tokens) and PHRASE_ENDS.isdisjoint(tokens[end].tags):
        end += 1
    return tokens[start:end]


def _is_trips_length(tokens: list[Token], position: int) -> bool:
    number, phrase = tokens[position], phrase_round(tokens, position)
    before = phrase[: phrase.index(number)]
    is_of_other = any(token.has(*_OTHER_SUBJECTS) for token in before)
    if any(token.has("trip_fact") for token in before) and not is_of_other:
        return True
    if number.figure > 1:
        is_only_length = len(_lengths(tokens, "days")) == 1 and any(token.has("trip_fact") for token in phrase)
        return is_only_length or not any(token.has("name", "label") for token in before)
    has_figure = any(token.has("number") and token.unit not in ("days", "people", "members") for token in phrase)
    return not has_figure and not is_of_other and any(token.has("trip", "trip_fact", "trip_length") for token in phrase)


def _lengths(tokens: list[Token], unit: str) -> list[int]:
    return [
        position
        for position, token in enumerate(tokens)
        if token.unit == unit and "number" in token.tags and token.figure.is_integer()
    ]


def _days(tokens: list[Token]) -> list[Stated]:
    positions = [position for position in _lengths(tokens, "days") if _is_trips_length(tokens, position)]
    if not positions:
        return _implied_days(tokens)
    # The length that stands with the cities is the trip's. Others may be those of a part: "two nights' hotel".
    positions.sort(key=lambda position: not any(token.has("trip_fact") for token in phrase_round(tokens, position)))
    first, phrase = tokens[positions[0]], phrase_round(tokens, positions[0])
    first.tags |= {"trip_fact"}
    stated = []
    for position in positions:
        token = tokens[position]
        others = [word for word in phrase_round(tokens, position) if word is not token]
        has_other_subject = any(word.has(*_OTHER_SUBJECTS) for word in others)
        is_of_part = token is not first and has_other_subject
        token.used = not is_of_part or token.figure in (first.figure, first.figure - 1)
        if not is_of_part:
            is_sure = not has_other_subject or any(word.has("trip_fact", "trip", "budget") for word in others)
            stated.append(Stated(int(token.figure), token.span, is_sure))
    for nights in (tokens[position] for position in _lengths(tokens, "nights")):
        nights.used = nights.figure == first.figure - 1 and (nights.figure > 1 or nights in phrase)
    return stated


def _implied_days(tokens: list[Token]) -> list[Stated]:
    """From "day trip", "two nights", "Friday to Monday" or "a weekend"."""
    stated = [
        Stated(1, token.span, sure=False)
        for token, after in pairwise(tokens)
        if token.unit == "days" and after.has("trip")
    ]
    for position in _lengths(tokens, "nights"):
        if _is_trips_length(tokens, position):
            tokens[position].used = True
            stated.append(Stated(int(tokens[position].figure) + 1, tokens[position].span, sure=False))
    weekdays = [token for token in tokens if token.has("weekday")]
    if len(weekdays) == 2 and (nights := int(weekdays[1].figure - weekdays[0].figure) % 7):
        stated.append(Stated(nights + 1, span_of(weekdays), sure=False))
    return stated or [Stated(_WEEKEND_DAYS, token.span, sure=False) for token in tokens if token.has("weekend")]
