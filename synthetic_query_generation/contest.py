"""The contest preset: many exact requirements, read off a seed plan and listed in the catalog's own sentences."""

import zlib
from collections import Counter
from collections.abc import Iterator
from random import Random

import msgspec

from catalogs.constraints import Wording
from synthetic_query_generation.config import FromPlansConfig
from synthetic_query_generation.sampler import Sampler
from synthetic_query_generation.seeds import Unusable, given_seed, planned_seeds, require_flawless
from synthetic_query_generation.tasks import Proved, Task, Workshop
from tripforge.planner.schedule import DayCache
from tripforge.plans import Plan

_ATTEMPTS_FOR_LEAD = 4
_ATTEMPTS_ON_GIVEN_PLAN = 12
_TIGHT_MARGIN = 0.01


def contest_attempts(shop: Workshop, task: Task, rng: Random, rejections: Counter[str]) -> Iterator[Proved | str]:
    """For each seed plan in turn, a query or the reason why not."""
    # Left to itself the solver finds most of these easy. What stops it is a budget that leaves no room.
    is_tight = task.wish.level in ("medium", "hard")
    wish = task.wish._replace(lead="total_budget") if task.wish.level == "hard" else task.wish
    known_days = DayCache()
    for attempt, plan in enumerate(_seed_plans(shop, task, rng, known_days)):
        context = shop.context(plan, rng, min(_TIGHT_MARGIN, shop.config.budget_margin) if is_tight else None)
        selection, basics = shop.selection(context, known_days), shop.basics(context.trip)
        if task.source_uid and (failing := [basic.key for basic in basics if not selection.holds(basic)]):
            raise Unusable("selected_constraints_failed_validation", f"the plan fails {', '.join(failing)}")
        sampler = Sampler(shop.config, wish, context, selection, shop.kinds, shop.ready_made(context))
        reason = sampler.fill(needs_lead=not task.source_uid and attempt < _ATTEMPTS_FOR_LEAD)
        rejections += selection.rejections
        if reason:
            yield reason
            continue
        if not task.source_uid:
            require_flawless(plan, shop.evaluator)
        constraints = [*basics, *rng.sample(list(selection.proved), len(selection.proved))]
        phrasings = tuple(rng.randrange(constraint.kind.phrasings) for constraint in constraints)
        yield Proved(
            selection, constraints, shop.level(context.trip, constraints), Wording(shop.config.style, phrasings)
        )


def _seed_plans(shop: Workshop, task: Task, rng: Random, known_days: DayCache) -> Iterator[Plan]:
    config = shop.config
    if not isinstance(config, FromPlansConfig):
        return planned_seeds(shop.planner, task.trips, rng, frugal=task.wish.level == "hard", known_days=known_days)
    if task.problem:
        raise Unusable("malformed_plan", task.problem)
    plan = msgspec.json.decode(zlib.decompress(task.packed_plan))
    seed = given_seed(plan, shop.evaluator, shop.sandbox, rework=not config.validate_seed_commonsense)
    return iter([seed] * _ATTEMPTS_ON_GIVEN_PLAN)
