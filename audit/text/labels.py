"""The sandbox's labels, whatever their spelling or language."""

from collections.abc import Mapping
from functools import cache, lru_cache

from catalogs.labels import canonical_labels, english_labels, legacy_labels
from tripforge.cities import Lang
from tripforge.sandbox.layout import PLACE_TABLES, PlaceKind


@cache
def _keys() -> dict[str, str]:
    """Each official spelling in lower case, with the key of the label that it stands for."""
    keys = {old.lower(): new.lower() for kind in PLACE_TABLES for old, new in legacy_labels(kind).items()}
    labels = (label.lower() for kind in PLACE_TABLES for pair in english_labels(kind).items() for label in pair)
    return keys | {label: label for label in labels}


@lru_cache(maxsize=1024)
def label_key(label: str) -> str | None:
    """What all spellings of an official label in one language share; None for any other label."""
    return _keys().get(label.lower())


@cache
def _english_keys() -> dict[str, str]:
    return {zh.lower(): en.lower() for kind in PLACE_TABLES for zh, en in english_labels(kind).items()}


def label_meaning(label: str) -> str:
    """What all spellings of a label share, in both languages."""
    key = label_key(label) or label.lower()
    return _english_keys().get(key, key)


@cache
def label_kinds(lang: Lang) -> Mapping[str, tuple[PlaceKind, ...]]:
    """The tables that have each official label. Only "Other" is in two."""
    kinds: dict[str, tuple[PlaceKind, ...]] = {}
    for kind in PLACE_TABLES:
        for label in sorted(canonical_labels(kind, lang)):
            kinds[label] = (*kinds.get(label, ()), kind)
    return kinds
