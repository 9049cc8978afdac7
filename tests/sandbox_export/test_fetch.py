import json
import stat
import zipfile
from collections import Counter

import pytest

from sandbox_export.hubs.repo import repository_class
from sandbox_export.provenance import inherited_license
from tests.support.hubs import sha256
from tests.support.releases import contents, trip, zip_bytes
from tripforge.queries import read_queries
from tripforge.sandbox import locate_databases, open_sandbox
from tripforge.sandbox.locate import data_home, fetched_sandbox
from tripforge.writing import csv_text

CARD = b"---\nlicense: cc-by-nc-sa-4.0\n---\n# Card\n"
ZH_ZIP = "raw/ChinaTravel_sandbox_zh.zip"
ROWS = {"easy": 300, "medium": 150, "human": 154, "preference_base50": 50, "human1000": 1000}
ROWS |= {"phase2/part-00000": 1000, "phase2/part-00001": 1000, "phase2/competition_test": 100}


def official_sandbox(more_entries=None):
    """The demo sandbox as ChinaTravel publishes its own, with a card that was edited after the manifest."""
    files = {}
    for lang, root in locate_databases("demo").items():
        tree = contents(root)
        entries = {f"{root.name}/{path}": data for path, data in tree.items()}
        files[f"raw/ChinaTravel_sandbox_{lang}.zip"] = zip_bytes(entries | (more_entries or {}))
        files[f"manifests/SHA256SUMS.{lang}"] = "".join(f"{sha256(d)}  {p}\n" for p, d in tree.items()).encode()
    manifest = {
        "schema_version": 1,
        "release_version": "2026.08.2",
        "unknown_key": True,
        "raw_archives": {lang: f"raw/ChinaTravel_sandbox_{lang}.zip" for lang in ("zh", "en")},
        "files": {p: {"size": len(d), "sha256": sha256(d)} for p, d in (files | {"README.md": b"old"}).items()},
    }
    return files | {"release_manifest.json": json.dumps(manifest).encode(), "README.md": CARD, "notes.md": b"unlisted"}


def table(name, count):
    encode = json.dumps if name.startswith("phase2") else repr
    rows = ([*trip(f"{name[-5:]}{number}").values(), encode(["result=True"])] for number in range(count))
    return csv_text([[*trip("a"), "hard_logic_py"], *rows]).encode()


@pytest.fixture(scope="module")
def sandbox_files():
    return official_sandbox()


@pytest.fixture(scope="module")
def query_files():
    return {f"{name}.csv": table(name, count) for name, count in ROWS.items()} | {"README.md": CARD}


def official(hub, part):
    return repository_class(hub.name).official[part]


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


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"easy.csv": table("easy", 299)}, "299 queries, not the official 300"),
        ({"phase2/part-00001.csv": table("phase2/part-00000", 1000)}, "twice"),
    ],
)
def test_query_splits_are_counted_and_their_uids_are_unique(cli, hubs, query_files, files, cause):
    hubs[1].seed(official(hubs[1], "queries"), query_files | files)
    outcome = cli("fetch", "queries", "--hub", "modelscope")
    assert outcome.code == 1 and cause in outcome.err


def test_a_file_that_the_user_put_beside_a_fetch_is_never_deleted(cli, hubs, sandbox_files):
    hubs[1].seed(official(hubs[1], "sandbox"), sandbox_files)
    assert [cli("fetch", "sandbox", "--hub", "modelscope").code for _ in range(2)] == [0, 0]
    (fetched_sandbox() / "mine.txt").write_bytes(b"mine")
    assert cli("fetch", "sandbox", "--hub", "modelscope").code == 2
    assert (fetched_sandbox() / "mine.txt").exists()


def test_a_missing_repository_or_revision_is_named(cli, hub, sandbox_files):
    assert "404" in cli("fetch", "sandbox", "--hub", hub.name).err
    hub.seed(official(hub, "sandbox"), sandbox_files)
    assert "revision" in cli("fetch", "sandbox", "--hub", hub.name, "--revision", "nope").err


def test_the_official_release_verifies_with_a_warning_about_its_card(cli, hub, sandbox_files):
    hub.seed("them/sandbox", sandbox_files)
    result = cli("release", "verify", f"{hub.name}:them/sandbox", "--json").json
    assert result["ok"] and result["warnings"] == ["README.md: changed"]
