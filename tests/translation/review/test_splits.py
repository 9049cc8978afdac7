import json
import shutil

import pytest

import tripforge
from tests.support.older_queries import read_lines
from translation.glossary.entries import PLACES
from translation.repair.edits import edited
from translation.repair.inputs import Inputs
from translation.repair.renaming import goal_place
from translation.repair.run import repair
from translation.review.decisions import DecisionLog
from translation.review.desk import Desk
from translation.review.run import apply_review
from tripforge.sandbox import locate_databases


@pytest.fixture(scope="module", params=["traveller", "contest"])
def built(request, tmp_path_factory):
    """The contest split has the demo's English sandbox, and the other one a sandbox that `build` derived."""
    folder, sandbox = tmp_path_factory.mktemp("built"), "demo"
    if request.param == "traveller":
        sandbox = shutil.copytree(locate_databases("demo")["zh"], folder / "world/database").parent
    tripforge.build(
        sandbox=sandbox, num_records=6, output_dir=folder / "b", lang="both", preset=request.param, workers=1
    )
    return folder / "b", sandbox


@pytest.fixture
def desk(built, log):
    folder, sandbox = built
    return Desk(Inputs(folder / "en", folder / "zh", sandbox), DecisionLog(log), "tester")


def require_releasable(cli, split, sandbox):
    released = cli("release", "queries", split, "--sandbox", sandbox, "--output-dir", split.with_name("release"))
    assert released.code == 0, released.err
    audit = cli("audit", "dataset", split, "--sandbox", sandbox, "--workers", 1, "--json")
    assert audit.code == 0 and {line["uid"] for line in read_lines(split / "audit/findings.jsonl")} <= {"(dataset)"}


def test_a_rename_gives_a_whole_split(cli, desk, built, tmp_path):
    used = [entry for entry in desk.names.entries() if desk.naming(entry.term, entry.en)]
    places = [entry for entry in used if entry.term.kind in PLACES][:2]
    station = next(entry for entry in desk.names.entries() if entry.term.kind == "railway_station")
    renames = [desk.renaming(entry.term, f"Renamed's No. {number}") for number, entry in enumerate(places)]
    assert len(desk.record([*renames, desk.renaming(station.term, f"New {station.en}")]).recorded) == len(places) + 1
    assert not any(case.open_findings for case in desk.cases.values())
    for _ in range(2):
        applied = apply_review(desk, tmp_path / "out")
        assert applied.ok and applied.changed, applied.text()
    for file in (tmp_path / "out/data").iterdir():
        record = json.loads(file.read_text())
        for entry in places:
            assert entry.term.city != record["target_city"].lower() or entry.en not in json.dumps(record)
    require_releasable(cli, tmp_path / "out", built[1])


def budgeted(desk):
    for case in desk.cases.values():
        for index, data in enumerate(case.query.record["generation_profile"]["constraint_metadata"]):
            limit = str(data.get("limit", "no limit"))
            if case.query.text.replace(",", "").count(limit) == 1 and int(float(limit)) > 99:
                return case, index, limit
    raise AssertionError("No record has a budget.")


@pytest.mark.parametrize("can_be_met", [True, False])
def test_a_changed_program_is_proved_again_or_held_back(can_be_met, cli, desk, built, tmp_path):
    case, index, limit = budgeted(desk)
    new = str(int(float(limit) * 1.3)) if can_be_met else "1"
    programs = [p.replace(limit, new) if at == index else p for at, p in enumerate(case.query.programs)]
    text = case.query.text.replace(f"{int(limit):,}", new).replace(limit, new)
    desk.record([desk.decision(case, "edit", edited(case.query, text, programs))])
    desk.record([desk.decision(desk.case(case.query.uid), "keep")])  # it now differs from its source
    applied = apply_review(desk, tmp_path / "out")
    assert (applied.changed, len(applied.problems), applied.unreleasable) == (can_be_met, not can_be_met, [])
    require_releasable(cli, tmp_path / "out", built[1])


def test_repair_gives_a_whole_split(cli, built, tmp_path):
    folder = shutil.copytree(built[0], tmp_path / "b")
    file = min((folder / "en/data").iterdir())
    record = json.loads(file.read_text())
    record["hard_logic_py"][0] = record["hard_logic_py"][0].replace(str(record["days"]), "9")
    file.write_text(json.dumps(record))
    report = repair(folder / "en", tmp_path / "mended/out", source=folder / "zh", sandbox=built[1], workers=1)
    assert report.ok and report.repaired == 1, report.text()
    require_releasable(cli, tmp_path / "mended/out", built[1])


def test_a_confirmed_request_that_cannot_be_met_is_named(tmp_path, log):
    (tmp_path / "survey.jsonl").write_text(
        json.dumps({"uid": "r1", "text": "我们两个人从上海去北京玩三天，总预算100元。"})
    )
    tripforge.annotate(tmp_path / "survey.jsonl", tmp_path / "drafts", sandbox="demo", workers=1)
    desk = Desk(Inputs(tmp_path / "drafts", sandbox="demo"), DecisionLog(log))
    assert desk.decide_kind("wishes_unconfirmed", "keep") == ["r1"]
    [reason] = apply_review(desk, tmp_path / "out").unreleasable
    assert reason.startswith("r1: No plan can meet")


def test_a_goal_and_its_plans_follow_a_rename(cli, tmp_path, log):
    tripforge.build(sandbox="demo", num_records=6, output_dir=tmp_path / "b", preset="preference", workers=1)
    desk = Desk(Inputs(tmp_path / "b/en", sandbox="demo"), DecisionLog(log))
    query = next(case.query for case in desk.cases.values() if goal_place(case.query))
    entries = (entry for entry in desk.names.entries() if desk.names.bears_on(entry.term, query.trip))
    term = next(entry.term for entry in entries if entry.en == goal_place(query))
    desk.record([desk.renaming(term, "Quite Another Place")])
    assert apply_review(desk, tmp_path / "out").ok
    record = json.loads((tmp_path / f"out/data/{query.uid}.json").read_text())
    assert all("Quite Another Place" in record[name] for name in ("preference_py", "preference_en"))
    assert goal_place(query) not in json.dumps(record)
    require_releasable(cli, tmp_path / "out", "demo")
