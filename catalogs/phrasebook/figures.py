"""Counts, money and times in the forms that people write them."""

from functools import lru_cache

from catalogs.phrasebook.grammar import Value
from tripforge.cities import Lang
from tripforge.clock import to_minutes

_CHINESE = "零一二三四五六七八九十"
_ENGLISH = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ORDINALS = ("", "first", "second", "third", "fourth", "fifth", "sixth", "seventh")


def _digits(number: float) -> str:
    return str(int(number) if number == int(number) else number)


def _chinese(number: int) -> str:
    """A number up to ten, before a measure word."""
    return "两" if number == 2 else _CHINESE[number]


@lru_cache(maxsize=256)
def count(number: float, lang: Lang) -> Value:
    if number not in range(11):
        return Value((_digits(number),), number)
    return Value((_digits(number), _chinese(int(number)) if lang == "zh" else _ENGLISH[int(number)]), number)


def day_of_trip(day: int, lang: Lang) -> Value:
    if lang == "zh":
        return Value((f"第{day}天", *([f"第{_CHINESE[day]}天"] * 2 if day < len(_CHINESE) else ())))
    return Value((f"day {day}", *([f"the {_ORDINALS[day]} day"] if day < len(_ORDINALS) else ())))


@lru_cache(maxsize=1024)
def money(amount: float, lang: Lang) -> Value:
    """With or without its unit."""
    digits = _digits(amount)
    thousands = [f"{amount / 1000:g}k"] if 1000 < amount < 100_000 and amount % 500 == 0 else []
    if lang == "en":
        grouped = f"{amount:,.0f}" if amount == int(amount) else digits
        usual = [f"{grouped} yuan", f"{digits} yuan", f"¥{grouped}", f"{digits} RMB", f"{grouped} RMB"]
        return Value((*usual, *usual, f"RMB {grouped}", f"CNY {grouped}", *(f"{short} yuan" for short in thousands)))
    usual = (
        [digits] * 11 + [f"{digits}元"] * 9 + [f"{digits}块", f"{digits}块钱", f"{digits}人民币", f"{digits}元人民币"]
    )
    spoken = _spoken_money(int(amount)) if amount == int(amount) else []
    return Value((*usual, *spoken, *thousands))


def _spoken_money(amount: int) -> list[str]:
    """As 五千, 一万三 or 1.3万; none for an amount that takes more than two digits to say."""
    for unit, word in ((10_000, "万"), (1000, "千"), (100, "百")):
        first, second = amount // unit, amount % unit * 10 // unit
        if not 0 < first < 10 or amount % (unit // 10):
            continue
        head = _chinese(first) + word
        if second:
            mixed = [f"{head}{second}", f"{first}万{second}", f"{first}.{second}万"] if word == "万" else []
            return [head + _CHINESE[second]] * 4 + mixed
        return [head] * 5 + [f"{head}元", f"{head}块"] + ([f"{first}{word}", f"{first}{word}元"] if unit > 100 else [])
    return []


def clock(time: str, lang: Lang) -> Value:
    """An afternoon's hour always comes with its part of the day, or counts on from 12."""
    hour, minute = divmod(to_minutes(time), 60)
    if minute not in (0, 30) or not 5 <= hour < 24 or hour == 12:
        return Value((time,))
    dial = hour % 12
    if lang == "en":
        figure, half = f"{dial}:30" if minute else str(dial), "am" if hour < 12 else "pm"
        return Value((f"{figure}{half}", f"{figure} {half}"))
    parts = ["早上", "上午"] if hour < 10 else ["上午"] if hour < 12 else ["下午"] if hour < 18 else ["晚上"]
    ending = "点半" if minute else "点"
    forms = [f"{part}{figure}{ending}" for part in parts for figure in count(dial, "zh").forms]
    return Value((*forms, f"{hour}{ending}"))
