"""Making English of a phrase's words: their order, and the words that depend on their neighbours."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from translation.names.dictionary import is_word
from translation.names.lexicon import group
from translation.names.spelling import SURNAMES
from translation.names.words import EDIBLE, HEADS, Word

_PLURAL = re.compile("[^s'u]s$")
_NAMES = frozenset(["label", "brand", "area", "city", "latin"])
_OUTINGS = frozenset(["Night Tour", "Tour", "Walk", "Leisure Tour"])
# A name goes on after one of these only to name a place within it.
_GROUNDS = (
    "Scenic Area",
    "Park",
    "Resort",
    "Museum",
    "Ancient Town",
    "Night Tour",
    "Zoo",
    "Tourist Area",
    "University",
)
_VAGUE = frozenset(["Restaurant", "Shop", "Store", "House", "Hall", "Area", "Cuisine", "Eatery", "Base"])
_EATERIES = ("Restaurant", "Bistro", "Steakhouse", "Cafe", "Kitchen", "House", "Izakaya", "Canteen", "Eatery", "Bar")
_OF_A_CHAIN = {"饭店": "Hotel", "广场": "Plaza"}
_SENSES_AFTER = {  # the roles after which a word has another sense
    "会馆": (("area", "city"), "Guild Hall"),
    "塔": (("word", "city", "latin"), "Tower"),
    "乐园": (("city",), "Amusement Park"),
    "世家": (("food", "fare"), "House"),
}
_COOKED = ("Fried", "Grilled", "Braised", "Steamed", "Boiled", "Marinated", "Baked")
_CATCH_ALLS = ("Cuisine", "Hot Pot", "Food", "Dishes")
_COMPLETED = {  # words that cannot close a name by themselves
    "Time-Honored": "Time-Honored Brand",
    "Sizzling": "Sizzling Clay Pot",
    "Specialty": "Specialty Restaurant",
}
_COURTESIES = ("Mr.", "Miss", "Madam", "Dr.")
_IRREGULAR = {"Pastries": "Pastry", "Delicacies": "Delicacy", "Dishes": "Dishes", "Fries": "Fries", "Greens": "Greens"}


def _small(english: str) -> Word:
    return Word("", english, "link", "lexicon")


_NOTHING = _small("")


def _owned(word: Word, owner: Word) -> Word:
    """Eye of the Cloud, but Eye of Shanghai."""
    return replace(word, english=word.english.removesuffix(" the")) if owner.role in _NAMES else word


def _is_title_of(name: Word, word: Word) -> bool:
    """In 天府掌柜, Tianfu is not what the boss is called."""
    if word.role != "title" or name.role not in ("label", "brand") or name.english.endswith("'s"):
        return False
    is_thing = len(name.chinese) > 2 or (len(name.chinese) == 2 and is_word(name.chinese))
    is_person = name.role == "brand" or not SURNAMES.isdisjoint(name.chinese[:2])
    return is_person or not is_thing or word.english in _COURTESIES


def _swaps(before: Word, word: Word, is_last: bool) -> bool:
    """侯师傅 is Master Hou, 未来之城 the City of the Future, and 夜游长江 the Yangtze River Night Tour."""
    if _is_title_of(before, word) or word.english.endswith((" of the", " to")):
        return True
    if before.english == "Buffet" and word.role in EDIBLE:
        return True
    return is_last and word.role in ("area", "city") and before.english in _OUTINGS


def _fronted(head: Word, owner: list[Word]) -> list[Word]:
    """A city is no part of whose home it is."""
    places = [word for word in owner if word.role in ("city", "area")]
    people = [word for word in owner if word.role == "brand"]
    if len(people) == 1 and places and len(owner) == len(places) + 1:
        return [head, _small("of"), *people, _small("in"), *places]
    is_name = owner[-1].role in ("brand", "label") or all(word.source == "pinyin" for word in owner)
    return [head, _small("of" if is_name else "of the"), *owner]


def _placed(ordered: list[Word], word: Word, is_last: bool) -> None:
    """Put a word among those before it."""
    before, second_last = ordered[-1], ordered[-2] if len(ordered) > 1 else _NOTHING
    if _swaps(before, word, is_last):
        ordered.insert(-1, _owned(word, before))
    elif word.role == "head" and second_last.chinese == "驻":  # 驻重庆办事处 is an Office in Chongqing
        ordered.insert(-2, word)
    elif word.chinese == "的" and second_last.role == "title":  # 赵小姐的 is Miss Zhao's
        ordered[-1] = replace(before, english=f"{before.english}'s")
    elif word.chinese == "之" and before.role == "head":  # it opens a subtitle
        ordered.append(_small("-"))
    elif word.english:
        ordered.append(word)


def _as_noun(word: Word) -> Word:
    """A way of cooking that closes a name is what is served."""
    if word.english in _COMPLETED:
        return replace(word, english=_COMPLETED[word.english])
    if word.role == "latin" or not word.english.endswith(_COOKED):
        return word
    english = word.english.replace("Stir-Fried", "Stir-Fry").replace("-Grilled", " Grill")
    return replace(word, english=english if english != word.english else f"{english} Dishes")


def in_english_order(words: Sequence[Word]) -> list[Word]:
    if len(words) > 1 and words[-1].chinese in group("fronted"):  # 鲁迅故居 is the Former Residence of Lu Xun
        return _fronted(words[-1], in_english_order(words[:-1]))
    ordered = list(words[:1])
    for number, word in enumerate(words[1:], 2):
        _placed(ordered, word, is_last=number == len(words))
    return [*ordered[:-1], *map(_as_noun, ordered[-1:])]


def _singular(english: str) -> str:
    opening, space, noun = english.rpartition(" ")
    return opening + space + _IRREGULAR.get(noun, noun[:-1]) if _PLURAL.search(noun) else english


def _are_alike(word: Word, following: Word) -> bool:
    """Whether two words are items of a list, as in Burger & Fried Chicken."""
    if word.role == following.role == "head":
        return word.english.endswith(_EATERIES) and following.english.endswith(("Bar", "Lounge", "Restaurant", "Cafe"))
    if word.role not in EDIBLE or len(word.chinese) < 2 or len(following.chinese) < 2:
        return False
    is_vessel = word.english.endswith(" Pot") and not word.english.endswith("Hot Pot")
    is_same_sort = following.role == word.role or following.role == "food"
    return is_same_sort and not is_vessel and not following.english.endswith(_CATCH_ALLS)


def _qualifying(word: Word, following: Word) -> str:
    """A word's English where it qualifies the next: a Rice Cake Shop, French Steak and Live Grilled Fish."""
    opening, _, noun = word.english.rpartition(" ")
    is_generic = following.role in HEADS or following.role in EDIBLE
    if word.role == "prefix" and word.chinese == "大" and following.role not in EDIBLE:
        return "Grand"
    if not is_generic or word.role in ("label", "latin", "brand", "city") or following.english == "Branch":
        return word.english
    if noun == "Cuisine" and (following.role in EDIBLE or following.english.endswith(_EATERIES)):
        return opening
    if following.english.endswith(f" {word.english}"):
        return ""
    if word.english == "Coffee" and following.role == "head" and following.english.endswith(" Restaurant"):
        return "Cafe"
    if noun == "Fish" and following.english.endswith(" Fish"):
        return opening
    if _are_alike(word, following):
        return f"{word.english} &"
    return _singular(word.english) if word.role in EDIBLE else word.english


def _sense_after(before: Word, word: Word) -> str:
    """A chain's 饭店 is a hotel and its 广场 a mall, and a river's 画廊 is no gallery."""
    is_chain = before.role == "brand" and before.chinese in group("brand")
    if is_chain and word.chinese in _OF_A_CHAIN:
        return _OF_A_CHAIN[word.chinese]
    if word.chinese == "画廊" and before.english.endswith(("River", "jiang", "Landscape")):
        return "Scenic Corridor"
    roles, english = _SENSES_AFTER.get(word.chinese, ((), ""))
    return english if before.role in roles else word.english


def _continuing(before: Word, word: Word) -> str:
    """A word's English after another; empty if the other has said it already."""
    if word.role == "latin":
        return "" if word.english.casefold() == before.english.casefold() else word.english
    if word.role == "label" or (word.chinese == before.chinese and word.role != "head"):
        return word.english
    english = _sense_after(before, word)
    if before.role == "label":
        return english
    said = before.english.casefold()
    if f" {said}".endswith(f" {english.casefold()}") or (before.role == "latin" and said.endswith(english.casefold())):
        return ""
    if english == "Cuisine" and (before.role == "fare" or before.english.endswith((*_EATERIES, "Buffet"))):
        return ""
    if english in _VAGUE and before.english.endswith(_EATERIES):
        return ""
    first, _, rest = english.partition(" ")  # 明 and 十三陵 are the Ming Tombs, with one Ming
    last = said.rpartition(" ")[2]
    is_repeated = first.casefold() in (last, last.removesuffix("s"), last.removeprefix("sea"))  # Seafood Food Stall
    return rest if rest and is_repeated else english


def _opens_inner_place(before: Word, rest: Sequence[Word]) -> bool:
    """Whether the words after a head name a place within it, as Yuzui Levee does after Dujiangyan Scenic Area."""
    if before.english.endswith("Hotel") and rest[-1].english.endswith(_EATERIES):
        return True
    if before.role != "head" or rest[0].role in (*HEADS, "link", "brand"):
        return False
    if before.english.endswith((*_GROUNDS, "Hotel")):
        return len(rest) > 1 or rest[0].role == "label"
    return before.english.endswith(("Restaurant", "Bistro", "Cafe", "Izakaya")) and rest[-1].role in EDIBLE


def agreed(words: Sequence[Word], divides: bool = False) -> list[Word]:
    """Settle the words whose English depends on their neighbours. `divides` sets off a place within another."""
    settled = list(words[:1])
    for number, word in enumerate(words[1:], 1):
        before = settled[-1]
        if divides and number > 1 and _opens_inner_place(before, words[number:]):
            settled += [_small("-" if before.english.endswith(_GROUNDS) else "·"), word]
        elif english := _continuing(before, word):
            word = word if english == word.english else replace(word, english=english)
            if (qualifier := _qualifying(before, word)) != before.english:
                settled[-1] = replace(before, english=qualifier)
            settled.append(word)
    return settled
