"""Ordinary words and well-known names from CC-CEDICT, each reduced to one English term that can stand in a name."""

import re
from collections.abc import Sequence
from functools import cache
from types import ModuleType

from translation.names.cedict import headwords, pages
from translation.names.lexicon import group, head_of
from translation.names.spelling import pinyin
from translation.names.words import Role, Word

# What a word costs, by how likely its English is what a name means by it.
ESTABLISHED, _AREA, PLAIN_NOUN, NOUN, OTHER, UNLIKELY = 9, 10, 11, 13, 17, 20
LIVING_THING, _DISH, _LOCALITY = 8, 8, 14

_SMALL_WORDS = frozenset(["of", "and", "the", "for", "in", "on", "with", "to", "by", "de"])
_LANDFORMS = "山河江湖岛路桥门市里台亭海街"  # many places share such a name, and the dictionary has one of them
_NATURAL = re.compile(r"\w+ (River|Creek|Lake|Island)")
_ASIDE = re.compile(r"\s*\([^()]*\)")
_MARKED = re.compile(r"\((?:dialect|slang|coll|old|fig|idiom|literary|archaic|vulgar|derog|Internet|Tw|polite|onom)")
_TERM = re.compile(r"[A-Za-z][A-Za-z'-]+( [A-Za-z'-]+){0,2}(?<!-)")
_EXPLAINS = re.compile(
    r"^(to|a|an|the|see|not|in|at|on|be|very|surname) |\b(sb|sth|etc|or|one's|oneself|you|my|your)\b"
)
_TITLE = re.compile(r"(?:the )?([A-Z][\w'.-]*(?: (?:of |and |for |the )*[A-Z][\w'.-]*)*)(.*)")
_OPENING = re.compile(r"([\w']+)( [A-Z]\w+)?")
_GOES_ON = re.compile(r" (?!in |near |at |or |on |by )[a-z]")  # as `Tang dynasty poem` does
_DIVISION = re.compile(r"\b(?:[Dd]istrict|[Cc]ounty|[Cc]ity|[Tt]own(?:ship)?|[Pp]refecture|[Pp]rovince|[Rr]egion)\b")
_LIFETIME = re.compile(r"^[^,(]+\((?:c\. )?\d+ ?(?:BC)?-")
_PARAPHRASE = re.compile(r" (the|with|to|for|by|in) |(less|where| to)$|^Extremely")  # no way to describe a place
_EDIBLE = re.compile(
    r"(?i)\b(meat|beef|pork|mutton|chicken|duck|fish|shrimp|crab|egg|noodle|dumpling|bun|cake|bread|pastry|soup|rice"
    r"|congee|porridge|tea|wine|dish|vegetable|mushroom|sausage)(s|es)?$"
)
_SAYING_TAGS = frozenset(["i", "l", "ns", "v", "d", "z"])
# The last character of a species.
_LIVING = "花树草薇莲菊兰桂荷樱梅枫杉榕橘橙桃莓鸟鹰鹭鹤雀鸥鸮鹿猫狗熊狐猴象鲸豚鲨龟蝶蜂狮驼鼠"
_THING_TAGS = frozenset(["n", "nz", "nr", ""])
_NOUN_TAGS = frozenset(["n", "nz", "nt", "vn", "an", "l", "s"])
_DESCRIBING_TAGS = frozenset(["a", "b", "v", "f", "t", "j", "ns", "nr", "nrt", "i", ""])


def part_of_speech(word: str) -> str:
    """The segmenter's tag: `n` for a noun, `ns` a place, `nr` a person. Empty if it does not know the word."""
    tagged = segments(word)
    return tagged[0][1] if len(tagged) == 1 else ""


def _titled(term: str) -> str:
    return " ".join(
        word if word in _SMALL_WORDS else "-".join(part[:1].upper() + part[1:] for part in word.split("-"))
        for word in term.split()
    )


def _first_term(senses: Sequence[str]) -> str:
    """The first sense that is a short term. A later one is too rare to be meant, unless it is a verb's noun."""
    for number, sense in enumerate(senses[:6]):
        if _MARKED.search(sense) or (number > 2 and not senses[number - 1].startswith("to ")):
            break
        term = _ASIDE.sub("", sense).strip()
        if _TERM.fullmatch(term) and not _EXPLAINS.search(term):
            return _titled(term)
    return ""


def _ordinary_cost(word: str, english: str, senses: int) -> int:
    tag = part_of_speech(word)
    if word[-1] in _LIVING and tag in _THING_TAGS and english.count(" ") < 2:
        return LIVING_THING
    if len(word) > 2:
        return PLAIN_NOUN if senses == 1 else NOUN
    if english.count(" ") > 1 or tag not in _NOUN_TAGS | _DESCRIBING_TAGS:
        return UNLIKELY
    if " " in english:
        return OTHER
    if tag in _NOUN_TAGS:
        return PLAIN_NOUN if senses == 1 else NOUN
    return NOUN if senses == 1 and tag in ("v", "b", "nrt") else OTHER


def _is_dish(word: str, english: str) -> bool:
    """Whether the Chinese and the English both name a food."""
    has_food = "菜" in word or not group("food_character").keys().isdisjoint(word)
    return has_food and bool(_EDIBLE.search(english))


def _role_by_last_character(word: str) -> Role:
    """A Chinese compound is a kind of what its last character is."""
    if word[-1] in group("food_character") and word[-1] not in "包面粉杂锅":
        return "food"
    return "head" if word[-1] in "馆院园场厂店厅所站室宫湖坝桥塔陵墓狱衙校" else "word"


def _ordinary(word: str, senses: Sequence[str]) -> Word | None:
    english = _first_term(senses)
    is_saying = len(word) > 2 and " " in english and part_of_speech(word) in _SAYING_TAGS
    if not english or is_saying or _PARAPHRASE.search(english):
        return None
    if _is_dish(word, english):
        return Word(word, english, "food", "dictionary", _DISH)
    role = _role_by_last_character(word)
    is_sort_of_place = role == "head" and english.count(" ") < len(word)
    cost = PLAIN_NOUN if is_sort_of_place else _ordinary_cost(word, english, len(senses))
    return Word(word, english, role, "dictionary", cost)


def _established(word: str, sense: str) -> str:
    """The name that opens a definition such as `Temple of Heaven (in Beijing)`."""
    title = _TITLE.match(sense)
    if title is None or not title[1].isascii() or _GOES_ON.match(title[2]) or "surname" in sense:
        return ""
    name = title[1].removeprefix("The ").replace("Mt ", "Mount ")
    if len(word) == 2:  # it spells a foreign name by chance more often than not: 梅林 is Merlin. A person's is safe
        return name if _LIFETIME.search(sense) and name == f"{pinyin(word[0])} {pinyin(word[1])}" else ""
    is_any_place = len(word) == 3 and word[-1] in _LANDFORMS and not _NATURAL.fullmatch(name)
    if name.endswith("'s") or is_any_place:
        return ""
    lacks_head = " " not in name and word[-1] in "宫寺塔庙陵"
    return f"{name} {head_of(word[-1])}" if lacks_head else name


def _has_landform(word: str) -> bool:
    return len(word) > 2 and word[-1] in "山河江寺湖路街"


def _name(word: str, sense: str) -> Word | None:
    spelling = _OPENING.match(sense.replace("’", "'"))
    is_in_pinyin = spelling and spelling[1] == pinyin(word) and (not spelling[2] or _DIVISION.search(spelling[2]))
    if is_in_pinyin and not _has_landform(word):
        return Word(word, pinyin(word), "area", "pinyin", _AREA)
    is_division = word[-1] in "市区县镇乡省" and _DIVISION.search(sense)
    english = "" if is_division else _established(word, sense)
    role: Role = "brand" if _LIFETIME.search(sense) else "area"
    return Word(word, english, role, "dictionary", ESTABLISHED) if english else None


def _is_division(pair: str) -> bool:
    return any(entry.reading[0].isupper() for division in "区县市" for entry in headwords(pair + division))


@cache
def meaning(word: str) -> Word | None:
    """A word as a name would use it; None if no sense of it can stand in a name."""
    entries = headwords(word)
    if not entries:  # it may be an area, which the dictionary lists with its division
        return Word(word, pinyin(word), "area", "pinyin", _AREA) if len(word) == 2 and _is_division(word) else None
    first = entries[0]
    if first.reading[0].isupper():
        return _name(word, first.senses[0].strip())
    senses = [sense.strip() for sense in entries[-1].senses if not sense.startswith("CL:")]
    return _ordinary(word, senses)


@cache
def _segmenter() -> ModuleType:
    pages()  # first, so that reading the dictionary and the segmenter's tables need not fit in memory at once
    import rjieba

    return rjieba


def segments(run: str) -> list[tuple[str, str]]:
    """The segmenter's words, each with its part of speech."""
    return list(_segmenter().tag(run, False))


def is_word(chinese: str) -> bool:
    """Whether the segmenter, which knows more words than the dictionary, takes it for one."""
    return len(_segmenter().cut(chinese, False)) == 1


def locality(word: str) -> Word:
    """A word that only the segmenter knows to be a place."""
    return Word(word, pinyin(word), "area", "pinyin", _LOCALITY)
