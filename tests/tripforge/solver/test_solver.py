import pytest

from synthetic_query_generation import SplitConfig, generate_split
from tests.support.solving import (
    DAYS,
    MEAL,
    SERVICE,
    STAY,
    TAXI,
    TICKETS,
    VISIT,
    bans,
    bans_label,
    budget,
    cars,
    count,
    loop,
    never,
    query,
    visits,
    wants,
)
from tests.support.trips import complaints, sees_a_famous_sight
from tripforge.errors import InputError
from tripforge.evaluator import Evaluator
from tripforge.queries import read_queries
from tripforge.requirements import is_understood, read_program
from tripforge.solver import Solver
from tripforge.solver.counters import find_counter_plans


@pytest.fixture(scope="module")
def solver(demo_en):
    return Solver(demo_en, time_limit=1)


@pytest.fixture(scope="module")
def sight(demo_en):
    """An attraction that costs something and opens at nine."""
    sights = demo_en.city("Shanghai").attractions.values()
    return next(place for place in sights if place.price and place.hours[0] == 540 and place.hours[1] < 1200)


def accepted(solver, asked, solution):
    verdict = Evaluator(solver.sandbox).judge(asked, solution.plan)
    assert solution.status == "solved" and verdict.valid, solution.explanation
    assert set(solution.loopholes) == {reason.code for reason in verdict.realism}
    return set(solution.loopholes)


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_generated_queries_get_realistic_plans(lang, request, tmp_path):
    sandbox = request.getfixturevalue(f"demo_{lang}")
    generate_split(SplitConfig(output_dir=tmp_path, num_records=12, seed=len(sandbox.root.name)), sandbox, tmp_path)
    solver = Solver(sandbox)
    for asked in read_queries(tmp_path):
        assert not accepted(solver, asked, solver.solve(asked, improve=False))


def test_a_plan_is_improved(solver):
    asked = query(DAYS, count(MEAL, "(s<=9)"), count(VISIT, "(s!=12)"), budget("True", 9000))
    assert sum(solver.solve(asked, improve=False).preference) < sum(solver.solve(asked).preference)


def test_a_solution_is_a_trip_that_a_person_would_take(solver):
    city = solver.sandbox.city("Shanghai")
    sights, hotels = list(city.attractions), list(city.hotels)
    for number in range(4):
        wishes = wants(VISIT, sights[20 + number]), wants(STAY, hotels[number]), budget(MEAL, 2500)
        plan = solver.solve(query(DAYS, *wishes, people_number=number + 1)).plan
        assert complaints(plan, city) == set() and sees_a_famous_sight(plan, city)


def test_comfort_gives_way_to_a_requirement_without_a_loophole(solver):
    sights = solver.sandbox.city("Shanghai").attractions.values()
    long_visit = next(place for place in sights if place.min_hours >= 2)
    asked = query(DAYS, visits(long_visit.name, "activity_time(a)<=50"))
    assert not accepted(solver, asked, solver.solve(asked))


def test_a_solution_does_not_depend_on_earlier_queries(solver, sight):
    asked = query(DAYS, wants(VISIT, sight.name), budget(MEAL, 900))
    solver.solve(query(count(VISIT, "(s==5)")))
    assert solver.solve(asked) == Solver(solver.sandbox, 1).solve(asked) != Solver(solver.sandbox, 1, 7).solve(asked)


def test_programs_that_are_not_understood_are_met_by_search(solver, sight):
    for program in (
        count(VISIT, "(s%7==5)"),
        loop(0, VISIT, "s=max(s, activity_time(a))", "(s*s>=30000)"),
        loop("[]", VISIT, "s.append(activity_position(a))", f"(len(s)>1 and s[1]=={sight.name!r})"),
    ):
        assert not is_understood(read_program(program))
        asked = query(DAYS, program)
        assert not accepted(solver, asked, Solver(solver.sandbox).solve(asked, improve=False))


def test_an_unsatisfiable_query_is_proved_so_from_the_fewest_programs(solver, sight):
    name, harmless = sight.name, [budget(STAY, 90_000), count(MEAL, "(s>=1)")]
    restaurants = solver.sandbox.city("Shanghai").restaurants.values()
    diner = next(place.name for place in restaurants if place.hours[0] < 720 and place.hours[1] > 1140)
    for conflict, fact in [
        ([wants(VISIT, "Atlantis")], "Shanghai has no attraction named 'Atlantis'"),
        ([wants(VISIT, name), bans(VISIT, name)], "is banned"),
        ([wants(VISIT, name, f"dayactivities(plan, {day})") for day in (1, 2)], "only once"),
        ([DAYS, wants(VISIT, name, "dayactivities(plan, 4)")], "day 4 of a trip of 3 days"),
        ([DAYS, count(MEAL, "(s>=10)")], "each meal only once"),
        ([visits(name, "activity_start_time(a)<='07:00'")], "is open from 09:00"),
        ([TICKETS, budget(SERVICE, 50)], "the least that a plan can claim"),
        ([wants(VISIT, name), count(VISIT, "(s==0)")], "is banned"),
        ([DAYS, "result=(day_count(plan)==2)"], "days cannot be"),
        ([loop("set()", VISIT, "s.add(activity_position(a))", "({'A'}<=s) or ({'B'}<=s)")], "named 'B'"),
        ([wants(VISIT, f"{name}s")], f"it has {name!r}"),
        ([DAYS, loop(True, VISIT, "s=False", "s", "dayactivities(plan, 5)")], "days cannot be == 3 and >= 5"),
        ([DAYS, never(f"{STAY} and activity_price(a)>1")], "does not have price <= 1"),
        ([DAYS, never(f"{STAY} and room_type(a)!=7")], "does not have room_type == 7"),
        ([cars(1), cars(2), count(TAXI, "(s>=1)")], "cars == 1 and cars == 2"),
        ([wants(f"activity_type(a)=='{meal}'", diner) for meal in ("lunch", "dinner")], "two kinds of stop"),
        (["result=("], "cannot run"),
        (["result=max([])"], "does not hold"),
    ]:
        solution = solver.solve(query(*harmless, *conflict))
        assert (solution.status, solution.plan) == ("impossible", None), conflict
        assert solution.conflict == tuple(range(2, 2 + len(conflict)))
        assert fact in solution.explanation


def test_a_trip_with_no_service_is_impossible_whatever_its_programs(solver):
    solution = solver.solve(query(DAYS, start_city="Shanghai"))
    assert (solution.status, solution.conflict) == ("impossible", ())


def test_what_only_a_loophole_allows_is_solved_with_that_loophole(solver, sight):
    for programs, loopholes in [
        ([DAYS, count(VISIT, "(s==0)")], {"day_without_visit", "trip_without_visit"}),
        ([DAYS, TICKETS, budget(STAY, 0)], {"too_few_beds"}),
        ([DAYS, budget(SERVICE, 50)], {"too_few_tickets"}),
        (["result=(day_count(plan)==5)"], {"wrong_trip"}),
        ([DAYS, wants(VISIT, sight.name), bans_label(sight.label)], {"wrong_trip"}),
    ]:
        asked = query(*programs)
        assert accepted(solver, asked, solver.solve(asked, improve=False)) - {"only_as_written"} == loopholes


@pytest.mark.parametrize("days", [1, 3])
def test_a_total_budget_below_the_fares_needs_negative_rooms_and_says_why(solver, days):
    asked = query(f"result=(day_count(plan)=={days})", TICKETS, budget("True", 50), days=days)
    solution = Solver(solver.sandbox).solve(asked, improve=False)
    assert "too_few_beds" in accepted(solver, asked, solution)
    assert "the least that a plan can claim" in solution.explanation


def test_without_proof_a_query_is_unknown_with_its_best_plan(solver):
    asked = query(DAYS, count(VISIT, "(s*s==2)"))
    solution = solver.solve(asked, share=0.2)
    assert (solution.status, solution.misses, solution.timed_out) == ("unknown", (1,), False)
    assert solver.evaluator.judge(asked, solution.plan).hard == [True, False]


def test_an_unknown_query_says_when_a_program_raises(solver):
    solution = solver.solve(query("result=day_count(plan)<='3'"), share=0.1)
    assert solution.status == "unknown" and "raises on the best plan" in solution.explanation


def test_bad_settings_and_the_other_language_are_refused(solver):
    with pytest.raises(InputError, match="time-limit"):
        Solver(solver.sandbox, float("nan"))
    with pytest.raises(InputError, match="Chinese"):
        solver.solve(query(start_city="北京", target_city="上海"))


@pytest.mark.parametrize("name", ["aic_zh", "phase1_zh", "easy_human_zh"])
def test_real_queries_get_realistic_plans(name, shared_data, full_sandbox):
    solver = Solver(full_sandbox)
    for asked in read_queries(shared_data / f"queries/{name}.jsonl")[::10]:
        assert not accepted(solver, asked, solver.solve(asked, improve=False))


def test_a_train_of_the_wanted_type_is_taken_and_another_breaks_the_wish(solver):
    letter = min(row.id[0] for row in solver.sandbox.services("Beijing", "Suzhou", "train"))
    of_type = never(f"activity_type(a)=='train' and a['TrainID'][0]!={letter!r}")
    check_met_and_breakable(solver, query(DAYS, of_type, target_city="Suzhou"))


def check_met_and_breakable(solver, asked):
    assert all(is_understood(read_program(program)) for program in asked.programs)
    solution = solver.solve(asked)
    assert not accepted(solver, asked, solution)
    assert not find_counter_plans(solver, asked, solution.plan).missing


def test_a_price_for_each_night_is_kept_and_a_dearer_hotel_breaks_it(solver):
    prices = sorted(hotel.price for hotel in solver.sandbox.city("Shanghai").hotels.values())
    check_met_and_breakable(solver, query(DAYS, never(f"{STAY} and activity_price(a)>{prices[3]}")))


def on_every_day(test, fault):
    turn = f"  s=0\n  for a in dayactivities(plan, d):\n    if {test}: s+=1\n  if {fault}: result=False"
    return f"result=True\nfor d in range(1, day_count(plan)+1):\n{turn}"


@pytest.mark.parametrize("fault", ["s>1", "s<2"])
def test_a_limit_on_every_day_is_kept_and_one_day_breaks_it(solver, fault):
    check_met_and_breakable(solver, query(DAYS, on_every_day(VISIT, fault)))


def test_a_daily_limit_is_no_limit_on_the_whole_trip(solver):
    names = list(solver.sandbox.city("Shanghai").attractions)[:2]
    asked = [DAYS, on_every_day(VISIT, "s>1"), *(wants(VISIT, name) for name in names)]
    assert solver.solve(query(*asked), improve=False).status == "solved"
    same_day = (wants(VISIT, name, "dayactivities(plan, 2)") for name in names)
    assert solver.solve(query(*asked[:2], *same_day)).status == "impossible"


def test_naming_the_city_closes_the_other_city_loophole_and_naming_another_proves_nothing(solver, sight):
    ban, wish = bans_label(sight.label), wants(VISIT, sight.name)
    for city, status in (("Shanghai", "impossible"), ("Beijing", "solved")):
        assert (
            solver.solve(query(DAYS, wish, ban.replace("target_city(plan)", repr(city))), improve=False).status
            == status
        )
