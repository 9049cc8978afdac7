"""Regular compounds, which are made from single characters so that the lexicon need not list them."""

from collections.abc import Iterator
from itertools import permutations, product

from translation.names.lexicon import group
from translation.names.words import Setting, Word

_SIDES = dict(zip("东西南北", ("East", "West", "South", "North"), strict=True))
_ORDINALS = dict(zip("一二三四五六七八九十", ("1st", "2nd", "3rd", *(f"{n}th" for n in range(4, 11))), strict=True))
_SIDED = {
    "馆": "Hall",
    "区": "Area",
    "口": "Entrance",
    "楼": "Building",
    "园": "Garden",
    "塔": "Tower",
    "环": "Ring",
    "坡": "Slope",
    "段": "Section",
    "校区": "Campus",
    "站": "Railway Station",
    "客站": "Railway Station",
}
_SORTS = {"古": "Ancient", "石": "Stone", "铁": "Iron", "木": "Wooden", "汉": "Han Dynasty", "唐": "Tang Dynasty"}
_BUILT = {"桥": "Bridge", "塔": "Pagoda", "墓": "Tomb", "窑": "Kiln", "井": "Well", "屋": "House", "堡": "Castle"}
_NUMBERED = {
    "段": "Section {}",
    "区": "Zone {}",
    "小区": "No. {} Community",
    "公园": "No. {} Park",
    "厂": "No. {} Factory",
    "高炉": "No. {} Blast Furnace",
    "村": "No. {} Village",
}
_ANIMALS = "鸡鸭鹅鱼虾蟹牛羊猪兔蛙鳝鳗鸽驴"


def _streets() -> Iterator[Word]:
    """东路, 三街 and 南二路."""
    sides = {"": "", **_SIDES, "中": "Middle"}
    ordinals = {"": "", **_ORDINALS}
    for side, number, street in product(sides, ordinals, ("路", "街", "大街", "大道", "马路")):
        if side or number:
            english = f"{sides[side]} {ordinals[number]} {group('street')[street]}"
            yield Word(side + number + street, " ".join(english.split()), "landform", "lexicon", 1)
    for side, english in _SIDES.items():
        yield Word(f"{side}大街", f"{english} Street", "head", "lexicon", 8)


def _parts_of_places() -> Iterator[Word]:
    """东馆, 第三 and 北四环."""
    for side, english in _SIDES.items():
        yield Word(f"火车{side}站", f"{english} Railway Station", "head", "lexicon", 5)
        yield Word(f"{side}门", f"{english} Gate", "suffix", "lexicon", 5)
        for part, noun in _SIDED.items():
            yield Word(side + part, f"{english} {noun}", "head", "lexicon", 7)
    for number, english in _ORDINALS.items():
        yield Word(f"第{number}", english, "word", "lexicon", 7)
        for side, compass in {"": "", **_SIDES}.items():
            yield Word(f"{side}{number}环", f"{compass} {english} Ring".strip(), "word", "lexicon", 7)


def _numbered() -> Iterator[Word]:
    """五区 and 三村."""
    for (value, number), (part, pattern) in product(enumerate(_ORDINALS, 1), _NUMBERED.items()):
        yield Word(number + part, pattern.format(value), "head", "lexicon", 9)


def _monuments() -> Iterator[Word]:
    """石桥 and 汉墓."""
    for (sort, english), (built, noun) in product(_SORTS.items(), _BUILT.items()):
        yield Word(sort + built, f"{english} {noun}", "head", "lexicon", 10)


def _lanes() -> Iterator[Word]:
    """The 三巷 of a neighbourhood."""
    for number, english in _ORDINALS.items():
        yield from (Word(number + lane, f"{english} Lane", "landform", "lexicon", 4) for lane in "巷条")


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


def compounds(setting: Setting) -> Iterator[Word]:
    yield from _cuisines()
    if setting != "dish":
        yield from _streets()
        yield from _parts_of_places()
        yield from {"sight": _monuments, "shop": _dishes, "stop": _lanes}[setting]()
    if setting in ("sight", "stop"):
        yield from _numbered()
