"""How hard a query is, measured by what it takes to solve it."""

from typing import Literal, NamedTuple

from tripforge.plans import Plan
from tripforge.queries import Query
from tripforge.sandbox import Sandbox
from tripforge.solver.solver import Solver

Level = Literal["easy", "medium", "hard"]

SHORT_TIME_LIMIT = 0.05


class Rating(NamedTuple):
    level: Level
    plan: Plan | None  # the realistic plan that was found; for a hard query, the nearest miss if there is one


class Rater:
    """Rates queries on one sandbox just as `solve --time-limit 0.05` fares with them. Make one and reuse it."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._solver = Solver(sandbox, SHORT_TIME_LIMIT)

    def rate(self, query: Query) -> Rating:
        """Easy: the first, steered plan is strictly valid. Medium: the short search finds one. Hard: it does not.

        The rating depends on the trip and on the programs in their order, and not on the uid or the text.
        """
        solution = self._solver.first_plan(query)
        if solution.status == "solved" and solution.loopholes:  # improving a plan may rid it of them
            solution = self._solver.solve(query)
        elif solution.status == "solved" and not solution.searched:
            return Rating("easy", solution.plan)
        is_met = solution.status == "solved" and not solution.loopholes
        return Rating("medium" if is_met else "hard", solution.plan)
