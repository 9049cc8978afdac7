import pytest

from catalogs.goals import GOALS, recognise_goal
from tests.support.tiny_world import make_plan, write_tiny_sandbox
from tripforge.clock import to_minutes
from tripforge.evaluator.goals import Goal


@pytest.mark.parametrize("place", ["西湖", "Children's Park", 'The "Bund" \\ {place}'])
@pytest.mark.parametrize("kind", GOALS.values(), ids=GOALS)
def test_a_goal_is_recognised_with_its_place(kind, place):
    assert recognise_goal(kind.source(place)) == (kind, place if kind.names_a_place else "")
    assert recognise_goal(kind.source(place) + "*2") is None
    assert Goal.of({"preference_py": kind.source(place)}).fault is None


def test_each_goal_measures_what_its_wording_says(tmp_path):
    sandbox = write_tiny_sandbox(tmp_path)
    plan = make_plan(sandbox)
    activities = [activity for day in plan["itinerary"] for activity in day["activities"]]
    meals = [one for one in activities if one["type"] in ("breakfast", "lunch", "dinner")]
    legs = [leg for one in activities for leg in one["transports"]]
    places = [one["position"] for one in activities if "position" in one]

    def minutes(stops):
        ridden = (leg for one in stops for leg in one["transports"])
        return sum(to_minutes(leg["end_time"]) - to_minutes(leg["start_time"]) for leg in ridden)

    km = sandbox.city("Suzhou").router.distance
    expected = {
        "most_attractions": 2 / len(plan["itinerary"]),
        "shortest_journeys": minutes(activities) / sum(bool(one["transports"]) for one in activities),
        "nearest_restaurants": minutes(meals) / len(meals),
        "most_on_food": sum(one["cost"] for one in meals) / sum(one["cost"] for one in activities + legs),
        "least_on_hotels": sum(one["cost"] for one in activities if "rooms" in one),
        "close_to_place": sum(km("Moon Pagoda", place) for place in places) / len(places),
    }
    goals = {key: Goal.of({"preference_py": kind.source("Moon Pagoda")}) for key, kind in GOALS.items()}
    assert {key: goal.score(plan, sandbox) for key, goal in goals.items()} == pytest.approx(expected)
    assert [goal.sign for goal in goals.values()] == [1, -1, -1, 1, -1, -1]


def test_only_a_wide_gap_in_the_right_direction_can_rank():
    hotels = GOALS["least_on_hotels"]
    assert hotels.can_rank(1000, 700)
    assert not any(hotels.can_rank(*scores) for scores in [(1000, 900), (100, 60), (700, 1000)])
