"""The English words of a run of Chinese: which pieces are translated, and how the rest is spelled."""

import re
from collections.abc import Container, Mapping
from math import inf
from typing import Literal

from msgspec import Struct

from translation.names.cutting import Piece, cut, part_of_speech, spelling_words
from translation.names.dictionary import Meaning, meaning
from translation.names.lexicon import CITY_NAMES, closers, endings, group, vocabulary
from translation.names.spelling import pinyin

_SIDES = dict(zip("东西南北中", ("East", "West", "South", "North", "Middle"), strict=True))
_ORDINALS = dict(zip("一二三四五六七八九", ("1st", "2nd", "3rd", *(f"{n}th" for n in range(4, 10))), strict=True))
# What follows a word that is only a label: 人民路 is Renmin Road, and 凤凰山 is Fenghuang Mountain.
_LABELLED = re.compile(
    "[东西南北中一二三四五]?(路|街(?!区)|大街|大道)|[桥门巷山寺庵村镇湖河江岭峰湾]$|古[镇村寺]|禅寺|胡同"
)
_STREETS = frozenset(["Road", "Street", "Avenue"])
_SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖董袁潘蒋蔡余杜叶程魏吕丁沈姚卢崔谭陆汪范廖詹梅齐邹钱秦"
    "聂贺茅章柳俞冼邱鲁苏夏傅顾"
)
_MEMORIALS = ("Memorial", "Art Museum", "Tomb", "Former Residence", "Mansion")
# Characters that belong to the next word when they close a stretch this long, as 大 in 千泷沟大瀑布.
_OPENS_NEXT_WORD = {"老": 3, "古": 3, "大": 4, "小": 4, "新": 4}
_SIGHTS = ("attraction", "poi")
_STOPS = ("metro_station", "branch", "railway_station", "airport")
_NAMES = frozenset(["nr", "ns", "nrt"])
_NOUNS = frozenset(["n", "nz", "nt", "vn", "an", "l"])


class Word(Struct, frozen=True, gc=False):
    """`affix` is a single character that is translated because of where it stands."""

    english: str
    source: Literal["latin", "pinyin", "lexicon", "affix", "dictionary"]
    chinese: str = ""


def _closing_term(run: str, after_word: bool, next_term: str, terms: Mapping[str, str]) -> str | None:
    """The English of a run's last character, if that is a generic term, a side or a street's number."""
    stands_apart = len(run) > 2 or (after_word and len(run) == 1)
    # A lone character and its ending are one word (Xiangshan), unless a word stands before them (Shanghai East Road).
    is_sided_street = after_word and (run[0] in _SIDES or run[0] in _ORDINALS) and run[-1] in "路街"
    last = run[-1]
    if last in terms and (stands_apart or is_sided_street):
        return terms[last]
    if not stands_apart or not (next_term in _STREETS or next_term == "stop" or len(run) == 1):
        return None
    return _SIDES.get(last) or (_ORDINALS.get(last) if next_term in _STREETS else None)


def _is_person(run: str, next_term: str) -> bool:
    is_honoured = next_term == "Former Residence" or (run[0] in _SURNAMES and next_term.startswith(_MEMORIALS))
    return is_honoured and len(run) in (2, 3) and run[-1] not in "氏家"


def _proper_name(run: str, next_term: str) -> Word:
    """王记 is Wang's, and 王家 the Wang Family, except in a place such as 王家湾."""
    if run[0] in _SURNAMES and run[1:] in ("记", "氏", "家") and next_term not in group("ending").values():
        return Word(pinyin(run[0]) + ("'s" if run[1] == "记" else " Family"), "lexicon", run)
    return Word(" ".join(map(pinyin, spelling_words(run))), "pinyin", run)


def _specific(run: str, after_word: bool, next_term: str, terms: Mapping[str, str]) -> list[Word]:
    """Characters that stay untranslated: a proper name, perhaps closed by a side and a one-character generic term."""
    if not run:
        return []
    if _is_person(run, next_term):  # 梅兰芳纪念馆 is the Mei Lanfang Memorial Hall
        return [Word(f"{pinyin(run[0])} {pinyin(run[1:])}", "lexicon", run)]
    if term := _closing_term(run, after_word, next_term, terms):
        return [*_specific(run[:-1], after_word, term, group("ending")), Word(term, "affix", run[-1])]
    if next_term not in ("", "stop", *_STREETS) and len(run) >= _OPENS_NEXT_WORD.get(run[-1], inf):
        opener = Word(group("lone_before")[run[-1]], "affix", run[-1])
        return [*_specific(run[:-1], after_word, "", terms), opener]
    if after_word and len(run) > 2 and run[0] in group("joining"):  # it closes the word before, as in 南京路
        joint = Word(group("joining")[run[0]], "affix", run[0])
        return [joint, *_specific(run[1:], True, next_term, terms)]
    for end in range(2 if after_word and run[0] in _SIDES else 3, len(run) - 1):
        if run[end - 1] in "湖山路街寺岛":  # one name inside another, as 金鸡湖 in 金鸡湖望月
            head = _specific(run[:end], after_word, "", group("ending"))
            return head + _specific(run[end:], True, next_term, terms)
    return [_proper_name(run, next_term)]


def _is_stray(piece: Piece | None, affixes: Container[str]) -> bool:
    return piece is not None and piece.source == "unknown" and piece.text not in affixes


def _describes_shop(noun: Meaning, before: Piece | None, after: Piece | None, kind: str) -> bool:
    """A shop or a stop is called by the sound of its first word, unless that word can mean one thing only."""
    if _is_stray(before, group("lone_before")):
        return False
    is_plain = noun.senses == 1 and kind not in _STOPS
    is_generic = before is not None and before.source == "lexicon" and (after is None or kind not in _STOPS)
    return is_plain or (is_generic and noun.senses <= 2)


def _from_dictionary(word: str, before: Piece | None, after: Piece | None, kind: str) -> str | None:
    """A dictionary word is translated where it describes the place, and stays pinyin where it only labels it."""
    found = meaning(word)
    if found is None or not found.english:
        return None
    if len(word) > 2:
        is_nickname = kind == "restaurant" and not before and not found.is_name and found.senses > 1
        return None if is_nickname else found.english
    if _is_stray(after, closers(kind)):
        return None  # two characters of a longer, coined name
    if kind in _SIGHTS:
        is_poetic = after is not None and after.text in "亭阁塔楼堂轩关"  # as the name of a building is
        describes = found.is_name or not (is_poetic or part_of_speech(word) in _NAMES)
    else:
        describes = part_of_speech(word) in _NOUNS and _describes_shop(found, before, after, kind)
    return found.english if describes else None


def _english(pieces: list[Piece], number: int, kind: str) -> str | None:
    """A piece's English where it stands; None if it is spelled together with its neighbours."""
    (text, source), following = pieces[number], pieces[number + 1 :]
    before = pieces[number - 1] if number else None
    if source == "unknown" or (number == 0 and len(text) == 2 and _is_coined(pieces, kind)):
        return None
    if number == 1 and _is_stray(before, group("lone_before")) and (_is_tail(text) or _is_short_stop(pieces, kind)):
        return None
    is_label = len(text) == 2 and text[1] != "环" and _labels(text, following)
    if source == "lexicon":
        english = vocabulary(kind)[text]
        return pinyin(text) if english and is_label else english
    return None if is_label else _from_dictionary(text, before, next(iter(following), None), kind)


def _translated(pieces: list[Piece], kind: str) -> list[Word]:
    """Each piece that has English, and between them the stretches that have none, as pinyin that is yet to spell."""
    words: list[Word] = []
    for number, (text, source) in enumerate(pieces):
        english = _english(pieces, number, kind)
        if english is not None:
            words.append(Word(english, "lexicon" if source == "lexicon" else "dictionary", text))
        elif words and words[-1].source == "pinyin":
            words[-1] = Word("", "pinyin", words[-1].chinese + text)
        else:
            words.append(Word("", "pinyin", text))
    return words


def _is_coined(pieces: list[Piece], kind: str) -> bool:
    """Whether the first word and one more character are a name together, as 和平里 is Hepingli."""
    if len(pieces) < 2 or not _is_stray(pieces[1], closers(kind) | _SIDES.keys() | _ORDINALS.keys()):
        return False
    if pieces[0].text in CITY_NAMES or (kind == "restaurant" and pieces[1].text in group("dish")):
        return False
    return len(pieces) == 2 or (pieces[2].source == "lexicon" and pieces[1].text not in group("lone_before"))


def _is_short_stop(pieces: list[Piece], kind: str) -> bool:
    """A stop of three characters is known by its sound: 花牌坊 is Huapaifang."""
    return kind in _STOPS and len(pieces) == 2 and len(pieces[1].text) == 2


def _is_tail(word: str) -> bool:
    """Whether a name is only the end of a longer one after a single character, as East Lake is in 望东湖."""
    return (word in group("region") and word[1:] in group("ending")) or (len(word) == 2 and word in group("brand"))


def _labels(word: str, following: list[Piece]) -> bool:
    """Whether the word is only the label of a street, hill or temple. A food street is still about food."""
    if not following or word in group("describing"):
        return False
    if following[0].text in ("山", "寺", "村", "湖", "洞", "溪", "潭"):
        return True
    return bool(_LABELLED.match(following[0].text) or _LABELLED.match("".join(piece.text for piece in following)))


def _lone(character: str, after_word: bool, next_term: str, kind: str) -> str | None:
    """The English of a single character between words."""
    if after_word and character in group("joining"):
        return group("joining")[character]
    if after_word and next_term and character in group("linking"):
        return group("linking")[character]
    if next_term and character in group("lone_before"):
        return group("lone_before")[character]
    if not after_word or character in endings(kind):
        return None
    return group("lone_after").get(character) or (group("dish").get(character) if kind == "restaurant" else None)


def _stretch(run: str, after_word: bool, next_term: str, kind: str) -> list[Word]:
    """The words of characters that no vocabulary translates."""
    if (lone := _lone(run, after_word, next_term, kind)) is not None:
        return [Word(lone, "affix", run)]
    if kind == "restaurant":
        is_brand = not after_word and len(run) == 3 and run[-1] in "山江湖河岛"  # 爱江山 is no hill
        terms = {} if is_brand else endings(kind)
    else:
        is_inner = next_term and not (after_word and len(run) == 1)
        terms = group("ending") if is_inner else endings(kind)
    # The name of a stop or a branch may end on a side: Wangshan East.
    return _specific(run, after_word, next_term or ("stop" if kind in _STOPS else ""), terms)


def _is_known_by_sound(stop: str) -> bool:
    """A short stop with no generic term is a locality: 桥头堡 is Qiaotoubao, and no bridgehead."""
    known = vocabulary("metro_station")
    has_term = stop in known or stop[1:] in known or stop[-1] in (*group("ending"), *_SIDES, *"馆院场站")
    return len(stop) in (2, 3) and not has_term


def name_words(run: str, kind: str, after_word: bool) -> list[Word]:
    if kind in _SIGHTS and len(run) == 2 and run[1] in "陵湖山寺岛园门桥" and run not in vocabulary(kind):
        head = run[0] if run[1] in "园寺" else run  # as in Taihu Lake
        return [Word(pinyin(head), "pinyin", run), Word(endings(kind)[run[1]], "affix", run[1])]
    if kind == "metro_station" and _is_known_by_sound(run):
        return [Word(pinyin(run), "pinyin", run)]
    drafts = _translated(cut(run, kind), kind)
    words: list[Word] = []
    for number, draft in enumerate(drafts, 1):
        if draft.source != "pinyin":
            words.append(draft)
            continue
        next_term = next((word.english for word in drafts[number:] if word.english), "")
        words += _stretch(draft.chinese, after_word or number > 1, next_term, kind)
    return [word for word in words if word.english]


def dish_words(run: str) -> list[Word]:
    words: list[Word] = []
    for text, source in cut(run, "dish"):
        if source == "lexicon":
            words.append(Word(vocabulary("dish")[text], "lexicon", text))
        elif (found := meaning(text)) and found.english:
            words.append(Word(found.english, "dictionary", text))
        else:
            text = words.pop().chinese + text if words and words[-1].source == "pinyin" else text
            words.append(Word(pinyin(text), "pinyin", text))
    return words
