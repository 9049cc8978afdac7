"""The README's path for real data, from `fetch` to a verified release, with the demo sandbox on a stand-in hub."""

from tests.support.official import official, official_queries, official_sandbox
from tripforge.reading import read_json


def test_from_fetch_to_a_verified_release(cli, hubs, tmp_path, monkeypatch):
    hub = hubs[0]
    hub.seed(official(hub, "sandbox"), official_sandbox())
    hub.seed(official(hub, "queries"), official_queries())
    monkeypatch.delenv(hub.token_variable)
    monkeypatch.chdir(tmp_path)
    for command in (
        "fetch",
        "build --num-records 4 --output-dir artifacts/split --bundle-dir artifacts/proofs --workers 1",
        "release verify artifacts/split/release --bundle artifacts/proofs --load --workers 1",
    ):
        outcome = cli(*command.split())
        assert outcome.code == 0, outcome
    assert "the proofs of 8 records hold" in outcome.out
    assert read_json(tmp_path / "artifacts/split/release/release_manifest.json")["license"] == "cc-by-nc-sa-4.0"
