"""One language's wording, the official labels and the catalog's conventions, as a tree to look words up in."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import Any

from msgspec import Struct

from audit.text.labels import label_kinds
from catalogs.conventions import Convention
from catalogs.labels import legacy_labels
from tripforge.cities import BENCHMARK_CITIES, Lang
from tripforge.sandbox.layout import PLACE_TABLES

Value = str | float | None

# A time, a number, an English word or any other one character. A hyphen inside a word only separates.
ATOM = re.compile(
    r"\d{1,2}:\d\d(?!\d)|\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)?|[a-zà-ÿ]+(?:'t)?|(?<![a-z\d])-|-(?![a-z])|[^\s-]|\n"
)
_DETERMINER = re.compile(r"^(?:a few|an?|some|the) ")
_CUISINE_NOUNS = ("food", "dishes", "restaurant", "restaurants", "cooking", "style", "meal", "place", "places")


class Phrase(Struct, eq=False, gc=False):
    """A node of the tree: what the words so far mean, if anything, and the words that may follow them."""

    tags: frozenset[str] = frozenset()
    value: Value = None
    unit: str | None = None
    convention: str | None = None
    following: dict[str, "Phrase"] = {}

    def add(self, words: str, tag: str, value: Value = None) -> "Phrase":
        phrase = self
        for word in ATOM.findall(words.lower()):
            phrase = phrase.following.get(word) or phrase.following.setdefault(word, Phrase())
        phrase.tags |= {tag}
        if tag == "unit":
            phrase.unit = str(value)
        elif phrase.value is None:
            phrase.value = value
        return phrase


@cache
def wording(lang: Lang) -> Mapping[str, Any]:
    return tomllib.loads((Path(__file__).parents[1] / "wording" / f"{lang}.toml").read_text(encoding="utf-8"))


def phrases_in(listed: str) -> Iterator[str]:
    """The phrases of a wording file's entry, with each `(a|b)` spelt out."""
    for pattern in filter(str.strip, re.split(r",(?![^(]*\))", listed)):
        parts = [part.split("|") for part in re.split(r"[()]", pattern.strip())]
        yield from map("".join, product(*parts))


def _numbers(label: str) -> set[str]:
    """A label in the singular and the plural."""
    if not label.isascii():
        return {label}
    return {label, label.removesuffix("s"), label + "s", label + "es", re.sub("y$", "ies", label)}


def _spellings(label: str) -> Iterator[str]:
    """The forms that a label takes in running text."""
    halves = [_numbers(half) for half in label.split("/")]
    if len(halves) == 1:
        yield from halves[0]
    else:
        joints = ("/", " or ", " and ", " / ") if label.isascii() else ("/", "或", "和")
        for joint in joints:
            yield from map(joint.join, product(*halves))
    if label.lower().endswith(" cuisine"):
        style = label[: -len(" cuisine")]
        yield from (f"{style} {noun}" for noun in _CUISINE_NOUNS)
        if not BENCHMARK_CITIES.find(style):
            yield style


def _add_labels(root: Phrase, lang: Lang) -> None:
    """A phrase keeps its first meaning, so official spellings come before everyday words and halves of "A/B"."""
    official = {label: label for label in label_kinds(lang)}
    if lang == "en":
        for kind in PLACE_TABLES:
            official |= legacy_labels(kind)
    for spelling, label in official.items():
        root.add(spelling, "label", label)
    for spelling, label in official.items():
        for form in _spellings(spelling):
            root.add(form, "label", label)
    for label, listed in wording(lang)["labels"].items():
        for form in phrases_in(listed):
            root.add(form, "label", label)
    # The first half names a label better than the second: a 纪念馆 is a museum before it is a library.
    for label in sorted((label for label in official if "/" in label), key=lambda label: "Museum" not in label):
        for half in label.split("/"):
            for form in _numbers(half):
                root.add(form, "label", label)
    for form in phrases_in(wording(lang)["names"]["ordinary_labels"]):
        root.add(form, "ordinary")


def _add_words(root: Phrase, lang: Lang) -> None:
    tables = wording(lang)
    for words, (amount, unit) in tables["amounts"].items():
        root.add(words, "amount", float(amount)).unit = unit or None
    for word in phrases_in(tables["numerals"]["words"]):
        root.add(word, "numeral")
    for position, word in enumerate(phrases_in(tables["numerals"]["ordinals"]), 1):
        root.add(word, "ordinal", float(position))
    for key, listed in tables["words"].items():
        for tagged in key.split():
            tag, _, value = tagged.partition(":")
            for words in phrases_in(listed):
                root.add(words, tag, float(value) if value.lstrip("-").isdigit() else value or None)
    for listed in tables["harmless"].values():
        for words in phrases_in(listed):
            root.add(words, "filler")


@lru_cache(maxsize=8)
def _lexicon(lang: Lang, conventions: tuple[tuple[str, tuple[str, ...]], ...]) -> Phrase:
    root = Phrase()
    _add_labels(root, lang)
    _add_words(root, lang)
    for city in BENCHMARK_CITIES:
        root.add(city.in_lang(lang), "city", city.in_lang(lang))
    for key, listed in conventions:
        for words in (*listed, *phrases_in(wording(lang)["conventions"].get(key, ""))):
            cities = [city.in_lang(lang) for city in BENCHMARK_CITIES] if "{city}" in words else [""]
            for city_name in cities:
                root.add(_DETERMINER.sub("", words).replace("{city}", city_name), "label").convention = key
    return root


def lexicon(lang: Lang, conventions: Mapping[str, Convention]) -> Phrase:
    return _lexicon(lang, tuple([(key, item.words(lang)) for key, item in conventions.items()]))
