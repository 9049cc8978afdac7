import random

import pytest

from catalogs.constraints import KINDS
from tests.support.browsing import HOSTILE, browser, expect, fits_a_phone, open_page  # noqa: F401
from trials.report import pass_rates
from trials.report_tasks import Requirement, TaskResult, causes_of, key_results, name_suspects
from trials.trial import try_agent
from tripforge.writing import write_jsonl

# ruff: noqa: F811

KEYS = [f"key{number}" for number in range(30)]


def task(keys, *, has_plan):
    return TaskResult(
        id="a",
        trip={"start": "A", "target": "B", "days": 2, "people": 1},
        text="",
        outcome="passed" if has_plan else "no_usable_plan",
        requirements=[Requirement(key, True if has_plan else None) for key in ("trip_days", *keys)],
    )


@pytest.mark.parametrize("seed", range(20))
def test_the_key_that_stops_an_agent_is_blamed_and_its_companions_are_not(seed):
    chance = random.Random(seed)
    tasks = [task(chance.sample(KEYS, 4), has_plan=True) for _ in range(24)]
    tasks += [task(["wall", *chance.sample(KEYS, 3)], has_plan=False) for _ in range(6)]
    name_suspects(tasks)
    assert [(cause.key, cause.suspected) for cause in causes_of(tasks)] == [("wall", 6)]
    assert [key for key, rate in pass_rates(key_results(tasks)).items() if rate.percent < 100] == ["wall"]


def test_failures_that_are_spread_evenly_point_to_no_key():
    tasks = [task([key], has_plan=has_plan) for key in KEYS for has_plan in (True, False)]
    name_suspects(tasks)
    assert causes_of(tasks) == []


def test_the_page_leads_from_a_cause_to_its_tasks_and_shows_plans(open_page, tmp_path):
    trip = {"start_city": "Shanghai", "target_city": "Suzhou", "days": 2, "people_number": 2}
    ample = KINDS["total_budget"].of(limit=98765).program
    records = [
        trip | {"uid": "fine", "nature_language": HOSTILE, "hard_logic_py": [ample]},
        trip | {"uid": "stuck", "hard_logic_py": [ample, "result=False"], "constraint_keys": ["total_budget", HOSTILE]},
    ]
    write_jsonl(tmp_path / "queries.jsonl", records)
    result = try_agent(tmp_path / "queries.jsonl", tmp_path / "out", agent="rule-nesy", sandbox="demo")
    assert "details" not in result.summary()

    page = open_page(result.report)
    expect(page.locator(".tiles .card", has_text="Strict pass rate")).to_contain_text("50.0%")
    expect(page.locator("tr", has_text="MicEPR").last).to_contain_text("commonsense checks")
    expect(page.locator(".texts p")).to_have_text(HOSTILE)
    expect(page.locator(".map")).to_be_visible()
    expect(page.locator(".causes a")).to_have_text([HOSTILE])
    page.click(".causes a")
    expect(page.locator("#list a > span")).to_have_text(["stuck"])
    assert fits_a_phone(page)
