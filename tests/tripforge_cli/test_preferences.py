"""The preference preset from `build` to the scores of an agent."""

import json
import shutil
from collections import Counter

import pytest

import tripforge
from audit.dataset import inspect_dataset
from catalogs.goals import GOALS, recognise_goal
from synthetic_query_generation.goals import GoalDealer
from tests.support.trees import tree
from translation.names import has_chinese
from trials.agents.task import Task
from trials.settings import TrialSettings
from tripforge.evaluator.goals import GOAL_FIELDS
from tripforge.queries import read_queries

RECORDS = len(GOALS)
SETTINGS = {
    "sandbox": "demo",
    "preset": "preference",
    "max_days": 2,
    "lang": "both",
    "workers": 1,
    "seed": 2**62 + 7,
    "splits": {"train": 0.5, "test": 0.5},
    "private_splits": ["test"],
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("preferences")
    assert tripforge.build(num_records=RECORDS, output_dir=folder / "out", bundle_dir=folder / "bundle", **SETTINGS).ok
    return folder / "out"


def test_each_goal_is_made_once_and_worded_in_both_languages(built):
    chinese, english = (read_queries(built / lang / "data") for lang in ("zh", "en"))
    assert sorted(recognise_goal(query.record["preference_py"])[0].key for query in english) == sorted(GOALS)
    for source, translated in zip(chinese, english, strict=True):
        assert has_chinese(source.record["preference"]) and source.record["preference_en"][0].isascii()
        assert not has_chinese(json.dumps(translated.record, ensure_ascii=False))
        assert source.record["preference_best"] == translated.record["preference_best"]


def test_goals_are_dealt_evenly_over_the_whole_and_over_each_split():
    splits = ["test" if index % 5 == 0 else "train" for index in range(300)]
    dealer = GoalDealer(splits.__getitem__, seed=3)
    assert set(Counter(dealer[index] for index in range(300)).values()) == {50}
    in_test = Counter(dealer[index] for index in range(0, 300, 5))
    assert len(in_test) == len(GOALS) and max(in_test.values()) - min(in_test.values()) <= 3


@pytest.mark.parametrize("lang", ["zh", "en"])
@pytest.mark.parametrize(("folder", "place"), [("typical_plans", 0), ("best_plans", 1)])
def test_the_stored_plans_are_the_ends_of_the_scale(built, lang, folder, place):
    scores = tripforge.evaluate(built / lang / "data", built / lang / folder, sandbox="demo")
    assert (scores.strict_valid, scores.preference_place) == (RECORDS, place)
    assert not any(goal.beat_best for goal in scores.preference_py.values())


def test_a_release_has_the_official_columns_and_a_private_split_only_the_words(cli, built):
    for file in built.glob("release/data/*/train*"):
        assert all(query.record.get(name) is not None for query in read_queries(file) for name in GOAL_FIELDS)
    for file in built.glob("release/data/*/test*"):
        for query in read_queries(file):
            assert [name for name in GOAL_FIELDS if query.record.get(name)] == ["preference", "preference_en"]
    for split, has_program in (("train", True), ("test", False)):
        queries = read_queries(built / "release/benchmark/chinatravel/data" / split)
        assert {"preference_py" in query.record for query in queries} == {has_program}
    assert "`preference_best`" in (built / "release/README.md").read_text(encoding="utf-8")
    verified = cli("release", "verify", built / "release", "--bundle", built.parent / "bundle", "--sandbox", "demo")
    assert verified.code == 0


def test_an_agent_is_told_the_goal_and_not_its_scores(built):
    for query in read_queries(built / "en/data"):
        task = Task.of(query, TrialSettings(agent="act"))
        assert query.record["preference"] in task.request
        assert task.query.record.keys() & GOAL_FIELDS == {"preference"}


def test_a_trial_reports_the_place(cli, built, tmp_path):
    arguments = ("--queries", built / "release/data/zh/train.jsonl", "--sandbox", "demo", "--output-dir", tmp_path)
    run = cli("trial", *arguments, "--agent", "rule-nesy", "--oracle-translation", "--workers", 1, "--json")
    assert run.json["metrics"]["preference_place"] > 0.5


def _better(record):
    record["preference_best"] += (record["preference_best"] - record["preference_typical"]) / 100


def _no_goal(record):
    for name in GOAL_FIELDS:
        del record[name]


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (_better, "goal_score_wrong"),
        (lambda record: record.update(preference_typical=record["preference_best"]), "goal_cannot_rank"),
        (lambda record: record.update(preference="希望玩得开心。"), "goal_wrong"),
        (lambda record: record.update(preference_py=record["preference_py"] + "+1"), "goal_wrong"),
        (_no_goal, "goal_wrong"),
    ],
)
def test_the_audit_finds_a_changed_goal(built, tmp_path, demo_zh, damage, code):
    dataset = shutil.copytree(built / "zh", tmp_path / "zh")
    for file in dataset.glob("data/*.json"):
        record = json.loads(file.read_bytes())
        damage(record)
        file.write_text(json.dumps(record), encoding="utf-8")
    findings = inspect_dataset(dataset, demo_zh, workers=1).findings
    assert len({finding.uid for finding in findings if finding.code == code}) == RECORDS


def test_the_audit_finds_a_lost_or_unrealistic_best_plan(built, tmp_path, demo_zh):
    dataset = shutil.copytree(built / "zh", tmp_path / "zh")
    lost, changed, *_ = sorted(dataset.glob("best_plans/*.json"))
    lost.unlink()
    plan = json.loads(changed.read_bytes())
    plan["itinerary"][0]["activities"][-1]["end_time"] = "31:00"
    changed.write_text(json.dumps(plan), encoding="utf-8")
    found = {(finding.uid, finding.code) for finding in inspect_dataset(dataset, demo_zh, workers=1).findings}
    assert {(lost.stem, "missing_file"), (changed.stem, "goal_score_wrong")} <= found


def test_a_resumed_build_makes_a_lost_plan_again(built, tmp_path):
    out = shutil.copytree(built, tmp_path / "out")
    min(out.glob("zh/best_plans/*.json")).unlink()
    assert tripforge.build(num_records=RECORDS, output_dir=out, **SETTINGS).ok
    assert tree(out / "zh") == tree(built / "zh")


def test_day_trips_are_refused(cli, tmp_path):
    run = cli("build", "--sandbox", "demo", "--preset", "preference", "--max-days", 1, "--output-dir", tmp_path)
    assert run.code == 2 and "2 days or more" in run.err
