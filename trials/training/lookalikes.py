"""Choosing the counter-plan that looks most like the seed plan.

Breaking a requirement tends to leave a plan shorter and less tidy, and a model could learn that instead of the request.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import msgspec

from tripforge.clock import to_minutes
from tripforge.planner.counter import CounterSearch
from tripforge.plans import Plan

_OTHERS_SOUGHT = 8


class Looks(NamedTuple):
    """What can be seen of a plan without its request, each in steps of about one stop."""

    stops: float
    length: float
    taxi_rides: float
    idleness: float
    longest_wait: float
    odd_times: float
    unevenness: float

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
            longest_wait=max(waits, default=0) / 20,
            odd_times=odd_times / 2,
            unevenness=max(map(len, days)) - min(map(len, days)),
        )

    def distance(self, other: "Looks") -> float:
        return sum(abs(own - theirs) for own, theirs in zip(self, other, strict=True))


def lookalike(search: CounterSearch, seed_plan: Plan, stored: Plan, programs: Sequence[str], broken: int) -> Plan:
    """The nearest in looks of the stored counter-plan and some others that break the same program alone."""
    kept = [program for index, program in enumerate(programs) if index != broken]
    others = (search.find(programs[broken], kept) for _ in range(_OTHERS_SOUGHT))
    seed_looks = Looks.of(seed_plan)
    return min([stored, *filter(None, others)], key=lambda plan: Looks.of(plan).distance(seed_looks))
