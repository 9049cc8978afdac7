"""One record with its proofs, as a pure function of its task, the settings and the sandbox."""

from collections import Counter
from random import Random

import msgspec

from catalogs.catalog import Catalog
from catalogs.constraints import BUILTIN_KINDS, Wording, signature
from synthetic_query_generation.config import UID_DIGITS, SamplingConfig
from synthetic_query_generation.contest import contest_attempts
from synthetic_query_generation.exclusion import outline
from synthetic_query_generation.goals import Ranker
from synthetic_query_generation.seeds import Unusable
from synthetic_query_generation.slots import Outcome, Slot
from synthetic_query_generation.tasks import Proved, Task, Workshop
from synthetic_query_generation.travellers.attempts import Travellers
from synthetic_query_generation.wishes import OR_KEY, is_logic
from tripforge.dataset import DatasetRecord, GenerationProfile
from tripforge.dataset.layout import seed_plan_name
from tripforge.dataset.shards import gzipped_file
from tripforge.hashing import digest, keyed_random
from tripforge.planner import Planner
from tripforge.plans import plan_digest
from tripforge.queries import Query
from tripforge.writing import json_bytes


class RecordMaker:
    """The job that workers run."""

    def __init__(self, config: SamplingConfig, planner: Planner, catalog: Catalog) -> None:
        self._config = config
        self._shop = Workshop(config, planner, catalog)
        self._travellers = None if config.is_contest else Travellers(self._shop)
        self._ranker = Ranker(planner) if config.has_goals else None

    def __reduce__(self) -> tuple[type["RecordMaker"], tuple[object, ...]]:
        return RecordMaker, (self._config, self._shop.planner, self._shop.catalog)

    def __call__(self, task: Task) -> Outcome:
        rng = keyed_random(task.key)
        slot = Slot(task.number, task.source_uid, task.wish.split)
        rejections: Counter[str] = Counter()
        outcome = Outcome(slot)
        if self._travellers:
            attempts = self._travellers.attempts(task, rng, rejections)
        else:
            attempts = contest_attempts(self._shop, task, rng, rejections)
        try:
            for attempt in attempts:
                made = self._with_goal(task, attempt, rng)
                slot.reason = made if isinstance(made, str) else self._objection(task, made)
                if isinstance(made, Proved) and not slot.reason:
                    outcome = self._outcome(task, slot, made)
                    break
                rejections[str(slot.reason)] += 1
        except Unusable as unusable:
            slot.reason, slot.detail = unusable.args
            rejections[unusable.args[0]] += 1
        slot.rejections = dict(sorted(rejections.items()))
        return outcome

    def _with_goal(self, task: Task, made: Proved | str, rng: Random) -> Proved | str:
        """Finding the best plan is the slowest step, so it is spent only on a query that is otherwise kept."""
        if not (self._ranker and task.wish.goal) or isinstance(made, str) or self._objection(task, made):
            return made
        query = Query("", made.selection.trip, tuple(item.program for item in made.constraints), "", {})
        ranking = self._ranker.rank(query, made.selection.seed_plan, task.wish.goal, rng)
        return ranking if isinstance(ranking, str) else made._replace(ranking=ranking)

    def _objection(self, task: Task, proved: Proved) -> str | None:
        if task.wish.level not in (None, proved.level):
            return "other_difficulty"
        if not all(map(proved.selection.holds, proved.constraints)):
            return "selected_constraints_failed_validation"
        return None

    def _outcome(self, task: Task, slot: Slot, proved: Proved) -> Outcome:
        config, selection, constraints = self._config, proved.selection, proved.constraints
        plan, trip = selection.seed_plan, selection.trip
        slot.plan_digest = plan_digest(trip, plan["itinerary"])
        asked = [item if item.key in BUILTIN_KINDS else item.program for item in constraints]
        slot.signature = signature(trip, asked)
        if config.exclude:
            slot.outline = outline(trip, asked, self._shop.sandbox.known_cities)
        slot.uid = f"{config.uid_prefix}_{digest(task.key, slot.signature)[:UID_DIGITS]}"
        slot.source_uid = task.source_uid or f"plan_{slot.plan_digest}"
        slot.level, slot.unrealistic = proved.level, selection.uses_loopholes
        slot.keys = [constraint.key for constraint in constraints]
        telling = self._shop.catalog.tell(trip, constraints, proved.manner)
        record = DatasetRecord(
            uid=slot.uid,
            tag=config.tag,
            **trip.as_fields(),
            hard_logic_py=telling.programs,
            hard_logic_nl=telling.sentences,
            nature_language=telling.text,
            source_plan_uid=slot.source_uid,
            seed_plan_path=seed_plan_name(slot.uid) if config.keeps_seed_plans else None,
            generation_profile=self._profile(slot, proved),
        )
        counter_plans = msgspec.json.encode([selection.proved.get(constraint) for constraint in constraints])
        goal_plans = []
        if ranking := proved.ranking:
            record = msgspec.structs.replace(record, **ranking.fields(self._shop.sandbox.lang))
            slot.has_goal, goal_plans = True, [json_bytes(ranking.typical_plan), json_bytes(ranking.best_plan)]
        return Outcome(slot, json_bytes(record), json_bytes(plan), gzipped_file(counter_plans), *goal_plans)

    def _profile(self, slot: Slot, proved: Proved) -> GenerationProfile:
        selection, constraints, manner = proved.selection, proved.constraints, proved.manner
        programs = [constraint.program for constraint in reversed(constraints)]  # the basic ones seldom fail
        profile = GenerationProfile(
            lang=self._shop.sandbox.lang,
            sampled_constraints=len(selection.proved),
            valid_candidate_constraints=len(selection.proved),
            rejected_candidate_constraints=selection.rejections.total(),
            constraint_keys=slot.keys,
            constraint_categories=[constraint.category for constraint in constraints],
            constraint_tags=[list(constraint.tags) for constraint in constraints],
            constraint_metadata=[constraint.metadata for constraint in constraints],
            logic_constraint_count=sum(is_logic(constraint.kind) for constraint in constraints),
            priority_constraint_count=sum(key in self._config.priority_constraint_keys for key in slot.keys),
            or_constraint_count=slot.keys.count(OR_KEY),
            not_constraint_count=sum("not_constraint" in constraint.tags for constraint in constraints),
            split=slot.split,
            difficulty=self._shop.blind.difficulty(selection.trip, programs, proved.level),
        )
        if isinstance(manner, Wording):
            profile.style, profile.phrasings = str(manner.style), list(manner.phrasings)
        else:
            profile.story = msgspec.to_builtins(manner)
        return profile
