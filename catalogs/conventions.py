"""The one table of conventions: what a traveller's everyday words ask for, and what goes without saying."""

import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Literal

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
        return len(self.wanted) > 1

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


_LETTERS = ", ".join(HIGH_SPEED_LETTERS)
# What a reader must know besides the labels.
GENERAL_RULES = (
    "Every wish is a requirement, however politely it is put. The party, its purpose and a reason for a wish ask for "
    "nothing by themselves.",
    "Everyone in the party, children too, needs a ticket for each attraction, train, flight and metro ride. Every "
    "night but the last day's is spent in a hotel, with at least one room for every two people. A taxi takes at most "
    "four.",
    "A budget is an upper limit in CNY for the whole party and the whole trip, fares and hotels included, unless the "
    "text says that it is for each person or for one kind of cost. A hotel's price is for one room and one night. A "
    "meal's or a ticket's price is for one person.",
    "A double or king room (大床房) has one bed, and a twin room (标间, 双床房) has two. A wish about the hotel holds "
    "on every night.",
    f"High-speed rail (高铁) is a train whose number begins with one of {_LETTERS}. A way of travelling that is named "
    "for one direction leaves the other free.",
    "Ways of getting around the city that are listed are the only ones allowed, and none of them has to be used. The "
    "walk to and from a metro station is part of the metro ride, but counts towards a limit on walking.",
    "A wish for a kind of sight or food is met by one visit or one meal. A refusal holds for the whole trip.",
    f"An easy pace (轻松, 不要太赶) is at most {EASY_PACE_VISITS} attractions on any day. The famous sights (著名景点) "
    f"are the first {FAMOUS_SIGHTS} rows of the city's table, and one of them is enough.",
    "Cheapest, nearest, first and last are judged over the city's whole table or the route's whole timetable, and "
    "distances in a straight line. All that tie are accepted. A sight that only locates a hotel or a restaurant need "
    "not be visited.",
    "Limits and times include their end: 'before 09:00' allows 09:00. A time for a train or a flight is that of its "
    "departure.",
)


def conventions_markdown(conventions: Mapping[str, Convention], lang: Lang) -> str:
    """The rules and the tables, with the words and labels of one language, for a card or an agent's prompt."""
    lines = [f"- {rule}" for rule in GENERAL_RULES]
    lines += ["", "| Words | A wish is met by any of | A refusal bans |", "|---|---|---|"]
    for item in conventions.values():
        wanted, refused = (
            _cell(item, item.wanted, item.wanted_in, lang),
            _cell(item, item.refused, item.refused_in, lang),
        )
        lines.append(f"| {', '.join(item.words(lang))} | {wanted} | {refused} |")
    short = (f"{' / '.join(forms)} = {name}" for name, forms in short_names(lang).items())
    return "\n".join([*lines, "", f"Short names of places: {'; '.join(short)}."])


def _cell(item: Convention, labels: tuple[str, ...], by_city: Mapping[str, tuple[str, ...]], lang: Lang) -> str:
    parts = [", ".join(_in_lang(labels, item.kind, lang))]
    for city, more in by_city.items():
        parts.append(f"in {BENCHMARK_CITIES.translate(city, lang)} also {', '.join(_in_lang(more, item.kind, lang))}")
    return "; ".join(filter(None, parts))
