import json
import re

from hypothesis import given
from hypothesis import strategies as st

from catalogs.constraints import KINDS
from sandbox_export.diff import Side, compare, paired_rows
from sandbox_export.diff_report import changed_spans
from tests.support.browsing import HOSTILE, browser, expect, fits_a_phone, open_page  # noqa: F401
from tests.support.releases import edit_cell, small_release, trip
from tripforge.hashing import digest
from tripforge.writing import write_jsonl

# ruff: noqa: F811

SIGHTS = "database/attractions/shanghai/attractions.csv"


def must_visit(place):
    return KINDS["required_attraction_names"].of(names=(place.name,)).program


def test_records_are_compared_by_uid_and_field(cli, tmp_path):
    old, new = small_release(tmp_path / "old"), small_release(tmp_path / "new", "1.1.0")
    assert cli("release", "diff", old, old).out == "No difference.\n"
    write_jsonl(new / "data/zh/train.jsonl", [trip("d"), trip("c"), trip("b", days=3)])
    diff = cli("release", "diff", old, new, "--json").json
    assert {change["key"]: change["change"] for change in diff["changes"]} == {
        "a": "removed",
        "b": "changed",
        "d": "added",
    }
    assert diff["manifest"] == {"release_version": {"old": "1.0.0", "new": "1.1.0"}}
    assert "days: 2 -> 3" in cli("release", "diff", old, new).out


def test_a_sandbox_change_is_shown_by_row_with_the_queries_it_touches(cli, sandbox_copy, demo_zh, tmp_path):
    dear, renamed, other = demo_zh.city("上海").rows("attraction")[:3]
    edit_cell(sandbox_copy / SIGHTS, 1, "price", "999")
    edit_cell(sandbox_copy / SIGHTS, 2, "name", "新名字")
    timetable = sandbox_copy / "database/intercity_transport/train/from_成都_to_北京.json"
    timetable.write_text(json.dumps(json.loads(timetable.read_bytes())[1:]), "utf-8")
    queries = [
        trip("names") | {"hard_logic_py": [must_visit(renamed)]},
        trip("private") | {"nature_language": f"想去{dear.name}"},
        trip("city") | {"hard_logic_py": [must_visit(other)]},
        trip("route") | {"target_city": "成都"},
        trip("untouched") | {"target_city": "苏州"},
    ]
    write_jsonl(tmp_path / "queries.jsonl", queries)
    cli("release", "sandbox", "--sandbox", "demo", "--output-dir", tmp_path / "old")
    diff = cli(
        "release", "diff", tmp_path / "old", sandbox_copy, "--queries", tmp_path / "queries.jsonl", "--json"
    ).json
    assert diff["counts"] == {"zh/attractions": {"changed": 2}, "zh/trains": {"removed": 1}}
    assert {change["key"]: change["fields"] for change in diff["changes"][:2]} == {
        f"上海 / {dear.name}": {"price": {"old": dear.price, "new": 999}},
        f"上海 / {renamed.name}": {"name": {"old": renamed.name, "new": "新名字"}},
    }
    touched = {touch["uid"]: touch["direct"] for touch in diff["touched_queries"]}
    assert touched == {"names": True, "private": True, "city": False, "route": False}


def test_a_sandbox_cannot_be_compared_with_queries(cli, tmp_path):
    assert cli("release", "diff", "demo", small_release(tmp_path)).code == 2


ROWS = st.lists(st.fixed_dictionaries({"name": st.sampled_from("abc"), "price": st.integers(0, 2)}), max_size=8)


@given(ROWS, ROWS)
def test_applying_the_pairs_to_the_old_rows_gives_the_new_ones(old, new):
    rows = list(old)
    for before, after in paired_rows(old, new, [["name"]]):
        assert before != after and (not (before and after) or before["name"] == after["name"])
        if before:
            rows.remove(before)
        if after:
            rows.append(after)
    assert sorted(map(digest, rows)) == sorted(map(digest, new))


def test_files_are_compared_as_they_are_and_not_as_the_manifest_lists_them(cli, tmp_path):
    old, new = small_release(tmp_path / "old"), small_release(tmp_path / "new")
    for path in ("README.md", "benchmark/train/a.json", "notes.txt"):
        (new / path).write_bytes(b"edited")
    (new / "croissant.json").unlink()
    assert cli("release", "diff", old, new, "--json").json["files"] == {
        "README.md": "changed",
        "benchmark/train/a.json": "changed",
        "croissant.json": "removed",
        "notes.txt": "added",
    }


def test_every_changed_field_item_and_span_is_shown(cli, tmp_path):
    text = "Spend at most {} CNY. " + "Keep to the usual sights of the old town, please. " * 4 + "Leave by {}."
    versions = {
        "old": {"nature_language": text.format(2910, "noon"), "hard_logic_py": ["a=1", "b=2", "c=3"]},
        "new": {"nature_language": text.format(291, "dusk"), "hard_logic_py": ["z=0", "a=1", "b=2", "c=4"], "days": 3},
    }
    for name, fields in versions.items():
        write_jsonl(small_release(tmp_path / name) / "data/zh/train.jsonl", [trip("a") | fields])
    lines = cli("release", "diff", tmp_path / "old", tmp_path / "new").out.splitlines()
    assert [line.strip() for line in lines[-5:]] == [
        "days: 2 -> 3",
        "nature_language: 'Spend at most 2910 CNY. Keep to '... -> 'Spend at most 291 CNY. Keep to '...",
        "nature_language: ...' please. Leave by noon.' -> ...' please. Leave by dusk.'",
        "hard_logic_py[0] added: 'z=0'",
        "hard_logic_py[3]: 'c=3' -> 'c=4'",
    ]


def test_the_page_has_every_change_with_its_words_marked(cli, open_page, tmp_path):
    uids = [f"q{number}" for number in range(30)]
    old, new = small_release(tmp_path / "old", uids=uids), small_release(tmp_path / "new", "1.1.0", uids=uids)
    for folder, word in ((old, "3000"), (new, "2500")):
        rows = [trip(uid) | {"nature_language": f"😀预算{word}元 {HOSTILE}"} for uid in uids]
        write_jsonl(folder / "data/zh/train.jsonl", rows)
    assert cli("release", "diff", old, new, "--report", new / "diff.html").code == 2
    assert cli("release", "diff", old, new, "--report", tmp_path / "diff.html").code == 0
    page = open_page(tmp_path / "diff.html")
    page.click("td a")
    expect(page.locator("#shown")).to_contain_text("30 of")
    page.keyboard.press("End")
    expect(page.locator("#record h2")).to_have_text("q29")
    expect(page.locator("#record mark")).to_have_text(["3000", "2500"])
    assert fits_a_phone(page)
    assert str(tmp_path) not in page.content()


def test_the_page_has_every_touched_query_and_no_private_text(cli, open_page, sandbox_copy, tmp_path):
    edit_cell(sandbox_copy / SIGHTS, 1, "price", "999")
    queries = [trip(f"q{number}") | {"nature_language": "公开", "private": False} for number in range(25)]
    write_jsonl(tmp_path / "q.jsonl", [*queries, trip("kept") | {"nature_language": "秘密", "private": True}])
    cli("release", "diff", "demo", sandbox_copy, "--queries", tmp_path / "q.jsonl", "--report", tmp_path / "diff.html")
    page = open_page(tmp_path / "diff.html", "#part=part:touched")
    expect(page.locator("#shown")).to_contain_text("26 of")
    for word, count in (("公开", 25), ("秘密", 0)):
        page.fill("#search", word)
        expect(page.locator("#shown")).to_have_text(re.compile(f"^{count} of"))


def test_what_the_new_release_withholds_is_not_shown_of_the_old(tmp_path):
    secret = {"hard_logic_py": ["result=secret"], "hard_logic_nl": ["secret"], "constraint_keys": ["secret"]}
    write_jsonl(tmp_path / "old/test.jsonl", [trip("a") | secret])
    write_jsonl(tmp_path / "new/test.jsonl", [trip("a", days=3)])
    old = Side({"settings": {"seed": "secret"}, "private_splits": []}, query_files=[tmp_path / "old/test.jsonl"])
    new = Side({"settings": {}, "private_splits": ["test"]}, query_files=[tmp_path / "new/test.jsonl"])
    for diff in (compare(old, new), compare(new, old)):
        assert "secret" not in repr(diff.summary())
        assert list(diff.changes[0].fields) == ["days"]


@given(st.text("ab 预算1😀", max_size=20), st.text("ab 预算1😀", max_size=20))
def test_two_texts_are_the_same_without_their_changed_spans(old, new):
    def rest(text, spans):
        return [letter for index, letter in enumerate(text) if not any(start <= index < end for start, end in spans)]

    removed, added = changed_spans(old, new)
    assert rest(old, removed) == rest(new, added)
