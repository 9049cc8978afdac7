import pytest

import tripforge
from catalogs.goals import GOALS
from tests.support.solving import MEAL, VISIT, budget, query, record, wants, write_queries
from tripforge.errors import InputError
from tripforge.evaluator.goals import Goal
from tripforge.planner.draft import draft_of
from tripforge.solver.comfort import missed_meals
from tripforge.solver.optimising import MOST_VISITS_A_DAY
from tripforge.solver.solver import Solver

FARES = (
    "minimize fares\nfares=0\nfor a in allactivities(plan):\n  fares+=innercity_transport_cost(activity_transports(a))"
)


@pytest.fixture(scope="module")
def solver(demo_en):
    return Solver(demo_en, time_limit=2)


@pytest.mark.parametrize("key", [*GOALS, "of the user's own"])
def test_knowing_the_goal_gives_a_better_plan_that_is_still_realistic(solver, demo_en, key):
    sight = solver.planner.atlas("Shanghai").famous[3].name
    source = GOALS[key].source(sight) if key in GOALS else FARES
    programs, goal = (wants(VISIT, sight), budget(MEAL, 4000)), Goal.of({"preference_py": source})
    blind, knowing = solver.solve(query(*programs)), solver.solve(query(*programs, preference_py=source))
    assert solver.evaluator.judge(query(*programs), knowing.plan).strict
    assert goal.sign * (knowing.preference_py.true_score - goal.score(blind.plan, demo_en)) > 0
    before, after = (draft_of(solution.plan, demo_en) for solution in (blind, knowing))
    assert len(missed_meals(after)) <= len(missed_meals(before))
    assert max(sum(stop.type == "attraction" for stop in day) for day in after.days) <= MOST_VISITS_A_DAY


@pytest.mark.parametrize(
    ("source", "why"),
    [("maximise n\nn=1", "first line"), ("maximize n\nn=1/0", "no value"), ("maximize n\nimport os", "line 1")],
)
def test_a_goal_that_cannot_be_followed_is_said_so(solver, source, why):
    solution = solver.solve(query(preference_py=source))
    assert solution.status == "solved"
    assert "preference_py was not optimised" in solution.explanation and why in solution.explanation


def test_a_folder_is_not_resumed_for_another_goal(tmp_path):
    queries = write_queries(tmp_path / "queries.jsonl", [record(preference_py=FARES)])
    assert tripforge.solve(queries, tmp_path / "plans", sandbox="demo", time_limit=0.2).optimised == 1
    write_queries(queries, [record(preference_py=FARES.replace("minimize", "maximize"))])
    with pytest.raises(InputError):
        tripforge.solve(queries, tmp_path / "plans", sandbox="demo", time_limit=0.2)
