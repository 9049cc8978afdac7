"""The name rules: 望山公园 is Wangshan Park, and 聚福火锅(人民路店) is Jufu Hot Pot (Renmin Road Branch)."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from translation.names.brands import letters, without_chinese_brand
from translation.names.cedict import simplified
from translation.names.confidence import confidence
from translation.names.grammar import agreed, in_english_order
from translation.names.lexicon import CITY_NAMES, group
from translation.names.spelling import has_chinese, normalise, single_spaced
from translation.names.words import Word, dish_words, name_words
from tripforge.cities import HAN

_PARTS = re.compile(r"\s*([()·,:;|!?—]|\s-\s)\s*")
_RUNS = re.compile(f"([{HAN}]+)")
_LOOSE = re.compile(r"(?<=\() | (?=[),:;!?.])|^[·,:; ]+|[·,:; ]+$")
_NUMBERED: tuple[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]], ...] = (
    (re.compile(r"([A-Z]?\d+)号?线"), r" Line \1 "),
    (re.compile(r"T?(\d+)号?航站楼"), r" Terminal \1 "),
    (re.compile(r"(\d+)号口"), r" Exit \1 "),
    (re.compile(r"(\d+)号楼"), r" Building \1 "),
    (re.compile(r"第?(\d+)[号號]"), r" No. \1 "),
    (re.compile(r"第(\d+)次"), lambda number: f" {_ordinal(number[1])} "),
    (re.compile(r"(\d+)米"), r" \1-Meter "),
    (re.compile(r"(\d+)度"), r" \1° "),
    (re.compile(r"(\d+)期"), r" Phase \1 "),
    (re.compile(r"(\d+)[层楼](?=[^)]|$)"), r" Floor \1 "),
)
_REWRITTEN = (  # each with a character that it needs, which is quicker to look for
    (".", re.compile(f"(?<=[{HAN}])[.](?=[{HAN}])"), "·"),
    ("店", re.compile("^([^(]*?)([^(]{2}[街路]店)$"), r"\1(\2)"),
    ("店", re.compile("贰(?=店)"), "二"),
    ("原", re.compile("^原(?=.*旧址)"), ""),
    ("及", re.compile("(?<=..)(?<![埃普以])及(?=..)"), "以及"),
    ("暨", re.compile("(?<=..)(?<!诸)暨(?!阳|南)(?=..)"), "以及"),
)
_DISH_CONFIDENCE = 70  # not measured; no query or plan holds a dish
_DIGIT = re.compile(r"\d")
# A 饭店 is a hotel if a dining room follows it, or if it is named for its city and any other name follows it.
_HOTEL_WITH_RESTAURANT = re.compile(rf"^((?:{'|'.join(CITY_NAMES)})[^(·]*(?=饭店 ?[·-])|.*(?=饭店[^(]*[厅吧廊]))饭店")
_COUNTED = re.compile("([一二三四五六七八九十]{1,3})(号|期|楼(?=$|店)|次(?=全国)|(?<=[^(]{2}[一二三])店(?=[)]))")


class Rendering(NamedTuple):
    english: str
    romanised: bool  # the name proper, its branch aside, came out as pinyin alone
    confidence: int = 99


@lru_cache(maxsize=2**12)  # chains and their branches come again and again
def _phrase(text: str, kind: str) -> list[Word]:
    """The words of one part of a name, between punctuation."""
    if kind == "branch" and text.endswith("店") and not any(text[-n:] in group("place") for n in (2, 3)):
        if text.endswith("店店") and not any(text[-n - 1 : -1] in group("place") for n in (2, 3)):
            kind = "metro_station"  # the first 店 closes the name of a place, as in 五里店
        return [*_phrase(text[:-1], kind), Word("Branch", "lexicon")]
    words: list[Word] = []
    for number, run in enumerate(_RUNS.split(text)):
        if number % 2:
            words += name_words(simplified(run), kind, bool(words))
        elif run.strip():
            words.append(Word(run.strip(), "latin"))
    return words


def _joined(parts: list[str]) -> str:
    text = " ".join(" ".join(parts).split())
    if text.replace(" ", "").isalpha():
        return text
    return _LOOSE.sub("", text.replace(" ( )", ""))


def _dish(text: str) -> str:
    """A dish is translated word by word."""
    parts: list[str] = []
    for number, run in enumerate(_RUNS.split(text)):
        parts += [word.english for word in agreed(dish_words(simplified(run)))] if number % 2 else [run]
    return _joined(parts)


def _ordinal(number: str) -> str:
    return number + {"1": "st", "2": "nd", "3": "rd"}.get(number, "th")


def _in_digits(counted: re.Match[str]) -> str:
    """九号 as 9号, and the 二店 of a second branch as 2号店."""
    tens, has_ten, ones = counted[1].rpartition("十")
    if len(tens) > 1 or len(ones) > 1 or tens == "十":
        return counted[0]
    number = "一二三四五六七八九".index
    value = (10 * (number(tens) + 1) if has_ten else 0) + (number(ones) + 1 if ones else 0)
    return f"{value}{'号店' if counted[2] == '店' else counted[2]}"


def _prepared(text: str, kind: str, literal: bool) -> str:
    """A name with what it only implies spelled out, and its numbered parts in English."""
    if literal:
        text = re.sub("(?<=..)市(?=..)", " City ", text)
    if kind == "railway_station":
        text = re.sub("(?<![东西南北车铁])站$", "火车站", text)
    if kind == "restaurant" and "饭店" in text and "大饭店" not in text:
        text = _HOTEL_WITH_RESTAURANT.sub(r"\1酒店", text)
    for sign, pattern, replacement in _REWRITTEN:
        text = pattern.sub(replacement, text) if sign in text else text
    text = _COUNTED.sub(_in_digits, text)
    if _DIGIT.search(text):
        for pattern, english in _NUMBERED:
            text = pattern.sub(english, text)
    return text


def _extended(parts: list[str], words: list[Word]) -> list[str]:
    """The parts of a name with one more, unless the last says the same: 跃·Yue is Yue."""
    english = " ".join(word.english for word in agreed(in_english_order(words)))
    is_repeat = len(parts) > 1 and parts[-1] == "·" and letters(parts[-2]) == letters(english)
    return parts[:-1] if is_repeat else [*parts, english]


def _rendered(text: str, kind: str, literal: bool) -> Rendering:
    parts: list[str] = []
    main: list[list[Word]] = []
    branches: list[list[Word]] = []
    left_out: list[Word] = []
    depth = 0
    for number, part in enumerate(_PARTS.split(text)):
        if number % 2:
            depth = max(0, depth + (part == "(") - (part == ")"))
            parts.append(part)
        elif part and depth:
            branches.append(_phrase(part, "branch"))
            parts = _extended(parts, branches[-1])
        elif part:
            words = _phrase(part, kind)
            main.append(words if literal else without_chinese_brand(words, kind))
            if main[-1] is not words:
                left_out += [word for word in words if word not in main[-1]]
            parts = _extended(parts, main[-1])
    romanised = {word.source for words in main for word in words} == {"pinyin"}
    return Rendering(_joined(parts), romanised, confidence(main, branches, left_out, kind))


@lru_cache(maxsize=2**15)
def english_by_rule(name: str, kind: str, *, literal: bool = False) -> Rendering:
    """A name in English. `kind` is a glossary kind; `literal` keeps what is usually left out, as redundant."""
    text = normalise(name)
    if not has_chinese(text):
        return Rendering(text if has_chinese(name) else single_spaced(name), False)
    if kind == "dish":
        return Rendering(_dish(text), False, _DISH_CONFIDENCE)
    return _rendered(_prepared(text, kind, literal), kind, literal)


def tidy_name(english: str) -> str:
    """Someone's English name, without stray spaces and without Chinese that was left in it or pasted into it."""
    if not has_chinese(english):
        return single_spaced(english)
    mended = re.sub(f"(?<=[a-z])[{HAN}]+(?=[a-z])", "", english)
    return english_by_rule(re.sub(r"(?<=\S)（", " (", mended), "poi").english
