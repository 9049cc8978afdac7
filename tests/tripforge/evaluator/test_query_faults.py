import pytest

from tests.support.tiny_world import TRIP, query
from tripforge.errors import InputError
from tripforge.queries import Trip

_VISITS = "result = False\nfor a in allactivities(plan):\n  if activity_position(a) == {!r}: result = True"


@pytest.mark.parametrize(
    ("start", "target", "words"),
    [
        ("Bejing", "Suzhou", "Query q1, start_city: .* no city 'Bejing'. Did you mean 'Beijing'"),
        ("Shanghai", "SUZHOU", "target_city: .* Did you mean 'Suzhou'"),
        ("Shanghai", "苏州", "is Chinese"),
        ("Suzhou", "Suzhou", "as both start_city and target_city"),
    ],
)
def test_a_slip_in_a_querys_cities_is_an_error_and_no_failure_of_the_plan(evaluator, plan, start, target, words):
    with pytest.raises(InputError, match=words):
        evaluator.judge(query(trip=Trip(start, target, TRIP.days, TRIP.people)), plan)


@pytest.mark.parametrize(
    ("program", "code"),
    [
        ("result = day_count(plan) == 4", "faulty_program"),
        ("result = target_city(plan) == 'Sozhou'", "faulty_program"),
        ("reslut = True", "faulty_program"),
        ("result = attraction_type(allactivities(plan)[1], 'Sozhou') == 'park'", "faulty_program"),
        (_VISITS.format("Moon  Pagoda"), "unknown_name"),
        (_VISITS.format("Far Peak"), "constraint_fails"),
        ("result = allactivities_count(plan) > 9 * day_count(plan)", "constraint_fails"),
    ],
)
def test_a_failure_is_put_down_to_the_query_only_if_it_lies_there(evaluator, plan, program, code):
    verdict = evaluator.judge(query(program), plan)
    assert (verdict.hard, [reason.code for reason in verdict.reasons]) == ([False], [code])


def test_a_plans_own_slip_is_not_put_down_to_the_query(evaluator, plan):
    programs = "result = people_count(plan) == 5", "result = attraction_type(allactivities(plan)[1], target_city(plan))"
    verdict = evaluator.judge(query(*programs), plan | {"people_number": 4, "target_city": "Sozhou"})
    assert [reason.code for reason in verdict.reasons] == ["constraint_fails", "constraint_error"]


def test_a_trip_with_no_service_is_a_fault_of_the_query(evaluator, plan):
    assert evaluator.judge(query(trip=Trip("Beijing", "Suzhou", 3, 5)), plan).reasons[0].code == "faulty_trip"


def test_the_programs_of_one_query_share_a_limit(evaluator, plan):
    verdict = evaluator.judge(query(*["for i in range(400000): x = i\nresult = True"] * 20, "result = True"), plan)
    assert (verdict.hard[0], verdict.hard[-2], verdict.hard[-1]) == (True, False, True)
    assert {reason.code for reason in verdict.reasons} == {"faulty_program"}
