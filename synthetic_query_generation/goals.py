"""The preference preset: a goal for each record, with the typical and the best plan that give it a scale."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

from catalogs.goals import GOALS, GoalKind
from tripforge.cities import Lang
from tripforge.dsl.functions import allactivities
from tripforge.evaluator.goals import SCALE_FIELDS, Goal, Scale
from tripforge.hashing import keyed_random
from tripforge.planner import Planner
from tripforge.plans import Plan
from tripforge.queries import Query
from tripforge.solver.solver import Solver

_BLIND_SOLVERS = 4  # with the seed plan, an odd number of plans, so that one of them is the median
_BLIND_TIME_LIMIT = 0.5


class GoalDealer:
    """Each run of as many records as there are goals has every goal once, and each split gets them about evenly."""

    def __init__(self, split_of: Callable[[int], str], seed: int) -> None:
        self._split_of, self._rng = split_of, keyed_random(seed, "goal")
        self._dealt: list[str] = []
        self._waiting: list[str] = []
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def __getitem__(self, index: int) -> str:
        while len(self._dealt) <= index:
            self._waiting = self._waiting or self._rng.sample(list(GOALS), len(GOALS))
            in_split = self._counts[self._split_of(len(self._dealt))]
            key = min(self._waiting, key=in_split.__getitem__)
            self._waiting.remove(key)
            self._dealt.append(key)
            in_split[key] += 1
        return self._dealt[index]


class Ranking(NamedTuple):
    """All that a record stores about its goal."""

    kind: GoalKind
    place: str
    scale: Scale
    typical_plan: Plan
    best_plan: Plan

    def fields(self, lang: Lang) -> dict[str, str | float]:
        scores = dict(zip(SCALE_FIELDS, self.scale, strict=True))
        return {**self.kind.wording(lang, self.place), "preference_py": self.kind.source(self.place), **scores}


class _Scored(NamedTuple):
    score: float
    plan: Plan


class Ranker:
    """One for each worker. Like the planner that it is given, it keeps away from some places."""

    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self._solver = Solver(planner.sandbox, planner=planner)
        self._blind_solvers = [
            Solver(planner.sandbox, _BLIND_TIME_LIMIT, seed, planner=planner) for seed in range(1, _BLIND_SOLVERS + 1)
        ]

    def rank(self, query: Query, seed_plan: Plan, key: str, rng: Random) -> Ranking | str:
        """The goal's scale on a query that has no goal yet, or the reason why it has none."""
        kind = GOALS[key]
        place = self._landmark(query, seed_plan, rng) if kind.names_a_place else ""
        wishing = replace(query, record={"preference_py": kind.source(place)})
        goal = Goal.of(wishing.record)
        assert goal is not None

        def merit(scored: _Scored) -> float:
            return goal.sign * scored.score

        blind_plans = [solver.first_plan(query).plan for solver in self._blind_solvers]
        blind = sorted(self._scored(wishing, [seed_plan, *blind_plans]), key=merit)
        if len(blind) <= _BLIND_SOLVERS // 2:
            return "too_few_plans_for_the_goal"
        typical = blind[(len(blind) - 1) // 2]
        starts = (self._solver.solve(wishing, realistic=True), self._solver.optimise(wishing, seed_plan))
        best = max([blind[-1], *self._scored(wishing, [solution.plan for solution in starts])], key=merit)
        if not kind.can_rank(typical.score, best.score):
            return "goal_cannot_rank"
        return Ranking(kind, place, Scale(typical.score, best.score), typical.plan, best.plan)

    def _scored(self, wishing: Query, plans: list[Plan | None]) -> Iterator[_Scored]:
        """The plans that are strictly valid and have a score."""
        avoided = self._planner.avoid.get(wishing.trip.target_city, ())
        for plan in filter(None, plans):
            own = self._solver.evaluator.judge(wishing, plan).preference_py
            is_usable = not any(activity.get("position") in avoided for activity in allactivities(plan))
            if own and own.true_score is not None and is_usable:
                yield _Scored(own.true_score, plan)

    def _landmark(self, query: Query, seed_plan: Plan, rng: Random) -> str:
        """A sight of the seed plan, so that no requirement bans it, and a well-known one if there is any."""
        visited = [activity["position"] for activity in allactivities(seed_plan) if activity["type"] == "attraction"]
        famous = {sight.name for sight in self._planner.atlas(query.trip.target_city).famous}
        return str(rng.choice([name for name in visited if name in famous] or visited))
