"""Sandboxes, glossary edits and queries for the translation tests."""

import csv
import json
import shutil

from translation.glossary.cells import TRANSLATED, is_blank
from translation.names import has_chinese
from tripforge.queries import Query
from tripforge.sandbox import locate_databases
from tripforge.sandbox.contents import read_cities, table_files
from tripforge.sandbox.raw import iter_rows

VISIT = (
    "names=set()\nfor activity in allactivities(plan):\n"
    "  if activity_type(activity)=='attraction': names.add(activity_position(activity))\nresult=({%s}<=names)"
)


def copy_demo(folder, *langs):
    for lang in langs:
        database = locate_databases("demo")[lang]
        shutil.copytree(database, folder / database.name)
    return folder


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def write_csv(path, rows, delimiter=","):
    """As Excel saves it."""
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def edit_csv(path, change, delimiter=","):
    rows = read_csv(path)
    change(rows)
    write_csv(path, rows, delimiter)


def hand_glossary(path, *rows):
    write_csv(path, [dict(zip(("city", "kind", "zh", "en"), row, strict=True)) for row in rows])
    return path


def zh_query(text, programs=(), uid="q1", people=2, **more):
    trip = {"start_city": "上海", "target_city": "北京", "days": 3, "people_number": people}
    return Query.from_record({"uid": uid, **trip, "hard_logic_py": list(programs), "nature_language": text, **more})


def visiting(*names):
    return VISIT % ", ".join(json.dumps(name, ensure_ascii=False) for name in names)


def write_queries(path, *queries):
    path.write_text("".join(json.dumps(query.record) + "\n" for query in queries), encoding="utf-8")
    return path


def tree_bytes(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def assert_faithful(folder):
    """Only translated cells changed, no Chinese is left, and places and names match one to one."""
    zh_root, en_root = folder / "database", folder / "database_en"
    assert table_files(zh_root) == table_files(en_root)
    cities_in = read_cities(zh_root).named_in
    names = {}
    for zh, en in zip(iter_rows(zh_root), iter_rows(en_root), strict=True):
        assert list(zh.cells) == list(en.cells)
        for column, cell in zh.cells.items():
            english = en.cells[column]
            if is_blank(cell) or not (column in TRANSLATED[zh.table] or has_chinese(cell)):
                assert english == cell
                continue
            assert english.strip() and not has_chinese(english)
            if column in ("name", "From", "To"):
                city = cities_in(cell)[0] if zh.table == "flights" else zh.cities[-(column == "To")]
                assert names.setdefault((city, cell), english) == english
            if column in ("From", "To"):
                assert cities_in(english) == cities_in(cell)
    assert len({(city, english.casefold()) for (city, _), english in names.items()}) == len(names)
