"""A valid, realistic plan for each of some trips."""

from functools import partial
from typing import Any

from synthetic_query_generation.config import PlansConfig
from synthetic_query_generation.trips import Trips
from tripforge.console import progress
from tripforge.evaluator import Evaluator
from tripforge.hashing import digest, keyed_random
from tripforge.planner import ImpossibleTrip, Planner
from tripforge.queries import Trip, common_lang, read_queries
from tripforge.sandbox import Sandbox, open_sandbox
from tripforge.workers import parallel_map
from tripforge.writing import json_bytes, run_folder, write_bytes, write_json


def _trips(config: PlansConfig) -> tuple[Sandbox, dict[str, Trip]]:
    if config.queries:
        queries = read_queries(config.queries)
        sandbox = open_sandbox(config.sandbox, common_lang(queries, config.lang), data=config.queries)
        for query in queries:
            sandbox.city(query.trip.start_city), sandbox.city(query.trip.target_city)
        return sandbox, {query.uid: query.trip for query in queries}
    sandbox = open_sandbox(config.sandbox, config.lang)
    trips = Trips(config, sandbox.lang, sandbox)
    return sandbox, {
        f"plan_{index + 1:05d}": trips.trip(index, keyed_random(config.seed, "trip", index))
        for index in range(config.num_records)
    }


def _plan_file(planner: Planner, evaluator: Evaluator, stream_key: str, task: tuple[str, Trip]) -> bytes | str:
    """The plan's file, or the reason why there is none."""
    uid, trip = task
    try:
        plan = planner.plan(trip, keyed_random(stream_key, "plan", uid))
    except ImpossibleTrip as impossible:
        return str(impossible)
    reasons = evaluator.schema(plan) or evaluator.flaws(trip, plan)
    return f"the evaluator refused the plan: {reasons[0]}" if reasons else json_bytes(plan)


def generate_plans(config: PlansConfig) -> dict[str, Any]:
    """Write `<uid>.json` plans and return the manifest, whose `impossible` has the reason for each trip without one."""
    sandbox, trips = _trips(config)
    settings = config.record_settings() | {"trips": digest(trips), "sandbox_fingerprint": sandbox.fingerprint}
    impossible = {}
    with run_folder(config.output_dir, settings) as folder:
        tasks = [task for task in trips.items() if not (folder / f"{task[0]}.json").exists()]
        job = partial(_plan_file, Planner(sandbox), Evaluator(sandbox), config.stream_key)
        files = parallel_map(job, tasks, workers=config.workers, chunk_size=200)
        for file, (uid, _) in zip(progress(files, "Planning", len(tasks)), tasks, strict=True):
            if isinstance(file, str):
                impossible[uid] = file
            else:
                write_bytes(folder / f"{uid}.json", file)
        manifest = {
            "mode": "plans",
            "num_trips": len(trips),
            "num_plans": len(trips) - len(impossible),
            "impossible": impossible,
            "lang": sandbox.lang,
            "seed": config.seed,
            "sandbox_fingerprint": sandbox.fingerprint,
            "format_version": 1,
        }
        write_json(folder / "manifest.json", manifest)
    return manifest
