"""English names, also the `hotelname_en` of a Chinese sandbox: leftover Chinese, and what the Chinese does not say."""

import re
from collections.abc import Iterator

from audit.findings import Code, Severity
from audit.sandbox.database import DISHES, ENGLISH_HOTEL_NAME, LABEL_COLUMNS, Database, Fault, text_of
from tripforge.cities import CityName, han_pattern
from tripforge.sandbox.raw import COLUMNS, RawRow

CHINESE_IN_CELL = Code("chinese_in_cell", "error", "An English cell has Chinese in it. Among dishes it is a warning.")
WRONG_CITY = Code(
    "wrong_city_in_name", "warning", "An English name has a city that the Chinese lacks; an error if it replaces one."
)
NAME_NUMBER = Code("number_in_name_differs", "warning", "An English name has other digits than the Chinese.")
NAME_MEANING = Code("name_adds_meaning", "note", "An English name has a word, such as Vegetarian, with no source.")

_OTHER_COLUMNS = {
    "attractions": (LABEL_COLUMNS["attractions"],),
    "restaurants": (DISHES, LABEL_COLUMNS["restaurants"]),
    "accommodations": (LABEL_COLUMNS["accommodations"],),
    "trains": ("TrainType",),
}
# What a Chinese name may have where its English rightly has a city.
_CITY_SIGNS = {
    "beijing": "京燕",
    "shanghai": "沪申海帮",
    "shenzhen": "深鹏",
    "guangzhou": "广粤穗",
    "chongqing": "渝庆",
    "chengdu": "蓉蜀成",
    "hangzhou": "杭",
    "wuhan": "汉",
    "nanjing": "宁陵京",
    "suzhou": "苏",
}
_CITY = re.compile(rf"\b({'|'.join(_CITY_SIGNS)})\b(?!(?: \w+)? (?:road|rd|street|lu|avenue)\b)", re.IGNORECASE)
_TERMINAL = re.compile(r"(?: \w+){0,2} (?:railway station|airport)", re.IGNORECASE)
_SOURCES = {
    "vegetarian": "素蔬",
    "halal": "清",
    "northeast": "东",
    "northwest": "西",
    "southeast": "东",
    "southwest": "西",
}
_TELLING_WORD = re.compile(rf"\b({'|'.join(_SOURCES)})\b", re.IGNORECASE)
_DIGITS = re.compile(r"[0-9]+")


def _city_fault(database: Database, row: RawRow, column: str, chinese: str | None, own: CityName) -> Fault | None:
    name = text_of(row, column)
    for found in _CITY.finditer(name):
        slug = found[1].lower()
        if chinese is None:
            is_wrong, replaces = slug != own.slug and _TERMINAL.match(name, found.end()), False
        else:
            said = "".join(city.zh for city in database.known_cities if city.slug == slug)
            replaces = own.zh in chinese and said not in chinese and own.en.lower() not in name.lower()
            is_wrong = slug != own.slug and (replaces or set(chinese).isdisjoint(_CITY_SIGNS.get(slug, "")))
        if is_wrong:
            message = f"{name!r} is in {own.en} but names {found[1]}" + (
                f"; the Chinese is {chinese}." if chinese else "."
            )
            suggestion = name.replace(found[1], own.en) if replaces else None
            return database.fault(WRONG_CITY, row, column, message, suggestion, "error" if replaces else None)
    return None


def _against(database: Database, row: RawRow, column: str, chinese: str) -> Iterator[Fault]:
    name = text_of(row, column)
    if numbers := set(_DIGITS.findall(chinese)):
        written = set(_DIGITS.findall(name))
        if numbers - written and written - numbers:
            yield database.fault(NAME_NUMBER, row, column, f"{name!r} has other numbers than {chinese}.")
    found = _TELLING_WORD.search(name)
    if found and found[1] not in chinese and set(chinese).isdisjoint(_SOURCES.get(found[1].lower(), chinese)):
        yield database.fault(NAME_MEANING, row, column, f"{name!r} says {found[1]}, and {chinese} does not.")


def _name_faults(database: Database, row: RawRow, column: str) -> Iterator[Fault]:
    original = row if database.lang == "zh" else database.twin(row)
    chinese = text_of(original, "name" if column == ENGLISH_HOTEL_NAME else column) if original else None
    if len(row.cities) == 1 and (fault := _city_fault(database, row, column, chinese, row.cities[0])):
        yield fault
    if chinese:
        yield from _against(database, row, column, chinese)


def _english_columns(database: Database, row: RawRow) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns of a row that hold English names, and those that hold other English."""
    if database.lang == "zh":
        return (ENGLISH_HOTEL_NAME,), ()
    names = database.name_columns(row)
    if row.table == "subway_stations":
        return (*names, "line_name"), ()
    return names, _OTHER_COLUMNS.get(row.table, ())


def check(database: Database) -> Iterator[Fault]:
    rows = database.rows(*COLUMNS) if database.lang == "en" else database.rows("accommodations")
    for row in rows:
        names, others = _english_columns(database, row)
        for column in names + others:
            text = text_of(row, column)
            if not text.isascii() and (found := han_pattern().search(text)):
                severity: Severity | None = "warning" if column == DISHES else None
                message = f"The {column} {text!r} has the Chinese {found[0]}."
                yield database.fault(CHINESE_IN_CELL, row, column, message, severity=severity)
            elif column in names:
                yield from _name_faults(database, row, column)
