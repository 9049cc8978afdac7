"""Cutting a run of Chinese into words. The segmenter says where words end; the vocabularies say which we can use."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

from translation.names import dictionary
from translation.names.cedict import pages, words_opening
from translation.names.lexicon import CITY_NAMES, closers, group, vocabulary

Source = Literal["lexicon", "dictionary", "unknown"]

# The cheapest cut wins.
_SIDE, _CITY, _LEXICON, _DICTIONARY, _UNKNOWN_CHARACTER = 6, 8, 10, 15, 11
_INSIDE_WORD = 2  # for each end of a word that falls inside one of the segmenter's
_STRANDING = 13  # and more if that leaves one character over, as 佛山 would in 金佛山
_SIDED_STREET = re.compile("..[东西南北][路街]")  # 科华北路 has no 华北
_SIDED_STOP = re.compile("..[东西南北]")  # nor has 红岭南 a 岭南
_SIDE_OF_STREET = re.compile("[东西南北中]([一二三四五]?路|大?街|$)")


class Piece(NamedTuple):
    text: str
    source: Source


def spelling_words(run: str) -> list[str]:
    """Where pinyin takes its spaces: the segmenter's words, with single characters joined to a neighbour."""
    import rjieba

    if len(run) <= 3:
        return [run]
    words: list[str] = []
    for word in rjieba.cut(run, False):
        if words and 1 in (len(words[-1]), len(word)) and len(words[-1]) + len(word) <= 3:
            words[-1] += word
        else:
            words.append(word)
    return words if min(map(len, words)) > 1 else [run]


def part_of_speech(word: str) -> str:
    """The segmenter's tag: `n` for a noun, `ns` a place, `nr` a person. Empty if it does not know the word."""
    import rjieba

    tagged = rjieba.tag(word, False)
    return str(tagged[0][1]) if len(tagged) == 1 else ""


@cache
def _our_openings(kind: str) -> Mapping[str, list[str]]:
    words: dict[str, list[str]] = {}
    for word in sorted(vocabulary(kind), key=len):
        words.setdefault(word[:2], []).append(word)
    return words


def _candidates(opening: str, kind: str) -> Sequence[str]:
    ours = _our_openings(kind).get(opening, ())
    return sorted({*ours, *words_opening(opening)}, key=len) if opening in pages() else ours


def _opens_our_word(text: str, kind: str) -> bool:
    return any(text[:length] in vocabulary(kind) for length in (2, 3, 4))


def _boundary_costs(run: str, kind: str) -> tuple[list[int], list[int]]:
    """What it costs for a word to start, and to end, at each position."""
    import rjieba

    starts, ends = [0] * (len(run) + 1), [0] * (len(run) + 1)
    start = 0
    for word in rjieba.cut(run, False):
        end = start + len(word)
        if len(word) > 1:
            starts[start + 1 : end] = ends[start + 1 : end] = [_INSIDE_WORD] * (len(word) - 1)
        if len(word) > 2 and kind != "dish":
            is_prefix = word[0] in group("lone_before") and word[-1] not in group("ending")
            if not is_prefix and not (start and word[0] in group("ending")):
                starts[start + 1] += _STRANDING
            if (
                word[-1] not in closers(kind)
                and word[-1] not in "东西南北"
                and not _opens_our_word(run[end - 1 :], kind)
            ):
                ends[end - 1] += _STRANDING
        start = end
    if _SIDED_STREET.match(run) or (kind in ("metro_station", "branch") and _SIDED_STOP.fullmatch(run)):
        starts[1] += _STRANDING
    return starts, ends


def _is_of_use(word: str, meaning: dictionary.Meaning, kind: str) -> bool:
    """Our own two terms read better than the dictionary's one for both, unless that is an established name."""
    ours = vocabulary(kind)
    if len(word) == 2:
        return True  # even with no English, it keeps its characters out of other words
    if not meaning.english or (word[:-1] in ours and word[-1] in group("joining")):
        return False
    return meaning.is_name or word[-2:] not in ours or word[:-2] not in ours


@cache
def _priced(word: str, kind: str) -> tuple[int, Source] | None:
    if word in vocabulary(kind):
        return _CITY if word in CITY_NAMES else _LEXICON, "lexicon"
    meaning = dictionary.meaning(word)
    return (_DICTIONARY, "dictionary") if meaning and _is_of_use(word, meaning, kind) else None


def _character_costs(run: str) -> list[int]:
    """天河南路 is the south of 天河 and has no 河南: a side is a word, and a name seldom opens on a lone character."""
    costs = [_UNKNOWN_CHARACTER + 1] + [_UNKNOWN_CHARACTER] * (len(run) - 1)
    for side in _SIDE_OF_STREET.finditer(run, 1):
        costs[side.start()] = _SIDE
    return costs


def cut(run: str, kind: str) -> list[Piece]:
    """The words of a run. A character that is in no word is a piece by itself."""
    ours = vocabulary(kind)
    if run in ours:
        return [Piece(run, "lexicon")]
    pages()  # before the segmenter is loaded, so that the two need not fit in memory at once
    (starts, ends), alone = _boundary_costs(run, kind), _character_costs(run)
    best: list[tuple[int, int, Source]] = [(0, 0, "unknown")] * (len(run) + 1)  # of each suffix: cost, first word
    for start in reversed(range(len(run))):
        source: Source = "lexicon" if run[start] in ours else "unknown"
        cost = _LEXICON if source == "lexicon" else alone[start]
        best[start] = best[start + 1][0] + cost, start + 1, source
        for word in _candidates(run[start : start + 2], kind) if start + 1 < len(run) else ():
            if run.startswith(word, start) and (price := _priced(word, kind)):
                end = start + len(word)
                cost = price[0] + starts[start] + ends[end] + best[end][0]
                if cost <= best[start][0]:
                    best[start] = cost, end, price[1]
    pieces, start = [], 0
    while start < len(run):
        _, end, source = best[start]
        pieces.append(Piece(run[start:end], source))
        start = end
    return pieces
