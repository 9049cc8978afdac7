"""A dataset from anyone's plans."""

import zlib
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

import msgspec

from catalogs.catalog import Catalog
from synthetic_query_generation.config import FromPlansConfig
from synthetic_query_generation.registry import DEFAULT_REGISTRY
from synthetic_query_generation.run import Source, generate
from synthetic_query_generation.tasks import Task
from synthetic_query_generation.wishes import Wishes
from tripforge.cities import Lang
from tripforge.dataset import Layout, Manifest
from tripforge.dataset.layout import UidFolder
from tripforge.errors import InputError
from tripforge.hashing import digest, keyed_random
from tripforge.outputs import check_output_file, output_file
from tripforge.planner import Planner
from tripforge.plans import PlanEntry, iter_plans, read_plan_file
from tripforge.sandbox import open_sandbox
from tripforge.trip import Trip

_LEAD_CYCLE = 1000
_SPLIT_FILE_JOB = "generate from-plans"


class _Seed(NamedTuple):
    uid: str
    packed: bytes
    digest: str
    trip: Trip  # as far as the plan tells
    problem: str


def _entries(config: FromPlansConfig) -> Iterator[PlanEntry]:
    folder = config.plans_dir
    if not folder.is_dir() or config.plan_glob == "*.json":
        return iter_plans(folder)
    if shards := UidFolder(folder).shards:
        return (read_plan_file(shards[uid]) for uid in sorted(shards) if fnmatchcase(f"{uid}.json", config.plan_glob))
    try:
        files = sorted(path for path in folder.glob(config.plan_glob) if path.is_file())
    except (ValueError, NotImplementedError) as error:
        raise InputError(f"--plan-glob {config.plan_glob!r} is no pattern for names inside the folder.") from error
    return map(read_plan_file, files)


def _seed(entry: PlanEntry, config: FromPlansConfig) -> _Seed:
    plan = entry.plan if isinstance(entry.plan, dict) else {}
    days = len(plan["itinerary"]) if isinstance(plan.get("itinerary"), list) else 0
    trip = Trip(str(plan.get("start_city")), str(plan.get("target_city")), days, 0)
    problem = (entry.problem or "").replace(str(config.plans_dir), config.plans_dir.name)
    return _Seed(entry.uid, zlib.compress(msgspec.json.encode(entry.plan), 1), digest(entry.plan), trip, problem)


def _load(config: FromPlansConfig) -> list[_Seed]:
    prefixes = tuple(config.excluded_plan_prefixes)
    seeds = [_seed(entry, config) for entry in _entries(config) if not entry.uid.startswith(prefixes)]
    if not seeds:
        raise InputError(f"No plan in {config.plans_dir} is left by --plan-glob and --exclude-plan-prefixes.")
    seeds.sort(key=lambda seed: digest(config.seed, seed.uid) if config.shuffle else seed.uid)
    return seeds[: config.max_seed_plans or None]


def _language(config: FromPlansConfig, seeds: list[_Seed]) -> Lang | None:
    if config.lang != "auto":
        return config.lang
    langs = Counter(seed.trip.lang for seed in seeds if seed.trip.days)
    return max(langs, key=lambda lang: (langs[lang], lang), default=None)


def generate_from_plans(config: FromPlansConfig, registry: Catalog = DEFAULT_REGISTRY) -> Manifest:
    """Write a dataset and return its manifest. A record depends on its own plan, not on the plans beside it."""
    if config.output_dir.resolve() == config.plans_dir.resolve():
        raise InputError(f"--output-dir is the plans' own folder, {config.plans_dir}. Choose another.")
    layout = Layout(config.output_dir)
    if config.split_file:
        sources = (config.plans_dir, layout.records_folder, layout.manifest_file, layout.uids_file)
        check_output_file(config.split_file, _SPLIT_FILE_JOB, sources=sources)
    registry = registry.with_plugins(config.plugin)
    wishes = Wishes(config, registry)
    seeds = _load(config)
    planner = Planner(open_sandbox(config.sandbox, _language(config, seeds), data=config.plans_dir))

    def task(slot: int, run_key: str) -> Task:
        variant, index = divmod(slot, len(seeds))
        seed = seeds[index]
        key = f"{run_key}/{seed.uid}/{seed.digest}/{variant}"
        wish = wishes.of(slot, plan_index=index, lead_index=keyed_random(key, "lead").randrange(_LEAD_CYCLE))
        return Task(slot, key, wish, (seed.trip,), seed.uid, seed.packed, seed.problem)

    identity = {"seed_plans": len(seeds), "plans": digest([(seed.uid, seed.digest) for seed in seeds])[:16]}
    source = Source(task, len(seeds) * config.variants_per_plan, identity)
    manifest = generate(config, config.output_dir, planner, registry, source)
    if config.split_file:
        with output_file(config.split_file, _SPLIT_FILE_JOB) as stream:
            stream.write(layout.uids_file.read_bytes())
    return manifest
