from math import nan

import pytest

from tests.support.tiny_world import TRIP, at, make_plan, query, sound_days
from tripforge.evaluator import LOOPHOLES, summarise
from tripforge.queries import Trip

_CHANGED_VALUES = [
    ((1, 1), {"tickets": 4, "cost": 200}, "too_few_tickets"),
    ((1, 2), {"tickets": -5, "cost": -200}, "too_few_tickets"),
    ((2, 2, 2), {"tickets": 0, "cost": 0}, "too_few_tickets"),
    ((1, 2, 1), {"cars": 1, "cost": 11}, "too_few_cars"),
    ((1, 3), {"rooms": 2, "cost": 360}, "too_few_beds"),
    ((1, 3), {"end_time": "31:00"}, "impossible_clock"),
    ((1, 3), {"end_time": "22:75"}, "impossible_clock"),
    ((1, 2), {"end_time": "\uff11\uff11:\uff13\uff10"}, "impossible_clock"),
    ((1, 2), {"end_time": "11:30\n"}, "impossible_clock"),
    ((1, 2), {"end_time": "10:44"}, "short_stop"),
    ((2, 2), {"end_time": "10:29"}, "short_stop"),
    ((2, 3), {"end_time": "12:19"}, "short_stop"),
    ((1, 3), {"start_time": "23:59"}, "short_night"),
    ((1, 3), {"end_time": "20:01"}, "short_night"),
    ((2, 1), {"start_time": "04:30"}, "meal_out_of_hours"),
    ((2, 3), {"end_time": "16:01"}, "meal_out_of_hours"),
    ((1, 2), {"tickets": 6, "cost": 240}, "too_many"),
    ((1, 2, 1), {"cars": 2.5, "cost": 27.5}, "not_a_number"),
    ((1, 2, 1), {"distance": 1.37}, "inexact_distance"),
    ((1, 2, 1), {"distance": 1.4}, "inexact_distance"),
    ((2, 2), {"price": -0.9, "cost": -4.5}, "inexact_price"),
    ((1, 2, 1), {"price": 10.95, "cost": 21.9}, "inexact_price"),
    ((2, 3), {"cost": 299.95}, "inexact_cost"),
    ((2, 3), {"cost": nan}, "not_a_number"),
    ((2, 2, 2), {"distance": nan}, "not_a_number"),
    ((1, 3, 1), {"price": nan}, "not_a_number"),
]
# The day, the stops of it that are replaced, and what replaces them.
_CHANGED_STOPS = [
    (1, slice(0, 1), [("train", "K2")], {"before_arrival"}),
    (1, slice(0, 1), [("train", "K3")], {"before_arrival"}),
    (2, slice(3, 4), [], {"night_without_hotel"}),
    (
        2,
        slice(4, 4),
        [("attraction", "Night Market", "24:30", "25:00", "taxi")],
        {"night_without_hotel", "impossible_clock", "stay_without_night"},
    ),
    (2, slice(0, 4), [], {"empty_day", "night_without_hotel", "trip_without_meal"}),
    (2, slice(1, 2), [], {"day_without_visit"}),
    (
        2,
        slice(2, 4),
        [("accommodation", "Pine Inn", "20:00", "24:00", "taxi")],
        {"day_without_meal", "trip_without_meal"},
    ),
    (2, slice(0, 1), [("breakfast", "Elm Inn", "07:30", "08:00", "walk")], {"breakfast_at_other_hotel"}),
    (3, slice(0, 0), [("breakfast", "Noodle Bar", "10:00", "10:30", "walk")], {"breakfast_out_of_hours"}),
    (3, slice(0, 1), [("train", "G9", 9)], {"tight_connection"}),
    (2, slice(0, 2), [("attraction", "Fisherman's Wharf", "05:00", "11:00", "metro")], {"metro_at_night"}),
    (2, slice(1, 2), [("attraction", "Lake Tower", "10:00", "11:00", "walk")], {"long_walk"}),
    (3, slice(0, 0), [("attraction", "Far Peak", "08:00", "08:45", "taxi")], {"long_taxi"}),
    (3, slice(0, 1), [("train", "G9", 10)], set()),
    (1, slice(2, 2), [("accommodation", "Elm Inn", "13:00", "14:00", "taxi")], {"stay_without_night"}),
    (3, slice(0, 0), [("accommodation", "Elm Inn", "10:00", "11:00", "taxi")], {"stay_without_night"}),
    (2, slice(0, 2), [("attraction", "Fisherman's Wharf", "01:00", "11:00", "taxi")], {"short_night"}),
    (1, slice(1, 2), [], {"empty_day"}),
    (3, slice(0, 1), [("train", "K8")], set()),
    (2, slice(0, 1), [("breakfast", "Noodle Bar", "08:30", "08:45", "walk")], set()),
]


def loopholes(evaluator, plan, trip=TRIP):
    verdict = evaluator.judge(query(trip=trip), plan)
    assert verdict.reasons == []
    return {reason.code for reason in verdict.realism}


@pytest.mark.parametrize(("where", "change", "code"), _CHANGED_VALUES)
def test_a_value_that_the_benchmark_lets_through_is_reported(evaluator, plan, where, change, code):
    at(plan, *where).update(change)
    assert loopholes(evaluator, plan) == {code}


@pytest.mark.parametrize(("day", "replaced", "stops", "codes"), _CHANGED_STOPS)
def test_a_day_that_nobody_could_follow_is_reported_and_a_sound_one_is_not(
    evaluator, sandbox, day, replaced, stops, codes
):
    days = sound_days()
    days[day - 1][replaced] = stops
    assert loopholes(evaluator, make_plan(sandbox, days)) == codes


def test_a_night_on_the_outbound_train_needs_no_hotel(evaluator, sandbox):
    days = sound_days()
    days[0], days[1][:2] = [("train", "K2")], [("attraction", "Moon Pagoda", "09:00", "10:00", "taxi")]
    assert loopholes(evaluator, make_plan(sandbox, days)) == set()
    days[1][0] = ("attraction", "Fisherman's Wharf", "06:00", "10:00", "taxi")
    assert loopholes(evaluator, make_plan(sandbox, days)) == {"before_arrival"}


def test_a_plan_for_another_trip_is_reported(evaluator, plan):
    assert loopholes(evaluator, plan, Trip("Shanghai", "Suzhou", 4, 5)) == {"wrong_trip"}
    assert loopholes(evaluator, plan | {"people_number": 1}) == {"wrong_trip"}


def test_a_journey_to_the_outbound_service_is_reported(evaluator, plan):
    at(plan, 1, 1)["transports"] = [at(plan, 1, 2, 1) | {"start_time": "07:00", "end_time": "07:02"}]
    assert loopholes(evaluator, plan) == {"journey_before_trip"}


def test_a_trip_of_nothing_is_reported(evaluator, sandbox):
    days = [[("train", "G1"), ("accommodation", "Pine Inn", "20:00", "24:00", "taxi")], [("train", "G9")]]
    found = loopholes(evaluator, make_plan(sandbox, days), Trip("Shanghai", "Suzhou", 2, 5))
    assert found == {"empty_day", "trip_without_visit", "trip_without_meal"}


def test_a_late_arrival_a_rounded_distance_and_a_room_each_are_honest(evaluator, sandbox):
    days = sound_days()
    days[0][2:] = [
        ("attraction", "Night Market", "22:00", "23:30", "taxi"),
        ("accommodation", "Pine Inn", "23:50", "24:00", "taxi"),
    ]
    plan = make_plan(sandbox, days)
    at(plan, 1, 2, 1)["distance"] = 1.5
    at(plan, 1, 4).update(rooms=5, cost=900)
    assert evaluator.judge(query("result = True"), plan).strict


_SUM = "total = 0\nfor a in allactivities(plan):\n  total += {}\nresult = total {}"


@pytest.mark.parametrize(
    ("where", "change", "program"),
    [
        ((1, 3, 1), {"distance": 1.4}, "result = allactivities(plan)[2]['transports'][0]['distance'] <= 1.4"),
        ((2, 3), {"cost": 299.996}, "result = activity_cost(dayactivities(plan, 2)[2]) < 300"),
        ((2, 3), {"rooms": 4}, _SUM.format("room_count(a)", ">= 10")),
        ((2, 2, 1), {"cars": 2}, "result = taxi_cars(activity_transports(dayactivities(plan, 2)[1])) == 2"),
        ((1, 3), {"end_time": "21:00"}, "result = activity_end_time(allactivities(plan)[2]) <= '21:00'"),
    ],
)
def test_programs_are_run_again_on_what_the_sandbox_says(evaluator, plan, where, change, program):
    at(plan, *where).update(change)
    verdict = evaluator.judge(query("result = True", program), plan)
    assert (verdict.valid, verdict.strict, verdict.strict_hard) == (True, False, [True, False])
    assert "only_as_written" in [reason.code for reason in verdict.realism]


def test_an_overnight_service_does_not_arrive_early_or_take_no_time(evaluator, sandbox):
    plan = make_plan(sandbox, [*sound_days()[:2], [("train", "K8")]])
    home = "allactivities(plan)[-1]"
    programs = f"result = activity_end_time({home}) <= '20:00'", f"result = activity_time({home}) <= 120"
    verdict = evaluator.judge(query(*programs), plan)
    assert (verdict.hard, verdict.strict_hard) == ([True, True], [False, False])


def test_a_false_city_defeats_no_ban(evaluator, plan):
    ban = "result = attraction_type(allactivities(plan)[1], target_city(plan)) != 'temple' or start_city(plan) == 'x'"
    verdict = evaluator.judge(query(ban), plan | {"start_city": "x"})
    assert (verdict.valid, verdict.strict_hard) == (True, [False])
    scores = summarise([verdict, evaluator.judge(query("result = True"), plan)])
    assert (scores.FPR, scores.strict_pass_rate, scores.strict_valid) == (100, 50, 1)


def test_every_loophole_has_a_meaning_and_a_test():
    tested = {
        "wrong_trip",
        "journey_before_trip",
        "trip_without_visit",
        "only_as_written",
        *(case[-1] for case in _CHANGED_VALUES),
    }
    assert tested.union(*(case[-1] for case in _CHANGED_STOPS)) == LOOPHOLES.keys()
