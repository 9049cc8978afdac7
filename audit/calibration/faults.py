"""The faults that calibration plants. Each function gives every way to plant its fault in one query."""

import re
from collections.abc import Callable, Iterator
from itertools import combinations

from audit.calibration import damage
from audit.calibration.editing import CLOCK, HIDDEN, Victim, one_more
from catalogs.labels import canonical_labels, legacy_labels
from tripforge.cities import CITIES
from tripforge.clock import to_clock, to_minutes
from tripforge.queries import Query
from tripforge.requirements import read_program
from tripforge.requirements.model import AnyOf, Members, Order, Total

Plant = Callable[[Victim], Iterator[Query]]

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


def swapped_cities(victim: Victim) -> Iterator[Query]:
    starts, targets = (
        victim.find(re.escape(city)) for city in (victim.query.trip.start_city, victim.query.trip.target_city)
    )
    if starts and targets:
        yield victim.swapped(starts[0].span(), targets[0].span())


def changed_city(victim: Victim) -> Iterator[Query]:
    trip = victim.query.trip
    ends = trip.start_city, trip.target_city
    other = victim.rng.choice([name for city in CITIES if (name := city.in_lang(trip.lang)) not in ends])
    yield from victim.rewrites(dict.fromkeys(map(re.escape, ends), other))


def changed_days(victim: Victim) -> Iterator[Query]:
    yield from victim.rewrites({r"(?<![第\d])\d+(?=[ -]day|天)": one_more})


def changed_party(victim: Victim) -> Iterator[Query]:
    words = {r"\bone(?= person)": "Two", r"\b(two|three)(?= of us)": "Six"}
    yield from victim.rewrites(
        {r"\d+(?= (people|person|traveler|of us)|人)|(?<=(group|party) of )\d+": one_more, **words}
    )


def changed_day(victim: Victim) -> Iterator[Query]:
    yield from victim.rewrites({r"(?<=\bday )\d\b|(?<=第)\d": one_more})


def changed_time(victim: Victim) -> Iterator[Query]:
    yield from victim.rewrites({CLOCK: lambda clock: to_clock(to_minutes(clock) + victim.rng.choice((-60, 10, 30)))})


def changed_number(victim: Victim) -> Iterator[Query]:
    def other(figure: str) -> str:
        return f"{victim.rng.choice((float(figure) + 1, float(figure) * 10 + 10, float(figure) * 2 + 1)):.10g}"

    units = "km|kilom|min|CNY|tick|room|car|hotel|attr|free|diff|in-city|door|compl|bed|元|公里|分钟|个|间|辆|张|次|家"
    yield from victim.rewrites({rf"(?<![\d.:])(\d+(\.\d+)?(?= ?({units}))|\d\d+(\.\d+)?(?![\d:]|\. ))": other})


def swapped_budgets(victim: Victim) -> Iterator[Query]:
    limits = sorted({leaf.value for leaf in victim.leaves if isinstance(leaf, Total) and "cost" in leaf.measure})
    found = [
        matches[0] for limit in limits if len(matches := victim.find(rf"(?<![\d.:]){limit:g}(\.0)?(?![\d:])")) == 1
    ]
    for one, other in combinations((match for match in found if len(match[0]) > 1), 2):
        yield victim.swapped(one.span(), other.span())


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


def changed_means(victim: Victim) -> Iterator[Query]:
    if any(getattr(leaf, "direction", None) for leaf in victim.leaves):
        yield from victim.rewrites(
            {r"((?<=take a )|(?<=ng by |be by ))plane|airplane": "train", r"(?<=take a )train": "plane"}
        )
        yield from victim.rewrites(
            {"(?<=不要坐|不能选)飞机": "火车", "(?<=不要坐|不能选)火车": "飞机", "(?<=乘坐)train": "airplane"}
        )
    yield from victim.rewrites({r"\btwin\b": "single bed", r"\bsingle[- ]bed": "twin", "双床": "单床", "单床": "双床"})
    yield from victim.rewrites(
        {r"(?<=use )taxis?\b(?! or)|(?<=only by )taxi|(?<=不希望以)taxi(?=方式)": "bus", "(?<=出行不要)打车": "坐地铁"}
    )


def changed_name(victim: Victim) -> Iterator[Query]:
    for name in (term.text for term in victim.terms if term.role == "name"):
        words = name.split() if name.isascii() else list(name)
        words[victim.rng.randrange(len(words))] = "Amber" if name.isascii() else "琥"
        unlike = "Amber Quay" if victim.query.lang == "en" else "琥珀码头"
        for other in ((" " if name.isascii() else "").join(words), unlike):
            yield victim.with_text(victim.query.text.replace(name, other, 1))


def changed_label(victim: Victim) -> Iterator[Query]:
    for term in victim.terms:
        if term.role == "label" and term.kind and victim.query.text.count(term.text) == 1:
            same = legacy_labels(term.kind).get(term.text, term.text)
            other = victim.rng.choice(sorted(canonical_labels(term.kind, victim.query.lang) - {same}))
            yield victim.with_text(victim.query.text.replace(term.text, other))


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


FAULTS: dict[str, Plant] = {
    plant.__name__: plant
    for plant in (
        *(flipped_negation, flipped_bound, or_made_and, and_made_or, swapped_order, swapped_cities, swapped_budgets),
        *(changed_city, changed_days, changed_party, changed_day, changed_time, changed_number, changed_owner),
        *(changed_means, changed_name, changed_label),
        *(damage.dropped_clause, damage.cut_short, damage.added_demand, damage.added_limit, damage.leftover_chinese),
        *(damage.unrelated_text, damage.changed_program, damage.broken_quotes, damage.legacy_label),
    )
}
