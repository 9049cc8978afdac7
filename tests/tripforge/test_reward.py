import copy
import json
import pickle
import runpy

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tripforge
from tripforge import reward as reward_module
from tripforge.dataset import Layout
from tripforge.errors import InputError
from tripforge.queries import BENCHMARK_FIELDS, read_queries
from tripforge.reading import read_json


@pytest.fixture(scope="module")
def proofs(tmp_path_factory):
    out = tmp_path_factory.mktemp("split")
    tripforge.build(sandbox="demo", num_records=6, output_dir=out, workers=1)
    layouts = [Layout(out / lang) for lang in ("zh", "en")]
    return [
        (query.record, read_json(layout.seed_plan_file(query.uid)), read_json(layout.counter_plans_file(query.uid)))
        for layout in layouts
        for query in read_queries(layout.root)
    ]


@pytest.fixture(scope="module")
def reward():
    return pickle.loads(pickle.dumps(tripforge.Reward(sandbox="demo")))


def changed(plan, kind, change):
    plan = copy.deepcopy(plan)
    for day in plan["itinerary"]:
        for activity in day["activities"]:
            if activity["type"] == kind:
                change(activity)
    return plan


def cheats(plan):
    yield changed(plan, "attraction", lambda visit: visit.update(end_time=visit["start_time"][:-1] + "9"))
    yield changed(plan, "accommodation", lambda night: night.update(start_time="23:59"))
    yield plan | {"target_city": plan["start_city"]}
    yield plan | {"itinerary": []}
    yield plan | {"itinerary": [{"day": day["day"], "activities": []} for day in plan["itinerary"]]}
    yield {"itinerary": plan["itinerary"]}


def test_a_strict_plan_beats_a_near_miss_and_that_beats_any_trick(reward, proofs):
    for record, seed, counter_plans in proofs:
        slip = changed(seed, "attraction", lambda visit: visit.update(cost=visit["cost"] + 50))
        misses = [reward.score(record, json.dumps(plan)) for plan in (*filter(None, counter_plans), slip)]
        worthless = [
            reward.score(record, reply) for reply in (*map(json.dumps, cheats(seed)), "", json.dumps(seed)[:-9])
        ]
        assert reward.score(record, f"Here it is: <output>{json.dumps(seed)}</output>") == 1 > max(misses)
        assert min(misses) > max(worthless) and min(worthless) == 0


def test_the_breakdown_names_what_is_missing(reward, proofs):
    record, _, counter_plans = proofs[0]
    result = reward.breakdown(record, json.dumps(counter_plans[-1]))
    assert result.requirements_met == 1 - 1 / len(counter_plans) and not result.strict
    assert len(result.reasons) == 1 and f"constraint {len(counter_plans)}" in result.reasons[0]


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["content", "role", "type"]), inner),
    max_leaves=6,
)


@given(value=JSON_VALUES, choice=st.randoms(use_true_random=False))
def test_no_reply_raises(reward, proofs, value, choice):
    record, seed, _ = choice.choice(proofs)
    plan = copy.deepcopy(seed)
    activity = choice.choice(choice.choice(plan["itinerary"])["activities"])
    part = choice.choice([plan, activity, *activity["transports"]])
    part[choice.choice(list(part))] = value
    assert all(0 <= reward.score(record, reply) <= 1 for reply in (value, json.dumps(value), json.dumps(plan)))


def test_it_has_the_forms_that_trl_and_verl_call(reward, proofs):
    records, replies = [record for record, _, _ in proofs[:2]], [json.dumps(proofs[0][1])] * 2
    columns = {name: [record[name] for record in records] for name in records[0]}
    completions = [[{"role": "assistant", "content": reply}] for reply in replies]
    scores = reward(prompts=["a", "b"], completions=completions, completion_ids=[[], []], trainer_state=None, **columns)
    assert scores[0] == 1 > scores[1] and reward.__name__
    call = {"data_source": "x", "solution_str": replies[0], "ground_truth": json.dumps(records[0]), "extra_info": {}}
    from_file = runpy.run_path(reward_module.__file__)["compute_score"]
    assert reward.compute_score(**call) == from_file(**call, sandbox="demo") == 1


def test_a_query_without_programs_is_refused(reward, proofs):
    record, seed, _ = proofs[0]
    with pytest.raises(InputError, match="no programs"):
        reward.score(record | {"hard_logic_py": None}, json.dumps(seed))


def test_a_row_of_pandas_is_a_query(reward, proofs):
    record, plan, _ = proofs[0]
    row = pyarrow.Table.from_pylist([{name: record[name] for name in BENCHMARK_FIELDS}]).to_pandas().iloc[0]
    assert reward.score(row, json.dumps(plan)) == 1.0
