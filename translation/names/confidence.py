"""How far a name by rule can be trusted: each guess that went into it takes a share off."""

import re
from collections.abc import Iterator, Sequence
from math import prod

from translation.names.dictionary import meaning
from translation.names.lexicon import CITY_NAMES, group
from translation.names.words import Word

# Characters that mostly spell foreign sounds. Such a name has a Latin form that pinyin does not recover.
_FOREIGN = re.compile("[斯尔克曼蒂迪姆萨弗菲莱洛诺卡尼娜莎丝兹瑟伦顿逊玛亚利维托拉奥帕瑞格索特柏艾]")
_GRAMMAR = re.compile("[的之与和及在了不是我你有]")
_SURE_ENDINGS = frozenset("路街湖山寺市省站区岛桥村镇菜馆")


def _hides_a_word(text: str) -> bool:
    meanings = (meaning(text[start : start + 2]) for start in range(len(text) - 1))
    return any(found and not found.is_name for found in meanings)


def _pinyin_doubts(text: str, before: Word | None) -> Iterator[float]:
    """Pinyin is right for a short label at the start of a name. Elsewhere it often hides a meaning."""
    opens_name = before is None or before.chinese in CITY_NAMES or before.chinese in group("region")
    if len(text) == 1:
        yield 0.2
    elif not opens_name:
        yield 0.1
    if len(text) > 3:
        yield min(0.4, 0.06 * (len(text) - 2))
    if len(_FOREIGN.findall(text)) > 1:
        yield 0.25
    if _GRAMMAR.search(text):
        yield 0.1
    if _hides_a_word(text):
        yield 0.06


def _doubts(words: Sequence[Word]) -> Iterator[float]:
    for before, word in zip([None, *words], words, strict=False):
        is_after_pinyin = before is not None and before.source == "pinyin"
        if word.source == "pinyin":
            yield from _pinyin_doubts(word.chinese, before)
        elif word.source == "dictionary" and (found := meaning(word.chinese)):
            yield (0.2 if len(word.chinese) == 2 else 0.12) + 0.03 * min(found.senses - 1, 4)
        elif word.source == "affix" and word.chinese not in _SURE_ENDINGS:
            yield 0.08 if is_after_pinyin else 0.12
        else:
            yield 0.02


def confidence(
    main: Sequence[Sequence[Word]], branches: Sequence[Sequence[Word]], left_out: Sequence[Word], kind: str
) -> int:
    """From 1 to 99, for the phrases of a name and of its brackets, and the words that its Latin form replaced."""
    doubts = [doubt for phrase in main for doubt in _doubts(phrase)]
    doubts += [0.7 * doubt for phrase in branches for doubt in _doubts(phrase)]
    if kind == "attraction":  # nothing says what sort of place it is
        doubts += [0.2 for phrase in main if phrase and phrase[-1].source == "pinyin"]
    if left_out:
        doubts.append(min(0.4, 0.04 * sum(len(word.chinese) for word in left_out)))
    return max(1, min(99, round(100 * prod(1 - doubt for doubt in doubts))))
