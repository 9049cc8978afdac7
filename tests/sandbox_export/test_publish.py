import json
import os
import subprocess
from pathlib import Path

import pytest

from sandbox_export.checksums import folder_sums, sha256, sums_bytes
from sandbox_export.hubs.publish import publish_release
from tests.support.releases import contents, sha256sum_accepts, small_release
from tripforge.writing import write_bytes

REPO = "me/trips"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return small_release(tmp_path_factory.mktemp("first"))


@pytest.fixture(scope="module")
def second(tmp_path_factory):
    return small_release(tmp_path_factory.mktemp("second"), "2.0.0", "test", ("d", "e"))


@pytest.fixture
def publish(cli):
    def run(release, hubs, *options):
        return cli("release", "publish", release, *(f"--to={hub.name}:{REPO}" for hub in hubs), *options)

    return run


def test_both_hubs_get_one_commit_and_a_tag_in_a_private_repository(publish, first, hubs, tmp_path):
    before = contents(first)
    outcome = publish(first, hubs, "--json")
    assert outcome.code == 0 and outcome.json["mirrors_agree"]
    assert "create it as a private repository" in outcome.err
    one, other = (hub.repos[REPO] for hub in hubs)
    for repo in (one, other):
        assert repo.private and len(repo.commits) == 2 and repo.tags == {"v1.0.0": repo.head}
    assert one.files == other.files and other.licence == "cc-by-4.0"
    assert "benchmark.zip" in one.files and not any(path.startswith("benchmark/") for path in one.files)
    for path, data in one.files.items():
        write_bytes(tmp_path / path, data)
    assert sha256sum_accepts(tmp_path)
    assert contents(first) == before


def test_a_published_release_verifies_fetches_and_loads(cli, publish, first, hub, tmp_path):
    assert publish(first, [hub], "--public").code == 0
    assert not hub.repos[REPO].private
    outcome = cli("release", "verify", f"{hub.name}:{REPO}@v1.0.0")
    assert outcome.code == 0 and not outcome.err
    assert cli("release", "diff", first, f"{hub.name}:{REPO}", "--json").json["identical"]
    assert cli("fetch", "queries", "--hub", hub.name, "--repo", REPO, "--output-dir", tmp_path).code == 0
    assert contents(tmp_path / "queries" / "data") == contents(first / "data")
    hub.seed(REPO, {"data/zh/train.jsonl": b"{}\n"})
    assert cli("release", "verify", f"{hub.name}:{REPO}", "--json").json["problems"] == {
        "data/zh/train.jsonl": "changed"
    }


def test_datasets_loads_it_from_the_hub(publish, first, hubs, load_dataset):
    publish(first, hubs[:1])
    assert list(load_dataset(REPO, "zh", split="train", revision="v1.0.0")["uid"]) == ["a", "b", "c"]


_LOAD_WITH_MSDATASET = """
import sys

def stay_on_loopback(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        address = arguments[1] if event == "socket.connect" else arguments
        if isinstance(address, tuple) and address[0] != "127.0.0.1":
            raise SystemExit(f"It reached for {address[0]}")

sys.addaudithook(stay_on_loopback)
import datasets
datasets.config.USE_PARQUET_EXPORT = False
from modelscope.msdatasets import MsDataset
print(*MsDataset.load(sys.argv[1], subset_name="zh", split="train", version="v1.0.0")["uid"])
"""


def test_msdataset_loads_it_from_the_hub(publish, first, hubs, tmp_path):
    """MsDataset needs an older `datasets` than ours, so it runs in an environment of its own."""
    if not (python := os.environ.get("TRIPFORGE_TEST_MSDATASET")):
        pytest.skip("TRIPFORGE_TEST_MSDATASET does not name a Python that has modelscope[datasets]")
    publish(first, hubs[1:], "--public")
    environment = os.environ | {"HOME": str(tmp_path), "INTRA_CLOUD_ACCELERATION": "false"}
    printed = subprocess.check_output([python, "-c", _LOAD_WITH_MSDATASET, REPO], env=environment, cwd=tmp_path)
    assert printed.splitlines()[-1] == b"a b c"


@pytest.mark.parametrize("lists_digests", [True, False])
def test_repeating_writes_nothing(publish, first, hub, lists_digests):
    hub.lists_digests = lists_digests
    assert publish(first, [hub]).code == 0
    hub.requests.clear()
    assert publish(first, [hub], "--json").json["repositories"][0]["status"] == "unchanged"
    assert not hub.writes


@pytest.mark.parametrize("has_token", [True, False])
def test_a_dry_run_shows_the_plan_and_writes_nothing(publish, first, hubs, monkeypatch, has_token):
    if not has_token:
        for hub in hubs:
            monkeypatch.delenv(hub.token_variable)
    outcome = publish(first, hubs, "--dry-run")
    assert outcome.code == 0 and outcome.out.count("add README.md") == 2
    assert not any(hub.writes for hub in hubs)


def test_only_our_own_stale_files_are_deleted_unless_told(publish, first, second, hub):
    hub.seed(REPO, {"paper.pdf": b"theirs", ".gitattributes": b"x", "data/zh/old.jsonl": b"theirs"})
    publish(first, [hub])
    assert "keep paper.pdf" in publish(second, [hub]).out
    files = hub.repos[REPO].files
    assert {"paper.pdf", "data/zh/old.jsonl", "data/zh/test.jsonl"} <= files.keys()
    assert "data/zh/train.jsonl" not in files
    assert publish(second, [hub], "--delete-others").code == 0
    assert files.keys() - hub.repos[REPO].files.keys() == {"paper.pdf", "data/zh/old.jsonl"}


def test_publishing_an_old_release_again_does_not_roll_the_branch_back(publish, first, second, hub):
    publish(first, [hub])
    publish(second, [hub])
    head = hub.repos[REPO].head
    assert publish(first, [hub]).code == 0
    assert hub.repos[REPO].head == head


def test_a_taken_tag_stops_everything_before_any_write(publish, first, second, hubs):
    publish(first, hubs[1:])
    hubs[1].requests.clear()
    outcome = publish(second, hubs, "--tag", "v1.0.0")
    assert outcome.code == 2 and "never moved" in outcome.err
    assert not any(hub.writes for hub in hubs)


STEPS = {
    "look": r"GET .*/datasets/me/trips ",
    "create": r"POST (/api/repos/create|/api/v1/datasets )",
    "batch": "POST .*/objects/batch",
    "upload": "PUT ",
    "commit": "POST .*/commit/",
    "list": "GET .*/tree",
    "tag": "POST .*/tag",
}


@pytest.mark.parametrize("fault", [429, 503, "drop", "lose reply"])
def test_a_passing_fault_at_every_step_is_ridden_out(publish, first, hub, fault):
    for pattern in STEPS.values():
        hub.fail(pattern, fault)
    outcome = publish(first, [hub])
    assert outcome.code == 0, outcome.out
    assert not hub.faults
    repo = hub.repos[REPO]
    assert len(repo.commits) == 2 and repo.tags == {"v1.0.0": repo.head}


@pytest.mark.parametrize(("step", "fault"), [*((step, 401) for step in STEPS), ("commit", 503)])
def test_after_a_failure_on_one_hub_repeating_finishes_the_job(publish, first, hubs, hub, step, fault):
    hub.fail(STEPS[step], fault, times=99)
    outcome = publish(first, hubs, "--json")
    statuses = {entry["repo"].split(":")[0]: entry["status"] for entry in outcome.json["repositories"]}
    assert outcome.code == 1 and not outcome.json["mirrors_agree"]
    assert statuses == {one.name: "failed" if one is hub else "published" for one in hubs}
    assert (hub.token_variable in outcome.out) == (fault == 401)
    assert hub.token not in outcome.out + outcome.err
    hub.faults.clear()
    assert publish(first, hubs).code == 0
    assert [len(one.repos[REPO].commits) for one in hubs] == [2, 2]


def test_a_head_that_moves_after_the_plan_is_not_written_over(first, hub):
    repo = hub.seed(REPO, {"notes.md": b"old"})
    [result] = publish_release(first, [f"{hub.name}:{REPO}"], show_plan=lambda _: repo.commit({"README.md": b"new"}))
    assert "changed the branch" in result.error
    assert repo.files == {"notes.md": b"old", "README.md": b"new"} and not repo.tags


def test_hugging_face_refuses_a_commit_whose_parent_moved_at_the_last_moment(publish, first, hubs):
    repo = hubs[0].seed(REPO, {"notes.md": b"old"})
    hubs[0].fail(STEPS["commit"], lambda: repo.commit({"notes.md": b"new"}))
    assert publish(first, hubs[:1]).code == 1
    assert repo.files == {"notes.md": b"new"}


def test_an_upload_that_was_stored_wrongly_gets_no_tag(publish, first, hub):
    hub.fail(STEPS["commit"], lambda: hub.blobs.update({oid: data[::-1] for oid, data in hub.blobs.items()}))
    outcome = publish(first, [hub])
    assert outcome.code == 1 and "does not read back" in outcome.out
    assert not hub.repos[REPO].tags


def test_a_token_goes_to_its_own_hub_and_into_no_file(publish, first, hubs):
    publish(first, hubs)
    stored = b"".join(contents(Path(os.environ["HF_HOME"]).parent).values())
    for hub, other in (hubs, hubs[::-1]):
        assert hub.token.encode() not in stored
        assert not any(hub.token in f"{request.headers}{request}" for request in other.requests)


def test_a_damaged_release_or_a_missing_token_is_refused_before_any_request(publish, hub, tmp_path, monkeypatch):
    (small_release(tmp_path) / "README.md").write_bytes(b"edited")
    outcome = publish(tmp_path, [hub])
    assert outcome.code == 1 and "README.md: changed" in outcome.err
    monkeypatch.delenv(hub.token_variable)
    outcome = publish(tmp_path, [hub])
    assert outcome.code == 2 and hub.token_variable in outcome.err
    assert not hub.requests


@pytest.mark.parametrize("address", ["me/trips", "hugginface:me/trips", "modelscope:../x", "modelscope:me/trips@v1"])
def test_a_wrong_address_is_one_clear_error(cli, first, hubs, address):
    outcome = cli("release", "publish", first, "--to", address)
    assert outcome.code == 2 and outcome.err.startswith("Error: ")


def test_a_fetched_release_verifies_and_can_be_published_again(cli, publish, built, hubs, tmp_path):
    release, copy = tmp_path / "release", tmp_path / "queries"
    assert cli("release", "queries", built, "--ship-sandbox", "demo", "--output-dir", release).code == 0
    assert publish(release, hubs[:1]).code == 0
    assert cli("fetch", "queries", "--repo", REPO, "--output-dir", tmp_path).code == 0
    assert cli("release", "verify", copy).code == publish(copy, hubs[1:]).code == 0
    assert hubs[1].repos[REPO].files["SHA256SUMS"] == hubs[0].repos[REPO].files["SHA256SUMS"]
    assert "source.json" not in hubs[1].repos[REPO].files
    next((copy / "sandbox").rglob("*.csv")).write_bytes(b"edited")
    assert list(cli("release", "verify", copy, "--json").json["problems"]) == ["sandbox/"]
    (copy / "source.json").write_bytes(b"{}")
    assert cli("release", "verify", copy, "--json").json["problems"] == {"source.json": "extra"}


def test_a_rate_limit_is_waited_out(publish, first, hubs, waits):
    hubs[0].fail(STEPS["commit"], 429)
    outcome = publish(first, hubs[:1])
    assert outcome.code == 0 and 201 in waits and "Waiting 201 seconds" in outcome.err


def test_a_refused_request_is_not_repeated(publish, first, hub):
    hub.fail(STEPS["commit"], 400, times=2)
    outcome = publish(first, [hub])
    assert outcome.code == 1 and "refused again" in outcome.out and len(hub.faults) == 1


def test_a_card_that_one_hub_refuses_is_written_to_neither(publish, hubs, tmp_path):
    outcome = publish(small_release(tmp_path, licence="wtfpl"), hubs[::-1])
    assert outcome.code == 2 and '"license" must be one of' in outcome.err
    assert not any(hub.repos for hub in hubs) and len(hubs[0].writes) == 1


def resealed(release, files, **facts):
    """A release with other files or facts than this version would write, and with checksums that agree."""
    manifest = json.loads((release / "release_manifest.json").read_bytes()) | facts
    for path, data in files.items():
        write_bytes(release / path, data)
        manifest["files"][path] = {"size": len(data), "sha256": sha256(data)}
    (release / "release_manifest.json").write_text(json.dumps(manifest), "utf-8")
    (release / "SHA256SUMS").unlink()
    (release / "SHA256SUMS").write_bytes(sums_bytes(folder_sums(release)))
    return release


@pytest.mark.parametrize(
    ("files", "facts", "cause"),
    [({}, {"license": "CC-BY-4.0"}, "--license cc-by-4.0"), ({"sandbox/database/.env": b"key"}, {}, "database/.env")],
)
def test_an_older_release_that_must_not_go_out_reaches_no_hub(publish, hubs, tmp_path, files, facts, cause):
    outcome = publish(resealed(small_release(tmp_path), files, **facts), hubs)
    assert outcome.code == 2 and cause in outcome.err and not any(hub.requests for hub in hubs)


@pytest.mark.parametrize("tagging", ["refused", "ignored", "absent"])
def test_a_hub_that_makes_no_tag_is_left_with_a_release_that_can_be_cited(cli, publish, first, hub, tagging):
    hub.tagging = tagging
    for _ in range(2):
        outcome = publish(first, [hub], "--json")
        [result] = outcome.json["repositories"]
        assert outcome.code == 0 and result["status"] == "untagged" and len(hub.repos[REPO].commits) == 2
    address, _, digest = result["cite"].partition(", ")
    assert cli("release", "verify", address).code == 0
    assert address.endswith(hub.repos[REPO].head) or sha256((first / "release_manifest.json").read_bytes()) in digest
    assert f"Cite it as {address}" in publish(first, [hub]).out
