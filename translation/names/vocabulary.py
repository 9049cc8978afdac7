"""The words that a kind of name can hold: the lexicon's, and the regular compounds of its characters."""

from collections.abc import Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from translation.names.compounds import compounds
from translation.names.lexicon import CITY_NAMES, group
from translation.names.words import Role, Setting, Source, Word, setting_of

_Use = tuple[str, Role, int]  # a group of the lexicon, the role of its words and their cost
_EVERYWHERE: tuple[_Use, ...] = (
    ("area", "area", 7),
    ("word", "word", 7),
)
_IN_NAMES: tuple[_Use, ...] = (
    ("food", "food", 6),
    ("fare", "fare", 5),
    ("link", "link", 6),
    ("brand", "brand", 6),
    ("opening", "area", 7),
    ("head", "head", 5),
    ("fronted", "head", 5),
    ("street", "landform", 1),
    ("landmark", "landform", 2),
    ("division", "division", 1),
    ("suffix", "suffix", 5),
    ("size", "prefix", 3),
    ("prefix", "prefix", 8),
)
_USES: Mapping[Setting, tuple[_Use, ...]] = {
    "sight": (*_IN_NAMES, ("landform", "landform", 2), ("ending", "ending", 3), ("title", "title", 2)),
    "stop": (*_IN_NAMES, ("landform", "landform", 5), ("stop_ending", "ending", 3), ("stop_suffix", "suffix", 5)),
    "shop": (
        *_IN_NAMES,
        ("landform", "landform", 7),
        ("shop_ending", "ending", 4),
        ("shop_suffix", "suffix", 5),
        ("title", "title", -2),
        ("menu", "word", 7),
        ("food_character", "food", 8),
        ("cooking_character", "prefix", 5),
        ("province", "prefix", 9),
    ),
    "dish": (
        ("food", "word", 0),
        ("fare", "word", 0),
        ("menu", "word", 0),
        ("head", "word", 0),
        ("cooking_character", "word", 0),
        ("food_character", "food", 0),
        ("dish_character", "word", 0),
    ),
}
_UNLIKELY = 12
# In the name of a shop these are part of a label, unless they follow an English word.
_SELDOM_ALONE = frozenset(
    "牛羊猪肉蛋肝肠肚骨翅爪脖蹄腿杂饼包丸锅酒奶笋菌菇藕鲍螺饺港台潮广藏津豫晋沪鲁苏楚徽醉腊酱土冷凉糟灌"
)


@cache
def _words(setting: Setting) -> Mapping[str, Sequence[Word]]:
    """The readings of each word. A row of the lexicon replaces a compound."""
    words = {chinese: [Word(chinese, english, "city", "lexicon", 5)] for chinese, english in CITY_NAMES.items()}
    for name, role, cost in (*_EVERYWHERE, *_USES[setting]):
        for chinese, english in group(name).items():
            source: Source = "lexicon" if len(chinese) > 1 else "character"
            is_unlikely = setting == "shop" and chinese in _SELDOM_ALONE
            word = Word(chinese, english, role, source, cost + _UNLIKELY if is_unlikely else cost)
            words.setdefault(chinese, []).append(word)
    listed = {chinese for chinese in words if len(chinese) > 1}
    for word in compounds(setting):
        if word.chinese not in listed:
            words.setdefault(word.chinese, []).append(word)
    return words


@cache
def vocabulary(kind: str) -> Mapping[str, Sequence[Word]]:
    """The words for a kind of name, under their first two characters. A kind may have its own English for a word."""
    words = dict(_words(setting_of(kind)))
    for chinese, english in group(f"{kind}_word").items():
        usual = words.get(chinese, [Word(chinese, english, "head", "lexicon", 5)])
        words[chinese] = [replace(word, english=english) for word in usual]
    by_opening: dict[str, list[Word]] = {}
    for chinese, readings in words.items():
        by_opening.setdefault(chinese[:2], []).extend(readings)
    return by_opening
