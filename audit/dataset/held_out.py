"""Test is not train: each record of a later split has a pair of wishes and a phrasing that the first split lacks."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from audit.findings import TEXT, Code, Finding
from catalogs.catalog import Catalog
from tripforge.dataset import DatasetRecord, Manifest
from tripforge.queries import Query

NOT_HELD_OUT = Code(
    "not_held_out",
    "error",
    "A record of a held-out split has no pair of wishes, or no phrasing, that the first split lacks.",
    "source",
)


class Traits(NamedTuple):
    """What could be learnt from one record."""

    uid: str
    split: str
    pairs: frozenset[tuple[str, str]]  # of its keys, the basic ones aside
    phrasings: frozenset[str] | None  # the phrasebook's patterns; None if the text is not wholly made of them


def first_split_of(manifest: Manifest) -> str | None:
    """The split from which the others are said to be held out, if they are."""
    name = manifest.settings.get("first_split")
    return name if isinstance(name, str) else None


def traits_of(query: Query, record: DatasetRecord, catalog: Catalog) -> Traits:
    generation, match = record.generation_profile, catalog.match(query)
    kinds = zip(generation.constraint_keys, generation.constraint_categories, strict=True)
    keys = sorted({key for key, category in kinds if category != "basic"})
    phrasings = frozenset(sentence.phrase for sentence in match.sentences if sentence.phrase)
    is_told = match.is_story and match.is_whole
    return Traits(record.uid, record.split, frozenset(combinations(keys, 2)), phrasings if is_told else None)


class HeldOutTally:
    def __init__(self, first_split: str) -> None:
        self._first_split = first_split
        self._pairs: set[tuple[str, str]] = set()  # the first split's
        self._phrasings: set[str] = set()
        self._later: defaultdict[str, list[Traits]] = defaultdict(list)

    def add(self, traits: Traits) -> None:
        if traits.split == self._first_split:
            self._pairs |= traits.pairs
            self._phrasings.update(traits.phrasings or ())
        else:
            self._later[traits.split].append(traits)

    def findings(self) -> Iterator[Finding]:
        for split, records in sorted(self._later.items()):
            ending = f"occurs in {self._first_split} too, although {split} is held out from it."
            for traits in records:
                if not self._new_pairs(traits):
                    yield NOT_HELD_OUT.at(traits.uid, "constraint_keys", f"Every pair of its wishes {ending}")
                if traits.phrasings is not None and not self._new_phrasings(traits):
                    yield NOT_HELD_OUT.at(traits.uid, TEXT, f"Every phrasing in its text {ending}")

    def figures(self) -> dict[str, object]:
        """`held_out` in `audit_report.json`."""
        splits = {split: self._split_figures(records) for split, records in sorted(self._later.items())}
        return {"first_split": self._first_split, "splits": splits}

    def _split_figures(self, records: list[Traits]) -> dict[str, int]:
        pairs, phrasings = list(map(self._new_pairs, records)), list(map(self._new_phrasings, records))
        return {
            "records": len(records),
            "records_with_new_pair": sum(map(bool, pairs)),
            "records_with_new_phrasing": sum(map(bool, phrasings)),
            "records_reworded": sum(traits.phrasings is None for traits in records),
            "new_pairs": len(frozenset().union(*pairs)),
            "new_phrasings": len(frozenset().union(*phrasings)),
        }

    def _new_pairs(self, traits: Traits) -> frozenset[tuple[str, str]]:
        return traits.pairs - self._pairs

    def _new_phrasings(self, traits: Traits) -> frozenset[str]:
        return (traits.phrasings or frozenset()) - self._phrasings
