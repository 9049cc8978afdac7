"""Faults that keep every value but change what is asked of it."""

from collections.abc import Iterator

from audit.calibration.faults.editing import HIDDEN, Victim
from tripforge.queries import Query
from tripforge.requirements import read_program
from tripforge.requirements.model import AnyOf, Members, Order

_ASKS_A_CHOICE = r"(at least one|any one|any|either|one) of (the following|these)(?! (rest|hotel|type))|either(?=:)"


def flipped_negation(victim: Victim) -> Iterator[Query]:
    yield from victim.rewrites(
        {
            r"\b(do not|don't|never) (?=want|wish|visit|eat|stay|take|get|travel)": "",
            r"(?<=must) not(?= include| be)|(?<=prefer) not": "",
            r"\bavoid(?= the| all| restaurants)": "choose",
            r"(?<!not )(?<!n't )(?<!we )(?<!only )\b(want|wish|hope) to (?=visit|try|stay|take)": "do not want to ",
            r"(?<=[.:\n] )(?=visit |stay at |have a meal )": "Do not ",
            r"(?<=must)(?= include)": " not",
            "不希望": "希望",
            "不要(?=游览|在|去|住|入住|坐|打车|步行)|一律不|不能(?=安排|有|住|选)": "要",
            "(?<!不)希望(?=游览|尝试|入住|乘坐)": "不希望",
            "必须(?=游览|在|住|安排)|一定要": "不要",
        }
    )


def flipped_bound(victim: Victim) -> Iterator[Query]:
    opposites = {
        "no more than": "no less than",
        "at most": "at least",
        "at least": "at most",
        "no later than": "no earlier than",
        "no earlier than": "no later than",
        "must not exceed": "must exceed",
        "at or after": "at or before",
        "at or before": "at or after",
        r"within(?= \d)": "beyond",
        r"exceeds(?= \d)": "is under",
        r"exactly(?= \d)": "at least",
        r"(?<=budget is )(?=\d)": "at least ",
        r"(?<=\d) or more": " or fewer",
    }
    opposites |= {
        "不超过": "不少于",
        "不少于": "不超过",
        "最多": "至少",
        "至少": "最多",
        "不早于": "不晚于",
        "不晚于": "不早于",
    }
    opposites |= {"最早": "最晚", "最晚": "最早", "以内": "以上", "正好|恰好": "至少", "(?<=预算)为": "至少"}
    yield from victim.rewrites(opposites)


def changed_owner(victim: Victim) -> Iterator[Query]:
    yield from victim.rewrites(
        {
            r"(?<=budget for )(dining|meals|sightseeing)|(dining|meal|sightseeing)(?= budget| costs)": "hotel",
            "(?<=CNY on )meals": "hotels",
            r"(?<=budget for )accommodation|accommodation(?= budget| must cost)|hotel(?= costs)": "dining",
            r"inter-?city(?= transportation (budget|is))": "intra-city",
            r"(intra|in)-city(?= (transport|transportation|travel) (budget|is|costs|for))": "intercity",
            r"outbound(?= journey| service| train)": "return",
            r"return(?= service| train)": "outbound",
            r"\bleave(?= " + HIDDEN + ")": "reach",
            "(?<=在)(用餐|游览)(?=上的预算)|餐饮(?=花费)|景点门票(?=花费|预算)": "住宿",
            "(?<=在)住宿(?=上的预算)|住宿(?=花费|预算)": "用餐",
            "去程(?=的|不要|班次)": "返程",
            "返程(?=的|不要|班次)": "去程",
        }
    )


def swapped_order(victim: Victim) -> Iterator[Query]:
    text = victim.query.text
    for leaf in victim.leaves:
        names = [leaf.first.name or "", leaf.second.name or ""] if isinstance(leaf, Order) else []
        if names and all(text.count(name) == 1 for name in names):
            yield victim.swapped(*((text.index(name), text.index(name) + len(name)) for name in names))


def _lists(victim: Victim, relation: str) -> Iterator[tuple[int, int]]:
    """Where each list of several names or labels stands."""
    text = victim.query.text
    for leaf in victim.leaves:
        is_list = isinstance(leaf, Members) and leaf.relation == relation and leaf.feature in ("name", "label")
        values = leaf.values if isinstance(leaf, Members) and is_list else ()
        if len(values) > 1 and all(text.count(value) == 1 for value in values):
            starts = [text.index(value) for value in values]
            yield min(starts), max(starts)


def or_made_and(victim: Victim) -> Iterator[Query]:
    def edits(pattern: str, new: str, start: int, end: int) -> list[tuple[tuple[int, int], str]]:
        return [(match.span(), new) for match in victim.find(pattern) if start <= match.start() < end]

    if any(isinstance(leaf, Members) and leaf.relation == "any" for leaf in victim.leaves):
        for start, end in _lists(victim, "any"):
            markers = edits(r"one of (?!the following[: ]+(cond|req|\d|\n))|之一", "", start - 60, start)
            yield victim.edited(*markers, *edits(r"\bor\b", "and", start, end), *edits("或", "和", start, end))
    if (
        sum(isinstance(read_program(program), AnyOf) and "result_list" in program for program in victim.query.programs)
        == 1
    ):
        whole = 0, len(victim.outline)
        markers = edits(_ASKS_A_CHOICE, "all of the following", *whole)[:1]
        markers += edits("至少满足一项|满足任意一条即可|至少做到一个|(?<=以下)任意一个", "全部满足", *whole)
        if markers:
            joints = edits(r"\bor(?= (\(B\)|2\.))", "and", *whole) + edits("或者?(?=（B）)", "并且", *whole)
            yield victim.edited(*markers, *joints)


def and_made_or(victim: Victim) -> Iterator[Query]:
    for start, end in _lists(victim, "all"):
        for match in victim.find(r"\band\b|和"):
            if start < match.start() < end:
                yield victim.edited((match.span(), "or" if match[0].isascii() else "或"))
    stated = sum(
        "day_count(plan)==" not in program and "people_count" not in program for program in victim.query.programs
    )
    if stated > 3 and not any("result_list" in program for program in victim.query.programs):
        yield from victim.rewrites(
            {
                "(?<=with )the following requirements:": "any one of the following requirements:",
                r"(?<=[.\n])\s?Requirements:(?! *satisfy)": " Meet at least one of the following:",
                "要求如下": "要求满足以下任意一个",
            }
        )
    yield from victim.rewrites({r", and (?=we (want|hope|wish|prefer|would like) to (visit|stay|try|leave))": ", or "})
