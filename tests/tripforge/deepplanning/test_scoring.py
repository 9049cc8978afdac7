import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.deepplanning import report, task_record, write_benchmark, write_tables
from tripforge.deepplanning.database import Database
from tripforge.deepplanning.reports import convert_report
from tripforge.deepplanning.scoring import score_plan
from tripforge.deepplanning.tasks import read_tasks, task_of


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return Database(write_tables(tmp_path_factory.mktemp("tables")))


def judged(tables, *changes):
    text = report()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return score_plan(task_of(task_record()), convert_report(text).plan, tables)


def failed(verdict):
    return {name for name, faults in (verdict.commonsense | verdict.hard).items() if faults}


def test_every_conformance_case_gets_the_benchmarks_verdict_and_loopholes_are_unrealistic(shared_data):
    root = shared_data / "deepplanning/conformance"
    tasks = {(task.lang, task.id): task for file in root.glob("travel*.json") for task in read_tasks(file)}
    cases = [json.loads(line) for line in (root / "cases.jsonl").read_text(encoding="utf-8").splitlines()]
    assert len(cases) > 80
    for case in cases:
        lang, expected = case["language"], case["verdict"]
        tables = Database(root / f"database/database_{lang}/id_{case['task_id']}")
        verdict = score_plan(tasks[lang, case["task_id"]], case["plan"], tables)
        if "error" in expected:
            assert "type must be text" in verdict.error and not any(verdict.scores.values())
            continue
        assert (failed(verdict), verdict.scores) == (set(expected["failed"]), expected["scores"]), case["case"]
        if case["group"] in ("pass", "tolerated", "loophole"):
            assert bool(verdict.realism) == (case["group"] == "loophole"), case["case"]


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_a_faultless_report_gets_full_marks(lang, tmp_path):
    plan = convert_report(report(lang)).plan
    verdict = score_plan(task_of(task_record(lang)), plan, Database(write_tables(tmp_path, lang)))
    assert (set(verdict.scores.values()), verdict.realism) == ({1.0}, {})


@pytest.mark.parametrize(
    ("old", "new", "checks"),
    [
        ("¥20/person", "¥21/person", {"validated_attractions"}),
        ("¥50/person", "¥51/person", {"validated_transportation"}),
        ("¥180/room", "¥170/room", {"validated_accommodation"}),
        ("train G11", "rail G11", {"train_cheapest_direct"}),
        ("15:30-17:30", "15:30-17:31", {"no_time_overlaps", "reasonable_duration_at_attractions"}),
        ("15:30-17:30", "15:30-17:20", {"reasonable_transfer_time"}),
        ("19:10-24:00 | hotel", "19:10-24:00 | buffer", {"traceable_accommodation", "ends_with_accommodation"}),
        (
            "dinner, Salt, Smoke | Fire, ¥40",
            "dinner, Heron Teahouse, ¥65",
            {"restaurant_specific_tag_nearby"},
        ),
        ("to Westford", "to Northgate", {"closed_loop_route_structure", "seamless_intercity_transfers"}),
        ("Budget: ¥570", "Budget: ¥634", {"cost_calculation_correctness"}),
        ("Budget: ¥570", "Budget: ¥633", set()),
    ],
)
def test_one_fault_fails_its_own_checks(tables, old, new, checks):
    assert failed(judged(tables, (old, new))) == checks


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("14:00-15:00", "13:00-15:00", "timetable"),
        ("08:00-08:10", "08:09-08:10", "city_rides"),
        ("Station, 3km, 10min, ¥15", "Station, 3km, 10min, ¥-15", "city_rides"),
        ("Meals: ¥80", "Meals: ¥8", "bookkeeping"),
        ("rest, Pine Inn - Old Town", "rest, Elm Inn", "nights"),
        ("from Eastbank to Westford", "Eastbank", "round_trip"),
        (
            "15:00-15:20 | buffer | Leaving the station",
            "15:00-15:20 | travel_intercity_public | train G13, A - B, ¥70",
            "connections",
        ),
    ],
)
def test_what_the_checks_let_through_is_reported_under_realism(tables, old, new, rule):
    assert rule in judged(tables, (old, new)).realism


def test_the_work_on_a_plan_is_limited(tables):
    def heading(remark):  # an unbounded remark would make a run of open brackets quadratic
        return failed(judged(tables, ("to Eastbank", f"to Eastbank ({'a' * remark})")))

    assert heading(200) == set() and "seamless_intercity_transfers" in heading(201)
    for days in ([{}] * 401, [{"activities": [{}] * 501}]):
        assert "over the limit" in score_plan(task_of(task_record()), {"daily_plans": days}, tables).error


def test_hours_wrap_past_midnight_and_closing_days_follow_the_weekday(tables):
    assert "dining_within_service_hours" not in failed(judged(tables, ("17:40-19:00", "00:30-01:30")))
    assert "dining_within_service_hours" in failed(judged(tables, ("17:40-19:00", "01:30-02:30")))
    saturday = ("08:10-08:40 | buffer | Waiting", "08:10-08:40 | attraction | Moon Pagoda, ¥20")
    assert "avoidance_of_closure_days" in failed(judged(tables, saturday))


_JUNK = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.just(10**400) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "cost"]), inner, max_size=2),
    max_leaves=4,
)


@given(st.data())
def test_no_value_anywhere_in_a_plan_crashes_the_scorer(tables, data):
    conversion = convert_report(report())
    for pointer in data.draw(st.lists(st.sampled_from(sorted(conversion.lines)), max_size=6, unique=True)):
        parent, _, key = pointer.rpartition("/")
        conversion.value_at(parent)[key] = data.draw(_JUNK)
    day = conversion.plan["daily_plans"][0]
    day[data.draw(st.sampled_from(["accommodation", "activities", "unused"]))] = data.draw(_JUNK)
    assert (
        0 <= score_plan(task_of(task_record()), conversion.plan, tables).as_record()["scores"]["composite_score"] <= 1
    )


def test_tables_as_a_spreadsheet_saves_them_give_the_same_verdict(tables, tmp_path):
    for path in write_tables(tmp_path, changes=[("2031-05-09", "2031/5/9"), ("08:00,20:00", "8:00:00,20:00:00")]).rglob(
        "*.csv"
    ):
        header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
        rows = [
            [cell.rstrip("0") if cell.startswith(("30.", "120.")) and "," not in cell else cell for cell in row]
            for row in rows
        ]
        with path.open("w", encoding="utf-8-sig", newline="") as stream:
            csv.writer(stream, delimiter=";").writerows(
                [["Export"], [name.upper() for name in header], [], *rows[::-1]]
            )
    late = ("15:30-17:30", "15:30-17:20")
    assert judged(Database(tmp_path), late) == judged(tables, late)


@pytest.mark.parametrize(("old", "new"), [("2031-05-09", "09/05/2031"), (",50.0,", ",¥50,")])
def test_a_cell_that_could_be_misread_is_refused_with_its_line(tmp_path, old, new):
    with pytest.raises(ValueError, match=r"trains\.csv, line 2: .* Write"):
        judged(Database(write_tables(tmp_path, changes=[(old, new)])))


@pytest.fixture
def evaluate(cli, tmp_path):
    root = write_benchmark(tmp_path / "benchmark", count=5)
    (plans := tmp_path / "plans").mkdir()

    def run(texts, lang="en", database="database"):
        for number, text in texts.items():
            (plans / f"id_{number}_converted.json").write_text(text, encoding="utf-8")
        arguments = ["--queries", root / f"data/travelplanning_query_{lang}.json", "--database", root / database]
        return cli("deepplanning", "evaluate", *arguments, "--plans", plans, "--output-dir", tmp_path / "out", "--json")

    return run


def plan_text(old="", new=""):
    return json.dumps(convert_report(report().replace(old, new)).plan)


def test_the_formula_is_the_published_one_and_failure_never_improves_it(evaluate, tmp_path):
    plans = {0: plan_text(), 1: plan_text("¥20/", "¥21/"), 2: plan_text("train G11", "rail G11"), 3: "{", 9: "{}"}
    summary = evaluate(plans).json
    metrics = {name: value for name, value in summary["metrics"].items() if name != "commonsense_dimensions"}
    expected = {"commonsense_score": 0.575, "personalized_score": 0.4, "composite_score": 0.4875, "case_acc": 0.2}
    assert metrics == pytest.approx({"delivery_rate": 0.8, **expected})
    assert {entry["error_type"]: entry["affected_samples"] for entry in summary["error_statistics"]} == {
        "[Commonsense] validated_attractions": ["1"],
        "[Hard] train_cheapest_direct": ["2"],
        "[Error] not_scored": ["3"],
    }
    assert (summary["missing_plans"], summary["stray_plans"], summary["evaluation_failed_count"]) == (["4"], ["9"], 1)
    assert json.loads((tmp_path / "out/evaluation_summary.json").read_bytes()) == summary
    details = json.loads((tmp_path / "out/id_1_score.json").read_bytes())["commonsense_dimension_details"]
    assert details["Sandbox Compliance"]["passed"] == 3


def test_a_score_file_does_not_outlive_its_plan(evaluate, tmp_path):
    evaluate({0: plan_text(), 1: plan_text()})
    (tmp_path / "plans/id_1_converted.json").unlink()
    evaluate({})
    assert [path.name for path in (tmp_path / "out").glob("id_*")] == ["id_0_score.json"]


def test_an_empty_folder_or_the_other_language_is_one_error_not_zeros(evaluate):
    assert "has no plan" in evaluate({}).err
    for outcome in (evaluate({0: plan_text()}, lang="zh"), evaluate({}, database="database/database_zh")):
        assert outcome.code == 2 and " is not." in outcome.err


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([task_record() | {"id": "../0"}], r"\$.id"),
        ([task_record(), task_record()], "repeats the id"),
        ([{"id": "0", "query": ""}], "meta_info"),
        ([], "holds no task"),
    ],
)
def test_a_broken_query_file_names_the_cause(tmp_path, records, cause):
    (tmp_path / "tasks.json").write_text(json.dumps(records), encoding="utf-8")
    with pytest.raises(ValueError, match=cause):
        read_tasks(tmp_path / "tasks.json")
