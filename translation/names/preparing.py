"""Rewriting a name before it is read: what it only implies is spelled out, and its numbers are put into English."""

import re
from collections.abc import Callable

from translation.names.lexicon import CITY_NAMES, group
from tripforge.cities import HAN

_NUMERALS = "零一二三四五六七八九"
_NUMBERED: tuple[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]], ...] = (
    (re.compile(r"([A-Z]?\d+)号?线"), r" Line \1 "),
    (re.compile(r"T?(\d+)号?航站楼"), r" Terminal \1 "),
    (re.compile(r"(\d+)号口"), r" Exit \1 "),
    (re.compile(r"(\d+)工程"), r" Project \1 "),
    (re.compile(r"(\d+)号楼"), r" Building \1 "),
    (re.compile(r"第?(\d+)[号號]|(?<=[^\dA-Za-z.(])(\d)(?=店\))"), lambda number: f" No. {number[1] or number[2]} "),
    (re.compile(r"第(\d+)次?"), lambda number: f" {_ordinal(number[1])} "),
    (re.compile(rf"(?<=[{HAN}])(\d)(?=[路街])"), lambda number: _NUMERALS[int(number[1])]),
    (re.compile(r"(\d+)路"), r" Route \1 "),
    (re.compile(r"(\d+)米"), r" \1-Meter "),
    (re.compile(r"(\d+)道(?![路口])"), r" \1-Course "),
    (re.compile(r"(\d+)天(?![地街台])"), r" \1-Day "),
    (re.compile(r"(\d+)度"), r" \1° "),
    (re.compile(r"(\d+)期"), r" Phase \1 "),
    (re.compile(r"(\d0)年代"), r"\1s "),
    (re.compile(r"(?<!\d)(\d0)后"), r" Post-\1s "),
    (re.compile(r"(?<!\d)(\d\d?)年"), r" \1-Year "),
    (re.compile(r"(\d+)小时"), r" \1-Hour "),
    (re.compile(r"(\d{4})年"), r"\1"),
    (re.compile(r"(\d+)[层楼](?=[^)]|$)"), r" Floor \1 "),
)
_REWRITTEN = (  # each with a character that it needs, which is quicker to look for
    (".", re.compile(f"(?<=[{HAN}])[.](?=[{HAN}A-Za-z])"), "·"),
    ("-", re.compile(f"(?<=[{HAN})]) ?-+ ?| ?-+ ?(?=[{HAN}])"), " - "),
    (" ", re.compile(f"(?<=[{HAN}]{{2}}) (?=[{HAN}]{{2}})"), "·"),
    ("–", re.compile("–"), " - "),
    ("—", re.compile("—+"), " - "),
    ("店", re.compile(r"\)店$"), "店)"),
    ("店", re.compile("^([^(]+?)([^(·]{2}[街路]店)$"), r"\1(\2)"),
    ("店", re.compile("贰(?=店)"), "二"),
    ("同志", re.compile("(?<=..)同志"), ""),
    ("原", re.compile("^原(?=.*旧址)"), ""),
    ("原", re.compile(r"(?<=[(,])原(?=..)"), "formerly "),
    ("区", re.compile("(?<![A-Za-z])([A-Z])区"), r" Zone \1 "),
    ("鮨", re.compile(f"(?<![{HAN}])鮨(?=[{HAN}])"), "Sushi "),
)
_REWRITTEN_IN_SIGHTS = (
    *_REWRITTEN,
    ("堂", re.compile("((?:基督|天主|耶稣|^圣).*)(?<![教拜礼学会食天])(?<!天主)堂$"), r"\1教堂"),  # a church
    ("号", re.compile(r"(?<=[^\d一二三四五六七八九十壹]{2})号(?=.{0,3}游[船轮])"), " "),  # it marks a ship's name
    ("站", re.compile(f"(?<=...)(?:·| - )({'|'.join(CITY_NAMES)})站$"), r"(\1)"),  # where a touring show stops
)
_UNBRACKETED_BRANCH = re.compile(r"(?<=....)(?:·| - )([^()· ]+[^()· 鸡鸭鱼虾肉面粉饼汤茶糕锅品吃]店)$")
_READ_AS_DIGITS = re.compile(f"第?(?<![十百])([{_NUMERALS}]{{3,}})(?![十百])")
_DIGIT = re.compile(r"\d")
# A 饭店 is a hotel if a dining room follows it, or if it is named for its city and any other name follows it.
_HOTEL_WITH_RESTAURANT = re.compile(
    rf"^((?:{'|'.join(CITY_NAMES)})[^(·]*(?=饭店(?:\([^()]*\))? ?[·-])|.*(?=饭店[^(]*(?:[厅吧廊]|自助餐)))饭店"
)
# A short name that ends on 酒店 or 大饭店, with no city before it and no dining room after it, is a restaurant's.
_RESTAURANT_CALLED_HOTEL = re.compile(
    rf"^(?!{'|'.join(CITY_NAMES)})([{HAN}]{{2,7}}?大?)(?:酒|(?<=大)饭)店(?=$|\([^()]*\)$)"
)
_COUNTED = re.compile(
    "([一二三四五六七八九十]{1,3})(号|期|楼(?=$|店)|次(?=全国)|(?<=[^(]{2}[一二三四五六])店(?=[)])|(?<=[二三四五六七八九]十[一二三四五六七八九])(?![条梯一二三四五六七八九])|(?<=[二三四五六七八九]十)(?=[余多]?年)|(?<=十[一二三四五六七八九])(?=年))"
)


def _ordinal(number: str) -> str:
    is_teen = number[-2:-1] == "1"
    return number + ("th" if is_teen else {"1": "st", "2": "nd", "3": "rd"}.get(number[-1], "th"))


def _in_digits(counted: re.Match[str]) -> str:
    """九号 as 9号, and the 二店 of a second branch as 2号店."""
    tens, has_ten, ones = counted[1].rpartition("十")
    if len(tens) > 1 or len(ones) > 1 or tens == "十":
        return counted[0]
    number = "一二三四五六七八九".index
    value = (10 * (number(tens) + 1) if has_ten else 0) + (number(ones) + 1 if ones else 0)
    return f"{value}{'号店' if counted[2] == '店' else counted[2]}"


def _digit_by_digit(numerals: re.Match[str]) -> str:
    """一九九八 as 1998, unless it is a word, as a famous date is."""
    if numerals[0] in group("word"):
        return numerals[0]
    return "".join(str(_NUMERALS.index(numeral)) for numeral in numerals[1])


def is_branch(text: str) -> bool:
    """Whether a closing 店 is a word by itself, as it is not in 总店. It is in 藏书店."""
    if len(text) == 3 and text[:2] in group("area"):
        return text.endswith("店")
    return text.endswith("店") and not any(text[-length:] in group("head") for length in (2, 3))


def prepared(text: str, kind: str, literal: bool) -> str:
    """A name with what it only implies spelled out, and its numbered parts in English."""
    if literal:
        text = re.sub("(?<=..)市(?=..)", " City ", text)
    if kind == "railway_station":
        text = re.sub("(?<![东西南北车铁])站$", "火车站", text)
    if kind == "restaurant" and "饭店" in text and "大饭店" not in text:
        text = _HOTEL_WITH_RESTAURANT.sub(r"\1酒店", text)
    if kind == "restaurant" and ("酒店" in text or "大饭店" in text):
        text = _RESTAURANT_CALLED_HOTEL.sub(r"\1酒楼", text)
    for sign, pattern, replacement in _REWRITTEN_IN_SIGHTS if kind == "attraction" else _REWRITTEN:
        text = pattern.sub(replacement, text) if sign in text else text
    if text.endswith("店") and (branch := _UNBRACKETED_BRANCH.search(text)) and is_branch(branch[1]):
        text = f"{text[: branch.start()]}({branch[1]})"
    text = _COUNTED.sub(_in_digits, text)
    if _DIGIT.search(text):
        for pattern, english in _NUMBERED:
            text = pattern.sub(english, text)
    return _READ_AS_DIGITS.sub(_digit_by_digit, text)
