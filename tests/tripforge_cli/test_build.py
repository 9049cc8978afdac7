import json
import shutil
import subprocess
import sys
import time

import pytest

import tripforge
from synthetic_query_generation.records import RecordMaker
from tests.support.model_server import ModelServer
from tests.support.trees import tree
from tripforge.cities import BENCHMARK_CITIES
from tripforge.dataset import read_manifest
from tripforge.outputs import output_folder
from tripforge.queries import read_queries

RECORDS = 100


def command(out, *flags):
    arguments = ("build", "--sandbox", "demo", "--num-records", RECORDS, "--output-dir", out, "--max-days", 3, *flags)
    return [sys.executable, "-m", "tripforge_cli", *map(str, arguments)]


def wait_for_records(process, out):
    while len(list(out.glob("zh/data/*.json"))) < 5:
        assert process.poll() is None
        time.sleep(0.02)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    out = tmp_path_factory.mktemp("built")
    subprocess.run(command(out, "--workers", 1), check=True, capture_output=True)
    return out


def test_build_releases_the_same_trips_in_both_languages(cli, built):
    chinese, english = (read_queries(built / f"release/data/{lang}/full.jsonl") for lang in ("zh", "en"))
    assert len(chinese) == RECORDS
    assert [(query.uid, query.trip.in_lang("en", BENCHMARK_CITIES)) for query in chinese] == [
        (one.uid, one.trip) for one in english
    ]
    assert cli("release", "verify", built / "release").code == 0
    for lang in ("zh", "en"):
        plans = built / lang / "seed_plans"
        scores = cli("evaluate", "--sandbox", "demo", "--queries", built / lang, "--plans", plans, "--json").json
        assert scores["FPR"] == 100
    assert not any(str(built).encode() in content for content in tree(built).values())


def test_a_killed_run_resumes_on_other_workers_to_the_same_bytes(built, tmp_path):
    out = tmp_path / "分片 one"
    with subprocess.Popen(command(out, "--workers", 2), stdout=subprocess.PIPE) as process:
        wait_for_records(process, out)
        process.kill()
        process.communicate()  # returns once the workers, which share the pipe, have gone too
    assert not (out / "release").exists()
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "TZ": "UTC-8"}
    subprocess.run(command(out, "--workers", 3), check=True, capture_output=True, env=ascii_only)
    assert tree(out) == tree(built)


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(built, tmp_path):
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as client:
        process = subprocess.Popen(command(tmp_path, "--scheduler", cluster.scheduler_address), stdout=subprocess.PIPE)
        while not (busy := [address for address, tasks in client.processing().items() if tasks]):
            assert process.poll() is None
            time.sleep(0.02)
        victim = next(worker for worker in cluster.workers.values() if worker.worker_address == busy[0])
        victim.process.process._process.kill()
        process.communicate()
    assert process.returncode == 0 and tree(tmp_path) == tree(built)


def test_too_few_records_exit_1_with_the_reasons_and_no_release(cli, tmp_path):
    done = cli(
        *("build", "--sandbox", "demo", "--lang", "zh", "--output-dir", tmp_path, "--num-records", 3, "--json"),
        *("--only-constraint-keys", "either_requirement", "--max-days", 2),
    )
    assert done.code == 1 and done.json["skipped_reasons"] == {"not_enough_valid_candidates": 60}
    assert not (tmp_path / "release").exists()


def test_a_second_run_on_a_busy_folder_is_refused(cli, tmp_path):
    with output_folder(tmp_path, "build"):
        done = cli("build", "--sandbox", "demo", "--output-dir", tmp_path)
    assert done.code == 2 and "Another run" in done.err


def test_a_recipe_gives_settings_and_flags_win(cli, tmp_path):
    recipe = tmp_path / "recipe.toml"
    lines = ['sandbox = "demo"', 'output-dir = "out"', "num_records = 9", 'lang = "zh"', "[days_quota]", "2 = 1"]
    recipe.write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert cli("build", "--recipe", recipe, "--num-records", 3).code == 0
    assert [query.trip.days for query in read_queries(tmp_path / "out/zh")] == [2, 2, 2]
    assert json.loads((tmp_path / "out/zh/manifest.json").read_bytes())["settings"]["days_quota"] == {"2": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("num_record = 3", "Did you mean 'num_records'"),
        ('style = "poem"', "style is 'poem'"),
        ("", "holds no setting"),
        ("x ==", "not valid TOML"),
    ],
)
def test_a_bad_recipe_is_named(cli, tmp_path, text, message):
    (tmp_path / "recipe.toml").write_text(text, encoding="utf-8")
    done = cli("build", "--recipe", tmp_path / "recipe.toml")
    assert done.code == 2 and message in done.err and "recipe.toml" in done.err


def test_the_demo_sandbox_is_never_chosen_silently(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = cli("build")
    assert done.code == 2 and "tripforge fetch" in done.err and not list(tmp_path.iterdir())


NARROW = ("--only-constraint-keys", "room_type", "--min-constraints", 1, "--max-days", 2, "--max-people", 1)


def test_a_rebuild_that_falls_short_leaves_no_stale_release_or_report(cli, tmp_path):
    build = ("build", "--sandbox", "demo", "--lang", "zh", "--output-dir", tmp_path, "--workers", 1, *NARROW)
    assert cli(*build, "--num-records", 3).code == 0
    before = tree(tmp_path)
    assert cli(*build, "--num-records", 3, "--seed", 1).code == cli(*build, "--shard", "1/2").code == 2
    assert tree(tmp_path) == before
    done = cli(*build, "--num-records", 40)
    assert done.code == 1 and "earlier-release-1" in done.out
    assert not (tmp_path / "release").exists() and not (tmp_path / "report.html").exists()
    assert cli("release", "verify", tmp_path / "earlier-release-1").code == 0


def test_exclude_keeps_out_a_release_in_the_other_language(cli, tmp_path):
    build = ("build", "--sandbox", "demo", "--num-records", 10, "--workers", 1, *NARROW, "--output-dir")
    assert cli(*build, tmp_path / "a", "--lang", "en").code == 0
    assert cli(*build, tmp_path / "b", "--lang", "zh", "--exclude", tmp_path / "a/release").code == 0
    assert len({(query.trip, query.programs) for name in "ab" for query in read_queries(tmp_path / name / "zh")}) == 20


def test_someone_elses_report_is_not_overwritten(cli, tmp_path):
    (tmp_path / "report.html").write_bytes(b"mine")
    assert cli("build", "--sandbox", "demo", "--output-dir", tmp_path).code == 2
    assert tree(tmp_path) == {"report.html": b"mine"}


def test_an_english_sandbox_alone_builds_english_and_says_so_otherwise(cli, demo_en, tmp_path):
    sandbox = shutil.copytree(demo_en.root, tmp_path / "database_en")
    build = ("build", "--sandbox", sandbox, "--num-records", 2, "--output-dir", tmp_path / "out")
    assert "--lang en" in cli(*build).err
    assert cli(*build, "--lang", "en").code == 0 and not (tmp_path / "out/zh").exists()


def test_the_derived_sandbox_follows_its_dataset_through_audit_release_and_verify(cli, demo_zh, tmp_path):
    out, release, bundle = (tmp_path / name for name in ("out", "release", "bundle"))
    chinese = ("--sandbox", shutil.copytree(demo_zh.root, tmp_path / "database"))
    assert cli("build", *chinese, "--num-records", 2, "--output-dir", out).code == 0
    assert cli("audit", "dataset", out / "en", *chinese).code == 0
    assert cli("release", "queries", out, "--output-dir", release, "--bundle-dir", bundle).code == 0
    assert tree(release / "sandbox/database_en") == tree(out / "sandbox/database_en")
    assert cli("release", "verify", release, "--bundle", bundle, *chinese).code == 0
    evaluate = ("evaluate", *chinese, "--queries", out / "en/data", "--plans", out / "en/seed_plans", "--json")
    assert json.loads(cli(*evaluate).out)["FPR"] == 100
    assert cli("solve", *chinese, "--queries", out / "en", "--output-dir", tmp_path / "plans").code == 0
    with (tmp_path / "database/intercity_transport/airplane.jsonl").open("ab") as flights:
        flights.write(b"\n")  # now another sandbox
    assert cli("audit", "dataset", out / "en", *chinese).code == 2
    assert "sandbox/ folder" in cli(*evaluate).err


def test_the_wrong_folder_of_a_build_is_answered_with_the_right_one(cli, built):
    def error(queries, plans):
        return cli("evaluate", "--sandbox", "demo", "--queries", built / queries, "--plans", built / plans).err

    assert str(built / "zh") in error("", "zh/seed_plans")
    assert str(built / "zh/seed_plans") in error("zh", "zh")
    assert str(built / "release/data/zh/full.jsonl") in error("release", "zh/seed_plans")


def test_quotas_that_clash_are_named_and_nothing_is_released(cli, tmp_path):
    clash = ("--key-quota", "room_type=1", "--min-days", 1, "--days-quota", "1=0.5", "--output-dir", tmp_path)
    done = cli("build", "--sandbox", "demo", "--lang", "zh", "--num-records", 8, *clash)
    assert done.code == 1 and "Quota missed, 1-day trips: 0 records instead of 4" in done.out
    assert not (tmp_path / "release").exists()


SEED = "918273645546372819"
HALVES = ("--sandbox", "demo", "--splits", "train=0.5,test=0.5", "--seed", SEED, "--workers", 1, "--max-days", 2)


def splits_with_programs(release, lang="zh"):
    files = (release / "data" / lang).glob("*.jsonl")
    return {file.stem: any(query.programs for query in read_queries(file)) for file in files}


def test_a_private_split_stays_private_until_it_is_opened_by_name(cli, tmp_path):
    out, closed = tmp_path / "out", {"train": True, "test": False}
    build = ("build", *HALVES, "--output-dir", out, "--num-records")
    assert cli(*build, 6, "--private-splits", "test").code == 0
    for manifest in out.glob("*/manifest.json"):  # as a killed run leaves it
        manifest.unlink()
    assert cli(*build, 8, "--json").json["private_splits"] == ["test"]
    assert cli("release", "queries", out / "en", "--output-dir", tmp_path / "again").code == 0
    for release in (out / "release", tmp_path / "again"):
        assert splits_with_programs(release, "en") == closed
        assert not any(SEED.encode() in content for content in tree(release).values())
    opening = ("release", "queries", out, "--output-dir", tmp_path / "open", "--open")
    assert "Did you mean 'test'" in cli(*opening, "tests").err
    assert cli(*opening, "test").code == 0
    assert splits_with_programs(tmp_path / "open") == {"train": True, "test": True}


def test_a_merge_keeps_the_private_splits_of_its_shards(cli, tmp_path):
    build = ("build", *HALVES, "--lang", "zh", "--num-records", 8, "--output-dir")
    assert cli(*build, tmp_path / "shard", "--shard", "1/2", "--private-splits", "test").code == 0
    assert cli(*build, tmp_path / "out", "--merge", tmp_path / "shard").code == 0
    assert splits_with_programs(tmp_path / "out/release") == {"train": True, "test": False}


def private_uids(dataset):
    return {query.uid for query in read_queries(dataset) if query.record.get("private")}


def test_a_merge_keeps_the_privacy_of_a_shard_killed_before_its_first_record(cli, tmp_path, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    build = ("build", *HALVES, "--num-records", 4, "--output-dir")
    with monkeypatch.context() as patch:
        patch.setattr(RecordMaker, "__call__", killed)
        assert cli(*build, tmp_path / "shard", "--shard", "1/2", "--private-splits", "test").code == 130
    assert cli(*build, tmp_path / "out", "--merge", tmp_path / "shard").code == 0
    assert splits_with_programs(tmp_path / "out/release", "en") == {"train": True, "test": False}
    assert not any(SEED.encode() in content for content in tree(tmp_path / "out/release").values())
    assert len(private_uids(tmp_path / "out/en")) == 2


def test_a_split_made_private_later_is_as_if_private_from_the_start(cli, tmp_path):
    build = ("build", *HALVES, "--num-records", 4, "--output-dir")
    assert cli(*build, tmp_path / "later").code == 0
    for name in ("later", "start"):
        assert cli(*build, tmp_path / name, "--private-splits", "test").code == 0
    assert tree(tmp_path / "later") == tree(tmp_path / "start")


def test_repeated_list_options_add_up_and_no_flag_opens_a_recipes_private_split(cli, tmp_path):
    (tmp_path / "recipe.toml").write_text('private_splits = ["a"]', encoding="utf-8")
    done = cli(
        *("build", "--sandbox", "demo", "--lang", "zh", "--num-records", 4, "--seed", SEED, "--json"),
        *("--output-dir", tmp_path / "out", "--recipe", tmp_path / "recipe.toml", "--splits", "a,b", "--splits", "c,d"),
        *("--private-splits", "b", "--private-splits", "c", "--disable-generators", "room"),
        *("--disable-generators", "budget,count"),
    )
    assert done.json["private_splits"] == ["a", "b", "c"] and done.json["splits"] == dict.fromkeys("abcd", 1)
    assert read_manifest(tmp_path / "out/zh").sampling_config.disabled_generators == ["budget", "count", "room"]


def test_builds_with_one_seed_and_other_settings_share_no_seed_plan(tmp_path):
    def plans(name, **settings):
        tripforge.build(sandbox="demo", lang="zh", num_records=8, output_dir=str(tmp_path / name), **settings)
        return set(tree(tmp_path / name / "zh/seed_plans").values())

    assert plans("list", style="list").isdisjoint(plans("prose", style="prose"))


@pytest.mark.parametrize(
    ("splits", "message"),
    [
        ("train=0.95,test=0.05", "test a share of 0.05"),
        ("train=1,test=0", "test a share of 0"),
        *((f"{name}=1", "benchmark's own") for name in ("easy", "Medium", "human", "preference3_base50")),
    ],
)
def test_a_split_that_could_not_be_loaded_is_refused(cli, tmp_path, splits, message):
    done = cli("build", "--sandbox", "demo", "--num-records", 5, "--splits", splits, "--output-dir", tmp_path / "out")
    assert done.code == 2 and message in done.err and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"min_constraints": 1, "max_constraints": 1}, {"min_logic_constraints": 1}),
        ({"max_constraints": 3}, {"min_constraints": 3}),
        ({"min_constraints": 9}, {"max_constraints": 9}),
        ({"max_days": 1}, {"min_days": 1}),
        ({"min_people": 7}, {"max_people": 7}),
    ],
)
def test_a_default_bound_gives_way_to_one_that_is_set(tmp_path, given, expected):
    result = tripforge.build(sandbox="demo", lang="zh", num_records=2, output_dir=tmp_path, preset="contest", **given)
    assert result.ok and result.manifest.settings.items() >= (given | expected).items()


def test_two_bounds_that_are_both_set_must_agree(cli):
    done = cli("build", "--sandbox", "demo", "--min-constraints", 4, "--max-constraints", 3)
    assert done.code == 2 and "more than --max-constraints" in done.err


def test_rewording_keeps_only_what_is_verified(cli, tmp_path):
    def reword(request):
        text = request.messages[1]["content"]
        if "整个行程为期" in text or "Reword" not in request.messages[0]["content"]:
            return "随便安排吧。"
        return f"{text}\n谢谢！"

    build = ("build", "--sandbox", "demo", "--lang", "zh", "--num-records", 6, "--style", "list", "--json")
    with ModelServer(reword) as server:
        done = cli(*build, "--output-dir", tmp_path, "--reword", "scripted", "--base-url", server.url)
    composed = {query.uid: query.text for query in read_queries(tmp_path / "composed/zh")}
    released = {query.uid: query.text for query in read_queries(tmp_path / "release/data/zh/full.jsonl")}
    assert released == {uid: text if "整个行程为期" in text else f"{text}\n谢谢！" for uid, text in composed.items()}
    assert 0 < done.json["reworded"]["zh"] < 6
    assert "reworded was True" in cli(*build, "--output-dir", tmp_path).err


def test_the_help_begins_with_the_options_that_most_people_need(cli):
    first_group = cli("build", "--help").out.partition("Main options:")[2].partition("\n\n")[0]
    assert "--sandbox" in first_group and "--num-records" in first_group and "--shard" not in first_group
