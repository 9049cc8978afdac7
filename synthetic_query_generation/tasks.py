"""What a worker is asked to make, the tools that it makes it with, and what a preset hands back."""

from random import Random
from typing import NamedTuple

from catalogs.catalog import Catalog, Manner
from catalogs.constraints import Constraint, basic_constraints
from synthetic_query_generation.config import FromPlansConfig, SamplingConfig
from synthetic_query_generation.difficulty import BlindPlanner
from synthetic_query_generation.goals import Ranking
from synthetic_query_generation.registry import ConstraintContext, from_factories
from synthetic_query_generation.selection import Selection
from synthetic_query_generation.wishes import Wish, is_enabled
from tripforge.evaluator import Evaluator
from tripforge.planner import Planner
from tripforge.planner.counter import CounterSearch
from tripforge.planner.schedule import DayCache
from tripforge.plans import Plan, trip_of
from tripforge.queries import Query
from tripforge.solver.levels import Level, Rater
from tripforge.trip import Trip

# How many blind plans a contest requirement must bite against, and how many show a traveller's kinds what is usual.
_USUAL_PLANS, _USUAL_PLANS_FOR_HABITS = 10, 3
# Fruitless edits in a row after which a candidate is dropped. A contest has many others to offer, and a traveller none.
_CONTEST_PATIENCE, _TRAVELLERS_PATIENCE = 6, 10


class Task(NamedTuple):
    number: int
    key: str  # names the task's random stream
    wish: Wish
    trips: tuple[Trip, ...]  # in the order to try them
    # Set when the seed plan is given and not to be planned:
    source_uid: str = ""
    packed_plan: bytes = b""  # compressed JSON
    problem: str = ""  # why it could not be read


class Proved(NamedTuple):
    """All that a record is written from."""

    selection: Selection  # with the seed plan and the counter-plans
    constraints: list[Constraint]  # the basic ones first
    level: Level
    manner: Manner
    ranking: Ranking | None = None


class Workshop:
    """One for each worker. It keeps only caches between tasks."""

    def __init__(self, config: SamplingConfig, planner: Planner, catalog: Catalog) -> None:
        self.config, self.planner, self.catalog = config, planner, catalog
        self.sandbox = planner.sandbox
        self.evaluator = Evaluator(planner.sandbox)
        usual = _USUAL_PLANS if config.is_contest else _USUAL_PLANS_FOR_HABITS
        self.blind = BlindPlanner(planner, self.evaluator, config.seed, config.blind_plans, usual)
        self.kinds = [kind for kind in catalog.kinds.values() if is_enabled(kind, config, catalog)]
        self._rater = Rater(planner.sandbox)

    def context(self, plan: Plan, rng: Random, margin: float | None = None) -> ConstraintContext:
        trip, config = trip_of(plan), self.config
        return ConstraintContext(
            plan,
            trip,
            self.blind.plans(trip).habits,
            rng,
            config.budget_margin if margin is None else margin,
            self.planner.avoid.get(trip.target_city, ()),
            config,
            sandbox=self.sandbox,
        )

    def basics(self, trip: Trip) -> list[Constraint]:
        return [basic for basic in basic_constraints(trip) if self.config.keeps_basic_key(basic.key)]

    def selection(self, context: ConstraintContext, known_days: DayCache) -> Selection:
        """An empty one, for the context's plan, whose days are among the `known_days` if it is our own."""
        is_ours = not isinstance(self.config, FromPlansConfig)
        search = CounterSearch(
            self.planner, self.evaluator, context.plan, context.rng, realistic=is_ours, known_days=known_days
        )
        patience = _CONTEST_PATIENCE if self.config.is_contest else _TRAVELLERS_PATIENCE
        return Selection(self.catalog, context, self.basics(context.trip), self.blind, search, patience)

    def ready_made(self, context: ConstraintContext) -> list[Constraint]:
        offers = from_factories(self.catalog, context)
        return [offer for offer in offers if is_enabled(offer.kind, self.config, self.catalog)]

    def level(self, trip: Trip, constraints: list[Constraint]) -> Level:
        return self._rater.rate(Query("", trip, tuple(item.program for item in constraints), "", {})).level
