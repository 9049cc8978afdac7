import json
from collections import defaultdict
from itertools import chain

import pytest

from audit.queries import audit_queries
from catalogs.plugins import load_catalog
from tests.support.eleventh_city import write_sandbox_with_xian
from tests.support.model_server import ModelServer, Raw
from tests.support.queries import program, query
from tripforge.outputs import output_folder
from tripforge.reading import iter_jsonl
from tripforge.writing import write_jsonl

FOOD = program("restaurant_budget", limit=1500)
GOOD = query("Meal budget 1500.", FOOD, uid="good").record
BAD = query("Meal budget 900.", FOOD, uid="bad").record


@pytest.fixture
def audit(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(records, *flags):
        write_jsonl(tmp_path / "queries.jsonl", records)
        return cli("audit", "queries", "--queries", "queries.jsonl", "--json", *flags)

    return run


def lines(path):
    return [line for _, line in iter_jsonl(path)]


def test_warnings_exit_0_and_an_error_exits_1(audit, tmp_path):
    assert audit([GOOD]).code == 0
    outcome = audit([GOOD, BAD], "--findings", "found.jsonl")
    assert (outcome.code, outcome.json["checked"], outcome.json["records_with_errors"]) == (1, 2, 1)
    (error,) = (line for line in lines(tmp_path / "found.jsonl") if line["severity"] == "error")
    assert (error["uid"], error["code"], error["suggestion"]) == ("bad", "number_mismatch", "1500")
    assert (tmp_path / "artifacts/audit-queries/report.html").exists()


def test_a_record_that_cannot_be_read_is_a_finding_and_the_rest_are_audited(tmp_path):
    rows = [json.dumps(GOOD), '{"uid": "cut', json.dumps(GOOD), json.dumps({"uid": "bare"}), json.dumps(BAD)]
    (tmp_path / "queries.jsonl").write_text("\n".join(rows), encoding="utf-8")
    errors = [found for found in audit_queries(tmp_path / "queries.jsonl").findings if found.severity == "error"]
    assert [found.code for found in errors] == ["number_mismatch", *["unreadable_record"] * 3]
    assert "line 2" in errors[1].message


def test_the_source_may_cover_only_some_queries(audit, tmp_path):
    write_jsonl(tmp_path / "zh.jsonl", [query("餐费预算900元。", FOOD, uid="bad").record])
    assert audit([GOOD, BAD], "--source", "zh.jsonl").json["with_source"] == 1
    assert "source_unused" in audit([GOOD], "--source", "zh.jsonl").json["finding_counts"]


def test_a_sandbox_in_the_other_language_is_used_only_when_named(audit, monkeypatch, demo_zh, demo_en):
    monkeypatch.setenv("TRIPFORGE_SANDBOX", str(demo_zh.root))
    assert audit([GOOD]).json["with_sandbox"] == 0
    assert audit([GOOD], "--sandbox", demo_zh.root).json["with_sandbox"] == 1
    refused = audit([query("餐费预算1500元。", FOOD).record], "--sandbox", demo_en.root)
    assert refused.code == 2
    assert "Chinese" in refused.err


def test_findings_never_overwrite_the_queries(audit, tmp_path):
    assert audit([GOOD], "--findings", "queries.jsonl").code == 2
    assert lines(tmp_path / "queries.jsonl") == [GOOD]


def test_workers_do_not_change_the_findings(tmp_path):
    write_jsonl(
        tmp_path / "many.jsonl", [(BAD if number % 7 else GOOD) | {"uid": f"q{number}"} for number in range(300)]
    )
    assert audit_queries(tmp_path / "many.jsonl", workers=2) == audit_queries(tmp_path / "many.jsonl", workers=1)


def test_a_model_outage_is_no_pass(audit):
    with ModelServer([Raw(402)]) as server:
        outcome = audit([GOOD], *server.flags)
    assert (outcome.code, outcome.json["status"]) == (1, "incomplete")
    assert outcome.json["finding_counts"]["model_unchecked"] == 1


def test_reach_on_the_real_english_queries(shared_data):
    folder = shared_data / "queries"
    found = defaultdict(list)
    for finding in audit_queries(folder / "phase1_en.jsonl", workers=1).findings:
        found[finding.uid].append(finding)
    kinds = {label["uid"]: label["kinds"] for label in lines(folder / "phase1_en_faults.jsonl")}
    material = {uid for uid in kinds if any(not kind.startswith(("source_", "style_")) for kind in kinds[uid])}
    inherited = {uid for uid in kinds if any(kind.startswith("source_") for kind in kinds[uid])}
    rejected = {uid for uid in kinds if any(finding.severity == "error" for finding in found[uid])}
    assert len(rejected & material) >= 53
    assert rejected <= material
    assert all(any(finding.origin == "source" for finding in found[uid]) for uid in inherited)


@pytest.mark.parametrize("name", ["phase1_zh", "easy_human_zh", "human1000_zh"])
def test_real_chinese_queries_have_no_errors(shared_data, name):
    audit = audit_queries(shared_data / "queries" / f"{name}.jsonl", sandbox=shared_data / "sandbox", workers=1)
    assert [finding for finding in audit.findings if finding.severity == "error"] == []


def test_the_report_never_replaces_the_findings(cli, tmp_path):
    write_jsonl(tmp_path / "queries.jsonl", [query("").record])
    flags = "--output-dir", tmp_path / "out", "--findings", tmp_path / "out/report.html"
    outcome = cli("audit", "queries", "--queries", tmp_path / "queries.jsonl", *flags)
    assert (outcome.code, "--findings" in outcome.err) == (2, True)


def test_a_second_audit_does_not_write_into_a_busy_folder(audit, tmp_path):
    with output_folder(tmp_path / "out", "audit", beside_others=True):
        done = audit([GOOD], "--output-dir", "out")
    assert done.code == 2 and "Another run" in done.err
    assert not list((tmp_path / "out").glob("[!.]*"))


def test_no_fault_of_a_chinese_original_is_blamed_on_a_translation(tmp_path):
    chinese = BAD | {"start_city": "上海", "target_city": "北京", "nature_language": "用餐预算为900元。"}
    write_jsonl(tmp_path / "queries.jsonl", [BAD, chinese | {"uid": "zh"}])
    errors = [found for found in audit_queries(tmp_path / "queries.jsonl").findings if found.severity == "error"]
    assert {(found.uid, found.origin) for found in errors} == {("bad", "translation"), ("zh", "source")}


def test_a_file_or_folder_that_is_not_the_audits_is_refused_before_any_work(cli, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/findings.jsonl").write_text("my own notes")
    with output_folder(tmp_path / "built", "build") as built:
        built.write_text("report.html", "the build's")
    for flags in (("--output-dir", "mine"), ("--output-dir", "built"), ("--findings", "mine/findings.jsonl")):
        places = {"--output-dir": tmp_path / "out"} | {flags[0]: tmp_path / flags[1]}
        outcome = cli("audit", "queries", "--queries", tmp_path / "absent.jsonl", *chain(*places.items()))
        assert (outcome.code, flags[1] in outcome.err) == (2, True)
    assert (tmp_path / "mine/findings.jsonl").read_text() == "my own notes"
    assert (tmp_path / "built/report.html").read_text() == "the build's"


def test_a_rerun_replaces_its_own_files_and_those_of_an_older_version_but_not_an_edit(audit, tmp_path):
    assert audit([BAD], "--output-dir", "out").code == 1
    for ledger in (tmp_path / "out").glob(".tripforge*"):
        ledger.unlink()
    assert audit([GOOD], "--output-dir", "out").code == 0
    assert audit([BAD], "--output-dir", "out").code == 1
    with (tmp_path / "out/findings.jsonl").open("a") as stream:
        stream.write('{"mine": 1}\n')
    assert audit([GOOD], "--output-dir", "out").code == 2


def test_a_model_that_only_the_environment_names_is_not_called(audit, monkeypatch):
    with ModelServer(["{}"]) as server:
        for name, value in (("OPENAI_MODEL", "some"), ("OPENAI_BASE_URL", server.url), ("OPENAI_API_KEY", "key")):
            monkeypatch.setenv(name, value)
        assert audit([GOOD]).code == 0
    assert not server.requests


def test_a_city_that_the_sandbox_adds_is_known_only_with_it(audit, tmp_path):
    sandbox = write_sandbox_with_xian(tmp_path / "world", english=True)
    lookup = 'result=False\nfor a in allactivities(plan):\n  if intercity_transport_origin(a)=="Xi\'an" and '
    lookup += "activity_type(a)=='train': result=True"
    record = query("", lookup, target_city="Xi'an").record

    def program_codes(*flags):
        audit([record], "--findings", "found.jsonl", *flags)
        return {line["code"] for line in lines(tmp_path / "found.jsonl") if line["field"] != "nature_language"}

    assert program_codes("--sandbox", sandbox) == {"missing_basic_checks"}
    assert program_codes() == {"missing_basic_checks", "bad_city"}


PLUGIN = """
from catalogs.constraints import Kind
from catalogs.constraints.params import Number

def register(registry):
    registry.add(Kind(
        key="lunch_cap", family="lunches", category="food", params={{"count": Number()}}, draw=lambda context: None,
        program="n=0\\nfor a in allactivities(plan):\\n  if activity_type(a)=='lunch': n+=1\\nresult=(n<=$count)",
        meaning="", zh=("全程最多安排{{count}}次午餐。",), en=("Have {bound} {{count}} lunches in all.",),
    ))
"""


@pytest.mark.parametrize(("bound", "wrong"), [("at most", 0), ("at least", 1)])
def test_a_plugins_wording_is_not_taken_on_trust(audit, tmp_path, bound, wrong):
    (tmp_path / "plugin.py").write_text(PLUGIN.format(bound=bound), encoding="utf-8")
    constraint = load_catalog(tmp_path / "plugin.py").kinds["lunch_cap"].of(count=2)
    outcome = audit([query(constraint.text("en"), constraint.program).record], "--plugin", "plugin.py")
    assert (outcome.code, outcome.json["texts"]["wrong"]) == (wrong, wrong)
