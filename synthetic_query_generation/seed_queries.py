"""Bare trip requests, for a planner to solve."""

from typing import Any

from catalogs.constraints import basic_constraints, compose_text
from synthetic_query_generation.config import SeedQueryConfig
from synthetic_query_generation.trips import Trips
from tripforge.hashing import keyed_random
from tripforge.queries import check_uid
from tripforge.sandbox import open_sandbox
from tripforge.writing import run_folder, write_json


def generate_seed_queries(config: SeedQueryConfig) -> dict[str, Any]:
    """Write `<prefix>_<NNNNN>.json` files and return the manifest. With a sandbox, every trip can be made on it."""
    check_uid(config.uid_prefix, "--uid-prefix")
    trips = Trips(config, config.lang, open_sandbox(config.sandbox) if config.sandbox else None)
    manifest = {
        "mode": "seed_queries",
        "num_records_generated": config.num_records,
        "lang": config.lang,
        "seed": config.seed,
        "format_version": 1,
    }
    with run_folder(config.output_dir, config.record_settings() | {"num_records": config.num_records}) as folder:
        for index in range(config.num_records):
            trip = trips.trip(index, keyed_random(config.seed, "trip", index))
            constraints = [basic for basic in basic_constraints(trip) if basic.key in ("trip_days", "people_number")]
            sentences, text = compose_text(trip, constraints, [0, 0], config.lang, "list")
            uid = f"{config.uid_prefix}_{index + 1:05d}"
            record = {"uid": uid, "tag": config.tag, **trip.as_fields()}
            record["hard_logic_py"] = [constraint.program for constraint in constraints]
            write_json(folder / f"{uid}.json", record | {"hard_logic_nl": sentences, "nature_language": text})
        write_json(folder / "manifest.json", manifest)
    return manifest
