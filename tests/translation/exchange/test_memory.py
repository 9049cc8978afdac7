import json
from pathlib import Path

import pytest
from translate.storage.tmx import tmxfile

from tests.support import older_queries as older
from translation.queries import translate_queries
from translation.repair.inputs import Inputs
from translation.review.decisions import DecisionLog
from translation.review.desk import Desk
from translation.review.run import apply_review

MEMORY = Path("artifacts/review/memory.tmx")
SOURCE = "我们两个人从上海去北京玩三天，住宿总共不超过{}元。"
TRIP = "The two of us are going from Shanghai to Beijing for three days. "
DRAFT = TRIP + "Where we rest our heads should set us back {} yuan, tops."
CONFIRMED = TRIP + "Laying down our weary heads may set us back 900 yuan, tops."


def pair(uid, limit=900, *more):
    programs = older.budget("accommodation", limit), *more
    chinese, english = older.record(uid, "", *programs, zh=True), older.record(uid, "", *programs)
    return chinese | {"nature_language": SOURCE.format(limit)}, english | {"nature_language": DRAFT.format(limit)}


@pytest.fixture
def first(release):
    first = release("first", *zip(pair("a"), strict=True))
    unit = first.units()["a"]
    unit.target = CONFIRMED
    unit.markapproved()
    assert first.apply().code == 0
    return first


def test_a_signed_off_edit_is_confirmed_and_remembered(first):
    assert first.written("a")["text_verification"]["by"] == "reviewer"
    [unit] = tmxfile.parsefile(str(MEMORY)).units
    assert (unit.source, unit.target) == (SOURCE.format(900), CONFIRMED)


def test_the_next_release_shows_only_what_changed(first, release):
    second = release("second", *zip(pair("same"), pair("changed", 800), strict=True))
    units = second.units()
    assert list(units) == ["changed"] and "[-900-][+800+]" in units["changed"].getnotes()
    assert units["changed"].getalttrans()[0].target == CONFIRMED
    second.apply()
    same = second.written("same")
    assert (same["nature_language"], same["text_verification"]["by"]) == (CONFIRMED, "reviewer")
    assert "text_verification" not in second.written("changed")


def test_a_confirmation_does_not_vouch_for_other_programs(first, release):
    chinese, english = pair("b")
    for record in (chinese, english):
        record["hard_logic_py"] = record["hard_logic_py"][:-1]
    assert "not for this trip and these programs" in release("second", [chinese], [english]).units()["b"].getnotes()


def test_translating_reuses_it_without_a_model(first, tmp_path):
    queries = older.write_folder(tmp_path / "next", [pair("same")[0], pair("changed", 800)[0]])
    result = translate_queries(queries, tmp_path / "en", "demo", memory=MEMORY)
    assert (result.summary()["by_memory"], result.untranslated, result.texts) == (1, ["changed"], {"reviewer": 1})
    assert json.loads((tmp_path / "en/data/same.json").read_bytes())["nature_language"] == CONFIRMED


def test_a_remembered_text_that_is_wrong_is_not_reused(first, release, tmp_path):
    MEMORY.write_bytes(MEMORY.read_bytes().replace(b"three days", b"four days"))
    second = release("second", *zip(pair("same"), strict=True))
    assert second.units()["same"].target == DRAFT.format(900)
    assert translate_queries(second.folder / "zh", tmp_path / "en", "demo", memory=MEMORY).untranslated == ["same"]


def test_what_is_undone_is_forgotten(first):
    desk = Desk(
        Inputs(first.folder / "en", first.folder / "zh", "demo"), DecisionLog(MEMORY.with_name("decisions.jsonl"))
    )
    desk.undo(desk.case("a").decision.id)
    apply_review(desk, first.folder / "out")
    assert first.written("a")["nature_language"] == DRAFT.format(900) and not tmxfile.parsefile(str(MEMORY)).units


def test_another_tools_memory_is_used_but_never_written_over(release, tmp_path):
    theirs = tmxfile()
    theirs.addtranslation(SOURCE.format(900), "zh-CN", CONFIRMED, "en-US")
    MEMORY.parent.mkdir(parents=True)
    MEMORY.write_bytes(bytes(theirs))
    first = release("first", *zip(pair("a"), strict=True))
    assert translate_queries(first.folder / "zh", tmp_path / "en", "demo", memory=MEMORY).texts == {"unverified": 1}
    run = first.cli("review", "apply", *first.inputs)
    assert run.code == 2 and "another tool's" in run.err and MEMORY.read_bytes() == bytes(theirs)
