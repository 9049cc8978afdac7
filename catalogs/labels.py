"""The official attraction types, cuisines and hotel features, and their legacy English spellings."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from tripforge.cities import Lang
from tripforge.sandbox.layout import PlaceKind
from tripforge.tables import iter_table

# Wrong in old English queries only; no sandbox row has these names.
LEGACY_PLACE_NAMES = {"Bistro Sola": "Sola Bistro"}


@cache
def _pairs(file_name: str, kind: PlaceKind, key: str, value: str) -> Mapping[str, str]:
    rows = (row.cells for row in iter_table(Path(__file__).with_name(file_name), ("kind", key, value)))
    return {row[key]: row[value] for row in rows if row["kind"] == kind}


def english_labels(kind: PlaceKind) -> Mapping[str, str]:
    """Each Chinese label's canonical English one. Case matters."""
    return _pairs("concepts.csv", kind, "zh", "en")


def legacy_labels(kind: PlaceKind) -> Mapping[str, str]:
    """Each legacy English spelling's canonical one."""
    return _pairs("aliases.csv", kind, "legacy", "canonical")


@cache
def canonical_labels(kind: PlaceKind, lang: Lang) -> frozenset[str]:
    labels = english_labels(kind)
    return frozenset(labels if lang == "zh" else labels.values())
