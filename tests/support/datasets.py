"""A small proved dataset made without the generator, and ways to spoil its files."""

from contextlib import contextmanager

from catalogs.constraints import KINDS, Context, Habits, basic_constraints, compose_text
from tripforge.dataset.difficulty import difficulty_of
from tripforge.evaluator import Evaluator
from tripforge.hashing import keyed_random
from tripforge.planner import Planner
from tripforge.planner.counter import CounterSearch
from tripforge.queries import Trip
from tripforge.reading import read_json
from tripforge.writing import gzip_bytes, json_bytes, write_bytes, write_json, write_text

# They follow the four basic constraints in every record.
KEYS = ("total_budget", "required_attraction_names", "forbidden_restaurant_types", "return_departure_earliest")


def _proved(planner, habits, trip, number):
    for attempt in range(50):
        rng = keyed_random(number, attempt)
        plan = planner.plan(trip, rng)
        context = Context(plan, trip, habits, rng)
        basics, sampled = basic_constraints(trip), [KINDS[key].sample(context) for key in KEYS]
        if all(sampled):
            search = CounterSearch(planner, Evaluator(planner.sandbox), plan, rng)
            programs = [constraint.program for constraint in basics + sampled]
            found = [search.find(rule.program, [p for p in programs if p != rule.program]) for rule in sampled]
            if all(found):
                return plan, basics + sampled, [None] * len(basics) + found
    raise AssertionError("no record could be proved")


def write_dataset(root, sandbox, size=4):
    """Records r0, r1, ... for two people and three days. Odd ones are prose, and the last is the test split."""
    name = {city.names.slug: city.name for city in sandbox.cities.values()}
    trip, planner = Trip(name["beijing"], name["shanghai"], 3, 2), Planner(sandbox)
    usual = [planner.plan(trip, keyed_random(number)) for number in range(8)]
    habits = Habits(sandbox.city(trip.target_city), planner.default_plan(trip), usual)
    for number in range(size):
        uid = f"r{number}"
        plan, constraints, counters = _proved(planner, habits, trip, number)
        style = "prose" if number % 2 else "list"
        entries, text = compose_text(trip, constraints, [number] * len(constraints), sandbox.lang, style)
        record = {
            "uid": uid,
            "start_city": trip.start_city,
            "target_city": trip.target_city,
            "days": trip.days,
            "people_number": trip.people,
            "hard_logic_py": [constraint.program for constraint in constraints],
            "hard_logic_nl": entries,
            "nature_language": text,
            "source_plan_uid": f"plan{number}",
            "seed_plan_path": f"seed_plans/{uid}.json",
            "generation_profile": {
                "constraint_keys": [constraint.key for constraint in constraints],
                "constraint_categories": [constraint.category for constraint in constraints],
                "constraint_tags": [constraint.tags for constraint in constraints],
                "constraint_metadata": [constraint.metadata for constraint in constraints],
                "priority_constraint_count": 0,
                "split": "test" if number == size - 1 else "train",
                "difficulty": difficulty_of(8, 0 if number else 4),
            },
        }
        write_json(root / "data" / f"{uid}.json", record)
        write_json(root / "seed_plans" / f"{uid}.json", plan)
        write_bytes(root / "counter_plans" / f"{uid}.json.gz", gzip_bytes(json_bytes(counters)))
    write_text(root / "uids.txt", "".join(f"r{number}\n" for number in range(size)))
    manifest = {
        "format_version": 1,
        "generator": "tripforge",
        "lang": sandbox.lang,
        "num_records_generated": size,
        "sandbox_fingerprint": sandbox.fingerprint,
        "counter_plans": True,
        "splits": {"train": size - 1, "test": 1},
        "rejections": {"no_counter_plan": 3},
    }
    write_json(root / "manifest.json", manifest)
    return root


@contextmanager
def edited(path):
    """The content of a JSON file, written back at the end of the block."""
    content = read_json(path)
    yield content
    write_bytes(path, gzip_bytes(json_bytes(content)) if path.suffix == ".gz" else json_bytes(content))
