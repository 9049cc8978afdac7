import pytest

from audit.dataset import audit_dataset, write_report
from tests.support.browsing import HOSTILE, browser, expect, fits_a_phone, open_page  # noqa: F401
from tests.support.datasets import edited
from tripforge import pages
from tripforge.reading import read_json


@pytest.fixture
def show(open_page, tmp_path):  # noqa: F811
    def opened(*datasets, address="", sandbox="demo"):
        write_report(tmp_path / "report.html", datasets, sandbox=sandbox)
        return open_page(tmp_path / "report.html", address)

    return opened


def test_the_page_is_the_same_from_an_audit_as_from_the_files(zh, demo_zh, tmp_path):
    write_report(tmp_path / "one.html", [audit_dataset(zh, demo_zh, for_report=True)])
    write_report(tmp_path / "other.html", [zh], sandbox="demo")
    assert (tmp_path / "one.html").read_bytes() == (tmp_path / "other.html").read_bytes()


def test_the_page_never_shows_an_old_audit_as_passed(show, zh, demo_zh):
    audit_dataset(zh, demo_zh)
    (zh / "seed_plans" / "r0.json").unlink()
    page = show(zh, sandbox=None)
    expect(page.locator("header .pill")).to_have_text("Chinese: audit stale", use_inner_text=True)
    expect(page.locator("#record")).to_contain_text("cannot be read")


def test_a_record_is_found_and_shown_with_its_proofs(show, zh, en, monkeypatch):
    monkeypatch.setattr(pages, "_BATCH", 3)
    page = show(zh, en)
    expect(page.locator("#shown")).to_have_text("4 of 4")
    page.click(".charts [href='#level=easy']")
    expect(page.locator("#shown")).to_have_text("1 of 4")

    page.click("#clear")
    page.fill("#search", "split:test key:total_budget party")  # the last word is in the English text only
    chinese, english = (read_json(root / "data" / "r3.json") for root in (zh, en))
    expect(page.locator(".texts p")).to_have_text([chinese["nature_language"], english["nature_language"]])
    expect(page.locator(".track")).to_have_count(3)
    stops = [stop for day in read_json(en / "seed_plans" / "r3.json")["itinerary"] for stop in day["activities"]]
    expect(page.locator(".map circle")).to_have_count(len(stops))

    page.locator(".requirement summary", has_text="required_attraction_names").click()
    expect(page.locator(".requirement pre")).to_have_text(english["hard_logic_py"][5])
    names = english["generation_profile"]["constraint_metadata"][5]["names"]
    assert any(f"drops attraction {name} (" in page.locator(".changes").inner_text() for name in names)
    assert fits_a_phone(page)


def test_a_counter_plan_shows_its_total_against_the_limit(show, zh):
    page = show(zh, address="#record=r3")
    profile = read_json(zh / "data" / "r3.json")["generation_profile"]
    index = profile["constraint_keys"].index("total_budget")
    stops = [
        stop for day in read_json(zh / "counter_plans" / "r3.json.gz")[index]["itinerary"] for stop in day["activities"]
    ]
    total = sum(part["cost"] for stop in stops for part in (stop, *stop["transports"]))
    page.locator(".requirement summary", has_text="total_budget").click()
    expect(page.locator(".why")).to_contain_text(f"total_cost = {int(total)}")
    expect(page.locator(".why")).to_contain_text(f"total_cost<={profile['constraint_metadata'][index]['limit']}")


def test_a_reload_keeps_the_filter_the_record_and_the_language(show, zh, en):
    city = read_json(en / "data" / "r3.json")["target_city"]
    page = show(zh)
    page.click("#language")
    page.fill("#search", city)  # in English, though the dataset is Chinese
    page.select_option("[name=split]", "test")
    page.click("#list [title=r3]")
    expect(page.locator(".own-address")).to_have_text("r3")
    before = page.inner_text("#browser")
    page.reload()
    expect(page.locator("#browser")).to_have_text(before, use_inner_text=True)
    expect(page.locator("h1")).to_have_text("数据集报告", use_inner_text=True)
    expect(page.locator("#search")).to_have_value(city)


def test_a_finding_that_belongs_to_no_record_has_a_row(show, zh, demo_zh):
    (zh / "data" / "r1.json").write_text("{")
    page = show(audit_dataset(zh, demo_zh, for_report=True), address="#code=broken_file")
    expect(page.locator("#list a")).to_have_text(["r1broken_file"])
    expect(page.locator(".finding")).to_contain_text("unreadable")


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
    for part in ("header", "#rejections", ".texts >> nth=0", ".requirement pre", ".timeline >> nth=0"):
        expect(page.locator(part)).to_contain_text("<b id=injected>")
    assert page.title() == "Dataset report"
