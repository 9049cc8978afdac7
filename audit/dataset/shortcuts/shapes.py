"""A text's shape: its words, with a mark in place of each city, name, figure and word of the conventions."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from audit.text import tokenize
from catalogs.constraints.params import PlaceRef
from catalogs.conventions import Convention
from catalogs.short_names import short_names
from tripforge.clock import to_clock
from tripforge.sandbox import City, Sandbox
from tripforge.sandbox.layout import PLACE_TABLES
from tripforge.trip import Trip

_CITY, NAME, _TIME, _COUNT, _AMOUNT = "ⓒ", "ⓝ", "ⓣ", "ⓧ", "ⓨ"
_NAMES = NAME + "+"
_WORDS_FOR = {"attraction": "ⓐ", "restaurant": "ⓡ", "accommodation": "ⓗ"}
_SLOT_MARK = re.compile(f"[{NAME}{_TIME}{_COUNT}{_AMOUNT}{''.join(_WORDS_FOR.values())}]")

_NUMERAL = "[0-9一二两三四五六七八九十]"
_QUOTED = r'“[^”\n]+”|"[^"\n]+"'
_TIMES = rf"(?:早上|[上下]午|晚上){_NUMERAL}+点半?|[0-9]+点半?|[0-9]+(?::[0-9]{{2}})? ?[ap]m\b|[0-9]+:[0-9]{{2}}"
# 一 and "one" are mostly articles, as in 一家酒店, so they count only before a unit.
_NUMBERS = (
    r"(?:[0-9]+(?:\.[0-9]+|(?:,[0-9]{3})+)?|[二两三四五六七八九十]|一(?=[百千万天]|公里|个?小时|km))"
    rf"(?:[百千万](?:(?!一[晚间个]){_NUMERAL})?|k\b)?"
    r"|\b(?:two|three|four|five|six|seven|eight|nine|ten|one(?= (?:k|hour))"
    r"|(?:first|second|third|fourth|fifth|sixth|seventh)(?= day))\b"
)
_LARGE = re.compile("[0-9]{3}|[2-9][0-9]|[百千万k]")  # from 20 up
_BETWEEN_NAMES = re.compile(r"[、，和或跟]|以及|还有|,? (?:and|or|plus) |, ")
_SENTENCE_END = re.compile(r"[。！？\n]|[.!?](?:\s|$)")
_CLAUSE_END = re.compile(r"[，；,;]|(?<![ -~]) (?![ -~])")


class Slot(NamedTuple):
    """What a mark stands for."""

    mark: str
    words: tuple[str, ...]  # the names of a list, a convention's key, or a figure as it is written


class Piece(NamedTuple):
    """A text, or a part of one."""

    shape: str
    slots: tuple[Slot, ...]

    def split(self, boundary: re.Pattern[str]) -> Iterator["Piece"]:
        start = 0
        for shape in boundary.split(self.shape):
            end = start + len(_SLOT_MARK.findall(shape))
            if shape := shape.strip():
                yield Piece(shape, self.slots[start:end])
            start = end

    def sentences(self) -> Iterator["Piece"]:
        return self.split(_SENTENCE_END)

    def clauses(self) -> Iterator["Piece"]:
        return self.split(_CLAUSE_END)


class _Vocabulary(NamedTuple):
    pattern: re.Pattern[str]
    slots: Mapping[str, Slot]  # by spelling


class Masker:
    """Knows only what is public: the sandbox, and the conventions and short names that a release's card prints."""

    def __init__(self, sandbox: Sandbox, conventions: Mapping[str, Convention]) -> None:
        self._sandbox, self._conventions = sandbox, conventions
        self._vocabularies: dict[str, _Vocabulary] = {}

    def masked(self, text: str, trip: Trip) -> Piece:
        """A list of names becomes one mark."""
        if trip.target_city not in self._vocabularies:
            self._vocabularies[trip.target_city] = self._vocabulary(self._sandbox.city(trip.target_city))
        pattern, spelt = self._vocabularies[trip.target_city]
        text = _SLOT_MARK.sub("", text)
        parts: list[str] = []
        slots: list[Slot] = []
        position = 0
        for found in pattern.finditer(text):
            before, position = text[position : found.start()], found.end()
            slot = spelt[found[0]] if found.lastgroup == "spelt" else _written_slot(found)
            follows_name = bool(parts) and parts[-1] in (NAME, _NAMES)
            if slot.mark == NAME and follows_name and _BETWEEN_NAMES.fullmatch(before):
                parts[-1], slots[-1] = _NAMES, Slot(NAME, slots[-1].words + slot.words)
                continue
            parts += [before, slot.mark]
            if slot.mark != _CITY:
                slots.append(slot)
        return Piece(("".join(parts) + text[position:]).lower(), tuple(slots))

    def values(self, slot: Slot, trip: Trip) -> tuple[object, ...]:
        """Each way in which a program may hold what the slot says. Slots of one mark give them in the same order."""
        first = slot.words[0]
        if slot.mark == NAME:
            return frozenset(slot.words), first, *(PlaceRef(kind, first) for kind in PLACE_TABLES)
        if slot.mark == _TIME:
            return (to_clock(int(_figure(first))),)
        if slot.mark in (_COUNT, _AMOUNT):
            number = _figure(first)
            return number, number * trip.people, number * 60  # as it is, for each person, and in hours
        labels, city, lang = self._conventions[first].labels, trip.target_city, self._sandbox.lang
        return frozenset(labels("wanted", city, lang)), frozenset(labels("refused", city, lang))

    def _vocabulary(self, city: City) -> _Vocabulary:
        slots = {
            words: Slot(_WORDS_FOR[convention.kind], (key,))
            for key, convention in self._conventions.items()
            for words in convention.words(city.lang)
        }
        for name in filter(None, city.attractions):
            slots |= dict.fromkeys((name, *short_names(city.lang).get(name, ())), Slot(NAME, (name,)))
        slots |= {name: Slot(_CITY, (name,)) for name in self._sandbox.cities}
        slots = {words[0].upper() + words[1:]: slot for words, slot in slots.items()} | slots
        initials = re.escape("".join({words[0] for words in slots}))
        spelt = "|".join(map(re.escape, sorted(slots, key=len, reverse=True)))
        spelt = rf"(?=[{initials}])(?<![A-Za-z])(?:{spelt})(?![a-z])"
        pattern = f"(?P<quoted>{_QUOTED})|(?P<spelt>{spelt})|(?P<time>{_TIMES})|(?P<number>{_NUMBERS})"
        return _Vocabulary(re.compile(pattern), slots)


def _written_slot(found: re.Match[str]) -> Slot:
    if found.lastgroup == "quoted":
        return Slot(NAME, (found[0][1:-1],))
    if found.lastgroup == "time":
        return Slot(_TIME, (found[0],))
    return Slot(_AMOUNT if _LARGE.search(found[0]) else _COUNT, (found[0],))


@lru_cache(maxsize=4096)
def _figure(written: str) -> float:
    """A number, or a time in minutes; 0 for what is neither."""
    value = next((token.value for token in tokenize(written) if isinstance(token.value, float)), 0.0)
    return int(value) if value.is_integer() else value
