import json
import os
import subprocess
from pathlib import Path

import pytest

import tripforge
from tests.support.trees import tree
from trials.tools import SandboxTools
from tripforge.evaluator import Evaluator
from tripforge.queries import read_queries
from tripforge.replies import plan_in
from tripforge.sandbox import open_sandbox

SEED = 918273645546372819
LANGS = pytest.mark.parametrize("lang", ["zh", "en"])


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    base = tmp_path_factory.mktemp("training")
    settings = {"splits": "train=0.75,dev=0.125,a_test=0.125", "private_splits": "a_test", "seed": SEED}
    assert tripforge.build(sandbox="demo", num_records=24, output_dir=base / "split", workers=1, **settings).ok
    tripforge.release_training(base / "split", base / "release", sandbox="demo")
    return base


def rows(made, lang, config):
    return list(map(json.loads, (made / f"release/data/{lang}/{config}.jsonl").read_bytes().splitlines()))


def queries(made, lang):
    return {query.uid: query for query in read_queries(made / "split" / lang)}


def test_only_the_first_split_leaves(made):
    released = b"".join(tree(made / "release").values())
    for query in queries(made, "zh").values():
        assert (query.uid.encode() in released) == (query.record["generation_profile"]["split"] == "train")
    assert str(SEED).encode() not in released


def test_a_private_first_split_is_refused(cli, tmp_path):
    settings = {"splits": "test,train", "private_splits": "test", "seed": SEED, "lang": "zh"}
    tripforge.build(sandbox="demo", num_records=2, output_dir=tmp_path / "split", **settings)
    done = cli("release", "training", tmp_path / "split", "--sandbox", "demo", "--output-dir", tmp_path / "out")
    assert done.code == 2 and "test, is private" in done.err and not (tmp_path / "out").exists()


@LANGS
def test_each_call_gives_its_result_and_nothing_is_known_before_it_is_seen(made, lang):
    sandbox, by_uid = open_sandbox("demo", lang), queries(made, lang)
    for row in rows(made, lang, "sft"):
        query, tools = by_uid[row["uid"]], SandboxTools(sandbox)
        places = sandbox.city(query.trip.target_city).positions
        _, request, *steps, answer = row["messages"]
        results = ""
        for call, result in zip(steps[::2], steps[1::2], strict=True):
            function = call["tool_calls"][0]["function"]
            assert function["name"] in {tool["function"]["name"] for tool in row["tools"]}
            assert tools.call(function["name"], function["arguments"])["text"] == result["content"]
            named = places.keys() & set(function["arguments"].values())
            assert all(name in results or name in request["content"] for name in named)
            results += result["content"]
        plan = plan_in(answer["content"])
        assert Evaluator(sandbox).judge(query, plan).strict
        for activity in (activity for day in plan["itinerary"] for activity in day["activities"]):
            name = activity.get("position") or activity.get("TrainID") or activity["FlightID"]
            shown = [line for line in results.splitlines() if f"{name} |" in line]
            assert any(f"| {float(activity['price'])}" in line for line in shown) or activity["type"] == "breakfast"
            assert all(
                f'"end_time":"{leg["end_time"]}","cost":{leg["price"]}' in results for leg in activity["transports"]
            )


@LANGS
def test_a_pair_differs_in_the_named_requirement_alone(made, lang):
    evaluator, by_uid = Evaluator(open_sandbox("demo", lang)), queries(made, lang)
    for row in rows(made, lang, "pairs"):
        query = by_uid[row["uid"]]
        chosen, rejected = (evaluator.judge(query, plan_in(row[side][0]["content"])) for side in ("chosen", "rejected"))
        assert chosen.strict and not rejected.realism
        assert [index for index, holds in enumerate(rejected.hard) if not holds] == [row["broken_index"]]
        assert row["broken_requirement"] == query.record["hard_logic_nl"][row["broken_index"]]


def test_a_prompt_carries_what_the_reward_needs_and_shows_no_program(made):
    reward, answers = tripforge.Reward("demo"), {row["uid"]: row["messages"][-1] for row in rows(made, "en", "sft")}
    for row in rows(made, "en", "prompts"):
        reply = answers[row["uid"]]["content"]
        assert reward.score(row, reply) == reward.compute_score("", reply, row["reward_model"]["ground_truth"]) == 1
        assert not any("result=" in message["content"] for message in row["prompt"])


def test_parsing_answers_with_the_programs_of_the_wishes(made):
    by_uid = queries(made, "zh")
    for row in rows(made, "zh", "parsing"):
        query, answer = by_uid[row["uid"]], json.loads(row["messages"][-1]["content"])
        wishes = query.record["generation_profile"]["sampled_constraints"]
        assert answer["programs"] == list(query.programs[-wishes:]) and answer["trip"] == query.trip.as_fields()


def test_it_verifies_loads_unchanged_and_repeats(made, tmp_path):
    import datasets

    assert tripforge.verify_release(made / "release", load=True).ok
    for config in ("sft", "pairs", "prompts", "parsing"):
        builder = datasets.load_dataset_builder(str(made / "release"), config, cache_dir=str(tmp_path / "cache"))
        builder.download_and_prepare()
        assert builder.as_dataset("train").to_list() == rows(made, "zh", config) + rows(made, "en", config)
    tripforge.release_training(made / "split", tmp_path / "again", sandbox="demo", workers=1)
    assert tree(tmp_path / "again") == tree(made / "release")


@pytest.mark.skipif("TRIPFORGE_TEST_TRL" not in os.environ, reason="TRIPFORGE_TEST_TRL names no Python with TRL")
@pytest.mark.parametrize("config", ["sft", "parsing", "pairs", "prompts"])
def test_trls_trainers_take_steps(made, tmp_path, config):
    script = Path(__file__).with_name("train_briefly.py")
    subprocess.run([os.environ["TRIPFORGE_TEST_TRL"], script, made / "release", config, tmp_path], check=True)


def test_a_preference_is_stated_and_answered_with_the_best_plan(tmp_path):
    tripforge.build(sandbox="demo", num_records=1, preset="preference", lang="zh", output_dir=tmp_path / "split")
    tripforge.release_training(tmp_path / "split", tmp_path / "release", sandbox="demo")
    [row], [query] = rows(tmp_path, "zh", "sft"), queries(tmp_path, "zh").values()
    verdict = Evaluator(open_sandbox("demo")).judge(query, plan_in(row["messages"][-1]["content"]))
    assert query.record["preference"] in row["messages"][1]["content"] and verdict.preference_py.place == 1
