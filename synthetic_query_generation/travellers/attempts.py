"""Making one traveller's query: a party, its desires, a plan that suits them, and the wishes read off that plan."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from catalogs.constraints import Constraint
from synthetic_query_generation.config import SplitConfig
from synthetic_query_generation.registry import ConstraintContext
from synthetic_query_generation.seeds import Unusable
from synthetic_query_generation.selection import Selection
from synthetic_query_generation.tasks import Proved, Task, Workshop
from synthetic_query_generation.travellers import shoestring
from synthetic_query_generation.travellers.arranging import Read
from synthetic_query_generation.travellers.held_out import HeldOut
from synthetic_query_generation.travellers.scene import Purse, Scene
from synthetic_query_generation.travellers.stories import draw_party, draw_story
from synthetic_query_generation.travellers.wanting import Want, Wanting
from synthetic_query_generation.wishes import Wish
from tripforge.planner import Draft, ImpossibleTrip
from tripforge.travel_rules import rooms_needed
from tripforge.trip import Trip

_ATTEMPTS_PER_TRIP = 12
# By the trip's length. The longer it is, the likelier a tight budget is to make it hard, and not just medium.
_TIGHT_CHANCE = {1: 0.1, 2: 0.1, 3: 0.1, 4: 0.4, 5: 0.58}
_LONG_TRIP, _RETRIES_FOR_HARD = 4, 1  # from so many days on, so many tight queries are dropped for not being hard
_TIGHT_ATTEMPTS = 8  # after these, a party that no shoestring plan suits gets an ample budget
_ATTEMPTS_BEFORE_FILLING = 6  # after these, too few wishes are made up for with whatever the plan offers
_SHARE_BEDS = ("couple", "family", "elders", "generations")
_MOST_TAXIS = 2  # in a shoestring plan
_READY_MADE_CHANCE = 0.3
_PURSE: dict[str, Purse] = {"easy": "ample", "medium": "close", "hard": "tight"}


class Travellers:
    def __init__(self, shop: Workshop) -> None:
        assert isinstance(shop.config, SplitConfig)
        self._shop, self._config = shop, shop.config
        self._wanting = Wanting(shop.config, shop.kinds)

    def attempts(self, task: Task, rng: Random, rejections: Counter[str]) -> Iterator[Proved | str]:
        """For each plan in turn, a query or the reason why not."""
        config, wish = self._config, task.wish
        party, people = draw_party(range(config.min_people, config.max_people + 1), rng, plain=config.is_plain)
        for trip in task.trips:
            try:
                self._shop.planner.timetable.choices(trip)
            except ImpossibleTrip as impossible:
                if trip is task.trips[-1]:
                    raise Unusable("impossible_trip", str(impossible)) from impossible
                continue
            yield from self._attempts_on(replace(trip, people=people), party, wish, rng, rejections)

    def _attempts_on(
        self, trip: Trip, party: str, wish: Wish, rng: Random, rejections: Counter[str]
    ) -> Iterator[Proved | str]:
        purse = self._purse(wish, trip.days, rng)
        retries = _RETRIES_FOR_HARD if trip.days >= _LONG_TRIP and not wish.level else 0
        for attempt in range(_ATTEMPTS_PER_TRIP):
            if attempt == _TIGHT_ATTEMPTS and not wish.level:
                purse = "ample"
            scene = Scene(self._shop.planner, self._shop.catalog, trip, party, purse, rng)
            made = self._attempt(scene, wish, rejections, may_fill=attempt >= _ATTEMPTS_BEFORE_FILLING)
            if isinstance(made, Proved) and made.level != "hard" and purse == "tight" and retries:
                made, retries = "other_difficulty", retries - 1
            yield made

    def _purse(self, wish: Wish, days: int, rng: Random) -> Purse:
        if wish.level:
            return _PURSE[wish.level]
        is_tight = not self._config.is_plain and rng.random() < _TIGHT_CHANCE[min(days, max(_TIGHT_CHANCE))]
        return "tight" if is_tight else "ample"

    def _attempt(self, scene: Scene, wish: Wish, rejections: Counter[str], *, may_fill: bool) -> Proved | str:
        shop, config, held_out = self._shop, self._config, HeldOut(self._config, wish.split)
        wants = self._wanting.wants(scene, wish, held_out)
        if not (draft := _suitable_draft(scene, last_resort=may_fill)):
            return "no_plan_suits_the_party"
        context = shop.context(shop.planner.plan_of(draft, scene.known_days), scene.rng)
        is_costly = scene.purse == "tight" and len(context.facts.journeys.get("taxi", ())) > _MOST_TAXIS
        if is_costly or shop.evaluator.flaws(scene.trip, context.plan):
            return "no_plan_suits_the_party"
        selection, basics = shop.selection(context, scene.known_days), shop.basics(scene.trip)
        selection.spare_plans = shoestring.cheaper_variants(scene, draft)
        if scene.purse == "tight":  # no hotel nearby is as cheap as the plan's
            selection.spares_first = ("room_type",)
        candidates = self._candidates(context, selection, [*self._ready_made(context, wish), *wants], held_out)
        if reason := self._shortfall(candidates, wish, held_out, may_fill=may_fill):
            return reason
        for candidate in candidates:
            selection.offer(candidate, must_bite=False)
        if may_fill:
            self._fill(context, selection, wish, held_out)
        rejections += selection.rejections
        wishes = list(selection.proved)
        if reason := self._shortfall(wishes, wish, held_out, may_fill=False):
            return reason
        if wishes and not may_fill and not config.is_plain and not selection.stops_default_plan():
            return "met_by_the_default_plan"
        constraints = [*basics, *wishes]
        level = shop.level(scene.trip, constraints)
        return Proved(
            selection, constraints, level, draw_story(scene, constraints, held_out.phrases, plain=config.is_plain)
        )

    def _ready_made(self, context: ConstraintContext, wish: Wish) -> list[Want]:
        """What upstream's factories offer for this plan: one of each key that is demanded, and perhaps one more."""
        offers = self._shop.ready_made(context)
        context.rng.shuffle(offers)
        wants: dict[str, Want] = {}
        for offer in offers:
            quota = wish.keys.get(offer.key, wish.families.get(offer.kind.family))
            is_demanded = bool(quota) or offer.key in self._config.priority_constraint_keys
            if is_demanded or (quota is None and not wants and context.rng.random() < _READY_MADE_CHANCE):
                wants.setdefault(offer.key, Want(offer.key, _always(offer), is_demanded))
        return list(wants.values())

    def _candidates(
        self, context: ConstraintContext, selection: Selection, wants: Sequence[Want], held_out: HeldOut
    ) -> list[Constraint]:
        found: list[Constraint] = []
        for want in wants:
            candidate = want.read(context) if len(found) < self._config.max_constraints else None
            if candidate and selection.holds(candidate) and not held_out.forbids([want.key, *_keys(found)]):
                found.append(candidate)
        return found

    def _fill(self, context: ConstraintContext, selection: Selection, wish: Wish, held_out: HeldOut) -> None:
        kinds = self._wanting.fillers(wish)
        for kind in context.rng.sample(kinds, len(kinds)):
            keys = _keys(list(selection.proved))
            if len(keys) >= self._config.min_constraints:
                return
            if kind.key not in keys and not held_out.forbids([kind.key, *keys]) and (found := kind.sample(context)):
                selection.offer(found, must_bite=False)

    def _shortfall(self, wishes: Sequence[Constraint], wish: Wish, held_out: HeldOut, *, may_fill: bool) -> str | None:
        config, keys = self._config, _keys(wishes)
        if any(wanted and key not in keys for key, wanted in wish.keys.items()):
            return "key_quota_not_met"
        families = {constraint.kind.family for constraint in wishes}
        if any(wanted and family not in families for family, wanted in wish.families.items()):
            return "family_quota_not_met"
        if sum(key in config.priority_constraint_keys for key in keys) < config.min_priority_constraints:
            return "not_enough_priority_constraints"
        if may_fill:
            return None
        if len(keys) < config.min_constraints:
            return "not_enough_valid_candidates"
        return "nothing_held_out" if held_out.lacks(keys) else None


def _suitable_draft(scene: Scene, *, last_resort: bool) -> Draft | None:
    """A plan that gives up the party's leanings is seldom cheap enough for a tight purse."""
    is_tight = scene.purse == "tight"
    if is_tight:
        shoestring.book_the_cheapest(scene)
    make = scene.planner.draft_to_taste if is_tight and not last_resort else scene.planner.draft
    try:
        draft = make(scene.trip, scene.rng, scene.taste)
    except ImpossibleTrip:
        return None
    if draft is None:
        return None
    if is_tight or scene.sort in _SHARE_BEDS:
        draft = _two_to_a_room(draft)
    return shoestring.with_cheaper_meals(scene, draft) if is_tight else draft


def _two_to_a_room(draft: Draft) -> Draft:
    """The planner books a bed for everyone, which would put a couple into two double rooms."""
    for slot, stop in list(draft.stops()):
        if stop.type == "accommodation":
            draft = draft.spliced(slot, 1, stop.replaced(rooms=rooms_needed(draft.trip.people)))
    return draft


def _keys(constraints: Sequence[Constraint]) -> list[str]:
    return [constraint.key for constraint in constraints]


def _always(constraint: Constraint) -> Read:
    return lambda _: constraint
