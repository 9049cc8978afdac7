"""Taking the giveaways out of a pair.

Breaking a requirement tends to leave a plan shorter and less tidy, and a model could learn that instead of the request.
So half of the counter-plans are edited until they differ from the seed plan in the opposite way.
"""

from itertools import pairwise
from random import Random
from typing import NamedTuple

import msgspec

from tripforge.clock import to_minutes
from tripforge.evaluator import Evaluator
from tripforge.planner import Draft, ImpossibleTrip, Planner
from tripforge.planner.draft import draft_of
from tripforge.planner.edits import Editor
from tripforge.planner.schedule import DayCache, realise
from tripforge.plans import Plan
from tripforge.queries import Query

_EDITS_TRIED = 100


class Looks(NamedTuple):
    """What can be seen of a plan without its request, each in steps of about one stop."""

    stops: float
    length: float
    taxi_rides: float
    idleness: float
    longest_wait: float
    odd_times: float

    @classmethod
    def of(cls, plan: Plan) -> "Looks":
        days = [day["activities"] for day in plan["itinerary"]]
        activities = [activity for day in days for activity in day]
        waits = [
            to_minutes((later["transports"] or [later])[0]["start_time"]) - to_minutes(earlier["end_time"])
            for day in days
            for earlier, later in pairwise(day)
        ]
        odd_times = sum(to_minutes(activity["start_time"]) % 5 != 0 for activity in activities)
        text = msgspec.json.encode(plan)
        return cls(
            stops=len(activities),
            length=len(text) / 500,
            taxi_rides=text.count(b'"taxi"') / 2,
            idleness=sum(waits) / 60,
            longest_wait=max(waits, default=0) / 60,
            odd_times=odd_times / 2,
        )

    def distance(self, other: "Looks") -> float:
        return sum(abs(own - theirs) for own, theirs in zip(self, other, strict=True))

    def mirrored_in(self, centre: "Looks") -> "Looks":
        return Looks(*(2 * middle - own for own, middle in zip(self, centre, strict=True)))


class Leveller:
    def __init__(self, planner: Planner) -> None:
        self._planner, self._evaluator = planner, Evaluator(planner.sandbox)

    def levelled(self, query: Query, seed_plan: Plan, counter_plan: Plan, rng: Random) -> Plan:
        """A realistic plan that breaks just what the counter-plan breaks."""
        if rng.random() < 0.5:
            return counter_plan
        aim = Looks.of(counter_plan).mirrored_in(Looks.of(seed_plan))
        verdicts = self._evaluator.judge(query, counter_plan).hard
        editor, known_days = Editor(self._planner, query.trip, rng), DayCache()
        best, draft = counter_plan, draft_of(counter_plan, self._planner.sandbox)
        looks = Looks.of(best)
        for _ in range(_EDITS_TRIED):
            edited = _edit(editor, draft, lacks_stops=looks.stops < aim.stops)
            plan = realise(edited, editor.city, known_days) if edited else None
            if not edited or not plan or (new_looks := Looks.of(plan)).distance(aim) >= looks.distance(aim):
                continue
            verdict = self._evaluator.judge(query, plan)
            if verdict.passes_commonsense and not verdict.realism and verdict.hard == verdicts:
                best, draft, looks = plan, edited, new_looks
        return best


def _edit(editor: Editor, draft: Draft, *, lacks_stops: bool) -> Draft | None:
    rng = editor.rng
    try:
        if lacks_stops and rng.random() < 0.5:
            return editor.add(draft, rng.randrange(len(draft.days)), rng.choice(("attraction", "breakfast")))
        if (slot := editor.pick([slot for slot, _ in draft.stops()])) and rng.random() < 0.4:
            return editor.retime(draft, slot, longer=rng.choice((15, 30, 60)))  # into any wait that follows
        return editor.random_edit(draft)
    except ImpossibleTrip:
        return None
