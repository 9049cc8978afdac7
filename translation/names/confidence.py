"""How far a name by rule can be trusted: each doubt about its reading takes a share off."""

from collections.abc import Iterator, Sequence
from itertools import chain

from translation.names.dictionary import PLAIN_NOUN, is_word, meaning
from translation.names.parsing import Reading
from translation.names.spelling import PLACE_ENDS
from translation.names.words import HEADS, Setting, Word

# The shares were fitted to 8,479 model-graded names, of which 310 were wrong.
DOUBTS = {
    "a word": 0.004,
    "a cut inside one of the segmenter's words": 0.066,
    "a label that makes a word with its neighbour's character": 0.032,
    "a label": 0.033,
    "a label of one character": 0.046,
    "a label after another": 0.024,
    "five characters of pinyin, which may be divided wrongly": 0.049,
    "a label amid the description": 0.074,
    "a label after a place": 0.026,
    "a label that opens as a place ends": 0.189,
    "a label with a word of grammar": 0.035,
    "a label with a character of two readings": 0.044,
    "a long label that does not end as a place does": 0.068,
    "a long label with such an end, before a label or one character": 0.04,
    "a long label there that opens with a word": 0.045,
    "one character translated after a long label": 0.12,
    "one character that qualifies a word, or ends it": 0.058,
    "a sort of place that has several senses": 0.07,
    "a number in figures": 0.066,
    "a brand of two characters": 0.019,
    "a label that is a word with a meaning": 0.021,
    "a title": 0.075,
    "an area of two characters": 0.031,
    "an established name from the dictionary": 0.032,
    "a plain noun from the dictionary": 0.026,
    "another word from the dictionary": 0.045,
    "a phrase that ends on a describing word": 0.057,
    "a name that opens with a translated word": 0.061,
    "a sight": 0.031,
    "a sight that does not say what it is": 0.049,
}
_IN_A_BRANCH = 0.6  # of each doubt, since a branch's locality is seldom more than a label
_PLACES = frozenset(["area", "landform", "ending"])
_LABEL_MAY_FOLLOW = frozenset(["city", "area", "division", "brand", "latin", "title", "landform", "label"])
_GRAMMAR = frozenset("的与和是在有不为于吃了你我之那去得由无")
_TWO_READINGS = frozenset("长重行藏乐朝都传曾调")
_SEVERAL_SENSES = frozenset([*"湾关堂观宫坝寨厅谷汇院", "饭店", "大饭店", "大酒店"])
_NO_WORD = Word("", "", "latin", "latin")  # before a phrase and after it


def _long_label_doubts(label: str, following: Word) -> Iterator[str]:
    if len(following.chinese) == 1 and following.source == "character" and following.chinese not in "路街":
        yield "one character translated after a long label"
    if label[-1] in PLACE_ENDS or is_word(label):
        return
    yield "a long label that does not end as a place does"
    if following.role == "label" or len(following.chinese) == 1:
        yield "a long label with such an end, before a label or one character"
        if is_word(label[:2]):
            yield "a long label there that opens with a word"


def _label_doubts(before: Word, label: str, following: Word) -> Iterator[str]:
    yield "a label"
    if len(label) == 1:
        yield "a label of one character"
    elif len(label) > 2:
        yield from _long_label_doubts(label, following)
    elif (found := meaning(label)) and found.role != "area":
        yield "a label that is a word with a meaning"
    if before.role == "label":
        yield "a label after another"
    if before.role in _PLACES:
        yield "a label after a place"
    if before.role not in _LABEL_MAY_FOLLOW and not before.english.endswith("Hotel"):
        yield "a label amid the description"
    if before.chinese and label[0] in PLACE_ENDS and not is_word(label[:2]):
        yield "a label that opens as a place ends"
    if not _GRAMMAR.isdisjoint(label):
        yield "a label with a word of grammar"
    if not _TWO_READINGS.isdisjoint(label):
        yield "a label with a character of two readings"


def _translation_doubts(word: Word) -> Iterator[str]:
    if word.chinese in _SEVERAL_SENSES:
        yield "a sort of place that has several senses"
    if word.source == "character" and word.role in ("prefix", "suffix"):
        yield "one character that qualifies a word, or ends it"
    elif word.role == "latin" and word.english[0].isdigit():
        yield "a number in figures"
    elif word.role == "brand" and len(word.chinese) == 2:
        yield "a brand of two characters"
    elif word.role == "title":
        yield "a title"
    elif word.role == "area" and len(word.chinese) == 2:
        yield "an area of two characters"
    elif word.source == "dictionary" and word.role in ("area", "brand"):
        yield "an established name from the dictionary"
    elif word.source == "dictionary":
        yield "a plain noun from the dictionary" if word.cost <= PLAIN_NOUN else "another word from the dictionary"


def _cut_doubts(before: Word, word: Word) -> Iterator[str]:
    if "label" in (before.role, word.role) and is_word(before.chinese[-1] + word.chinese[0]):
        yield "a label that makes a word with its neighbour's character"
    if word.source == before.source == "pinyin" and len(before.chinese + word.chinese) == 5:
        yield "five characters of pinyin, which may be divided wrongly"


def phrase_doubts(reading: Reading) -> list[str]:
    words = reading.words
    found = ["a word"] * len(words) + ["a cut inside one of the segmenter's words"] * round(reading.strain / 5)
    for before, word, following in zip([_NO_WORD, *words], words, [*words[1:], _NO_WORD], strict=False):
        if word.role == "label":
            found += _label_doubts(before, word.chinese, following)
        else:
            found += _translation_doubts(word)
        if before.chinese and word.chinese and "pinyin" in (before.source, word.source):
            found += _cut_doubts(before, word)
    if len(words) > 1 and words[-1].role in ("word", "prefix"):
        found.append("a phrase that ends on a describing word")
    return found


def name_doubts(kept: Sequence[Word], setting: Setting) -> Iterator[str]:
    """The doubts about a name as a whole. `kept` are the words that its English has, without its branch."""
    if not kept:
        return
    if kept[0].role == "word" or (setting == "shop" and kept[0].role in ("food", "head", "prefix")):
        yield "a name that opens with a translated word"
    if setting == "sight":
        yield "a sight"
        if kept[-1].role == "label" and not any(word.role in HEADS for word in kept):
            yield "a sight that does not say what it is"


def confidence(main: Sequence[Reading], branches: Sequence[Reading], kept: Sequence[Word], setting: Setting) -> int:
    """From 1 to 99, for the phrases of a name and of its brackets."""
    trust = 1.0
    for doubt in chain(name_doubts(kept, setting), *map(phrase_doubts, main)):
        trust *= 1 - DOUBTS[doubt]
    for doubt in chain(*map(phrase_doubts, branches)):
        trust *= 1 - _IN_A_BRANCH * DOUBTS[doubt]
    return max(1, min(99, round(100 * trust)))
