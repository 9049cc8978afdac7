import csv
import subprocess
import sys

import openpyxl
import pytest

from tests.support import older_queries as older
from tests.support.older_queries import ADDED, CUT, LABEL, QUOTE, VACUOUS, changed, read_lines

GOOD = older.english()[0]["nature_language"]


@pytest.fixture
def rows(cli, folder, tmp_path):
    assert cli("review", "export", "--queries", folder, "--source", "zh", "--output", "sheet.csv").code == 0
    with (tmp_path / "sheet.csv").open(encoding="utf-8-sig", newline="") as stream:
        return {row["uid"]: row for row in csv.DictReader(stream)}


@pytest.fixture
def apply(cli, folder, tmp_path):
    def run(rows):
        """Save the rows as Excel does in much of Europe, and apply them."""
        rows = [row | {"uid": "2,03101E+19" if row["uid"] in row["key"] else row["uid"]} for row in rows]
        with (tmp_path / "sheet.csv").open("w", encoding="utf-8-sig", newline="") as stream:
            writer = csv.DictWriter(stream, list(rows[0]), delimiter=";")
            writer.writeheader()
            writer.writerows({name: cell.replace("\n", "\r\n") for name, cell in row.items()} for row in rows)
        outcome = cli("review", "apply", "--queries", folder, "--sheet", "sheet.csv", "--output-dir", "out", "--json")
        return outcome, changed(folder, tmp_path / "out/data")

    return run


def test_a_csv_sheet_survives_excel_and_may_be_applied_twice(rows, apply, log):
    rows[LABEL]["decision"], rows[VACUOUS]["decision"] = "Accept ", "KEEP"
    rows[ADDED] |= {"decision": "edit", "new_text": GOOD, "note": "Not in the source."}
    for _ in range(2):
        outcome, new = apply(reversed(rows.values()))
        assert (outcome.code, new.keys(), len(read_lines(log))) == (0, {LABEL, ADDED}, 3)
    assert new[ADDED]["nature_language"] == GOOD
    assert new[LABEL]["hard_logic_py"] == [older.hotel_feature("Swimming Pool"), *older.BASICS]


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        ({"decision": "acept"}, "Did you mean 'accept'"),
        ({"decision": "accept", "key": ""}, "damaged"),
        ({"new_text": GOOD}, "decision is empty"),
        ({"decision": "keep", "new_text": GOOD}, "was edited"),
        ({"decision": "edit", "text": GOOD}, "column text"),
        ({"decision": "accept", "uid": QUOTE}, "sorted apart"),
    ],
)
def test_a_damaged_row_is_named_and_the_others_are_applied(cells, why, rows, apply):
    rows[LABEL]["decision"] = "accept"
    rows[CUT] |= cells
    outcome, new = apply(rows.values())
    [problem] = outcome.json["problems"]
    assert (outcome.code, new.keys()) == (1, {LABEL}) and why in problem
    assert f"sheet.csv, row {list(rows).index(CUT) + 2}:" in problem  # as a spreadsheet counts, not in lines


def test_stale_and_conflicting_rows_are_named(rows, apply, folder):
    older.write_folder(folder, [older.english()[3] | {"nature_language": "Rewritten elsewhere."}])
    rows[CUT]["decision"] = rows[LABEL]["decision"] = "accept"
    outcome, new = apply([*rows.values(), rows[LABEL] | {"decision": "keep"}])
    conflict, stale = outcome.json["problems"]
    assert not new and f"{CUT} is stale" in stale and f"{LABEL} is decided in different ways" in conflict


def test_an_edited_sheet_is_not_overwritten_by_an_export(cli, rows, folder, tmp_path):
    export = "review", "export", "--queries", folder, "--output", "sheet.csv"
    assert cli(*export).code == 0
    (tmp_path / "sheet.csv").write_text("my decisions")
    assert "--overwrite" in cli(*export).err and (tmp_path / "sheet.csv").read_text() == "my decisions"
    assert cli(*export, "--overwrite").code == 0


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "'-2", "\t+3", "<r><t>x</t></r>"])
def test_hostile_text_stays_text_in_both_kinds_of_sheet(text, cli, folder, tmp_path):
    older.write_folder(folder, [older.english()[5] | {"nature_language": text}])
    for name in ("sheet.csv", "sheet.xlsx"):
        cli("review", "export", "--queries", folder, "--output", name)
        assert cli("review", "apply", "--queries", folder, "--sheet", name, "--output-dir", "out").code == 0
    with (tmp_path / "sheet.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for row in csv.reader(stream) for cell in row)
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "sheet.xlsx").active for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {ADDED, text.strip()} <= {cell.value.strip() for cell in cells}


def test_a_workbook_saved_by_another_program_is_applied(cli, folder, tmp_path):
    cli("review", "export", "--queries", folder, "--output", "sheet.xlsx", "--code", "dsl_syntax")
    book = openpyxl.load_workbook(tmp_path / "sheet.xlsx")
    book.active["B2"] = "accept"
    book.active.insert_rows(1, 2)
    book.active["A1"] = "Second round"
    book.save(tmp_path / "sheet.xlsx")
    assert cli("review", "apply", "--queries", folder, "--sheet", "sheet.xlsx", "--output-dir", "out").code == 0
    assert changed(folder, tmp_path / "out/data").keys() == {QUOTE}
    (tmp_path / "sheet.xlsx").write_text("not a workbook")
    assert cli("review", "apply", "--queries", folder, "--sheet", "sheet.xlsx", "--output-dir", "out").code == 2


def test_a_workbook_that_finds_no_room_is_one_message(folder, tmp_path):
    export = 'ulimit -f 1; "$0" -B -m tripforge_cli review export --queries "$1" --output full.xlsx'
    done = subprocess.run(["sh", "-c", export, sys.executable, folder], cwd=tmp_path, capture_output=True, check=False)
    [message] = done.stderr.decode().splitlines()
    assert done.returncode == 2 and "full.xlsx: File too large" in message


def test_a_workbook_may_have_its_rows_on_a_later_sheet(cli, folder, tmp_path):
    cli("review", "export", "--queries", folder, "--output", "review.xlsx")
    book = openpyxl.load_workbook(tmp_path / "review.xlsx")
    book.active.title = "审核"
    next(row for row in book.active.iter_rows() if row[0].value == LABEL)[1].value = "accept"
    book.create_sheet("Notes", 0)["A1"] = "Read this first."
    book.save(tmp_path / "review.xlsx")
    assert cli("review", "apply", "--queries", folder, "--sheet", "review.xlsx", "--output-dir", "out").code == 0
    assert changed(folder, tmp_path / "out/data").keys() == {LABEL}


def test_queries_with_nothing_to_decide_are_copied(cli, folder, tmp_path):
    clean = older.write_folder(tmp_path / "clean", older.english()[:1])
    assert cli("review", "export", "--queries", clean, "--output", "review.xlsx").code == 0
    for flags in ([], ["--sheet", "review.xlsx"]):
        assert cli("review", "apply", "--queries", clean, "--output-dir", "out", *flags).code == 0
        assert not changed(clean, tmp_path / "out/data")
    assert "does not exist" in cli("review", "apply", "--queries", folder, "--output-dir", "other").err
