"""How far a name by rule can be trusted: each guess that went into it takes a share off."""

import re
from collections.abc import Iterator, Sequence
from math import prod

from translation.names.dictionary import meaning
from translation.names.lexicon import CITY_NAMES, group
from translation.names.words import Word

# Characters that mostly spell foreign sounds. Such a name has a Latin form that pinyin does not recover.
_FOREIGN = re.compile("[斯尔克曼蒂迪姆萨弗菲莱洛诺卡尼娜莎丝兹瑟伦顿逊玛亚利维托拉奥帕瑞格索特柏艾]")
_GRAMMAR = re.compile("[的之与和及在了不是我你有去]")
_SURE_ENDINGS = frozenset("路街湖山寺市省站区岛桥村镇菜馆")


def _hides_a_word(text: str) -> bool:
    meanings = (meaning(text[start : start + 2]) for start in range(len(text) - 1))
    return any(found and not found.is_name for found in meanings)


def _pinyin_doubts(text: str, before: Word | None) -> Iterator[float]:
    """Pinyin is right for a short label at the start of a name. Elsewhere it often hides a meaning or a bad cut."""
    known = CITY_NAMES, group("region"), group("brand")
    follows_name = before is not None and (any(before.chinese in names for names in known))
    if before is not None and not follows_name:
        yield 0.2 if len(text) == 1 else 0.15
    elif len(text) == 1:
        yield 0.12
    elif before is not None and before.chinese not in CITY_NAMES:
        yield 0.03 * len(text)
    if len(text) > 3:
        yield 0.12 if len(text) == 4 else 0.3
    if len(_FOREIGN.findall(text)) > 1:
        yield 0.2
    if _GRAMMAR.search(text):
        yield 0.1
    if _hides_a_word(text):
        yield 0.04


def _dictionary_doubt(word: str) -> float:
    found = meaning(word)
    if found is None or found.is_name:
        return 0.05
    return 0.1 + 0.03 * min(found.senses - 1, 4)


def _doubts(words: Sequence[Word]) -> Iterator[float]:
    for before, word in zip([None, *words], words, strict=False):
        if word.source == "pinyin":
            yield from _pinyin_doubts(word.chinese, before)
        elif word.source == "dictionary":
            yield _dictionary_doubt(word.chinese)
        elif word.source == "affix" and word.chinese not in _SURE_ENDINGS:
            yield 0.08
        elif before is not None and before.source == "pinyin" and len(before.chinese) == 1:
            yield 0.06  # the character may belong to this word
        else:
            yield 0.012


def confidence(
    main: Sequence[Sequence[Word]], branches: Sequence[Sequence[Word]], left_out: Sequence[Word], kind: str
) -> int:
    """From 1 to 99, for the phrases of a name and of its brackets, and the words that its Latin form replaced."""
    doubts = [doubt for phrase in main for doubt in _doubts(phrase)]
    doubts += [0.8 * doubt for phrase in branches for doubt in _doubts(phrase)]
    if kind == "attraction":  # nothing says what sort of place it is
        doubts += [0.2 for phrase in main if phrase and phrase[-1].source == "pinyin"]
    if left_out:
        doubts.append(min(0.4, 0.03 * sum(len(word.chinese) for word in left_out)))
    return max(1, min(99, round(100 * prod(1 - doubt for doubt in doubts))))
