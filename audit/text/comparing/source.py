"""Comparing a text's reading with that of its source, for whatever no program checks."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from audit.findings import Finding
from audit.text import codes
from audit.text.comparing.claims import Claim, claims_of
from audit.text.comparing.evidence import is_demand
from audit.text.comparing.subject import ReadQuery
from audit.text.labels import label_meaning
from audit.text.reader.model import Choice, Mention, Reading, Wish
from audit.text.reader.tokens import Span, Token, token_at
from audit.text.reader.trip import phrase_round

_LEAST_LENGTH = 0.6  # of the source's; real translations have about 1 or more
_HALF_DAY = 720
_LEAST_TELLING_FIGURE = 100  # idioms hold smaller numbers, and a translation rightly drops them
_LEAD_IN = 3  # the words before a thing that say whether it is wanted
_FREELY_PUT = ("service", "bed")  # 车票机票 are rightly "fares", and 大床房 is "a room with one bed"
_YEARS = range(2000, 2100)


class Agreement(NamedTuple):
    """What a text shares with its source, and so needs no program to account for."""

    wishes: Collection[Span] = ()
    subjects: Collection[str] = ()  # of wishes that the sandbox cannot express
    findings: Sequence[Finding] = ()


def compare_with_source(
    checked: ReadQuery, source: ReadQuery, names: Mapping[str, str], required: Collection[str]
) -> Agreement:
    """`names` gives this text's name for places of the source. The text must name those that are `required`."""
    meanings = [(wish, _meanings(wish, source.reading, names)) for wish in source.reading.simple_wishes]
    own = [(wish, _meanings(wish, checked.reading, {})) for wish in checked.reading.simple_wishes]
    all_theirs, all_own = (set().union(*(found for _, found in side)) for side in (meanings, own))
    shared = [wish.span for wish, found in own if not found.isdisjoint(all_theirs)]
    theirs, ours = ({(wish.subject, wish.refused) for wish in side.reading.inexpressible} for side in (source, checked))
    errors = [*_whole(checked, source), *_figures(checked, source), *_mentions(checked, source, names, required)]
    if not errors:
        errors += _lost_refusal(checked, source)
    lost = [wish.span for wish, found in meanings if found.isdisjoint(all_own)]
    lost += [wish.span for wish in source.reading.inexpressible if (wish.subject, wish.refused) not in ours]
    doubts = [f"The source's {source.quote(span)} was not found in the text." for span in lost]
    doubts += [f"The source's {source.quote(span)} was not understood." for span in source.reading.unread]
    findings = errors + [checked.finding(codes.UNVERIFIED, message, None) for message in doubts]
    return Agreement(shared, {subject for subject, _ in theirs & ours}, findings)


def _meanings(wish: Wish, reading: Reading, names: Mapping[str, str]) -> set[tuple[object, ...]]:
    """Each fair meaning of a wish, in terms that hold for both languages."""

    def renamed(claim: Claim) -> Claim:
        if claim.kind in ("name", "order") or claim.sense == "near":
            subject = [names.get(name, name) for name in claim.subject]
            return claim._replace(subject=tuple(subject), topic=None)
        return claim

    is_in_choice = any(
        isinstance(item, Choice) and item.span[0] <= wish.span[0] < item.span[1] for item in reading.wishes
    )
    manner = is_in_choice, bool(wish.hedge), len(wish.provisos)
    return {
        (frozenset((renamed(claim), len(path)) for claim, path in claims_of(requirement)), manner)
        for requirement in (wish.requirement, *wish.alternatives)
    }


def _length(text: str) -> float:
    """In English letters, of which a Chinese character takes about three."""
    return sum(1 if letter.isascii() else 3 for letter in text if letter.isalnum())


def _whole(checked: ReadQuery, source: ReadQuery) -> Iterator[Finding]:
    if _length(checked.reading.text) < _LEAST_LENGTH * _length(source.reading.text):
        yield checked.finding(codes.DIFFERS, "The text is too short to say all that its source does.", None)
    foreign, in_source = (
        [token for token in side.reading.tokens if token.unit == "foreign_money"] for side in (checked, source)
    )
    if foreign and not in_source:
        yield checked.finding(
            codes.DIFFERS, "The text has another currency than its source, whose prices are in yuan.", foreign[0].span
        )


def _sort_of_figure(token: Token) -> str | None:
    if token.has("clock", "month", "day"):
        return next(tag for tag in ("clock", "month", "day") if token.has(tag))
    if not token.has("number", "date") or token.has("weak") or not isinstance(token.value, float):
        return None
    if (
        token.used and token.unit is None and token.figure < _LEAST_TELLING_FIGURE
    ):  # the 俩 of 夫妻俩, "both of these two"
        return None
    if token.has("date"):
        return "date"
    return "money" if token.unit is None and token.figure >= _LEAST_TELLING_FIGURE else token.unit or "count"


def _only_in(side: ReadQuery, other: ReadQuery) -> list[tuple[str, Token]]:
    """The figures that the other text lacks, each with its sort. The trip's own are checked against the record."""
    trip, tokens = side.query.trip, other.reading.tokens
    figures = {token.figure for token in tokens if isinstance(token.value, float)}
    lengths = figures.union([trip.days, trip.days - 1, -1, -2])
    known: dict[str, set[float]] = {
        "month": {token.figure for token in tokens if token.has("month", "date")},
        "money": figures | {figure * factor for figure in figures for factor in (trip.people, 1 / trip.people)},
        **dict.fromkeys(("days", "nights", "day"), lengths),
    }
    found = []
    for token in side.reading.tokens:
        sort = _sort_of_figure(token)
        if sort is None or sort in ("people", "members", "items"):
            continue
        is_same_time = sort == "clock" and any(_is_same_time(token, word) for word in tokens)
        if token.figure not in known.get(sort, figures) and not is_same_time:
            found.append((sort, token))
    return found


def _is_same_time(clock: Token, other: Token) -> bool:
    """ "Eight" may be 20:00, and twelve o'clock is noon or midnight."""
    is_loose = clock.has("loose") or other.has("loose") or clock.figure % _HALF_DAY == 0
    return other.has("clock") and is_loose and (clock.figure - other.figure) % _HALF_DAY == 0


def _figures(checked: ReadQuery, source: ReadQuery) -> Iterator[Finding]:
    lost, gained = _only_in(source, checked), _only_in(checked, source)
    for sort, token in gained:
        if replaced := next((old for other, old in lost if other == sort), None):
            message = f"The text has {checked.quote(token.span)} where the source has {source.quote(replaced.span)}."
            yield checked.fault(codes.DIFFERS, message, token.span, sure=sort not in ("count", "journeys", "date"))
            return
    for side, figures, words in ((source, lost, "the source"), (checked, gained, "this text")):
        for sort, token in figures:
            is_telling = sort == "money" and token.figure >= _LEAST_TELLING_FIGURE and token.figure not in _YEARS[1:]
            is_telling &= token.used or token.unit == "money" or token.end - token.start > 1  # not the 千 of 千玺广场
            span = token.span if side is checked else None
            yield checked.fault(
                codes.DIFFERS,
                f"Only {words} has {side.quote(token.span)}.",
                span,
                sure=is_telling and not (lost and gained),
            )


def _keys(mention: Mention, names: Mapping[str, str]) -> set[str]:
    """What a mention shares with any other of the same thing."""
    if mention.kind == "name":
        return {names.get(mention.value, mention.value)}
    keys = {label_meaning(mention.value)} if mention.value else set()
    if mention.value == "high_speed":
        keys.add("train")
    return keys | ({f"convention {mention.convention}"} if mention.convention else set())


def _mentions(
    checked: ReadQuery, source: ReadQuery, names: Mapping[str, str], required: Collection[str]
) -> Iterator[Finding]:
    """Labels, places and means of travel, which speak for themselves however little else was understood."""
    theirs = {mention: _keys(mention, names) for mention in source.reading.mentions}
    ours = {mention: _keys(mention, {}) for mention in checked.reading.mentions}
    gained = [new for new in ours if not _same_as(ours[new], theirs)]
    for old, keys in theirs.items():
        if same := _same_as(keys, ours):
            # One of two refusals may be lost, but what the source also refuses may rightly be refused.
            is_flipped = old.refused is not None and {new.refused for new in same} == {not old.refused}
            if is_flipped and (old.refused or {other.refused for other in _same_as(keys, theirs)} == {False}):
                verb = "rules out" if old.refused else "does not rule out"
                message = (
                    f"The source {verb} {source.quote(old.span)}, unlike the text's {checked.quote(same[0].span)}."
                )
                sure = _is_sign_plain(source, old) and all(_is_sign_plain(checked, new) for new in same)
                yield checked.fault(codes.DIFFERS, message, same[0].span, sure=sure)
        elif old.kind == "name" and old.value in required:
            yield checked.finding(codes.DIFFERS, f"The source names {old.value}, so write {names[old.value]!r}.", None)
        elif old.kind not in ("name", "vague", "extra"):
            yield from _lost_value(checked, source, old, gained)


def _is_sign_plain(side: ReadQuery, mention: Mention) -> bool:
    """Whether no unknown word could turn a mention round, as in "steer clear of X" and 一个不落."""
    tokens = list(side.reading.tokens)
    position = next(position for position, token in enumerate(tokens) if token.span == mention.span)
    phrase = phrase_round(tokens, position)
    if mention.refused:
        negates_unknown = any(one.has("neg") and other.has("unknown") for one, other in pairwise(phrase))
        return not negates_unknown and any(token.has("neg") for token in phrase)
    lead_in = [token for token in phrase if token.start < mention.span[0]]
    is_led_plainly = is_demand(lead_in) and not any(token.has("unknown") for token in lead_in[-_LEAD_IN:])
    rest = side.tags_in((phrase[0].start, side.surroundings(mention.span)[1]))
    return is_led_plainly or "unknown" not in rest


def _same_as(keys: set[str], mentions: Mapping[Mention, set[str]]) -> list[Mention]:
    return [mention for mention, own in mentions.items() if not keys.isdisjoint(own)]


def _are_akin(one: Mention, other: Mention) -> bool:
    """As "Parking lot" and "Free parking" are."""
    words, others = (set(label_meaning(mention.value).split()) for mention in (one, other))
    return bool(words & others - {"cuisine", "room", "service", "view"})


def _lost_value(checked: ReadQuery, source: ReadQuery, old: Mention, gained: list[Mention]) -> Iterator[Finding]:
    if new := next((new for new in gained if new.kind == old.kind), None):
        message = f"The text has {checked.quote(new.span)} where the source has {source.quote(old.span)}."
        yield checked.fault(
            codes.DIFFERS, message, new.span, sure=bool(new.value and old.value) and not _are_akin(new, old)
        )
    elif old.value and not checked.reading.unread and not gained:
        message = f"Only the source has {source.quote(old.span)}."
        is_wished = old.kind not in _FREELY_PUT and source.is_understood(old.span)
        yield checked.fault(codes.DIFFERS, message, None, sure=is_wished and not checked.doubtful_tokens)


def _lost_refusal(checked: ReadQuery, source: ReadQuery) -> Iterator[Finding]:
    """A refusal of something unknown, in a text whose translation has no negation at all."""
    if any(
        token.has("neg", "needless", "sparing", "excluding", "excluded", "particle", "free")
        for token in checked.reading.tokens
    ):
        return
    tokens = list(source.reading.tokens)
    trip_start = next((token.start for token in tokens if token.has("trip_fact")), 0)
    for position, token in enumerate(tokens):
        following = token_at(tokens, position + 1 + token_at(tokens, position + 1).has("wish"))
        is_refusal = following.has("verb", "ride") or token_at(tokens, position + 1).has("liking")
        is_news = token.start < trip_start and not token_at(tokens, position + 1).has("wish")  # 年假没用完
        if token.has("neg") and not token.has("refusal", "unsure") and is_refusal and not is_news:
            words = source.quote((token.start, token_at(tokens, position + 2).end or following.end))
            yield checked.finding(codes.DIFFERS, f"The source has {words}, but the text refuses nothing.", None)
            return
