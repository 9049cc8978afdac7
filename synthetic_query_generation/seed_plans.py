"""A valid, realistic plan for each of some trips."""

from functools import partial

from synthetic_query_generation.config import PlansConfig
from synthetic_query_generation.trips import Trips
from tripforge.cities import Lang
from tripforge.console import progress
from tripforge.dataset import MANIFEST_FILE
from tripforge.evaluator import Evaluator
from tripforge.hashing import digest, keyed_random
from tripforge.outputs import output_folder, stamped_settings
from tripforge.planner import ImpossibleTrip, Planner
from tripforge.queries import Trip, common_lang, read_queries
from tripforge.results import Result
from tripforge.sandbox import Sandbox, open_sandbox
from tripforge.workers import parallel_map
from tripforge.writing import json_bytes


class PlansManifest(Result, kw_only=True):
    mode: str = "plans"
    num_trips: int
    num_plans: int
    impossible: dict[str, str]  # the reason for each trip that has no plan
    lang: Lang
    seed: int
    sandbox_fingerprint: str
    format_version: int = 1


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


def generate_plans(config: PlansConfig) -> PlansManifest:
    """Write `<uid>.json` plans and return the manifest."""
    sandbox, trips = _trips(config)
    settings = config.record_settings() | {"trips": digest(trips), "sandbox_fingerprint": sandbox.fingerprint}
    impossible = {}
    sources = config.queries, sandbox.root
    with output_folder(
        config.output_dir, "generate plans", settings, sources=sources, earlier=stamped_settings
    ) as folder:
        tasks = [(uid, trip) for uid, trip in trips.items() if not folder.has(f"{uid}.json")]
        job = partial(_plan_file, Planner(sandbox), Evaluator(sandbox), config.stream_key)
        files = parallel_map(job, tasks, workers=config.workers, chunk_size=200)
        for file, (uid, _) in zip(progress(files, "Planning", len(tasks)), tasks, strict=True):
            if isinstance(file, str):
                impossible[uid] = file
            else:
                folder.write(f"{uid}.json", file)
        manifest = PlansManifest(
            num_trips=len(trips),
            num_plans=len(trips) - len(impossible),
            impossible=impossible,
            lang=sandbox.lang,
            seed=config.seed,
            sandbox_fingerprint=sandbox.fingerprint,
        )
        folder.write_json(MANIFEST_FILE, manifest)
    return manifest
