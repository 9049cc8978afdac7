"""Which queries a sandbox change made unsolvable, or solvable."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from sandbox_export.diff import Diff, compare, given_queries, opened_side
from sandbox_export.options import StrPath
from sandbox_export.sources import ReleaseSource
from tripforge.cities import Lang
from tripforge.console import progress
from tripforge.errors import InputError
from tripforge.public import is_private
from tripforge.queries import Query
from tripforge.sandbox import Sandbox
from tripforge.solver import Solution, Solver
from tripforge.solver.batch import CHUNK
from tripforge.workers import parallel_map

_OUTCOMES = ("solved", "unrealistic", "unknown", "impossible")  # from best to worst


@dataclass(frozen=True)
class Shift:
    """A query whose outcome differs between the two sandboxes."""

    uid: str
    lang: Lang
    old: str
    new: str
    explanation: str  # of the new outcome

    @property
    def worse(self) -> bool:
        return _OUTCOMES.index(self.new) > _OUTCOMES.index(self.old)


def _outcome(solution: Solution) -> str:
    return "unrealistic" if solution.status == "solved" and solution.loopholes else solution.status


def _shift(solvers: dict[Lang, tuple[Solver, Solver]], query: Query) -> Shift | None:
    on_old, on_new = solvers[query.lang]
    old, new = on_old.solve(query, improve=False), on_new.solve(query, improve=False)
    if _outcome(old) == _outcome(new):
        return None
    # If the better side's plan serves as well on the other, the difference was the search's luck.
    got_worse = _OUTCOMES.index(_outcome(old)) < _OUTCOMES.index(_outcome(new))
    better, other = (old, on_new) if got_worse else (new, on_old)
    verdict = other.evaluator.judge(query, better.plan or {})
    if verdict.valid and bool(verdict.realism) <= bool(better.loopholes):
        return None
    explanation = "Its programs are private." if is_private(query.record) else new.explanation
    return Shift(query.uid, query.lang, _outcome(old), _outcome(new), explanation)


def diff_and_solve(
    old: ReleaseSource,
    new: ReleaseSource,
    queries: Iterable[Query] | StrPath | None = None,
    *,
    workers: int | None = None,
) -> tuple[Diff, list[Shift]]:
    """Compare two releases, and solve each query that the change touches on both sandboxes. Losses come first."""
    with opened_side(old) as before, opened_side(new) as after:
        if not (before.databases and after.databases):
            raise InputError(f"--solve needs a sandbox on both sides, and {new if before.databases else old} has none.")
        if queries is None and not (before.query_files or after.query_files):
            raise InputError("--solve needs queries, and neither side holds any. Give --queries.")
        diff = compare(before, after, given_queries(queries))
        solvers = {
            lang: (Solver(Sandbox(root, lang)), Solver(Sandbox(after.databases[lang], lang)))
            for lang, root in before.databases.items()
            if lang in after.databases
        }
        touched = [touch.query for touch in diff.touched if touch.query.lang in solvers]
        results = parallel_map(partial(_shift, solvers), touched, workers=workers, chunk_size=CHUNK)
        shifts = [shift for shift in progress(results, "Solving", len(touched)) if shift]
    return diff, sorted(shifts, key=lambda shift: not shift.worse)


def shifts_text(shifts: list[Shift], limit: int = 20) -> str:
    worse = sum(shift.worse for shift in shifts)
    lines = [f"  {shift.lang} {shift.uid}: {shift.old} -> {shift.new}. {shift.explanation}" for shift in shifts[:limit]]
    if len(shifts) > limit:
        lines.append(f"  and {len(shifts) - limit:,} more; --json lists them all")
    return "\n".join([f"Solvability: worse for {worse:,} queries, better for {len(shifts) - worse:,}", *lines])
