"""The stage that asks whether each query can be met at all."""

from collections.abc import Iterator
from functools import partial
from itertools import tee

from audit.findings import PROGRAMS, Code, Finding
from audit.queries.evidence import lacks_derived_name
from audit.queries.stages import Audited, Stage
from tripforge.cities import LANGUAGE_NAMES, Lang
from tripforge.errors import InputError
from tripforge.queries import Query
from tripforge.sandbox import Sandbox, locate_databases
from tripforge.sandbox.locate import SandboxSource
from tripforge.solver import Solution, Solver
from tripforge.solver.batch import CHUNK
from tripforge.workers import parallel_map

UNSOLVABLE = Code("unsolvable", "error", "It is proved that no plan can meet the query.")
UNREALISTIC = Code("only_unrealistic_plan", "warning", "The only plan found needs a loophole of the benchmark.")
UNSOLVED = Code("unsolved", "warning", "No plan was found for the query, and no proof that there is none.")


def solve_stage(sandbox: SandboxSource = None, *, workers: int | None = None) -> Stage:
    """Solves each query on the sandbox of its own language.

    A query is passed over if it has a name that tripforge put into English otherwise: that proves nothing.
    """
    solvers = {lang: Solver(Sandbox(root, lang)) for lang, root in locate_databases(sandbox).items()}
    english = solvers["en"].sandbox if "en" in solvers else None

    def stage(stream: Iterator[Audited]) -> Iterator[Audited]:
        passed_on, solved = tee(stream)
        pairs = (None if lacks_derived_name(one, english) else (one.query, one.source) for one in solved)
        results = parallel_map(partial(_findings, solvers), pairs, workers=workers, chunk_size=CHUNK)
        for findings, audited in zip(results, passed_on, strict=True):
            yield audited._replace(findings=audited.findings + findings)

    return stage


def _findings(solvers: dict[Lang, Solver], pair: tuple[Query, Query | None] | None) -> list[Finding]:
    if pair is None:
        return []
    query, source = pair
    if not query.programs:
        return []
    if query.lang not in solvers:
        raise InputError(
            f"--solve needs a sandbox in {LANGUAGE_NAMES[query.lang]} for query {query.uid}. "
            "`tripforge translate sandbox` makes an English one from the Chinese."
        )
    solution = solvers[query.lang].solve(query, improve=False)
    if not (code := _code(solution)):
        return []
    original = solvers[source.lang].solve(source, improve=False) if source and source.lang in solvers else None
    inherited = _code(original) is code if original else query.lang == "zh"
    blamed = solution.conflict or solution.misses
    field = PROGRAMS.item(blamed[0]) if len(blamed) == 1 else PROGRAMS
    return [code.at(query.uid, field, solution.explanation, origin="source" if inherited else "translation")]


def _code(solution: Solution) -> Code | None:
    if solution.status == "solved":
        return UNREALISTIC if solution.loopholes else None
    return UNSOLVABLE if solution.status == "impossible" else UNSOLVED
