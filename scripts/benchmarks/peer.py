"""Probes that put a ChinaTravel checkout beside tripforge. The checkout is only read."""

import gzip
import json
import os
import statistics
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.probes import Figure, mean_cpu_ms
from benchmarks.scaling import drawn
from tripforge.evaluator import Evaluator
from tripforge.queries import Query, Record, read_uids
from tripforge.reading import iter_jsonl, read_json
from tripforge.sandbox import open_sandbox
from tripforge.writing import write_jsonl

Upstream = tuple[str, Path]  # its Python and its checkout


def _ask(upstream: Upstream, job: str, cases: Sequence[Record]) -> list[Record]:
    python, checkout = upstream
    write_jsonl(Path("cases.jsonl"), cases)
    driver = Path(__file__).with_name("upstream_driver.py")
    variables = os.environ | {"HF_HUB_OFFLINE": "1", "PYTHONPATH": "", "OPENBLAS_NUM_THREADS": "1"}
    command = [python, "-B", str(driver), str(checkout), job, "cases.jsonl", "results.jsonl"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise ValueError(f"The checkout failed: {done.stderr.strip().splitlines()[-1:]}")
    return [result for _, result in iter_jsonl(Path("results.jsonl"), allow_nan=True)]


def _agree(evaluator: Evaluator, case: Record, theirs: Record) -> bool:
    ours = evaluator.judge(Query.from_record(case["query"]), case["plan"])
    verdict = {"schema": ours.schema, "commonsense": ours.passes_commonsense, "hard": list(ours.hard)}
    return verdict.items() <= theirs.items()


def _passes(evaluator: Evaluator, queries: Sequence[Record], results: Sequence[Record]) -> int:
    pairs = zip(queries, results, strict=True)
    return sum(evaluator.judge(Query.from_record(query), result["plan"]).valid for query, result in pairs)


def _records(dataset: Path) -> Iterator[tuple[Record, Record, list[Record | None]]]:
    """Each record with its seed plan and its counter-plans."""
    for uid in read_uids(dataset / "uids.txt"):
        counter_plans = json.loads(gzip.decompress((dataset / f"counter_plans/{uid}.json.gz").read_bytes()))
        yield read_json(dataset / f"data/{uid}.json"), read_json(dataset / f"seed_plans/{uid}.json"), counter_plans


def evaluator_speed(upstream: Upstream, data: Path, count: int) -> Figure:
    cases = list(drawn([case for _, case in iter_jsonl(data / "conformance/cases.jsonl.gz")], count))
    results = _ask(upstream, "evaluate", cases)
    evaluator = Evaluator(open_sandbox(data / "sandbox", "zh"))
    ours = mean_cpu_ms(lambda case: evaluator.judge(Query.from_record(case["query"]), case["plan"]), cases)
    return 1000 * statistics.mean(result["cpu"] for result in results), f"tripforge: {ours:.1f} ms, loading included"


def agreement(upstream: Upstream, split: Path, count: int) -> Figure:
    """Verdicts that differ, on each record's seed plan and on the counter-plan of its least tried key.

    The checkout's English database must be the one that the split was built with.
    """
    differing = judged = 0
    for lang in ("zh", "en"):
        cases: list[Record] = []
        tried: Counter[str] = Counter()
        for query, seed_plan, counter_plans in list(_records(split / lang))[:count]:
            keyed = zip(query["generation_profile"]["constraint_keys"], counter_plans, strict=True)
            key, counter_plan = min((pair for pair in keyed if pair[1]), key=lambda pair: tried[pair[0]])
            tried[key] += 1
            cases += [{"query": query, "plan": plan} for plan in (seed_plan, counter_plan)]
        evaluator = Evaluator(open_sandbox(upstream[1] / "chinatravel/environment", lang))
        pairs = zip(cases, _ask(upstream, "evaluate", cases), strict=True)
        differing += sum(not _agree(evaluator, *pair) for pair in pairs)
        judged += len(cases)
    return differing, f"of {judged} plans in two languages"


def urbantrip_blind(upstream: Upstream, split: Path, sandbox: Path, count: int) -> Figure:
    """The share of queries that UrbanTrip meets when it sees only their trips and basic programs."""
    records = list(_records(split / "zh"))[:count]
    cases = []
    for query, _, counter_plans in records:
        basic = [program for program, plan in zip(query["hard_logic_py"], counter_plans, strict=True) if not plan]
        trip = {"uid": query["uid"], **Query.from_record(query).trip.as_fields()}
        cases.append({"query": trip | {"hard_logic_py": basic, "nature_language": ""}})
    results, evaluator = _ask(upstream, "urbantrip", cases), Evaluator(open_sandbox(sandbox, "zh"))
    bare = _passes(evaluator, [case["query"] for case in cases], results)
    full = _passes(evaluator, [query for query, _, _ in records], results)
    return 100 * full / count, f"{bare} of its plans are valid for the bare trip"


def urbantrip_and_solve(upstream: Upstream, data: Path, count: int) -> Figure:
    from tripforge.solver import Solver

    files = (data / f"queries/{name}.jsonl" for name in ("aic_zh", "phase1_zh"))
    queries = list(drawn([record for file in files for _, record in iter_jsonl(file)], count))
    sandbox = open_sandbox(data / "sandbox", "zh")
    evaluator, solver = Evaluator(sandbox), Solver(sandbox)
    theirs = _ask(upstream, "urbantrip", [{"query": query} for query in queries])
    ours: list[Record] = []
    our_ms = mean_cpu_ms(lambda query: ours.append({"plan": solver.solve(Query.from_record(query)).plan}), queries)
    their_seconds = statistics.mean(result["cpu"] for result in theirs)
    their_share, our_share = (100 * _passes(evaluator, queries, plans) / count for plans in (theirs, ours))
    return their_share, f"in {their_seconds:.1f} s each; `solve`: {our_share:.0f}% in {our_ms / 1000:.2f} s each"
