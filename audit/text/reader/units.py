"""Telling what each number counts or measures, from the words beside it."""

from audit.text.reader.tokens import NOTHING, Token, token_at

_CONVERSIONS = {"hours": ("minutes", 60.0), "metres": ("km", 0.001), "weeks": ("days", 7.0)}
# Units that stand straight after their number. Others are nouns, which words such as "free" may come before.
_MEASURES = frozenset(
    ["money", "foreign_money", "km", "metres", "miles", "minutes", "hours", "days", "weeks", "nights"]
)
_MEASURES |= {"stars", "age", "month", "date", "year", "people"}
_BEFORE_NOUN = ("adjective", "free", "paid", "different", "label", "bed", "local", "mode", "service", "age", "vague")
_COPULAS = ("filler", "wish", "exact", "colon")
_MOST_COUNTED = 100


def give_units(tokens: list[Token]) -> None:
    for position in reversed(range(len(tokens))):  # so that the age in "a 3-year-old child" is known first
        number = tokens[position]
        if "number" in number.tags and number.unit is None:
            _give_unit(tokens, position)
            _tell_bare_hour(tokens, position)


def _tell_bare_hour(tokens: list[Token], position: int) -> None:
    """The hours of "ends at eleven sharp" and "between 2 and 4 pm"."""
    number, after = tokens[position], token_at(tokens, position + 1)
    if number.unit or number.has("weak") or not 1 <= number.figure <= 24 or not number.figure.is_integer():
        return
    before = token_at(tokens, position - 1 - token_at(tokens, position - 1).has("exact"))
    opens_range = after.has("and", "range") and token_at(tokens, position + 2).has("clock")
    closes_range = before.has("and", "range") and any(
        token.has("clock") for token in tokens[max(0, position - 4) : position]
    )
    ends = not after.tags or after.has("stop", "comma", "semicolon", "and", "exact", "max", "min", "close")
    if opens_range or (ends and (closes_range or before.has("before", "after", "until", "by", "at"))):
        number.retag("clock", *["loose"] * (number.figure < 12))
        number.value = number.figure * 60


def _give_unit(tokens: list[Token], position: int) -> None:
    number = tokens[position]
    noun = _counted_word(tokens, position)
    if noun.has("member", "short_member"):
        number.unit, number.value = "members", number.figure * max(noun.figure, 1)
        number.tags |= noun.tags & {"adult"}
        noun.retag("counted_member")
    elif noun.has("people_counter"):
        number.unit = "people"
    elif noun.unit in _CONVERSIONS:
        number.unit, factor = _CONVERSIONS[noun.unit]
        number.value = round(number.figure * factor, 6)
        _add_minutes(tokens, tokens.index(noun, position), number)
    elif noun.unit and (noun.unit in _MEASURES or number.figure < _MOST_COUNTED):  # 住宿500大床房 is no count
        number.unit = noun.unit
        noun.tags -= {"proviso", "return"}  # the 晚上 of 一个晚上 and the 回 of 六回
    else:
        _take_unit_from_before(tokens, position)
    if number.unit == "age":
        number.retag("age")
        noun.retag("age")


def _counted_word(tokens: list[Token], position: int) -> Token:
    """The word that says what a number counts, past a counter and any adjectives."""
    counter = NOTHING
    for distance, token in enumerate(tokens[position + 1 : position + 7]):
        if token.has("member") or (
            token.has("short_member") and distance == 0 and not token_at(tokens, position + 2).has("member")
        ):
            return token
        if token.has("counter", "people_counter", "times") and distance == 0:
            counter = token
            if token.unit in ("rooms", "cars", "meals", "journeys"):
                break
        elif token.unit and token.has("unit"):
            is_far_measure = token.unit in _MEASURES and distance > (counter is not NOTHING) and token.unit != "days"
            is_modifier = token.unit == "hotels" and token_at(tokens, position + distance + 2).unit in (
                "rooms",
                "nights",
            )
            if is_far_measure and token.unit != "people":
                break
            if not is_modifier:
                return token
        elif not token.has(*_BEFORE_NOUN) and not _is_or_more(token, distance):
            break
    return counter


def _is_or_more(token: Token, distance: int) -> bool:
    """As in "three or more attractions" and 三个以上景点."""
    return distance <= 1 and token.has("min", "max")


def _add_minutes(tokens: list[Token], unit_position: int, hours: Token) -> None:
    """The rest of "an hour and a half" and "1 hour 30 minutes"."""
    if hours.unit != "minutes":
        return
    following = token_at(tokens, unit_position + 1)
    if following.has("and"):
        following = token_at(tokens, unit_position + 2)
    if following.has("half") or (following.has("number") and following.unit == "minutes" and following.figure < 60):
        hours.value = hours.figure + (following.figure or 30)
        following.retag("filler")
        if tokens[unit_position + 1].has("and"):
            tokens[unit_position + 1].retag("filler")
    hours.tags -= {"weak"}


def _take_unit_from_before(tokens: list[Token], position: int) -> None:
    """As in "the number of travelers must be 3" and "aged 5"."""
    number = tokens[position]
    if number.has("weak"):
        return
    before = position - 1
    while token_at(tokens, before).has(*_COPULAS) and not tokens[before].has("party_size", "trip_length"):
        before -= 1
    cue = token_at(tokens, before)
    for tag, unit in (("party_size", "people"), ("trip_length", "days"), ("bed_type", "beds"), ("aged", "age")):
        if cue.has(tag):
            number.unit, cue.used = unit, True
