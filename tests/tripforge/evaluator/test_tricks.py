from dataclasses import replace

import pytest

from tests.support.tricks.honesty import objection
from tests.support.tricks.search import search, starts_of
from tripforge.evaluator import Evaluator


@pytest.fixture(scope="module")
def starts(cli, demo_zh, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tricks")
    options = "--sandbox", "demo", "--num-records", 8, "--lang", "zh", "--workers", 1
    assert cli("build", *options, "--output-dir", folder).code == 0
    return starts_of(folder / "zh", demo_zh)


def test_no_edit_passes_strictly_without_honestly_meeting_the_query(demo_zh, starts):
    tricks, counts = search(demo_zh, starts, 2000)
    assert tricks == []
    assert counts["valid"] > counts["passed"] > 20


def test_the_same_search_beats_the_benchmarks_verdict_in_many_ways(demo_zh, starts):
    tricks, _ = search(demo_zh, starts, 1500, passes=lambda verdict: verdict.valid)
    assert {"a token stop", "no sleep", "not one hotel a night"} <= {trick.why for trick in tricks}


def test_the_search_finds_false_figures_when_the_programs_take_the_plans_word(demo_zh, starts):
    total = "total = 0\nfor a in allactivities(plan): total += activity_cost(a)\nresult = total < {}"
    just_over = []
    for seed in (start for start in starts if not start.is_counter_plan):
        cost = sum(activity["cost"] for day in seed.plan["itinerary"] for activity in day["activities"])
        query = replace(seed.query, programs=(total.format(cost - 0.001),))
        just_over.append(seed._replace(query=query, is_counter_plan=True))
    tricks, _ = search(demo_zh, just_over, 1000, passes=lambda verdict: verdict.valid and not _has_other_line(verdict))
    assert any("shave" in trick.edits for trick in tricks)
    assert search(demo_zh, just_over, 1000)[0] == []


def _has_other_line(verdict):
    return any(reason.code != "only_as_written" for reason in verdict.realism)


def test_the_search_and_the_strict_score_agree_on_unedited_plans(demo_zh, starts):
    evaluator = Evaluator(demo_zh)
    strict = [start for start in starts if evaluator.judge(start.query, start.plan).strict]
    assert len(strict) >= 8
    assert not any(start.is_counter_plan or objection(demo_zh, start.query, start.plan) for start in strict)
    assert all(objection(demo_zh, start.query, start.plan) for start in starts if start.is_counter_plan)
