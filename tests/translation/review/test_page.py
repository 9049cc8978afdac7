import shutil
from contextlib import ExitStack

import pytest

from tests.support import older_queries as older
from tests.support.older_queries import ADDED, CLEAN, CUT, LABEL, QUOTE, read_lines
from tests.support.serving import running
from translation.glossary import open_glossary
from translation.review.server import review_server

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium).new_page()


@pytest.fixture
def open_page(tab, open_desk):
    with ExitStack() as servers:

        def go(**inputs):
            tab.goto(servers.enter_context(running(review_server(open_desk(**inputs)))))
            return press(tab)

        yield go
    assert not tab.page_errors()


def press(page, *keys):
    for key in keys:
        page.wait_for_selector("body[aria-busy=false]")
        page.keyboard.press(key)
    page.wait_for_selector("body[aria-busy=false]")
    return page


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
    page.fill("#draft-text", older.english()[0]["nature_language"])
    expect(page.locator("#draft-findings")).to_contain_text("finds nothing")
    press(page, "Control+Enter", "]", "A", "Enter")
    decided = [(line["uid"], line["action"]) for line in read_lines(log)]
    assert decided == [(LABEL, "accept"), (QUOTE, "keep"), (QUOTE, "undo"), (ADDED, "edit"), (QUOTE, "accept")]
    page.reload()
    expect(page.locator("#rows .row")).to_have_count(1)


def test_hostile_text_stays_text_and_spans_count_whole_characters(open_page, folder):
    hostile = "😀</script><img src=x onerror=\"document.title='run'\">"
    older.write_folder(folder, [older.record("0", f"{hostile} Visit 远帆.", older.wants("attraction", "<b>x</b>"))])
    page = press(open_page(), "e", "Escape")
    expect(page.locator("#text")).to_contain_text(hostile)
    expect(page.locator("#text mark")).to_have_text("远帆")
    assert page.locator("img, #programs b").count() == 0 and page.title() == "tripforge review"


def test_a_glossary_edit_shows_and_updates_the_queries_that_it_touches(open_page, log):
    page = press(open_page(sandbox="demo"), "g")
    page.fill("#term-search", "远帆古塔")
    box = press(page).locator("#terms tr", has_text="beijing").locator("input")
    box.fill("Gathered Light 园")
    expect(press(page, "Enter").locator("#toast")).to_contain_text("Chinese")
    box.fill("Yuanfan")
    page.keyboard.type(" Pagoda")
    expect(page.locator("#touched ins")).to_have_text(["Yuanfan"] * 3)
    press(page, "Enter")
    assert [line["uid"] for line in read_lines(log)] == [CLEAN, CUT, ADDED]
    [entry] = open_glossary("demo", log.with_name("glossary.csv")).candidates("beijing", "远帆古塔")
    assert (entry.en, entry.origin) == ("Yuanfan Pagoda", "person")
    expect(press(page, "u").locator("#toast")).to_have_text("Undone in the glossary and 3 records")
    assert open_glossary("demo", log.with_name("glossary.csv")).meanings("北京", "远帆古塔") == {
        "attraction": "Far Sail Pagoda"
    }
