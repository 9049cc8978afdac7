import json
from collections import Counter
from random import Random

import pytest

from tripforge.evaluator import Evaluator, summarise
from tripforge.plans import iter_plans, trip_of
from tripforge.queries import Query
from tripforge.reading import iter_jsonl, read_json


@pytest.fixture(scope="module")
def judged(shared_data, full_sandbox):
    evaluator = Evaluator(full_sandbox)
    cases = (case for _, case in iter_jsonl(shared_data / "conformance/cases.jsonl.gz"))
    return [(case["expected"], evaluator.judge(Query.from_record(case["query"]), case["plan"])) for case in cases]


def test_every_verdict_is_the_benchmarks(judged):
    assert len(judged) == 1600
    for expected, verdict in judged:
        preference = expected["preference"] and pytest.approx(expected["preference"], abs=1e-9)
        line = verdict.to_json()
        assert {key: line[key] for key in expected} == expected | {"preference": preference}, verdict.uid
        assert bool(verdict.reasons) != verdict.valid


def test_the_metrics_are_the_benchmarks(judged, shared_data):
    summary = summarise(verdict for _, verdict in judged)
    for name, value in read_json(shared_data / "conformance/aggregate.json").items():
        assert summary[name] == pytest.approx(value, abs=1e-6), name


def test_real_valid_plans_pass_and_pay_for_the_whole_party(shared_data, full_sandbox):
    evaluator = Evaluator(full_sandbox)
    loopholes = Counter()
    for entry in iter_plans(shared_data / "plans/valid_zh.jsonl.gz"):
        assert evaluator.schema(entry.plan) == evaluator.commonsense(trip_of(entry.plan), entry.plan) == []
        loopholes.update({reason.code for reason in evaluator.realism(trip_of(entry.plan), entry.plan)})
    assert loopholes == {"tight_connection": 33, "trip_without_meal": 3, "day_without_meal": 2}


def test_a_sound_plan_to_compare_with_changes_no_reason(shared_data, full_sandbox):
    evaluator, rng = Evaluator(full_sandbox), Random(0)
    spoilt = 0
    for entry in iter_plans(shared_data / "plans/valid_zh.jsonl.gz"):
        sound, trip = entry.plan, trip_of(entry.plan)
        for _ in range(6):
            plan = json.loads(json.dumps(sound))
            days = [day["activities"] for day in plan["itinerary"]]
            day = rng.choice(days)
            activity, other = rng.choice(day), rng.choice(rng.choice(days))
            match rng.randrange(5):
                case 0:
                    day.remove(activity)
                case 1:
                    day.insert(rng.randrange(len(day)), other)
                case 2:
                    rng.shuffle(plan["itinerary"])
                case _:
                    part = rng.choice([activity, *activity["transports"]])
                    key = rng.choice(list(part))
                    part[key] = other.get(key, 7)
            reasons = evaluator.commonsense(trip, plan)
            assert evaluator.commonsense(trip, plan, like=sound) == reasons
            if not evaluator.realism(trip, sound):
                assert evaluator.flaws(trip, plan, like=sound) == (reasons or evaluator.realism(trip, plan))
            spoilt += bool(reasons)
    assert spoilt > 1000
