"""One record with its proofs, as a pure function of its task, the settings and the sandbox."""

import zlib
from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import msgspec

from catalogs.constraints import KINDS, Constraint, basic_constraints, compose_text, signature
from synthetic_query_generation.config import UID_DIGITS, FromPlansConfig, SamplingConfig
from synthetic_query_generation.difficulty import BlindPlanner
from synthetic_query_generation.exclusion import outline
from synthetic_query_generation.registry import ConstraintContext, ConstraintGeneratorRegistry
from synthetic_query_generation.sampler import Sampler
from synthetic_query_generation.seeds import Unusable, given_seed, planned_seeds, require_flawless
from synthetic_query_generation.selection import Selection
from synthetic_query_generation.slots import Outcome, Slot
from synthetic_query_generation.wishes import OR_KEY, Wish, is_enabled, is_logic
from tripforge.dataset import DatasetRecord, Difficulty, GenerationProfile
from tripforge.dataset.layout import seed_plan_name
from tripforge.evaluator import Evaluator
from tripforge.hashing import digest, keyed_random
from tripforge.planner import Planner
from tripforge.planner.counter import CounterSearch
from tripforge.plans import Plan, plan_digest, trip_of
from tripforge.queries import Trip
from tripforge.writing import gzip_bytes, json_bytes

_ATTEMPTS_FOR_LEAD = 4
_ATTEMPTS_ON_GIVEN_PLAN = 12
# While requirements are chosen, at least this share of the usual plans must go on meeting them all.
_LEAST_PASSING = {"easy": 0.45, "medium": 0.15}


class Task(NamedTuple):
    number: int
    key: str  # names the task's random stream
    wish: Wish
    trips: tuple[Trip, ...]  # in the order to try them
    # Set when the seed plan is given and not to be planned:
    source_uid: str = ""
    packed_plan: bytes = b""  # compressed JSON
    problem: str = ""  # why it could not be read


class RecordMaker:
    """The job that workers run. It keeps only caches between tasks."""

    def __init__(self, config: SamplingConfig, planner: Planner, registry: ConstraintGeneratorRegistry) -> None:
        self._config, self._planner, self._registry = config, planner, registry
        self._sandbox = planner.sandbox
        self._evaluator = Evaluator(planner.sandbox)
        self._blind = BlindPlanner(planner, self._evaluator, config.seed, config.blind_plans)
        self._kinds = [kind for kind in registry.kinds.values() if is_enabled(kind, config)]

    def __reduce__(self) -> tuple[type["RecordMaker"], tuple[object, ...]]:
        return RecordMaker, (self._config, self._planner, self._registry)

    def __call__(self, task: Task) -> Outcome:
        rng = keyed_random(task.key)
        slot = Slot(task.number, task.source_uid, task.wish.split)
        rejections: Counter[str] = Counter()
        outcome = Outcome(slot)
        try:
            for attempt, plan in enumerate(self._seed_plans(task, rng)):
                needs_lead = not task.source_uid and attempt < _ATTEMPTS_FOR_LEAD
                made = self._attempt(task, slot, plan, rng, rejections, needs_lead=needs_lead)
                if isinstance(made, Outcome):
                    outcome, slot.reason = made, None
                    break
                slot.reason = made
                rejections[made] += 1
        except Unusable as unusable:
            slot.reason, slot.detail = unusable.args
            rejections[unusable.args[0]] += 1
        slot.rejections = dict(sorted(rejections.items()))
        return outcome

    def _seed_plans(self, task: Task, rng: Random) -> Iterator[Plan]:
        if not isinstance(self._config, FromPlansConfig):
            return planned_seeds(self._planner, task.trips, rng)
        if task.problem:
            raise Unusable("malformed_plan", task.problem)
        plan = msgspec.json.decode(zlib.decompress(task.packed_plan))
        seed = given_seed(plan, self._evaluator, self._sandbox, rework=not self._config.validate_seed_commonsense)
        return iter([seed] * _ATTEMPTS_ON_GIVEN_PLAN)

    def _attempt(
        self, task: Task, slot: Slot, plan: Plan, rng: Random, rejections: Counter[str], *, needs_lead: bool
    ) -> Outcome | str:
        """A record from this seed plan, or the reason why not."""
        config, trip = self._config, trip_of(plan)
        habits = self._blind.plans(trip).habits
        avoid = self._planner.avoid.get(trip.target_city, ())
        context = ConstraintContext(plan, trip, habits, rng, config.budget_margin, avoid, config)
        basics = [basic for basic in basic_constraints(trip) if config.keeps_basic_key(basic.key)]
        planned = not isinstance(config, FromPlansConfig)
        search = CounterSearch(self._planner, self._evaluator, plan, rng, realistic=planned)
        selection = Selection(
            self._sandbox, context, basics, self._blind, search, _LEAST_PASSING.get(task.wish.level or "", 0)
        )
        if not planned and (failing := [basic.key for basic in basics if not selection.holds(basic)]):
            raise Unusable("selected_constraints_failed_validation", f"the plan fails {', '.join(failing)}")
        ready_made = [item for item in self._registry.from_factories(context) if is_enabled(item.kind, config)]
        reason = Sampler(config, task.wish, context, selection, self._kinds, ready_made).fill(needs_lead=needs_lead)
        rejections += selection.rejections
        if reason:
            return reason
        if planned:
            require_flawless(plan, self._evaluator)
        sampled = rng.sample(list(selection.proved), len(selection.proved))
        constraints = [*basics, *sampled]
        if not all(map(selection.holds, constraints)):
            return "selected_constraints_failed_validation"
        difficulty = self._blind.measure(trip, [constraint.program for constraint in (*sampled, *basics)])
        if task.wish.level not in (None, difficulty.level):
            return "other_difficulty"

        return self._outcome(task, slot, plan, constraints, difficulty, selection, search, rng)

    def _outcome(
        self,
        task: Task,
        slot: Slot,
        plan: Plan,
        constraints: list[Constraint],
        difficulty: Difficulty,
        selection: Selection,
        search: CounterSearch,
        rng: Random,
    ) -> Outcome:
        config, trip = self._config, trip_of(plan)
        slot.plan_digest = plan_digest(trip, plan["itinerary"])
        asked = [item if item.key in KINDS else item.program for item in constraints]
        slot.signature = signature(trip, asked)
        if config.exclude:
            slot.outline = outline(trip, asked, self._sandbox.known_cities)
        slot.uid = f"{config.uid_prefix}_{digest(task.key, slot.signature)[:UID_DIGITS]}"
        slot.source_uid = task.source_uid or f"plan_{slot.plan_digest}"
        slot.level, slot.unrealistic = difficulty.level, bool(search.loopholes)
        slot.keys = [constraint.key for constraint in constraints]
        record = self._record(slot.uid, slot, trip, constraints, difficulty, selection, rng)
        counter_plans = msgspec.json.encode([selection.proved.get(constraint) for constraint in constraints])
        return Outcome(slot, json_bytes(record), json_bytes(plan), gzip_bytes(counter_plans, level=3))

    def _record(
        self,
        uid: str,
        slot: Slot,
        trip: Trip,
        constraints: list[Constraint],
        difficulty: Difficulty,
        selection: Selection,
        rng: Random,
    ) -> DatasetRecord:
        config, lang = self._config, self._sandbox.lang
        phrasings = [rng.randrange(constraint.kind.phrasings) for constraint in constraints]
        sentences, text = compose_text(trip, constraints, phrasings, lang, config.style)
        profile = GenerationProfile(
            lang=lang,
            sampled_constraints=len(selection.proved),
            valid_candidate_constraints=len(selection.proved),
            rejected_candidate_constraints=selection.rejections.total(),
            constraint_keys=slot.keys,
            constraint_categories=[constraint.category for constraint in constraints],
            constraint_tags=[list(constraint.tags) for constraint in constraints],
            constraint_metadata=[constraint.metadata for constraint in constraints],
            logic_constraint_count=sum(is_logic(constraint.kind) for constraint in constraints),
            priority_constraint_count=sum(key in config.priority_constraint_keys for key in slot.keys),
            or_constraint_count=slot.keys.count(OR_KEY),
            not_constraint_count=sum("not_constraint" in constraint.tags for constraint in constraints),
            style=config.style,
            phrasings=phrasings,
            split=slot.split,
            difficulty=difficulty,
        )
        return DatasetRecord(
            uid=uid,
            tag=config.tag,
            **trip.as_fields(),
            hard_logic_py=[constraint.program for constraint in constraints],
            hard_logic_nl=sentences,
            nature_language=text,
            source_plan_uid=slot.source_uid,
            seed_plan_path=seed_plan_name(uid) if config.keeps_seed_plans else None,
            generation_profile=profile,
        )
