"""The words of a dish, which is translated word by word."""

from collections.abc import Iterator

from msgspec.structs import replace

from translation.names.cedict import pages, words_opening
from translation.names.dictionary import meaning
from translation.names.spelling import pinyin
from translation.names.vocabulary import vocabulary
from translation.names.words import Word

_OURS, _DICTIONARY, _UNKNOWN = 10, 15, 12  # the cheapest way to divide a dish wins


def _words_at(run: str, start: int) -> Iterator[tuple[int, Word]]:
    """The words that start at a position, each with its cost."""
    ours, character, pair = vocabulary("dish"), run[start], run[start : start + 2]
    yield (_OURS, ours[character][-1]) if character in ours else (_UNKNOWN, Word(character, "", "label", "pinyin"))
    if len(pair) < 2:
        return
    for word in ours.get(pair, ()):
        if run.startswith(word.chinese, start):
            yield _OURS, word
    if pair in pages():
        for chinese in words_opening(pair):
            if run.startswith(chinese, start) and (found := meaning(chinese)):
                yield _DICTIONARY, found


def dish_words(run: str) -> list[Word]:
    best: list[tuple[int, list[Word]]] = [(0, [])] * (len(run) + 1)  # from each position on
    for start in reversed(range(len(run))):
        options = [(cost + best[start + len(word.chinese)][0], word) for cost, word in _words_at(run, start)]
        cost, word = min(options, key=lambda option: option[0])
        rest = best[start + len(word.chinese)][1]
        if word.role == "label" and rest and rest[0].role == "label":
            word, rest = Word(word.chinese + rest[0].chinese, "", "label", "pinyin"), rest[1:]
        best[start] = cost, [word, *rest]
    return [replace(word, english=pinyin(word.chinese)) if word.role == "label" else word for word in best[0][1]]
