import csv
import io
import json
import shutil
from pathlib import Path

import pytest

from tests.support import older_queries as older
from tests.support.model_server import ModelServer
from tests.support.older_queries import ADDED, CLEAN, CUT, LABEL, QUOTE, VACUOUS, changed, read_lines
from translation.repair.edits import edited
from translation.repair.inputs import Inputs
from translation.review.decisions import DecisionLog
from translation.review.desk import Desk
from translation.review.run import apply_review, import_decisions
from translation.review.tasks import TaskInputs
from translation.review.views import case_view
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


def test_a_whole_kind_is_not_accepted_where_that_would_rewrite_another_finding(shared_data, log):
    desk = Desk(Inputs(shared_data / "queries/phase1_en.jsonl", workers=1), DecisionLog(log))
    before = {uid: case.open_codes - {"style_softened", "text_unverified"} for uid, case in desk.cases.items()}
    accepted = desk.decide_kind("style_softened", "accept")
    assert accepted and all(before[uid] <= desk.case(uid).open_codes for uid in accepted)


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


def test_what_version_0_1_0_stored_opens_whole(open_desk, folder, log, tmp_path):
    shutil.copytree(Path(__file__).with_name("written_by_0_1_0"), log.parent)
    sheet, stored = log.with_name("sheet.csv"), log.read_bytes()
    sheet.write_bytes(sheet.read_bytes().replace(f"\n{QUOTE},,".encode(), f"\n{QUOTE},accept,".encode()))
    desk = open_desk(sandbox="demo")
    assert not desk.case(QUOTE).history and desk.case(VACUOUS).decision.note == "As in the source."
    assert apply_review(desk, tmp_path / "out", sheet).ok
    new = changed(folder, tmp_path / "out/data")
    assert new.keys() == {CLEAN, LABEL, QUOTE, CUT, ADDED} and "Yuanfan Pagoda" in new[CLEAN]["nature_language"]
    assert "Yuanfan Pagoda" in (tmp_path / "out/sandbox/database_en/attractions/beijing/attractions.csv").read_text()
    assert not desk.undo(desk.case(CLEAN).decision.id).conflicts and log.read_bytes().startswith(stored)
    assert {uid for uid, case in open_desk(sandbox="demo").cases.items() if case.is_changed} == {LABEL, QUOTE}


def test_a_second_proposal_is_not_accepted_unseen_and_an_undo_spares_a_later_edit(open_desk):
    first, second = open_desk(), open_desk()
    seen = second.case(CUT)
    accept(first, CUT)
    accepted = first.case(CUT).decision
    assert second.record([second.decision(seen, "keep")]).conflicts[0].theirs == (accepted,)
    case = second.case(CUT)
    second.record([second.decision(case, "edit", edited(case.query, case.query.text + " Thanks."))])
    [conflict] = first.undo(accepted.id).conflicts
    assert "Thanks." in str(conflict) and first.case(CUT).query.text.endswith("Thanks.")


def test_two_logs_that_were_joined_show_their_conflict(cli, open_desk, folder, log):
    keep(open_desk(), LABEL)
    kept = log.read_bytes()
    log.unlink()
    accept(open_desk(), LABEL)
    log.write_bytes(kept + log.read_bytes())
    outcome = cli("review", "apply", "--queries", folder, "--output-dir", "out")
    assert outcome.code == 1 and f"{LABEL} is in conflict" in outcome.out


def test_a_sheet_of_one_kind_decides_that_kind_alone_and_keeps_a_lone_note(cli, open_desk, folder, tmp_path):
    wishes = "no walking in the city, and a hotel with a swimming pool."
    older.write_folder(folder, [older.record("both", wishes, older.NO_WALKING, older.hotel_feature("Swimming pool"))])
    cli("review", "export", "--queries", folder, "--output", "sheet.csv", "--code", "source_vacuous_dsl")
    sheet = tmp_path / "sheet.csv"
    rows = {row["uid"]: row for row in csv.DictReader(io.StringIO(sheet.read_text("utf-8-sig")))}
    assert "changes what the query asks for" in rows["both"]["proposal"]
    rows["both"]["decision"], rows[VACUOUS]["note"] = "keep", "Ask the author."
    with sheet.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([rows["both"], *(row.values() for row in rows.values())])
    desk = open_desk()
    assert not import_decisions(desk, sheet) and not import_decisions(desk, sheet)
    assert desk.case("both").open_codes == {"noncanonical_label"} and not desk.case(VACUOUS).history
    assert [note.note for note in desk.history.notes[VACUOUS]] == ["Ask the author."]


def test_a_deepplanning_task_is_shown_and_mended_in_its_own_fields(tmp_path, log):
    def task(people, text, context):
        meta = {"org": "Wuxi", "dest": ["Ningbo"], "days": 3, "people_number": people, "depart_date": "2031-05-09"}
        meta |= {"return_date": "2031-05-11", "hard_constraints": {"odd_wish": {"constraint_context": context}}}
        return {
            "id": "7",
            "query": f"From Wuxi to Ningbo on May 9, 2031, back on May 11, 2031. {text}",
            "meta_info": meta,
        }

    (tmp_path / "tasks.json").write_text(json.dumps([task(1, "There are two of us.", 'The "best" 景点')]))
    desk = Desk(TaskInputs(tmp_path / "tasks.json"), DecisionLog(log))
    case, view = desk.case("7"), case_view(desk, desk.case("7"))
    assert {found["field"] for found in view["findings"]} <= {"query", "meta_info"}
    assert "景点" in [case.query.programs[1][mark["start"] : mark["end"]] for mark in view["programs"][1]["marks"]]
    assert "people_mismatch" in case.open_codes and not desk.proposal(case, "people_mismatch")
    desk.record([desk.decision(case, "edit", edited(case.query, programs=["", "{broken"]))])
    keep(desk, "7")
    [problem] = apply_review(desk, tmp_path / "out").problems
    assert problem.startswith("7 cannot be written") and (tmp_path / "out/data/tasks.json").is_file()
