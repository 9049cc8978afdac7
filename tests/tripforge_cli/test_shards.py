"""A dataset in shards is the same dataset: to every command, after any mishap, and when it is exported."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tripforge
from audit.dataset import inspect_dataset, report_chunks, views
from audit.dataset.record import RecordAudit
from synthetic_query_generation.records import RecordMaker
from tests.support.model_server import ModelServer
from tests.support.trees import tree
from translation.jobs import RecordJob
from tripforge.dataset import Layout, layout, shards
from tripforge.outputs import OutputFolder
from tripforge.queries import read_queries
from tripforge.solver import Solver
from tripforge.workers import require_shared

RECORDS = 12
SETTINGS = {
    "sandbox": "demo",
    "seed": 10**18 + 7,
    "max_days": 2,
    "workers": 1,
    "splits": {"train": 0.75, "test": 0.25},
}


def build(out, layout="shards", records=RECORDS, **more):
    settings = SETTINGS | {"private_splits": ["test"], "bundle_dir": None} | more
    return tripforge.build(output_dir=out, layout=layout, num_records=records, **settings)


@pytest.fixture(scope="module", autouse=True)
def small_shards():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shards, "RECORDS_A_SHARD", 5)
        yield


@pytest.fixture(scope="module")
def built(tmp_path_factory, small_shards):
    root = tmp_path_factory.mktemp("layouts")
    for name in ("files", "shards"):
        assert build(root / name / "split", name, bundle_dir=root / name / "bundle").ok
    return {name: root / name / "split" for name in ("files", "shards")}


@pytest.fixture
def copy(built, tmp_path):
    return shutil.copytree(built["shards"], tmp_path / "split")


def never_generate(monkeypatch):
    monkeypatch.setattr(RecordMaker, "__call__", lambda *_: pytest.fail("A record was made again."))


def test_other_tools_read_shards_as_gzipped_jsonl(built):
    uids = (built["files"] / "zh/uids.txt").read_text().split()

    def lines(folder):
        files = sorted((built["shards"] / "zh" / folder).glob("*.jsonl.gz"))
        assert len(files) == 3
        return [json.loads(line) for file in files for line in gzip.decompress(file.read_bytes()).splitlines()]

    def contents(folder):
        return [json.loads((built["files"] / f"zh/{folder}/{uid}.json").read_bytes()) for uid in uids]

    assert lines("data") == contents("data")
    assert lines("seed_plans") == [
        {"uid": uid, "plan": plan} for uid, plan in zip(uids, contents("seed_plans"), strict=True)
    ]
    assert not [name for name in tree(built["shards"]) if "trip_" in name]


@pytest.mark.parametrize(("source", "target"), [("shards", "files"), ("files", "shards")])
def test_an_export_is_what_the_other_layout_builds(built, tmp_path, source, target):
    tripforge.export(built[source], tmp_path / "out", layout=target, with_private=True)
    for lang in ("zh", "en"):
        assert tree(tmp_path / "out" / lang) == tree(built[target] / lang)


def test_a_large_release_exports_the_benchmarks_layout(built, cli, tmp_path):
    assert not (built["shards"] / "release/benchmark").exists()
    assert cli("export", built["shards"] / "release", "--output-dir", tmp_path / "out").code == 0
    assert tree(tmp_path / "out/benchmark") == tree(built["files"] / "release/benchmark")


def test_an_export_keeps_a_stale_audit_stale_and_a_hand_edit_the_users(built, cli, tmp_path):
    edited = shutil.copytree(built["files"] / "zh", tmp_path / "edited")
    file = min((edited / "data").iterdir())
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"tag": "mine"}))
    tripforge.export(edited, tmp_path / "out/zh", layout="shards", with_private=True)
    assert read_queries(tmp_path / "out/zh")[0].record["tag"] == "mine"
    assert "stale" in cli("release", "queries", tmp_path / "out/zh", "--output-dir", tmp_path / "release").err
    with pytest.raises(tripforge.InputError, match="output of `export`"):
        build(tmp_path / "out", lang="zh")


COMMANDS = [
    "evaluate --sandbox demo --queries split/en --plans split/en/seed_plans --verdicts out/verdicts.jsonl",
    "evaluate --sandbox demo --queries split/zh/data --plans split/zh/seed_plans",
    "solve --sandbox demo --queries split/zh --time-limit 0.02 --output-dir out",
    "audit dataset split/en --sandbox demo --findings out/findings.jsonl",
    "audit queries --queries split/en --source split/zh --sandbox demo --findings out/findings.jsonl",
    "audit calibrate --queries split/zh --sandbox demo --num-records 2 --output-dir out",
    "translate queries --sandbox demo --queries split/zh --output-dir out",
    "translate queries --sandbox demo --queries split/zh/data --plans split/zh/seed_plans --output-dir out",
    "generate polish --sandbox demo --queries split/zh --output-dir out MODEL",
    "generate plans --sandbox demo --queries split/zh --output-dir out",
    "generate from-plans --sandbox demo --plans split/zh/seed_plans --num-records 2 --output-dir out",
    "generate from-plans --sandbox demo --plans split/zh/seed_plans --plan-glob t* --num-records 1 --output-dir out",
    "repair --sandbox demo --queries split/en --source split/zh --output-dir out",
    "review export --sandbox demo --queries split/en --source split/zh --status all --output out/sheet.csv",
    "review apply --sandbox demo --queries split/zh --decisions decisions.jsonl --output-dir out",
    "annotate --sandbox demo --queries split/zh --output-dir out",
    "release training split/zh --sandbox demo --output-dir out",
    "release verify split/release --bundle bundle --sandbox demo",
    "trial --agent rule-nesy --sandbox demo --queries split/zh --limit 2 --output-dir runs",
    "build --sandbox demo --lang zh --num-records 2 --max-days 2 --exclude split/zh --output-dir out",
]
# These tell how the data is stored, or how long the work took.
OF_STORAGE = ("files", "dataset_fingerprint", "seconds")


def without_storage(value):
    if isinstance(value, dict):
        return {name: without_storage(item) for name, item in value.items() if name not in OF_STORAGE}
    return [*map(without_storage, value)] if isinstance(value, list) else value


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.partition(" -")[0])
def test_every_command_gives_the_same_on_both_layouts(built, cli, tmp_path, monkeypatch, command):
    results = []
    for name, split in built.items():
        monkeypatch.chdir(shutil.copytree(split.parent, tmp_path / name))
        (tmp_path / name / "decisions.jsonl").touch()
        with ModelServer(lambda request: request.messages[1]["content"] + "\n谢谢！") as server:
            words = [part for word in command.split() for part in (server.flags if word == "MODEL" else [word])]
            done = cli(*words, "--json", *([] if words[0] == "review" else ["--workers", 1]))
        assert done.code in (0, 1) and not done.err.startswith("Error"), done.err
        out = tmp_path / name / "out"
        files = tree(out)
        if Layout.of(out).is_sharded:
            tripforge.export(out, tmp_path / "as files", with_private=True)
            files = {path: content for path, content in files.items() if "/shard" not in path}
            files |= tree(tmp_path / "as files")
        # A report's ledger has a digest of the paths that it is about.
        files = {path: content for path, content in files.items() if ".tripforge" not in path}
        results.append((without_storage(json.loads(done.out.replace(str(tmp_path / name), ""))), files))
    assert results[0] == results[1]


def test_a_record_in_a_shard_is_mended(built, tmp_path):
    broken = shutil.copytree(built["files"] / "en", tmp_path / "broken")
    file = min((broken / "data").iterdir())
    record = json.loads(file.read_bytes())
    file.write_text(json.dumps(record | {"hard_logic_py": ["result=(day_count(plan)==", *record["hard_logic_py"][1:]]}))
    tripforge.export(broken, tmp_path / "packed", layout="shards", with_private=True)
    tripforge.repair(tmp_path / "packed", tmp_path / "out", source=built["shards"] / "zh", sandbox="demo", workers=1)
    assert Layout(tmp_path / "out").is_sharded
    assert list(read_queries(tmp_path / "out")[0].programs) == record["hard_logic_py"]


def test_releases_of_both_layouts_hold_the_same_queries(built, cli, tmp_path):
    tripforge.release_queries(built["shards"], tmp_path / "again")
    assert tree(tmp_path / "again") == tree(built["shards"] / "release")
    for name, content in tree(built["files"] / "release/data").items():
        large = tmp_path / "again/data" / name
        if name.endswith(".jsonl"):
            assert gzip.decompress(large.with_suffix(".jsonl.gz").read_bytes()) == content
        else:
            assert large.read_bytes() == content
    assert all(query.lacks_programs for query in read_queries(tmp_path / "again/data/en/test.jsonl.gz"))
    changes = cli("release", "diff", built["files"] / "release", tmp_path / "again", "--json").json
    assert changes["changes"] == []


@pytest.mark.parametrize(
    "script",
    [
        "-m synthetic_query_generation.export_release --dataset-dir split/zh --expected-records 12 --output-dir out",
        "{scripts}/export_phase2_hf.py --dataset-dir split/zh --expected-records 12 --output out/a.csv --report report",
        "{scripts}/audit_phase1_translations.py --source-dir split/zh/data --translated-dir split/en/data "
        "--rules-only --output-dir out",
    ],
    ids=["export_release", "export_phase2_hf", "audit_phase1_translations"],
)
def test_upstreams_scripts_give_the_same_on_both_layouts(built, tmp_path, script):
    words = [word.format(scripts=Path(__file__).parents[2] / "scripts") for word in script.split()]
    for name, split in built.items():
        shutil.copytree(split.parent, tmp_path / name)
        subprocess.run([sys.executable, *words], cwd=tmp_path / name, check=True, capture_output=True)
    assert tree(tmp_path / "files/out") == tree(tmp_path / "shards/out") != {}


def test_a_dataset_goes_into_shards_as_it_grows_past_the_limit(built, tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "MOST_RECORDS_AS_FILES", 8)
    build(tmp_path, "auto", 8, private_splits=[])
    assert not Layout(tmp_path / "zh").is_sharded
    build(tmp_path, "auto", 11, private_splits=[])
    assert Layout(tmp_path / "en").is_sharded
    build(tmp_path, "auto")
    assert tree(tmp_path) == tree(built["shards"])


def test_a_folder_changes_its_layout_when_asked_and_then_keeps_it(built, copy, monkeypatch):
    monkeypatch.setattr(layout, "MOST_RECORDS_AS_FILES", 8)
    never_generate(monkeypatch)
    for choice in ("files", "auto"):
        build(copy, choice)
        assert tree(copy) == tree(built["files"])


def test_parts_of_either_layout_merge(built, tmp_path, monkeypatch):
    build(tmp_path / "1", "shards", shard="1/2")
    build(tmp_path / "2", "files", shard="2/2")
    never_generate(monkeypatch)
    build(tmp_path / "whole", merge=[tmp_path / "1", tmp_path / "2"], private_splits=[])
    assert tree(tmp_path / "whole") == tree(built["shards"])


@pytest.mark.parametrize("name", ["seed_plans/shard-00001.jsonl.gz", "counter_plans/shards.index.json.gz"])
def test_a_run_that_is_stopped_while_it_packs_loses_nothing(built, tmp_path, monkeypatch, name):
    write = OutputFolder.write

    def write_or_stop(folder, written, content):
        if written == name and (folder.path / name).with_name("shard-00000.jsonl.gz").exists():
            raise KeyboardInterrupt
        write(folder, written, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(OutputFolder, "write", write_or_stop)
        build(tmp_path)
    never_generate(monkeypatch)
    build(tmp_path)
    assert tree(tmp_path) == tree(built["shards"])


def test_a_stopped_run_goes_on_after_a_torn_line(built, tmp_path, monkeypatch):
    make, made = RecordMaker.__call__, []

    def make_or_stop(maker, task):
        made.append(task.number)
        if len(made) == 3:
            raise KeyboardInterrupt
        return make(maker, task)

    monkeypatch.setattr(RecordMaker, "__call__", make_or_stop)
    with pytest.raises(KeyboardInterrupt):
        build(tmp_path)
    with pytest.raises(tripforge.InputError, match="has not finished"):
        read_queries(tmp_path / "zh")
    [pending] = (tmp_path / "zh/seed_plans").glob(".tripforge-pending*")
    pending.write_bytes(pending.read_bytes()[:-9])
    build(tmp_path, "auto")
    assert len(made) == RECORDS + 2  # the one that was stopped and the one that was torn
    assert tree(tmp_path) == tree(built["shards"])


DAMAGE = {
    "cut": lambda file: file.write_bytes(file.read_bytes()[:-50]),
    "flipped": lambda file: file.write_bytes(file.read_bytes()[:99] + b"\xff\0\xff" + file.read_bytes()[102:]),
    "lost": lambda file: file.unlink(),
}


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("zh/data/shard-00001.jsonl.gz", "cut"),
        ("zh/seed_plans/shard-00000.jsonl.gz", "flipped"),
        ("en/seed_plans/shard-00002.jsonl.gz", "lost"),
        ("en/data/shards.index.json.gz", "lost"),
    ],
)
def test_damage_is_named_by_readers_and_mended_by_the_build(built, copy, cli, name, damage):
    DAMAGE[damage](copy / name)
    dataset = copy / name[:2]
    judged = cli("evaluate", "--sandbox", "demo", "--queries", dataset, "--plans", dataset / "seed_plans")
    assert judged.code == 2 and name in judged.err
    audited = cli("audit", "dataset", dataset, "--sandbox", "demo", "--workers", 1)
    assert audited.code != 0 and name[3:] in audited.out + audited.err
    build(copy)
    assert tree(copy) == tree(built["shards"])


def test_a_line_added_to_a_shard_fails_the_audit_and_stops_the_build(copy):
    with (copy / "zh/data/shard-00002.jsonl.gz").open("ab") as stream:
        stream.write(gzip.compress(b'{"uid": "mine"}\n'))
    [finding] = [one for one in tripforge.audit_dataset(copy / "zh", "demo").findings if one.severity == "error"]
    assert finding.field == "data/shard-00002.jsonl.gz"
    with pytest.raises(tripforge.InputError, match="has been edited"):
        build(copy)


def test_a_record_that_is_also_put_beside_its_shard_is_refused(built, copy):
    file = shutil.copy(min((built["files"] / "zh/data").iterdir()), copy / "zh/data")
    with pytest.raises(tripforge.InputError, match=f"{file} is in a shard too"):
        tripforge.export(copy, copy.with_name("out"), with_private=True)


def test_the_page_of_shards_counts_every_record_and_lists_a_sample(built, monkeypatch):
    monkeypatch.setattr(views, "_MOST_LISTED_OF_SHARDS", 3)
    audit = inspect_dataset(built["shards"] / "zh", "demo", for_report=True, workers=1)
    assert (len(audit.gallery.shelf), audit.gallery.counts["total"]["records"]) == (3, RECORDS)
    assert b"a sample of 3." in b"".join(report_chunks([audit]))


def test_a_cluster_does_all_the_work_and_gives_the_same_bytes(built, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **addresses) as cluster:
        for job in (RecordMaker, RecordJob, RecordAudit):
            monkeypatch.setattr(job, "__call__", lambda *_: pytest.fail("The parent did a worker's job."))
        monkeypatch.setattr(Solver, "solve", lambda *_, **__: pytest.fail("The parent tried the shortcuts."))
        monkeypatch.chdir(tmp_path)  # which the workers are not in
        build("split", scheduler=cluster.scheduler_address)
        with pytest.raises(tripforge.InputError, match="cannot see"):
            require_shared(cluster.scheduler_address, tmp_path / "elsewhere")
    assert tree(tmp_path / "split") == tree(built["shards"])


def test_a_later_format_of_shards_is_refused_by_name(copy):
    (copy / "zh/data" / shards.INDEX_FILE).write_bytes(gzip.compress(b'{"format_version": 2}'))
    with pytest.raises(tripforge.InputError, match="format version 2"):
        read_queries(copy / "zh")


def test_goals_keep_their_plans_in_shards(tmp_path):
    for name in ("files", "shards"):
        assert build(tmp_path / name, name, 2, preset="preference", splits={}, private_splits=[]).ok
    tripforge.export(tmp_path / "shards", tmp_path / "out")
    assert tree(tmp_path / "out/en") == tree(tmp_path / "files/en")
    assert len(list((tmp_path / "out/en/best_plans").iterdir())) == 2
