"""Repair changes a record only where the evidence says which side is wrong."""

import json

import pytest

from tests.support import older_queries as older
from tests.support.model_server import ModelServer
from tests.support.older_queries import read_lines, record
from translation.repair.run import repair

PAGODA, GORGE = "Far Sail Pagoda", "Egret's Rest Gorge"


def budget(said, checked, zh=False):
    wish = f"在住宿上的预算为{said}" if zh else f"the accommodation budget is {said}."
    return record("a", wish, older.budget("accommodation", checked), zh=zh)


def visit(said, checked):
    return record("a", f"we want to visit {said}.", older.wants("attraction", checked))


VISIT_ZH = record("a", "希望游览远帆古塔", older.wants("attraction", "远帆古塔"), zh=True)


@pytest.fixture
def run(tmp_path):
    """The record as `repair` writes it, and the changes that it proposes."""

    def run(item, source=None, **options):
        queries = older.write_folder(tmp_path / "en", [item])
        sources = source and older.write_folder(tmp_path / "zh", [source])
        repair(str(queries), str(tmp_path / "out"), source=sources, **options)
        return json.loads((tmp_path / "out/data/a.json").read_bytes()), read_lines(tmp_path / "out/proposals.jsonl")

    return run


@pytest.mark.parametrize(
    ("item", "source", "sandbox"),
    [
        (budget(291, 2910), None, None),
        (budget(291, 2910), None, "demo"),
        (budget(291, 2910), budget(291, 2910, zh=True), "demo"),  # the source has the same slip
        (visit(PAGODA, "Far Sail Pagodda"), None, None),
        (visit(PAGODA, "far sail  Pagoda"), None, None),
        (visit(PAGODA, "Far Sail Pagodda"), VISIT_ZH, None),  # the source does not spell the English name
        (visit(PAGODA, GORGE), None, "demo"),  # both are real
        (record("a", "the accommodation budget is 291", older.budget("accommodation", 2910)), None, None),
        (visit(PAGODA, PAGODA) | {"days": 4}, None, None),
    ],
)
def test_a_disagreement_that_nothing_settles_is_left_as_it_is(run, item, source, sandbox):
    assert run(item, source, sandbox=sandbox)[0] == item


def test_the_unsettled_mend_is_proposed(run):
    [proposal] = run(budget(291, 2910))[1]
    assert proposal["after"] == budget(2910, 2910)["nature_language"]


@pytest.mark.parametrize("item", [budget(291, 2910), budget(2910, 291)])
def test_the_source_says_which_number_is_wrong(run, item):
    assert run(item, budget(291, 291, zh=True)) == (budget(291, 291), [])


@pytest.mark.parametrize("item", [visit(PAGODA, "Far Sail Pagodda"), visit("Far Sail Pagodda", PAGODA)])
def test_the_sandbox_says_which_spelling_is_wrong(run, item):
    assert run(item, sandbox="demo") == (visit(PAGODA, PAGODA), [])


def test_a_source_without_names_does_not_say_which_of_two_places_is_banned(run):
    def asks(wanted, banned):
        ban = older.wants("attraction", banned).replace("result=(", "result=not(").replace("<=", "&")
        return older.wants("attraction", wanted), ban

    source = record("a", "希望游览远帆古塔\n不希望游览栖鹭峡谷", *asks("远帆古塔", "栖鹭峡谷"), zh=True)
    item = record("a", f"we want to visit {PAGODA}. We do not want to visit {GORGE}.", *asks(GORGE, PAGODA))
    assert run(item, source)[0] == item


def test_a_source_without_programs_takes_none_away(run):
    item = budget(291, 291)
    assert run(item, budget(291, 291, zh=True) | {"hard_logic_py": []})[0] == item


def test_what_is_plain_is_mended_beside_a_disagreement(run):
    def both(label):
        wishes = "we want a hotel with a swimming pool. The accommodation budget is 291."
        return record("a", wishes, older.hotel_feature(label), older.budget("accommodation", 2910))

    written, proposals = run(both("Swimming pool"))
    assert written == both("Swimming Pool") and [change["field"] for change in proposals] == ["nature_language"]


def test_completing_a_cut_text_overrules_nothing_before_the_cut(run):
    programs = older.budget("accommodation", 2910), older.wants("attraction", PAGODA)
    written, _ = run(record("a", "the accommodation budget is 291. We want to visit the", *programs))
    assert "is 291." in written["nature_language"] and "2910" not in written["nature_language"]


def test_a_models_mend_is_only_proposed_without_evidence(run):
    item = budget(291, 2910)
    with ModelServer([budget(2910, 2910)["nature_language"], older.opinion()]) as server:
        written, [proposal] = run(item, model=server.model())
    assert written == item and proposal["by"] == "model"


def test_no_model_sees_a_private_records_programs(run):
    item = budget(291, 2910) | {"private": True}
    with ModelServer(["unused"]) as server:
        assert run(item, model=server.model())[0] == item
    assert not server.requests
