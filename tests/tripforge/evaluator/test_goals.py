import pytest

from tests.support.tiny_world import at, make_plan, query, sound_days
from tripforge.errors import InputError
from tripforge.evaluator import Verdict, summarise
from tripforge.evaluator.report import describe_scores

COST = "minimize cost\ncost=0\nfor a in allactivities(plan):\n  cost+=activity_cost(a)"
JOURNEYS = "maximize n\nn=0\nfor a in allactivities(plan):\n  n+=activity_transports(a)!=[]"


def wishing(goal, typical, best, *programs):
    return query(*programs, preference_py=goal, preference_typical=typical, preference_best=best)


@pytest.fixture
def cost(evaluator, plan):
    return evaluator.judge(query(preference_py=COST), plan).preference_py.score


@pytest.mark.parametrize(
    ("typical", "best", "place", "beats_best"),
    [(30, -10, 0.75, False), (0, -10, 0, False), (-5, -10, 0, False), (10, 0, 1, False), (20, 10, 1, True)],
)
def test_a_place_runs_from_the_typical_score_to_the_best(evaluator, plan, cost, typical, best, place, beats_best):
    verdict = evaluator.judge(wishing(COST, cost + typical, str(cost + best)), plan)
    own = Verdict.from_json(verdict.to_json()).preference_py
    assert (own.true_score, own.place, own.beats_best) == (cost, place, beats_best)


def test_a_shaved_figure_moves_the_benchmarks_score_and_never_the_place(evaluator, plan, cost):
    asked = wishing(COST, cost + 1, cost - 1)
    at(plan, 1, 2)["cost"] -= 0.004  # passes for rounding
    own = evaluator.judge(asked, plan).preference_py
    assert (own.score, own.place) == (pytest.approx(cost - 0.004), 0.5)
    at(plan, 1, 3).update(rooms=0, cost=0)
    verdict = evaluator.judge(asked, plan)
    assert verdict.valid and verdict.preference_py.score < cost - 1
    assert (verdict.preference_py.true_score, verdict.preference_py.place) == (None, 0)


def test_a_mean_of_nothing_is_not_the_least_mean(evaluator, plan):
    own = evaluator.judge(wishing("minimize mean\nmean=-1", 10, 2), plan).preference_py
    assert (own.score, own.place) == (-1, 0)


def test_failed_plans_count_in_the_mean_place_of_all_goals(evaluator, sandbox, cost):
    plan = make_plan(sandbox, sound_days())
    cases = [
        (wishing(COST, cost + 10, cost + 5), plan),
        (wishing(COST, cost + 10, cost, "result=False"), plan),
        (wishing(JOURNEYS, 0, 1), {}),
        (wishing(JOURNEYS, 0, 1), {}),
        (query(preference_py=JOURNEYS), plan),
    ]
    scores = summarise(evaluator.judge(*case) for case in cases)
    assert scores.preference_place == 0.25
    assert [(goal.placed, goal.place, goal.beat_best) for goal in scores.preference_py.values()] == [
        (2, 0, 0),
        (2, 0.5, 1),
    ]
    assert "place 0.500; 1 better than the best found" in describe_scores(scores)


@pytest.mark.parametrize(("typical", "best"), [(5, 5), (5, 9), (5, None), ("five", 1), ("inf", 1), ([5], 1)])
def test_stored_scores_that_make_no_scale_are_refused(evaluator, plan, typical, best):
    with pytest.raises(InputError, match="q1 has preference_typical"):
        evaluator.judge(wishing(COST, typical, best), plan)
