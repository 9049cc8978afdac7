import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.deepplanning import report, write_tables
from tests.support.model_server import ModelServer, Raw
from tripforge.deepplanning.database import Database
from tripforge.deepplanning.reports import convert_report
from tripforge.deepplanning.reports.fallback import convert_with_model
from tripforge.deepplanning.reports.parser import MAX_LINE_CHARS, MAX_REPORT_CHARS

CLEAN = convert_report(report()).plan
DAYS = report().partition("**Budget")[0]


def codes(conversion):
    return {problem.code for problem in conversion.problems}


def assert_nothing_invented(text, conversion):
    """Every value of the plan has a line, and stands on it."""

    def leaves(value, pointer=""):
        if not isinstance(value, dict | list):
            yield pointer, value
            return
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, f"{pointer}/{key}")

    def squeezed(words):
        return re.sub(r"[\s*`,]", "", words).replace("：", ":").lower()

    lines = re.split(r"\r\n|\r|\n", text)
    for pointer, value in leaves(conversion.plan or {}):
        line = squeezed(lines[conversion.lines[pointer] - 1])
        if not pointer.endswith(("/currency", "/mode", "/type")):
            parts = [clock.removeprefix("0") for clock in value.split("-")] if "time_slot" in pointer else [value]
            free = value == 0 and re.search("免|free", line)
            assert free or all(squeezed(str(part).removeprefix("-")) in line for part in parts), pointer


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("Day 1:", "\ufeff### **Day 1 (May 9, Friday):**"),
        (" | travel_city | ", "｜travel_city｜"),
        (" | meal | ", " | **Meal** | "),
        (", ¥", "，￥"),
        ("¥50/person", "50RMB per person"),
        ("¥20/person", "CNY 20.00"),
        ("¥40/person", "40"),
        (", ¥20/person", " (¥20/person)"),
        (", ¥20/person", " ¥20/person"),
        ("08:00-08:10", "- 8：00 – 8：10"),
        ("Station - Moon", "Station → Moon"),
        ("train G11,", "High-speed train G11"),
        ("train G12,", "train, G12,"),
        ("rest, Pine", "rest at Pine"),
        ("Accommodation: -", "**Accommodation**: None (going home)"),
        ("Budget: ¥570", "Budget: 270 + 180 + 80 + 40 = **¥570** (¥285 each)"),
        ("Budget: ¥570", "Budget:\n¥270+¥300 = ¥570"),
        ("Total Estimated Budget: ¥570", "| Grand total | 570 yuan |"),
        ("Total Estimated Budget: ¥570", "总计：570元"),
        ("Meals: ¥80", "Meals:\n  Day1: 40×2 = ¥80\n  Day2: ¥0\n  Subtotal: ¥80"),
        ("**Budget Summary**:\n", ""),
        ("Day 1:\nCurrent", "📅 [Day 1] Current"),
        ("Town, ¥180/room/night", "Town - ¥180 a night"),
        ("Town, ¥180/room/night", "Town: 180RMB/room·night"),
        ("¥20/person", "entrance fee CN¥20 each"),
        ("train G11, Westford Station - Eastbank", "G11 train: from Westford Station to Eastbank"),
        ("Eastbank Station - Moon", "Taxi from Eastbank Station => Moon"),
        ("3km, 10min, ¥15", "3km; 10min; 15¥"),
        ("dinner, Salt", "dinner at Salt"),
        ("15:30-17:30 | attraction", "[15:30:00‑17:30:00] | [attraction]"),
        ("Accommodation: -", "Accommodation: Not required"),
        ("Budget: ¥570", "Budget: ¥285/person, ¥570 in total"),
        ("Transportation: ¥270", "Total transportation: trains ¥210, taxis ¥60, total ¥270"),
        ("Meals: ¥80", "Meals: ¥40 per person x 2 = ¥80"),
    ],
)
def test_other_spellings_give_the_same_plan(old, new):
    assert old in report()
    conversion = convert_report(text := report().replace(old, new))
    assert (conversion.plan, conversion.problems) == (CLEAN, [])
    assert_nothing_invented(text, conversion)


@pytest.mark.parametrize(
    ("written", "cost"),
    [
        ("¥20/person × 2 = ¥40", 20),
        ("¥20/人，共¥40", 20),
        ("¥20, ¥40 in all", 20),
        ("¥20/person - 2 hours", 20),
        ("¥20-30", None),
        ("¥20 - ¥30", None),
        ("4 × ￥18/人 = ￥72", 18),
        ("4人×18元=72元", 18),
        ("4 x ¥18 = ¥72", 18),
        ("￥120（￥60/人×2）", 60),
        ("¥120 (2 × ¥60)", 60),
        ("120元（人均60元）", 60),
        ("¥120 = ¥60/person × 2", 60),
        ("¥120 (¥60/child)", 120),
        ("¥120 (guide ¥60/person)", 120),
        ("￥50至80/人", None),
        ("50到80元", None),
        ("¥50 to ¥80/person", None),
        ("¥50/person to ¥80/person", None),
    ],
)
def test_a_price_is_that_of_one_person_and_a_range_is_no_price(written, cost):
    conversion = convert_report(report().replace("¥20/person", written))
    details = conversion.plan["daily_plans"][0]["activities"][3]["details"]
    assert (details["name"], details.get("cost")) == ("Moon Pagoda", cost)
    assert codes(conversion) == {"remark" if cost else "missing_value"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("10min, ¥15", "10min, ¥15 (¥7.5/person × 2)"),
        ("10min, ¥15", "10min, ¥30 (¥15/car × 2)"),
        ("¥180/room/night", "¥180 (¥90/person)"),
        ("¥180/room/night", "¥360 (¥180/room/night × 2)"),
    ],
)
def test_a_ride_is_priced_by_the_vehicle_and_a_hotel_by_the_room(old, new):
    assert old in report() and convert_report(report().replace(old, new)).plan == CLEAN


def test_the_work_on_a_report_is_limited():
    at_limit = "15:30-17:30 | buffer | ".ljust(MAX_LINE_CHARS, "(")
    assert convert_report(f"Day 1:\n{at_limit}").complete
    assert "unread_line" in codes(convert_report(f"Day 1:\n{at_limit}\n{at_limit}("))
    assert codes(convert_report(report().ljust(MAX_REPORT_CHARS + 1))) == {"no_plan"}


def test_full_width_digits_are_read_as_numbers():
    text = report().replace("15:30-17:30", "１５：３０-１７：３０").replace("¥20/", "¥２０/")
    assert convert_report(text).plan == CLEAN


def test_a_name_keeps_its_odd_spacing():
    plan = convert_report(report().replace("Moon Pagoda", "Moon \xa0Pa`goda")).plan
    assert plan["daily_plans"][0]["activities"][3]["details"]["name"] == "Moon \xa0Pa`goda"


def test_names_keep_their_commas_dashes_and_bars():
    ride, meal, back = (line["details"] for line in CLEAN["daily_plans"][0]["activities"][4:7])
    assert meal == {"meal_type": "dinner", "name": "Salt, Smoke | Fire", "cost": 40}
    assert (ride["to"], back["from"], back["to"]) == ("Salt, Smoke | Fire", "Salt, Smoke | Fire", "Pine Inn - Old Town")


def test_an_unclear_ride_is_reported_unless_the_tables_settle_it(tmp_path):
    text = "Day 1:\n08:00-08:10 | travel_city | Pine Inn - Old Town - Reed Park, ¥1,338"
    assert "ambiguous_ends" in codes(convert_report(text))
    plan = convert_report(text, Database(write_tables(tmp_path)).names).plan
    assert plan["daily_plans"][0]["activities"][0]["details"] == {
        "from": "Pine Inn - Old Town",
        "to": "Reed Park",
        "cost": 1338,
    }


def test_field_fault_15_conversion_does_not_improve_a_report_with_two_drafts_and_no_budget():
    conversion = convert_report(DAYS + DAYS.replace("G11", "G13"))
    assert codes(conversion) == {"several_drafts", "missing_total"} and not conversion.complete
    assert list(conversion.plan) == ["daily_plans"] and len(conversion.plan["daily_plans"]) == 4


@pytest.mark.parametrize(
    ("old", "new", "code", "line"),
    [
        (", ¥20/person", "", "missing_value", 7),
        ("| Moon Pagoda, ¥20", "| Moon Pagoda (at dusk), ¥20", "glued_remark", 7),
        ("¥40/person", "¥40/person (private room, ¥5 more)", "remark", 9),
        ("train G11", "train G11+G21", "joined_connection", 4),
        ("15:30-17:30 | attraction |", "15:30-17:30 see", "unread_line", 7),
        ("15:30-17:30", "afternoon", "unread_line", 7),
        ("| attraction |", "| shopping |", "unread_line", 7),
        ("Budget: ¥570", "Budget: 270 + 300", "missing_total", None),
        ("Budget: ¥570", "Budget: ¥570\nTotal cost: ¥600", "restated_total", 26),
    ],
)
def test_what_strays_is_named_with_its_line(old, new, code, line):
    conversion = convert_report(text := report().replace(old, new))
    assert [(problem.code, problem.line) for problem in conversion.problems] == [(code, line)]
    assert_nothing_invented(text, conversion)


def test_a_whole_reply_is_read_from_its_plan_block():
    conversion = convert_report(f"<plan>\n{DAYS}</plan></think>Here:\n<plan>{report()}</plan> Enjoy 10:00-11:00!")
    assert (conversion.plan, conversion.lines["/daily_plans/0/day_number"]) == (CLEAN, DAYS.count("\n") + 3)


_PIECES = [*"|｜,，()（）-:：¥=+*\n\r 0¹", " - ", "Day 1", "24:00", "1,000", "免费", "Total", "", "9" * 50]


@settings(max_examples=300)
@given(
    st.sampled_from(["zh", "en"]),
    st.lists(st.tuples(st.integers(0, 1100), st.integers(0, 30), st.sampled_from(_PIECES)), max_size=12),
)
def test_a_damaged_report_never_crashes_or_invents(lang, edits):
    text = report(lang)
    for position, length, piece in edits:
        text = text[:position] + piece + text[position + length :]
    assert_nothing_invented(text, convert_report(text))


def test_the_real_reports_are_read_or_their_faults_named(shared_data):
    folder = shared_data / "deepplanning/sample/results/minimax-m2.5_zh"
    incomplete, totals_differ = {}, set()
    for path in (folder / "reports").iterdir():
        conversion = convert_report(text := path.read_text(encoding="utf-8"))
        assert_nothing_invented(text, conversion)
        if not conversion.complete:
            incomplete[path.stem] = codes(conversion) & {"no_plan", "several_drafts", "unread_line"}
            continue
        theirs = json.loads((folder / f"converted_plans/{path.stem}_converted.json").read_bytes())
        lengths = [[len(day["activities"]) for day in plan["daily_plans"]] for plan in (conversion.plan, theirs)]
        assert lengths[0] == lengths[1]
        if len({plan["budget_summary"]["total_estimated_budget"] for plan in (conversion.plan, theirs)}) > 1:
            totals_differ.add(path.stem)
            assert "restated_total" in codes(conversion)
    assert incomplete == {"id_21": {"several_drafts"}, "id_70": {"several_drafts"}, "id_59": {"no_plan"}}
    assert totals_differ == {"id_93"}


STRAY = report().replace(
    "15:30-17:30 | attraction | Moon Pagoda, ¥20/person", "15:30 until 17:30: Moon Pagoda for 20 yuan"
)


def with_model(text, *respellings):
    with ModelServer([{"lines": [{"line": line, "text": new} for line, new in respellings]}]) as server:
        return convert_with_model(text, frozenset(), server.model()), server.requests


def test_a_model_respells_only_what_the_rules_cannot_read():
    conversion, _ = with_model(STRAY, (7, "15:30-17:30 | attraction | Moon Pagoda, ¥20"))
    assert (conversion.plan, conversion.method) == (CLEAN, "model")
    assert conversion.lines["/daily_plans/0/activities/3/details/cost"] == 7
    assert with_model(report())[1] == with_model("Reached the call limit.")[1] == []


@pytest.mark.parametrize(
    "respellings",
    [
        [(7, "15:30-17:30 | attraction | Moon Pagoda, ¥30")],
        [(7, "15:30-17:30 | attraction | Reed Park, ¥20")],
        [(7, "15:30-17:00 | attraction | Moon Pagoda, ¥20")],
        [(7, "15:30-17:30 | attraction | Moon Pagoda, ¥20"), (9, "Lunch")],
        [(7, "A pleasant afternoon")],
    ],
)
def test_a_model_cannot_invent_change_or_drop(respellings):
    conversion, _ = with_model(STRAY, *respellings)
    assert conversion.plan == convert_report(STRAY).plan and {"model_refused", "unread_line"} <= codes(conversion)


def test_the_command_writes_plans_with_their_lines_and_removes_a_stale_plan(cli, tmp_path):
    (reports := tmp_path / "reports").mkdir()
    for name, text in {"id_0.txt": report("zh"), "id_1_report.txt": STRAY}.items():
        (reports / name).write_text(text, encoding="utf-8-sig")
    command = ("deepplanning", "convert", "--reports", reports, "--output-dir", out := tmp_path / "out", "--json")
    with ModelServer([Raw(402)]) as server:
        outcome = cli(*command, *server.flags)
    assert (outcome.code, outcome.json["converted"], outcome.json["incomplete"]) == (1, 2, ["1"])
    assert outcome.json["problem_counts"] == {"model_not_reached": 1, "unread_line": 1}
    assert json.loads((out / "sources/id_0.json").read_bytes())["lines"]["/budget_summary/meals"] == 23
    (reports / "id_1_report.txt").write_bytes(b"Day 1: \xff\x80")
    assert "UTF-8" in cli(*command).json["problems"]["1"][0]["message"]
    assert [path.name for path in out.glob("*.json")] == ["id_0_converted.json"]


@pytest.mark.parametrize(
    ("written", "total"),
    [
        *(
            (form, 12500)
            for form in ("￥1.25万", "1.25 万元", "约1.25万", "¥12.5k", "RMB 12.5K", "1.25w", "12.5 thousand yuan")
        ),
        *(
            (form, 12500)
            for form in ("1万2千5", "¥1万2500", "一万二千五百元", "人民币壹万贰仟伍佰元整", "**￥１．２５万**")
        ),
        *(
            (form, 12480)
            for form in ("￥12，480", "¥12 480", "12\u202f480 CNY", "¥12'480", "1,2480元", "￥１２，４８０")
        ),
        *(
            (form, 12480)
            for form in ("12，480元（2人）", "约 12 480", "¥12，480，人均6，240元", "¥270 + ¥12 210 = ¥12 480")
        ),
        *((form, 12480.5) for form in ("¥12.480,50", "¥12 480.50", "12480,50元", "¥12,480.50")),
        ("¥1.1万", 11000),
        ("¥570，2人", 570),
        *((form, None) for form in ("¥1.2万-1.3万", "¥1.2~1.3万", "12000至13000元", "¥12,000 to ¥13,000", "¥12k–13k")),
        *((form, None) for form in ("¥1万多", "三四千元", "¥12.480", "¥1.2M")),
    ],
)
@pytest.mark.parametrize("line", ["总估算预算：{}", "**Total Estimated Budget: {}**", "| Total cost | {} |"])
def test_a_total_is_read_as_people_write_it_or_not_at_all(line, written, total):
    conversion = convert_report(f"{DAYS}**Budget Summary**:\n{line.format(written)}")
    assert conversion.plan.get("budget_summary", {}).get("total_estimated_budget") == total
    assert codes(conversion) == (set() if total else {"missing_total"})


@pytest.mark.parametrize(
    ("written", "name", "cost"),
    [
        ("Moon Pagoda，￥1，280/人", "Moon Pagoda", 1280),
        ("Moon Pagoda, 1 280 yuan", "Moon Pagoda", 1280),
        ("Moon Pagoda, ¥1.2k/person", "Moon Pagoda", 1200),
        ("Moon Pagoda，二十元/人", "Moon Pagoda", 20),
        ("Pier 3，480元", "Pier 3", 480),
        ("8K Cinema, ¥20，120分钟", "8K Cinema", 20),
        ("十万元宝山，¥20", "十万元宝山", 20),
    ],
)
def test_a_price_is_respelled_and_a_name_is_not(written, name, cost):
    plan = convert_report(report().replace("Moon Pagoda, ¥20/person", written)).plan
    assert plan["daily_plans"][0]["activities"][3]["details"] == {"name": name, "cost": cost}


def test_a_report_that_is_only_thought_has_no_plan():
    assert codes(convert_report(f"<think>{report()}")) == codes(convert_report(f"{report()}</think>No.")) == {"no_plan"}


def test_another_report_an_edit_and_a_strangers_plan_are_never_replaced(cli, tmp_path):
    def convert(text, name="id_0.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return cli("deepplanning", "convert", "--reports", tmp_path / name, "--output-dir", tmp_path / "out")

    plan = tmp_path / "out/id_0_converted.json"
    assert convert(report()).code == 0
    assert "of another report" in convert(report("zh")).err
    plan.write_bytes(b"")
    assert convert(report()).code == 0 and json.loads(plan.read_bytes()) == CLEAN
    plan.write_bytes(b"{}")
    assert "has been edited" in convert(report()).err
    plan.with_name("id_1_converted.json").write_bytes(b"{}")
    assert "was not written by" in convert(report(), "id_1.txt").err


def test_of_two_bare_factors_neither_is_taken_for_the_price():
    conversion = convert_report(report().replace("¥20/person", "4 × 18 = ¥72"))
    assert "cost" not in conversion.plan["daily_plans"][0]["activities"][3]["details"]
    assert codes(conversion) == {"missing_value", "glued_remark"}
