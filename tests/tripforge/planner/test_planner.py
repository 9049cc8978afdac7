from itertools import permutations
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tripforge.clock import to_minutes
from tripforge.dsl import compile_program
from tripforge.evaluator import Evaluator
from tripforge.planner import ImpossibleTrip, Planner
from tripforge.planner.counter import CounterSearch
from tripforge.planner.draft import draft_of
from tripforge.planner.edits import Editor
from tripforge.planner.schedule import Scheduler, realise
from tripforge.plans import iter_plans, trip_of
from tripforge.queries import Trip

TRIP = Trip("上海", "北京", 3, 3)
ROUTES = list(permutations(["北京", "上海", "成都", "苏州"], 2))


@pytest.fixture(scope="module")
def planner(demo_zh):
    return Planner(demo_zh)


def assert_a_person_would_follow(plan, trip, sandbox):
    evaluator = Evaluator(sandbox)
    assert evaluator.schema(plan) + evaluator.commonsense(trip, plan) + evaluator.realism(trip, plan) == []
    assert trip_of(plan) == trip
    days = [day["activities"] for day in plan["itinerary"]]
    assert days[0][0]["end_time"] >= "05:30"
    assert days[-1][-1]["start_time"] < days[-1][-1]["end_time"]
    for day in days[1:-1]:
        types = [activity["type"] for activity in day]
        assert types.count("attraction") >= 2 and {"lunch", "dinner"} <= set(types)
    for day in days[:-1]:
        assert day[-1]["rooms"] * day[-1]["room_type"] >= trip.people
    for visit in (activity for day in days for activity in day if activity["type"] == "attraction"):
        row = sandbox.city(trip.target_city).attractions[visit["position"]]
        start, end = to_minutes(visit["start_time"]), to_minutes(visit["end_time"])
        assert start >= 8 * 60 and start % 5 == end % 5 == 0
        assert max(30, row.min_hours * 60) <= end - start <= max(30, row.max_hours * 60)


@given(st.sampled_from(ROUTES), st.integers(2, 7), st.integers(1, 8), st.integers(0, 10**6))
def test_every_plan_is_valid_and_realistic(planner, route, days, people, seed):
    trip = Trip(*route, days, people)
    assert_a_person_would_follow(planner.plan(trip, Random(seed)), trip, planner.sandbox)


def test_every_real_route_gets_a_plan_or_a_reason(full_sandbox):
    planner, rng, impossible = Planner(full_sandbox), Random(5), {}
    for route in permutations(full_sandbox.cities, 2):
        for days in (1, rng.randint(2, 7)):
            trip = Trip(*route, days, rng.randint(1, 8))
            try:
                assert_a_person_would_follow(planner.plan(trip, rng), trip, full_sandbox)
            except ImpossibleTrip as error:
                impossible[(*route, min(days, 2))] = str(error)
    assert {key[:2] for key in impossible if key[2] == 2} == {("广州", "苏州"), ("苏州", "广州")}
    assert impossible["广州", "苏州", 2] == "no train or flight runs from 广州 to 苏州"
    assert "first arrival from 深圳 is at 15:46" in impossible["深圳", "苏州", 1]


def test_a_plan_does_not_depend_on_what_was_planned_before(planner, demo_zh):
    assert planner.plan(TRIP, Random(1)) == Planner(demo_zh).plan(TRIP, Random(1)) != planner.plan(TRIP, Random(2))


def test_avoided_places_are_never_used(demo_zh):
    avoided = set(list(demo_zh.city("北京").attractions)[::2])
    planner = Planner(demo_zh, {"北京": avoided})
    used = {stop.place for seed in range(20) for _, stop in planner.draft(TRIP, Random(seed)).stops()}
    assert used and not used & avoided


def test_the_default_plan_takes_the_cheapest_hotel_in_town(planner):
    stay = planner.default_plan(TRIP)["itinerary"][0]["activities"][-1]
    assert stay["price"] == min(hotel.price for hotel in planner.atlas("北京").central_hotels)


def test_other_peoples_plans_come_back_from_their_drafts(shared_data, full_sandbox):
    def choices(plan):
        activities = [activity for day in plan["itinerary"] for activity in day["activities"]]
        return [(one.get("position"), one["start_time"], one["end_time"], round(one["cost"])) for one in activities]

    for entry in iter_plans(shared_data / "plans/valid_zh.jsonl.gz"):
        draft = draft_of(entry.plan, full_sandbox, lenient=True)
        assert choices(realise(draft, full_sandbox.city(draft.trip.target_city))) == choices(entry.plan)


@given(st.integers(0, 10**6))
def test_whatever_fits_after_random_edits_passes_commonsense(planner, seed):
    rng, evaluator = Random(seed), Evaluator(planner.sandbox)
    draft, editor = planner.draft(TRIP, rng), Editor(planner, TRIP, rng)
    for _ in range(8):
        edited = Scheduler(editor.city).trimmed(editor.random_edit(draft) or draft, draft)
        if plan := realise(edited, editor.city):
            assert evaluator.commonsense(TRIP, plan) == []
            draft = edited


def visits(comparison):
    return f"n=0\nfor a in allactivities(plan):\n  if activity_type(a)=='attraction': n+=1\nresult=n{comparison}"


def test_a_counter_plan_breaks_its_program_and_an_implied_program_has_none(planner):
    plan, sandbox = planner.plan(TRIP, Random(3)), planner.sandbox
    count = sum(one["type"] == "attraction" for day in plan["itinerary"] for one in day["activities"])
    search = CounterSearch(planner, Evaluator(sandbox), plan, Random(0))
    exactly, at_least = visits(f"=={count}"), visits(f">={count - 1}")
    counter = search.find(exactly, [at_least])
    assert not compile_program(exactly).holds(counter, sandbox) and compile_program(at_least).holds(counter, sandbox)
    assert search.find(at_least, [exactly]) is None
    assert search.find("result=True", []) is None


def never(test):
    return f"result=True\nfor a in allactivities(plan):\n  if {test}: result=False"


def test_limits_that_a_plan_just_meets_can_each_be_broken(planner):
    for seed in range(4):
        plan = planner.plan(TRIP, Random(seed))
        activities = [one for day in plan["itinerary"] for one in day["activities"]]
        sights = [one for one in activities if one["type"] == "attraction"]
        stays = [one for one in activities if one["type"] == "accommodation"]
        search = CounterSearch(planner, Evaluator(planner.sandbox), plan, Random(0))
        for kind, fault in (
            ("attraction", f"activity_start_time(a)<{min(one['start_time'] for one in sights)!r}"),
            ("accommodation", f"activity_start_time(a)>{max(one['start_time'] for one in stays)!r}"),
        ):
            assert search.find(never(f"activity_type(a)=={kind!r} and {fault}"), [], patience=30), (seed, fault)
