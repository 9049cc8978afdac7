"""Wishes that belong together: one that is said twice, the two legs of the journey, and ways of getting around."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from audit.drafting.annotation import Doubt, Origin, ProgramNote, Quote
from audit.drafting.vocabulary import Vocabulary
from catalogs.constraints import Constraint
from tripforge.cities import Lang
from tripforge.hashing import digest
from tripforge.plans import JOURNEY_MODES

_HIGH_SPEED = "high_speed"
_HIGH_SPEED_LEGS = {"wish_rail_outbound": "outbound", "wish_rail_return": "return"}
_BOTH_WAYS = {_HIGH_SPEED: "wish_rail_both_ways", "train": "request_train_both_ways", "airplane": "wish_fly_both_ways"}
_ALLOWED_MODES = "inner_transport_modes_subset"


@lru_cache(maxsize=4096)
def _written(constraint: Constraint, lang: Lang) -> tuple[str, str]:
    """Its program and its plain words. People ask for the same few things."""
    return constraint.program, constraint.text(lang)


@dataclass(frozen=True, eq=False)
class DraftedWish:
    program: str
    meaning: str
    origin: Origin
    quotes: tuple[Quote, ...]
    doubts: tuple[Doubt, ...] = ()
    constraint: Constraint | None = None  # None for a program that no kind wrote

    @classmethod
    def of(
        cls, constraint: Constraint, lang: Lang, origin: Origin, quotes: Iterable[Quote], doubts: Iterable[Doubt] = ()
    ) -> "DraftedWish":
        return cls(*_written(constraint, lang), origin, tuple(quotes), tuple(doubts), constraint)

    def note(self) -> ProgramNote:
        return ProgramNote(
            digest=digest(self.program),
            origin=self.origin,
            meaning=self.meaning,
            quotes=self.quotes,
            doubts=self.doubts,
        )


def merged(wishes: Sequence[DraftedWish], vocabulary: Vocabulary, lang: Lang) -> list[DraftedWish]:
    """Each requirement once, in the order of the text."""
    legs = [wish for wish in wishes if _leg_of(wish)]
    modes = [wish for wish in wishes if wish.constraint and wish.constraint.key == _ALLOWED_MODES]
    others = [wish for wish in wishes if wish not in legs and wish not in modes]
    by_program: dict[str, list[DraftedWish]] = {}
    for wish in (*others, *_journeys(legs, vocabulary, lang), *_allowed_modes(modes, vocabulary, lang)):
        by_program.setdefault(wish.program, []).append(wish)
    return sorted((_joined(same[0], same) for same in by_program.values()), key=lambda wish: wish.quotes)


def at_odds(wishes: Sequence[DraftedWish]) -> list[DraftedWish]:
    """Merged wishes that no traveller means together, so that their words were probably misread.

    Of several budgets or prices for a room, the smaller may be for a part that was not understood. Two services for
    the whole journey are a choice.
    """
    keyed = [(wish, wish.constraint) for wish in wishes if wish.constraint]
    journeys = [wish for wish, constraint in keyed if constraint.key in _BOTH_WAYS.values()]
    lesser = []
    for key in ("total_budget", "wish_room_price"):
        limits = {wish: constraint.params["limit"] for wish, constraint in keyed if constraint.key == key}
        lesser += [wish for wish, limit in limits.items() if limit < max(limits.values())]
    return lesser + (journeys if len(journeys) > 1 else [])


def _joined(wish: DraftedWish, sources: Sequence[DraftedWish]) -> DraftedWish:
    quotes = sorted({quote for source in sources for quote in source.quotes})
    doubts = sorted({doubt for source in sources for doubt in source.doubts})
    return replace(wish, quotes=tuple(quotes), doubts=tuple(doubts))


def _leg_of(wish: DraftedWish) -> tuple[str, str] | None:
    """The leg and the service, if the wish is for one."""
    key = wish.constraint.key if wish.constraint else ""
    if key in _HIGH_SPEED_LEGS:
        return _HIGH_SPEED_LEGS[key], _HIGH_SPEED
    if wish.constraint and key == "request_leg_mode":
        return wish.constraint.params["leg"], wish.constraint.params["mode"]
    return None


def _journeys(wishes: Sequence[DraftedWish], vocabulary: Vocabulary, lang: Lang) -> list[DraftedWish]:
    """Words for one leg overrule words for both, as in "by train, and fly home". Two legs alike are one wish."""
    legs_named = Counter(wish.quotes for wish in wishes)
    kept: dict[tuple[str, str], list[DraftedWish]] = {}
    for leg in ("outbound", "return"):
        on_leg = [(wish, said[1]) for wish in wishes if (said := _leg_of(wish)) and said[0] == leg]
        singled_out = {service for wish, service in on_leg if legs_named[wish.quotes] == 1}
        services = singled_out or {service for _, service in on_leg}
        if {"train", _HIGH_SPEED} <= {service for _, service in on_leg} and "airplane" not in services:
            services = {_HIGH_SPEED}
        for wish, service in on_leg:
            if service in services:
                kept.setdefault((leg, service), []).append(wish)
    journeys = []
    for service, key in _BOTH_WAYS.items():
        there, back = kept.get(("outbound", service), []), kept.get(("return", service), [])
        if there and back:
            journeys.append(_joined(DraftedWish.of(vocabulary.kinds[key].of(), lang, "rule", ()), there + back))
        else:
            journeys += there + back
    return journeys


def _allowed_modes(wishes: Sequence[DraftedWish], vocabulary: Vocabulary, lang: Lang) -> list[DraftedWish]:
    """Ways of getting around that are named in several places are all allowed."""
    named = {mode for wish in wishes if wish.constraint for mode in wish.constraint.params["modes"]}
    if not named or named.issuperset(JOURNEY_MODES):
        return []
    constraint = vocabulary.kinds[_ALLOWED_MODES].of(modes=sorted(named))
    return [_joined(DraftedWish.of(constraint, lang, "rule", ()), wishes)]
