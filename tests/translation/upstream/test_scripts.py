import csv
import json
import runpy
import sys
from pathlib import Path

import pytest

from tests.support import older_queries as older
from tests.support.model_server import ModelServer, Raw
from tests.support.older_queries import ADDED, CLEAN, CUT, LABEL, QUOTE, changed

SCRIPTS = Path(__file__).parents[3] / "scripts"
GOOD = older.english()[0]["nature_language"]
FOLDERS = ["--source-dir", "zh", "--translated-dir", "en", "--uid-file", "uids.txt", "--output-dir", "audit"]


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    older.write_folder(Path("zh"), older.chinese())
    older.write_folder(Path("en"), older.english())
    Path("uids.txt").write_text("".join(f"{item['uid']}\n" for item in older.english()), encoding="utf-8")

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        with pytest.raises(SystemExit) as stop:
            runpy.run_path(str(SCRIPTS / f"{name}.py"), run_name="__main__")
        return stop.value.code

    return run


def load(name):
    return json.loads(Path(name).read_bytes())


def configure(server, **audit):
    paths = {"source_dir": "zh", "translated_dir": "en", "uid_file": "uids.txt", "output_dir": "audit"}
    api = {"base_url": server.url, "model": "scripted", "api_key_required": False, "retries": 1}
    content = {"api": api, "audit": {"paths": paths | {"repaired_dir": "repaired"}, **audit}}
    Path("translation_api_config.json").write_text(json.dumps(content), encoding="utf-8")


def test_the_rules_audit_needs_no_config(script):
    assert script("audit_phase1_translations", *FOLDERS) == 2
    assert script("audit_phase1_translations", *FOLDERS, "--rules-only", "--fail-on-invalid") == 1
    assert Path("audit/invalid_translation_uids.txt").read_text(encoding="utf-8").split() == [LABEL, QUOTE, CUT, ADDED]
    report = load("audit/translation_audit.json")
    assert (report["summary"]["passed"], report["records"][0]["index_1based"]) == (2, 2)
    assert CUT in Path("audit/translation_audit.md").read_text(encoding="utf-8")


def test_a_missing_or_broken_file_is_an_issue_of_its_record(script):
    Path(f"en/{LABEL}.json").unlink()
    Path(f"en/{QUOTE}.json").write_text("{", encoding="utf-8")
    Path(f"en/{CUT}.json").write_bytes(Path(f"en/{CLEAN}.json").read_bytes())
    assert script("audit_phase1_translations", *FOLDERS, "--rules-only") == 0
    codes = [entry["issues"][0]["code"] for entry in load("audit/translation_audit.json")["records"][:3]]
    assert codes == ["missing_record_file", "invalid_json", "translated_uid_mismatch"]


def test_repair_works_by_rule_alone_and_never_in_place(script):
    assert script("repair_phase1_translations", *FOLDERS, "--repaired-dir", "en") == 2
    assert script("repair_phase1_translations", *FOLDERS, "--repaired-dir", "repaired") == 1
    assert changed(Path("en"), Path("repaired")).keys() == {LABEL, QUOTE, CUT}
    assert Path("audit/repair_failed_uids.txt").read_text(encoding="utf-8").split() == [ADDED]


def test_an_outage_leaves_records_for_review_and_stops_the_reaudit(script):
    with ModelServer([Raw(402)]) as server:
        configure(server)
        assert script("audit_phase1_translations") == 0
        assert load("audit/translation_audit.json")["summary"]["issue_counts"]["llm_audit_error"] == 6
        server.script = older.auditor("5000", GOOD)
        script("audit_phase1_translations")
        server.script = [Raw(402)]
        assert script("reaudit_phase1_translations") == 2


@pytest.fixture
def reaudited(script):
    with ModelServer(older.auditor("total budget is 5000", GOOD)) as server:
        configure(server, repair={"require_llm_invalid": True})
        for name in ("repair_phase1_translations", "reaudit_phase1_translations", "export_phase1_translation_review"):
            assert script(name) == 0


def adjudicate(script, change=(), **content):
    entry = {"index_1based": 6, "uid": ADDED, "issue_kind": "added", "reason": "No.", "recommended_translation": GOOD}
    report = {
        "source_report": "audit/reaudit/phase1_thinking_reaudit.json",
        "summary": {"selected": 1, "confirmed_change": 1, "keep_original": 0},
        "confirmed_changes": [entry | dict(change)],
        "keep_original_indices": [],
    }
    Path("decided.json").write_text(json.dumps(report | content), encoding="utf-8")
    flags = ["--source-dir", "en", "--chinese-dir", "zh", "--uid-file", "uids.txt", "--report", "decided.json"]
    return script("apply_phase1_human_adjudication", *flags, "--output-dir", "final")


def test_the_scripts_run_from_audit_to_adjudication(script, reaudited):
    assert changed(Path("en"), Path("repaired")).keys() == {ADDED}
    assert Path("audit/reaudit/minimal_change_recommended_uids.txt").read_text(encoding="utf-8").split() == [ADDED]
    with Path("audit/manual_review/phase1_llm_invalid_review.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert list(csv.DictReader(stream))[-1]["final_english_query"] == GOOD
    for fault in (
        {"change": {"index_1based": 5}},
        {"change": {"recommended_translation": " "}},
        {"change": {"recommended_translation": GOOD + " The total budget is 1."}},
        {"change": {"index_1based": 1, "uid": CLEAN}},
        {"keep_original_indices": [6]},
        {"summary": {"selected": 2}},
    ):
        assert adjudicate(script, **fault) == 2 and not Path("final").exists()
    assert adjudicate(script) == 0
    assert changed(Path("en"), Path("final")).keys() == {ADDED}
    assert load("final_apply_manifest.json")["changes"][0]["final_translation"] == GOOD
    assert Path("final/TRANSLATION_CHANGES.md").is_file() and adjudicate(script) == 2


def test_programs_that_do_not_parse_are_mended_in_place(script):
    original = older.write_folder(Path("original"), older.english())
    older.write_folder(Path("en"), [older.record(CLEAN, "we want to visit Far Sail Pagoda.", "result=(")])
    flags = ["--source-dir", "zh", "--target-dir", "en", "--report", "report.json"]
    assert script("repair_translated_dsl", *flags, "--dry-run") == 1
    assert QUOTE not in changed(original, Path("en"))
    assert script("repair_translated_dsl", *flags) == 1
    assert changed(original, Path("en")).keys() == {CLEAN, QUOTE}
    assert [entry["status"] for entry in load("report.json")["records"]] == ["failed", "repaired"]


def test_a_file_that_is_mended_in_place_is_kept_as_it_was(script):
    before = Path(f"en/{QUOTE}.json").read_bytes()
    for _ in range(2):  # the second run replaces the report
        assert script("repair_translated_dsl", "--source-dir", "zh", "--target-dir", "en", "--report", "r.json") == 0
    assert Path(f"en/{QUOTE}.json").read_bytes() != before
    assert [file.read_bytes() for file in Path("r_originals").iterdir()] == [before]
