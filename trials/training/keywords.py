"""The everyday words in a place's name, by which one could search for it without knowing of it."""

from collections import Counter

import rjieba

from tripforge.sandbox import Sandbox

_SHORTEST_CHINESE, _SHORTEST_LATIN = 2, 3
_LEAST_NAMES = 2


def _words(name: str) -> dict[str, None]:
    words = filter(str.isalpha, rjieba.cut_for_search(name, False))  # dictionary words only
    return {word: None for word in words if len(word) >= (_SHORTEST_LATIN if word.isascii() else _SHORTEST_CHINESE)}


class Keywords:
    """A word is an everyday one if other places have it in their names too, as "Botanical" or "烧烤"."""

    def __init__(self, sandbox: Sandbox) -> None:
        names = (name for city in sandbox.cities.values() for name in city.positions)
        self._names_with = Counter(word for name in names for word in _words(name))

    def of(self, name: str) -> list[str]:
        return [word for word in _words(name) if self._names_with[word] >= _LEAST_NAMES and word != name]
