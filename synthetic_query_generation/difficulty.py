"""Difficulty: how many plans made without reading the requirements meet them anyway."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from tripforge.dsl import compile_program
from tripforge.evaluator import Evaluator
from tripforge.hashing import keyed_random
from tripforge.planner import Draft, ImpossibleTrip, Planner
from tripforge.planner.taste import DEFAULT_TASTE
from tripforge.plans import Plan
from tripforge.queries import Trip

Level = Literal["easy", "medium", "hard", "unmeasured"]

# A level is for queries that at least this share of blind plans meet.
_LEAST_PASS_RATE: dict[Level, float] = {"easy": 0.2, "medium": 0.02, "hard": 0.0}
_USUAL_PLANS = 12


class Difficulty(NamedTuple):
    level: Level
    blind_plans: int
    blind_passes: int
    blind_pass_rate: float


class BlindPlans(NamedTuple):
    """Valid plans for a bare trip; none if someone's seed plan makes a trip that no real party could."""

    default: Plan | None  # the cheapest and the nearest
    usual: Sequence[Plan]  # what requirements are chosen against
    held_out: Sequence[Plan]  # what difficulty is measured on; the choice of requirements never sees them


class BlindPlanner:
    """Makes the blind plans of a trip. Trips that differ only in party size share their routes."""

    def __init__(self, planner: Planner, evaluator: Evaluator, seed: int, sample_size: int) -> None:
        self._planner, self._evaluator = planner, evaluator
        self._seed, self._sample_size = seed, sample_size
        self._drafts = lru_cache(maxsize=8)(self._make_drafts)
        self.plans = lru_cache(maxsize=2)(self._make_plans)

    def _make_drafts(self, start: str, target: str, days: int) -> list[Draft]:
        trip, rng = Trip(start, target, days, 1), keyed_random(self._seed, "blind", start, target, days)
        tastes = [DEFAULT_TASTE, *[None] * (_USUAL_PLANS + self._sample_size)]
        return [self._planner.draft(trip, rng, taste) for taste in tastes]

    def _make_plans(self, trip: Trip) -> BlindPlans:
        try:
            drafts = self._drafts(trip.start_city, trip.target_city, trip.days)
        except ImpossibleTrip:
            return BlindPlans(None, [], [])
        default, *others = (self._planner.plan_of(draft._replace(trip=trip)) for draft in drafts)
        return BlindPlans(default, others[:_USUAL_PLANS], others[_USUAL_PLANS:])

    def measure(self, trip: Trip, programs: Sequence[str]) -> Difficulty:
        sandbox = self._planner.sandbox
        passing = self.plans(trip).held_out
        if not passing:
            return Difficulty("unmeasured", 0, 0, 0.0)
        for program in map(compile_program, programs):
            passing = [plan for plan in passing if program.holds(plan, sandbox)]
        passes = sum(not self._evaluator.commonsense(trip, plan) for plan in passing)
        rate = passes / self._sample_size
        level = next(level for level, least in _LEAST_PASS_RATE.items() if rate >= least)
        return Difficulty(level, self._sample_size, passes, round(rate, 4))
