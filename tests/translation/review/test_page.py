import json
from contextlib import ExitStack

import pytest

from tests.support import older_queries as older
from tests.support.browsing import browser, expect  # noqa: F401
from tests.support.older_queries import ADDED, CLEAN, CUT, LABEL, QUOTE, VACUOUS, read_lines
from tests.support.serving import running
from translation.glossary import open_glossary
from translation.repair.edits import edited
from translation.repair.inputs import Inputs
from translation.review.decisions import DecisionLog
from translation.review.desk import Desk
from translation.review.server import review_server


@pytest.fixture
def open_page(browser, open_desk):  # noqa: F811
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    with ExitStack() as servers:

        def go(desk=None, at="", **inputs):
            page.goto(servers.enter_context(running(review_server(desk or open_desk(**inputs)))) + at)
            return press(page)

        yield go
        assert not page.page_errors()
        page.close()


def press(page, *keys):
    for key in keys:
        page.wait_for_selector("body[aria-busy=false]")
        page.keyboard.press(key)
    page.wait_for_selector("body[aria-busy=false]")
    return page


def decided(log):
    return [(line["uid"], line["action"]) for line in read_lines(log)]


def test_records_are_decided_from_the_keyboard(open_page, log):
    page = open_page()
    expect(page.locator("#source")).to_contain_text("泳池")
    expect(page.locator("#programs mark")).to_have_text("Swimming pool")
    expect(page.locator("#proposal ins")).to_have_text("Pool")
    expect(press(page, "a").locator("#uid")).to_have_text(QUOTE)
    expect(press(page, "k", "u").locator("#uid")).to_have_text(QUOTE)
    expect(press(page, "j").locator("#uid")).to_have_text(CUT)
    press(page, "ArrowDown", "e").fill("#draft-text", older.OPENING + "we want to visit")
    expect(page.locator("#draft-findings")).to_contain_text("truncated")
    expect(press(page, "Escape").locator("#question")).to_contain_text("Discard")
    press(page, "Escape").fill("#draft-text", older.english()[0]["nature_language"])
    expect(page.locator("#draft-findings")).to_contain_text("finds nothing")
    press(page, "Control+Enter", "]", "A", "Enter")
    assert decided(log) == [(LABEL, "accept"), (QUOTE, "keep"), (QUOTE, "undo"), (ADDED, "edit"), (QUOTE, "accept")]


def test_a_double_click_is_one_decision_and_a_note_stays_with_its_record(open_page, log):
    page = open_page()
    page.dblclick("#accept", delay=80)
    press(page).fill("#note", "Ask the author.")
    page.click(f"#rows a:has-text('{CUT}')")
    expect(page.locator("#uid")).to_have_text(CUT)
    press(page, "a")
    assert decided(log) == [(LABEL, "accept"), (QUOTE, "note"), (CUT, "accept")]
    assert [line["note"] for line in read_lines(log)] == ["", "Ask the author.", ""]


def test_a_whole_kind_is_undone_after_a_reload(open_page, open_desk, folder):
    older.write_folder(folder, [older.english()[1] | {"uid": f"copy{number}"} for number in range(3)])
    page = press(open_page(at="#code=noncanonical_label"), "A", "Enter")
    page.reload()
    expect(page.locator("#undo")).to_contain_text("4 records")
    expect(press(page, "u").locator("#toast")).to_contain_text("Undone")
    assert not any(case.history for case in open_desk().cases.values())


def test_an_edit_of_a_record_that_moved_on_shows_both_sides(open_page, open_desk):
    page = press(open_page(at=f"#uid={LABEL}"), "e")
    text = page.input_value("#draft-text")
    page.fill("#draft-text", text.replace("we want", "we need"))
    other = open_desk()
    case = other.case(LABEL)
    other.record([other.decision(case, "edit", edited(case.query, programs=older.BASICS))])
    for _ in range(2):
        sides = press(page, "Control+Enter").locator("#conflict-list .card")
        expect(sides.first).to_contain_text("Swimming pool")
        expect(sides.last.locator("ins")).to_have_text("need")
        press(page, "Escape")
    press(page, "Control+Enter").click("#edit-again")
    press(page, "Control+Enter")
    query = open_desk().case(LABEL).query
    assert "we need" in query.text and list(query.programs) == older.BASICS


@pytest.mark.parametrize("width", [1280, 390])
def test_an_address_opens_its_record_in_chinese_with_the_proposal_in_view(width, open_page):
    page = open_page(at=f"#status=all&uid={VACUOUS}&lang=zh")
    page.set_viewport_size({"width": width, "height": 720})
    expect(page.locator("#uid")).to_have_text(VACUOUS)
    expect(page.locator("#proposal")).to_contain_text("这会改变查询的要求")
    for selector in ("#proposal ins", "#accept", "#undo"):
        expect(page.locator(selector).first).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_hostile_text_stays_text_and_spans_count_whole_characters(open_page, folder):
    hostile = "😀</script><img src=x onerror=\"document.title='run'\">"
    older.write_folder(folder, [older.record("0", f"{hostile} Visit 远帆.", older.wants("attraction", "<b>x</b>"))])
    page = press(open_page(), "e", "Escape")
    expect(page.locator("#text")).to_contain_text(hostile)
    expect(page.locator("#text mark.error")).to_have_text("远帆")
    assert page.locator("img, #programs b").count() == 0 and page.title() == "tripforge review"


def test_glossary_edits_are_one_action_that_the_queries_follow(open_page, open_desk, log):
    page = press(open_page(sandbox="demo"), "g")

    def box_of(chinese):
        page.fill("#term-search", chinese)
        return press(page).locator("#terms tr", has_text="beijing").locator("input").first

    box_of("远帆古塔").fill("Gathered Light 园")
    expect(press(page, "Enter").locator("#glossary .problem")).to_contain_text("Chinese")
    box_of("远帆古塔").fill("Egret's Rest Gorge")
    expect(press(page, "Enter").locator("#conflict-list")).to_contain_text("栖鹭峡谷")
    press(page, "Escape")
    box_of("远帆古塔").fill("Yuanfan Pagoda")
    box_of("栖鹭峡谷").fill("Qilu Gorge")
    expect(page.locator("#touched h3")).to_have_text("Touches 4 queries")
    press(page, "Enter")
    desk, glossary = open_desk(sandbox="demo"), log.with_name("glossary.csv")
    assert "Yuanfan Pagoda" in desk.case(CLEAN).query.text and not desk.case(CLEAN).open_findings
    assert "Qilu Gorge" in desk.case(QUOTE).query.programs[0]
    assert open_glossary("demo", glossary).candidates("beijing", "远帆古塔")[0].en == "Yuanfan Pagoda"
    press(page, "u")
    assert not any(case.is_changed for case in open_desk(sandbox="demo").cases.values())
    assert open_glossary("demo", glossary).meanings("北京", "远帆古塔") == {"attraction": "Far Sail Pagoda"}


def test_a_drafted_request_is_corrected_without_code_and_released(cli, open_page, tmp_path, log):
    text = "我们两个人从上海去北京玩三天，想去远帆古塔，总预算100元。住的地方要有点意思。"
    (tmp_path / "survey.jsonl").write_text(json.dumps({"uid": "r1", "text": text}))
    cli("annotate", "--queries", "survey.jsonl", "--sandbox", "demo", "--output-dir", "drafts", "--workers", 1)
    page = open_page(Desk(Inputs("drafts", sandbox="demo"), DecisionLog(log), "tester"))
    expect(page.locator("#text mark.wish").first).to_contain_text("远帆古塔")
    expect(page.locator("#feasibility")).to_contain_text("cannot be met")
    page.locator(".wish-row.in-conflict").get_by_text("Change").click()
    page.fill("#wish-fields [name=limit]", "9000")
    expect(page.locator("#wish-preview")).to_contain_text("It can be met")
    press(page, "Control+Enter", "w").select_option("#wish-fields [name=kind]", "room_type")
    page.fill("#wish-fields .sentence input", "2")
    expect(press(page, "Control+Enter").locator(".wish-row[data-index]")).to_have_count(3)
    page.locator(".wish-row[data-index]").last.get_by_text("Remove").click()
    expect(press(page, "c").locator("#trip-row")).to_contain_text("✓ tester")
    expect(page.locator("#proposal ins")).to_have_text("9000")  # the text still has the old budget
    expect(press(page, "a", "k").locator("#empty")).to_be_visible()
    applied = cli("review", "apply", "--queries", "drafts", "--sandbox", "demo", "--output-dir", "out", "--json")
    assert (applied.code, applied.json["confirmed"]) == (0, 1)
    record = json.loads((tmp_path / "out/data/r1.json").read_text())
    assert "9000" in record["hard_logic_py"][-1] and (tmp_path / "out/seed_plans/r1.json").is_file()
    assert {note["confirmed_by"] for note in record["annotation"]["programs"]} == {"tester"}
    assert cli("release", "queries", "out", "--sandbox", "demo", "--output-dir", "release", "--workers", 1).code == 0
