import pytest

from tests.support.tiny_world import write_tiny_sandbox
from tripforge.errors import InputError
from tripforge.sandbox.raw import COLUMNS, iter_rows


def test_every_table_has_its_columns_and_rows_are_numbered_by_file(demo_zh):
    rows = list(iter_rows(demo_zh.root))
    assert {row.table: tuple(row.cells) for row in rows} == COLUMNS
    assert [row.number for row in rows if row.path == "accommodations/suzhou/accommodations.csv"] == [*range(1, 17)]


def write_subways(root, text):
    (root / "transportation").mkdir()
    (root / "transportation" / "subways.json").write_text(text, "utf-8")


def test_a_metro_position_has_its_longitude_first_and_a_malformed_one_is_kept(tmp_path):
    write_subways(tmp_path, '{"suzhou": [{"name": "1", "stations": [{"name": "A", "position": "120,31"}, {}]}]}')
    assert [(row.cells["lat"], row.cells["lon"]) for row in iter_rows(tmp_path)] == [("31", "120"), (None, None)]


@pytest.mark.parametrize("text", ["[]", '{"paris": []}', '{"suzhou": [1]}', '{"suzhou": [{"name": "1"}]}'])
def test_a_file_that_cannot_be_cut_into_rows_is_named(tmp_path, text):
    write_subways(tmp_path, text)
    with pytest.raises(InputError, match=r"subways\.json"):
        list(iter_rows(tmp_path))


def test_a_row_with_no_name_such_as_a_total_is_no_place(tmp_path):
    city = write_tiny_sandbox(tmp_path).city("Suzhou")
    with (tmp_path / "database_en/attractions/suzhou/attractions.csv").open("a", encoding="utf-8") as table:
        table.write("\nTotal,,,,,,,40,5.5,10")
    assert (len(city.rows("attraction")), len(city.attractions)) == (7, 6)
