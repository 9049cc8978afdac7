"""What the translating commands may replace in an output folder, and what they must carry into it."""

import json
import re
import shutil

import pytest

from tests.support.model_server import ModelServer
from tests.support.translating import copy_demo, tree_bytes, write_queries, zh_query
from translation.polish import polish_queries
from translation.provenance import PROVENANCE_FILE
from translation.queries import translate_queries
from translation.repair.inputs import Inputs
from translation.repair.run import repair
from translation.review.decisions import DecisionLog
from translation.review.desk import Desk
from translation.review.run import apply_review
from translation.sandbox import translate_sandbox, write_glossary
from tripforge.errors import InputError
from tripforge.hashing import digest, file_sha256, tree_files, tree_fingerprint
from tripforge.outputs.ledger import LEDGER_FILE
from tripforge.queries import read_queries


def query(uid, limit=900, **more):
    text = f"我们2人，从上海出发，到北京旅行3天，要求如下：\n在住宿上的预算为{limit}"
    loop = "for activity in allactivities(plan):\n  if activity_type(activity)=='accommodation': "
    return zh_query(text, [f"cost=0\n{loop}cost+=activity_cost(activity)\nresult=cost<={limit}"], uid, **more)


def polish(queries, out):
    with ModelServer(lambda request: request.messages[1]["content"]) as server:
        polish_queries(queries, out, server.model())


JOBS = {
    "translate": lambda queries, out: translate_queries(str(queries), str(out), "demo", workers=1),
    "polish": polish,
    "repair": repair,
    "review": lambda queries, out: apply_review(Desk(Inputs(queries), DecisionLog(out.with_name("log.jsonl"))), out),
}


@pytest.fixture(params=JOBS)
def job(request):
    return JOBS[request.param]


@pytest.fixture
def first(tmp_path):
    return write_queries(tmp_path / "a.jsonl", query("q1"), query("q2", 800))


def uids(out):
    return [query.uid for query in read_queries(out)]


@pytest.mark.parametrize("others", [[query("r1")], [query("q1", 5), query("q2", 6)], [query("q1")]])
def test_another_input_is_refused(job, first, others, tmp_path):
    job(first, tmp_path / "out")
    before = tree_bytes(tmp_path / "out")
    with pytest.raises(InputError, match=r"made from a\.jsonl"):
        job(write_queries(tmp_path / "b.jsonl", *others), tmp_path / "out")
    assert tree_bytes(tmp_path / "out") == before


def test_the_same_input_may_grow_be_corrected_and_be_renamed(job, first, tmp_path):
    out = tmp_path / "out"
    job(first, out)
    job(write_queries(first, query("q1", 700), query("q2", 600), query("q3")), out)
    assert "700" in read_queries(out)[0].text
    job(write_queries(tmp_path / "more.jsonl", *read_queries(first), query("q4")), out)
    assert uids(out) == ["q1", "q2", "q3", "q4"]


def test_an_empty_record_is_made_again_and_an_edited_one_stops_the_run(job, first, tmp_path):
    file = tmp_path / "out/data/q1.json"
    job(first, tmp_path / "out")
    whole = file.read_bytes()
    file.write_bytes(b"")
    job(first, tmp_path / "out")
    assert file.read_bytes() == whole
    file.write_bytes(whole.replace(b"900", b"901"))
    with pytest.raises(InputError, match=r"q1\.json has been edited"):
        job(first, tmp_path / "out")
    assert b"901" in file.read_bytes()


def test_privacy_survives(job, tmp_path):
    older = tmp_path / "zh"  # as version 0.1.0 wrote it: only the manifest says what is private
    for name in ("data", "seed_plans"):
        (older / name).mkdir(parents=True)
    for uid, split, more in (("a", "test", {}), ("b", "train", {}), ("c", "train", {"private": True})):
        write_queries(older / f"data/{uid}.json", query(uid, generation_profile={"split": split}, **more))
    (older / "manifest.json").write_text(json.dumps({"private_splits": ["test"]}))
    job(older / "data", tmp_path / "out")
    written = [json.loads(file.read_bytes()) for file in sorted((tmp_path / "out/data").iterdir())]
    assert [record.get("private") for record in written] == [True, None, True]


def test_an_older_datasets_manifest_and_privacy_come_along(cli, job, tmp_path):
    cli("build", "--sandbox", "demo", "--num-records", 2, "--lang", "zh", "--output-dir", tmp_path / "built")
    manifest = tmp_path / "built/zh/manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"private_splits": ["full"]}))
    job(manifest.parent, tmp_path / "out")
    assert json.loads((tmp_path / "out/manifest.json").read_bytes())["private_splits"] == ["full"]
    assert all(json.loads(file.read_bytes())["private"] for file in (tmp_path / "out/data").iterdir())
    assert len(list((tmp_path / "out/seed_plans").iterdir())) == 2


def as_version_one_left_it(folder):
    for name in (LEDGER_FILE, PROVENANCE_FILE):
        (folder / name).unlink(missing_ok=name == PROVENANCE_FILE)


def test_an_older_translation_resumes_but_not_with_another_input(first, tmp_path):
    out = tmp_path / "out"
    JOBS["translate"](first, out)
    as_version_one_left_it(out)
    lines = [{"format_version": 1}, *({"uid": u, "stamp": "old", "files": [f"data/{u}.json"]} for u in uids(out))]
    (out / ".translation.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    with pytest.raises(InputError, match="another input"):
        JOBS["translate"](write_queries(tmp_path / "b.jsonl", query("r1")), out)
    assert JOBS["translate"](first, out).translated == ["q1", "q2"]


def test_an_older_repair_is_replaced_unless_it_was_changed(first, tmp_path):
    out = tmp_path / "out"
    repair(first, out)
    as_version_one_left_it(out)
    seal = digest([(name, file_sha256(out / name)) for name in tree_files(out) if name != "summary.json"])
    (out / "summary.json").write_text(json.dumps({"format_version": 1, "files_sha256": seal}))
    shutil.copytree(out, tmp_path / "changed")
    (tmp_path / "changed/data/q1.json").write_text("{}")
    assert repair(first, out).records == 2
    with pytest.raises(InputError, match="has been changed"):
        repair(first, tmp_path / "changed")


def test_an_older_sandbox_folder_opens_and_no_stray_file_is_copied(tmp_path):
    chinese, out = copy_demo(tmp_path / "zh", "zh"), tmp_path / "out"
    (chinese / "database/.env").write_text("KEY=secret")
    translate_sandbox(chinese, out)
    written = tree_bytes(out)
    assert not [name for name in written if name.endswith(".env")]
    as_version_one_left_it(out)
    seals = {name: tree_fingerprint(out / name) for name in ("database", "database_en")}
    (out / "translation.json").write_text(json.dumps({"format_version": 1, "glossary": "old", **seals}))
    translate_sandbox(chinese, out)
    assert tree_bytes(out) == written


def test_what_was_made_of_another_sandbox_is_not_replaced(tmp_path):
    other = copy_demo(tmp_path / "other", "zh")
    for table in (file for file in other.rglob("*") if file.is_file()):
        text = table.read_text("utf-8")
        table.write_text(re.sub(r'(?m)^(\d+,|\s*\{?\s*"name": ")', r"\1新", text) + "\n", "utf-8")
    translate_sandbox(copy_demo(tmp_path / "zh", "zh"), tmp_path / "out")
    before = tree_bytes(tmp_path / "out")
    with pytest.raises(InputError, match="another sandbox"):
        write_glossary(other, tmp_path / "out/glossary.csv")
    assert tree_bytes(tmp_path / "out") == before
    (tmp_path / "out/glossary.csv").unlink()
    with pytest.raises(InputError, match="another sandbox"):
        translate_sandbox(other, tmp_path / "out")


def test_a_glossary_is_only_written_as_csv(tmp_path):
    with pytest.raises(InputError, match=r"must end in \.csv"):
        write_glossary("demo", tmp_path / "g.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_file_of_the_users_is_not_taken_for_the_findings(first, tmp_path):
    (tmp_path / "notes.jsonl").write_text("mine\n")
    with pytest.raises(InputError, match=r"notes\.jsonl was not written"):
        translate_queries(first, tmp_path / "out", "demo", findings=tmp_path / "notes.jsonl")
    assert not (tmp_path / "out").exists()
