"""The name rules: 望山公园 is Wangshan Park, and 聚福火锅(人民路店) is Jufu Hot Pot (Renmin Road Branch)."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from translation.names.brands import without_chinese_brand
from translation.names.cedict import simplified
from translation.names.confidence import confidence
from translation.names.dishes import dish_words
from translation.names.grammar import agreed, in_english_order
from translation.names.labels import made_specific, spelled
from translation.names.parsing import Reading, read
from translation.names.preparing import is_branch, prepared
from translation.names.signs import Part, edited, without_strays
from translation.names.spelling import has_chinese, normalise, single_spaced
from translation.names.words import Word, setting_of
from tripforge.cities import HAN

_BRACKETS = re.compile(r"\(([^()]*)\)")
_MARKS = re.compile(r"\s*([(),;|]|(?<![A-Za-z])·|·(?![A-Za-z])|[:!?](?![A-Za-z\d])|(?<=\s)-(?=\s))\s*")
_RUNS = re.compile(f"([{HAN}]+)")
_LOOSE = re.compile(r"(?<=\() | (?=[),:;!?.])|^[·,:; -]+|[·,:; -]+$|· (?=\()| ?\( ?\)")
_BRANCH = Word("店", "Branch", "head", "lexicon")
_DISH_CONFIDENCE = 70  # not measured; no query or plan holds a dish


class Rendering(NamedTuple):
    english: str
    romanised: bool  # the name proper, its branch aside, came out as pinyin alone
    confidence: int = 99


@lru_cache(maxsize=2**12)  # chains and their branches come again and again
def _phrase(text: str, kind: str) -> Reading:
    """The words of one part of a name, between punctuation."""
    has_branch = kind == "branch" and is_branch(text)
    words: list[Word] = []
    strain = 0
    for number, run in enumerate(_RUNS.split(text[:-1] if has_branch else text)):
        if number % 2:
            reading = read(simplified(run), kind, "latin" if words else "start")
            words += spelled(reading.words)
            strain += reading.strain
        elif run.strip():
            words.append(Word("", run.strip(), "latin", "latin"))
    return Reading([*words, _BRANCH] if has_branch else words, strain)


def _parts(text: str, kind: str, readings: list[Reading]) -> list[Part]:
    """The parts of a text, whose readings are noted too."""
    pieces = ["", *_MARKS.split(text)]
    parts = []
    for mark, piece in zip(pieces[::2], pieces[1::2], strict=True):
        readings.append(_phrase(piece, kind))
        parts.append(Part(mark, readings[-1].words))
    return parts


def _shortened(parts: list[Part], kind: str) -> list[Part]:
    parts = [Part(mark, without_chinese_brand(words, kind)) for mark, words in parts]
    if setting_of(kind) == "shop":
        return edited([Part(mark, without_strays(words)) for mark, words in parts])
    return [Part(mark, made_specific(words)) for mark, words in parts] if kind in ("attraction", "poi") else parts


def _written(parts: Iterable[Part], divides: bool) -> str:
    texts = []
    for mark, words in parts:
        texts += [mark, *(word.english for word in agreed(in_english_order(words), divides))]
    return " ".join(texts)


def _tidied(text: str) -> str:
    text = " ".join(text.split())
    return text if text.replace(" ", "").isalpha() else _LOOSE.sub("", text)


def _rendered(text: str, kind: str, literal: bool) -> Rendering:
    texts: list[str] = []
    main: list[Reading] = []
    branches: list[Reading] = []
    kept: list[Word] = []
    for number, piece in enumerate(_BRACKETS.split(text)):
        if number % 2:
            texts.append(f"({_written(_parts(piece, 'branch', branches), divides=False).strip()})")
        elif piece:
            parts = _parts(piece, kind, main)
            parts = parts if literal else _shortened(parts, kind)
            kept += [word for part in parts for word in part.words]
            texts.append(_written(parts, divides=setting_of(kind) != "stop"))
    romanised = {word.source for word in kept} == {"pinyin"}
    if romanised and kind == "restaurant" and len(kept) > 1:  # a phrase in pinyin would not be known for a name
        texts[0] += " Restaurant"
    return Rendering(_tidied(" ".join(texts)), romanised, confidence(main, branches, kept, setting_of(kind)))


def _dish(text: str) -> str:
    """A dish is translated word by word."""
    texts = _RUNS.split(text)
    for number in range(1, len(texts), 2):
        words = agreed(dish_words(simplified(texts[number])))
        texts[number] = " ".join(word.english for word in words)
    return _tidied(" ".join(texts))


@lru_cache(maxsize=2**12)
def english_by_rule(name: str, kind: str, *, literal: bool = False) -> Rendering:
    """A name in English. `kind` is a glossary kind; `literal` keeps what is usually left out, as redundant."""
    text = normalise(name)
    if not has_chinese(text):
        return Rendering(text if has_chinese(name) else single_spaced(name), False)
    if kind == "dish":
        return Rendering(_dish(text), False, _DISH_CONFIDENCE)
    return _rendered(prepared(text, kind, literal), kind, literal)


def tidy_name(english: str) -> str:
    """Someone's English name, without stray spaces and without Chinese that was left in it or pasted into it."""
    if not has_chinese(english):
        return single_spaced(english)
    mended = re.sub(f"(?<=[a-z])[{HAN}]+(?=[a-z])", "", english)
    return english_by_rule(re.sub(r"(?<=\S)（", " (", mended), "poi", literal=True).english
