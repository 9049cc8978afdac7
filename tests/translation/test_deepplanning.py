import json

import pytest

from audit.deepplanning.run import audit_tasks
from tests.support.deepplanning import write_benchmark, write_tables
from translation.deepplanning import repair_dates
from tripforge.errors import InputError
from tripforge.hashing import tree_fingerprint
from tripforge.reading import read_json, read_text


@pytest.fixture
def root(tmp_path):
    return write_benchmark(tmp_path / "旅行 tasks")


def files(root):
    return [root / f"data/travelplanning_query_{lang}.json" for lang in ("zh", "en")]


def edit(file, *changes):
    text = json.dumps(read_json(file), ensure_ascii=False)
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    file.write_text(text, encoding="utf-8")


def test_field_fault_5_a_date_repair_changes_all_copies_in_both_languages_and_logs_them(cli, root, tmp_path):
    chinese, english = files(root)
    stored = '"G11", "outbound_dep_time": "2031-05-09 23:00:00", "outbound_arr_time": "2031-05-10 01:00:00"'
    for file in files(root):
        edit(file, ('"G11"', stored))
    sound, tables = [read_json(file) for file in files(root)], tree_fingerprint(root / "database")
    week_early = ("05-09", "05-02"), ("05-10", "05-03")
    edit(chinese, ("05-09, 2031-05-10", "05-02, 2031-05-03"), ("周五", "周一"), ("09 23", "02 23"), ("10 01", "03 01"))
    edit(english, *week_early, ("the 10th", "the 21st"), ('"days": 2', '"days": 4'))
    write_tables(root / "database/database_zh/id_0", "zh", week_early)
    before, out = tree_fingerprint(root), tmp_path / "out"
    command = ("deepplanning", "repair", "--queries", chinese, "--queries", english, "--database", root)
    assert cli(*command, "--output-dir", out).code == cli(*command, "--output-dir", out).code == 0
    assert [read_json(file) for file in files(out)] == sound
    assert (tree_fingerprint(out / "database"), tree_fingerprint(root)) == (tables, before)
    log = [tuple(json.loads(line).values()) for line in read_text(out / "changes.jsonl").splitlines()]
    assert {("0", "en", "query", "21st", "10th"), ("0", "zh", "trains/trains.csv:4", "2031-05-03", "2031-05-10")} < set(
        log
    )
    assert len(log) == 16 and audit_tasks(files(out)[1], source=files(out)[0], database=out).findings == []


def test_dates_that_nothing_settles_are_left_and_named(root, tmp_path):
    edit(english := files(root)[1], ("the 10th", "the 21st"))
    write_tables(
        root / "database/database_zh/id_0", "zh", [("09,西津站,东岸站,2031-05-09 18", "02,西津站,东岸站,2031-05-02 18")]
    )
    for number, (file, field) in enumerate([(english, "meta_info"), (files(root)[0], "trains/trains.csv:3")]):
        changes, [left] = repair_dates([file], tmp_path / str(number), root)
        assert (changes, left["field"]) == ([], field)


def test_a_right_departure_is_not_moved_and_a_broken_table_is_named_where_it_lies(root, tmp_path):
    tables = write_tables(root / "database/database_en/id_0", changes=[("2031-05-10,", "2031-05-03,")])
    changes, [left] = repair_dates(files(root)[1:], tmp_path / "out", root)
    assert (changes, left["field"]) == ([], "trains/trains.csv:4")
    write_tables(tables, changes=[("2031-05-10,", "2031-02-30,")])
    with pytest.raises(InputError, match=f"{root.name}.*line 4: dep_date"):
        repair_dates(files(root)[1:], tmp_path / "out", root)
