import csv
import json
import shutil
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from audit.sandbox import audit_sandbox
from tripforge.queries import Query
from tripforge.sandbox.raw import COLUMNS
from tripforge.tables import iter_table

SIGHTS = "attractions/suzhou/attractions.csv"
MEALS = "restaurants/suzhou/restaurants_suzhou.csv"
HOTELS = "accommodations/suzhou/accommodations.csv"
POI = "poi/suzhou/poi.json"
TRAINS = "intercity_transport/train/from_上海_to_苏州.json"
FLIGHTS = "intercity_transport/airplane.jsonl"
SUBWAYS = "transportation/subways.json"


class Editor:
    """One language of a copy of the demo sandbox."""

    def __init__(self, root):
        self.root = root

    def read(self, name):
        path = self.root / name
        if name.endswith(".csv"):
            return [row.cells for row in iter_table(path, ["name"])]
        text = path.read_text("utf-8")
        return [json.loads(line) for line in text.splitlines()] if name == FLIGHTS else json.loads(text)

    def edit(self, name, change):
        rows = self.read(name)
        change(rows)
        with (self.root / name).open("w", encoding="utf-8", newline="") as file:
            if name.endswith(".csv"):
                csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
            else:
                file.write("\n".join(map(json.dumps, rows)) if name == FLIGHTS else json.dumps(rows))

    def set(self, name, index, /, **cells):
        self.edit(name, lambda rows: rows[index].update(cells))

    def rename(self, name, index, new):
        old = self.read(name)[index]["name"]
        self.set(name, index, name=new)
        self.edit(POI, lambda points: next(point for point in points if point["name"] == old).update(name=new))


@pytest.fixture
def sandbox(tmp_path, demo_zh):
    return shutil.copytree(demo_zh.root.parent, tmp_path / "沙盒 copy")


@pytest.fixture
def zh(sandbox):
    return Editor(sandbox / "database")


@pytest.fixture
def en(sandbox):
    return Editor(sandbox / "database_en")


def found(sandbox):
    return {(fault.code, fault.origin) for fault in audit_sandbox(sandbox)}


@pytest.mark.parametrize("part", ["", "database", "database_en"])
def test_the_demo_sandbox_is_clean(demo_zh, part):
    assert audit_sandbox(demo_zh.root.parent / part) == []


IN_BOTH = [
    ("repeated_row", lambda db: db.edit(HOTELS, lambda rows: rows.append(rows[0] | {"id": "99"}))),
    ("repeated_row", lambda db: db.edit(TRAINS, lambda rows: rows.append(rows[0]))),
    ("repeated_id", lambda db: db.set(SIGHTS, 3, id="2")),
    ("shared_name", lambda db: db.edit(MEALS, lambda rows: rows.append(rows[0] | {"id": "99", "price": "7"}))),
    ("shared_name", lambda db: db.edit(FLIGHTS, lambda rows: rows.append(rows[0] | {"Cost": 5}))),
    ("missing_value", lambda db: db.set(TRAINS, 0, Cost=None)),
    ("missing_value", lambda db: db.set(MEALS, 0, cuisine=" ")),
    ("missing_value", lambda db: db.set(HOTELS, 0, price="NA")),
    ("bad_number", lambda db: db.set(SIGHTS, 0, price="-5")),
    ("bad_number", lambda db: db.set(HOTELS, 0, numbed="1.5")),
    ("bad_number", lambda db: db.set(FLIGHTS, 0, Cost="500")),
    ("bad_number", lambda db: db.set(SIGHTS, 0, recommendmintime="9")),
    ("bad_time", lambda db: db.set(SIGHTS, 0, endtime="25:10")),
    ("bad_time", lambda db: db.set(MEALS, 0, opentime="9.30")),
    ("wrong_duration", lambda db: db.set(TRAINS, 0, Duration=7)),
    ("not_in_poi", lambda db: db.edit(POI, lambda rows: rows.pop())),
    ("not_in_poi", lambda db: db.edit(POI, lambda rows: rows.pop(0))),
    ("position_differs", lambda db: db.set(SIGHTS, 0, lat="31.5")),
    ("far_from_city", lambda db: db.set(POI, 0, position=[39.9, 116.4])),
    ("no_trains", lambda db: db.edit(TRAINS, list.clear)),
    ("empty_table", lambda db: db.edit(SUBWAYS, lambda cities: cities.pop("suzhou"))),
    ("missing_file", lambda db: (db.root / TRAINS).unlink()),
    ("unreadable_file", lambda db: (db.root / POI).write_bytes(b'{"name": 1}')),
    ("unreadable_file", lambda db: (db.root / SIGHTS).write_bytes("苏州".encode("gbk"))),
]


@pytest.mark.parametrize(("code", "plant"), IN_BOTH, ids=[code for code, _ in IN_BOTH])
def test_a_fault_is_the_translation_s_until_the_chinese_has_it_too(sandbox, zh, en, code, plant):
    plant(en)
    alone = found(sandbox)
    assert (code, "translation") in alone
    assert {origin for _, origin in alone} == {"translation"}
    plant(zh)
    assert found(sandbox) == {(code, "source")}


IN_ENGLISH = [
    ("value_differs", lambda db: db.set(MEALS, 5, price="1")),
    ("value_differs", lambda db: db.set(SIGHTS, 5, opentime="05:00")),
    ("value_differs", lambda db: db.set(TRAINS, 5, TrainID="K1")),
    ("value_differs", lambda db: db.edit(SUBWAYS, lambda c: c["suzhou"][0]["stations"][1].update(position="120,31"))),
    ("row_lost", lambda db: db.edit(FLIGHTS, lambda rows: rows.pop(1))),
    ("row_lost", lambda db: db.edit(SUBWAYS, lambda cities: cities["beijing"][0]["stations"].pop(0))),
    ("row_added", lambda db: db.edit(TRAINS, lambda rows: rows.insert(0, rows[0] | {"TrainID": "K1"}))),
    ("row_moved", lambda db: db.edit(SIGHTS, list.reverse)),
    ("label_variant", lambda db: db.set(HOTELS, 1, featurehoteltype="Swimming pool")),
    ("label_variant", lambda db: db.set(MEALS, 10, cuisine="cafe")),
    ("label_differs", lambda db: db.set(SIGHTS, 0, type="Garden")),
    ("dishes_lost", lambda db: db.set(MEALS, 0, recommendedfood="")),
    ("stray_space", lambda db: db.rename(MEALS, 0, "Heron\u00a0 Bun Shop")),
    ("invisible_character", lambda db: db.rename(MEALS, 0, "Heron\u200b Bun Shop")),
    ("bad_text", lambda db: db.rename(MEALS, 0, "Caf\ufffd")),
    ("chinese_in_cell", lambda db: db.rename(SIGHTS, 0, "Heron 湿地 Park")),
    ("wrong_city_in_name", lambda db: db.rename(SIGHTS, 0, "Wuhan Wetland Park")),
    ("name_adds_meaning", lambda db: db.rename(MEALS, 0, "Delicious Vegetarian Buns")),
    ("number_in_name_differs", lambda db: db.edit(SUBWAYS, lambda cities: cities["suzhou"][0].update(name="Line 7"))),
    ("hotel_renamed", lambda db: db.rename(HOTELS, 1, "Heron Lodge")),
    ("shared_name", lambda db: db.rename(SIGHTS, 1, db.read(SIGHTS)[0]["name"])),
    ("shared_name", lambda db: db.rename(MEALS, 1, db.read(SIGHTS)[0]["name"])),
    ("two_translations", lambda db: db.set(TRAINS, 0, TrainType="Fast train")),
]


@pytest.mark.parametrize(("code", "plant"), IN_ENGLISH, ids=[code for code, _ in IN_ENGLISH])
def test_a_fault_of_the_english_is_reported_as_just_that(sandbox, en, code, plant):
    plant(en)
    assert found(sandbox) == {(code, "translation")}


def test_one_concept_in_several_spellings_is_found_also_for_a_label_of_one_s_own(en):
    for index, label in enumerate(["Rooftop Garden", "Rooftop Garden", "rooftop garden"]):
        en.set(HOTELS, index, featurehoteltype=label)
    assert [(fault.code, fault.suggestion) for fault in audit_sandbox(en.root)] == [
        ("unofficial_label", None),
        ("label_variant", "Rooftop Garden"),
    ]


def test_one_place_with_two_names_is_offered_the_other(sandbox, en):
    name = en.read(MEALS)[0]["name"]
    en.set(MEALS, 0, name=name + "s")
    (missing,) = (fault for fault in audit_sandbox(sandbox) if fault.code == "not_in_poi")
    assert missing.uid == f"database_en/{MEALS}:row 1"
    assert f"Did you mean {name!r}" in missing.message


def test_stops_must_have_a_name_and_their_own_city(zh):
    zh.set(TRAINS, 0, From="站")
    zh.set(TRAINS, 1, To="北京南站")
    assert [fault.code for fault in audit_sandbox(zh.root)] == ["nameless_stop", "wrong_stop"]


def test_invented_text_and_a_chain_rendered_two_ways(sandbox, zh, en):
    zh.set(MEALS, 2, recommendedfood=" ")
    for index, (branch, name) in enumerate([("东", "Heron Pancake (East)"), ("西", "Egret Pancakes (West)")]):
        zh.rename(MEALS, index, f"白鹭煎饼({branch}店)")
        en.rename(MEALS, index, name)
    assert found(sandbox) == {("text_invented", "translation"), ("two_renderings", "translation")}


def test_a_faulty_hotel_name_that_the_english_copies_is_the_source_s(sandbox, zh, en):
    for index, name in [(1, "Heron  Inn"), (2, "Heron  Inn"), (0, "Wuhan Far Sail 酒店"), (3, "Wuhan Snow Hotel")]:
        zh.set(HOTELS, index, hotelname_en=name)
        en.set(HOTELS, index, hotelname_en=name)
        en.rename(HOTELS, index, name)
    codes = ["shared_name", "stray_space", "chinese_in_cell", "wrong_city_in_name"]
    assert found(sandbox) == {(code, "source") for code in codes}


def test_a_faulty_hotel_name_stays_the_source_s_when_it_is_made_distinct(sandbox, zh, en):
    for index, name in enumerate(["Wuhan Snow Hotel", "Wuhan Snow Hotel (No. 2)"]):
        zh.set(HOTELS, index, hotelname_en="Wuhan Snow Hotel")
        en.set(HOTELS, index, hotelname_en="Wuhan Snow Hotel")
        en.rename(HOTELS, index, name)
    inherited = {("shared_name", "source"), ("wrong_city_in_name", "source")}
    assert found(sandbox) == {*inherited, ("hotel_renamed", "translation")}


def test_right_but_tricky_cells_and_files_pass(sandbox, zh, en):
    zh.rename(MEALS, 0, "京味包子(南京东路店)")
    en.rename(MEALS, 0, "Beijing Style Buns (Nanjing East Road Branch)")
    en.set(HOTELS, 0, price=en.read(HOTELS)[0]["price"] + ".00")
    text = (en.root / SIGHTS).read_text("utf-8")
    (en.root / SIGHTS).write_bytes(("\ufeffSights\n" + text.replace(",", ";")).replace("\n", "\r\n\r\n").encode())
    assert audit_sandbox(sandbox) == []


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(
        st.sampled_from([*COLUMNS["trains"], "name", "position"]),
        st.sampled_from([None, True, -1, 10**400, float("nan"), "", "x", "99:99", [], [1, "x"], [[1], {}], {"a": 1}]),
        min_size=2,
    )
)
def test_any_json_in_a_cell_is_a_finding_and_no_crash(sandbox, en, cells):
    for name in (TRAINS, FLIGHTS, POI):
        en.set(name, 0, **cells)
    assert audit_sandbox(sandbox, [query("q", "Shanghai", "Suzhou")])


def query(uid, start, target, program=None, text=""):
    record = {"uid": uid, "start_city": start, "target_city": target, "days": 2, "people_number": 1}
    return Query.from_record(record | {"hard_logic_py": [program] if program else [], "nature_language": text})


def wants(function, value):
    loop = f"for a in allactivities(plan):\n  if activity_type(a)=='attraction': s.add({function})"
    return f"s=set()\n{loop}\nresult={{{json.dumps(value)}}}<=s"


def test_each_fault_names_the_queries_that_it_touches(sandbox, zh, en):
    names = [db.read(SIGHTS)[0]["name"] for db in (zh, en)]
    for db in (zh, en):
        db.set(SIGHTS, 0, endtime="late")
        db.set(TRAINS, 0, Cost=None)
    en.set(SIGHTS, 10, type="Park")
    label = "attraction_type(a,target_city(plan))"
    queries = [
        query("zh", "北京", "苏州", wants("activity_position(a)", names[0])),
        query("en", "Beijing", "Suzhou", wants("activity_position(a)", names[1])),
        query("prose", "北京", "苏州", text=f"我想去{names[0]}。"),
        query("elsewhere", "北京", "成都", wants("activity_position(a)", names[0])),
        query("label", "Beijing", "Suzhou", wants(label, "park")),
        query("label_zh", "北京", "苏州", wants(label, "公园")),
        query("return", "苏州", "上海"),
    ]
    assert {fault.code: fault.queries for fault in audit_sandbox(sandbox, queries)} == {
        "bad_time": ("zh", "en", "prose"),
        "missing_value": ("return",),
        "label_variant": ("label",),
    }


def test_the_command_writes_findings_and_a_page_and_never_into_the_sandbox(cli, sandbox, en, tmp_path):
    arguments = ["audit", "sandbox", "--sandbox", sandbox, "--json", "--output-dir", tmp_path / "out"]
    assert cli(*arguments).code == 0
    en.set(TRAINS, 0, Cost=1)
    (tmp_path / "q.json").write_text(json.dumps(query("q1", "Shanghai", "Suzhou").record), "utf-8")
    outcome = cli(*arguments, "--queries", tmp_path / "q.json")
    assert (outcome.code, outcome.json["errors"], outcome.json["queries_touched"]) == (1, 1, 1)
    line = json.loads((tmp_path / "out" / "findings.jsonl").read_bytes())
    assert (line["uid"], line["field"], line["queries"]) == (f"database_en/{TRAINS}:row 1", "Cost", ["q1"])
    assert "value_differs" in (tmp_path / "out" / "report.html").read_text("utf-8")
    assert cli(*arguments, "--findings", en.root / FLIGHTS).code == 2


def test_the_known_faults_of_the_real_sandbox_are_found(shared_data):
    faults = audit_sandbox(shared_data / "sandbox")
    counts = Counter((fault.code, fault.field, fault.uid.split("/")[1]) for fault in faults)
    expected = {
        ("repeated_row", "row", "accommodations"): 96,
        ("missing_value", "Cost", "intercity_transport"): 20,
        ("nameless_stop", "From", "intercity_transport"): 1,
        ("no_trains", "file", "intercity_transport"): 2,
        ("missing_value", "cuisine", "restaurants"): 22,
        ("far_from_city", "lat,lon", "attractions"): 46,
        ("shared_name", "hotelname_en", "accommodations"): 16,
        ("stray_space", "hotelname_en", "accommodations"): 133,
        ("chinese_in_cell", "hotelname_en", "accommodations"): 1,
        ("wrong_city_in_name", "hotelname_en", "accommodations"): 1,
    }
    assert {key: counts[key] for key in expected} == expected
    assert {fault.origin for fault in faults} == {"source"}
