"""The tokens that wishes are built round, and which of them make one list."""

from functools import lru_cache
from itertools import groupby, pairwise

from audit.text.labels import label_kinds
from audit.text.reader.tokens import Token, tag_set, token_at
from tripforge.cities import Lang

_ANCHOR_OF_TAG = {
    "name": "place",
    "label": "place",
    "ambiguous": "place",
    "mode": "mode",
    "service": "service",
    "bed": "bed",
    "meal": "meal",
    "free": "free",
    "clock": "clock",
    "known": "known",
    "extra": "extra",
    "vague": "vague",
    "trip_fact": "trip",
}
_ANCHOR_TAGS = frozenset([*_ANCHOR_OF_TAG, "number"])
_COUNTED_NOUNS = ("sights", "hotels", "rooms", "cars", "tickets", "beds")
_LEAST_BARE_MONEY = 30  # a smaller number with no unit is a count
_LISTED = ("place", "mode", "service", "meal", "clock", "bed")
_JOINTS = ("and", "or", "comma", "range")
# What may stand between two items of a list besides its joint, as in "a park and at least one museum".
_INSIDE_LIST = tag_set("filler dining lodging sights ride counter min adjective any_of either both")
_STARTS_ANEW = tag_set("we i wish neg verb then day outbound return going only local per")


_AFTER_LIST = tag_set("comma and or stop line semicolon item close etc both dining lodging sights name label mode")


@lru_cache(maxsize=1024)
def _anchor_of_tags(tags: frozenset[str]) -> str:
    return next(anchor for tag, anchor in _ANCHOR_OF_TAG.items() if tag in tags)


def anchor_of(token: Token) -> str | None:
    """What sort of wish a token can be the heart of, if any."""
    if _ANCHOR_TAGS.isdisjoint(token.tags):
        return None
    if "number" not in token.tags or "trip_fact" in token.tags:
        return _anchor_of_tags(token.tags)
    if token.used or token.unit in ("items", "people", "members") or "weak" in token.tags:
        return None
    if token.unit in ("money", "foreign_money") or (token.unit is None and token.figure >= _LEAST_BARE_MONEY):
        return "money"
    if token.unit in ("km", "minutes"):
        return token.unit
    return "count" if token.figure != 1 or token.unit in _COUNTED_NOUNS else None


def anchors_in(tokens: list[Token]) -> list[tuple[int, str]]:
    """The position and the sort of each token that can be the heart of a wish."""
    return [
        (position, anchor)
        for position, token in enumerate(tokens)
        if not _ANCHOR_TAGS.isdisjoint(token.tags) and (anchor := anchor_of(token))
    ]


def tag_ordinary_labels(text: str, tokens: list[Token]) -> None:
    """The label "Other" is one only where it stands as a value, and not in "other meals"."""
    for position, token in enumerate(tokens):
        if "fan" in token.tags and token_at(tokens, position - 1).has("label"):  # "garden lovers" says who they are
            tokens[position - 1].retag("adjective")
        if "ordinary" not in token.tags:
            continue
        after = token_at(tokens, position + 1)
        if text[token.start].isascii():
            is_value = text[token.start].isupper() and not token_at(tokens, position - 1).has("stop")
        else:
            ends = not after.tags or after.has("and", "or", "stop", "line", "comma", "semicolon")
            is_value = ends or text.startswith(("”", '"', "类"), token.end)
        token.retag("label" if is_value else "other")


def tag_unless(tokens: list[Token]) -> None:
    """ "A unless B" and "if you can't A, then B" both mean "either A or B"."""
    for position, token in enumerate(tokens):
        if "unless" not in token.tags:
            continue
        opens = position == 0 or tokens[position - 1].has("stop", "line", "item", "semicolon", "colon")
        comma = next((later for later in tokens[position:] if later.has("comma", "stop")), token)
        if opens and comma.has("comma"):
            token.retag("either")
            comma.tags |= {"or", "otherwise"}
        elif not opens:
            token.retag("or", "otherwise")


def tag_ticketed(tokens: list[Token]) -> None:
    """The trains and the metro of "three tickets for every flight, train and metro ride" are no wishes."""
    if not any(token.unit == "tickets" for token in tokens):
        return
    for _, group in groupby(tokens, lambda token: token.has("stop", "line", "item", "semicolon")):
        sentence = list(group)
        rides = [token for token in sentence if token.has("service", "intercity") or token.value == "metro"]
        has_sum = any(anchor_of(token) == "money" for token in sentence)
        if (
            len(rides) > 1
            and not has_sum
            and any(token.unit == "tickets" and token.has("counter", "ticket") for token in sentence)
        ):
            for token in sentence[sentence.index(rides[0]) : sentence.index(rides[-1]) + 1]:
                if token in rides or token.has("and", "or", "comma"):
                    token.retag("filler", *token.tags & {"unit"})


def tag_lists(tokens: list[Token], lang: Lang) -> None:
    """Tags as `listing` the joints between the items of each list, so that no clause ends there."""
    _join_lines_of_list(tokens)
    for (left, anchor), (right, other) in pairwise(anchors_in(tokens)):
        if other == "extra" and anchor == "mode":  # a bus
            other = anchor
        if (
            anchor == other
            and anchor in _LISTED
            and _is_list([*tokens[left : right + 1], token_at(tokens, right + 1)], anchor, lang)
        ):
            for token in tokens[left + 1 : right]:
                token.tags |= {"listing"}


def _can_stand_in_list(token: Token) -> bool:
    if token.has(*_STARTS_ANEW) and not token.has("range"):
        return False
    return token.has(*_JOINTS, *_INSIDE_LIST) or (token.has("number") and token.figure == 1)


def _are_of_a_kind(first: Token, second: Token, lang: Lang) -> bool:
    kinds = [label_kinds(lang).get(str(token.value), ()) for token in (first, second)]
    return not all(kinds) or not set(kinds[0]).isdisjoint(kinds[1])


def _is_list(stretch: list[Token], anchor: str, lang: Lang) -> bool:
    """`stretch` runs from one item to the token after the next."""
    first, *between, second, following = stretch
    if not all(map(_can_stand_in_list, between)) or not _are_of_a_kind(first, second, lang):
        return False
    joints = frozenset().union(*(token.tags for token in between))
    if first.has("outbound") or (second.has("outbound") and "or" not in joints):  # "the train there and a flight back"
        return False
    if first.has("label") != second.has("label"):
        return joints.isdisjoint(("comma", "or"))
    if "comma" not in joints or not joints.isdisjoint(("and", "or", "range")):
        return True
    # A comma alone may end a clause, as in 不坐地铁，打车 and 别订甲，乙可以.
    goes_on = not following.tags or following.has(*_AFTER_LIST) or (lang == "en" and following.has("filler"))
    starts_clause = "ride" in joints or second.has("ride") or not goes_on
    return not starts_clause and anchor != "clock" and (anchor, lang) != ("service", "zh")


def _join_lines_of_list(tokens: list[Token]) -> None:
    """After "Visit these attractions:", lines that hold only a name are the items of one list."""
    for position, token in enumerate(tokens):
        if "colon" not in token.tags or not token_at(tokens, position + 1).has("line", "item"):
            continue
        if not any(
            before.has("verb", "sights", "dining", "lodging") for before in tokens[max(0, position - 3) : position]
        ):
            continue
        marks: list[Token] = []
        for ahead in range(position + 1, len(tokens)):
            if tokens[ahead].has("line", "item"):
                marks.append(tokens[ahead])
                continue
            following = token_at(tokens, ahead + 1)
            if anchor_of(tokens[ahead]) != "place" or (following.tags and not following.has("line", "item", "stop")):
                break
            for mark in marks:
                mark.retag("filler" if ahead == position + len(marks) + 1 else "comma")
            marks = []
