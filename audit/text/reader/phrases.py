"""Cutting sentences into phrases: at punctuation, at "and" and "or", and where a run-on text starts a new wish."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from audit.text.reader.anchors import anchor_of, anchors_in
from audit.text.reader.clauses import Clause
from audit.text.reader.tokens import Token, tag_set, token_at

_SENTENCE_ENDS = frozenset(["stop", "line", "item", "semicolon"])
_PAUSES = frozenset(["comma", "colon", "open", "close", "but"])
_CONJUNCTIONS = frozenset(["and", "or"])
_DIRECTIONS = ("outbound", "return", "going", "both_ways")
_OPENERS = tag_set("we i wish neg verb ride budget spend local only total per day if either")
_TOPICS = ("dining", "lodging", "sights", "intercity", "transport")
_COMPARATIVES = ("under", "over", "before", "after")
_COUNTING = frozenset(["including", "excluding", "included", "excluded"])
_OPENS_REMARK = frozenset(["including", "excluding"])
_LONGEST_REMARK = 20  # tokens
# Anchors that make one wish together, as a place and a time do.
_BELONG_TOGETHER = {
    frozenset(pair.split())
    for pair in (
        *("place clock", "place minutes", "place km", "place count", "place meal", "place free", "place vague"),
        *("mode count", "mode km", "mode minutes", "mode", "mode service", "service clock", "service trip"),
        *("service count", "service minutes", "bed count", "clock", "meal clock", "meal money", "meal count", "meal"),
        *("count free", "count", "trip", "free vague"),
    )
}


def phrases_of(tokens: list[Token]) -> Iterator[Clause]:
    sentence, joint = 0, frozenset[str]()
    words: list[Token] = []
    is_anchored = False
    _tag_included_things(tokens)
    for token in [*tokens, Token(_SENTENCE_ENDS, 0, 0)]:
        tags = token.tags
        ends = not _SENTENCE_ENDS.isdisjoint(tags)
        parts = not _PAUSES.isdisjoint(tags) or ((is_anchored or not words) and not _CONJUNCTIONS.isdisjoint(tags))
        if not ends and (not parts or "listing" in tags):
            words.append(token)
            is_anchored = is_anchored or anchor_of(token) is not None
            continue
        if words:
            for piece in _pieces(words):
                yield Clause(piece, joint, sentence)
                joint = frozenset(["run_on"])
            joint, words, is_anchored = frozenset(), [], False
        joint |= tags
        token.used = True
        sentence += ends


def _tag_included_things(tokens: list[Token]) -> None:
    for position, token in enumerate(tokens):
        if _COUNTING.isdisjoint(token.tags):
            continue
        if token.has("including", "excluding"):
            _tag_counted_things(tokens[position + 1 : position + _LONGEST_REMARK], commas=True)
        if token.has("included", "excluded"):
            _tag_counted_things(tokens[max(0, position - _LONGEST_REMARK) : position][::-1], commas=False)


def _tag_counted_things(following: list[Token], *, commas: bool) -> None:
    """Keeps "including fares, hotels and meals" in one phrase."""
    joints: list[Token] = []
    for token in following:
        if token.has("and", "or") or (commas and token.has("comma")):
            joints.append(token)
        elif token.has(*_TOPICS, "service", "mode", "meal", "local", "transfers", "metro_walks") and not token.has(
            "verb", "budget"
        ):
            if token.has("metro_walks") and any(joint.has("comma") for joint in joints):
                return
            for joint in joints:
                joint.tags |= {"listing"}
            joints = []
        elif not token.has("filler", "any_of", "budget", "unit", "both_ways") or token.has("wish", "we"):
            return


def _pieces(words: list[Token]) -> Iterator[list[Token]]:
    start = 0
    for cut in sorted({*_cuts_between_wishes(words), *_cuts_round_remark(words)} - {0, len(words)}):
        yield words[start:cut]
        start = cut
    yield words[start:]


def _cuts_between_wishes(words: list[Token]) -> Iterator[int]:
    start = 0
    for (left, anchor), (right, next_anchor) in pairwise(anchors_in(words)):
        if cut := _cut(words, start, (left, right), (anchor, next_anchor)):
            yield cut
            start = cut


def _cut(words: list[Token], start: int, positions: tuple[int, int], anchors: tuple[str, str]) -> int | None:
    """Where the second of two neighbouring anchors starts a phrase of its own, if it does."""
    left, right = positions
    between = range(left + 1, right)
    if any(words[position].has("listing") for position in between):
        return None
    spaced = next((position for position in range(left + 1, right + 1) if words[position].has("spaced")), None)
    if spaced and anchors != ("place", "place") and frozenset(anchors) not in _BELONG_TOGETHER:
        return spaced
    return _cut_in_run_on(words, start, between, anchors)


def _cut_in_run_on(words: list[Token], start: int, between: range, anchors: tuple[str, str]) -> int | None:
    left, right = between.start - 1, between.stop
    if anchors == ("place", "place"):
        if any(token.has("first", "then", "before", "after", "best") for token in words[start:right]):
            return None
        return _first(words, between, ("we", "i", "wish", "neg", "verb"))
    if anchors == ("service", "service"):
        return _cut_between_legs(words, start, between) if between else None
    if anchors[1] == "money" and anchors[0] in ("place", "mode", "service", "bed"):
        # 高铁预算1500 is the fares' budget, but 坐高铁预算1500 is two wishes.
        is_wished = any(token.has("ride", "verb", "both") for token in words[start:left])
        has_budget = any(words[position].has("budget") for position in between)
        return _first(words, between, (*_OPENERS, *_TOPICS)) if is_wished and has_budget else None
    if frozenset(anchors) in _BELONG_TOGETHER or anchors == ("extra", "money"):  # "the shopping budget is 900"
        return None
    if anchors[0] == "money" and anchors[1] != "money":
        return _first(words, between, ("we", "i", "wish", "neg", "verb", "ride"))
    opener = _first(words, between, (*_OPENERS, *_TOPICS))
    return opener or (right if anchors[0] == anchors[1] or anchors[0] == "trip" else None)


def _first(words: list[Token], positions: range, tags: Iterable[str]) -> int | None:
    for position in positions:
        token = words[position]
        is_bound = token.has("neg") and token_at(words, position + 1).has(*_COMPARATIVES)
        if token.has(*tags) and not is_bound and not (token.has("unit") and words[position - 1].has("number")):
            return position
    return None


def _cut_between_legs(words: list[Token], start: int, between: range) -> int:
    """In 坐飞机去高铁回 each direction follows its service, and in 去程飞机回程高铁 it comes first."""
    direction = _first(words, between, _DIRECTIONS)
    if direction is None:
        return _first(words, between, _OPENERS) or between.stop
    has_one = any(token.has(*_DIRECTIONS) for token in words[start : between.start])
    return direction if has_one else direction + 1


def _cuts_round_remark(words: list[Token]) -> Iterator[int]:
    """A remark such as "including the hotel" is a phrase, whether or not commas set it off."""
    for position, token in enumerate(words):
        if _OPENS_REMARK.isdisjoint(token.tags) or (token.has("excluded") and position == len(words) - 1):
            continue
        ends = (
            ahead
            for ahead in range(position + 1, len(words))
            if words[ahead].has("total", "max", "under", "over", "neg", "number", "wish")
            and not words[ahead].has("weak")
        )
        end = next(ends, len(words))
        if not any(word.has("name", "label", "bed", "vague") for word in words[position:end]):
            yield position - token_at(words, position - 1).has("neg")
            yield end
