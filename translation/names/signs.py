"""Editing a shop's sign into a name. A listing strings together a brand, what it sells, and slogans."""

from collections.abc import Sequence
from typing import NamedTuple

from translation.names.brands import generic_terms, is_latin_brand, is_said, letters
from translation.names.words import EDIBLE, HEADS, Word

_NAMING = frozenset(["label", "brand", "latin"])
_LODGINGS = ("Hotel", "Resort", "Hostel", "Inn", "Homestay", "Villa", "Manor", "Center", "Building", "Tower")


class Part(NamedTuple):
    """The words between two marks of punctuation, and the mark before them."""

    mark: str
    words: Sequence[Word]


def _says_what_it_is(words: Sequence[Word]) -> bool:
    return any(word.role in ("fare", "head") or (word.role == "food" and len(word.chinese) > 1) for word in words)


def _is_named(words: Sequence[Word]) -> bool:
    return any(word.role in _NAMING for word in words)


def _is_host(words: Sequence[Word]) -> bool:
    """Whether it is the hotel or building that a restaurant is in."""
    return any(word.english.endswith(_LODGINGS) for word in words)


def without_strays(words: Sequence[Word]) -> Sequence[Word]:
    """A character or two of pinyin amid the description is a word that we lack. It reads better left out."""
    kept = list(words[:2])
    for number, word in enumerate(words[2:], 2):
        before, following = words[number - 1], words[number + 1 : number + 2]
        is_amid = before.role in ("word", *EDIBLE) and any(
            other.role in ("word", "head", *EDIBLE) for other in following
        )
        is_stray = word.role == "label" and len(word.chinese) < 3 and is_amid and _is_named(words[: number - 1])
        if not is_stray or _is_host(words[number:]):
            kept.append(word)
    return kept


def _is_unsure(word: Word) -> bool:
    return word.role == "label" or (word.source == "dictionary" and word.role == "word")


def _without_slogan(words: Sequence[Word]) -> Sequence[Word]:
    """After a whole name, what cannot all be translated is a slogan, unless it names a room or a food."""
    if not any(map(_is_unsure, words)) or words[-1].role == "head":
        return words
    terms = generic_terms(words)
    return terms if any(word.role in EDIBLE for word in terms) else []


def _tail(name: Sequence[Word], words: Sequence[Word]) -> Sequence[Word]:
    """What a part adds to a name: neither a slogan, nor the Chinese of its Latin brand, nor a repetition."""
    if len(name) == 1 and is_latin_brand(name[0], "restaurant"):
        words = generic_terms(words) if any(map(_is_unsure, words)) else words
        if words and is_said(words[-1], name[0]):
            return []
    elif _is_named(name) and _says_what_it_is(name):
        words = _without_slogan(words)
    said = letters("".join(word.english for word in name))
    return [] if all(letters(word.english) in said for word in words) else words


def _is_replaced(name: Sequence[Word], latin: Word) -> bool:
    """Whether a part is only the Chinese of the Latin name after it."""
    return all(word.role == "label" or letters(word.english) in letters(latin.english) for word in name)


def edited(parts: Sequence[Part]) -> list[Part]:
    """A bare brand takes the description after it as its own: 裕面堂·苏式面馆 is one phrase."""
    result = list(parts[:1])
    for mark, words in parts[1:]:
        name = result[-1].words
        if mark != "·" or _is_host(name) or _is_host(words):
            result.append(Part(mark, words))
            continue
        own = [word for part in result if not _is_host(part.words) for word in part.words]
        tail = _tail(own, words)
        is_bare = _is_named(name) and name[-1].role not in HEADS | EDIBLE and not _says_what_it_is(name)
        if tail and is_latin_brand(tail[0], "restaurant") and _is_replaced(name, tail[0]):
            result[-1] = Part(result[-1].mark, tail)
        elif is_bare and not _is_named(tail):
            result[-1] = Part(result[-1].mark, [*name, *tail])
        elif tail:
            result.append(Part(mark, tail))
    return result
