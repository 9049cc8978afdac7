"""The name rules: 望山公园 is Wangshan Park, and 聚福火锅(人民路店) is Jufu Hot Pot (Renmin Road Branch)."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct

from translation.names.lexicon import Vocabulary, group, vocabulary
from translation.names.spelling import has_chinese, normalise, pinyin, single_spaced
from tripforge.cities import HAN

_PARTS = re.compile(r"\s*([()·,:;|!?—]|\s-\s)\s*")
_RUNS = re.compile(f"([{HAN}]+)")
_LOOSE = re.compile(r"(?<=\() | (?=[),:;!?.])|^[·,:; ]+|[·,:; ]+$")
_NUMBERED = (
    (re.compile(r"([A-Z]?\d+)号?线"), r" Line \1 "),
    (re.compile(r"T?(\d+)号?航站楼"), r" Terminal \1 "),
    (re.compile(r"(\d+)号楼"), r" Building \1 "),
    (re.compile(r"第?(\d+)号"), r" No. \1 "),
)
_SIDES = dict(zip("东西南北中", ("East", "West", "South", "North", "Middle"), strict=True))
_ORDINALS = dict(zip("一二三四五六七八九", ("1st", "2nd", "3rd", *(f"{n}th" for n in range(4, 10))), strict=True))
_STREET = re.compile("[东西南北中]?[路街]|[桥门巷山]$")
_STREETS = frozenset(["Road", "Street", "Avenue"])
_SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖董袁潘蒋蔡余杜叶程魏吕丁沈姚卢崔谭陆汪范廖詹梅齐邹钱秦"
)
_MEMORIALS = frozenset(["Memorial Hall", "Art Museum", "Tomb"])
_FRONTED = frozenset(["Former Residence", "Former Site"])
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


class _Word(Struct, frozen=True, gc=False):
    english: str
    source: Literal["latin", "pinyin", "lexicon"]
    chinese: str = ""


@cache
def _endings(kind: str) -> Mapping[str, str]:
    """Single characters that are generic terms at the end of a name of this kind."""
    return {**group("ending"), **group(f"{kind}_ending")}


@cache
def _vocabulary(kind: str) -> Vocabulary:
    return vocabulary(*["dish"] * (kind == "restaurant"), "region", "brand", "place", shortest=2)


def _closing_term(run: str, after_word: bool, next_term: str, endings: Mapping[str, str]) -> str | None:
    """The English of a run's last character, if that is a generic term, a side or a street's number."""
    stands_apart = len(run) > 2 or (after_word and len(run) == 1)
    # A lone character and its ending are one word (Xiangshan), unless a word stands before them (Shanghai East Road).
    is_sided_street = after_word and (run[0] in _SIDES or run[0] in _ORDINALS)
    last = run[-1]
    if last in endings and (stands_apart or is_sided_street):
        return endings[last]
    if not stands_apart or not next_term:
        return None
    return _SIDES.get(last) or (_ORDINALS.get(last) if next_term in _STREETS else None)


def _proper_name(run: str, next_term: str) -> str:
    has_surname = run[0] in _SURNAMES
    if has_surname and run[1:] == "记":  # 王记 is Wang's
        return f"{pinyin(run[0])}'s"
    is_person = next_term == "Former Residence" or (has_surname and next_term in _MEMORIALS)
    if is_person and len(run) in (2, 3):  # 梅兰芳纪念馆 is the Mei Lanfang Memorial Hall
        return f"{pinyin(run[0])} {pinyin(run[1:])}"
    return pinyin(run)


def _specific(run: str, after_word: bool, next_term: str, endings: Mapping[str, str]) -> list[_Word]:
    """Characters that the lexicon lacks: a proper name, perhaps closed by a side and a one-character generic term."""
    if not run:
        return []
    if term := _closing_term(run, after_word, next_term, endings):
        return [*_specific(run[:-1], after_word, term, group("ending")), _Word(term, "lexicon", run[-1])]
    goes_on_from_word = after_word and len(run) > 2
    if goes_on_from_word and run[0] in "市的之":  # the 市 of 北京市 is left out
        return _specific(run[1:], False, next_term, endings)
    if goes_on_from_word and run[0] in "路街":  # it closes the word before, as in 南京路
        return [_Word(endings[run[0]], "lexicon"), *_specific(run[1:], True, next_term, endings)]
    for end in range(3, len(run) - 1):
        if run[end - 1] in "湖山路街寺岛":  # one name inside another, as 金鸡湖 in 金鸡湖望月
            head = _specific(run[:end], after_word, "", group("ending"))
            return head + _specific(run[end:], True, next_term, endings)
    return [_Word(_proper_name(run, next_term), "pinyin")]


def _dish_words(run: str) -> list[_Word]:
    known = vocabulary("region", "place", "dish")
    return [
        _Word(known.words[text], "lexicon") if is_known else _Word(pinyin(text), "pinyin")
        for text, is_known in known.cut(run)
    ]


def _is_street(text: str, is_known: bool) -> bool:
    return text in ("大街", "大道") if is_known else bool(_STREET.match(text))


def _pieces(run: str, kind: str) -> list[tuple[str, str | None]]:
    """A run cut into known words, each with its English, and the stretches between them, with None."""
    known = _vocabulary(kind)
    pieces: list[tuple[str, str | None]] = []
    for text, is_known in known.cut(run):
        english = known.words[text] if is_known else None
        before, before_english = pieces[-1] if pieces else ("", "")
        if before_english is None and len(before) == 1:
            if before in group("lone_before"):
                pieces[-1] = before, group("lone_before")[before]
            elif len(pieces) == 1 and text in group("region") and text[1:] in group("ending"):
                english = None  # only the tail of a longer name, as East Lake is in 望东湖
        elif len(before) == 2 and before_english and before[1] != "环" and _is_street(text, is_known):
            pieces[-1] = before, pinyin(before)  # the name of a street, gate or hill stays pinyin: Renmin Road
        if english is None and pieces and pieces[-1][1] is None:
            text = pieces.pop()[0] + text
        pieces.append((text, english))
    return pieces


def _name_words(run: str, kind: str, after_word: bool) -> list[_Word]:
    if kind == "attraction" and len(run) == 2 and run[1] in "陵湖山寺岛" and _pieces(run, kind)[0][1] is None:
        return [_Word(pinyin(run), "pinyin"), _Word(_endings(kind)[run[1]], "lexicon")]  # as in Taihu Lake
    pieces = _pieces(run, kind)
    words: list[_Word] = []
    for number, (text, english) in enumerate(pieces, 1):
        if english is None:
            following = pieces[number][1] if number < len(pieces) else None
            endings = group("ending") if following and kind != "restaurant" else _endings(kind)
            if number > 1 and text not in endings:
                english = group("lone_after").get(text)
        if english is None:
            # The name of a stop or a branch may end on a side: Wangshan East.
            next_term = following or ("stop" if kind in ("metro_station", "branch") else "")
            words += _specific(text, after_word or number > 1, next_term, endings)
        elif english:
            words.append(_Word(english, "lexicon", text))
    return words


def _without_chinese_brand(words: list[_Word], min_letters: int) -> list[_Word]:
    """A name that opens or closes with its own Latin form needs only that form and the generic terms it lacks."""
    brand = next((word for word in (words[0], words[-1]) if _is_brand(word, min_letters)), None)
    if brand is None:
        return words
    said = brand.english.casefold()
    kept = (word for word in words if word is not brand and word.source != "pinyin")
    return [brand, *(word for word in kept if word.english.casefold() not in said)]


def _is_brand(word: _Word, min_letters: int) -> bool:
    latin = word.english
    if word.source != "latin" or latin.casefold() in _LATIN_TAGS or latin.startswith(("No. ", "Building ")):
        return False
    return sum(map(str.isalpha, latin)) >= min_letters + latin.islower()


def _phrase(text: str, kind: str, literal: bool) -> list[_Word]:
    """The words of one part of a name, between punctuation."""
    if kind == "branch" and text.endswith("店") and not any(text[-n:] in group("place") for n in (2, 3)):
        if text.endswith("店店") and not any(text[-n - 1 : -1] in group("place") for n in (2, 3)):
            kind = "metro_station"  # the first 店 closes the name of a place, as in 五里店
        return [*_phrase(text[:-1], kind, literal), _Word("Branch", "lexicon")]
    words: list[_Word] = []
    for number, run in enumerate(_RUNS.split(text)):
        if number % 2:
            words += _dish_words(run) if kind == "dish" else _name_words(run, kind, bool(words))
        elif run.strip():
            words.append(_Word(run.strip(), "latin"))
    if len(words) < 2:
        return words
    if kind in _BRAND_LETTERS and not literal:
        words = _without_chinese_brand(words, _BRAND_LETTERS[kind])
    if words[-1].english in _FRONTED:
        words = [_Word(f"{words[-1].english} of", "lexicon"), *words[:-1]]
    return _agreed(words)


def _agreed(words: list[_Word]) -> list[_Word]:
    """Settle the words whose English depends on their neighbours."""
    agreed: list[_Word] = []
    for word in words:
        previous = agreed[-1] if agreed else _Word("", "latin")
        if word.chinese == "饭店" and previous.chinese in group("brand"):
            word = _Word("Hotel", word.source, word.chinese)
        if word.chinese == "塔" and previous.source == "lexicon":
            word = _Word("Tower", word.source, word.chinese)
        if word.source == "lexicon" and previous.english:
            first, _, rest = word.english.partition(" ")
            if first == previous.english.rpartition(" ")[2] and (rest or previous.source == "lexicon"):
                if not rest:
                    continue
                word = _Word(rest, word.source, word.chinese)  # 明 and 十三陵 are the Ming Tombs, with one Ming
        agreed.append(word)
    return agreed


def _joined(parts: list[str]) -> str:
    text = " ".join(" ".join(parts).split())
    if text.replace(" ", "").isalpha():
        return text
    return _LOOSE.sub("", text.replace(" ( )", ""))


@lru_cache(maxsize=2**12)
def english_by_rule(name: str, kind: str, *, literal: bool = False) -> Rendering:
    """A name in English. `kind` is a glossary kind; `literal` keeps what is usually left out, as redundant."""
    text = normalise(name)
    if not has_chinese(text):
        return Rendering(text if has_chinese(name) else single_spaced(name), False)
    if literal:
        text = re.sub("(?<=..)市(?=..)", " City ", text)
    if kind == "railway_station":
        text = re.sub("(?<![东西南北车铁])站$", "火车站", text)
    if "号" in text or "线" in text or "楼" in text:
        for pattern, english in _NUMBERED:
            text = pattern.sub(english, text)
    parts, depth = [], 0
    sources: set[str] = set()
    for number, part in enumerate(_PARTS.split(text)):
        if number % 2:
            depth = max(0, depth + (part == "(") - (part == ")"))
            parts.append(part)
        elif part:
            words = _phrase(part, "branch" if depth and kind != "dish" else kind, literal)
            if not depth:
                sources.update([word.source for word in words])
            parts += [word.english for word in words]
    return Rendering(_joined(parts), sources == {"pinyin"})


def tidy_name(english: str) -> str:
    """Someone's English name, without stray spaces and without Chinese that was left in it or pasted into it."""
    if not has_chinese(english):
        return single_spaced(english)
    mended = re.sub(f"(?<=[a-z])[{HAN}]+(?=[a-z])", "", english)
    return english_by_rule(re.sub(r"(?<=\S)（", " (", mended), "poi").english
