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


def head_of(character: str) -> str:
    """The English of a character that closes the name of a sight."""
    return next(
        group(name)[character] for name in ("street", "landmark", "landform", "ending") if character in group(name)
    )
