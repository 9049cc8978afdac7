"""Reading how many travel, from a total or from the party's members."""

from audit.text.reader.clauses import use
from audit.text.reader.model import Stated
from audit.text.reader.tokens import SENTENCE_ENDS, Token, span_of, token_at

_MOST_PEOPLE = 30
_MOST_ESCORTS = 2
_LONGEST_DESCRIPTION = 3

# What may stand between two members of one list.
_BETWEEN_MEMBERS = (
    "and",
    "comma",
    "with",
    "i",
    "we",
    "filler",
    "adjective",
    "age",
    "aged",
    "counter",
    "counted_member",
)
# People who are counted for these are not the party: "a taxi for every 4 people".
_RATES = ("car", "per_room", "all")


def read_party(tokens: list[Token]) -> tuple[Stated, ...]:
    """Every statement of the party's size: totals first, then sums of members, then a lone "I"."""
    _tag_bare_totals(tokens)
    totals, groups = _totals(tokens), _member_groups(tokens)
    sums = [_sum(tokens, group)._replace(is_total=False) for group in groups]
    if totals:
        # "Two adults" may be only a part of the party, but no part is larger than the whole.
        sums = [stated._replace(sure=False) for stated in sums if stated.sure]
    elif len(sums) > 1:
        sums += _brought_along(tokens, groups, sums)
        sums = sorted((stated._replace(sure=False) for stated in sums), key=lambda stated: -stated.value)
    return (*totals, *sums) or _implied(tokens)


def _brought_along(tokens: list[Token], groups: list[list[int]], sums: list[Stated]) -> list[Stated]:
    """One list says who goes and another whom they bring, as in 想带娃去上海，加上我和老婆. Each counts the speaker."""
    before = [tokens[max(0, group[0] - 2) : group[0]] for group in groups]
    brought = [stated for words, stated in zip(before, sums, strict=True) if words and words[-1].has("brings")]
    going = [
        stated
        for words, stated in zip(before, sums, strict=True)
        if len(words) == 2 and words[0].has("i") and words[1].has("and")
    ]
    return [going[0]._replace(value=going[0].value + brought[0].value - 1)] if brought and going else []


def _implied(tokens: list[Token]) -> tuple[Stated, ...]:
    """Two on a honeymoon, and one if a text has an "I" and no "we"."""
    for tag, size in (("honeymoon", 2), ("we", 0), ("i", 1)):
        if token := next((token for token in tokens if tag in token.tags), None):
            return (Stated(size, token.span, sure=False, is_total=False),) if size else ()
    return ()


def _tag_bare_totals(tokens: list[Token]) -> None:
    """A bare number counts people in "a trip for three", after "we", and before the first city."""
    first_city = next((position for position, token in enumerate(tokens) if "trip_fact" in token.tags), 0)
    opening = 0 if _has_total(tokens) else first_city  # where a bare number is taken for the party
    for position, token in enumerate(tokens):
        if "number" not in token.tags:
            continue
        is_bare = token.unit is None and not token.has("weak") and token.figure <= _MOST_PEOPLE
        before = token_at(tokens, position - 1)
        if is_bare and before.has("member") and not token_at(tokens, position - 2).has("with"):  # 夫妻俩
            before.value, token.used = token.figure, True
            before.tags = before.tags - {"uncounted"} | {"adult"}
        elif is_bare and before.has("with") and token_at(tokens, position - 2).has("i"):  # 我和两个表妹
            token.unit = "members"
        elif is_bare and (position < opening or _counts_people(before, token_at(tokens, position + 1))):
            token.unit = "people"
        if token.unit == "people" and position < first_city:
            _use_description(tokens[position + 1 : first_city])


def _has_total(tokens: list[Token]) -> bool:
    return any(token.unit == "people" and token.has("number") for token in tokens)


def _counts_people(before: Token, after: Token) -> bool:
    ends = not after.tags or after.has(*SENTENCE_ENDS, "comma", "from", "to", "inside", "wish")
    return (before.has("party_for") and ends) or (before.has("we") and not after.has("unknown"))


def _use_description(following: list[Token]) -> None:
    """Whatever noun is counted there says who is travelling: "two retired teachers"."""
    for token in following[:_LONGEST_DESCRIPTION]:
        if not token.has("unknown", "filler", "adjective", "counter", "people_counter", "unit"):
            break
        token.used = True


def _totals(tokens: list[Token]) -> list[Stated]:
    totals: list[Stated] = []
    for position, token in enumerate(tokens):
        if "alone" in token.tags:
            token.used = True
            totals.append(_with_companions(tokens, position, Stated(1, token.span)))
        elif token.unit == "people" and "number" in token.tags and token.figure.is_integer():
            is_rate = token_at(tokens, position - 1).has(*_RATES) and totals and totals[0].value != token.figure
            if not is_rate:
                use([word for word in tokens[max(0, position - 2) : position] if word.has("only")])
                token.used = True
                total = Stated(int(token.figure), token.span, sure=not _follows_with(tokens, position))
                totals.append(_with_companions(tokens, position, total))
    return totals


def _with_companions(tokens: list[Token], position: int, total: Stated) -> Stated:
    """In 一个人带孩子 and "alone with my son", the figure counts only those who bring the others."""
    while token_at(tokens, position + 1).has("counter", "unit"):
        position += 1
    if total.value > _MOST_ESCORTS or not token_at(tokens, position + 1).has("brings"):
        return total
    group = next((group for group in _member_groups(tokens) if position < group[0] <= position + 3), [])
    brought = sum(int(tokens[member].figure) or 2 for member in group)
    return total._replace(value=total.value + brought, sure=False) if brought else total


def _follows_with(tokens: list[Token], position: int) -> bool:
    """In "I am going with two people", they are not all."""
    return token_at(tokens, position - 1).has("with") and any(token.has("i") for token in tokens[:position])


def _is_member(token: Token) -> bool:
    return "member" in token.tags or token.unit == "members"


def _member_groups(tokens: list[Token]) -> list[list[int]]:
    """The positions of the members of each list, such as "my wife and our two children"."""
    groups: list[list[int]] = []
    is_open = False
    for position, token in enumerate(tokens):
        if _is_member(token):
            if not is_open:
                groups.append([])
            groups[-1].append(position)
            is_open, token.used = True, True
        elif (
            is_open
            and not token.has(*_BETWEEN_MEMBERS)
            and not (token.has("stop", "wish") and _is_member(token_at(tokens, position + 1)))
            and not (token.used and token.has("number"))
            and not token.has("weak", "people_counter")
        ):
            is_open = False
    return groups


def _sum(tokens: list[Token], group: list[int]) -> Stated:
    members = [tokens[position] for position in group]
    if not any(map(_is_member, tokens[: group[0]])):  # the "her" of "taking her" is then one of the list
        members = [member for member in members if not member.has("pronoun")] or members
    near = frozenset().union(*(token.tags for token in tokens[max(0, group[0] - 3) : group[-1] + 4]))
    if "each" in near and len(members) == 2:  # "two mothers with one child each"
        return Stated(int(members[0].figure * (1 + members[1].figure)), span_of(members), sure=False)
    size = sum(int(member.figure) or 2 for member in members)  # a plural is at least two
    is_counted = all(member.figure and not member.has("uncounted") for member in members)
    speakers, sure = _speaker_beside(tokens, group, is_joined=not near.isdisjoint(("with", "and")))
    return Stated(size + speakers, span_of(members), is_counted and sure)


def _opens_with_company(tokens: list[Token], position: int) -> bool:
    """As 和三个室友去成都, whose speaker goes unsaid."""
    earlier = tokens[:position]
    return any(token.has("with") for token in earlier[-2:]) and not any(token.has("we", "member") for token in earlier)


def _speaker_beside(tokens: list[Token], group: list[int], *, is_joined: bool) -> tuple[int, bool]:
    """1 if the speaker comes on top of a list of members, and whether that is sure.

    Adults and couples are counted with the speaker among them. A wife or a friend comes beside the speaker.
    """
    before = token_at(tokens, group[0] - 1)
    speaks = any(token.has("i") for token in tokens) or _opens_with_company(tokens, group[0])
    if any(tokens[position].has("adult") for position in group):
        return (1, False) if before.has("with") and speaks else (0, True)
    is_accompanied = (is_joined or tokens[group[0]].has("with")) and speaks
    if tokens[group[0]].unit == "members" and (before.has("we", "party_size") or not is_accompanied):
        return 0, before.has("we", "party_size")  # "we are four friends"
    return 1, is_accompanied
