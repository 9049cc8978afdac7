"""Pairing the claims of a text with those of its programs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from audit.text.comparing.claims import Claim, Path, claims_of, claims_of_program, joined
from audit.text.comparing.likeness import are_comparable, differences, fits, implies
from audit.text.reader.model import Choice, Reading, Wish
from tripforge.queries import Query
from tripforge.requirements.model import Requirement

_RESPECTS = ("owner", "sense", "ops", "values", "when", "limits", "subject")


@dataclass(eq=False, slots=True)
class Expected:
    """A claim of a program."""

    claim: Claim
    path: Path
    program: int
    said: "Said | None" = None


@dataclass(eq=False, slots=True)
class Said:
    """A claim of the text."""

    claim: Claim
    path: Path
    wish: Wish
    is_stretch: bool = False  # the words allow this reading, but do not give it


_Side = TypeVar("_Side", Said, Expected)


@dataclass
class Pairing:
    expected: list[Expected]
    repeats: list[tuple[Said, Expected]] = field(default_factory=list)  # said again, or implied by a program's claim
    near_misses: list[tuple[str, Said, Expected]] = field(default_factory=list)  # with the one respect that differs
    extra: list[Said] = field(default_factory=list)
    unsaid: list[Expected] = field(default_factory=list)

    @property
    def pairs(self) -> list[tuple[Said, Expected]]:
        return [(item.said, item) for item in self.expected if item.said]


def _wishes_with_paths(reading: Reading) -> Iterator[tuple[Wish, Path]]:
    for item in reading.wishes:
        if isinstance(item, Choice):
            yield from (
                (wish, ((item.span, number),)) for number, branch in enumerate(item.branches) for wish in branch
            )
        else:
            yield item, ()


def _respect(said: Claim, expected: Claim) -> str | None:
    """The respect in which two claims differ, if there is just one."""
    respects = differences(said, expected) if are_comparable(said, expected) else []
    return respects[0] if len(respects) == 1 else None


def _best_reading(wish: Wish, expected: list[Expected]) -> tuple[Requirement, bool]:
    """The meaning that the programs bear out, and whether it is a stretch; failing that, the nearest fair one."""

    def misses(requirement: Requirement) -> int:
        claims = claims_of(requirement)
        return sum(not any(fits(claim, item.claim) for item in expected) for claim, _ in claims)

    def rank(requirement: Requirement) -> tuple[int, int, bool]:
        missed = misses(requirement)
        is_far = missed > 0 and not any(
            _respect(claim, item.claim) for claim, _ in claims_of(requirement) for item in expected
        )
        return missed, missed - len(claims_of(requirement)), is_far

    if not wish.alternatives and not wish.stretches:
        return wish.requirement, False
    fair = min((wish.requirement, *wish.alternatives), key=rank)
    stretch = min(wish.stretches, key=rank, default=None)
    if stretch and rank(stretch)[0] == 0 and rank(stretch) < rank(fair):
        return stretch, True
    return fair, False


def pair_claims(reading: Reading, query: Query) -> Pairing:
    pairing = Pairing(
        [
            Expected(claim, tuple([((index, choice), branch) for choice, branch in path]), index)
            for index, program in enumerate(query.programs)
            for claim, path in claims_of_program(program, query.trip)
        ]
    )
    for wish, outer in _wishes_with_paths(reading):
        requirement, is_stretch = _best_reading(wish, pairing.expected)
        for claim, path in claims_of(requirement):
            inner = tuple([((wish.span, choice), branch) for choice, branch in path])
            _place(Said(claim, outer + inner, wish, is_stretch), pairing)
    _pair_limits_of_one_stop(pairing)
    pairing.unsaid = [item for item in pairing.expected if item.said is None]
    _pair_near_misses(pairing)
    return pairing


def _by_stop(sides: Iterable[_Side]) -> list[list[_Side]]:
    """The claims that limit a stop at a named place, grouped by that stop and their branch."""
    groups: defaultdict[tuple[Claim, Path], list[_Side]] = defaultdict(list)
    for side in sides:
        if side.claim.kind == "name" and side.claim.sense == "some" and side.claim.measures:
            groups[side.claim._replace(measures=(), ops=(), values=()), side.path].append(side)
    return list(groups.values())


def _pair_limits_of_one_stop(pairing: Pairing) -> None:
    """A place is visited once, so its arrival and its leaving may be one claim or two, in the text or the programs."""
    for wishes in _by_stop(pairing.extra):
        whole = joined([said.claim for said in wishes])
        for items in _by_stop(item for item in pairing.expected if item.said is None):
            if fits(whole, joined([item.claim for item in items])):
                first, *others = wishes
                for item in items:
                    item.said = replace(first, claim=item.claim)
                pairing.repeats += [(said, items[0]) for said in others]
                pairing.extra = [said for said in pairing.extra if said not in wishes]
                break


def _pair_near_misses(pairing: Pairing) -> None:
    """Pairs claims that differ in just one respect, the likeliest slips first."""
    candidates = []
    for said in pairing.extra:
        for item in pairing.unsaid:
            if respect := _respect(said.claim, item.claim):
                candidates.append((respect, said, item))
    for respect, said, item in sorted(candidates, key=lambda candidate: _RESPECTS.index(candidate[0])):
        if said in pairing.extra and item in pairing.unsaid:
            pairing.extra.remove(said)
            pairing.unsaid.remove(item)
            pairing.near_misses.append((respect, said, item))


def _place(said: Said, pairing: Pairing) -> None:
    fitting = [item for item in pairing.expected if fits(said.claim, item.claim)]
    if free := [item for item in fitting if item.said is None]:
        min(free, key=lambda item: bool(item.path) != bool(said.path)).said = said
    elif implying := fitting or [item for item in pairing.expected if implies(item.claim, said.claim)]:
        pairing.repeats.append((said, min(implying, key=lambda item: bool(item.path) != bool(said.path))))
    else:
        pairing.extra.append(said)
