"""The name rules: 望山公园 is Wangshan Park, and 聚福火锅(人民路店) is Jufu Hot Pot (Renmin Road Branch)."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from translation.names.confidence import confidence
from translation.names.dictionary import simplified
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
_NOT_A_BRAND = re.compile(r"^(No\.|Building|Phase|Floor) |\b(by|de|of|the|at|and)$|^by |[&+]$", re.IGNORECASE)
_BRAND_LETTERS = {"restaurant": 3, "attraction": 6}  # the shortest Latin part that is taken for a brand
# Latin words that are part of a Chinese name instead of standing for it.
_LATIN_TAGS = frozenset(
    {"soho", "mall", "live", "club", "park", "plus", "mini", "ktv", "spa", "bbq", "bar", "pro", "box", "lab"}
    | {"cafe", "café", "coffee", "tea", "bakery", "bistro", "brunch", "grill", "kitchen", "lounge", "omakase", "pizza"}
    | {"pub", "restaurant", "steakhouse", "sushi", "gallery", "museum", "studio"}
)


class Rendering(NamedTuple):
    english: str
    romanised: bool  # the name proper, its branch aside, came out as pinyin alone
    confidence: int = 99


def _is_brand(word: Word, min_letters: int) -> bool:
    latin = word.english
    if word.source != "latin" or latin.casefold() in _LATIN_TAGS or _NOT_A_BRAND.search(latin):
        return False
    return sum(map(str.isalpha, latin)) >= min_letters + latin.islower()


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()


def _without_chinese_brand(words: list[Word], min_letters: int) -> list[Word]:
    """A name that opens or closes with its own Latin form needs only that, its city and the generic terms it lacks."""
    brand = next((word for word in (words[0], words[-1]) if _is_brand(word, min_letters)), None)
    if brand is None or any("Hotel" in word.english for word in words if word is not brand):
        return words
    rest = [word for word in words if word is not brand]
    city = [rest.pop(0)] if rest[0].chinese in CITY_NAMES else []
    spelled = [number for number, word in enumerate(rest) if word.source == "pinyin"]
    if not spelled and brand is not words[0] and brand.english.islower():
        return words  # a plain word, which stands for nothing
    if spelled:
        end = spelled[0] + 1
        if end < len(rest) and rest[end].source == "affix" and rest[end].chinese not in "菜馆厅吧":
            end += 1  # the 兔 of 甜小兔 is part of the brand
        rest = [word for word in rest[: spelled[0]] if word.source == "lexicon"] + rest[end:]
    else:  # the Chinese brand was translated, and says what the Latin one says
        rest = [word for word in rest if word.source != "dictionary" and word.chinese not in group("brand")]
    said = _letters(brand.english)
    city, rest = ([word for word in part if _letters(word.english) not in said] for part in (city, rest))
    return [*city, brand, *rest]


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
    if kind == "restaurant" and "饭店" in text:
        text = _HOTEL_WITH_RESTAURANT.sub(r"\1酒店", text)
    for sign, pattern, replacement in _REWRITTEN:
        text = pattern.sub(replacement, text) if sign in text else text
    text = _COUNTED.sub(_in_digits, text)
    if _DIGIT.search(text):
        for pattern, english in _NUMBERED:
            text = pattern.sub(english, text)
    return text


@lru_cache(maxsize=2**15)
def english_by_rule(name: str, kind: str, *, literal: bool = False) -> Rendering:
    """A name in English. `kind` is a glossary kind; `literal` keeps what is usually left out, as redundant."""
    text = normalise(name)
    if not has_chinese(text):
        return Rendering(text if has_chinese(name) else single_spaced(name), False)
    if kind == "dish":
        return Rendering(_dish(text), False, _DISH_CONFIDENCE)
    parts: list[str] = []
    depth = 0
    main: list[list[Word]] = []
    branches: list[list[Word]] = []
    left_out: list[Word] = []
    for number, part in enumerate(_PARTS.split(_prepared(text, kind, literal))):
        if number % 2:
            depth = max(0, depth + (part == "(") - (part == ")"))
            parts.append(part)
        elif part:
            words = every_word = _phrase(part, "branch" if depth else kind)
            if len(words) > 1 and kind in _BRAND_LETTERS and not (literal or depth):
                words = _without_chinese_brand(words, _BRAND_LETTERS[kind])
                left_out += [word for word in every_word if word not in words]
            (branches if depth else main).append(words)
            english = " ".join(word.english for word in agreed(in_english_order(words)))
            is_repeat = parts[-1:] == ["·"] and len(parts) > 1 and _letters(parts[-2]) == _letters(english)
            parts = parts[:-1] if is_repeat and not literal else [*parts, english]
    romanised = {word.source for words in main for word in words} == {"pinyin"}
    return Rendering(_joined(parts), romanised, confidence(main, branches, left_out, kind))


def tidy_name(english: str) -> str:
    """Someone's English name, without stray spaces and without Chinese that was left in it or pasted into it."""
    if not has_chinese(english):
        return single_spaced(english)
    mended = re.sub(f"(?<=[a-z])[{HAN}]+(?=[a-z])", "", english)
    return english_by_rule(re.sub(r"(?<=\S)（", " (", mended), "poi").english
