"""The general vocabulary of the name rules (`lexicon.csv`), and cutting Chinese into its words."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from tripforge.cities import BENCHMARK_CITIES
from tripforge.tables import iter_table

# A cut costs 10 a word. Among equal cuts, a city's name is the likelier word, and fewer unknown stretches win.
_WORD_COST, _CITY_COST, _UNKNOWN_COST = 10, 8, 11
_CITY_NAMES = {city.zh: city.en for city in BENCHMARK_CITIES}


@cache
def _groups() -> Mapping[str, Mapping[str, str]]:
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for row in iter_table(Path(__file__).with_name("lexicon.csv"), ("group", "zh", "en")):
        groups[row.cells["group"]][row.cells["zh"]] = row.cells["en"]
    return groups


@cache
def group(name: str) -> Mapping[str, str]:
    """One group of the lexicon, Chinese to English; empty if there is none of that name."""
    return _groups().get(name, {})


class Vocabulary:
    """The cities and those words of some groups that have `shortest` characters or more. A later group wins."""

    def __init__(self, *groups: str, shortest: int) -> None:
        self.words = _CITY_NAMES | {zh: en for name in groups for zh, en in group(name).items() if len(zh) >= shortest}
        # The lengths of the words with each ending, which is two characters unless some word has only one.
        self._ending = min(shortest, 2)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for word in self.words:
            self._lengths[word[-self._ending :]].add(len(word))

    def cut(self, run: str) -> list[tuple[str, bool]]:
        """The cheapest cut of Chinese characters into `(text, is a known word)`; unknown neighbours stay together."""
        costs, steps = [0], [0]  # for each prefix: its cost, and the length of its last word or 0
        lengths, ending, cost, step = self._lengths, self._ending, 1, 0
        for end in range(1, len(run) + 1):
            cost, step = cost + _UNKNOWN_COST + (step > 0), 0  # opening an unknown stretch costs 1 more
            for length in lengths.get(run[end - ending : end], ()):
                if length <= end and (word := run[end - length : end]) in self.words:
                    through = costs[end - length] + (_CITY_COST if word in _CITY_NAMES else _WORD_COST)
                    # On a tie the longer word wins, unless it ends in a street's side: 中山东路 has no 山东.
                    if through < cost or (through == cost and length > step and not run.startswith("路", end)):
                        cost, step = through, length
            costs.append(cost)
            steps.append(step)
        pieces = []
        end = len(run)
        while end:
            start = end - steps[end]
            if not steps[end]:
                while start and not steps[start]:
                    start -= 1
            pieces.append((run[start:end], bool(steps[end])))
            end = start
        return pieces[::-1]


@cache
def vocabulary(*groups: str, shortest: int = 1) -> Vocabulary:
    return Vocabulary(*groups, shortest=shortest)
