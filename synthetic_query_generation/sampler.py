"""Choosing a query's requirements: which keys to try on a seed plan, and in what order."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from catalogs.constraints import TRICKY_TAGS, Constraint, Kind, either
from synthetic_query_generation.config import SamplingConfig
from synthetic_query_generation.registry import ConstraintContext
from synthetic_query_generation.selection import Selection
from synthetic_query_generation.wishes import OR_KEY, Wish, is_logic

_DRAWS = 4  # values tried for a key that is asked for; one for any other

# These stop a greedy planner, but a varied one seldom meets the same place by chance, so most queries try them last.
_NAME_BANS = ("forbidden_attraction_names", "forbidden_restaurant_names", "forbidden_accommodation_names")
_NAME_BAN_CHANCE = 0.25


class Sampler:
    def __init__(
        self,
        config: SamplingConfig,
        wish: Wish,
        context: ConstraintContext,
        selection: Selection,
        kinds: list[Kind],
        ready_made: list[Constraint],
    ) -> None:
        self._config, self._wish, self._context = config, wish, context
        self._blind, self._selection = selection.blind, selection
        self._rng = context.rng
        self._ready_made = ready_made
        every = dict.fromkeys([*kinds, *(constraint.kind for constraint in ready_made)])
        self._kinds = [kind for kind in every if wish.keys.get(kind.key, wish.families.get(kind.family, True))]
        self._rng.shuffle(self._kinds)
        if self._rng.random() > _NAME_BAN_CHANCE:
            self._kinds.sort(key=lambda kind: kind.key in _NAME_BANS)
        self._tried: set[tuple[str, bool]] = set()
        self._must_bite = True
        self._one_sided_or = self._rng.random() < 0.5

    def fill(self, *, needs_lead: bool) -> str | None:
        """Fill the selection; the reason if this plan cannot give what is wished for."""
        config, wish = self._config, self._wish
        if reason := self._meet_quotas():
            return reason
        if not self._insist(config.min_priority_constraints, lambda kind: kind.key in config.priority_constraint_keys):
            return "not_enough_priority_constraints"
        if any(kind.key == wish.lead for kind in self._kinds) and len(self._selection.proved) < config.max_constraints:
            fill = self._fill if needs_lead else self._insist
            if not fill(1, lambda kind: kind.key == wish.lead, draws=_DRAWS) and needs_lead:
                return "lead_key_does_not_fit"
        target = self._rng.randint(config.min_constraints, config.max_constraints)
        self._fill(config.min_logic_constraints, is_logic, limit=target)
        self._fill(config.min_tricky_constraints, lambda kind: not TRICKY_TAGS.isdisjoint(kind.tags), limit=target)
        self._fill(target)
        while self._selection.is_met_by_a_usual_plan():
            if not self._fill(len(self._selection.proved) + 1):
                break
        if not self._insist(config.min_constraints):
            return "not_enough_valid_candidates"
        return "dead_or_branch" if self._selection.has_dead_branch() else None

    def _meet_quotas(self) -> str | None:
        for field, wishes in (("key", self._wish.keys), ("family", self._wish.families)):
            for name, wanted in wishes.items():
                if wanted and not self._insist(1, lambda kind: getattr(kind, field) == name):  # noqa: B023
                    return f"{field}_quota_not_met"
        return None

    def _insist(self, count: int, wanted: Callable[[Kind], bool] = bool, draws: int = _DRAWS) -> bool:
        """Like `_fill`, but if need be take requirements that are proved to matter and yet are easily met."""
        if self._fill(count, wanted, draws=draws):
            return True
        must_bite, self._must_bite = self._must_bite, False
        filled = self._fill(count, wanted, draws=draws)
        self._must_bite = must_bite
        return filled

    def _fill(self, count: int, wanted: Callable[[Kind], bool] = bool, *, limit: int = 0, draws: int = 1) -> bool:
        """Add requirements until `count` are of a wanted kind, or there are `limit` in all."""
        chosen = self._selection.proved
        missing = count - sum(wanted(constraint.kind) for constraint in chosen)
        for kind in filter(wanted, self._kinds):
            if missing <= 0 or len(chosen) >= (limit or self._config.max_constraints):
                break
            if (kind.key, self._must_bite) not in self._tried and kind.key not in self._keys_used():
                self._tried.add((kind.key, self._must_bite))
                offers = self._candidates(kind, draws)
                missing -= any(self._selection.offer(offer, must_bite=self._must_bite) for offer in offers)
        return missing <= 0

    def _keys_used(self) -> set[str]:
        return {part.key for constraint in self._selection.proved for part in (constraint, *constraint.branches)}

    def _candidates(self, kind: Kind, draws: int) -> Iterator[Constraint]:
        if kind.key == OR_KEY:
            drawn = (self._either() for _ in range(self._config.max_or_candidates_per_plan))
        else:
            drawn = (self._draw(kind, self._context) for _ in range(draws))
        seen = set()
        for constraint in filter(None, drawn):
            if constraint.program not in seen:
                seen.add(constraint.program)
                yield constraint

    def _draw(self, kind: Kind, context: ConstraintContext) -> Constraint | None:
        if ready := [constraint for constraint in self._ready_made if constraint.key == kind.key]:
            return self._rng.choice(ready)
        return kind.sample(context)

    def _either(self) -> Constraint | None:
        """Two branches of unused keys. In a one-sided OR one is read off another plan, and is false on the seed."""
        used = {OR_KEY, *self._keys_used()}
        kinds = [kind for kind in self._kinds if kind.key not in used]
        self._rng.shuffle(kinds)
        remaining = iter(kinds)
        drawn = filter(None, (self._draw(kind, self._context) for kind in remaining))
        first = next(filter(self._selection.holds, drawn), None)
        context = self._context
        if one_sided := self._one_sided_or and bool(self._blind.usual):
            context = replace(context, plan=self._rng.choice(self._blind.usual).for_party(context.trip.people))
        drawn = filter(None, (self._draw(kind, context) for kind in remaining))
        second = next((branch for branch in drawn if self._selection.holds(branch) != one_sided), None)
        if not first or not second or set(first.places) & set(second.places):
            return None
        return either(*self._rng.sample([first, second], 2))
