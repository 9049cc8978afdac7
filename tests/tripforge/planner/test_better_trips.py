"""The planner's trips are those that a person would take, and they keep to a party's taste."""

from collections import Counter
from random import Random

import msgspec
import pytest

from tests.support.trips import complaints, sees_a_famous_sight
from tripforge.clock import to_minutes
from tripforge.planner import ImpossibleTrip, Planner
from tripforge.planner.customs import custom_of
from tripforge.planner.taste import random_taste
from tripforge.queries import Trip
from tripforge.requirements import measured
from tripforge.sandbox import Attraction, Restaurant

TRIP = Trip("Beijing", "Shanghai", 3, 2)


@pytest.fixture(scope="module")
def planner(demo_en):
    return Planner(demo_en)


def activities(plan, *types):
    return [one for day in plan["itinerary"] for one in day["activities"] if not types or one["type"] in types]


def plans_to(planner, count=10, **taste):
    return [planner.plan(TRIP, Random(seed), random_taste(Random(seed))._replace(**taste)) for seed in range(count)]


def test_real_trips_see_famous_and_varied_sights_with_little_to_complain_of(full_sandbox):
    planner, rng = Planner(full_sandbox), Random(8)
    cities = [city for city in full_sandbox.cities if city != "苏州"]
    famous, found, sights = 0, Counter(), set()
    for _ in range(300):
        trip = Trip(*rng.sample(cities, 2), rng.randint(2, 5), 2)
        plan, city = planner.plan(trip, rng), full_sandbox.city(trip.target_city)
        famous += sees_a_famous_sight(plan, city)
        found.update(complaints(plan, city))
        sights.update((city.name, visit["position"]) for visit in activities(plan, "attraction"))
    assert famous >= 0.8 * 300 and len(sights) > 1000
    assert set(found) <= {"hotels"} and found["hotels"] <= 6


@pytest.mark.parametrize(
    ("name", "label", "good", "bad"),
    [
        ("蓝调Livehouse(动物园店)", "游乐园/体育娱乐", "19:30", "08:10"),
        ("Blue Note Live House", "Amusement Park/Sports Entertainment", "19:30", "08:10"),
        ("小海豚儿童乐园", "游乐园/体育娱乐", "10:00", "20:20"),
        ("Little Dolphin Kids Club", "commercial district", "10:00", "20:20"),
        ("Barley Hill", "PARK", "08:10", "20:20"),
        ("Somewhere", "a label that nobody has seen", "14:00", "21:00"),
    ],
)
def test_a_place_has_hours_that_suit_it(name, label, good, bad):
    custom = custom_of(Attraction(name, label, 0, {}, (0, 1440), 1, 2))
    assert custom.suits("attraction", to_minutes(good), 60) and not custom.suits("attraction", to_minutes(bad), 60)


def test_a_place_that_opens_only_at_night_is_visited_then_whatever_its_label():
    place = Attraction("Somewhere", "park", 0, {}, (19 * 60, 23 * 60), float("nan"), float("nan"))
    assert custom_of(place).suits("attraction", 19 * 60 + 30, 60)


def test_only_places_that_serve_a_meal_have_a_dinner():
    diner = Restaurant("Corner House", "a label that nobody has seen", 60, {}, (600, 1320))
    assert "dinner" in custom_of(diner).types
    for change in (
        {"label": "面包甜点"},
        {"label": "Bar/Pub"},
        {"name": "Corner Gelato"},
        {"name": "手工巧克力"},
        {"price": 8},
    ):
        assert "dinner" not in custom_of(msgspec.structs.replace(diner, **change)).types


def test_every_plan_keeps_the_rules_of_its_taste(planner):
    city = planner.sandbox.city("Shanghai")
    label = Counter(place.label for place in city.restaurants.values()).most_common(1)[0][0]
    rules = {"visits": 2, "beds": 2, "avoided": frozenset([label]), "services": ("train",), "train_types": ("G",)}
    for plan in plans_to(planner, **rules):
        assert all(sum(one["type"] == "attraction" for one in day["activities"]) <= 2 for day in plan["itinerary"])
        assert {stay["room_type"] for stay in activities(plan, "accommodation")} == {2}
        assert label not in {city.restaurants[meal["position"]].label for meal in activities(plan, "lunch", "dinner")}
        assert [one["TrainID"][0] for one in activities(plan, "train")] == ["G", "G"]
    assert not any(
        visit["price"] for plan in plans_to(planner, free_sights=True) for visit in activities(plan, "attraction")
    )


def test_a_chosen_hotel_and_service_are_taken(planner):
    hotel, outbound = list(planner.sandbox.city("Shanghai").hotels)[-1], planner.timetable.choices(TRIP)[0][-1]
    for plan in plans_to(planner, hotel=hotel, outbound=outbound):
        assert {stay["position"] for stay in activities(plan, "accommodation")} == {hotel}
        assert activities(plan)[0]["start_time"] == outbound.departs
    with pytest.raises(ImpossibleTrip, match="takes none"):
        plans_to(planner, services=("train",), train_types=("Q",))


def test_leanings_show_in_the_plans(planner):
    def cost(plans):
        return sum(measured("total_cost", one) for plan in plans for one in activities(plan))

    def visits_to(label, plans):
        sights = planner.sandbox.city("Shanghai").attractions
        return sum(sights[one["position"]].label == label for plan in plans for one in activities(plan, "attraction"))

    usual = plans_to(planner)
    assert cost(plans_to(planner, frugal=True)) < 0.8 * cost(usual)
    assert visits_to("park", plans_to(planner, liked=frozenset(["park"]))) > visits_to("park", usual)
