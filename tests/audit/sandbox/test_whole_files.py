import json
import shutil

import pytest

from audit.sandbox import audit_sandbox
from tests.support.eleventh_city import write_sandbox_with_xian
from tripforge.errors import InputError
from tripforge.sandbox import locate_databases, open_sandbox
from tripforge.sandbox.layout import TRAINS_FOLDER


def errors(sandbox):
    return [fault for fault in audit_sandbox(sandbox) if fault.severity == "error"]


def test_a_declared_city_is_audited_like_the_others(tmp_path):
    folder = write_sandbox_with_xian(tmp_path)
    assert errors(folder) == []
    (folder / "database_en/attractions/xian/attractions.csv").unlink()
    assert [(fault.uid, fault.code) for fault in errors(folder)] == [
        ("database_en/attractions/xian/attractions.csv", "missing_file")
    ]


def test_each_table_of_an_undeclared_city_is_an_error(tmp_path):
    found = errors(write_sandbox_with_xian(tmp_path, english=False, declared=False))
    assert len([fault for fault in found if fault.code == "undeclared_city"]) == 4 + 8


@pytest.mark.parametrize(
    ("renamed", "code"), [(("From", "To", "BeginTime", "Cost"), "unreadable_file"), (("Duration",), "missing_value")]
)
def test_a_timetable_with_other_keys_gives_one_error_a_file(tmp_path, demo_zh, renamed, code):
    root = shutil.copytree(demo_zh.root, tmp_path / "database")
    files = list((root / TRAINS_FOLDER).iterdir())
    for file in files:
        rows = json.loads(file.read_bytes())
        file.write_text(json.dumps([{k.lower() if k in renamed else k: v for k, v in row.items()} for row in rows]))
    assert [fault.code for fault in errors(root)] == [code] * len(files)


def test_a_partial_english_database_is_used_as_far_as_it_goes(tmp_path, demo_zh, demo_en, caplog):
    shutil.copytree(demo_zh.root, tmp_path / "database")
    english = tmp_path / "database_en"
    for table in ("attractions", "restaurants", "accommodations"):
        shutil.copytree(demo_en.root / table, english / table)
    sights = english / "attractions/suzhou/attractions.csv"
    sights.write_text(sights.read_text("utf-8").replace(",park,", ",公园,", 1), "utf-8")
    assert {"missing_file", "chinese_in_cell"} <= {fault.code for fault in errors(tmp_path)}
    assert "intercity_transport/, poi/, transportation/" in caplog.text
    assert locate_databases(english, partial=True) == {"en": english}
    for source in tmp_path, english:
        with pytest.raises(InputError, match=r"lacks.*poi/"):
            open_sandbox(source, "en")
