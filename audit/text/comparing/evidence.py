"""Whether a reading is sure enough to call a text wrong.

The reader fills gaps with defaults, carries words from one phrase to the next, and passes over words that it takes for
chat. Where the result agrees with a program, the agreement bears it out. Where it does not, the reader is as likely to
be at fault as the text, so only what was read by a plain pattern, among known words, is evidence.
"""

from collections.abc import Sequence

from audit.text.comparing.claims import Claim
from audit.text.comparing.pairing import Pairing, Said
from audit.text.comparing.subject import ReadQuery, tags_of
from audit.text.reader.model import Wish
from audit.text.reader.tokens import Span, Token, overlap, tag_set
from tripforge.clock import to_minutes
from tripforge.requirements import place_kind
from tripforge.requirements.model import Scope

_THINGS = tag_set("name label mode service bed extra")
_TOPICS = tag_set("dining meal lodging stay sights local intercity transport both_ways ticket fare everything")
_DEMANDS = tag_set("wish must only neg budget ticket max min exact by")
_MAY_REFUSE = tag_set("neg needless excluding excluded particle past sparing vague")
_MAY_OFFER_CHOICE = tag_set("any either whichever allow needless")
_ORDERING = tag_set("first then before after")
_TRIP_UNITS = ("days", "nights", "people", "members")


def as_number(value: str | float) -> float:
    """A figure, or a clock time in minutes. Any other text is NaN, which equals nothing."""
    if not isinstance(value, str):
        return value
    try:
        return to_minutes(value)
    except ValueError:
        return float("nan")


def says_less(said: Claim, expected: Claim) -> bool:
    return len(said.measures) < len(expected.measures) or (said.when is None and expected.when is not None)


def is_demand(tokens: Sequence[Token]) -> bool:
    """Whether words ask for a thing, as "visit X" and "X is a must" do, and do not only mention it."""
    first = next((position for position, token in enumerate(tokens) if token.has(*_THINGS)), len(tokens))
    return not _DEMANDS.isdisjoint(tags_of(tokens)) or any(token.has("verb", "ride") for token in tokens[:first])


def _phrases(wish: Wish) -> list[list[Token]]:
    """The phrases that the reader joined into a wish's clause."""
    phrases: list[list[Token]] = [[]]
    for token in wish.tokens:
        if token.has("pause") and token.start == token.end:
            phrases.append([])
        else:
            phrases[-1].append(token)
    return phrases


def _phrases_with_things(wish: Wish) -> list[list[Token]]:
    return [phrase for phrase in _phrases(wish) if not _THINGS.isdisjoint(tags_of(phrase))]


def _negations(wish: Wish) -> int:
    is_separable = any(token.has("separable") for token in wish.tokens)  # "leave it out"
    return sum(token.has("neg") or (is_separable and token.has("particle")) for token in wish.tokens)


def _figures(tokens: Sequence[Token]) -> set[float]:
    """The numbers and times that are not the trip's."""
    counted = (token for token in tokens if not token.has("weak", "day") and token.unit not in _TRIP_UNITS)
    return {token.figure for token in counted if isinstance(token.value, float)}


def _is_question(checked: ReadQuery, span: Span) -> bool:
    return checked.reading.text.startswith(("?", "？"), checked.sentence_round(span)[1])


def _is_said_twice(said: Said, pairing: Pairing) -> bool:
    """Whether the text gives one thing two values. One is then a part, a correction or a misreading of the other."""

    def matter(claim: Claim) -> tuple[object, ...]:
        subject = () if claim.kind == "service" else claim.subject
        return claim.kind, subject, claim.topic, claim.when, claim.measures, claim.ops

    others = [other for other, _ in pairing.pairs] + [other for _, other, _ in pairing.near_misses] + pairing.extra
    return any(other is not said and matter(other.claim) == matter(said.claim) for other in others)


def is_sure_difference(checked: ReadQuery, pairing: Pairing, respect: str, said: Said, expected: Claim) -> bool:
    """Whether the one respect in which two claims differ is the text's doing."""
    claim, wish = said.claim, said.wish
    if checked.free_form and (respect not in ("values", "sense") or "only" in (claim.sense, expected.sense)):
        return False
    if wish.unread or wish.provisos or _is_said_twice(said, pairing):
        return False
    if respect == "values":
        return _is_sure_figure(checked, said, expected)
    if not checked.is_understood(wish.span):
        return False
    if claim.kind == "order":
        return _is_plain_order(wish)
    if len(_phrases_with_things(wish)) > 1:  # a day, a time or a negation may have gone to the wrong one
        return False
    if respect == "sense":
        return _is_sure_sense(checked, said, expected)
    if respect == "owner":
        return _is_sure_owner(checked, said, expected)
    if respect == "ops":
        return is_demand(wish.tokens) and _negations(wish) <= 1
    return _is_sure_scope(checked, said, expected) and _negations(wish) <= 1


def _is_sure_figure(checked: ReadQuery, said: Said, expected: Claim) -> bool:
    """A figure speaks for itself, unless it has another beside it, or would be right for each person, day or night."""
    wish, trip = said.wish, checked.query.trip
    if any(token.unit == "people" and token.figure == 1 for token in wish.tokens):  # 预算一个人4000
        return False
    has_sum = len(_figures([token for token in wish.tokens if token.unit == "money" or not token.unit])) > 1
    if (has_sum and len(said.claim.values) == 1) or "number" in tags_of(checked.unread_tokens):
        return False
    low, high = sorted(as_number(claim.values[-1]) for claim in (said.claim, expected))
    is_multiple = any(low * factor == high for factor in (trip.people, trip.days, trip.days - 1) if factor > 1)
    is_inferred = is_multiple or "loose" in tags_of(wish.tokens)  # "at eight" may be in the evening
    return not is_inferred or checked.is_understood(wish.span)


def _is_plain_order(wish: Wish) -> bool:
    """As "first A, then B", "A before B" and "after A, B" are, but not "A first, B after"."""
    words = tags_of(wish.tokens) & _ORDERING
    return words <= {"first", "then"} or len(_phrases(wish)) == 1 or wish.tokens[0].has("before", "after")


def _is_sure_sense(checked: ReadQuery, said: Said, expected: Claim) -> bool:
    wish = said.wish
    if _is_question(checked, wish.span):
        return False
    if said.claim.sense == "none":  # by one negation of its own, and not one carried from a later phrase
        things = _phrases_with_things(wish)
        up_to_things = checked.tags_in((wish.span[0], things[-1][-1].end if things else wish.span[1]))
        is_own = not up_to_things.isdisjoint(("neg", "particle"))
        return is_own and _negations(wish) == 1 and "past" not in tags_of(wish.tokens)
    if expected.sense == "none":
        return is_demand(wish.tokens) and _MAY_REFUSE.isdisjoint(checked.tags_in(checked.surroundings(wish.span)))
    return expected.sense != "only" or tags_of(wish.tokens).isdisjoint(("all", "just", "total", "per", "neg"))


def _is_sure_owner(checked: ReadQuery, said: Said, expected: Claim) -> bool:
    """Whether the clause says what a figure is of, or the reader assumed it."""
    claim, tags = said.claim, tags_of(said.wish.tokens)
    if claim.kind == "name" and claim.measures == expected.measures:
        return "meal" in tags
    topics = _TOPICS & checked.tags_in(checked.surroundings(said.wish.span))
    if claim.measures == ("total_cost",):
        topics |= _TOPICS & checked.tags_in(checked.sentence_round(said.wish.span))
        return not topics and tags.isdisjoint(("verb", "ride", "moving", "activity"))
    is_of_several = claim.topic is not None and place_kind(Scope(claim.topic)) is None
    if (is_of_several and "verb" in tags) or (claim.topic != expected.topic and topics - tags):
        return False
    is_assumed_sum = (claim.sense, expected.sense) == ("sum", "every") and claim.topic == expected.topic
    return not is_assumed_sum or "total" in tags


def _is_sure_scope(checked: ReadQuery, said: Said, expected: Claim) -> bool:
    """A day must be in the clause itself. A day or a limit is left out only if no word near by could give it."""
    if says_less(said.claim, expected) and not tags_of(checked.unread_tokens).isdisjoint(("number", "clock", "day")):
        return False
    if said.claim.when == expected.when:
        return True
    if said.claim.when is not None:
        return not tags_of(said.wish.tokens).isdisjoint(("day", "per", "number"))
    near = checked.tags_in(checked.sentence_round(said.wish.span))
    return near.isdisjoint(("day", "date", "per"))


def is_sure_choice(checked: ReadQuery, span: Span, *, is_choice: bool) -> bool:
    """Unless a heading announces it, "not A or B" is no choice. An "any" that was not attached may make one."""
    near = checked.tags_in(checked.surroundings(span))
    if is_choice:
        is_announced = not checked.tags_in((0, span[0])).isdisjoint(("any", "either", "meet"))
        is_plain = (is_announced or "neg" not in near) and not _is_question(checked, span)
    else:
        # "Any" before a list inside one wish is that list's.
        inner = {token for wish in checked.reading.simple_wishes for token in wish.tokens if token.has("any")}
        words = checked.tokens_in(checked.surroundings(span))
        is_plain = not any(token.has(*_MAY_OFFER_CHOICE) and not (token.used and token in inner) for token in words)
    return is_plain and checked.is_understood(span)


def is_sure_proviso(checked: ReadQuery, pairing: Pairing, wish: Wish, span: Span) -> bool:
    """Whether a word that is left over is a condition on a wish. Beside a time, "afternoon" only explains it."""
    words = checked.tokens_in(span)
    unsaid = {as_number(value) for item in pairing.unsaid for value in item.claim.values}
    if not checked.is_understood(wish.span) or checked.gives_reason(span) or _figures(words) & unsaid:
        return False
    if "daypart" in tags_of(words) and "clock" in tags_of(wish.tokens):
        return False
    phrase = next((phrase for phrase in _phrases(wish) if words[0] in phrase), None)
    return phrase is None or words[0].has("adjacent") or any(token.has(*_THINGS, "number", "clock") for token in phrase)


def is_sure_addition(checked: ReadQuery, pairing: Pairing, said: Said) -> bool:
    """Whether a wish that no program checks is plainly one, and no mere mention or inference."""
    claim, wish = said.claim, said.wish
    is_inferred = any(token.has("vague", "past") or (token.convention and not token.value) for token in wish.tokens)
    if claim.kind == "mode" and all(token.value != claim.subject[0] for token in wish.tokens):
        is_inferred |= "only" not in tags_of(wish.tokens)  # a ban, from the naming of the other means of travel
    if is_inferred or wish.hedge or checked.gives_reason(wish.span) or _is_said_twice(said, pairing):
        return False
    return is_demand(wish.tokens) and not checked.reading.unread and checked.is_understood(wish.span)


def is_sure_absence(checked: ReadQuery, pairing: Pairing, claim: Claim) -> bool:
    """Whether a text cannot be stating a claim: it has no trace of it, and no words in which it could hide."""
    reading, doubts = checked.reading, tags_of(checked.doubtful_tokens)
    if claim.kind in ("name", "order") and not checked.names.issuperset(claim.subject):
        may_be_meant = any(token.has("ambiguous") or token.value == "famous" for token in reading.tokens)
        return not may_be_meant and not (checked.allows_nicknames and "unknown" in doubts)
    if _has_trace(checked, pairing, claim):
        return False
    if claim.values and all(isinstance(value, str) or value > 2 for value in claim.values):  # words cannot hide these
        is_pace = isinstance(claim.when, str) and bool(reading.inexpressible)
        return not is_pace and doubts.isdisjoint(("number", "clock", "best"))
    settled = [said.wish.span for said, _ in pairing.pairs]
    return not doubts and all(any(overlap(hint.span, span) for span in settled) for hint in reading.inexpressible)


def _has_trace(checked: ReadQuery, pairing: Pairing, claim: Claim) -> bool:
    """Whether something that no other requirement accounts for has a claim's figure, or is about the same."""
    if claim.kind == "order":  # only a plain list has no order
        places = [token.span for token in checked.reading.tokens if token.value in claim.subject]
        between = checked.tags_in((places[0][1], places[-1][0]))
        return between.isdisjoint(("and", "or", "listing", "stop", "line"))
    taken = {as_number(value) for said, _ in pairing.pairs for value in said.claim.values}
    if _figures(checked.reading.tokens) & {as_number(value) for value in claim.values} - taken:
        return True
    return any(are_of_one_matter(claim, said.claim) for said in pairing.extra)


def are_of_one_matter(one: Claim, other: Claim) -> bool:
    """Two claims with the same name, figure or sort of spending may be one wish that was misread."""
    if one.kind == other.kind == "order":
        return set(one.subject) == set(other.subject)
    if one.kind == other.kind == "figure" and one.topic and one.topic == other.topic:
        return True
    return not {*one.subject, *one.values}.isdisjoint({*other.subject, *other.values})
