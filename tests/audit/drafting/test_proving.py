from dataclasses import replace

import pytest

from audit.drafting import draft_request, feasibility
from audit.drafting.vocabulary import vocabulary_of
from tripforge.queries import Query
from tripforge.solver import Solver


@pytest.fixture(scope="module")
def solver(demo_zh):
    return Solver(demo_zh)


def query_of(words, sandbox):
    return Query.from_record(draft_request("三个人从上海去北京玩3天，" + words, sandbox).record("a"))


def mended(query, verdict):
    programs = dict(enumerate(query.programs)) | {change.program: change.replacement for change in verdict.mend.changes}
    return replace(query, programs=tuple(filter(None, programs.values())))


def test_a_budget_below_the_fares_is_raised_to_near_what_the_trip_costs(solver, demo_zh):
    query = query_of("往返飞机，预算1000", demo_zh)
    verdict = feasibility(solver, query)
    routes = ("上海", "北京"), ("北京", "上海")
    fares = 3 * sum(min(flight.price for flight in demo_zh.services(*route, "airplane")) for route in routes)
    assert (verdict.status, f"the fares alone are {fares:,.0f}" in verdict.reason) == ("impossible", True)
    (change,) = verdict.mend.changes
    assert fares < vocabulary_of().recognise(change.replacement).params["limit"] < 1.6 * fares
    assert feasibility(solver, mended(query, verdict)).status == "solved"


@pytest.mark.parametrize(
    ("words", "changes"),
    [
        ("住大床房，酒店每晚不超过50", 1),
        ("想吃火锅，不吃火锅，预算9000", 1),
        ("酒店每晚不超过50，预算500，想去远帆古塔", 2),
    ],
)
def test_a_mend_touches_only_what_it_must_and_works(solver, demo_zh, words, changes):
    query = query_of(words, demo_zh)
    verdict = feasibility(solver, query)
    assert (verdict.status, len(verdict.mend.changes)) == ("impossible", changes)
    assert feasibility(solver, mended(query, verdict)).status == "solved"


def test_a_family_may_share_the_one_room_that_it_asks_for(solver, demo_zh):
    assert feasibility(solver, query_of("住一间标间", demo_zh)).status == "solved"


def test_a_program_that_cannot_run_is_named_and_not_mended(solver, demo_zh):
    query = query_of("住标间", demo_zh)
    verdict = feasibility(solver, replace(query, programs=(*query.programs, "result=(")))
    assert (verdict.conflict, verdict.mend, "faulty" in verdict.explanation) == ((5,), None, True)
