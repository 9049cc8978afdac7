"""What the English sandbox calls the places and labels of the Chinese one."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from tripforge.sandbox import City
from tripforge.sandbox.pairing import pair_places


@lru_cache(maxsize=16)
def english_twins(chinese: City, english: City) -> Mapping[str, list[str]]:
    """The English spellings of each name and label."""
    twins: dict[str, dict[str, None]] = defaultdict(dict)
    for place, partner in pair_places(chinese, english):
        twins[place.name][partner.name] = twins[place.label][partner.label] = None
    return {text: list(spellings) for text, spellings in twins.items()}
