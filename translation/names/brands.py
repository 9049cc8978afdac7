"""A name that has its own Latin form needs only that, its city and the generic terms that it lacks."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from translation.names.words import EDIBLE, HEADS, Word

_NOT_A_BRAND = re.compile(
    r"^(No\.|Building|Phase|Floor|Exit|Since) |\b(by|de|of|the|at|and)$|^by |[&+]$|^\d+\W?[A-Za-z]+$", re.IGNORECASE
)
_BRAND_LETTERS = {"restaurant": 3, "attraction": 4, "poi": 4}  # the shortest Latin part that is taken for a brand
# Latin words that are part of a Chinese name instead of standing for it.
_LATIN_TAGS = frozenset(
    {"soho", "mall", "live", "club", "park", "plus", "mini", "ktv", "spa", "bbq", "bar", "pro", "box", "lab", "vip"}
    | {"cafe", "café", "coffee", "tea", "bakery", "bistro", "brunch", "grill", "kitchen", "lounge", "omakase", "pizza"}
    | {"pub", "restaurant", "steakhouse", "sushi", "gallery", "museum", "studio", "town", "house", "villa", "wine"}
    | {"cocktail", "dining", "steak", "buffet", "shop", "city", "plaza", "show", "and", "imax", "outlets", "grille"}
    | {"book", "camping", "hotpot", "izakaya", "ultra", "yakitori"}
)
# What a Latin name says already if it holds one of these words.
_SAYS_EATERY = re.compile(r"(?i)restaurant|bistro|caf[eé]|kitchen|grill|bar\b|lounge|steak|trattoria|pub\b|brasserie")


def letters(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()


def is_latin_brand(word: Word, kind: str) -> bool:
    latin = word.english
    if word.role != "latin" or kind not in _BRAND_LETTERS or _NOT_A_BRAND.search(latin):
        return False
    own = [part for part in re.findall(r"[^\W\d]+", latin) if part.casefold() not in _LATIN_TAGS]
    is_possessive = bool(own) and latin.endswith("'s")
    return is_possessive or sum(map(len, own)) >= _BRAND_LETTERS[kind] + latin.islower()


def _is_slight(word: Word) -> bool:
    """Whether it may well be a piece of a brand that happens to have a meaning."""
    return word.source == "character" or (word.source == "dictionary" and word.role == "word" and len(word.chinese) < 3)


def generic_terms(words: Sequence[Word]) -> list[Word]:
    """The words that say what a place is, without those that are the Chinese form of its brand."""
    last_name = max((number for number, word in enumerate(words) if word.role in ("label", "brand")), default=-1)
    areas = [word for word in words[: last_name + 1] if word.role == "area" and word.source == "lexicon"]
    rest = list(words[last_name + 1 :])
    while rest and (rest[0].role in ("title", "suffix", "link") or _is_slight(rest[0])):
        if rest[0].chinese in ("菜", "馆", "厅", "吧") or (last_name >= 0 and rest[0].role == "head"):
            break
        del rest[0]  # the 兔 of 甜小兔 is part of the brand
    while rest and rest[-1].role not in HEADS | EDIBLE and rest[-1].english != "Vegetarian":
        del rest[-1]
    return areas + rest if rest else []


def is_said(word: Word, brand: Word) -> bool:
    """Whether a Latin name says already what sort of place it is."""
    if word.english in ("Restaurant", "Bar", "Cafe", "Steakhouse", "Bistro", "Lounge", "Tavern", "Kitchen", "Coffee"):
        return bool(_SAYS_EATERY.search(brand.english))
    return letters(word.english.rpartition(" ")[2]).removesuffix("s") in letters(brand.english)


def _without_label_beside(brand: Word, words: Sequence[Word]) -> list[Word]:
    """A sight keeps its description, and a label that names its lake or street."""
    at = words.index(brand)
    kept = []
    for number, (word, following) in enumerate(zip(words, [*words[1:], brand], strict=True)):
        is_double = word.role in ("label", "brand") and abs(number - at) == 1 and following.role != "landform"
        if word is brand or not (is_double or letters(word.english) in letters(brand.english)):
            kept.append(word)
    return kept


def _latin_brand(words: Sequence[Word], kind: str) -> Word | None:
    """Lower-case letters amid the Chinese only spell a sound."""
    last = len(words) - 1
    for number, word in enumerate(words):
        if word.role == "latin" and (number in (0, last) or not word.english.islower()) and is_latin_brand(word, kind):
            return word
    return None


def _with_generic_terms(brand: Word, words: Sequence[Word]) -> list[Word]:
    city = list(words[:1]) if words[0].role == "city" else []
    rest = [word for word in words[len(city) :] if word is not brand]
    tags = [word for word in rest if word.role == "latin" and len(letters(word.english)) > 1]
    terms = generic_terms([word for word in rest if word.role != "latin"])
    if terms and is_said(terms[-1], brand):
        terms = []
    if brand.english.islower() and brand.english.endswith("'s"):  # he's is He's
        brand = replace(brand, english=brand.english.capitalize())
    return [*city, brand, *(word for word in terms if letters(word.english) not in letters(brand.english)), *tags]


def without_chinese_brand(words: Sequence[Word], kind: str) -> Sequence[Word]:
    latin = [word for word in words if word.role == "latin"]
    if not latin:
        return words
    if all(letters(word.english) in letters(latin[-1].english) for word in words):  # 弋酒廊Yi Lounge
        return latin[-1:]
    brand = _latin_brand(words, kind)
    if brand is None or len(words) == 1 or any("Hotel" in word.english for word in words):
        return words
    is_translation = brand is words[-1] and not any(word.role in (*HEADS, "area") for word in words)
    if kind != "restaurant" and not is_translation:
        return _without_label_beside(brand, words)
    return _with_generic_terms(brand, words)
