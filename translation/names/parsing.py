"""Reading a run of Chinese as a name: the cheapest of all ways to divide it into words and labels.

A reading pays for each word, for each pair of roles that seldom follow each other, and for each cut that falls
inside one of the segmenter's words. So a brand stays whole, while the words that describe a place are found.
"""

import re
from collections.abc import Mapping
from functools import cache
from math import inf
from typing import NamedTuple

from translation.names.cedict import pages, words_opening
from translation.names.costs import STEALING, SWALLOWING, character_cost, pair_cost, step_costs, triple_cost, word_cost
from translation.names.dictionary import is_word, locality, meaning, segments
from translation.names.spelling import PLACE_ENDS, pinyin
from translation.names.vocabulary import vocabulary
from translation.names.words import Word, setting_of

_STREET = re.compile("(?<=..)[东西南北中]?[一二三四五]?[路街]")

# A reading of the rest of a run: its cost, its first word's role, where that word ends, the word, and what follows.
_Rest = tuple[float, str, int, Word | None, "_Rest | None"]


class Reading(NamedTuple):
    words: list[Word]
    strain: int  # what its cuts paid for falling inside the segmenter's words


class _Evidence(NamedTuple):
    """What the segmenter says of a run, by position."""

    cut_costs: list[int]  # of a cut before each character
    localities: dict[int, Word]
    pairs: set[int]  # where its words of two characters start
    tails: set[int]  # where its longer words have their last character


def _evidence(run: str) -> _Evidence:
    costs, start = [0] * (len(run) + 1), 0
    localities, pairs, tails = {}, set(), set()
    for word, tag in segments(run):
        if len(word) == 2:
            pairs.add(start)
            costs[start + 1] = 5
            if tag == "ns":
                localities[start] = locality(word)
        elif len(word) > 2:
            tails.add(start + len(word) - 1)
            costs[start + 1] = 4  # a long word parts easily, unless that strands its first character
        start += len(word)
    if "路" in run or "街" in run:
        for street in _STREET.finditer(run):  # 科华北路 holds no 华北
            costs[street.start()] = min(costs[street.start()], 1)
    return _Evidence(costs, localities, pairs, tails)


@cache
def _spellings(pair: str, kind: str) -> list[tuple[str, Word | None]]:
    """The words that open with two characters: ours, and the dictionary's others, which are yet to be looked up."""
    ours = [(word.chinese, word) for word in vocabulary(kind).get(pair, ())]
    taken = {chinese for chinese, word in ours if word.role != "title"}
    theirs = dict.fromkeys([pair, *words_opening(pair)])
    return [*ours, *((chinese, None) for chinese in theirs if chinese not in taken)]


def _words_at(run: str, kind: str, localities: Mapping[int, Word]) -> list[list[Word]]:
    """The words that start at each position."""
    ours, theirs = vocabulary(kind), pages()
    found = [list(ours.get(character, ())) for character in run]
    for start in range(len(run) - 1):
        pair = run[start : start + 2]
        if pair in theirs or pair in ours:
            for chinese, word in _spellings(pair, kind):
                if run.startswith(chinese, start) and (word := word or meaning(chinese)):
                    found[start].append(word)
    for start, place in localities.items():
        found[start].append(place)
    return found


def _is_term(word: Word, start: int, closes: bool) -> bool:
    """Whether a label that starts there should not hold the word, or close on it. An opening brand may hold most."""
    if len(word.chinese) != 2 or word.source != "lexicon":
        return False
    is_people = word.english.endswith(("an", "ese")) and word.english != pinyin(word.chinese)
    is_nation = word.role == "area" and (is_people or word.chinese[1] == "国")
    if word.role == "city" or is_nation:
        return True
    if start == 0:
        return closes and word.cost < 7 and word.role in ("food", "fare", "word", "title")
    return word.role != "landform" and word.cost < 8


def _is_swallowing(words: list[list[Word]], start: int) -> bool:
    """Whether a label of three characters would hide one of our terms."""
    for closes in (False, True):
        for word in words[start + closes]:
            if _is_term(word, start, closes):
                return True
    return False


def _is_loose(run: str, start: int, pairs: set[int], words: list[list[Word]]) -> bool:
    """Whether the third character of a label may well belong to what follows. A street's or bridge's does not."""
    third = start + 2
    if run[third] in PLACE_ENDS or run[third + 1 : third + 2] in ("路", "街", "桥") or start + 1 in pairs:
        return False
    return start in pairs or "prefix" in [word.role for word in words[third]]


def _cheapest(rests: list[_Rest], steps: Mapping[str, int]) -> tuple[float, _Rest]:
    """Which reading goes best after a word whose step costs are given."""
    best, least = rests[0], inf
    for rest in rests:
        if (cost := rest[0] + steps[rest[1]]) < least:
            least, best = cost, rest
    return least, best


def _unwound(run: str, rest: _Rest, cut_costs: list[int]) -> Reading:
    words, start, strain = [], 0, 0
    _, _, end, word, following = rest
    while following is not None:
        words.append(word or Word(run[start:end], "", "label", "pinyin"))
        strain += cut_costs[start]
        start = end
        _, _, end, word, following = following
    return Reading(words, strain)


def read(run: str, kind: str, before: str = "start") -> Reading:
    """The words of a run of Chinese. Its labels are not yet spelled. `before` is the role of what precedes it."""
    setting = setting_of(kind)
    steps = step_costs(setting)
    cut_costs, localities, pairs, tails = _evidence(run)
    words = _words_at(run, kind, localities)
    length = len(run)
    rests: list[list[_Rest]] = [[(0, "end", length, None, None)]] * (length + 1)  # from each position on
    label_steps = steps["label"]
    after_label = [_cheapest(rests[length], label_steps)] * (length + 1)
    for start in reversed(range(length)):
        cut, pair = cut_costs[start], run[start : start + 2]
        is_stealing = start in tails or (start > 0 and pair[0] in PLACE_ENDS and not is_word(pair))
        opening = cut + STEALING if is_stealing else cut
        cost, following = after_label[start + 1]
        label: _Rest = cost + cut + character_cost(pair[0]), "label", start + 1, None, following
        if start + 2 <= length:
            cost, following = after_label[start + 2]
            if (cost := cost + opening + pair_cost(pair, start in pairs)) < label[0]:
                label = cost, "label", start + 2, None, following
        here = [label]
        if start + 3 <= length:
            role = "loose" if _is_loose(run, start, pairs, words) else "long"
            cost, following = _cheapest(rests[start + 3], steps[role])
            cost += opening + triple_cost(run[start : start + 3]) + (SWALLOWING if _is_swallowing(words, start) else 0)
            here.append((cost, role, start + 3, None, following))
        for word in words[start]:
            end = start + len(word.chinese)
            cost, following = _cheapest(rests[end], steps[word.role])
            cost += cut + word_cost(word, setting, is_first=not start)
            here.append((cost, word.role, end, word, following))
        rests[start], after_label[start] = here, _cheapest(here, label_steps)
    return _unwound(run, _cheapest(rests[0], steps[before])[1], cut_costs)
