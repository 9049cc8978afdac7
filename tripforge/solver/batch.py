"""Solving a whole file of queries into a folder of plans, in parallel and resumably."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec

from tripforge.cities import Lang
from tripforge.console import progress
from tripforge.errors import InputError
from tripforge.hashing import digest
from tripforge.queries import Query, common_lang, iter_queries
from tripforge.sandbox import open_sandbox
from tripforge.sandbox.locate import SandboxSource
from tripforge.solver.counters import find_counter_plans
from tripforge.solver.solution import Status
from tripforge.solver.solver import Solver
from tripforge.solver.work import DEFAULT_TIME_LIMIT
from tripforge.version import VERSION
from tripforge.workers import parallel_map
from tripforge.writing import (
    gzip_bytes,
    is_written,
    json_bytes,
    json_line,
    refuse_overlap,
    run_folder,
    write_bytes,
    write_json,
    write_jsonl,
)

FORMAT_VERSION = 1
SOLUTIONS_FILE = "solutions.jsonl"
CHUNK = 8

_JOURNAL_FILE = ".progress.jsonl"


class SolutionLine(msgspec.Struct):
    """A line of `solutions.jsonl`."""

    uid: str
    status: Status
    explanation: str
    loopholes: list[str]
    preference: tuple[float, float, float] | None
    conflict: list[int]
    misses: list[int]
    facts: list[str]
    timed_out: bool
    files: list[str]
    without_counter_plan: dict[int, str]


def _solve(solver: Solver, with_counter_plans: bool, query: Query) -> tuple[SolutionLine, list[bytes]]:
    solution = solver.solve(query)
    files, missing = {}, dict[int, str]()
    if solution.plan:
        files[f"{'' if solution.status == 'solved' else 'unknown/'}{query.uid}.json"] = json_bytes(solution.plan)
    if solution.plan and solution.status == "solved" and with_counter_plans:
        plans, missing = find_counter_plans(solver, query, solution.plan)
        files[f"counter_plans/{query.uid}.json.gz"] = gzip_bytes(msgspec.json.encode(plans))
    more = {"explanation": solution.explanation, "files": list(files), "without_counter_plan": missing}
    return msgspec.convert(msgspec.structs.asdict(solution) | more, SolutionLine), list(files.values())


def _finished(folder: Path) -> Iterator[SolutionLine]:
    """The journal's entries whose files are all there. A kill can leave a last line without its end."""
    journal = folder / _JOURNAL_FILE
    for line in journal.read_bytes().split(b"\n")[:-1] if journal.exists() else ():
        try:
            entry = msgspec.json.decode(line, type=SolutionLine)
        except msgspec.DecodeError as error:
            raise InputError(f"{journal} is damaged ({error}). Delete it to solve every query again.") from error
        if all(is_written(folder / name) for name in entry.files):
            yield entry


def _survey(queries: Path, lang: Lang | None) -> tuple[list[str], str, Lang]:
    """Read every query before any work: their uids, a digest of what is to be solved, and their language."""
    uids, content = [], ""
    for query in iter_queries(queries):
        lang = common_lang([query], lang)
        if query.uid.lower() == "manifest":
            raise InputError(f"{queries} has the uid {query.uid!r}, whose plan would be the manifest. Rename it.")
        uids.append(query.uid)
        content = digest(content, query.uid, query.trip, query.programs)
    return uids, content[:16], lang or "zh"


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
) -> dict[str, Any]:
    """Write a plan for each query that has one, and `solutions.jsonl` for all. Returns the manifest.

    A second call on the same folder goes on where the first stopped.
    """
    queries, folder = Path(queries), Path(output_dir)
    uids, content, lang = _survey(queries, lang)
    solver = Solver(open_sandbox(sandbox, lang, data=queries), time_limit=time_limit, seed=seed)
    refuse_overlap(folder, queries, solver.sandbox.root)
    settings = {
        "format_version": FORMAT_VERSION,
        "generator": f"tripforge {VERSION}",
        "lang": lang,
        "queries_digest": content,
        "sandbox_fingerprint": solver.sandbox.fingerprint,
        "time_limit": float(time_limit),
        "seed": seed,
        "counter_plans": counter_plans,
    }
    with run_folder(folder, settings):
        entries = {entry.uid: entry for entry in _finished(folder)}
        write_jsonl(folder / _JOURNAL_FILE, entries.values())
        waiting = (replace(query, text="", record={}) for query in iter_queries(queries) if query.uid not in entries)
        results = parallel_map(partial(_solve, solver, counter_plans), waiting, workers=workers, chunk_size=CHUNK)
        with (folder / _JOURNAL_FILE).open("ab") as journal:
            for entry, contents in progress(results, "Solving", len(uids) - len(entries)):
                for name, data in zip(entry.files, contents, strict=True):
                    write_bytes(folder / name, data)
                journal.write(json_line(entry))
                journal.flush()
                entries[entry.uid] = entry
        ordered = [entries[uid] for uid in uids]
        manifest = settings | _tally(ordered)
        for name in _JOURNAL_FILE, SOLUTIONS_FILE:
            write_jsonl(folder / name, ordered)
        write_json(folder / "manifest.json", manifest)
    return manifest


def _tally(entries: list[SolutionLine]) -> dict[str, Any]:
    statuses = Counter(entry.status for entry in entries)
    solved = [entry for entry in entries if entry.status == "solved"]
    scores = zip(*(entry.preference for entry in solved if entry.preference), strict=True)
    return {
        "queries": len(entries),
        "solved": statuses["solved"],
        "impossible": statuses["impossible"],
        "unknown": statuses["unknown"],
        "unrealistic": sum(bool(entry.loopholes) for entry in solved),
        "timed_out": sum(entry.timed_out for entry in entries),
        "loopholes": dict(Counter(code for entry in solved for code in entry.loopholes).most_common()),
        "preference": {
            name: round(fmean(values), 4) for name, values in zip(("DAV", "ATT", "DDR"), scores, strict=False)
        },
        "requirements_without_counter_plan": sum(len(entry.without_counter_plan) for entry in entries),
        "remarks": {entry.uid: remark for entry in entries if (remark := _remark(entry))},
    }


def _remark(entry: SolutionLine) -> str:
    if entry.status != "solved" or entry.loopholes:
        return entry.explanation
    missing = entry.without_counter_plan.items()
    return " ".join(f"hard_logic_py[{index}] has no counter-plan: {reason}." for index, reason in missing)


def describe_run(manifest: dict[str, Any], folder: Path, shown: int = 10) -> str:
    """A manifest as text for people."""
    lines = [
        "Queries: {queries:,}. Solved: {solved:,} ({unrealistic:,} only by an unrealistic plan). "
        "Impossible: {impossible:,}. Unknown: {unknown:,}.".format_map(manifest)
    ]
    if manifest["preference"]:
        lines.append("Mean " + ", ".join(f"{name} {value:.3f}" for name, value in manifest["preference"].items()))
    if manifest["counter_plans"]:
        lines.append(f"Requirements without a counter-plan: {manifest['requirements_without_counter_plan']:,}")
    if manifest["timed_out"]:
        lines.append(f"The clock cut {manifest['timed_out']:,} searches short, so their results may not repeat.")
    remarks = [f"  {uid}: {remark}" for uid, remark in manifest["remarks"].items()]
    lines += remarks[:shown] + [f"  and {len(remarks) - shown:,} more"] * (len(remarks) > shown)
    return "\n".join([*lines, f"Plans: {folder}", f"Each query's outcome: {folder / SOLUTIONS_FILE}"])
