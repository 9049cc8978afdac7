"""Clean queries to plant faults in: the user's own, or new ones in the catalog's wording."""

from collections.abc import Iterator
from itertools import islice, permutations
from pathlib import Path
from random import Random

from catalogs.catalog import UNSAMPLED_FAMILIES
from catalogs.constraints import (
    KINDS,
    STYLES,
    Constraint,
    Context,
    Habits,
    Kind,
    basic_constraints,
    compose_text,
    either,
)
from catalogs.plugins import Plugins, load_catalog
from tripforge.errors import InputError
from tripforge.hashing import keyed_random
from tripforge.planner import ImpossibleTrip, Planner
from tripforge.queries import Query, Trip, iter_queries
from tripforge.reading import iter_jsonl
from tripforge.sandbox import Sandbox

_QUERIES_PER_PLAN = 8
_TRIES_A_ROUTE = 20  # without a plan, after which the sandbox is taken to have none
_REMEDY = "Give another --sandbox, or --queries."


def _constraints(context: Context, kinds: list[Kind]) -> list[Constraint]:
    rng = context.rng
    drawn = filter(None, (kind.sample(context) for kind in rng.sample(kinds, len(kinds))))
    chosen = list(islice(drawn, rng.randint(4, 7)))
    if rng.random() < 0.5:
        chosen.append(either(chosen.pop(), chosen.pop()))
        rng.shuffle(chosen)
    return basic_constraints(context.trip) + chosen


def _query(uid: str, context: Context, kinds: list[Kind]) -> Query:
    trip, rng = context.trip, context.rng
    constraints = _constraints(context, kinds)
    phrasings = [rng.randrange(constraint.kind.phrasings) for constraint in constraints]
    _, text = compose_text(trip, constraints, phrasings, trip.lang, rng.choice(STYLES))
    ends = {"start_city": trip.start_city, "target_city": trip.target_city}
    programs = [constraint.program for constraint in constraints]
    record = {"uid": uid, **ends, "days": trip.days, "people_number": trip.people}
    return Query.from_record(record | {"hard_logic_py": programs, "nature_language": text})


def _contexts(sandbox: Sandbox, rng: Random) -> Iterator[Context]:
    planner = Planner(sandbox)
    routes = list(permutations(sandbox.cities, 2))
    if not routes:
        raise InputError(f"A trip needs two cities, and the sandbox has fewer. {_REMEDY}")
    failures = 0
    while True:
        trip = Trip(*rng.choice(routes), days=rng.randint(2, 5), people=rng.randint(1, 6))
        try:
            plan, *usual = (planner.plan(trip, rng) for _ in range(4))
        except ImpossibleTrip as impossible:
            failures += 1
            if failures > _TRIES_A_ROUTE * len(routes):
                raise InputError(f"No trip can be planned in the sandbox, as {impossible}. {_REMEDY}") from impossible
            continue
        failures = 0
        yield from [Context(plan, trip, Habits(sandbox.city(trip.target_city), None, usual), rng)] * _QUERIES_PER_PLAN


def sample_queries(sandbox: Sandbox, count: int, seed: int = 0, *, plugin: Plugins = None) -> list[Query]:
    """Lists and paragraphs of every kind and phrasing. They hold on one plan, but are not proved to matter."""
    added = [kind for key, kind in load_catalog(plugin).kinds.items() if key not in load_catalog().kinds]
    kinds = [kind for kind in (*KINDS.values(), *added) if kind.family not in UNSAMPLED_FAMILIES]
    contexts = islice(_contexts(sandbox, keyed_random(seed, "calibration", sandbox.lang)), count)
    return [_query(f"sample_{sandbox.lang}_{number}", context, kinds) for number, context in enumerate(contexts, 1)]


def choose_clean(path: Path, labels: Path | None = None, count: int | None = None, seed: int = 0) -> list[Query]:
    """Up to `count` of a file's queries, without those labelled with a material fault."""
    faulty = set()
    lines = list(iter_jsonl(labels)) if labels else []
    if labels and not lines:
        raise InputError(f"{labels} holds no labels. Leave --labels out if every query is clean.")
    for where, label in lines:
        if not isinstance(label, dict) or "uid" not in label or not isinstance(label.get("kinds"), list):
            raise InputError(
                f'{where} is no label. Write {{"uid": "...", "kinds": ["truncated"]}}, with [] for a clean query.'
            )
        if any(not str(kind).startswith(("source_", "style_")) for kind in label["kinds"]):
            faulty.add(str(label["uid"]))
    clean = [query for query in iter_queries(path) if query.uid not in faulty]
    if not clean:
        raise InputError(f"{labels} marks every query of {path} as faulty. Give some clean ones.")
    return keyed_random(seed, "clean").sample(clean, count) if count and count < len(clean) else clean
