"""Solving one query: look for a proof that it is impossible, then for a realistic plan, then for any plan."""

from tripforge.errors import InputError
from tripforge.evaluator import Evaluator
from tripforge.planner import Planner
from tripforge.plans import Plan
from tripforge.queries import Query
from tripforge.sandbox import Sandbox
from tripforge.solver.proofs import Prover
from tripforge.solver.query_search import QuerySearch
from tripforge.solver.solution import Solution
from tripforge.solver.work import DEFAULT_TIME_LIMIT, Work


class Solver:
    """Solves queries on one sandbox. Make one and reuse it; a solution depends on the query and the settings alone."""

    def __init__(
        self, sandbox: Sandbox, time_limit: float = DEFAULT_TIME_LIMIT, seed: int = 0, planner: Planner | None = None
    ) -> None:
        if not 0 < time_limit <= 86_400:
            raise InputError(f"--time-limit is {time_limit}. Give the seconds for one query, above 0 and up to 86400.")
        self.sandbox, self.time_limit, self.seed = sandbox, time_limit, seed
        self.planner, self.evaluator = planner or Planner(sandbox), Evaluator(sandbox)

    def __reduce__(self) -> tuple[type["Solver"], tuple[object, ...]]:
        return Solver, (self.sandbox, self.time_limit, self.seed, self.planner)

    def solve(self, query: Query, *, improve: bool = True, realistic: bool = False, share: float = 1) -> Solution:
        """Raises InputError only if the query is in another language than the sandbox, or the sandbox is broken.

        Without `improve` the first valid plan is kept, and `preference_py` is not optimised. With `realistic` no
        loophole is looked for. `share` scales the time limit.
        """
        self.evaluator.commonsense(query.trip, {})  # refuses the other language
        try:
            self.evaluator.check_trip(query)
        except InputError as fault:
            return Solution(query.uid, "impossible", facts=(str(fault).removesuffix("."),), faulty=True)
        if proof := Prover(self.sandbox, query).proof():
            return Solution(query.uid, "impossible", conflict=proof.conflict, facts=proof.facts, faulty=proof.faulty)
        return self._search(query, share, is_solvable=False).run(improve=improve, realistic=realistic)

    def first_plan(self, query: Query) -> Solution:
        """For a query that is known to have a realistic plan, `solve` without `improve` and without proofs."""
        return self._search(query, is_solvable=True).run(improve=False, realistic=False)

    def optimise(self, query: Query, plan: Plan) -> Solution:
        """Optimise a query's `preference_py` from a valid plan that the planner made."""
        return self._search(query, is_solvable=True).run_from(plan)

    def _search(self, query: Query, share: float = 1, *, is_solvable: bool) -> QuerySearch:
        work = Work(share * self.time_limit)
        return QuerySearch(self.planner, self.evaluator, query, self.seed, work, is_solvable=is_solvable)
