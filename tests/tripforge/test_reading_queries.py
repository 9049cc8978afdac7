import csv
import gzip
import io
import json

import numpy
import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from tripforge import reading
from tripforge.errors import InputError
from tripforge.list_cells import read_list_cell
from tripforge.plans import iter_plans
from tripforge.queries import Query, common_lang, iter_queries, read_queries, read_uids
from tripforge.tables import iter_table

RECORD = {
    "uid": "20270101000000000001",
    "start_city": "苏州",
    "target_city": "北京",
    "days": 2,
    "people_number": 3,
    "hard_logic_py": ['result=("a,b;c"!="Café")\nresult=True'],
    "nature_language": '苏州 Café,\n"two"; lines',
}


def as_csv(separator=",", ending="\n", header=str, encode_list=json.dumps, above=""):
    text = io.StringIO()
    cells = RECORD | {"hard_logic_py": encode_list(RECORD["hard_logic_py"])}
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows([map(header, cells), [], cells.values()])
    return above + text.getvalue()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.json", json.dumps(RECORD)),
        ("q.JSON", "\ufeff" + json.dumps([RECORD], ensure_ascii=False)),
        ("q.json", json.dumps({RECORD["uid"]: RECORD})),
        ("q.jsonl", f"\ufeff\r\n{json.dumps(RECORD | {'days': '２', 'uid': int(RECORD['uid'])})}\r\n\r\n"),
        ("q.json", json.dumps({"version": "1", "tags": ["a"], "about": [{"by": "b"}], "queries": [RECORD]})),
        ("q.json", json.dumps({"data": {RECORD["uid"]: RECORD}})),
        ("q.json", json.dumps(RECORD | {"start_city": " 苏州\u3000", "target_city": "北京\u200b"})),
        ("q.jsonl", f"\r{json.dumps(RECORD)}\r\r"),
        ("q.csv", as_csv()),
        ("q.csv", as_csv(encode_list=repr)),
        ("q.csv", "\ufeff" + as_csv(";", "\r\n", str.upper, above="sep=;\r\nPhase 1, final\r\n;;;\r\n")),
        ("q.tsv", as_csv("\t", header=lambda name: f" {name.replace('_', ' ').title()} ")),
    ],
)
def test_every_ordinary_form_reads_as_the_clean_record_whatever_the_system_code_page(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(text.encode()))
    for path in tmp_path.iterdir():
        assert [query.record for query in read_queries(path)] == [RECORD]


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [("q.csv", as_csv()), ("q.txt", as_csv("\t", "\r\n")), ("q.json", json.dumps(RECORD, ensure_ascii=False))],
)
def test_what_excel_and_notepad_save_on_a_chinese_system_is_read(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert [query.record for query in read_queries(tmp_path / name)] == [RECORD]


@pytest.mark.parametrize("name", ["q.jsonl", "q.json"])
@pytest.mark.parametrize("ending", ["\r", "\r\n", "\n"])
def test_records_a_line_are_read_across_blocks_with_any_line_end(tmp_path, monkeypatch, name, ending):
    monkeypatch.setattr(reading, "_BLOCK_BYTES", 7)
    records = [RECORD | {"uid": f"q{number}"} for number in range(9)]
    (tmp_path / name).write_bytes(ending.join(json.dumps(record, ensure_ascii=False) for record in records).encode())
    assert [query.record for query in read_queries(tmp_path / name)] == records
    assert len(list(reading.iter_lines(tmp_path / name))) == 9


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    cells = RECORD | {"hard_logic_py": json.dumps(RECORD["hard_logic_py"])}
    table = [["Survey"], list(cells), list(cells.values())]
    [query] = read_queries(write_workbook(tmp_path / "a.xlsx", notes=[["uid"]], empty=[], data=table))
    assert query.record == RECORD
    with pytest.raises(InputError, match="several sheets: old, new"):
        read_queries(write_workbook(tmp_path / "b.xlsx", old=table, new=table))
    table[2][0] = float(RECORD["uid"])
    with pytest.raises(InputError, match=r"row 3.*format the column as text"):
        read_queries(write_workbook(tmp_path / "c.xlsx", data=table))


@given(st.lists(st.text("a北 ,[]'\"\\\n", max_size=40), max_size=4))
def test_a_list_cell_reads_back_however_it_was_printed(strings):
    for cell in json.dumps(strings), repr(strings), str(numpy.array(strings, dtype=object)):
        assert read_list_cell(cell) == strings


def test_parquet_and_folders(tmp_path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([RECORD]), tmp_path / "q.parquet")
    (tmp_path / f"{RECORD['uid']}.json").write_text(json.dumps(RECORD), encoding="utf-8")
    (tmp_path / "manifest.json").write_text("{}", encoding="utf-8")
    assert read_queries(tmp_path)[0].record == read_queries(tmp_path / "q.parquet")[0].record == RECORD


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.csv", b"uid,start_city,target_city,days,people_number\ncaf\xe9s,a,b,1,1", "q.csv, line 2 is not UTF-8"),
        ("q.csv", as_csv().encode().replace("北".encode(), b"\xe5\x8c"), "q.csv, line 3 is not UTF-8"),
        ("q.json", json.dumps({"train": [RECORD], "test": [RECORD]}).encode(), "several keys: train, test"),
        ("q.json", json.dumps(RECORD | {"hard_logic_py": "['a', 'b' 'c']"}).encode(), "a comma between every two"),
        ("q.json", json.dumps(RECORD | {"hard_logic_py": "['a' ... 'c']"}).encode(), "must be a list of strings"),
        ("q.json", json.dumps(RECORD | {"hard_logic_py": ["result=1"] * 201}).encode(), "limit for one query"),
        ("q.xlsx", b"not a workbook", "not a readable xlsx"),
        ("q.csv", b"uid,days\n1,2\n", "no column start_city, target_city, people_number"),
        ("q.csv", as_csv().replace(RECORD["uid"], "2.027E+19").encode(), "format the column as text"),
        ("q.csv", as_csv().encode()[:-5], "not valid CSV"),
        ("q.jsonl", b"\n", "holds no queries"),
        ("q.jsonl", (json.dumps(RECORD) + "\n").encode() * 2, "twice"),
        ("q.json", json.dumps([RECORD | {"uid": "ab"}, RECORD | {"uid": "Ab"}]).encode(), "only in letter case"),
        ("q.jsonl", b"[" * 100_000, "nested too deeply"),
        ("q.jsonl.gz", gzip.compress(json.dumps(RECORD).encode())[:-9], "Cannot read"),
        ("q.json", json.dumps(RECORD | {"uid": "../x"}).encode(), "cannot be a file name"),
        ("q.json", json.dumps(RECORD | {"days": 2.5}).encode(), "days is 2.5"),
        ("q.json", json.dumps(RECORD | {"hard_logic_py": "__import__('os')"}).encode(), "must be a list of strings"),
        ("q.parquet", b"not parquet", "not a readable Parquet"),
        ("q.xml", b"", "must end in"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_queries(tmp_path / name)


def test_input_past_a_limit_is_refused_while_it_unpacks(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 2**20)
    for name in ("q.json.gz", "q.jsonl.gz"):
        (tmp_path / name).write_bytes(gzip.compress(b" " * 9 * 2**20))
        with pytest.raises(InputError, match="over the limit"):
            read_queries(tmp_path / name)


def test_on_error_skips_bad_records(tmp_path):
    (tmp_path / "q.jsonl").write_text(f"{{\n{json.dumps(RECORD)}\n[]\n", encoding="utf-8")
    errors = []
    assert len(list(iter_queries(tmp_path / "q.jsonl", errors.append))) == 1
    assert ["line 1" in str(errors[0]), "line 3" in str(errors[1])] == [True, True]


def test_queries_in_two_languages_are_an_error(tmp_path):
    english = RECORD | {"uid": "b", "start_city": "Suzhou", "target_city": "Beijing"}
    (tmp_path / "q.json").write_text(json.dumps([RECORD, english]), encoding="utf-8")
    with pytest.raises(InputError, match="Query b is in English"):
        common_lang(read_queries(tmp_path / "q.json"))


def test_a_record_is_private_if_the_manifest_of_its_dataset_says_so(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "manifest.json").write_text('{"private_splits": ["test"]}')
    for split in ("test", "train"):
        record = RECORD | {"uid": split, "generation_profile": {"split": split}}
        (tmp_path / f"data/{split}.json").write_text(json.dumps(record))
    for path in tmp_path, tmp_path / "data", tmp_path / "data/test.json":
        assert [query.uid for query in read_queries(path) if query.record.get("private")] == ["test"]


def test_uid_lists(tmp_path):
    (tmp_path / "uids.txt").write_bytes(b'\xef\xbb\xbfUID\r\n a \r\n\r\n"b"\rc')
    assert read_uids(tmp_path / "uids.txt") == ["a", "b", "c"]


def test_a_broken_plan_file_is_an_entry_and_nan_is_read(tmp_path):
    (tmp_path / "a.json").write_text('{"cost": NaN}', encoding="utf-8")
    (tmp_path / "b.json").write_text("{", encoding="utf-8")
    first, second = iter_plans(tmp_path)
    assert first.plan["cost"] != first.plan["cost"]
    assert second.plan == {} and "b.json is not valid JSON" in second.problem


CELLS = st.text('a北 ,;\t|"\n', max_size=6)


@given(st.lists(st.tuples(st.just("x"), CELLS, CELLS), max_size=5), st.sampled_from(",;\t|"))
def test_any_table_reads_back_under_any_separator(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=separator).writerows([("id", "one", "two"), *rows])
    assert [tuple(row.cells.values()) for row in iter_table(path, ["id", "one"])] == rows


@pytest.mark.parametrize(
    ("text", "name"),
    [('id, name\r1, "a, b"\r', "a, b"), ("Places, all\nid,name\n1, a\n", " a"), ("id; name\n1; a", "a")],
)
def test_a_space_after_the_separator_is_dropped_only_if_the_header_has_it_too(tmp_path, text, name):
    (path := tmp_path / "table.csv").write_bytes(text.encode())
    assert [row.cells for row in iter_table(path, ["id", "name"])] == [{"id": "1", "name": name}]


def test_a_json_array_under_a_jsonl_name_is_told_what_jsonl_is(tmp_path):
    (path := tmp_path / "queries.jsonl").write_text(json.dumps([RECORD], indent=2), encoding="utf-8")
    with pytest.raises(InputError, match="one whole JSON object a line"):
        read_queries(path)


def test_a_missing_field_is_not_taken_for_a_misspelling_of_another(tmp_path):
    (path := tmp_path / "queries.jsonl").write_text(json.dumps(RECORD | {"start_city": ""}), encoding="utf-8")
    with pytest.raises(InputError, match=r"has no start_city\.$"):
        read_queries(path)


def test_a_slip_in_a_typed_json_file_is_placed_by_its_line(tmp_path):
    (tmp_path / "q.json").write_text('{\n"start_city": "上海上海上海",\n"days": three\n}\n', encoding="utf-8")
    with pytest.raises(InputError, match=r"\(line 3\)"):
        read_queries(tmp_path / "q.json")


@pytest.mark.parametrize("cell", ['["minimize n\\nn=0.5"]', "['minimize n\\nn=0.5']"])
def test_a_listed_preference_in_one_cell_is_a_list(cell):
    record = {"uid": "a", "start_city": "上海", "target_city": "北京", "days": 2, "people_number": 1}
    assert Query.from_record(record | {"preference_py": cell}).record["preference_py"] == ["minimize n\nn=0.5"]
