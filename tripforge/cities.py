"""The two languages, and the names of cities: the benchmark's ten, to which a sandbox may add."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal, NamedTuple, get_args

Lang = Literal["zh", "en"]
LANGS: tuple[Lang, ...] = get_args(Lang)
LANGUAGE_NAMES: dict[Lang, str] = {"zh": "Chinese", "en": "English"}
# Chinese characters, as the inside of a character class.
HAN = "\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"


@cache
def han_pattern() -> re.Pattern[str]:
    """A run of Chinese characters. It takes some milliseconds to compile, so not on import."""
    return re.compile(f"[{HAN}]+")


class CityName(NamedTuple):
    slug: str
    zh: str
    en: str

    def in_lang(self, lang: Lang) -> str:
        return self.zh if lang == "zh" else self.en


class Cities:
    """The cities that a sandbox knows by name, in the order in which one is looked for inside a station's name."""

    def __init__(self, cities: Iterable[CityName]) -> None:
        self._cities = tuple(cities)
        self._by_spelling = {spelling: city for city in self._cities for spelling in city}
        self._by_loose_spelling = {_loose(spelling): city for spelling, city in self._by_spelling.items()}
        self.langs: dict[str, Lang] = {city.in_lang(lang): lang for lang in LANGS for city in self._cities}

    def __iter__(self) -> Iterator[CityName]:
        return iter(self._cities)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cities) and self._cities == other._cities

    def __hash__(self) -> int:
        return hash(self._cities)

    def find(self, name: str) -> CityName | None:
        """The city with exactly this slug, Chinese name or English name."""
        return self._by_spelling.get(name)

    def find_typed(self, name: str) -> CityName | None:
        """The city that a person means, whatever the capitals, spaces and apostrophes, and with or without 市."""
        return self._by_loose_spelling.get(_loose(name))

    def translate(self, name: str, lang: Lang) -> str:
        """A city's name in a language. An unknown name stays as it is."""
        city = self.find(name)
        return city.in_lang(lang) if city else name

    def named_in(self, text: str) -> list[CityName]:
        """The cities that the benchmark finds inside a station's name, in either language."""
        return [city for city in self._cities if city.zh in text or city.en in text]

    def lang_of(self, *names: object) -> Lang | None:
        """English if any name is a city's English name, else Chinese if any is its Chinese name, else None."""
        found = None
        for name in names:
            if isinstance(name, str) and found != "en":
                found = self.langs.get(name, found)
        return found


def _loose(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold().removesuffix("市")


# Every sandbox knows these, and they are all that is known where there is no sandbox.
BENCHMARK_CITIES = Cities(
    [
        CityName("shanghai", "上海", "Shanghai"),
        CityName("beijing", "北京", "Beijing"),
        CityName("shenzhen", "深圳", "Shenzhen"),
        CityName("guangzhou", "广州", "Guangzhou"),
        CityName("chongqing", "重庆", "Chongqing"),
        CityName("chengdu", "成都", "Chengdu"),
        CityName("hangzhou", "杭州", "Hangzhou"),
        CityName("wuhan", "武汉", "Wuhan"),
        CityName("nanjing", "南京", "Nanjing"),
        CityName("suzhou", "苏州", "Suzhou"),
    ]
)
