"""The branches of a requirement: each is a list of leaves that takes one side of every "either"."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count, filterfalse, islice, product
from math import prod
from random import Random

from tripforge.requirements.model import AllOf, AnyOf, Leaf, Requirement

MOST_OPEN = 24


def count_branches(requirement: Requirement) -> int:
    match requirement:
        case AllOf(parts):
            return prod(map(count_branches, parts))
        case AnyOf(parts):
            return sum(map(count_branches, parts))
    return 1


def all_branches(requirement: Requirement) -> list[list[Leaf]]:
    match requirement:
        case AllOf(parts):
            return [list(chain(*choice)) for choice in product(*map(all_branches, parts))]
        case AnyOf(parts):
            return list(chain(*map(all_branches, parts)))
    return [[requirement]]


def _random_branch(requirement: Requirement, rng: Random) -> list[Leaf]:
    match requirement:
        case AllOf(parts):
            return [leaf for part in parts for leaf in _random_branch(part, rng)]
        case AnyOf(parts):
            return _random_branch(rng.choice(parts), rng) if parts else []
    return [requirement]


def branches(requirement: Requirement, most: int, rng: Random) -> list[list[Leaf]]:
    """Each way to meet a requirement, as a list of leaves; `most` random ones if there are more."""
    if 0 < count_branches(requirement) <= most:
        return all_branches(requirement)
    return [_random_branch(requirement, rng) for _ in range(most)]


def _never(_leaves: list[Leaf]) -> bool:
    return False


class OpenBranches:
    """The first branches that are not refuted. The first often gives a plan, so each is tested when reached."""

    def __init__(self, every: Sequence[list[Leaf]], is_refuted: Callable[[list[Leaf]], object] = _never) -> None:
        self._untested = islice(filterfalse(is_refuted, every), MOST_OPEN)
        self._open: list[list[Leaf]] = []

    def __iter__(self) -> Iterator[list[Leaf]]:
        for index in count():
            if index == len(self._open):
                self._open += islice(self._untested, 1)
            if index == len(self._open):
                return
            yield self._open[index]

    def __bool__(self) -> bool:
        return next(iter(self), None) is not None

    def rotate(self) -> None:
        """Put the first one last."""
        first, *others = self
        self._open = [*others, first]
