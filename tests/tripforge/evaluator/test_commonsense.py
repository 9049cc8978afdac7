import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.tiny_world import TRIP, at, make_plan, query, sound_days
from tripforge.errors import InputError
from tripforge.evaluator import Evaluator, Verdict, flags
from tripforge.evaluator.schema import every_schema_fault
from tripforge.queries import Trip


def failed(verdict):
    return {flag for flag, value in verdict.commonsense.items() if value}


def test_a_sound_plan_is_valid_and_realistic(evaluator, plan):
    verdict = evaluator.judge(query("result = True"), plan)
    assert (verdict.valid, verdict.reasons, verdict.realism) == (True, [], [])
    assert verdict.preference == pytest.approx((2 / 12, 1, 2 / 9), abs=0.02)
    assert Verdict.from_json(verdict.to_json()) == verdict


@pytest.mark.parametrize(
    ("where", "change", "code", "words"),
    [
        ((1, 1), {"TrainID": "G7"}, "unknown_service", "TrainID 'G7'"),
        ((1, 1), {"TrainID": "G4", "price": None}, "service_details", "price None"),
        ((1, 1), {"start_time": "09:00", "price": 60, "cost": 300}, "service_details", "08:00 to 09:00 at price 50"),
        ((3, 1), {"cost": 250.2}, "service_cost", "cost 250.2 is not price 50.0 × tickets 5"),
        ((1, 2), {"start_time": "07:59"}, "attraction_closed", "open from 08:00 to 18:00"),
        ((1, 2), {"price": 41, "cost": 205}, "attraction_price", "price 41; the sandbox has 40"),
        ((1, 2), {"price": "40", "tickets": 10**12}, "attraction_cost", "price '40'"),
        ((1, 3), {"room_type": 1}, "hotel_details", "room_type 2"),
        ((1, 3), {"position": "Oak Inn"}, "unknown_hotel", "'Oak Inn' is not among the hotels of Suzhou"),
        ((2, 1), {"price": 5, "cost": 25}, "meal_price", "the sandbox has 0"),
        ((2, 3), {"cost": 60}, "meal_cost", "× 5 people"),
        ((2, 3), {"type": "dinner"}, "meal_time", "dinner is from 17:00 to 20:00"),
        ((1, 2, 1), {"distance": 9}, "journey_details", "distance 9; the route has price 11, distance 1.46"),
        ((2, 2, 2), {"cost": 3}, "journey_cost", "the metro leg's cost 3"),
        ((1, 3), {"end_time": "07:00"}, "out_of_order", "end_time '07:00'"),
        ((2, 3), {"transports": []}, "disconnected", "to 'Heron Teahouse', and has none"),
    ],
)
def test_a_reason_names_the_day_the_activity_and_the_values(evaluator, plan, where, change, code, words):
    at(plan, *where).update(change)
    (message,) = [reason.message for reason in evaluator.commonsense(TRIP, plan) if reason.code == code]
    assert message.startswith(f"day {where[0]}, activity {where[1]} (")
    assert words in message


def test_an_activity_in_disguise_is_invalid_and_no_visit(evaluator, plan):
    at(plan, 1, 2).update(type="train", TrainID="G1")
    visit = "result = False\nfor a in allactivities(plan):\n  if activity_position(a) == 'Moon Pagoda': result = True"
    verdict = evaluator.judge(query(visit), plan)
    assert (verdict.schema, verdict.hard, failed(verdict)) == (False, [False], {flags.GROUNDING, flags.SPACE})


@pytest.mark.parametrize(
    ("added", "code"),
    [
        ([("attraction", "Fisherman's Wharf", "07:45", "09:00", None)], "out_of_order"),
        ([("attraction", "Fisherman's Wharf", "08:01", "09:00", "taxi")], "out_of_order"),
        ([("breakfast", "Pine Inn", f"08:{n}0", f"08:{n}9", None) for n in range(3)], "meal_repeated"),
    ],
    ids=["overlap", "taxi sets off early", "four breakfasts"],
)
def test_an_impossible_day_fails(evaluator, sandbox, added, code):
    days = sound_days()
    days[1][1:2] = added
    assert code in {reason.code for reason in evaluator.commonsense(TRIP, make_plan(sandbox, days))}


def test_a_crash_voids_its_own_group_and_the_later_ones(evaluator, plan):
    at(plan, 1, 3)["room_type"] = 1
    at(plan, 1, 2, 1)["cost"] = 1
    at(plan, 2, 3, 1)["start"] = "Nowhere"
    verdict = evaluator.judge(query(), plan)
    assert (failed(verdict), verdict.groups_finished) == ({flags.H2, flags.CRASH}, 5)
    assert "day 2, activity 3" in verdict.reasons[-1].message


def test_unreadable_hours_and_an_empty_timetable_are_crashes(evaluator, plan):
    assert "no train runs" in str(evaluator.commonsense(Trip("Beijing", "Suzhou", 3, 5), plan)[0])
    at(plan, 1, 2)["position"] = "Shut Hall"
    assert "opentime 'closed'" in str(evaluator.commonsense(TRIP, plan)[0])


def test_a_trip_in_the_other_language_is_an_error_and_not_a_zero(evaluator, plan):
    with pytest.raises(InputError, match="is Chinese, but the sandbox"):
        evaluator.judge(query(trip=Trip("上海", "苏州", 3, 5)), plan)


def test_schema_faults_name_the_path_and_the_wrong_keys(evaluator, sandbox, plan):
    (misnamed,) = evaluator.schema(plan | {"itinerary": [{"day": 1, "stops": []}]})
    assert "`activities`; its keys are ['day', 'stops']" in misnamed.message
    at(plan, 2, 2, 3)["end_time"] = "9:00"
    at(plan, 3, 1)["position"] = "x"
    (first,) = evaluator.schema(plan)
    assert "$.itinerary[1].activities[1].transports[2].end_time" in first.message
    assert "'9:00'" in first.message
    assert len(Evaluator(sandbox, all_schema_faults=True).schema(plan)) == 2


def _slots(value):
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    return [(value, key) for key in keys] + [slot for key in keys for slot in _slots(value[key])]


_ODD = [None, True, 0, 2.0, 1.5, -1, 10**400, float("nan"), float("inf"), "", "x", "train", "lunch", "metro", "\ud800"]
_ODD += ["99:99", "9:00", "inf:00", "08:00\n", "次日08:00", "Pine Inn", [], [1], [{}], {}, {"a": 1}]


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, 400), st.integers(-3, len(_ODD) - 1)), min_size=1, max_size=2))
def test_any_damaged_plan_gets_a_verdict_and_both_schema_checks_agree(evaluator, sandbox, damage):
    plan = make_plan(sandbox)
    slots = _slots(plan)
    for place, choice in damage:
        container, key = slots[place % len(slots)]
        if choice >= 0:
            container[key] = _ODD[choice]
        elif isinstance(container, dict):
            container.pop(key, None)
    verdict = evaluator.judge(query("result = str(allactivities(plan))"), plan)
    assert verdict.schema == (not every_schema_fault(plan))
    assert verdict.valid == (not verdict.to_json()["reasons"])


@pytest.mark.parametrize(
    "itinerary", [[{}] * 10_001, [{"activities": [{}] * 5_000}] * 2, [{"activities": "x" * 10_000}]]
)
def test_a_plan_past_the_limit_fails_with_one_reason(evaluator, itinerary):
    verdict = evaluator.judge(query(), {"itinerary": itinerary})
    assert [reason.code for reason in verdict.reasons + verdict.realism] == ["schema", "too_long"]
    assert failed(verdict) == set(flags.REGULAR_FLAGS)
