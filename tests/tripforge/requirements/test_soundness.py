"""A reading must agree with running its program, on any plan."""

import copy
import gzip
import json
from collections import defaultdict
from random import Random

import pytest

from catalogs.constraints import KINDS, Context, Habits, basic_constraints, either
from tests.support.program_styles import STYLES, about, mutated
from tests.support.requirement_truth import Judge
from tripforge.planner import Planner
from tripforge.queries import Trip
from tripforge.requirements import is_understood, named_cities, read_program

TRIPS = [("Shanghai", 1, 2), ("Beijing", 2, 1), ("Chengdu", 3, 5), ("Beijing", 4, 2)]


def make_judges(sandbox, count):
    """Plans to Shanghai. Some change hotel, or skip a night's stay."""
    planner, judges = Planner(sandbox), []
    for seed in range(count):
        start, days, people = TRIPS[seed % len(TRIPS)]
        trip = Trip(start.replace("Shanghai", "Suzhou"), "Shanghai", days, people)
        plan = copy.deepcopy(planner.plan(trip, Random(seed)))
        first_day = plan["itinerary"][0]["activities"]
        if days > 2 and seed % 3 == 0:
            first_day.pop()
        elif days > 2 and seed % 3 == 1:
            first_day[-1]["position"] = next(iter(sandbox.city("Shanghai").hotels))
        judges.append((trip, Judge(plan, sandbox)))
    return judges


@pytest.fixture(scope="module")
def judges(demo_en):
    return make_judges(demo_en, 16)


def check_mutant(judges, seed):
    rng = Random(seed)
    program = rng.choice([program for program, _ in STYLES if program != "result=("])
    for _ in range(rng.randint(1, 3)):
        program = mutated(program, rng)
    program = about(program, rng.choice(judges)[1], rng)
    if set(named_cities(program)) - {"Shanghai"}:  # a reading promises nothing of a look-up in another city
        return False
    for _, judge in judges:
        judge.check(program)
    return is_understood(read_program(program))


def test_every_style_agrees_with_its_program(judges):
    rng, verdicts = Random(1), defaultdict(set)
    for program, requirement in STYLES:
        for _, source in rng.sample(judges, 4):
            filled = about(program, source, rng)
            verdicts[requirement] |= {judge.check(filled) for _, judge in judges}
    assert sum(len(seen) == 2 for seen in verdicts.values()) >= len(verdicts) - 3


def test_mutated_programs_are_read_rightly_or_not_at_all(judges):
    assert sum(check_mutant(judges, seed) for seed in range(600)) > 200


def test_every_kind_of_the_catalog_is_understood_and_agrees(judges, demo_en):
    rng, constraints = Random(2), []
    habits = Habits(demo_en.city("Shanghai"), usual=[judge.plan for _, judge in judges])
    for trip, judge in judges:
        context = Context(judge.plan, trip, habits, rng)
        constraints += basic_constraints(trip, party_capacity=True)
        constraints += filter(None, (kind.sample(context) for kind in KINDS.values()))
    constraints = list({constraint.program: constraint for constraint in constraints}.values())
    constraints += [either(*rng.sample(constraints, 2)) for _ in range(100)]
    assert {constraint.key for constraint in constraints} == set(KINDS)
    for constraint in constraints:
        assert is_understood(read_program(constraint.program)), constraint.program
        for _, judge in judges:
            judge.check(constraint.program)


def test_real_programs_agree_on_real_plans(shared_data, full_sandbox):
    with gzip.open(shared_data / "conformance" / "cases.jsonl.gz") as lines:
        cases = [json.loads(line) for line in lines]
    verdicts = []
    for case in cases:
        expected, query, plan = case["expected"], case["query"], case["plan"]
        is_valid = expected["schema"] and not any(expected["commonsense"].values())
        if is_valid and all(plan[key] == query[key] for key in ("start_city", "target_city")):
            verdicts += map(Judge(plan, full_sandbox).check, query["hard_logic_py"])
    assert min(verdicts.count(True), verdicts.count(False)) > 100
