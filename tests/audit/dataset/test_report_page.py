import shutil

import pytest

from audit.dataset import audit_dataset, views, write_report
from tests.support.datasets import edited
from tripforge.reading import read_json

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
HOSTILE = "</script><img src=x onerror=\"document.title='hacked'\"><b id=injected>"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.endswith("/report.html") or faults.append(request.url))

    def opened(*datasets):
        write_report(tmp_path / "report.html", datasets)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield opened
    page.close()
    assert not faults


def test_the_page_is_the_same_from_an_audit_as_from_the_files(zh, demo_zh, tmp_path):
    write_report(tmp_path / "one.html", [audit_dataset(zh, demo_zh, for_report=True)])
    write_report(tmp_path / "other.html", [zh])
    assert (tmp_path / "one.html").read_bytes() == (tmp_path / "other.html").read_bytes()


def test_the_page_never_shows_an_old_audit_as_passed(zh, demo_zh, tmp_path):
    audit_dataset(zh, demo_zh)
    (zh / "seed_plans" / "r0.json").unlink()
    write_report(tmp_path / "report.html", [zh])
    assert "Chinese: audit stale" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_record_is_found_and_shown_with_its_proofs(show, zh, en, monkeypatch):
    monkeypatch.setattr(views, "_BATCH", 3)
    page = show(zh, en)
    expect(page.locator("#shown")).to_have_text("4 records")
    page.click("[data-search='level:easy']")
    expect(page.locator("#shown")).to_have_text("1 record")

    page.fill("#search", "split:test key:total_budget party")  # the last word is in the English text only
    chinese, english = (read_json(root / "data" / "r3.json") for root in (zh, en))
    expect(page.locator(".texts p")).to_have_text([chinese["nature_language"], english["nature_language"]])
    expect(page.locator(".track")).to_have_count(3)

    page.select_option("#record select", "English")
    page.locator(".requirement[lang=en] summary", has_text="required_attraction_names").click()
    expect(page.locator(".requirement pre")).to_have_text(english["hard_logic_py"][5])
    name = english["generation_profile"]["constraint_metadata"][5]["names"]
    assert any(f"drops attraction {each}" in page.locator(".changes").inner_text() for each in name)


def test_hostile_text_stays_text(show, zh, demo_zh):
    with edited(zh / "data" / "r0.json") as record:
        record["nature_language"] += HOSTILE
        record["generation_profile"]["constraint_keys"][4] = record["hard_logic_py"][4] = HOSTILE
    with edited(zh / "seed_plans" / "r0.json") as plan:
        plan["itinerary"][1]["activities"][1]["position"] = HOSTILE
    with edited(zh / "manifest.json") as manifest:
        manifest.update(generator=HOSTILE, rejections={HOSTILE: 1})
    page = show(audit_dataset(zh, demo_zh, for_report=True))
    page.locator(".requirement summary", has_text=HOSTILE).click()
    for part in ("header", ".charts", ".texts", ".requirement pre", ".timeline >> nth=0", "#findings"):
        expect(page.locator(part)).to_contain_text("<b id=injected>")
    assert page.locator("img, #injected").count() == 0
    assert page.title() == "Dataset report"
