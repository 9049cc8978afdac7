import json

import pytest

from tests.support import older_queries as older
from tests.support.model_server import ModelServer
from tests.support.older_queries import ADDED, CLEAN, CUT, LABEL, VACUOUS, changed, read_lines
from translation.repair.edits import edited
from tripforge.errors import InputError


def accept(desk, uid):
    case = desk.cases[uid]
    desk.record([desk.decision(case, "accept", desk.proposal(case).query)])


def keep(desk, uid):
    desk.record([desk.decision(desk.cases[uid], "keep")])


def test_decisions_are_appended_with_who_and_when_and_applied_to_a_copy(cli, open_desk, folder, log, tmp_path):
    desk = open_desk()
    for decide, uid in ((accept, LABEL), (accept, CUT), (keep, ADDED)):
        decide(desk, uid)
    desk.undo(desk.cases[CUT].decision.id)
    lines = read_lines(log)
    assert [line["action"] for line in lines] == ["accept", "accept", "keep", "undo"]
    assert all(line["who"] == "tester" and line["when"] for line in lines)
    outcome = cli("review", "apply", "--queries", folder, "--output-dir", "out", "--json")
    assert (outcome.code, outcome.json["kept"], outcome.json["open_errors"]) == (0, 1, 2)
    assert changed(folder, tmp_path / "out/data").keys() == {LABEL}
    assert cli("review", "apply", "--queries", "out", "--output-dir", "again").code == 0


def test_a_decision_is_retired_when_its_record_changes(cli, open_desk, folder, tmp_path):
    accept(open_desk(), CUT)
    older.write_folder(folder, [older.english()[3] | {"nature_language": "Rewritten elsewhere."}])
    outcome = cli("review", "apply", "--queries", folder, "--output-dir", "out", "--json")
    assert (outcome.code, outcome.json["retired"]) == (1, [CUT])
    assert not changed(folder, tmp_path / "out/data")


def test_an_edit_that_brings_in_an_error_is_held_back_until_it_is_kept(cli, open_desk, folder, tmp_path):
    desk = open_desk()
    case = desk.cases[CLEAN]
    desk.record([desk.decision(case, "edit", edited(case.query, case.query.text.replace("3 days", "4 days")))])
    outcome = cli("review", "apply", "--queries", folder, "--output-dir", "out")
    assert outcome.code == 1 and CLEAN in outcome.out and not changed(folder, tmp_path / "out/data")
    keep(desk, CLEAN)
    assert cli("review", "apply", "--queries", folder, "--output-dir", "out").code == 0
    assert changed(folder, tmp_path / "out/data").keys() == {CLEAN}


def test_a_person_may_mend_a_program_that_the_source_has_wrong_too(open_desk):
    desk = open_desk()
    assert desk.proposal(desk.cases[VACUOUS]).changes_meaning
    accept(desk, VACUOUS)
    assert "innercity_transport_type" in desk.cases[VACUOUS].query.programs[0] and not desk.cases[VACUOUS].open_findings


def test_deciding_one_kind_leaves_a_records_other_findings_open(open_desk, folder):
    older.write_folder(
        folder,
        [
            older.record(
                "both",
                "no walking in the city, and a hotel with a swimming pool.",
                older.NO_WALKING,
                older.hotel_feature("Swimming pool"),
            )
        ],
    )
    desk = open_desk()
    assert desk.decide_kind("source_vacuous_dsl", "keep") == [VACUOUS, "both"]
    assert [finding.code for finding in desk.cases["both"].open_findings] == ["noncanonical_label"]
    assert desk.decide_kind("noncanonical_label", "accept") == [LABEL, "both"]
    assert not desk.cases["both"].open_findings and desk.cases["both"].query.programs[0] == older.NO_WALKING


def test_a_line_cut_by_a_crash_is_dropped_and_two_desks_share_a_log(open_desk, log):
    first, second = open_desk(), open_desk()
    keep(first, ADDED)
    whole = log.read_bytes()
    log.write_bytes(whole + whole[:40])
    assert len(open_desk().cases[ADDED].history) == 1
    keep(second, VACUOUS)
    first.catch_up()
    assert [line["uid"] for line in read_lines(log)] == [ADDED, VACUOUS] and first.cases[VACUOUS].history


@pytest.mark.parametrize(("old", "new", "why"), [(":2,", ":3,", "Upgrade"), ('"keep"', '"kep"', "line 1")])
def test_a_newer_or_damaged_log_is_refused(old, new, why, open_desk, log):
    keep(open_desk(), ADDED)
    log.write_text(log.read_text().replace(old, new))
    with pytest.raises(InputError, match=why):
        open_desk()


def test_a_models_rewrite_is_proposed_to_a_person_and_never_applied_by_repair(cli, open_desk, folder, tmp_path):
    better = older.english()[0]["nature_language"].replace("want to", "must")
    with ModelServer(older.auditor("want to visit Far Sail Pagoda.", better)) as server:
        cli("audit", "queries", "--queries", folder, "--findings", "found.jsonl", *server.flags)
    cli("repair", "--queries", folder, "--findings", "found.jsonl", "--output-dir", "out")
    assert CLEAN not in changed(folder, tmp_path / "out/data")
    desk = open_desk(findings=tmp_path / "found.jsonl")
    accept(desk, CLEAN)
    assert desk.cases[CLEAN].query.text == better and not desk.cases[CLEAN].findings


def test_decisions_pass_through_the_adjudication_file(cli, open_desk, folder, tmp_path):
    desk = open_desk()
    for decide, uid in ((accept, LABEL), (accept, CUT), (keep, ADDED)):
        decide(desk, uid)
    assert cli("review", "export", "--queries", folder, "--output", "decided.json").code == 0
    content = json.loads((tmp_path / "decided.json").read_text())
    assert (content["keep_original_indices"], content["summary"]["confirmed_change"]) == ([6], 2)
    cli("review", "apply", "--queries", folder, "--output-dir", "direct")
    flags = ["--queries", folder, "--sheet", "decided.json", "--output-dir", "out"]
    assert cli("review", "apply", *flags, "--decisions", "other.jsonl").code == 0
    assert not changed(tmp_path / "direct/data", tmp_path / "out/data")
    older.write_folder(folder, [older.english()[3] | {"nature_language": "Rewritten elsewhere."}])
    assert f"{CUT} is stale" in cli("review", "apply", *flags, "--decisions", "third.jsonl").out


def test_deepplanning_tasks_go_through_the_same_review(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    meta = {"org": "Wuxi", "dest": ["Ningbo"], "days": 4, "people_number": 2}
    meta |= {"depart_date": "2031-05-09", "return_date": "2031-05-11", "hard_constraints": {}}
    text = "Two of us go from Wuxi to Ningbo on May 2, 2031 and return on May 11, 2031."
    (tmp_path / "tasks.json").write_text(json.dumps([{"id": "7", "query": text, "meta_info": meta}], indent=1))
    cli("review", "export", "--queries", "tasks.json", "--output", "sheet.csv", "--code", "date_mismatch")
    sheet = tmp_path / "sheet.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b"\n7,,", b"\n7,accept,"))
    assert cli("review", "apply", "--queries", "tasks.json", "--sheet", sheet, "--output-dir", "out").code == 0
    expected = {"id": "7", "query": text.replace("May 2,", "May 9,"), "meta_info": meta | {"days": 3}}
    assert json.loads((tmp_path / "out/data/tasks.json").read_text()) == [expected]
