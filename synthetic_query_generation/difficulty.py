"""Difficulty: how many plans made without reading the requirements meet them anyway."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from catalogs.constraints import Habits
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
_USUAL_PLANS = 10
# The words by which a program can reach anything that differs between two parties on the same itinerary.
_READS_PARTY = re.compile("cost|ticket|room_count|rooms|cars|people")


class Difficulty(NamedTuple):
    level: Level
    blind_plans: int
    blind_passes: int
    blind_pass_rate: float


class BlindPlan:
    """One itinerary for a bare trip, which parties of every size share."""

    def __init__(self, planner: Planner, draft: Draft) -> None:
        self._planner, self._draft = planner, draft
        self._plans: dict[int, Plan] = {}

    def for_party(self, people: int) -> Plan:
        if people not in self._plans:
            trip = self._draft.trip
            party = Trip(trip.start_city, trip.target_city, trip.days, people)
            self._plans[people] = self._planner.plan_of(self._draft._replace(trip=party))
        return self._plans[people]

    def for_any_party(self, people: int) -> Plan:
        return next(iter(self._plans.values()), None) or self.for_party(people)


class BlindPlans(NamedTuple):
    """Valid plans for a route and a length; none if someone's seed plan makes a trip that no real party could."""

    default: Sequence[BlindPlan]  # at most one: the cheapest and the nearest
    usual: Sequence[BlindPlan]  # what requirements are chosen against
    held_out: Sequence[BlindPlan]  # what difficulty is measured on; the choice of requirements never sees them
    habits: Habits


class BlindPlanner:
    def __init__(self, planner: Planner, evaluator: Evaluator, seed: int, sample_size: int) -> None:
        self._planner, self._evaluator = planner, evaluator
        self._seed, self._sample_size = seed, sample_size
        self._plans = lru_cache(maxsize=4)(self._make_plans)

    def plans(self, trip: Trip) -> BlindPlans:
        return self._plans(Trip(trip.start_city, trip.target_city, trip.days, 1))

    def _make_plans(self, trip: Trip) -> BlindPlans:
        city, rng = self._planner.sandbox.city(trip.target_city), keyed_random(self._seed, "blind", trip)
        tastes = [DEFAULT_TASTE, *[None] * (_USUAL_PLANS + self._sample_size)]
        try:
            default, *others = (BlindPlan(self._planner, self._planner.draft(trip, rng, taste)) for taste in tastes)
        except ImpossibleTrip:
            return BlindPlans([], [], [], Habits(city))
        usual = others[:_USUAL_PLANS]
        habits = Habits(city, default.for_party(1), [plan.for_party(1) for plan in usual])
        return BlindPlans([default], usual, others[_USUAL_PLANS:], habits)

    def meeting(self, program: str, plans: Sequence[BlindPlan], people: int) -> list[BlindPlan]:
        """Those of the plans that meet a program when this party follows them."""
        holds, sandbox = compile_program(program).holds, self._planner.sandbox
        plan_of = BlindPlan.for_party if _READS_PARTY.search(program) else BlindPlan.for_any_party
        return [plan for plan in plans if holds(plan_of(plan, people), sandbox)]

    def measure(self, trip: Trip, programs: Sequence[str]) -> Difficulty:
        passing = self.plans(trip).held_out
        if not passing:
            return Difficulty("unmeasured", 0, 0, 0.0)
        for program in sorted(programs, key=lambda program: bool(_READS_PARTY.search(program))):
            passing = self.meeting(program, passing, trip.people)
        passes = sum(not self._evaluator.commonsense(trip, plan.for_party(trip.people)) for plan in passing)
        rate = passes / self._sample_size
        level = next(level for level, least in _LEAST_PASS_RATE.items() if rate >= least)
        return Difficulty(level, self._sample_size, passes, round(rate, 4))
