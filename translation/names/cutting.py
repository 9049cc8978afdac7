"""Cutting a run of Chinese into words. The segmenter says where words end; the vocabularies say which we can use."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Literal, NamedTuple

from translation.names import dictionary
from translation.names.lexicon import CITY_NAMES, closers, group, vocabulary

Source = Literal["lexicon", "dictionary", "unknown"]

# The cheapest cut wins.
_SIDE, _CITY, _LEXICON, _DICTIONARY, _UNKNOWN_CHARACTER = 6, 8, 10, 15, 11
_INSIDE_WORD = 2  # for each end of a word that falls inside one of the segmenter's
_STRANDING = 13  # and more if that leaves one character over, as 佛山 would in 金佛山
_SIDED_STREET = re.compile("..[东西南北][路街]")  # 科华北路 has no 华北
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
def _openings(kind: str) -> Mapping[str, int]:
    """The length of the lexicon's longest word that opens with each two characters."""
    return {word[:2]: len(word) for word in sorted(vocabulary(kind), key=len)}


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
            if word[0] not in group("lone_before") or word[-1] in group("ending"):
                starts[start + 1] += _STRANDING
            if word[-1] not in closers(kind) and run[end - 1 : end + 1] not in _openings(kind):
                ends[end - 1] += _STRANDING
        start = end
    if _SIDED_STREET.match(run):
        starts[1] += _STRANDING
    return starts, ends


def _is_ours_already(word: str, is_name: bool, kind: str) -> bool:
    """Our own two terms read better than the dictionary's one for both, unless that is an established name."""
    ours = vocabulary(kind)
    if word[:-1] in ours and word[-1] in group("joining"):
        return True
    return len(word) > 2 and not is_name and word[-2:] in ours and word[:-2] in ours


def _character_cost(run: str, position: int) -> int:
    """天河南路 is the south of 天河 and has no 河南: a side is a word, and a name seldom opens on a lone character."""
    if position == 0:
        return _UNKNOWN_CHARACTER + 1
    return _SIDE if _SIDE_OF_STREET.match(run, position) else _UNKNOWN_CHARACTER


def _words_at(run: str, start: int, kind: str) -> list[tuple[int, int, Source]]:
    """The end, cost and source of each word that starts here."""
    ours, theirs = vocabulary(kind), dictionary.words()
    found: list[tuple[int, int, Source]] = [(start + 1, _LEXICON, "lexicon")] if run[start] in ours else []
    longest = max(dictionary.LONGEST_WORD, _openings(kind).get(run[start : start + 2], 0))
    for end in range(start + 2, min(len(run), start + longest) + 1):
        word = run[start:end]
        if word in ours:
            found.append((end, _CITY if word in CITY_NAMES else _LEXICON, "lexicon"))
        elif word in theirs and (meaning := dictionary.meaning(word)) and (meaning.english or len(word) == 2):
            if not _is_ours_already(word, meaning.is_name, kind):
                found.append((end, _DICTIONARY, "dictionary"))
    return found


def cut(run: str, kind: str) -> list[Piece]:
    """The words of a run. A character that is in no word is a piece by itself."""
    if run in vocabulary(kind):
        return [Piece(run, "lexicon")]
    starts, ends = _boundary_costs(run, kind)
    best: list[tuple[int, int, Source]] = [(0, 0, "unknown")] * (len(run) + 1)  # of each suffix: cost, first word
    for start in reversed(range(len(run))):
        choice: tuple[int, int, Source] = (best[start + 1][0] + _character_cost(run, start), start + 1, "unknown")
        for end, cost, source in _words_at(run, start, kind):
            cost += starts[start] + ends[end] + best[end][0]
            if cost <= choice[0]:
                choice = cost, end, source
        best[start] = choice
    pieces, start = [], 0
    while start < len(run):
        _, end, source = best[start]
        pieces.append(Piece(run[start:end], source))
        start = end
    return pieces
