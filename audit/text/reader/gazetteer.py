"""The places that a text may name, by their full and their short names."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from functools import lru_cache

from audit.text.names import is_inside_word
from audit.text.reader.lexicon import phrases_in, wording
from audit.text.reader.tokens import Span, plain
from catalogs.short_names import short_names
from tripforge.cities import Lang
from tripforge.sandbox import City
from tripforge.sandbox.layout import PLACE_TABLES, PlaceKind

_BRANCH = re.compile(r"\s*\([^()]*\)$")
_PART_JOINT = re.compile(r"\s*[·—•]\s*|(?<![a-z])-|-(?![a-z])")
_PROVINCE_OR_CITY = ("省", "市")  # after a name of two characters
_WORD_START = re.compile(r"[a-z]+|[0-9]+|\S")
_KEY_LENGTH = 2


def short_forms(name: str, city: str, lang: Lang) -> Iterator[str]:
    """A name in lower case without its branch, its city or an ending such as "Scenic Area", and each of its parts."""
    stem, prefix = _BRANCH.sub("", plain(name)), city.lower()
    for form in dict.fromkeys([stem, _PART_JOINT.split(stem)[0].strip()]):
        for shorter in dict.fromkeys([form, form.removeprefix(prefix).removeprefix("市").strip()]):
            yield shorter
            if shorter[2:3] in _PROVINCE_OR_CITY:
                yield shorter[:2] + shorter[3:]
            if shorter.endswith(endings := _endings(lang)):
                yield shorter.removesuffix(next(filter(shorter.endswith, endings))).rstrip()


@lru_cache
def _endings(lang: Lang) -> tuple[str, ...]:
    """The longest first."""
    return tuple(sorted(phrases_in(wording(lang)["names"]["endings"].lower()), key=len, reverse=True))


def _nicknames(names: Container[str], lang: Lang) -> dict[str, tuple[str, ...]]:
    """The wording's everyday names for those of these places that have any."""
    meanings: dict[str, tuple[str, ...]] = {}
    for name, listed in wording(lang)["places"].items():
        if name in names:
            for form in map(plain, phrases_in(listed)):
                meanings[form] = (*meanings.get(form, ()), name)
    return meanings


class Gazetteer:
    """One city's places. A short form that several share is ambiguous, unless it is one's full or listed name."""

    def __init__(self, kinds: Mapping[str, PlaceKind], city: str, lang: Lang) -> None:
        self.kinds = kinds
        derived: dict[str, dict[str, None]] = defaultdict(dict)
        for name in kinds:
            for form in short_forms(name, city, lang):
                derived[form][name] = None
        derived.pop(city.lower(), None)  # what is left of 苏州博物馆
        self.meanings = {form: self._likeliest(tuple(names)) for form, names in derived.items()}
        self.meanings |= _nicknames(kinds, lang)
        for name, forms in short_names(lang).items():
            if name in kinds:
                self.meanings |= {plain(form).removeprefix("the "): (name,) for form in forms}
        self.meanings |= {plain(name): (name,) for name in kinds}
        self._lengths: dict[str, list[int]] = defaultdict(list)
        for key, length in sorted({(form[:_KEY_LENGTH], len(form)) for form in self.meanings}, reverse=True):
            if length >= _KEY_LENGTH:
                self._lengths[key].append(length)

    def starting_with(self, words: str) -> set[str]:
        """The places that have a name or a short form that starts so."""
        return {name for form, names in self.meanings.items() if form.startswith(words) for name in names}

    def _likeliest(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """西湖 is the lake, although a hotel's name shortens to it too."""
        if len(names) == 1:
            return names
        return tuple(name for name in names if self.kinds[name] == "attraction") or names

    def find(self, text: str) -> Iterator[tuple[Span, tuple[str, ...]]]:
        """Each longest name in a text, from left to right, with the places that it can mean."""
        text, resume = plain(text), 0
        for word in _WORD_START.finditer(text):
            start = word.start()
            lengths = self._lengths.get(text[start : start + _KEY_LENGTH])
            if not lengths or start < resume:
                continue
            for length in lengths:
                end = start + length
                names = self.meanings.get(text[start:end])
                if names and end <= len(text) and not is_inside_word(text, end):
                    yield (start, end), names
                    resume = end
                    break


@lru_cache(maxsize=32)
def gazetteer_of(city: City) -> Gazetteer:
    kinds: dict[str, PlaceKind] = {}
    for kind in PLACE_TABLES:
        kinds = dict.fromkeys(city.places(kind), kind) | kinds
    return Gazetteer(kinds, city.name, city.lang)
