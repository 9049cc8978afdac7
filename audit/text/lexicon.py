"""The phrases of `lexicon.toml`, the cities and the official labels, as a tree to look words up in."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

from catalogs.labels import english_labels, legacy_labels
from tripforge.cities import CITIES, find_city
from tripforge.reading import read_text
from tripforge.sandbox.layout import PLACE_TABLES

Value = str | float | None

# A time, a number, an English word or any other one character. A hyphen inside a word only separates.
ATOM = re.compile(
    r"\d{1,2}:\d\d(?!\d)|\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)?|[a-zà-ÿ]+|(?<![a-z\d])-|-(?![a-z])|[^\s-]|\n"
)


@dataclass(slots=True)
class Entry:
    """A node of the tree: what the phrase so far means, if anything, and the words that may follow it."""

    tags: frozenset[str] = frozenset()
    value: Value = None
    unit: str | None = None
    following: dict[str, "Entry"] = field(default_factory=dict)

    def add(self, phrase: str, tag: str, value: Value = None) -> "Entry":
        entry = self
        for word in ATOM.findall(phrase.lower()):
            entry = entry.following.get(word) or entry.following.setdefault(word, Entry())
        entry.tags |= {tag}
        if entry.value is None:
            entry.value = value
        return entry

    def value_of(self, phrase: str) -> Value:
        entry = self
        for word in ATOM.findall(phrase.lower()):
            entry = entry.following.get(word) or Entry()
        return entry.value


def _phrases(listed: str) -> Iterator[str]:
    for pattern in listed.split(","):
        parts = [part.split("|") for part in re.split(r"[()]", pattern.strip())]
        yield from map("".join, product(*parts))


def _forms(label: str) -> set[str]:
    """A label in the singular and the plural."""
    if not label.isascii():
        return {label}
    return {label, label.removesuffix("s"), label + "s", label + "es", re.sub("y$", "ies", label)}


def _paraphrases(label: str) -> Iterator[str]:
    if "/" in label:
        left, right = label.split("/", 1)
        for joint in (" or ", " and ") if label.isascii() else ("或", "和"):
            yield from map(joint.join, product(_forms(left), _forms(right)))
    elif label.endswith(" cuisine"):
        style = label.removesuffix(" cuisine")
        yield from (f"{style} {noun}" for noun in ("food", "dishes", "restaurant", "restaurants"))
        yield from [] if find_city(style) else [style]


@cache
def _canonical() -> dict[str, str]:
    """Each official spelling in lower case, with the key of the label that it stands for."""
    keys = {old.lower(): new.lower() for kind in PLACE_TABLES for old, new in legacy_labels(kind).items()}
    labels = (label.lower() for kind in PLACE_TABLES for pair in english_labels(kind).items() for label in pair)
    return keys | {label: label for label in labels}


@lru_cache(maxsize=1024)
def label_key(label: str) -> str | None:
    """What all spellings of an official label share; None for any other label."""
    return _canonical().get(label.lower())


@cache
def lexicon() -> Entry:
    tables = tomllib.loads(read_text(Path(__file__).with_name("lexicon.toml")))
    root = Entry()
    for phrase, (amount, unit) in tables.pop("amounts").items():
        root.add(phrase, "number", float(amount)).unit = unit or None
    for table, tag in (("numerals", "numeral"), ("ordinals", "ordinal")):
        for number, listed in tables.pop(table).items():
            for phrase in _phrases(listed):
                root.add(phrase, tag, float(number))
    for key, listed in tables.items():
        tag, _, value = key.partition(":")
        for phrase in _phrases(listed):
            root.add(phrase, tag, float(value) if value.lstrip("-").isdigit() else value or None)
    for city in CITIES:
        for name in (city.zh, city.en):
            root.add(name, "city", city.slug)
    for spelling, key in _canonical().items():
        for form in map("/".join, product(*map(_forms, spelling.split("/")))):
            root.add(form, "label", key)
        for form in _paraphrases(spelling):
            root.add(form, "label", key)
    return root
