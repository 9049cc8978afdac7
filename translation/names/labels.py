"""Spelling the parts of a name that stay pinyin, as their neighbours require."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from translation.names.dictionary import PLAIN_NOUN, meaning
from translation.names.lexicon import group, head_of
from translation.names.spelling import SURNAMES, pinyin
from translation.names.words import EDIBLE, Word

# Characters that mostly spell foreign sounds. Such a name has a Latin form that pinyin does not recover.
_FOREIGN = re.compile(
    "[斯尔克曼蒂迪姆萨弗菲莱洛诺卡尼娜莎丝兹瑟伦顿逊玛亚利维托拉奥帕瑞格索特柏艾蕾娅妮莉琳贝佩夫希塞瓦耶]"
)
_PLACES = ("landform", "ending")
_NUMBERED = re.compile("^第|环$")
_MEMORIALS = ("Memorial", "Art Museum", "Tomb", "Photography", "Art Center", "Mansion", "Residence")
_HOMES = ("Former Residence", "Ancestral Home", "Hometown", "Memorial Hall at the Former Residence")
_ABOUT_SOMETHING = ("Museum", "Memorial Hall", "Exhibition Hall", "Experience Hall", "Theme", "Exhibition")
_DESCRIBED = frozenset("园馆厅城展站线廊")  # the word before one of these says what it holds
_LIKENED = frozenset("湖岛谷湾滩港壁台宫塔墓陵殿村镇池府院")  # Swan Lake, but Fenghuang Mountain
_ABSORBED = frozenset("山湖江河岛门溪峰泉湾桥路街陵峡")  # after one character: Taihu Lake, but Yu Garden


def _spelled(chinese: str, english: str = "") -> Word:
    return Word(chinese, english or pinyin(chinese), "label", "pinyin")


def _only_labels(word: Word, following: Word) -> bool:
    """Whether a word means nothing where it stands: 人民路 is Renmin Road. A food street is still about food."""
    if following.role not in _PLACES or len(word.chinese) != 2 or word.source == "pinyin":
        return False
    if word.role in ("city", "landform") or word.chinese in group("describing") or _NUMBERED.search(word.chinese):
        return False
    if following.chinese in _DESCRIBED or (word.role == "brand" and following.chinese in "庙祠墓陵"):
        return False
    if following.chinese in _LIKENED:
        return word.source == "dictionary" and word.cost > PLAIN_NOUN
    return following.chinese not in group("shop_ending") and following.chinese not in "东西南北"


def _is_person(label: str, following: Word) -> bool:
    has_surname = label[0] in SURNAMES and (len(label) == 3 or meaning(label) is None)
    is_honoured = following.english in _HOMES or (has_surname and following.english.startswith(_MEMORIALS))
    return is_honoured and len(label) > 1 and label[-1] not in "氏家山湖园村"


def _family(label: str, following: Word | None) -> str:
    """王记 is Wang's, and 王家 the Wang Family, except in a place such as 王家湾."""
    is_place = following is not None and following.role in _PLACES and following.chinese not in "祠馆菜宴"
    has_surname = label[0] in SURNAMES or label[1:] == "氏"
    is_cook = following is not None and following.role in EDIBLE and len(following.chinese) > 1
    if has_surname and len(label) == 1 and is_cook:  # 张烤鸭
        return f"{pinyin(label)}'s"
    if not has_surname or label[1:] not in ("记", "氏", "家") or is_place:
        return ""
    return pinyin(label[0]) + ("'s" if label[1] == "记" else " Family")


def _label_before(label: str, following: Word) -> list[Word]:
    if _is_person(label, following):  # 梅兰芳纪念馆 is the Mei Lanfang Memorial Hall
        return [Word(label, f"{pinyin(label[0])} {pinyin(label[1:])}", "brand", "lexicon")]
    if following.english.endswith(_ABOUT_SOMETHING) and (subject := meaning(label)) and subject.role == "word":
        return [subject]
    if following.role == "title" and len(label) == 3 and label[-1] in SURNAMES:  # 嘉州叶婆婆
        return [_spelled(label[:2]), _spelled(label[2])]
    if len(label) == 3 and label[0] == "古" and following.chinese in ("寺", "庙", "禅寺"):
        return [Word("古", "Ancient", "prefix", "character"), _spelled(label[1:])]
    if len(label) == 1 and following.chinese in _ABSORBED:
        return [_spelled(label, pinyin(label + following.chinese))]
    return [_spelled(label)]


def _label(label: str, following: Word | None) -> list[Word]:
    if family := _family(label, following):
        return [Word(label, family, "brand", "lexicon")]
    if label[1:2] == "记" and len(label) == 3:  # the founder's name ends there
        return [*_label(label[:2], None), *_label(label[2], following)]
    if label[0] == "老" and len(label) == 3 and (family := _family(label[1:], following)):  # 老杨家
        return [Word(label, f"Old {family}", "brand", "lexicon")]
    if label[0] == "老" and (area := meaning(label[1:])) and area.role == "area":  # 老厦门
        return [Word(label, f"Old {area.english}", "area", "lexicon")]
    return _label_before(label, following) if following else [_spelled(label)]


def _is_foreign(chinese: str) -> bool:
    return len(chinese) < 7 and 3 * len(_FOREIGN.findall(chinese)) >= 2 * len(chinese)


def made_specific(words: Sequence[Word]) -> Sequence[Word]:
    """A sight of one short word needs both its name and its sort: 盘山 is Panshan Mountain, and 栈桥 Zhanqiao Pier."""
    if len(words) != 1:
        return words
    word = words[0]
    if word.source == "pinyin" and word.chinese[-1] in _ABSORBED:
        return [word, Word("", head_of(word.chinese[-1]), "landform", "character")]
    if word.role == "head" and len(word.chinese) == 2 and " " not in word.english:
        return [_spelled(word.chinese), replace(word, chinese="")]
    return words


def spelled(words: Sequence[Word]) -> list[Word]:
    """The words with English for each label."""
    result: list[Word] = []
    for word, following in zip(words, [*words[1:], None], strict=True):
        if word.role != "label":
            result.append(_spelled(word.chinese) if following and _only_labels(word, following) else word)
        elif result and result[-1].role == "label" and _is_foreign(whole := result[-1].chinese + word.chinese):
            result[-1] = _spelled(whole, result[-1].english + pinyin(word.chinese).lower())
        else:
            result += _label(word.chinese, following)
    return result
