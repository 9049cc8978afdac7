"""What a search foresees or reuses must agree with working it out in full."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.solving import STAY, VISIT, bans, count, never, visits, wants
from tripforge.dsl import compile_program
from tripforge.evaluator import Evaluator
from tripforge.planner import Planner
from tripforge.planner.counter import CounterSearch
from tripforge.planner.edits import Editor
from tripforge.planner.gaps import places_needed
from tripforge.planner.schedule import realise
from tripforge.planner.taste import random_taste
from tripforge.queries import Trip

TRIP = Trip("上海", "北京", 4, 3)


@pytest.fixture(scope="module")
def planner(demo_zh):
    return Planner(demo_zh)


def either(first, second):
    branches = "".join(f"{branch}\nresult_list.append(result)\n" for branch in (first, second))
    return f"result_list=[]\n{branches}result=False\nfor r in result_list:\n  result=result or r"


@given(st.integers(0, 10**6))
def test_known_days_change_no_plan_and_only_the_days_unlike_the_last_differ(planner, seed):
    rng, known_days = Random(seed), {}
    draft, editor = planner.draft(TRIP, rng), Editor(planner, TRIP, rng)
    plan = planner.plan_of(draft, known_days)
    for _ in range(6):
        edited = editor.random_edit(draft) or draft
        edited_plan = realise(edited, editor.city, known_days)
        assert edited_plan == realise(edited, editor.city)
        if edited_plan:
            changed = {day for day in range(TRIP.days) if edited_plan["itinerary"][day] != plan["itinerary"][day]}
            assert changed <= set(edited.days_unlike(draft))
            draft, plan = edited, edited_plan


def test_only_places_that_no_plan_can_do_without_are_needed():
    needing = [wants(VISIT, "甲"), visits("乙", "activity_start_time(a)>='10:00'")]
    not_needing = [bans(VISIT, "丙"), either(wants(VISIT, "丁"), wants(VISIT, "戊")), count(VISIT, "(s>=1)")]
    assert places_needed(needing + not_needing) == {"甲", "乙"}


def test_a_draft_borrows_the_full_days_of_one_from_another_route(planner):
    evaluator, trip, borrowed = Evaluator(planner.sandbox), replace(TRIP, start_city="成都"), 0
    for seed in range(10):
        rng = Random(seed)
        taste = random_taste(rng)
        model = planner.draft(TRIP, rng, taste)
        draft = planner.draft(trip, rng, taste, like=model)
        assert not evaluator.flaws(trip, planner.plan_of(draft))
        borrowed += draft.days[1:-1] == model.days[1:-1]
    assert borrowed >= 8


@pytest.mark.parametrize("available", [2, 6])
def test_an_early_pick_is_any_of_the_shortlist_with_equal_chances(planner, available):
    editor = Editor(planner, TRIP, Random(0))
    picks = Counter(editor.pick_early(iter(range(available)), 4) for _ in range(2000))
    assert sorted(picks) == list(range(min(available, 4)))
    assert max(picks.values()) < 1.2 * min(picks.values())


def test_a_party_with_a_room_each_breaks_a_room_count_with_one_fewer(planner):
    plan = planner.plan(TRIP, Random(0), random_taste(Random(0))._replace(beds=1))
    program = never(f"{STAY} and room_count(a)!=3")
    counter = CounterSearch(planner, Evaluator(planner.sandbox), plan, Random(0)).find(program, [])
    assert compile_program(program).holds(plan, planner.sandbox)
    assert {day["activities"][-1]["rooms"] for day in counter["itinerary"][:-1]} == {2, 3}
