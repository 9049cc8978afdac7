"""A word of a name, and the parts that words play."""

from typing import Literal

from msgspec import Struct

Role = Literal[
    "city",  # one of the benchmark's
    "area",  # a region, landmark or person, which the name proper may follow
    "division",  # the 市 or 区 after an area
    "brand",
    "label",  # what is particular to this place, and stays pinyin
    "title",  # the Master of Master Hou
    "prefix",  # one character that describes the next word
    "word",  # describes the place
    "food",  # an ingredient
    "fare",  # a kind of meal
    "head",  # says what sort of place it is
    "landform",  # a street, hill or temple: a head that is named by a label
    "ending",  # one character that is a head where it closes a name
    "suffix",  # one character that is a head only after an English word
    "link",
    "latin",
]
Source = Literal["latin", "pinyin", "lexicon", "character", "dictionary"]
Setting = Literal["sight", "shop", "stop", "dish"]

HEADS = frozenset(["head", "landform", "ending", "suffix"])
EDIBLE = frozenset(["food", "fare"])


class Word(Struct, frozen=True, gc=False):
    chinese: str
    english: str
    role: Role
    source: Source
    cost: int = 0  # of reading the characters in this way; the cheapest reading of a name wins


def setting_of(kind: str) -> Setting:
    """Sights are described, shops are branded, and stops and branches are known by the sound of their locality."""
    if kind in ("restaurant", "accommodation", "cuisine"):
        return "shop"
    if kind in ("branch", "metro_station", "metro_line", "railway_station", "airport"):
        return "stop"
    return "dish" if kind == "dish" else "sight"
