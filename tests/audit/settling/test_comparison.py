import pytest

from audit.settling import compare_programs
from tests.support.program_styles import spelled_out
from tests.support.queries import old_set, one_of, program, query
from tripforge.dsl import compile_program
from tripforge.solver import Solver

BASICS = program("trip_days", days=2), program("tickets_match_people", tickets=3), program("taxi_cars", cars=1)


def meals(test):
    return spelled_out(f"t=0\neach:\n  if MEAL: t+=@cost\nresult={test}")


def sights(test):
    return spelled_out(f"n=0\neach:\n  if SIGHT: n+=1\nresult={test}")


def leaves_by(clock):
    return f"result=activity_start_time(allactivities(plan)[0])<='{clock}'"


def visits(name):
    return old_set(f"{name!r} in seen")


@pytest.fixture(scope="module")
def solver(demo_en):
    return Solver(demo_en)


@pytest.fixture(scope="module")
def compare(solver):
    def run(own, others, *plans):
        return compare_programs(query("", *BASICS, *own, days=2), others, solver, *plans)

    return run


@pytest.fixture(scope="module")
def places(demo_en):
    return list(demo_en.city("Beijing").attractions)


def test_the_same_requirements_agree_however_they_are_written_and_divided(compare, places):
    own = [program("restaurant_budget", limit=1500), program("required_attraction_names", names=tuple(places[:2]))]
    others = [visits(places[1]), meals("t/people_count(plan)<=500"), visits(places[0])]
    comparison = compare(own, others)
    assert comparison.outcome == "same"
    assert comparison.plans_tried > 20


@pytest.mark.parametrize(
    ("own", "others", "rejected_by"),
    [
        ([meals("t<=1500")], [meals("t<=1501")], "query"),
        ([meals("t<=1500")], [meals("t<=1499")], "others"),
        ([meals("t<=1500")], [], "query"),
        ([], [meals("t<=9000")], "others"),
        ([meals("t<=1500")], [program("total_budget", limit=1500)], "others"),
        ([sights("n>=2")], [sights("n>2")], "others"),
        ([sights("n<=3")], [sights("n<=4")], "query"),
        ([leaves_by("12:00")], [leaves_by("12:01")], "query"),
        ([meals("t<=1500"), program("total_budget", limit=9000)], [meals("t<=1500"), meals("t<=9000")], "query"),
    ],
)
def test_a_difference_comes_with_a_plan_that_shows_it(compare, demo_en, own, others, rejected_by):
    found = compare(own, others).disagreement
    assert found.rejected_by == rejected_by
    meets = [all(compile_program(source).holds(found.plan, demo_en) for source in side) for side in (own, others)]
    assert meets == [rejected_by == "others", rejected_by == "query"]


def test_a_plan_that_is_not_adjusted_is_valid(compare, solver, places):
    either = old_set(f"{places[0]!r} in seen or {places[1]!r} in seen")
    for others in ([visits(places[0])], [visits(places[1])], [visits(places[0]), visits(places[1])]):
        found = compare([either], others).disagreement
        assert (found.rejected_by, found.adjustment) == ("others", "")
        assert not solver.evaluator.commonsense(query("", days=2).trip, found.plan)


def test_the_limit_in_one_branch_of_an_either_or_is_tested(compare, places):
    def either(limit):
        return one_of(("required_attraction_names", {"names": (places[0],)}), ("restaurant_budget", {"limit": limit}))

    assert compare([either(900)], [either(901)]).outcome == "different"


def test_what_goes_unsaid_need_not_be_written_but_must_be_right(compare):
    assert compare([], []).outcome == "same"
    assert compare([], [program("tickets_match_people", tickets=2)]).outcome == "different"


def test_a_given_plan_that_proves_nothing_is_replaced(compare, solver):
    seed = solver.solve(query("", *BASICS, meals("t<=1500"), days=2), improve=False).plan
    assert compare([meals("t<=1500")], [], {"itinerary": 3}, [None, None, None, seed]).outcome == "different"


def test_nothing_is_decided_without_a_plan_or_on_an_error(compare):
    assert compare(["result=False"], ["result=False"]).outcome == "undecided"
    assert compare([meals("t<=1500")], [meals("t<='1500'")]).outcome == "undecided"
