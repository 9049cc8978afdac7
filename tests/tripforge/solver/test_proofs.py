"""No query that some accepted plan meets may be called impossible."""

import copy
import gzip
import json
import re
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.program_styles import STYLES, about, mutated
from tests.support.requirement_truth import Judge
from tests.support.solving import DAYS, MEAL, SERVICE, STAY, VISIT, budget, cars, count, never, query, visits, wants
from tripforge.dsl import compile_program
from tripforge.queries import Query
from tripforge.solver import Solver
from tripforge.solver.fudging import shaved
from tripforge.solver.proofs import Prover

MORE_STYLES = [
    "result=intercity_transport_origin(allactivities(plan)[0])==start_city(plan)",
    "result=intercity_transport_origin(allactivities(plan)[-1])==target_city(plan)",
    "result=False\nfor d in plan['itinerary']:\n  for a in d['activities']:\n"
    f"    if d['day']==8 and {VISIT}: result=True",
    *(never(f"{test} and activity_price(a)>150") for test in (VISIT, MEAL, STAY)),
    *(budget(test, 900) for test in (MEAL, STAY, SERVICE)),
    *(wants(test, name) for test, name in ((MEAL, "R"), (STAY, "H"))),
    visits("R", "activity_end_time(a)<='12:00'"),
    cars(1),
    cars(2),
]


@pytest.fixture(scope="module")
def solver(demo_en):
    return Solver(demo_en)


def disguised(plan, sandbox, rng):
    """The plan with some of the misstatements that the benchmark lets pass."""
    plan = copy.deepcopy(shaved(plan) if rng.random() < 0.3 else plan)
    for key in "start_city", "target_city":
        plan[key] = rng.choice(sorted(sandbox.cities)) if rng.random() < 0.3 else plan[key]
    shift, rooms = rng.choice([0, 0, 7]), rng.choice([None, None, -1, 0])
    for day in plan["itinerary"]:
        day["day"] += shift
        for activity in day["activities"]:
            hour, minute = map(int, activity["end_time"].split(":"))
            if "position" in activity and hour and minute < 40 and rng.random() < 0.3:
                activity["end_time"] = f"{hour - 1:02d}:{minute + 60}"
            if activity["type"] == "accommodation" and rooms is not None:
                activity.update(rooms=rooms, cost=rooms * activity["price"])
    return plan


def true_programs(plan, judge, rng, tries):
    """Programs in many spellings about a plan's own places, times and figures, each negated if it fails."""
    times = [stop[key] for stop in judge.stops for key in ("start_time", "end_time")]
    for _ in range(tries):
        program = rng.choice(rng.choice([MORE_STYLES, *[[source for source, _ in STYLES[:-3]]] * 3]))
        program = about(mutated(program, rng) if rng.random() < 0.5 else program, judge, rng)
        program = re.sub(r"\d\d:\d\d", lambda _: rng.choice(times), program)
        program = re.sub(r"\b\d{3,}", lambda _: str(abs(round(rng.choice(judge.stops)["price"]))), program)
        for source in program, f"{program}\nresult=not result":
            if compile_program(source).holds(plan, judge.sandbox):
                yield source


def check_disguise(solver, asked, plan, rng, tries=25):
    judge = Judge(plan, solver.sandbox)
    plan = disguised(plan, solver.sandbox, rng)
    programs = list(true_programs(plan, judge, rng, tries))
    asked = replace(asked, programs=(f"result=day_count(plan)=={len(plan['itinerary'])}", *programs))
    assert solver.evaluator.judge(asked, plan).valid
    proof = Prover(solver.sandbox, asked).proof()
    assert proof is None, (proof, [asked.programs[index] for index in proof.conflict])


def test_true_programs_of_a_plan_with_odd_day_numbers_cities_and_clocks_are_never_called_impossible(solver):
    for seed in range(18):
        rng, asked = Random(seed), query(days=1 + seed % 3)
        check_disguise(solver, asked, solver.planner.plan(asked.trip, rng), rng)


@settings(max_examples=40)
@given(st.randoms(use_true_random=True), st.integers(-1, 4), st.integers(-1, 3), st.booleans())
def test_programs_that_one_plan_meets_are_never_called_impossible(solver, rng, tickets, rooms, shave):
    """Each program is as tight as the plan allows, and the plan may use loopholes."""
    trip = query().trip
    draft = solver.planner.draft(trip, rng)
    days = tuple(tuple(stop.replaced(rooms=rooms) for stop in stops) for stops in draft.days)
    plan = solver.planner.plan_of(draft.replaced(days=days, tickets=tickets))
    plan = shaved(plan) if shave else plan
    programs = [DAYS, never(f"({VISIT} or {SERVICE}) and activity_tickets(a)!={tickets}")]
    programs.append(never(f"{STAY} and room_count(a)!={rooms}"))
    activities = [(day["day"], activity) for day in plan["itinerary"] for activity in day["activities"]]
    for test in VISIT, STAY, MEAL, SERVICE:
        chosen = [(day, one) for day, one in activities if f"'{one['type']}'" in test]
        programs += [budget(test, sum(one["cost"] for _, one in chosen) + 1e-6), count(test, f"(s=={len(chosen)})")]
        for day, one in chosen if test != SERVICE else ():
            times = f"activity_start_time(a)<='{one['start_time']}' and activity_end_time(a)>='{one['end_time']}'"
            programs += [wants(test, one["position"], f"dayactivities(plan, {day})"), visits(one["position"], times)]
    asked = query(*programs)
    assert solver.evaluator.judge(asked, plan).valid
    assert Prover(solver.sandbox, asked).proof() is None


def test_no_conformance_case_with_an_accepted_plan_is_called_impossible(shared_data, full_sandbox):
    checked = 0
    for case in map(
        json.loads, gzip.decompress((shared_data / "conformance/cases.jsonl.gz").read_bytes()).splitlines()
    ):
        expected = case["expected"]
        if expected["schema"] and not any(expected["commonsense"].values()):
            asked = Query.from_record(case["query"])
            held = tuple(program for program, holds in zip(asked.programs, expected["hard"], strict=True) if holds)
            assert Prover(full_sandbox, replace(asked, programs=held)).proof() is None, case["uid"]
            checked += 1
    assert checked > 400
