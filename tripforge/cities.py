"""The benchmark's ten cities and two languages."""

import re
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

    @property
    def en(self) -> str:
        return self.slug.capitalize()

    def in_lang(self, lang: Lang) -> str:
        return self.zh if lang == "zh" else self.en


# In the order in which the benchmark looks for a city inside a station's name.
CITIES = (
    CityName("shanghai", "上海"),
    CityName("beijing", "北京"),
    CityName("shenzhen", "深圳"),
    CityName("guangzhou", "广州"),
    CityName("chongqing", "重庆"),
    CityName("chengdu", "成都"),
    CityName("hangzhou", "杭州"),
    CityName("wuhan", "武汉"),
    CityName("nanjing", "南京"),
    CityName("suzhou", "苏州"),
)

_BY_SPELLING = {spelling: city for city in CITIES for spelling in (city.slug, city.zh, city.en)}
_LANG_BY_NAME: dict[str, Lang] = {city.in_lang(lang): lang for city in CITIES for lang in LANGS}


def find_city(name: str) -> CityName | None:
    """The city with this slug, Chinese name or English name."""
    return _BY_SPELLING.get(name)


def lang_of_cities(*names: object) -> Lang | None:
    """English if any name is a city's English name, else Chinese if any is its Chinese name, else None."""
    langs = {_LANG_BY_NAME.get(name) for name in names if isinstance(name, str)}
    return "en" if "en" in langs else "zh" if "zh" in langs else None
