from collections import Counter

from tests.support.solving import DAYS, MEAL, TICKETS, VISIT, budget, count, query
from tripforge.solver import Solver
from tripforge.solver.levels import SHORT_TIME_LIMIT, Rater


def test_a_level_says_how_a_short_solve_fares(demo_en):
    rater, short, levels = Rater(demo_en), Solver(demo_en, SHORT_TIME_LIMIT), Counter()
    for most in range(150, 4000, 200):
        asked = query(DAYS, TICKETS, budget(MEAL, most), count(MEAL, "(s>=7)"), budget(VISIT, most // 4))
        level, solution = rater.rate(asked).level, short.solve(asked)
        assert (level == "hard") == (solution.status != "solved" or bool(solution.loopholes))
        levels[level] += 1
    assert set(levels) == {"easy", "medium", "hard"}


def test_a_level_does_not_depend_on_the_uid_or_on_earlier_queries(demo_en):
    rater, programs = Rater(demo_en), (DAYS, budget(MEAL, 900))
    rater.rate(query(DAYS))
    assert rater.rate(query(*programs, uid="a")) == Rater(demo_en).rate(query(*programs, uid="b"))
