import pytest

from audit.queries import audit_query
from tests.support.queries import codes, query

GOAL = "maximize n\nn=day_count(plan)"


@pytest.mark.parametrize(
    ("fields", "is_faulty"),
    [
        ({"preference_py": [GOAL], "preference_typical": "1", "preference_best": 2}, False),
        ({"preference_py": GOAL, "preference_typical": 2, "preference_best": 1}, True),
        ({"preference_py": "most n\nn=1"}, True),
        ({"preference_py": "maximize n\nn=("}, True),
    ],
)
def test_a_goal_that_cannot_score_plans_is_an_error(fields, is_faulty):
    assert ("faulty_goal" in codes(audit_query(query("", **fields)))) == is_faulty
