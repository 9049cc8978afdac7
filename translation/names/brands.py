"""A name that opens or closes with its own Latin form needs only that, its city and the generic terms that it lacks."""

import re

from translation.names.lexicon import CITY_NAMES, group
from translation.names.words import Word

_NOT_A_BRAND = re.compile(r"^(No\.|Building|Phase|Floor|Exit) |\b(by|de|of|the|at|and)$|^by |[&+]$", re.IGNORECASE)
_BRAND_LETTERS = {"restaurant": 3, "attraction": 6}  # the shortest Latin part that is taken for a brand
# Latin words that are part of a Chinese name instead of standing for it.
_LATIN_TAGS = frozenset(
    {"soho", "mall", "live", "club", "park", "plus", "mini", "ktv", "spa", "bbq", "bar", "pro", "box", "lab"}
    | {"cafe", "café", "coffee", "tea", "bakery", "bistro", "brunch", "grill", "kitchen", "lounge", "omakase", "pizza"}
    | {"pub", "restaurant", "steakhouse", "sushi", "gallery", "museum", "studio"}
)


def _is_brand(word: Word, min_letters: int) -> bool:
    latin = word.english
    if word.source != "latin" or latin.casefold() in _LATIN_TAGS or _NOT_A_BRAND.search(latin):
        return False
    return sum(map(str.isalpha, latin)) >= min_letters + latin.islower()


def letters(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()


def _generic_terms(words: list[Word]) -> list[Word]:
    """The words that are not the Chinese form of the brand, whether that is spelled or was translated."""
    start = next((number for number, word in enumerate(words) if word.source == "pinyin"), None)
    if start is None:
        return [word for word in words if word.source != "dictionary" and word.chinese not in group("brand")]
    rest = words[start + 1 :]
    if rest and rest[0].source == "affix" and rest[0].chinese not in "菜馆厅吧":
        rest = rest[1:]  # the 兔 of 甜小兔 is part of the brand
    return [word for word in words[:start] if word.source == "lexicon"] + rest


def _latin_brand(words: list[Word], min_letters: int) -> Word | None:
    if _is_brand(words[0], min_letters):
        return words[0]
    is_plain_word = words[-1].english.islower() and all(word.source != "pinyin" for word in words)
    return words[-1] if _is_brand(words[-1], min_letters) and not is_plain_word else None


def without_chinese_brand(words: list[Word], kind: str) -> list[Word]:
    brand = _latin_brand(words, _BRAND_LETTERS[kind]) if len(words) > 1 and kind in _BRAND_LETTERS else None
    rest = [word for word in words if word is not brand]
    if brand is None or any("Hotel" in word.english for word in rest):
        return words
    city = [rest.pop(0)] if rest[0].chinese in CITY_NAMES else []
    said = letters(brand.english)
    return [
        word for word in (*city, brand, *_generic_terms(rest)) if word is brand or letters(word.english) not in said
    ]
