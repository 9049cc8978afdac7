import csv
import gzip
import json
import shutil

import pytest
import xlsxwriter

from audit.drafting import WishForm, annotation_of, confirm_query, confirm_wish, put_wish
from tests.support.model_server import ModelServer
from tests.support.releases import contents
from tripforge.evaluator import Evaluator
from tripforge.queries import Query, read_queries, read_query_file
from tripforge.reading import iter_jsonl, read_json
from tripforge.writing import write_json, write_jsonl

SOUND = {
    "family": "我们一家三口从上海去北京玩3天，预算一万，往返高铁，住大床房，想去远帆古塔，要请导游",
    "pair": "Two of us, Beijing to Chengdu for 4 days. Budget 9000 yuan, twin room, no taxis.",
}
FAULTY = {
    "poor": "两个人从上海去北京玩3天，往返飞机，预算800元",
    "phone": "一个人从成都去上海玩2天，电话138 0013 8000",
    "vague": "两个人想去北京玩，预算5000",
    "blank": "",
    "again": "我们一家三口从上海去北京玩3天，预算一万，往返高铁，住大床房，想去远帆古塔，要请导游，谢谢",
}


def survey(path, texts):
    write_jsonl(path, ({"uid": uid, "text": text} for uid, text in texts.items()))
    return path


def findings(folder):
    return [finding for _, finding in iter_jsonl(folder / "findings.jsonl")]


@pytest.fixture(scope="module")
def annotate(cli):
    def run(queries, out, *more, sandbox="demo"):
        return cli("annotate", "--queries", queries, "--output-dir", out, "--sandbox", sandbox, "--workers", 1, *more)

    return run


@pytest.fixture(scope="module")
def annotated(annotate, tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    outcome = annotate(survey(folder / "survey.jsonl", SOUND | FAULTY), folder / "out", "--json")
    return folder / "out", outcome


def test_each_draft_gets_a_plan_and_counter_plans(annotated, demo_zh, demo_en):
    out, _ = annotated
    for uid, sandbox in (("family", demo_zh), ("pair", demo_en)):
        query, judge = read_query_file(out / f"data/{uid}.json"), Evaluator(sandbox).judge
        assert judge(query, read_json(out / f"seed_plans/{uid}.json")).valid
        counters = json.loads(gzip.decompress((out / f"counter_plans/{uid}.json.gz").read_bytes()))
        assert len(counters) == len(query.programs) and sum(map(bool, counters)) >= 2
        for index, plan in enumerate(counters):
            if plan:
                assert [number for number, holds in enumerate(judge(query, plan).hard) if not holds] == [index]


def test_every_row_is_accounted_for_and_every_fault_is_a_finding(annotated):
    out, outcome = annotated
    assert outcome.code == 1
    assert [outcome.json[name] for name in ("checked", "solved", "impossible", "incomplete")] == [7, 4, 1, 2]
    assert sorted(file.stem for file in (out / "incomplete").iterdir()) == ["blank", "vague"]
    found = {(finding["uid"], finding["code"]): finding for finding in findings(out)}
    assert {("phone", "phone_number"), ("vague", "trip_unstated"), ("again", "near_duplicate")} <= found.keys()
    assert "导游" in found["family", "inexpressible_wish"]["message"]
    assert "the fares alone are" in found["poor", "unsolvable"]["message"]
    assert "0013" not in (out / "findings.jsonl").read_text("utf-8") + (out / "report.html").read_text("utf-8")


def test_a_spreadsheet_gives_the_same_records_and_no_other_column(annotate, annotated, tmp_path):
    rows = [("UID", "Text", "name"), *((uid, text, "Secret Name") for uid, text in SOUND.items())]
    with (tmp_path / "s.csv").open("w", encoding="gb18030", newline="") as stream:
        csv.writer(stream).writerows(rows)
    with xlsxwriter.Workbook(tmp_path / "s.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([("uid", "Describe your trip"), *SOUND.items()]):
            sheet.write_row(number, 0, row)
    for name in ("s.csv", "s.xlsx"):
        assert annotate(tmp_path / name, tmp_path / f"out-{name}").code == 0
        assert contents(tmp_path / f"out-{name}/data").items() <= contents(annotated[0] / "data").items()


def test_columns_of_the_trip_fill_in_and_overrule_the_text(annotate, tmp_path):
    row = {"uid": "a", "text": "两个人想去北京玩2天，人均3000", "start_city": "shanghai", "people_number": "3"}
    write_jsonl(tmp_path / "s.jsonl", [row])
    assert annotate(tmp_path / "s.jsonl", tmp_path / "out").code == 1
    (query,) = read_queries(tmp_path / "out")
    assert (query.trip.start_city, query.trip.people, query.trip.days) == ("上海", 3, 2)
    assert "<=9000" in query.programs[-1]
    assert {"trip_disputed", "people_mismatch"} <= {finding["code"] for finding in findings(tmp_path / "out")}


def test_a_party_that_shares_a_room_is_solved_and_released(annotate, cli, tmp_path):
    queries = survey(tmp_path / "s.jsonl", {"a": "一家三口从上海去北京玩2天，住一间双床房"})
    assert annotate(queries, tmp_path / "out").code == 0
    assert (
        cli("release", "queries", tmp_path / "out", "--sandbox", "demo", "--output-dir", tmp_path / "out/r").code == 0
    )


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([{"uid": "a", "text": "去北京"}, {"uid": "A", "text": "去上海"}], "repeats the uid"),
        ([{"text": "去北京"}], "has no uid"),
        ([{"uid": "a", "one": "去北京", "other": "x"}], "has no text"),
        ([{"uid": "a", "text": "去北京", "start_city": "上每"}], "the sandbox lacks"),
        ([{"uid": "a", "text": "去北京", "days": "few"}], "whole number"),
    ],
)
def test_a_bad_row_is_refused_before_any_work(annotate, tmp_path, rows, said):
    write_jsonl(tmp_path / "s.jsonl", rows)
    outcome = annotate(tmp_path / "s.jsonl", tmp_path / "out")
    assert (outcome.code, said in outcome.err, (tmp_path / "out").exists()) == (2, True, False)


def test_a_rerun_resumes_and_replaces_nothing_of_the_users(annotate, tmp_path):
    queries, out = survey(tmp_path / "s.jsonl", SOUND), tmp_path / "out"
    annotate(queries, out)
    before = contents(out)
    (out / "seed_plans/family.json").unlink()
    assert annotate(queries, out).code == 0
    assert contents(out) == before
    assert annotate(survey(tmp_path / "other.jsonl", {"family": FAULTY["poor"]}), out).code == 2
    write_json(out / "data/pair.json", read_json(out / "data/pair.json") | {"days": 5})
    assert annotate(queries, out).code == 2
    assert read_json(out / "data/pair.json")["days"] == 5


def test_english_requests_get_a_derived_sandbox_which_their_release_ships(annotate, cli, demo_zh, tmp_path):
    chinese = shutil.copytree(demo_zh.root, tmp_path / "given/database")
    assert annotate(survey(tmp_path / "s.jsonl", SOUND), tmp_path / "out", sandbox=chinese).code == 0
    outcome = cli(
        "release", "queries", tmp_path / "out", "--sandbox", chinese, "--output-dir", tmp_path / "r", "--json"
    )
    assert (outcome.json["configs"], outcome.json["sandbox_included"]) == ({"zh": {"full": 1}, "en": {"full": 1}}, True)


def test_from_a_survey_through_review_to_a_card(annotated, cli, demo_zh, tmp_path):
    queries = {query.uid: query for query in read_queries(annotated[0])}
    enough = WishForm(queries["poor"].trip, demo_zh).constraint("total_budget", {"limit": "6000"})
    reworded = Query.from_record(queries["poor"].record | {"nature_language": FAULTY["poor"].replace("800", "6000")})
    queries["poor"] = put_wish(reworded, enough, "Ann", index=len(reworded.programs) - 1)
    queries["family"] = confirm_query(queries["family"], "Ann")
    queries["pair"] = confirm_wish(queries["pair"], 4, "Ann")
    write_jsonl(tmp_path / "reviewed.jsonl", (query.record for query in queries.values()))
    release = "release", "queries", tmp_path / "reviewed.jsonl", "--sandbox", "demo", "--output-dir", tmp_path / "r"
    stopped = cli(*release)
    assert (stopped.code, "phone_number" in stopped.err, (tmp_path / "r").exists()) == (1, True, False)
    manifest = cli(*release, "--leave-out-faulty", "--json").json
    chinese = manifest["authorship"]["zh"]
    assert (chinese["text_written_by"], chinese["wishes_written_by"]["reviewer"]) == ({"people": 3}, 1)
    assert (chinese["confirmation"]["queries_confirmed"], manifest["audit"]["zh"]["left_out"]) == (1, 1)
    card = (tmp_path / "r/README.md").read_text("utf-8")
    assert "| Queries that a person confirmed as a whole | 1 | 0 |" in card
    assert "| Wishes that a person confirmed | 5 | 1 |" in card
    everything = b"".join(contents(tmp_path / "r").values())
    assert b"Ann" not in everything and b"0013" not in everything
    assert cli("release", "verify", tmp_path / "r").code == 0


def test_a_generated_record_stays_private_and_is_not_taken_for_a_persons(annotate, cli, tmp_path):
    (tmp_path / "old/data").mkdir(parents=True)
    write_json(tmp_path / "old/manifest.json", {"private_splits": ["test"]})
    record = {
        "uid": "a",
        "nature_language": "两个人从上海去北京玩2天，预算6000",
        "generation_profile": {"split": "test"},
    }
    write_json(tmp_path / "old/data/a.json", record)
    assert annotate(tmp_path / "old", tmp_path / "out").code == 0
    outcome = cli("release", "queries", tmp_path / "out", "--sandbox", "demo", "--output-dir", tmp_path / "r", "--json")
    assert outcome.json["authorship"]["zh"]["text_written_by"] == {"generator": 1}
    assert b"total_cost" not in b"".join(contents(tmp_path / "r").values())


def wish(key, quote, **values):
    return {"key": key, "quote": quote, "values": [{"name": name, "items": items} for name, items in values.items()]}


def test_a_model_drafts_what_is_left_and_only_with_evidence(annotate, tmp_path):
    text = "从上海去北京玩2天，就咱爷儿俩，非得整顿涮羊肉不可，预算6000，邮箱 li@example.org"
    wishes = [
        wish("wish_food_type", "非得整顿涮羊肉不可", types=["火锅"]),
        wish("room_type", "要大床", beds=["1"]),
        wish("wish_meal_price", "非得整顿涮羊肉不可", limit=["200"]),
        wish("required_attraction_names", "非得整顿涮羊肉不可", names=["不存在的塔"]),
    ]
    party = {"fields": [{"name": "people_number", "value": "2", "quote": "咱爷儿俩"}]}
    with ModelServer(lambda request: {"wishes": wishes} if "Words that are left" in request.text else party) as server:
        annotate(survey(tmp_path / "s.jsonl", {"a": text, "b": SOUND["pair"]}), tmp_path / "out", *server.flags)
    query = read_query_file(tmp_path / "out/data/a.json")
    (note,) = (note for note in annotation_of(query).programs if note.origin == "model")
    assert (query.trip.people, note.quotes[0].words, "火锅" in note.meaning) == (2, "非得整顿涮羊肉不可", True)
    assert not any("涮" in gap.quote.words for gap in annotation_of(query).gaps)
    assert not any("example.org" in request.text or "Two of us" in request.text for request in server.requests)


def test_an_outage_keeps_the_rules_draft_and_the_next_run_asks_again(annotate, tmp_path):
    queries = survey(tmp_path / "s.jsonl", {"a": "两个人从上海去北京玩2天，非得整顿涮羊肉不可"})
    with ModelServer([{"wishes": [wish("wish_food_type", "非得整顿涮羊肉不可", types=["火锅"])]}]) as server:
        assert annotate(queries, tmp_path / "dry", *server.flags, "--dry-run").code == 0
        first = annotate(queries, tmp_path / "out", *server.flags, "--max-calls", 0, "--json")
        assert (first.code, first.json["status"], first.json["solved"], server.requests) == (1, "incomplete", 1, [])
        second = annotate(queries, tmp_path / "out", *server.flags, "--json")
    assert (second.code, second.json["wishes"], (tmp_path / "dry").exists()) == (0, {"model": 1}, False)


@pytest.mark.parametrize("city", ["重庆", "上海"])
def test_a_models_city_that_cannot_be_the_destination_is_dropped(annotate, tmp_path, city):
    queries = survey(tmp_path / "s.jsonl", {"a": "我们两个人从上海去山城玩2天"})
    with ModelServer([{"fields": [{"name": "target_city", "value": city, "quote": "山城"}]}]) as server:
        result = annotate(queries, tmp_path / "out", *server.flags, "--json")
    assert (result.code, result.json["incomplete"]) == (1, 1)
    assert "trip_inferred" not in result.json["finding_counts"]


def test_a_range_and_a_mere_permission_are_no_errors(annotate, tmp_path):
    texts = {"range": "住宿每晚300-900元", "also": "坐飞机也行", "waived": "不一定要坐飞机"}
    queries = survey(tmp_path / "s.jsonl", {uid: f"两个人从上海去北京玩2天，{text}" for uid, text in texts.items()})
    result = annotate(queries, tmp_path / "out")
    assert (result.code, "report.html" in result.out) == (0, True), result.out


def test_a_request_that_is_too_long_stays_private(annotate, tmp_path):
    write_jsonl(tmp_path / "s.jsonl", [{"uid": "a", "text": "想去玩" * 4000, "private": True}])
    annotate(tmp_path / "s.jsonl", tmp_path / "out")
    assert read_json(tmp_path / "out/incomplete/a.json")["private"] is True


def test_the_output_folder_can_be_translated(annotate, cli, tmp_path):
    annotate(survey(tmp_path / "s.jsonl", {"a": "两个人从上海去北京玩2天，预算6000元"}), tmp_path / "out")
    places = "--queries", tmp_path / "out", "--sandbox", "demo", "--output-dir", tmp_path / "en"
    with ModelServer(["Two of us go from Shanghai to Beijing for 2 days. The budget is 6000 yuan."]) as server:
        assert cli("translate", "queries", *places, *server.flags).code == 0
    assert read_query_file(tmp_path / "en/data/a.json").trip.target_city == "Beijing"
