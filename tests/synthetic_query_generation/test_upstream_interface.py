import json
import shutil
import subprocess
import sys

import pytest

from synthetic_query_generation import (
    DEFAULT_REGISTRY,
    ConstraintCandidate,
    FromPlansConfig,
    catalog,
    generate_from_plans,
    templates,
    validation,
)
from tests.support.trees import tree
from tripforge.errors import InputError
from tripforge.queries import read_queries


def module(name, *arguments):
    command = [sys.executable, "-m", f"synthetic_query_generation{name}", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=False)


def from_plans(plans, out, registry=DEFAULT_REGISTRY, **settings):
    config = FromPlansConfig(plans_dir=plans, output_dir=out, sandbox="demo", **{"num_records": 12} | settings)
    return generate_from_plans(config, registry)


def test_the_modules_generate_and_audit(demo_plans, tmp_path):
    out, common = tmp_path / "set", ("--sandbox", "demo")
    made = module(
        *("", "from-plans", "--plans-dir", demo_plans, "--output-dir", out, "--num-records", 20, *common),
        *("--variants-per-plan", 2, "--copy-seed-plans", "--split-file", tmp_path / "split.txt"),
        *("--disable-generators", "day_time", "--profile", "familiar"),
    )
    assert made.returncode == 0, made.stderr
    assert json.loads(made.stdout) == json.loads((out / "manifest.json").read_bytes())
    assert len((tmp_path / "split.txt").read_text(encoding="utf-8").split()) == 20

    export = (".export_release", "--dataset-dir", out, "--output-dir", tmp_path / "public", "--expected-records", 20)
    assert b"not been audited" in module(*export).stderr
    audited = module(".audit", "--dataset-dir", out, "--expected-records", 20, "--profile", "familiar", *common)
    assert audited.returncode == 1 and "attraction_time_window" in "".join(json.loads(audited.stdout)["errors"])


def test_export_writes_the_public_fields_of_an_audited_dataset(cli, demo_plans, tmp_path):
    from_plans(demo_plans, tmp_path / "set")
    assert cli("audit", "dataset", tmp_path / "set", "--sandbox", "demo").code == 0
    export = (".export_release", "--dataset-dir", tmp_path / "set", "--output-dir", tmp_path / "public")
    assert module(*export, "--expected-records", 11).returncode == 1 and not (tmp_path / "public").exists()
    assert module(*export, "--expected-records", 12).returncode == 0
    assert {tuple(query.record) for query in read_queries(tmp_path / "public")} == {
        ("uid", "start_city", "target_city", "days", "people_number", "hard_logic_py", "nature_language")
    }


def test_the_catalog_and_the_judging_of_a_plan_have_upstreams_names(demo_plans):
    sets = catalog.FAMILIAR_CONSTRAINT_KEYS, catalog.LEGACY_FULL_CONSTRAINT_KEYS, catalog.FULL_CONSTRAINT_KEYS
    assert list(map(len, sets)) == [29, 39, 53] and sets[2] - sets[1] == catalog.NEW_CONSTRAINT_KEYS
    assert (
        sets[2]
        == {*templates.TEMPLATE_CATALOG}
        == {*catalog.CONSTRAINT_GENERATORS}
        == {*catalog.CONSTRAINT_SEMANTICS_ZH}
    )
    plan = json.loads((demo_plans / "plan_00001.json").read_bytes())
    codes = ["result=day_count(plan)>0", "result=day_count(plan)>7"]
    assert validation.validate_constraints(plan, codes, "zh", "demo") == [True, False]
    assert validation.seed_plan_commonsense_errors(plan, "zh", "demo") == []
    plan["itinerary"][0]["activities"][0]["cost"] += 50
    assert "cost" in validation.seed_plan_commonsense_errors(plan, "zh", "demo")[0]


def test_list_generators(cli):
    assert cli("generate", "list-generators").out.split() == [
        *("room", "transport", "transport_metrics", "name_type", "count", "day_time"),
        *("schedule", "sequence", "relation", "negative", "budget"),
    ]


def test_seed_queries_get_plans_that_the_evaluator_accepts(cli, tmp_path):
    trips, plans = tmp_path / "trips", tmp_path / "plans"
    assert cli("generate", "seed-queries", "--output-dir", trips, "--num-records", 8, "--sandbox", "demo").code == 0
    assert list(json.loads((trips / "synthetic_seed_00001.json").read_bytes()))[:3] == ["uid", "tag", "start_city"]
    assert cli("generate", "plans", "--queries", trips, "--output-dir", plans, "--sandbox", "demo").code == 0
    assert cli("evaluate", "--queries", trips, "--plans", plans, "--sandbox", "demo", "--json").json["FPR"] == 100


def test_an_impossible_trip_gets_its_reason(cli, tmp_path):
    trip = {"uid": "home", "start_city": "北京", "target_city": "北京", "days": 2, "people_number": 1}
    (tmp_path / "trips.json").write_text(json.dumps(trip), encoding="utf-8")
    done = cli(
        "generate", "plans", "--queries", tmp_path / "trips.json", "--output-dir", tmp_path / "o", "--sandbox", "demo"
    )
    assert done.code == 1 and "home: the trip starts and ends in 北京" in done.out


def test_bad_plans_are_skipped_with_their_reasons_and_change_no_other_record(demo_plans, demo_en, cli, tmp_path):
    plans = shutil.copytree(demo_plans, tmp_path / "plans")
    good = json.loads((plans / "plan_00001.json").read_bytes())
    costly, idle = json.loads(json.dumps(good)), json.loads((plans / "plan_00002.json").read_bytes())
    costly["itinerary"][0]["activities"][0]["cost"] += 50
    idle["itinerary"][0]["activities"][-1]["end_time"] = "31:00"
    extra = {"list": [], "costly": costly, "idle": idle, "english": good | {"start_city": "Suzhou"}}
    for name, plan in (extra | {"mars": good | {"target_city": "火星"}}).items():
        (plans / f"{name}.json").write_text(json.dumps(plan), encoding="utf-8-sig")
    (plans / "cut.json").write_text('{"itinerary": [', encoding="utf-8")

    manifest = from_plans(plans, tmp_path / "mixed", num_records=50)
    assert {entry["source_uid"]: entry["reason"] for entry in manifest["skipped"]} == {
        "list": "malformed_plan",
        "cut": "malformed_plan",
        "costly": "seed_plan_commonsense_failed",
        "english": "other_language",
        "mars": "unknown_city",
    }
    assert (manifest["num_records_generated"], manifest["unrealistic_seed_plans"]) == (13, 1)
    from_plans(demo_plans, tmp_path / "clean")
    assert tree(tmp_path / "clean/data").items() <= tree(tmp_path / "mixed/data").items()
    reworked = from_plans(plans, tmp_path / "reworked", num_records=50, validate_seed_commonsense=False)
    assert reworked["num_records_generated"] == 14


def test_variants_of_a_plan_stay_in_one_split(demo_plans, tmp_path):
    from_plans(demo_plans, tmp_path, num_records=36, variants_per_plan=3, splits={"train": 0.5, "test": 0.5})
    records = [query.record for query in read_queries(tmp_path)]
    pairs = {(record["source_plan_uid"], record["generation_profile"]["split"]) for record in records}
    assert len(pairs) == 12 and {split for _, split in pairs} == {"train", "test"}
    assert not any(record["source_plan_uid"] in record["uid"] for record in records)


def test_copies_of_a_plan_stay_in_one_split_whatever_their_planner_noted(demo_plans, tmp_path):
    plan = json.loads((demo_plans / "plan_00001.json").read_bytes())
    (plans := tmp_path / "plans").mkdir()
    for run in range(4):
        (plans / f"run{run}.json").write_text(json.dumps(plan | {"elapsed_time(sec)": run}), encoding="utf-8")
    manifest = from_plans(plans, tmp_path / "out", num_records=4, splits={"train": 0.5, "test": 0.5})
    splits = [query.record["generation_profile"]["split"] for query in read_queries(tmp_path / "out")]
    assert splits in (["train"] * 2, ["test"] * 2)
    assert [entry["reason"] for entry in manifest["skipped"]] == ["seed_plan_in_another_split"] * 2


def test_a_registered_factory_is_sampled_proved_and_audited(demo_plans, cli, tmp_path):
    registry = DEFAULT_REGISTRY.with_plugins([])

    @registry.register("meals")
    def meal_count(context):
        meals = len(context.entities.by_type["restaurant"])
        code = (
            "n=0\nfor activity in allactivities(plan):\n"
            f"  if activity_type(activity) in ['breakfast', 'lunch', 'dinner']: n+=1\nresult=(n=={meals})"
        )
        return [ConstraintCandidate("meal_count", code, {"zh": f"全程恰好安排{meals}次用餐。"}, "food", {"count"})]

    manifest = from_plans(demo_plans, tmp_path, registry, key_quota={"meal_count": 1})
    assert manifest["constraint_generator_registry"][-1] == "meals" and "meals" not in DEFAULT_REGISTRY.names()
    assert all(
        "meal_count" in query.record["generation_profile"]["constraint_keys"] for query in read_queries(tmp_path)
    )
    audit = cli("audit", "dataset", tmp_path, "--sandbox", "demo")
    assert audit.code == 0, audit.out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--only-generators", "budgets"], "Did you mean 'budget'?"),
        (["--disable-generators", "basic"], "no constraint family 'basic'"),
        (["--only-constraint-keys", "room_typ"], "Did you mean 'room_type'"),
        (["--min-constraints", "8", "--max-constraints", "7"], "--min-constraints is 8, which is more than --max"),
        (["--min-logic-constraints", "31"], "--min-logic-constraints is 31"),
        (["--min-priority-constraints", "1"], "--priority-constraint-keys"),
        (["--variants-per-plan", "0"], "--variants-per-plan is 0"),
        (["--max-or-candidates-per-plan", "-1"], "--max-or-candidates-per-plan is -1"),
        (["--splits", "train=0.9,test=0.3"], "add up to 1.2"),
        (["--splits", "../x=1"], "cannot name a split"),
        (["--splits", "ALL"], "cannot name a split"),
        (["--splits", "dev,Dev"], "letter case"),
        (["--uid-prefix", "x" * 190], "cannot be a file name"),
        (["--difficulty", "brutal"], "easy, medium and hard"),
        (["--key-quota", "daily_budget=0.5", "--profile", "familiar"], "daily_budget has a quota"),
        (["--shard", "0/2"], "Write I/N"),
    ],
)
def test_usage_errors(cli, demo_plans, tmp_path, flags, message):
    out = tmp_path / "out"
    done = cli("generate", "from-plans", "--plans", demo_plans, "--output-dir", out, "--sandbox", "demo", *flags)
    assert done.code == 2 and message in done.err and not out.exists()


def test_the_split_file_never_overwrites_a_plan(demo_plans, tmp_path):
    with pytest.raises(InputError, match="overlaps the input"):
        from_plans(demo_plans, tmp_path, split_file=demo_plans / "plan_00001.json")


@pytest.mark.parametrize(
    ("code", "message"),
    [("def register(registry):\n    1 / 0", "at line 2: division"), ("def (", "line 1"), ("", "must define")],
)
def test_a_broken_plugin_is_named_with_its_line(tmp_path, code, message):
    (tmp_path / "kinds.py").write_text(code, encoding="utf-8")
    with pytest.raises(InputError, match=rf"kinds\.py failed.*{message}"):
        DEFAULT_REGISTRY.with_plugins([tmp_path / "kinds.py"])
