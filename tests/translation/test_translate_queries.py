import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.text import check_text
from tests.support.model_server import ModelServer, Raw, Say
from tests.support.translating import copy_demo, hand_glossary, tree_bytes, visiting, write_queries, zh_query
from translation.glossary import Glossary, GlossaryEntry, Term, open_glossary
from translation.programs import translate_program
from translation.queries import translate_queries, translate_query
from translation.sandbox import translate_sandbox
from translation.terms import UnknownTerms
from tripforge.dsl import ProgramError, parse_program
from tripforge.errors import InputError
from tripforge.queries import Query, read_queries
from tripforge.sandbox import open_sandbox

HEADER = "我们2人，从上海出发，到北京旅行3天，要求如下：\n"
OPENING = "We are 2 people traveling from Shanghai to Beijing for 3 days."
AT = "result=False\nfor activity in allactivities(plan):\n  if activity_position(activity)=='%s':\n    result=True"
NEAR = (
    "result=False\naccommodation_position=''\nfor activity in allactivities(plan):\n"
    "  if activity_type(activity)=='accommodation': accommodation_position=activity_position(activity)\n"
    "result=(poi_distance(target_city(plan), '%s', accommodation_position)<=4.81)"
)
TYPES = (
    "types=set()\nfor activity in allactivities(plan):\n  if activity_type(activity)=='attraction': "
    "types.add(attraction_type(activity, target_city(plan)))\nresult=({'公园'}<=types)"
)


def glossary_of(*entries):
    sections = {}
    for city, kind, zh, en in entries:
        sections.setdefault(Term(city, kind, zh).section, []).append(GlossaryEntry(Term(city, kind, zh), en, "person"))
    return Glossary(sections, "test")


SMALL = glossary_of(
    ("beijing", "attraction", "渔人码头", "Fisherman's Wharf"),
    ("beijing", "attraction", "山 和 海", "Hill and Sea"),
    ("beijing", "attraction", "公园", "The Park"),
    ("beijing", "attraction", "鹭园", "Heron Garden"),
    ("shanghai", "attraction", "鹭园", "Egret Garden"),
    ("shanghai", "attraction", "榆园", "Elm Garden"),
    ("beijing", "restaurant", "Jo's 面馆", "Jo's Noodles"),
    ("beijing", "accommodation", "松舍", "Pine Inn"),
    ("", "attraction_type", "公园", "park"),
    ("", "attraction_type", "园林", "Garden"),
    ("", "cuisine", "火锅", "Hot pot"),
    ("", "hotel_feature", "SPA", "Spa"),
)


def strings_in(program):
    return [node.value for node in ast.walk(parse_program(program)) if isinstance(node, ast.Constant)]


def test_only_whole_literals_change_and_by_city():
    source = "x = {'鹭园',  \"SPA\"}  # keep\nresult=target_city(plan)=='北京' and 'train'!=''"
    assert translate_program(source, SMALL, "北京") == (
        'x = {"Heron Garden",  "Spa"}  # keep\nresult=target_city(plan)=="Beijing" and \'train\'!=\'\''
    )
    assert "Egret Garden" in translate_program(source, SMALL, "上海")


def test_a_latin_term_is_translated_in_metadata_and_side_programs_too():
    program = TYPES.replace("attraction", "accommodation").replace("'公园'", '"SPA"')
    trip = {"uid": "q", "start_city": "上海", "target_city": "北京", "days": 3, "people_number": 2}
    source = trip | {"hard_logic_py": [program], "nature_language": HEADER + "希望入住以下类型的酒店SPA"}
    record = translate_query(Query.from_record(source | {"notes": ["SPA", program, "it's kept"]}), SMALL).record
    assert record["notes"] == ["Spa", program.replace("SPA", "Spa"), "it's kept"]


def test_a_word_that_is_a_name_and_a_label_goes_by_its_use():
    assert '"The Park"' in translate_program(visiting("公园"), SMALL, "北京")
    assert '"park"' in translate_program(TYPES, SMALL, "北京")


@pytest.mark.parametrize("name", ["北京路", "榆园", "鹭园南门"])
def test_an_unknown_term_is_never_half_translated(name):
    with pytest.raises(UnknownTerms, match=name):
        translate_program(visiting("鹭园", name), SMALL, "北京")


@pytest.mark.parametrize("shape", [AT, NEAR])
@given(
    name=st.text("a'\"\\ :,()", max_size=8) | st.just("poi_distance(target_city(plan), 'a'b', accommodation_position)")
)
def test_fault_8_a_name_cannot_break_the_code_around_it(shape, name):
    english = translate_program(shape % "Jo's 面馆", glossary_of(("beijing", "poi", "Jo's 面馆", f"X{name}")), "北京")
    assert strings_in(english) == [f"X{name}" if text == "?" else text for text in strings_in(shape % "?")]
    assert ast.dump(ast.parse(english)) == ast.dump(parse_program(english))  # the repair leaves it alone


def test_programs_that_are_faulty_on_purpose_are_kept_only_on_request(cli, tmp_path):
    faulty = zh_query("", [visiting("鹭园南门"), "result=("]).record
    (tmp_path / "q.json").write_text(json.dumps([faulty]))
    command = "translate", "queries", "--sandbox", "demo", "--queries", tmp_path / "q.json", "--output-dir"
    strict = cli(*command, tmp_path / "out")
    assert strict.code == 1 and "--stand-ins" in strict.out and not list((tmp_path / "out/data").iterdir())
    kept = cli(*command, tmp_path / "out", "--stand-ins")
    [file] = (tmp_path / "out/data").iterdir()
    first, second = json.loads(file.read_text())["hard_logic_py"]
    assert kept.code == 0 and "stand_in_name" in kept.out and first.isascii() and second == "result=("
    assert cli(*command, tmp_path / "out").code == 1 and not file.exists()


def test_rare_spellings_comments_and_refused_programs():
    assert translate_program("x=('鹭'\r\n '园') # 说明\nresult='\\u9e6d园'", SMALL, "北京") == (
        'x=("Heron Garden")\nresult="Heron Garden"'
    )
    refused = translate_query(zh_query("", ["result=any(x=='鹭园' for x in plan)"]), SMALL)
    assert "Heron Garden" in refused.record["hard_logic_py"][0] and refused.findings[0].code == "refused_program"
    with pytest.raises(ProgramError):
        translate_program("result=f'{plan}鹭园'", SMALL, "北京")


@pytest.mark.parametrize(
    ("clause", "english"),
    [
        ("不希望游览山 和 海 和 鹭园", 'We do not want to visit any of "Hill and Sea" or "Heron Garden".'),
        ("希望游览鹭园 和 渔人码头", 'We want to visit both "Heron Garden" and "Fisherman\'s Wharf".'),
        ("希望游览鹭园 或 渔人码头", 'We want to visit at least one of "Heron Garden" or "Fisherman\'s Wharf".'),
        ("希望游览园林", 'We want to visit an attraction of the type "Garden".'),
        ("希望尝试以下餐厅之一： Jo's 面馆", 'We want to eat at "Jo\'s Noodles".'),
        ("不希望尝试以下类型的餐厅火锅", 'We do not want to eat at any restaurant of the type "Hot pot".'),
        ("希望入住以下类型的酒店之一SPA", 'We want to stay at a hotel with the feature "Spa".'),
        ("不希望入住双床房", "We do not want to stay in a twin room."),
        ("在用餐上的预算为700.0", "Our budget for meals is at most 700 yuan."),
        ("不希望以walk 和 taxi方式在城市内出行", "We do not want to get around the city on foot or by taxi."),
        ("不希望乘坐train返回", "We do not want to return by train."),
        (
            "希望乘坐train前往目的地，不希望乘坐airplane返回",
            "We want to travel to the destination by train, and we do not want to return by airplane.",
        ),
        ("希望不晚于09:30到达松舍", 'We want to arrive at "Pine Inn" no later than 09:30.'),
        (
            "希望酒店距离鹭园不超过4.8100000000000005公里",
            'We want to stay at a hotel within 4.81 km of "Heron Garden".',
        ),
        ("希望住宿地在鹭园附近4.81千米以内", 'We want to stay at a hotel within 4.81 km of "Heron Garden".'),
        (
            "若两地点间距离超过4.5千米，则打车出行",
            "If the distance between two places is more than 4.5 km, we must take a taxi.",
        ),
    ],
)
def test_clauses_by_rule(clause, english):
    record = translate_query(zh_query(HEADER + clause, [NEAR % "鹭园"]), SMALL).record
    assert record["nature_language"] == f"{OPENING} {english}"


@pytest.mark.parametrize(
    "clause",
    [
        "希望酒店在鹭园4.81公里以外",
        "不希望酒店在鹭园4.81公里以内",
        "若距离超过4公里，不要打车",
        "希望游览鹭园，但不要早起",
        "随便",
    ],
)
def test_a_clause_with_anything_more_is_not_translated_by_rule(clause):
    assert translate_query(zh_query(HEADER + clause, [NEAR % "鹭园"]), SMALL).record is None


def test_alternatives_and_a_lone_traveller():
    text = "我们1人，从上海出发，到北京旅行3天，要求满足以下任意一个：\r\n1. 希望入住单床房\r\n2. 在旅行上的总预算为900"
    assert translate_query(zh_query(text, people=1), SMALL).record["nature_language"] == (
        "I am traveling alone from Shanghai to Beijing for 3 days. "
        "At least one of the following requirements must be met:\n"
        "1. I want to stay in a single-bed room.\n2. My total budget for the trip is at most 900 yuan."
    )


def test_an_official_label_that_no_place_has_gets_its_official_english():
    record = translate_query(zh_query("", ["result=not({'湘菜'}&set())"], note={"labels": ["湘菜"]}), SMALL).record
    assert (record["hard_logic_py"], record["note"]) == (
        ['result=not({"Hunan cuisine"}&set())'],
        {"labels": ["Hunan cuisine"]},
    )


def test_other_fields_are_translated_or_reported():
    more = {"preference_py": "minimize far\nfar=poi_distance('北京', '鹭园', '松舍')", "hard_logic": ["{'火锅'}<=food"]}
    record, findings, *_ = translate_query(zh_query("", remark="自己的笔记", **more), SMALL)
    assert record["preference_py"] == 'minimize far\nfar=poi_distance("Beijing", "Heron Garden", "Pine Inn")'
    assert record["hard_logic"] == ['{"Hot pot"}<=food']
    assert [(finding.code, finding.field) for finding in findings] == [("untranslated_field", "remark")]


FREE = zh_query("我们两个人从上海去北京玩三天，一定要去渔人码头。", [visiting("渔人码头")], uid="free")
GOOD = "The two of us are going from Shanghai to Beijing for three days, and we must visit Fisherman's Wharf."


def test_free_form_text_is_retried_with_the_checkers_findings():
    with ModelServer([GOOD.replace("must visit", "must not visit"), GOOD]) as server:
        record, _, method, _ = translate_query(FREE, SMALL, server.model())
    assert (record["nature_language"], method) == (GOOD, "model")
    assert "渔人码头 = Fisherman's Wharf" in server.requests[0].prompt and "not accepted" in server.requests[1].prompt


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (GOOD.replace("three", "five"), "translation_rejected"),
        (GOOD.replace("Fisherman's Wharf", "the docks"), "translation_rejected"),
        (Say(GOOD, "length"), "model_unanswered"),
        (Raw(402), "model_unanswered"),
    ],
)
def test_fault_7_a_wrong_or_cut_off_translation_is_left_for_review(reply, code):
    with ModelServer([reply]) as server:
        record, findings, *_ = translate_query(FREE, SMALL, server.model())
    assert record is None and [finding.code for finding in findings] == [code]


@pytest.mark.parametrize(
    ("reply", "accepted"),
    [
        (GOOD, True),
        (GOOD.replace("must visit", "must not visit"), False),
        (GOOD.replace("Fisherman's Wharf", "the old city zoo"), False),
        (f'{{"translation": "{GOOD}"}}', False),
    ],
)
def test_a_text_with_no_programs_keeps_its_places_and_what_it_wants_of_them(reply, accepted):
    with ModelServer([reply]) as server:
        record, *_ = translate_query(zh_query(FREE.text, []), SMALL, server.model())
    assert (record is not None) == accepted


@pytest.fixture
def sight(demo_zh, demo_en):
    return next(zip(demo_zh.city("北京").attractions, demo_en.city("Beijing").attractions, strict=True))


@pytest.fixture
def mixed(tmp_path, sight):
    return write_queries(
        tmp_path / "queries.jsonl",
        zh_query(f"{HEADER}希望游览{sight[0]}", [visiting(sight[0])], uid="rule"),
        zh_query(FREE.text.replace("渔人码头", sight[0]), [visiting(sight[0])], uid="free"),
    )


def test_without_a_model_the_rest_is_written_and_a_models_work_is_kept(cli, mixed, sight, tmp_path):
    command = "translate", "queries", "--sandbox", "demo", "--queries", mixed, "--output-dir", tmp_path / "o", "--json"
    with ModelServer([GOOD.replace("Fisherman's Wharf", sight[1])]) as server:
        assert cli(*command, *server.flags, "--dry-run").json["usage"]["calls"] == 1
        assert not (tmp_path / "o").exists()
        run = cli(*command)
        assert (run.code, run.json["untranslated_uids"]) == (1, ["free"])
        assert [file.name for file in (tmp_path / "o/data").iterdir()] == ["rule.json"]
        for flags in (server.flags, server.flags, ()):
            run = cli(*command, *flags)
            assert (run.code, run.json["by_model"], len(server.requests)) == (0, 1, 1)
    mixed.write_text(mixed.read_text().replace('3002"', '3002\\u5462"'))
    assert cli(*command).json["untranslated_uids"] == ["free"]  # its source has changed
    assert not (tmp_path / "o/data/free.json").exists()


def test_a_rerun_removes_its_own_older_records_and_nobody_elses_files(cli, mixed, tmp_path):
    out = tmp_path / "out"
    cli("translate", "queries", "--sandbox", "demo", "--queries", mixed, "--output-dir", out)
    (record, *_) = sorted((out / "data").iterdir())
    theirs = [out / "plans" / record.name, out / "data" / "notes.json", out / "data" / f"{record.name}.bak"]
    for file in theirs:
        file.parent.mkdir(exist_ok=True)
        file.write_text("{}")
    write_queries(mixed, read_queries(mixed)[1])
    cli("translate", "queries", "--sandbox", "demo", "--queries", mixed, "--output-dir", out)
    assert sorted(out.glob("*/*")) == sorted(theirs)


def test_queries_use_the_names_that_the_sandbox_command_gives(mixed, tmp_path):
    chinese = copy_demo(tmp_path / "zh", "zh")
    translate_sandbox(chinese, tmp_path / "both")
    for name in ("zh", "both"):
        translate_queries(mixed, tmp_path / f"from_{name}", tmp_path / name)
    assert tree_bytes(tmp_path / "from_zh/data") == tree_bytes(tmp_path / "from_both/data") != {}


def test_a_persons_name_wins_over_the_english_sandbox(mixed, sight, tmp_path):
    edits = hand_glossary(tmp_path / "g.csv", ("beijing", "attraction", sight[0], "Heron Court"))
    result = translate_queries(mixed, tmp_path / "out", "demo", glossary=edits)
    assert "Heron Court" in json.loads((tmp_path / "out/data/rule.json").read_bytes())["hard_logic_py"][0]
    assert "Heron Court" in open_sandbox(tmp_path / "out/sandbox", "en").city("Beijing").attractions
    assert result.findings[0].code == "english_sandbox_rewritten"


def test_english_input_and_other_peoples_records_are_refused(mixed, tmp_path):
    translate_queries(mixed, tmp_path / "out", "demo")
    with pytest.raises(InputError, match="is in English"):
        translate_queries(tmp_path / "out", tmp_path / "again", "demo")
    shutil.copytree(tmp_path / "out/data", tmp_path / "theirs/data")
    with pytest.raises(InputError, match=r"rule\.json was not written by"):
        translate_queries(mixed, tmp_path / "theirs", "demo")


def test_upstreams_script_writes_its_files(sight, tmp_path):
    folder = tmp_path / "in/nested"
    folder.mkdir(parents=True)
    for uid, name in (("good", sight[0]), ("bad", "没有这个地方")):
        write_queries(folder / f"{uid}.json", zh_query(f"{HEADER}希望游览{name}", [visiting(name)], uid=uid))
    script = Path(__file__).parents[2] / "scripts/build_translation_assets.py"
    command = [sys.executable, script, "--input-data-dir", "in", "--output-dir", "out", "--no-api", "--sandbox", "demo"]

    def written(name):
        return json.loads((tmp_path / "out" / f"{name}.json").read_bytes())

    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 1
    assert written("unresolved_hard_logic_literals")[0]["unresolved_literals"] == ["没有这个地方"]
    assert written("untranslated_query_uids") == ["bad"] and written("translated_data_partial/good")
    (folder / "bad.json").unlink()
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
    assert written("summary")["final_data_ready"] and not (tmp_path / "out/translated_data_partial").exists()
    assert written("dsl_translation_dictionary")["term_map"][sight[0]] == sight[1]
    assert not check_text(Query.from_record(written("translated_data/good")))


def test_the_glossary_lists_a_texts_own_terms(sight):
    assert open_glossary("demo").terms_in("北京", f"从上海去{sight[0]}吃火锅") == {
        sight[0]: sight[1],
        "上海": "Shanghai",
        "火锅": "Hot pot",
    }
