import json

import pytest

from tests.support.deepplanning import write_benchmark, write_tables
from tests.support.releases import edit_cell
from tripforge.writing import write_json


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


def test_a_diff_names_the_task_table_row_and_field(release, cli, tmp_path):
    release("old")
    tables, file = (
        tmp_path / "benchmark/database/database_en/id_1",
        tmp_path / "benchmark/data/travelplanning_query_en.json",
    )
    edit_cell(tables / "hotels/hotels.csv", 1, "price", "181")
    edit_cell(tables / "transportation/distance_matrix.csv", 1, "cost", "77")
    tasks = json.loads(file.read_bytes())
    tasks[0]["meta_info"]["room_number"] = 2
    write_json(file, tasks)
    release("new", "--list-errors")
    task, hotel, ride = cli("release", "diff", tmp_path / "old", tmp_path / "new", "--json").json["changes"]
    assert (task["lang"], task["key"], task["fields"]) == (
        "en",
        "id_0",
        {"meta_info.room_number": {"old": 1, "new": 2}},
    )
    assert (hotel["table"], hotel["key"]) == ("hotel", "id_1 / Pine Inn - Old Town")
    assert hotel["fields"] == {"price": {"old": "180", "new": "181"}}
    assert (ride["table"], ride["fields"]["cost"]["new"]) == ("distance_matrix", "77")
    release("fewer", "--ids", "0", "--list-errors")
    counts = cli("release", "diff", tmp_path / "new", tmp_path / "fewer", "--json").json["counts"]
    assert counts == {"zh/tasks": {"removed": 1}, "en/tasks": {"removed": 1}}
