"""Blind plans: those made without reading the requirements, and how many of them meet a query anyway."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import compress, zip_longest
from typing import NamedTuple

from msgspec.structs import replace as replace_fields

from catalogs.constraints import Habits
from tripforge.dataset import Difficulty
from tripforge.dataset.difficulty import difficulty_of
from tripforge.dsl import Program, compile_program
from tripforge.evaluator import Evaluator
from tripforge.hashing import keyed_random
from tripforge.planner import Draft, ImpossibleTrip, Planner
from tripforge.planner.gaps import places_needed
from tripforge.planner.schedule import DayCache
from tripforge.planner.taste import DEFAULT_TASTE, Taste, random_taste
from tripforge.plans import Plan
from tripforge.sandbox import Sandbox
from tripforge.trip import Trip

_LONG_STAY = 5  # days
# The words by which a program can reach anything that differs between two parties on the same itinerary.
_READS_PARTY = re.compile("cost|ticket|room_count|rooms|cars|people")


class BlindPlan:
    """One itinerary for a bare trip, which parties of every size share."""

    def __init__(self, planner: Planner, draft: Draft, known_days: DayCache | None = None) -> None:
        self._planner, self._draft, self._known_days = planner, draft, known_days
        self._plans: dict[int, Plan] = {}
        self.places = draft.places

    def for_party(self, people: int) -> Plan:
        if people not in self._plans:
            trip = self._draft.trip
            party = Trip(trip.start_city, trip.target_city, trip.days, people)
            self._plans[people] = self._planner.plan_of(self._draft.replaced(trip=party), self._known_days)
        return self._plans[people]


class _Test(NamedTuple):
    program: Program
    people: int  # 1 if the party's size makes no difference to it

    def passes(self, plan: BlindPlan, sandbox: Sandbox) -> bool:
        return self.program.holds(plan.for_party(self.people), sandbox)


class BlindPlans(NamedTuple):
    """Valid plans for a route and a length; none if someone's seed plan makes a trip that no real party could."""

    default: Sequence[BlindPlan]  # at most one: the cheapest and the nearest
    usual: Sequence[BlindPlan]  # what requirements are chosen against
    held_out: Sequence[BlindPlan]  # what difficulty is measured on; the choice of requirements never sees them
    habits: Habits


class BlindPlanner:
    def __init__(self, planner: Planner, evaluator: Evaluator, seed: int, sample_size: int, usual_size: int) -> None:
        self._planner, self.evaluator = planner, evaluator
        self.sandbox = planner.sandbox
        self._seed, self._sample_size, self._usual_size = seed, sample_size, usual_size
        self._plans = lru_cache(maxsize=4)(self._make_plans)
        self._long_stays = lru_cache(maxsize=2)(self._make_long_stays)
        self._tastes = lru_cache(maxsize=16)(self._draw_tastes)
        self._models = lru_cache(maxsize=16)(self._make_models)

    def plans(self, trip: Trip) -> BlindPlans:
        return self._plans(Trip(trip.start_city, trip.target_city, trip.days, 1))

    def _draw_tastes(self, city: str) -> tuple[Taste, ...]:
        rng = keyed_random(self._seed, "tastes", city)
        return tuple(random_taste(rng) for _ in range(self._usual_size + self._sample_size))

    def _make_models(self, city: str) -> dict[Taste, Draft]:
        """A long stay for each taste. It lends its hotel and full days to the stays of every route to the city."""
        rng = keyed_random(self._seed, "models", city)
        for origin in self.sandbox.cities:
            trip = Trip(origin, city, _LONG_STAY, 1)
            with suppress(ImpossibleTrip):
                return {taste: self._planner.draft(trip, rng, taste) for taste in self._tastes(city)}
        return {}

    def _parties(self, trip: Trip) -> list[Taste]:
        """The default taste first. Each route deals the others afresh to the usual and the held-out plans."""
        tastes = list(self._tastes(trip.target_city))
        keyed_random(self._seed, "parties", trip.start_city, trip.target_city).shuffle(tastes)
        return [DEFAULT_TASTE, *tastes]

    def _make_long_stays(self, trip: Trip) -> list[tuple[Draft, DayCache]]:
        rng, models = keyed_random(self._seed, "long stays", trip), self._models(trip.target_city)
        try:
            return [(self._planner.draft(trip, rng, taste, models.get(taste)), {}) for taste in self._parties(trip)]
        except ImpossibleTrip:
            return []

    def _blind_plans(self, trip: Trip) -> Iterator[BlindPlan]:
        """Trips of the usual lengths on one route are cut from the same long stays, which halves the planning."""
        rng = keyed_random(self._seed, "blind", trip)
        stays = self._long_stays(replace(trip, days=_LONG_STAY)) if 1 < trip.days <= _LONG_STAY else []
        for taste, stay in zip_longest(self._parties(trip), stays):
            if stay and (draft := stay[0].shortened(trip.days)):
                yield BlindPlan(self._planner, draft, stay[1])
            else:
                yield BlindPlan(self._planner, self._planner.draft(trip, rng, taste))

    def _make_plans(self, trip: Trip) -> BlindPlans:
        city = self._planner.sandbox.city(trip.target_city)
        try:
            default, *others = self._blind_plans(trip)
        except ImpossibleTrip:
            return BlindPlans([], [], [], Habits(city))
        usual = others[: self._usual_size]
        habits = Habits(city, default.for_party(1), [plan.for_party(1) for plan in usual])
        return BlindPlans([default], usual, others[self._usual_size :], habits)

    def verdicts(self, programs: Sequence[str], plans: Sequence[BlindPlan], people: int) -> Iterator[bool]:
        """For each plan in turn, whether it meets all the programs when this party follows it."""
        tests = [_Test(compile_program(source), people if _READS_PARTY.search(source) else 1) for source in programs]
        tests.sort(key=lambda test: test.people)  # the plan for one person is there already, as a rule
        for plan in plans:
            failed = next((test for test in tests if not test.passes(plan, self.sandbox)), None)
            if failed:
                tests.sort(key=lambda test: test is not failed)  # the next plan is likely to fail it too
            yield not failed

    def meeting(self, programs: Sequence[str], plans: Sequence[BlindPlan], people: int) -> Iterator[BlindPlan]:
        """Those that meet all the programs. Most lack a place that one of them names, and need not be realised."""
        needed = places_needed(programs)
        hopeful = [plan for plan in plans if needed <= plan.places]
        return compress(hopeful, self.verdicts(programs, hopeful, people))

    def difficulty(self, trip: Trip, programs: Sequence[str], level: str) -> Difficulty:
        """The solver's level, with the blind pass rate beside it."""
        plans = self.plans(trip).held_out
        passing = self.meeting(programs, plans, trip.people)
        passes = sum(not self.evaluator.commonsense(trip, plan.for_party(trip.people)) for plan in passing)
        return replace_fields(difficulty_of(len(plans), passes), level=level, rated_by="solver")
