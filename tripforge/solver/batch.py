"""Solving a whole file of queries into a folder of plans, in parallel and resumably."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from tripforge.cities import Lang
from tripforge.console import progress
from tripforge.dataset import MANIFEST_FILE
from tripforge.dataset.layout import counter_plans_name
from tripforge.errors import InputError
from tripforge.evaluator.goals import Goal, Scale
from tripforge.hashing import digest
from tripforge.journal import Journal
from tripforge.outputs import output_folder, stamped_settings
from tripforge.queries import Query, common_lang, iter_queries
from tripforge.sandbox import open_sandbox
from tripforge.sandbox.locate import SandboxSource
from tripforge.solver.counters import find_counter_plans
from tripforge.solver.report import SOLUTIONS_FILE, SolutionLine, SolveResult, tally
from tripforge.solver.solver import Solver
from tripforge.solver.work import DEFAULT_TIME_LIMIT
from tripforge.version import VERSION
from tripforge.workers import parallel_map
from tripforge.writing import gzip_bytes, json_bytes

FORMAT_VERSION = 2
CHUNK = 8


class _Survey(NamedTuple):
    uids: list[str]
    content_digest: str
    lang: Lang
    routes: list[Query]  # the first query on each


def _solve(solver: Solver, with_counter_plans: bool, query: Query) -> tuple[SolutionLine, dict[str, bytes]]:
    solution = solver.solve(query)
    files, missing = {}, dict[int, str]()
    if solution.plan and solution.status != "solved":
        files[f"{solution.status}/{query.uid}.json"] = json_bytes(solution.plan)
    elif solution.plan:
        files[f"{query.uid}.json"] = json_bytes(solution.plan)
        if with_counter_plans:
            plans, missing = find_counter_plans(solver, query, solution.plan)
            files[counter_plans_name(query.uid)] = gzip_bytes(msgspec.json.encode(plans))
    more = {"explanation": solution.explanation, "files": list(files), "without_counter_plan": missing}
    return msgspec.convert(msgspec.structs.asdict(solution) | more, SolutionLine), files


def _survey(queries: Path, lang: Lang | None) -> _Survey:
    """Read every query before any work."""
    uids, content, routes = [], "", dict[tuple[str, str], Query]()
    for query in iter_queries(queries):
        lang = common_lang([query], lang)
        if f"{query.uid.lower()}.json" == MANIFEST_FILE:
            raise InputError(f"{queries} has the uid {query.uid!r}, whose plan would be the manifest. Rename it.")
        uids.append(query.uid)
        content = digest(content, query.uid, query.trip, query.programs)
        if goal := Goal.of(query.record):
            content = digest(content, goal.line, goal.program.source, Scale.of(query, goal))
        routes.setdefault((query.trip.start_city, query.trip.target_city), query)
    return _Survey(uids, content[:16], lang or "zh", list(routes.values()))


def solve_queries(
    queries: Path | str,
    output_dir: Path | str,
    sandbox: SandboxSource = None,
    *,
    time_limit: float = DEFAULT_TIME_LIMIT,
    seed: int = 0,
    counter_plans: bool = False,
    lang: Lang | None = None,
    workers: int | None = None,
) -> SolveResult:
    """Write a plan for each query that has one, and `solutions.jsonl` for all.

    A second call on the same folder goes on where the first stopped.
    """
    queries = Path(queries)
    survey = _survey(queries, lang)
    solver = Solver(open_sandbox(sandbox, survey.lang, data=queries), time_limit=time_limit, seed=seed)
    for query in survey.routes:
        solver.evaluator.check_trip(query)
    settings = {
        "format_version": FORMAT_VERSION,
        "generator": f"tripforge {VERSION}",
        "lang": survey.lang,
        "queries_digest": survey.content_digest,
        "sandbox_fingerprint": solver.sandbox.fingerprint,
        "time_limit": float(time_limit),
        "seed": seed,
        "counter_plans": counter_plans,
    }
    sources = queries, solver.sandbox.root
    with output_folder(output_dir, "solve", settings, sources=sources, earlier=stamped_settings) as folder:
        journal = Journal(folder, SolutionLine, key=lambda line: line.uid, files=lambda line: line.files)
        done = set(journal.finished)
        waiting = (query for query in iter_queries(queries) if query.uid not in done)
        results = parallel_map(partial(_solve, solver, counter_plans), waiting, workers=workers, chunk_size=CHUNK)
        for line, files in progress(results, "Solving", len(survey.uids) - len(done)):
            journal.add(line, files)
        lines = [journal.finished[uid] for uid in survey.uids]
        result = tally(settings, lines)
        journal.rewrite(lines)
        folder.write_jsonl(SOLUTIONS_FILE, lines)
        folder.write_json(MANIFEST_FILE, result)
    return result
