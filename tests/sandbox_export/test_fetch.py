import json
import stat
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from sandbox_export.hubs.repo import repository_class
from sandbox_export.provenance import inherited_license
from tests.support.hubs import sha256
from tests.support.official import official, official_queries, official_sandbox, table
from tests.support.releases import contents, zip_bytes
from tripforge.outputs.ledger import LEDGER_FILE
from tripforge.queries import read_queries
from tripforge.sandbox import open_sandbox
from tripforge.sandbox.locate import data_home, fetched_sandbox

ZH_ZIP = "raw/ChinaTravel_sandbox_zh.zip"


@pytest.fixture(scope="module")
def sandbox_files():
    return official_sandbox()


@pytest.fixture(scope="module")
def query_files():
    return official_queries()


def test_fetch_needs_no_token_and_every_command_then_finds_the_sandbox(
    cli, hub, sandbox_files, query_files, demo_en, monkeypatch
):
    monkeypatch.delenv(hub.token_variable)
    hub.seed(official(hub, "sandbox"), sandbox_files)
    hub.seed(official(hub, "queries"), query_files)
    outcome = cli("fetch", "--hub", hub.name)
    assert outcome.code == 0 and "README.md was edited" in outcome.out
    assert open_sandbox(None, "en").fingerprint == demo_en.fingerprint
    note = json.loads((fetched_sandbox() / "source.json").read_bytes())
    assert (note["hub"], note["release_version"], note["license"]) == (hub.name, "2026.08.2", "cc-by-nc-sa-4.0")
    assert note["sha256"][ZH_ZIP] == sha256(sandbox_files[ZH_ZIP])
    for split, count in (("human", 154), ("phase2_full", 2000)):
        file = data_home() / "queries" / official(hub, "queries") / f"{split}.jsonl"
        assert str(file) in outcome.out
        assert Counter(query.programs for query in read_queries(file)) == {("result=True",): count}
    assert inherited_license([demo_en.fingerprint]) == "cc-by-nc-sa-4.0"
    assert inherited_license(["another sandbox"]) == "cc-by-4.0"


def test_the_pinned_commit_is_preferred_and_its_known_digest_is_checked(cli, hubs, sandbox_files, query_files):
    hub, pins = hubs[0], repository_class("huggingface").pins
    repo = official(hub, "queries")
    hub.seed(repo, query_files, pins[repo]).commit({"easy.csv": table("easy", 1)})
    note = cli("fetch", "queries", "--json").json["queries"]
    assert note["pinned"] and note["revision"] == pins[repo] and note["splits"]["easy.jsonl"] == 300
    assert cli("fetch", "queries", "--revision", "main", "--json").json["queries"]["splits"]["easy.jsonl"] == 1
    hub.seed(official(hub, "sandbox"), sandbox_files, pins[official(hub, "sandbox")])
    outcome = cli("fetch", "sandbox")
    assert outcome.code == 1 and "not the known one" in outcome.err


def test_a_head_that_moves_during_a_fetch_does_not_mix_revisions(cli, hubs, sandbox_files):
    repo = hubs[0].seed(official(hubs[0], "sandbox"), sandbox_files)
    start = repo.head
    hubs[0].fail("HEAD .*zh.zip", lambda: repo.commit({ZH_ZIP: b"newer"}))
    assert cli("fetch", "sandbox", "--json").json["sandbox"]["revision"] == start != repo.head


@pytest.mark.parametrize("fault", [429, 503, "drop", "corrupt"])
def test_a_passing_fault_in_a_download_is_ridden_out(cli, hub, sandbox_files, demo_zh, fault):
    hub.seed(official(hub, "sandbox"), sandbox_files)
    hub.fail("GET .*zh.zip", fault, times=2)
    assert cli("fetch", "sandbox", "--hub", hub.name).code == 0
    assert not hub.faults and open_sandbox().fingerprint == demo_zh.fingerprint


@pytest.mark.parametrize(("fault", "cause"), [(401, "TOKEN"), (503, "503"), ("drop", "failed"), ("corrupt", "corrupt")])
def test_a_lasting_fault_leaves_the_earlier_fetch_alone(cli, hub, sandbox_files, fault, cause):
    hub.seed(official(hub, "sandbox"), sandbox_files)
    cli("fetch", "sandbox", "--hub", hub.name)
    before = contents(data_home())
    hub.fail("(GET|HEAD) .*en.zip" if fault != "corrupt" else "GET .*en.zip", fault, times=999)
    outcome = cli("fetch", "sandbox", "--hub", hub.name)
    assert outcome.code == 1 and cause in outcome.err
    assert contents(data_home()) == before != {}


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("database/../../escaped", "plain relative paths"),
        ("elsewhere/file", "outside database/"),
        (link("database/link"), "a link"),
        ("database/unlisted.csv", "unlisted.csv is extra"),
    ],
)
def test_a_hostile_archive_is_refused_even_when_its_digest_is_right(cli, hubs, name, cause):
    hubs[1].seed(official(hubs[1], "sandbox"), official_sandbox({name: b"target"}))
    outcome = cli("fetch", "sandbox", "--hub", "modelscope")
    assert outcome.code == 1 and cause in outcome.err
    assert not list(data_home().iterdir())


def test_an_archive_that_the_manifest_does_not_describe_is_refused(cli, hub, sandbox_files):
    hub.seed(official(hub, "sandbox"), sandbox_files | {ZH_ZIP: zip_bytes({})})
    assert "does not match release_manifest.json" in cli("fetch", "sandbox", "--hub", hub.name).err


def test_the_split_of_texts_alone_is_stored_as_it_is(cli, hub, query_files):
    hub.seed(official(hub, "queries"), query_files | {"statistics.csv": b"city,count\nx,1\n"})
    outcome = cli("fetch", "queries", "--hub", hub.name, "--json")
    note = outcome.json["queries"]
    assert outcome.code == 0 and note["requests"] == {"human1000.jsonl": 1000} and len(note["splits"]) == 6
    first = Path(note["folder"], "human1000.jsonl").read_bytes().splitlines()[0]
    assert json.loads(first) == {"uid": "n10000", "nature_language": "想去上海玩两天，\n预算不多"}
    assert "statistics.csv" in note["warnings"][-1]


@pytest.mark.parametrize(
    ("files", "split", "cause"),
    [
        ({"easy.csv": table("easy", 299)}, "easy", "299 queries, not the official 300"),
        ({"phase2/part-00001.csv": table("phase2/part-00000", 1000)}, "phase2_full", "twice"),
        ({"human.csv": b"\x00\x89 not a table"}, "human", "human.csv"),
        ({"medium.csv": table("medium", 150).replace(b",2,1,", b",two,1,", 1)}, "medium", "days"),
        ({}, "human", "503"),
    ],
)
def test_one_faulty_split_is_named_and_costs_no_other(cli, hubs, query_files, files, split, cause):
    hubs[1].seed(official(hubs[1], "queries"), query_files | files)
    if not files:
        hubs[1].fail("'human.csv'", 503, times=99)
    outcome = cli("fetch", "queries", "--hub", "modelscope", "--json")
    assert outcome.code == 1 and cause in outcome.err and list(outcome.json["queries"]["faults"]) == [split]
    stored = {file.stem for file in Path(outcome.json["queries"]["folder"]).glob("[!.]*.jsonl")}
    assert len(stored) == 6 and split not in stored


def test_a_split_that_was_fetched_before_is_not_lost_to_a_faulty_one(cli, hubs, query_files):
    repo = hubs[1].seed(official(hubs[1], "queries"), query_files)
    assert cli("fetch", "queries", "--hub", "modelscope").code == 0
    before = contents(data_home())
    repo.commit({"easy.csv": b"broken"})
    outcome = cli("fetch", "queries", "--hub", "modelscope")
    assert outcome.code == 1 and "so it stays" in outcome.err and contents(data_home()) == before


def test_a_sandbox_that_fails_does_not_cost_the_queries(cli, hubs, query_files):
    hubs[1].seed(official(hubs[1], "queries"), query_files)
    outcome = cli("fetch", "--hub", "modelscope", "--json")
    assert outcome.code == 1 and outcome.json["sandbox"]["error"] and outcome.json["queries"]["splits"]


@pytest.mark.parametrize("has_ledger", [True, False])
@pytest.mark.parametrize("edited", ["sandbox/database/poi/beijing/poi.json", "queries/easy.jsonl"])
def test_a_fetch_is_replaced_unless_it_was_edited(cli, hubs, sandbox_files, query_files, tmp_path, edited, has_ledger):
    def fetch():
        if not has_ledger:  # as version 0.1.0 left it
            for ledger in tmp_path.glob(f"*/{LEDGER_FILE}"):
                ledger.unlink()
        return cli("fetch", edited.partition("/")[0], "--hub", "modelscope", "--output-dir", tmp_path)

    hubs[1].seed(official(hubs[1], "sandbox"), sandbox_files)
    hubs[1].seed(official(hubs[1], "queries"), query_files)
    assert [fetch().code, fetch().code] == [0, 0]
    (tmp_path / edited).write_bytes(b"[]\n")
    assert fetch().code == 2 and (tmp_path / edited).read_bytes() == b"[]\n"


def test_a_file_that_the_user_put_beside_a_fetch_is_never_deleted(cli, hubs, sandbox_files):
    hubs[1].seed(official(hubs[1], "sandbox"), sandbox_files)
    assert [cli("fetch", "sandbox", "--hub", "modelscope").code for _ in range(2)] == [0, 0]
    (fetched_sandbox() / "mine.txt").write_bytes(b"mine")
    assert cli("fetch", "sandbox", "--hub", "modelscope").code == 2
    assert (fetched_sandbox() / "mine.txt").exists()


def test_a_missing_repository_or_revision_is_named(cli, hub, sandbox_files, monkeypatch):
    monkeypatch.delenv(hub.token_variable)
    assert "Check the name" in cli("fetch", "sandbox", "--hub", hub.name).err
    hub.seed(official(hub, "sandbox"), sandbox_files)
    assert "revision" in cli("fetch", "sandbox", "--hub", hub.name, "--revision", "nope").err


def test_the_official_release_verifies_with_a_warning_about_its_card(cli, hub, sandbox_files):
    hub.seed("them/sandbox", sandbox_files)
    result = cli("release", "verify", f"{hub.name}:them/sandbox", "--json").json
    assert result["ok"] and result["warnings"] == ["README.md: changed"]
