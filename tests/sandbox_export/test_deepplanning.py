import json

import pytest

from tests.support.deepplanning import write_benchmark, write_tables


@pytest.fixture
def release(cli, tmp_path):
    root = write_benchmark(tmp_path / "benchmark", count=2)
    queries = [part for file in sorted((root / "data").iterdir()) for part in ("--queries", file)]
    command = ("release", "deepplanning", *queries, "--database", root / "database", "--json")
    return lambda name, *flags: cli(*command, "--output-dir", tmp_path / name, *flags)


def test_a_release_is_reproducible_verifiable_and_usable(release, cli, tmp_path):
    assert release("one").json["configs"] == {"zh": {"test": 2}, "en": {"test": 2}}
    release("two")
    folder = tmp_path / "one"
    assert (folder / "SHA256SUMS").read_bytes() == (tmp_path / "two/SHA256SUMS").read_bytes()
    assert cli("release", "verify", folder).code == 0
    released = ("--queries", folder / "travelplanning_query_en.json", "--database", folder)
    assert cli("deepplanning", "audit", *released, "--output-dir", tmp_path / "audit").code == 0
    (folder / "database/database_zh/id_1/hotels/hotels.csv").write_bytes(b"name,price\n")
    assert cli("release", "verify", folder).code == 1


def test_an_error_stops_a_release_unless_its_task_is_left_out_or_it_is_listed(release, tmp_path):
    for lang in ("zh", "en"):
        write_tables(tmp_path / f"benchmark/database/database_{lang}/id_1", lang, [(",240,", ",180,")])
    assert release("stopped").code == 1 and not (tmp_path / "stopped").exists()
    assert release("narrowed", "--ids", "0").json["known_issues"] == {}
    assert len(json.loads((tmp_path / "narrowed/travelplanning_query_zh.json").read_bytes())) == 1
    assert release("listed", "--list-errors").json["known_issues"] == {"answer_tied": 2}
    assert "answer_tied" in (tmp_path / "listed/README.md").read_text(encoding="utf-8")


def test_a_published_release_verifies_on_the_hub(release, cli, hub, tmp_path):
    release("one")
    assert cli("release", "publish", tmp_path / "one", f"--to={hub.name}:me/tasks").code == 0
    assert "database.zip" in hub.repos["me/tasks"].files
    assert cli("release", "verify", f"{hub.name}:me/tasks@v1.0.0").code == 0
