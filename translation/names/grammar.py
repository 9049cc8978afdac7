"""Making English of a name's words: their order, and the words that depend on their neighbours."""

import re

from msgspec.structs import replace

from translation.names.lexicon import CITY_NAMES, group
from translation.names.words import Word

_FRONTED = frozenset(["故居", "先生故居", "旧居", "祖居", "旧址", "会址", "故里", "墓", "之墓"])
_QUALIFIED = frozenset(["Shop", "Stall", "Bar", "House", "Restaurant", "Noodles", "Soup"])
_PLURAL = re.compile("[^s']s$")


def in_english_order(words: list[Word]) -> list[Word]:
    """鲁迅故居 is the Former Residence of Lu Xun, 未来之城 the City of Future, and 侯师傅 Master Hou."""
    for number, word in enumerate(words[1:], 1):
        is_last = number == len(words) - 1
        if word.chinese in _FRONTED and is_last:
            start = int(number > 1 and words[0].chinese in CITY_NAMES)  # the city is no part of whose it is
            return [*words[:start], Word(f"{word.english} of", "lexicon"), *words[start:number]]
        owner = words[number - 1]
        is_title = word.chinese in group("title") and owner.source == "pinyin" and len(owner.chinese) < 3
        if is_title:
            word = Word(group("title")[word.chinese], "lexicon", word.chinese)
        if is_title or word.english.endswith((" of", " to")):
            return [*words[: number - 1], word, owner, *words[number + 1 :]]
    return words


def _after(previous: Word, word: Word) -> str:
    """A word's English after another; empty if the other has said it already."""
    if word.source == "latin":
        return "" if word.english.casefold() == previous.english.casefold() else word.english
    if word.source == "pinyin" or word.chinese == previous.chinese:
        return word.english
    if word.chinese == "饭店" and previous.chinese in group("brand"):
        return "" if previous.english.endswith("Hotel") else "Hotel"
    if word.chinese == "塔" and previous.source == "lexicon":
        return "Tower"
    if previous.source != "pinyin" and f" {previous.english}".endswith(f" {word.english}"):
        return ""
    first, _, rest = word.english.partition(" ")  # 明 and 十三陵 are the Ming Tombs, with one Ming
    return rest if rest and first == previous.english.rpartition(" ")[2] else word.english


def _before(word: Word, following: Word) -> str:
    """A word's English where it qualifies the next: a Rice Cake Shop, French Steak and Live Grilled Fish."""
    if word.source in ("pinyin", "latin") or following.source == "pinyin" or word.chinese == following.chinese:
        return word.english
    if following.english in _QUALIFIED and _PLURAL.search(word.english) and word.chinese not in group("brand"):
        return re.sub("(?<=tr)ies$", "ys", word.english)[:-1]
    opening, _, noun = word.english.rpartition(" ")
    is_said_next = noun == "Fish" and following.english.endswith(" Fish")
    is_cuisine_of_next = noun == "Cuisine" and following.source == "lexicon" and following.english != "Branch"
    return opening if opening and (is_said_next or is_cuisine_of_next) else word.english


def agreed(words: list[Word]) -> list[Word]:
    """Settle the words whose English depends on their neighbours."""
    settled = words[:1]
    for word in words[1:]:
        if english := _after(settled[-1], word):
            word = word if english == word.english else replace(word, english=english)
            if (qualifier := _before(settled[-1], word)) != settled[-1].english:
                settled[-1] = replace(settled[-1], english=qualifier)
            settled.append(word)
    return settled
