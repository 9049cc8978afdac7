import json
import shutil

import pytest

from audit.findings import TEXT, Finding
from audit.findings_page import Evidence, ShownRecord
from audit.meanings import chinese_meanings, code_terms, codes_in
from audit.queries import audit_queries
from audit.reporting import AuditReport
from audit.sandbox.run import sandbox_report
from catalogs.constraints import KINDS
from tests.support.browsing import HOSTILE, browser, expect, fits_a_phone, open_page  # noqa: F401
from tests.support.releases import edit_cell, trip
from tripforge.writing import write_jsonl

# ruff: noqa: F811

BUDGET = KINDS["total_budget"].of(limit=3000).program


@pytest.fixture
def sandbox_copy(demo_zh, tmp_path):
    return shutil.copytree(demo_zh.root.parent, tmp_path / "sandbox")


def write_page(folder, findings, evidence=None):
    report = AuditReport("Query audit", len(findings), findings, evidence=evidence or Evidence())
    (folder / "report.html").write_bytes(b"".join(report.page_chunks()))
    return folder / "report.html"


def finding(uid, code="truncated", severity="error", message="It has 2 faults.", span=None):
    return Finding(uid, code, severity, "translation", TEXT, message, span)


def test_a_fault_is_marked_beside_its_program_and_source(open_page, tmp_path):
    common = {"uid": "q", "days": 2, "people_number": 2, "hard_logic_py": [BUDGET]}
    english = "😀 We are 2 people going from Shanghai to Suzhou for 2 days. The total budget is 300 yuan."
    chinese = "我们2人从上海去苏州玩2天，总预算3000元。"
    for name, start, target, text in (("en", "Shanghai", "Suzhou", english), ("zh", "上海", "苏州", chinese)):
        record = common | {"start_city": start, "target_city": target, "nature_language": text}
        write_jsonl(tmp_path / f"{name}.jsonl", [record])
    audit = audit_queries(tmp_path / "en.jsonl", tmp_path / "zh.jsonl", output_dir=tmp_path / "out")
    start, end = next(found.span for found in audit.findings if found.code == "number_mismatch")

    page = open_page(tmp_path / "out" / "report.html")
    for words in ("audit failed", "en.jsonl", "zh.jsonl"):
        expect(page.locator("header")).to_contain_text(words)
    expect(page.locator(".tiles .card:has-text('Text') b")).to_have_text(["0", "0", "1"])
    page.click(".kinds >> text=number_mismatch")
    assert "".join(page.locator(".texts p mark.error").all_text_contents()) == english[start:end]
    expect(page.locator(".texts p")).to_have_text([english, chinese])
    expect(page.locator(".finding pre").first).to_have_text(BUDGET)
    expect(page.locator(".finding").first).to_contain_text("A number or its unit differs")
    page.click("#language")
    expect(page.locator(".finding").first).to_contain_text("数字或单位不同")
    assert fits_a_phone(page)
    assert str(tmp_path) not in page.content()


def test_every_row_can_be_reached_and_an_id_finds_its_own_row_alone(open_page, tmp_path):
    page = open_page(write_page(tmp_path, [finding(str(number)) for number in range(1000)]))
    expect(page.locator("#shown")).to_have_text("1,000 of 1,000")
    page.press("#list", "End")
    page.press("#list", "ArrowUp")
    expect(page.locator("#record h2")).to_have_text("998")
    expect(page.locator("#list [aria-selected=true]")).to_be_visible()
    page.keyboard.type("/2")
    expect(page.locator("#list a > span")).to_have_text(["2"])


def test_filters_meet_in_one_finding(open_page, tmp_path):
    findings = [finding("a"), finding("b", severity="warning"), finding("b", "empty_text")]
    page = open_page(write_page(tmp_path, findings), "#code=truncated&severity=error")
    expect(page.locator("#list a > span")).to_have_text(["a"])
    expect(page.locator("[name=severity] option")).to_have_text(["Severity", "error (1)", "warning (1)"])


def test_text_stays_whole_under_marks_that_overlap(open_page, tmp_path):
    text, evidence = f"two  spaces\u200b {HOSTILE}", Evidence(files={"queries": HOSTILE})
    evidence.keep(HOSTILE, ShownRecord(fields={TEXT.name: text}))
    findings = [finding(HOSTILE, HOSTILE, message=HOSTILE, span=span) for span in ((0, 8), (4, 20), (9, 9), (30, 999))]
    page = open_page(write_page(tmp_path, findings, evidence))
    assert page.text_content(".texts p") == text
    expect(page.locator(".texts .odd-space")).to_have_count(3)
    page.click(".own-address")
    page.reload()
    expect(page.locator("#record h2")).to_have_text(HOSTILE)


def test_a_sandbox_fault_is_found_by_any_query_that_it_touches(open_page, sandbox_copy, demo_zh, tmp_path):
    place = demo_zh.city("上海").rows("attraction")[0]
    edit_cell(sandbox_copy / "database/attractions/shanghai/attractions.csv", 1, "price", "free")
    program = KINDS["required_attraction_names"].of(names=(place.name,)).program
    write_jsonl(tmp_path / "q.jsonl", [trip(f"q{number}") | {"hard_logic_py": [program]} for number in range(6)])
    sandbox_report(sandbox_copy, tmp_path / "q.jsonl", output_dir=tmp_path / "out")
    page = open_page(tmp_path / "out" / "report.html", "#q=q5&code=bad_number")
    expect(page.locator("#record h2")).to_contain_text(place.name)
    expect(page.locator(".touched").first.locator("a")).to_have_count(6)


def test_a_clean_audit_says_so(open_page, tmp_path):
    expect(open_page(write_page(tmp_path, [])).locator("body")).to_contain_text("No findings.")


def test_names_that_a_derived_sandbox_lacks_are_explained_first(sandbox_copy, tmp_path):
    program = KINDS["required_attraction_names"].of(names=("Official Name Tower",)).program
    record = trip("a") | {"start_city": "Suzhou", "target_city": "Shanghai", "hard_logic_py": [program]}
    write_jsonl(tmp_path / "q.jsonl", [record])
    assert audit_queries(tmp_path / "q.jsonl", sandbox=sandbox_copy).report().text().startswith("Query audit")
    (sandbox_copy / "translation.json").write_text(json.dumps({"format_version": 1}))
    audit = audit_queries(tmp_path / "q.jsonl", sandbox=sandbox_copy, solve=True)
    assert "not the official ones" in audit.report().text().splitlines()[0]
    assert "unsolvable" not in audit.summary()["finding_counts"]


def test_every_code_is_explained_in_both_languages():
    names = {code.name for package in ("audit", "translation") for code in codes_in(package)}
    assert names == chinese_meanings().keys()
    for home, word in (("audit.sandbox", "sandboxes"), ("audit.deepplanning", "task")):  # both have this code
        assert word in code_terms(["value_differs"], home)["value_differs"]["meaning"][0]
