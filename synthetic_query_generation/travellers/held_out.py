"""What only the splits after the first may have: some pairs of wishes, and a third of the phrases."""

import zlib
from collections.abc import Collection, Iterable
from itertools import combinations

from catalogs.catalog import Catalog
from catalogs.phrasebook.story import Phrases
from synthetic_query_generation.config import SamplingConfig
from synthetic_query_generation.travellers.desires import AGAINST_THRIFT
from tripforge.cities import LANGS
from tripforge.errors import InputError

_RESERVED_ONE_IN = 7
# Nearly everyone has the first two, and hard queries need the others. No split can do without their pairs.
_UNIVERSAL = frozenset(["total_budget", "room_type", *AGAINST_THRIFT])


class HeldOut:
    def __init__(self, config: SamplingConfig, split: str) -> None:
        self._is_on = config.first_split is not None
        self._is_first = split == config.first_split
        self._free: Collection[str] = _UNIVERSAL.union(config.key_quota, config.priority_constraint_keys)

    @property
    def phrases(self) -> Phrases:
        if not self._is_on:
            return "any"
        return "common" if self._is_first else "reserved"

    def forbids(self, keys: Iterable[str]) -> bool:
        """Whether these wishes together belong to the later splits, and this is the first."""
        return self._is_on and self._is_first and self._has_reserved_pair(keys)

    def lacks(self, keys: Iterable[str]) -> bool:
        """Whether this is a later split, and the first could have these wishes too."""
        return self._is_on and not self._is_first and not self._has_reserved_pair(keys)

    def _has_reserved_pair(self, keys: Iterable[str]) -> bool:
        pairs = combinations(sorted(set(keys).difference(self._free)), 2)
        return any(zlib.crc32("+".join(pair).encode()) % _RESERVED_ONE_IN == 0 for pair in pairs)


def require_reserved_phrases(config: SamplingConfig, catalog: Catalog) -> None:
    """Every text names its destination, so a phrase reserved for that is one that every later text can have."""
    if config.first_split is None:
        return
    for lang in LANGS:
        book = catalog.phrasebook(lang)
        if not any(phrase.reserved for topics in book.groups_with("target") for phrase in book.groups[topics]):
            raise InputError(
                f"The {lang} phrasebook has too few opening phrases to keep any for the later splits. "
                "Give some list that names {target} three phrases or more, or use --no-held-out."
            )
