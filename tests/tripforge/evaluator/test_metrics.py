import pytest

from tests.support.tiny_world import at, make_plan, query
from tripforge.evaluator import summarise
from tripforge.evaluator.report import describe_scores

_COUNT = "maximize visits\nvisits = 0\nfor a in allactivities(plan):\n  visits += activity_type(a) == 'attraction'"


def test_failure_does_not_improve_the_score(evaluator, plan):
    valid, crashing = evaluator.judge(query("result = True"), plan), evaluator.judge(query(), {"itinerary": []})
    summary = summarise([valid, crashing, *[evaluator.judge(query(), {})] * 8])
    assert (summary["FPR"], summary["ATT"]) == (10, pytest.approx(10 * valid.preference[1]))
    assert summary["failure_counts"]["cannot_be_checked"] == 1


def test_the_overall_score_is_the_published_formula_and_shows_its_parts(evaluator, sandbox, plan):
    faulty = make_plan(sandbox)
    at(faulty, 1, 3)["room_type"] = 1
    yes, no = "result = True", "result = False"
    cases = [([yes], plan), ([yes, no], plan), ([no] * 3, plan), ([yes] * 4, faulty)]
    verdicts = [evaluator.judge(query(*programs), candidate) for programs, candidate in cases]
    summary = summarise(verdicts)
    assert [summary[name] for name in ("MacEPR", "C-LPR", "MicLPR", "MacLPR", "FPR")] == [75, 20, 60, 50, 25]
    preferences = 25 * sum(verdicts[0].preference)
    assert summary["overall"] == pytest.approx(10 * 107 / 108 + 7.5 + 5 + 0.05 * preferences + 10)
    assert "20.00 × 0.25 =  5.00" in describe_scores(summary)


def test_flag_columns_follow_the_batch(evaluator):
    crashed = evaluator.judge(query(), {"itinerary": []})
    assert (summarise([crashed])["commonsense_columns"], summarise([crashed])["MicEPR"]) == (2, 0)
    assert summarise([crashed, evaluator.judge(query(), {})])["commonsense_columns"] == 28


def test_no_pass_rate_is_given_without_programs(evaluator, plan):
    asking, empty, withheld = (
        evaluator.judge(one, plan) for one in (query("result = True"), query(), query(hard_logic_py=None))
    )
    assert summarise([asking, empty]).FPR == 100
    for verdicts in [empty], [withheld], [asking, withheld], [asking, evaluator.judge(query(private=True), plan)]:
        scores = summarise(verdicts)
        assert (scores.MacEPR, scores.FPR, scores["C-LPR"], scores.overall, scores.valid) == (100, *[None] * 4)
        assert "FPR" not in describe_scores(scores)


@pytest.mark.parametrize(
    ("programs", "preference", "score"),
    [
        ([], _COUNT, 2),
        ([], [_COUNT, "ignored"], 2),
        (["result = False"], _COUNT, -1),
        ([], "maximize other\nvisits = 1", None),
        ([], "maximize visits\nvisits = 1\nx = 1 / 0", None),
        ([], "maximize n\nn = 1\nactivity = {}\nif activity_position(activity)=='it's':\n  n = 2", None),
        ([], "nonsense", None),
    ],
)
def test_a_querys_own_preference_is_scored(evaluator, plan, programs, preference, score):
    verdict = evaluator.judge(query(*programs, preference_py=preference), plan)
    assert verdict.preference_py.score == score
    (goal,) = summarise([verdict])["preference_py"].values()
    assert goal["mean"] == (None if score == -1 else score)
