"""Our own vocabulary (`lexicon.csv`): what is particular to places and menus, or reads otherwise in a dictionary."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from tripforge.cities import BENCHMARK_CITIES
from tripforge.tables import iter_table

CITY_NAMES = {city.zh: city.en for city in BENCHMARK_CITIES}


@cache
def _groups() -> Mapping[str, Mapping[str, str]]:
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for row in iter_table(Path(__file__).with_name("lexicon.csv"), ("group", "zh", "en")):
        groups[row.cells["group"]][row.cells["zh"]] = row.cells["en"]
    return groups


@cache
def group(name: str) -> Mapping[str, str]:
    """One group of the lexicon, Chinese to English; empty if there is none of that name."""
    return _groups().get(name, {})


@cache
def vocabulary(kind: str) -> Mapping[str, str]:
    """The words for a kind of name. Only in a dish is a single character a word wherever it stands."""
    if kind == "dish":
        return {**CITY_NAMES, **group("region"), **group("place"), **group("dish")}
    groups = ["dish"] * (kind == "restaurant") + ["region", "brand", "title", "place", f"{kind}_word"]
    return CITY_NAMES | {zh: en for name in groups for zh, en in group(name).items() if len(zh) > 1}


@cache
def endings(kind: str) -> Mapping[str, str]:
    """Single characters that are generic terms at the end of a name of this kind."""
    return {**group("ending"), **group(f"{'attraction' if kind == 'poi' else kind}_ending")}


@cache
def closers(kind: str) -> frozenset[str]:
    """The single characters that mean something straight after a word."""
    return frozenset([*endings(kind), *group("lone_after"), *group("joining")])
