import json

import pytest

from audit.deepplanning.run import Side, audit_task, audit_tasks
from tests.support.deepplanning import task_record, write_benchmark, write_tables
from tripforge.deepplanning.database import Database
from tripforge.deepplanning.tasks import task_of


@pytest.fixture
def side(tmp_path):
    def build(lang, record=(), tables=(), constraint=None):
        text = json.dumps(task_record(lang), ensure_ascii=False)
        for old, new in record:
            assert old in text
            text = text.replace(old, new)
        changed = json.loads(text)
        if constraint:
            changed["meta_info"]["hard_constraints"] = constraint
        return Side(task_of(changed), Database(write_tables(tmp_path / lang, lang, tables)))

    return build


def codes(findings):
    return {finding.code for finding in findings}


def test_a_sound_task_has_no_finding(side):
    assert audit_task(side("zh")) == audit_task(side("en")) == audit_task(side("en"), side("zh")) == []


def test_field_fault_4_several_right_answers_with_one_accepted_are_a_tie(side):
    [tie] = audit_task(side("en", tables=[(",240,", ",180,")]))
    assert (tie.code, tie.field) == ("answer_tied", "meta_info.hard_constraints.hotel_cheapest_star.hotel_name")
    assert "Elm Inn" in tie.message


def test_field_fault_5_dates_that_differ_between_fields_are_each_shown_with_the_right_one(side):
    changes = [("2031-05-09, 2031-05-10", "2031-05-02, 2031-05-03"), ("the 10th", "the 21st"), ("Friday", "Monday")]
    stored = ('"G11"', '"G11", "outbound_dep_time": "2031-05-02 14:00:00"')
    findings = audit_task(side("en", [*changes, stored], [("2031-05-10", "2031-05-03")]))
    assert codes(findings) == {"date_mismatch", "other_date_rows", "no_service"}
    suggested = [finding.suggestion for finding in findings if finding.code == "date_mismatch"]
    assert suggested == ["10th", "Friday", "2031-05-09", "2031-05-10", "2031-05-09"]


def test_field_fault_6_another_trips_data_is_flagged_in_a_table_that_no_constraint_uses(side):
    task = side("en")
    trains = (task.tables.folder / "trains/trains.csv").read_text(encoding="utf-8")
    (flights := task.tables.folder / "flights").mkdir()
    (flights / "flights.csv").write_text(
        trains.replace("train_", "flight_").replace("Westford,", "Northgate,"), "utf-8"
    )
    assert [(found.code, found.field) for found in audit_task(task)] == [
        ("other_trip_rows", "flights/flights.csv:2"),
        ("other_trip_rows", "flights/flights.csv:4"),
    ]


@pytest.mark.parametrize(
    ("key", "params", "field", "right", "wrong"),
    [
        ("train_cheapest_direct", {}, "outbound_train_no", "G11", "G13"),
        ("train_shortest_duration_direct", {}, "outbound_train_no", "G13", "G11"),
        ("train_earliest_departure_direct", {}, "outbound_train_no", "G11", "G13"),
        ("train_latest_arrival_direct", {}, "outbound_train_no", "G13", "G11"),
        ("train_seat_status", {}, "outbound_train_no", "G11", "G13"),
        ("train_departure_time_range", {"start_hour": 15, "end_hour": 18}, "outbound_train_no", "G13", "G11"),
        ("train_cheapest_train_type", {"train_type": "高铁"}, "outbound_train_no", "G11", "G13"),
        ("hotel_highest_rated", {}, "hotel_name", "榆树客栈", "松间客栈-老城店"),
        ("hotel_brand_highest_rated", {"brand": "如家"}, "hotel_name", "松间客栈-老城店", "榆树客栈"),
        ("hotel_price_range", {"min_price": 200, "max_price": 240}, "hotel_name", "榆树客栈", "松间客栈-老城店"),
        ("hotel_newest_decoration", {"year_threshold": 2029}, "hotel_name", "松间客栈-老城店", "榆树客栈"),
        ("restaurant_highest_rated", {"attraction_name": "月塔"}, "restaurant_name", "鹭茶馆", "盐烟｜火"),
        ("restaurant_cheapest_nearby_attraction", {"attraction_name": "月塔"}, "restaurant_name", "盐烟｜火", "鹭茶馆"),
        ("attraction_all_free_attractions", {}, "attraction_names", ["芦苇园"], ["芦苇园", "月塔"]),
        ("attraction_top_rated_must_visit", {}, "attraction_names", ["芦苇园", "月塔"], ["月塔"]),
    ],
)
def test_answers_are_recomputed(side, key, params, field, right, wrong):
    def verdict(answer):
        found = audit_task(side("zh", constraint={key: params | {field: answer}}))
        return {code for code in codes(found) if code.startswith("answer")}

    assert (verdict(right), verdict(wrong)) == (set(), {"answer_wrong"})


@pytest.mark.parametrize(
    ("record", "tables", "code"),
    [
        ([('"G11"', '"G12"')], [], "answer_missing"),
        ([], [('"Pine Inn - Old Town",30', '"Pine",30')], "answer_unlocated"),
        ([], [("Heron Teahouse,", '"Salt, Smoke | Fire",')], "places_merged"),
        ([], [("Heron Teahouse,", '"Salt, Smoke | Fire",')], "rows_disagree"),
        ([], [(",1,2,20", ",1,2,twenty")], "cell_unreadable"),
        ([], [(",65.0,", ",56.0,")], "value_differs"),
        ([], [("Reed Park", "芦苇 Park")], "leftover_chinese"),
        ([("900", "300")], [], "budget_too_low"),
        ([('"budget_constraint"', '"budget"')], [], "constraint_unscored"),
        ([('"people_number": 2', '"people_number": 3')], [], "value_differs"),
        ([("Two of us", "Three of us")], [], "people_mismatch"),
        ([("Two of us", "We")], [], "dropped_requirement"),
        ([("direct train", "train")], [], "dropped_requirement"),
        ([("the cheapest", "the dearest")], [], "dropped_requirement"),
        ([("three-star", "four-star")], [], "number_mismatch"),
        ([("900 yuan", "9,000 yuan")], [], "number_mismatch"),
        ([("one room.", "one room. Leave after 9 AM.")], [], "added_requirement"),
        ([("'Moon Pagoda'", "'Moon Tower Pagoda'")], [], "name_mismatch"),
        ([("from Westford to Eastbank", "from Eastbank to Westford")], [], "city_mismatch"),
        ([("go from Westford to Eastbank", "go from Westford to Northgate, not Eastbank,")], [], "city_mismatch"),
        ([("one room.", "one room. It is a five-day trip.")], [], "number_mismatch"),
        ([("one room.", "one room with free parking.")], [], "added_requirement"),
        ([("The budget is", "Spend at least")], [], "added_requirement"),
        ([("We want", "We want the lowest-rated park and")], [], "added_requirement"),
        ([("900 yuan. May 9, 2031 is Friday", "")], [], "truncated"),
    ],
)
def test_a_fault_of_the_english_side_is_found_and_put_down_to_translation(side, record, tables, code):
    findings = audit_task(side("en", record, tables), side("zh"))
    assert {finding.origin for finding in findings if finding.code == code} == {"translation"}


def test_a_restatement_that_no_agent_sees_gets_a_warning(side):
    sentence = ('"hotel_star": 3', '"constraint_context": "The cheapest 4-star hotel", "hotel_star": 3')
    findings = audit_task(side("en", [sentence, ("- near 'Moon Pagoda'", "- near 'Reed Park'")]))
    assert [(found.code, found.severity, found.field.rpartition(".")[2]) for found in findings] == [
        ("name_mismatch", "warning", "query_with_constraints"),
        ("number_mismatch", "warning", "constraint_context"),
    ]


def test_a_fault_that_the_original_has_too_is_put_down_to_the_source(side):
    tie = [(",240,", ",180,")]
    findings = audit_task(side("en", tables=tie), side("zh", tables=tie))
    assert [(finding.code, finding.origin) for finding in findings] == [("answer_tied", "source")]


def test_a_broken_table_is_a_finding_of_its_own_task(tmp_path):
    root = write_benchmark(tmp_path, count=2)
    write_tables(root / "database/database_en/id_1", changes=[(",240,", ",¥240,")])
    [finding] = audit_tasks(root / "data/travelplanning_query_en.json", database=root).findings
    assert (finding.uid, finding.code) == ("1", "cell_unreadable") and finding.message.startswith("id_1")


def test_the_command_writes_the_shared_findings_and_report(cli, tmp_path):
    root = write_benchmark(tmp_path / "benchmark", count=2)
    english, chinese = (root / f"data/travelplanning_query_{lang}.json" for lang in ("en", "zh"))
    command = ("deepplanning", "audit", "--database", root, "--output-dir", tmp_path / "out", "--json")
    assert cli(*command, "--queries", english, "--source", chinese).code == 0
    assert cli(*command, "--queries", chinese, "--source", english).code == 2
    english.write_text(json.dumps([task_record()]), encoding="utf-8")
    assert cli(*command, "--queries", english, "--source", chinese).code == 1
    assert json.loads((tmp_path / "out/findings.jsonl").read_bytes())["code"] == "task_unpaired"
    assert "task_unpaired" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def real(shared_data):
    root = shared_data / "deepplanning"
    chinese, english = (root / f"travelplanning_query_{lang}.json" for lang in ("zh", "en"))
    options = {"database": root / "sample/database", "workers": 1}
    return {
        "zh": audit_tasks(chinese, **options).findings,
        "en": audit_tasks(english, source=chinese, **options).findings,
    }


def test_the_known_faults_of_the_real_tables_are_found_and_no_sound_answer_is_doubted(real):
    found = {(lang, finding.uid, finding.code) for lang in real for finding in real[lang]}
    assert found >= {
        ("zh", "17", "other_trip_rows"),
        ("en", "17", "value_differs"),
        ("zh", "59", "other_date_rows"),
        ("zh", "3", "rows_disagree"),
        ("en", "36", "places_merged"),
    }
    assert {entry for entry in found if entry[2].startswith("answer")} == {
        ("zh", "10", "answer_missing"),
        ("en", "10", "answer_missing"),
        ("zh", "59", "answer_missing"),
        ("zh", "29", "answer_unlocated"),
        ("zh", "78", "answer_tied"),
        ("zh", "97", "answer_tied"),
    }


def test_the_labelled_differences_between_the_real_languages_are_found(real, shared_data):
    names = {"name_mismatch", "name_spacing"}
    same = {
        "name_differs_from_meta": names,
        "wrong_entity": names,
        "value_differs": {"value_differs", "number_mismatch"},
    }
    lines = (shared_data / "deepplanning/discrepancies.jsonl").read_text(encoding="utf-8").splitlines()
    for label in map(json.loads, lines):
        there = [found for found in real["en"] if (found.uid, found.field) == (label["id"], label["field"])]
        assert codes(there) & same.get(label["kind"], {label["kind"]}), label
