"""How far a name by rule can be trusted: each doubt about its reading takes a share off."""

from collections.abc import Iterator, Sequence
from math import prod

from translation.names.dictionary import PLAIN_NOUN, meaning
from translation.names.labels import FOREIGN
from translation.names.lexicon import CITY_NAMES
from translation.names.parsing import Reading
from translation.names.words import HEADS, Setting, Word

# The shares were fitted to 1,776 model-graded names, of which 80 were wrong.
DOUBTS = {
    "a word": 0.024,
    "an established name from the dictionary": 0.029,
    "a plain noun from the dictionary": 0.006,
    "another word from the dictionary": 0.062,
    "one character translated": 0.023,
    "one character translated after a long label": 0.11,
    "one character left as a label": 0.035,
    "a label after a street or hill": 0.005,
    "a label of three characters after a word": 0.018,
    "five characters of pinyin, which may be divided wrongly": 0.005,
    "a label that holds a city": 0.047,
    "a label of four characters": 0.024,
    "a longer label": 0.075,
    "a label amid the description": 0.081,
    "a label that is a word with a meaning": 0.005,
    "a label that spells a foreign sound": 0.031,
    "a cut inside one of the segmenter's words": 0.047,
    "a label of three characters": 0.026,
    "a name that is one ordinary word": 0.05,
    "a phrase that ends on a describing word": 0.031,
    "a shop that opens with a describing word": 0.005,
    "a sight that does not say what it is": 0.061,
    "a character left out": 0.007,
}
_IN_A_BRANCH = 0.5  # of each doubt, since a branch's locality is seldom more than a label
_LABEL_MAY_FOLLOW = frozenset(["city", "area", "division", "brand", "latin", "title", "landform"])
_SURE_CHARACTERS = frozenset("路街湖山寺市省站区岛桥菜馆园店")


def _label_doubts(word: Word, before: Word | None) -> Iterator[str]:
    label = word.chinese
    if before is not None and before.role == "label":
        yield "a label of four characters" if len(before.chinese + label) == 4 else "a longer label"
    elif before is not None and before.role not in _LABEL_MAY_FOLLOW and not before.english.endswith("Hotel"):
        yield "a label amid the description"
    elif before is not None and before.role == "landform":
        yield "a label after a street or hill"
    elif before is not None and before.role != "city" and len(label) == 3:
        yield "a label of three characters after a word"
    if len(label) == 3:
        yield "a label of three characters"
    if len(label) == 1:
        yield "one character left as a label"
    elif label[:2] in CITY_NAMES or label[1:] in CITY_NAMES:
        yield "a label that holds a city"
    elif len(FOREIGN.findall(label)) > 1:
        yield "a label that spells a foreign sound"
    elif (found := meaning(label)) and found.role != "area":
        yield "a label that is a word with a meaning"


def _word_doubts(word: Word, before: Word | None) -> Iterator[str]:
    yield "a word"
    if before is not None and word.source == before.source == "pinyin" and len(before.chinese + word.chinese) == 5:
        yield "five characters of pinyin, which may be divided wrongly"
    if word.role == "label":
        yield from _label_doubts(word, before)
    elif word.source == "dictionary" and word.role in ("area", "brand"):
        yield "an established name from the dictionary"
    elif word.source == "dictionary":
        yield "a plain noun from the dictionary" if word.cost <= PLAIN_NOUN else "another word from the dictionary"
    elif word.source == "character":
        if before is not None and before.role == "label" and len(before.chinese) > 2 and word.chinese not in "路街":
            yield "one character translated after a long label"
        elif word.chinese not in _SURE_CHARACTERS:
            yield "one character translated"


def _phrase_doubts(reading: Reading) -> Iterator[str]:
    words = reading.words
    for before, word in zip([None, *words], words, strict=False):
        yield from _word_doubts(word, before)
    yield from ["a cut inside one of the segmenter's words"] * round(reading.strain / 5)
    if len(words) > 1 and words[-1].role in ("word", "prefix"):
        yield "a phrase that ends on a describing word"


def doubts(main: Sequence[Reading], kept: Sequence[Word], setting: Setting) -> list[str]:
    """The doubts about a name without its branch. `kept` are the words that its English has."""
    found = [doubt for reading in main for doubt in _phrase_doubts(reading)]
    written = sum(len(word.chinese) for reading in main for word in reading.words)
    left_out = written - sum(len(word.chinese) for word in kept)
    if setting == "sight" and kept and kept[-1].role == "label" and not any(word.role in HEADS for word in kept):
        found.append("a sight that does not say what it is")
    if setting == "shop" and kept and kept[0].role in ("word", "food", "head", "prefix"):
        found.append("a shop that opens with a describing word")
    if len(kept) == 1 and kept[0].role in ("word", "head"):
        found.append("a name that is one ordinary word")
    return found + ["a character left out"] * left_out


def confidence(main: Sequence[Reading], branches: Sequence[Reading], kept: Sequence[Word], setting: Setting) -> int:
    """From 1 to 99, for the phrases of a name and of its brackets."""
    shares = [DOUBTS[doubt] for doubt in doubts(main, kept, setting)]
    shares += [_IN_A_BRANCH * DOUBTS[doubt] for reading in branches for doubt in _phrase_doubts(reading)]
    return max(1, min(99, round(100 * prod(1 - share for share in shares))))
