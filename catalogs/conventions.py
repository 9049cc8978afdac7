"""The one table of conventions: what a traveller's everyday words ask for, and what goes without saying."""

import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from catalogs.labels import english_labels
from catalogs.short_names import short_names
from tripforge.cities import BENCHMARK_CITIES, Lang
from tripforge.sandbox.layout import PlaceKind

Sense = Literal["wanted", "refused"]

HIGH_SPEED_LETTERS = ("G", "D", "C")  # how the number of a high-speed train begins
EASY_PACE_VISITS = 3  # the most attractions in a day
FAMOUS_SIGHTS = 20  # a city's best-known sights are the first rows of its table


class Convention(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of `conventions.toml`, which explains the fields."""

    kind: PlaceKind
    zh: tuple[str, ...]
    en: tuple[str, ...]
    wanted: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()
    wanted_in: dict[str, tuple[str, ...]] = {}
    refused_in: dict[str, tuple[str, ...]] = {}

    def words(self, lang: Lang) -> tuple[str, ...]:
        return self.zh if lang == "zh" else self.en

    @property
    def is_implicit(self) -> bool:
        """Whether the words stand for more than one label's name."""
        return len(self.wanted) > 1 or bool(self.wanted_in)

    def labels(self, sense: Sense, city: str, lang: Lang) -> tuple[str, ...]:
        """The labels that meet the wish or that the refusal bans; none if it has no meaning in this city.

        A wish that depends on the city has a meaning only in the cities that the table names.
        """
        everywhere, by_city = (self.wanted, self.wanted_in) if sense == "wanted" else (self.refused, self.refused_in)
        here = by_city.get(city) or by_city.get(BENCHMARK_CITIES.translate(city, "zh"), ())
        if sense == "wanted" and by_city and not here:
            return ()
        return _in_lang((*here, *everywhere), self.kind, lang)


def _in_lang(labels: Iterable[str], kind: PlaceKind, lang: Lang) -> tuple[str, ...]:
    english = english_labels(kind) if lang == "en" else {}
    return tuple(dict.fromkeys(english.get(label, label) for label in labels))


@cache
def builtin_conventions() -> Mapping[str, Convention]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return msgspec.convert(table, dict[str, Convention])


class _Wording(NamedTuple):
    rules: tuple[str, ...]  # what a reader must know besides the labels
    table_head: str
    in_city: str
    short_names: str


_LETTERS = ", ".join(HIGH_SPEED_LETTERS)
_ENGLISH = _Wording(
    (
        "Every wish is a requirement, however politely it is put. The party, its purpose and a reason for a wish ask "
        "for nothing by themselves. Nor does a leave to choose (spicy food is fine), or a hope that the sandbox "
        "cannot check: cleanliness, comfort, quiet, good food or value, atmosphere, scenery, photographs, souvenirs.",
        "Everyone in the party, children too, needs a ticket for each attraction, train, flight and metro ride. Every "
        "day but the last ends in a hotel, with at least one room for every two people. A taxi takes at most four.",
        "A budget is an upper limit in CNY for the whole party and the whole trip, fares and hotels included, unless "
        "the text says that it is for each person or for one kind of cost. A hotel's price is for one room and one "
        "night. A meal's or a ticket's price is for one person.",
        "A double or king room has one bed, and a twin room has two. A wish about the hotel holds on every night.",
        f"A high-speed or bullet train is one whose number begins with one of {_LETTERS}. A way of travelling that is "
        "named for one direction leaves the other free.",
        "Ways of getting around the city that are listed are the only ones allowed, and none of them has to be used. "
        "The walk to and from a metro station is part of the metro ride, but counts towards a limit on walking.",
        "A wish for a kind of sight or food is met by one visit or one meal. A refusal holds for the whole trip. "
        "A wish for lunch and dinner every day leaves out the first and the last day.",
        f"An easy or relaxed pace is at most {EASY_PACE_VISITS} attractions on any day. The famous or best-known "
        f"sights are the first {FAMOUS_SIGHTS} rows of the city's table, and one of them is enough.",
        "Cheapest, nearest, first and last are judged over the city's whole table or the route's whole timetable, and "
        "distances in a straight line. All that tie are accepted. A sight that only locates a hotel or a restaurant "
        "need not be visited.",
        "Limits and times include their end: 'before 9 am' allows 09:00. A time for a train or a flight is that of "
        "its departure.",
    ),
    "| Words | A wish is met by any of | A refusal bans |",
    "in {city} also {labels}",
    "Short names of places: {}.",
)
_CHINESE = _Wording(
    (
        "每个愿望都是硬性要求，无论语气多委婉。同行的人、出行目的和给出的理由本身不构成要求。"
        "表示都可以的话（如可以吃辣），以及沙盒无法核对的期望（干净、舒适、安静、吃得好、性价比、风土人情、看风景、拍照、买特产），也不构成要求。",
        "每个人（包括孩子）进景点、坐火车、飞机和地铁都要一张票。除最后一天外每晚都住酒店，每两人至少一间房。每辆出租车最多坐四人。",
        "预算是全员全程花费（含往返交通和住宿）的上限，单位为元，除非写明是人均或只针对某类花费。酒店价格指一间房一晚，餐费和门票价格指一个人。",
        "大床房有一张床，标间、标准间和双床房有两张床。对酒店的要求每晚都要满足。",
        f"高铁指车次以 {_LETTERS} 之一开头的列车。只说了去程或返程的交通方式时，另一程不限。",
        "列出的市内交通方式是仅可使用的方式，不必每种都用。进出地铁站的步行属于地铁行程，但计入步行距离的上限。",
        "想去某类景点或想吃某类食物，去一次或吃一顿即可。不想要的东西全程都不能有。每天都要有午饭和晚饭的要求，不包括第一天和最后一天。",
        f"行程轻松、不要太赶，指每天最多{EASY_PACE_VISITS}个景点。著名、热门、主要、标志性景点指该城市景点表的前{FAMOUS_SIGHTS}行，去其中一个即可。",
        "最便宜、最近、最早、最晚，都在该城市的整张表或该线路的整份时刻表中比较，距离按直线计算，并列的都可以。只用来定位酒店或餐厅的景点不必游览。",
        "上下限和时刻都包含端点：“9点前”包括09:00。火车或航班的时刻指出发时刻。",
    ),
    "| 说法 | 想要时，满足其一即可 | 不想要时，全部排除 |",
    "在{city}还有 {labels}",
    "地点简称：{}。",
)


def conventions_markdown(conventions: Mapping[str, Convention], lang: Lang, *, used_in: str | None = None) -> str:
    """The rules and the tables, wholly in one language. With `used_in`, only the rows whose words that text has."""

    def is_used(words: Iterable[str]) -> bool:
        return used_in is None or any(word.casefold() in used_in.casefold() for word in words)

    wording = _CHINESE if lang == "zh" else _ENGLISH
    lines = [*(f"- {rule}" for rule in wording.rules), "", wording.table_head, "|---|---|---|"]
    for item in (item for item in conventions.values() if is_used(item.words(lang))):
        cells = [", ".join(item.words(lang))]
        for labels, by_city in ((item.wanted, item.wanted_in), (item.refused, item.refused_in)):
            parts = [", ".join(_in_lang(labels, item.kind, lang))]
            for city, more in by_city.items():
                listed = ", ".join(_in_lang(more, item.kind, lang))
                parts.append(wording.in_city.format(city=BENCHMARK_CITIES.translate(city, lang), labels=listed))
            cells.append("; ".join(filter(None, parts)))
        lines.append(f"| {' | '.join(cells)} |")
    if short := [f"{' / '.join(forms)} = {name}" for name, forms in short_names(lang).items() if is_used(forms)]:
        lines += ["", wording.short_names.format("; ".join(short))]
    return "\n".join(lines)
