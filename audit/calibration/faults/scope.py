"""Faults of a few words that change how far a requirement reaches: how often, for whom, where or when."""

from collections.abc import Iterator

from audit.calibration.faults.editing import HIDDEN, Victim
from tripforge.queries import Query

_NAME = f'["“]?{HIDDEN}'


def some_made_every(victim: Victim) -> Iterator[Query]:
    yield from victim.rewrites(
        {
            r"(?<=have )(at least one|a) meal(?= at)": "every meal",
            r"at least one (?=night|attraction (of|in|listed))": "every ",
            "(?<=至少)(?=吃一次|用一次餐)": "每天",
            "(至少有|任选)一晚": "每晚都",
        }
    )


def total_made_each(victim: Victim) -> Iterator[Query]:
    rates = [(" each day", "每天"), (" per person", "每人")][: 1 + (victim.query.trip.people > 1)]
    english, chinese = victim.rng.choice(rates)
    for amount in victim.find(r"\d+(\.\d+)?(?: CNY|(?<=\.0)(?!\d))"):
        yield victim.edited(((amount.end(), amount.end()), english))
    yield from victim.rewrites(
        {r"(?=(不超过|最多|控制在)\d+元)": chinese, "for all rooms and nights together": "per room"}
    )


def choice_made_exclusive(victim: Victim) -> Iterator[Query]:
    yield from victim.rewrites(
        {
            "and both together are fine too|and it is fine if both do": "but not both",
            "都满足也可以|同时满足也行|都做到也没问题": "但不能同时满足",
        }
    )


def day_made_deadline(victim: Victim) -> Iterator[Query]:
    yield from victim.rewrites({r"(?<=\s)on(?= day [2-9])": "by", "(?<=第[2-9]天)(?=必须|正好|一定)": "之前"})


def place_made_vicinity(victim: Victim) -> Iterator[Query]:
    if any(term.role == "name" for term in victim.terms):
        yield from victim.rewrites({f"(?<=eat |tay |eal )at(?= {_NAME})": "near", f"(?<={HIDDEN}”)(?=用餐)": "附近"})


def order_made_adjacent(victim: Victim) -> Iterator[Query]:
    yield from victim.rewrites({"not necessarily(?= back to back)": "", "不必紧挨着或在同一天": "要紧挨着"})


def part_left_out(victim: Victim) -> Iterator[Query]:
    yield from victim.rewrites(
        {
            r"(?<=, )(including|counting)(?= intercity| station| walks| any)": "excluding",
            "包括(?=.{4,12}在内)": "不包括",
        }
    )
