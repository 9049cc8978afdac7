"""The words that a kind of name can hold: the lexicon's, and the regular compounds of its characters."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import permutations, product

from msgspec.structs import replace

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
    "stop": (*_IN_NAMES, ("landform", "landform", 5)),
    "shop": (
        *_IN_NAMES,
        ("landform", "landform", 7),
        ("shop_ending", "ending", 4),
        ("title", "title", 1),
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
_SIDES = dict(zip("东西南北", ("East", "West", "South", "North"), strict=True))
_ORDINALS = dict(zip("一二三四五六七八九十", ("1st", "2nd", "3rd", *(f"{n}th" for n in range(4, 11))), strict=True))
_SIDED = {"馆": "Hall", "区": "Area", "口": "Entrance", "楼": "Building", "园": "Garden", "塔": "Tower"}
_SIDED |= {
    "环": "Ring",
    "坡": "Slope",
    "段": "Section",
    "校区": "Campus",
    "站": "Railway Station",
    "客站": "Railway Station",
}
_SORTS = {"古": "Ancient", "石": "Stone", "铁": "Iron", "木": "Wooden", "汉": "Han Dynasty", "唐": "Tang Dynasty"}
_BUILT = {"桥": "Bridge", "塔": "Pagoda", "墓": "Tomb", "窑": "Kiln", "井": "Well", "屋": "House", "堡": "Castle"}
# In the name of a shop these are part of a label, unless they follow an English word.
_SELDOM_ALONE = frozenset("牛羊猪肉蛋肝肠肚骨翅爪脖蹄腿杂饼包丸锅酒奶笋菌菇藕鲍螺饺港台广藏津豫晋沪鲁苏楚徽醉")
_ANIMALS = "鸡鸭鹅鱼虾蟹牛羊猪兔蛙鳝鳗鸽驴"


def _streets() -> Iterator[Word]:
    """东路, 三街 and 南二路."""
    sides = {"": "", **_SIDES, "中": "Middle"}
    ordinals = {"": "", **_ORDINALS}
    for side, number, street in product(sides, ordinals, ("路", "街", "大街", "大道")):
        if side or number:
            english = f"{sides[side]} {ordinals[number]} {group('street')[street]}"
            yield Word(side + number + street, " ".join(english.split()), "landform", "lexicon", 1)
    for side, english in _SIDES.items():
        yield Word(f"{side}大街", f"{english} Street", "head", "lexicon", 8)


def _parts_of_places(setting: Setting) -> Iterator[Word]:
    for side, english in _SIDES.items():
        yield Word(f"火车{side}站", f"{english} Railway Station", "head", "lexicon", 5)
        yield Word(f"{side}门", f"{english} Gate", "suffix", "lexicon", 5)
        for part, noun in _SIDED.items():
            yield Word(side + part, f"{english} {noun}", "head", "lexicon", 7)
        if setting == "stop":
            yield Word(side, english, "ending", "character", 3)
    if setting == "sight":
        for (sort, english), (built, noun) in product(_SORTS.items(), _BUILT.items()):
            yield Word(sort + built, f"{english} {noun}", "head", "lexicon", 10)
    if setting == "stop":
        yield Word("馆", "Hall", "ending", "character", 3)
        yield Word("线", "Line", "ending", "character", 3)
        yield Word("道", "Road", "suffix", "character", 5)
        yield from (Word(f"{number}村", f"{nth} Village", "head", "lexicon", 7) for number, nth in _ORDINALS.items())
    for number, english in _ORDINALS.items():
        yield Word(f"第{number}", english, "word", "lexicon", 7)
        for side, compass in {"": "", **_SIDES}.items():
            yield Word(f"{side}{number}环", f"{compass} {english} Ring".strip(), "word", "lexicon", 7)


def _cuisines() -> Iterator[Word]:
    """川菜, 川湘菜, 港式 and 法餐厅."""
    provinces = group("province")
    pairs = {
        one + other: f"{provinces[one]}-{provinces[other]}" for one, other in permutations("川湘粤潮苏浙渝滇黔鲁京", 2)
    }
    for short, place in {**provinces, **pairs, **group("country")}.items():
        yield Word(f"{short}菜", f"{place} Cuisine", "fare", "lexicon", 5)
        yield Word(f"{short}菜馆", f"{place} Restaurant", "head", "lexicon", 5)
    for (short, place), manner in product(provinces.items(), "式味派"):
        is_adjective = place.endswith(("ese", "tan"))
        yield Word(short + manner, place if is_adjective else f"{place}-Style", "word", "lexicon", 8)
    for short, people in group("country").items():
        yield Word(f"{short}式", people, "word", "lexicon", 6)
    for short in "中西法日韩泰意":
        people = group("country")[short]
        yield from (Word(short + meal, f"{people} Cuisine", "fare", "lexicon", 6) for meal in "餐料")
        yield from (Word(f"{short}餐{room}", f"{people} Restaurant", "head", "lexicon", 5) for room in "厅馆")


def _dishes() -> Iterator[Word]:
    """烤兔 is a way of cooking and a food, and 鸭脖 an animal and its part."""
    foods = group("food_character")
    for (way, cooked), (food, english) in product(group("cooking_character").items(), foods.items()):
        yield Word(way + food, f"{cooked} {english}", "food", "lexicon", 9)
    for animal, (part, english) in product(_ANIMALS, {**foods, "头": "Head"}.items()):
        if part not in _ANIMALS:
            yield Word(animal + part, f"{foods[animal]} {english}", "food", "lexicon", 9)


def _compounds(setting: Setting) -> Iterator[Word]:
    yield from (Word(chinese, english, "city", "lexicon", 5) for chinese, english in CITY_NAMES.items())
    yield from _cuisines()
    if setting == "shop":
        yield from _dishes()
    if setting != "dish":
        yield from _streets()
        yield from _parts_of_places(setting)


@cache
def _words(setting: Setting) -> Mapping[str, Sequence[Word]]:
    """The readings of each word. A row of the lexicon replaces a compound."""
    words: dict[str, list[Word]] = {}
    for name, role, cost in (*_EVERYWHERE, *_USES[setting]):
        for chinese, english in group(name).items():
            source: Source = "lexicon" if len(chinese) > 1 else "character"
            is_unlikely = setting == "shop" and chinese in _SELDOM_ALONE
            word = Word(chinese, english, role, source, cost + 12 * is_unlikely)
            words.setdefault(chinese, []).append(word)
    listed = {chinese for chinese in words if len(chinese) > 1}
    for word in _compounds(setting):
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
