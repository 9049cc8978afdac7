from math import nan

import pytest

from tests.support.tiny_world import TRIP, at, make_plan, query, sound_days
from tripforge.evaluator import LOOPHOLES
from tripforge.queries import Trip

_CHANGED_VALUES = [
    ((1, 1), {"tickets": 4, "cost": 200}, "too_few_tickets"),
    ((1, 2), {"tickets": -5, "cost": -200}, "too_few_tickets"),
    ((2, 2, 2), {"tickets": 0, "cost": 0}, "too_few_tickets"),
    ((1, 2, 1), {"cars": 1, "cost": 11}, "too_few_cars"),
    ((1, 3), {"rooms": 2, "cost": 360}, "too_few_beds"),
    ((1, 3), {"end_time": "31:00"}, "impossible_clock"),
    ((1, 3), {"end_time": "22:75"}, "impossible_clock"),
    ((1, 2), {"end_time": "10:14"}, "short_stop"),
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
        {"night_without_hotel", "impossible_clock"},
    ),
    (2, slice(0, 4), [], {"empty_day", "night_without_hotel"}),
    (2, slice(1, 2), [], {"day_without_visit"}),
    (2, slice(2, 4), [("accommodation", "Pine Inn", "20:00", "24:00", "taxi")], {"day_without_meal"}),
    (2, slice(0, 1), [("breakfast", "Elm Inn", "07:30", "08:00", "walk")], {"breakfast_at_other_hotel"}),
    (3, slice(0, 0), [("breakfast", "Noodle Bar", "15:00", "15:30", "walk")], {"breakfast_out_of_hours"}),
    (3, slice(0, 1), [("train", "G9", 19)], {"tight_connection"}),
    (2, slice(0, 2), [("attraction", "Fisherman's Wharf", "05:00", "11:00", "metro")], {"metro_at_night"}),
    (2, slice(1, 2), [("attraction", "Fisherman's Wharf", "10:00", "11:00", "walk")], {"long_walk"}),
    (3, slice(0, 0), [("attraction", "Far Peak", "10:00", "11:00", "taxi")], {"long_taxi"}),
    (3, slice(0, 1), [("train", "G9", 20)], set()),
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


def test_every_loophole_has_a_meaning_and_a_test():
    tested = {"wrong_trip", "journey_before_trip", *(case[-1] for case in _CHANGED_VALUES)}
    assert tested.union(*(case[-1] for case in _CHANGED_STOPS)) == LOOPHOLES.keys()
