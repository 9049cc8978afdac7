import pytest

from synthetic_query_generation.difficulty import BlindPlanner
from tripforge.evaluator import Evaluator
from tripforge.planner import Planner
from tripforge.queries import Trip


def plans_for(sandbox, *trips):
    """The blind plans of the last trip, made after those of the others."""
    blind = BlindPlanner(Planner(sandbox), Evaluator(sandbox), seed=1, sample_size=20, usual_size=10)
    for trip in trips:
        found = blind.plans(trip)
        plans = [plan.for_party(trip.people) for plan in (*found.default, *found.usual, *found.held_out)]
    return plans


@pytest.mark.parametrize("days", range(1, 8))
def test_blind_plans_are_flawless_and_do_not_depend_on_earlier_trips(demo_zh, days):
    trip, evaluator = Trip("上海", "苏州", days, 5), Evaluator(demo_zh)
    plans = plans_for(demo_zh, trip)
    assert len({repr(plan) for plan in plans}) == 31
    assert not any(evaluator.schema(plan) or evaluator.flaws(trip, plan) for plan in plans)
    assert plans_for(demo_zh, Trip("上海", "苏州", 5, 2), Trip("上海", "苏州", 3, 5), trip) == plans
