"""Bare trip requests, for a planner to solve."""

from catalogs.constraints import basic_constraints, compose_text
from synthetic_query_generation.config import SeedQueryConfig
from synthetic_query_generation.trips import Trips
from tripforge.cities import Lang
from tripforge.dataset import MANIFEST_FILE
from tripforge.hashing import keyed_random
from tripforge.outputs import output_folder, stamped_settings
from tripforge.queries import check_uid
from tripforge.results import Result
from tripforge.sandbox import open_sandbox


class SeedQueriesManifest(Result, kw_only=True):
    mode: str = "seed_queries"
    num_records_generated: int
    lang: Lang
    seed: int
    format_version: int = 1


def generate_seed_queries(config: SeedQueryConfig) -> SeedQueriesManifest:
    """Write `<prefix>_<NNNNN>.json` files and return the manifest. With a sandbox, every trip can be made on it."""
    check_uid(config.uid_prefix, "--uid-prefix")
    trips = Trips(config, config.lang, open_sandbox(config.sandbox) if config.sandbox else None)
    manifest = SeedQueriesManifest(num_records_generated=config.num_records, lang=config.lang, seed=config.seed)
    settings = config.record_settings() | {"num_records": config.num_records}
    with output_folder(config.output_dir, "generate seed-queries", settings, earlier=stamped_settings) as folder:
        for index in range(config.num_records):
            trip = trips.trip(index, keyed_random(config.seed, "trip", index))
            constraints = [basic for basic in basic_constraints(trip) if basic.key in ("trip_days", "people_number")]
            sentences, text = compose_text(trip, constraints, [0, 0], config.lang, "list")
            uid = f"{config.uid_prefix}_{index + 1:05d}"
            record = {"uid": uid, "tag": config.tag, **trip.as_fields()}
            record["hard_logic_py"] = [constraint.program for constraint in constraints]
            folder.write_json(f"{uid}.json", record | {"hard_logic_nl": sentences, "nature_language": text})
        folder.write_json(MANIFEST_FILE, manifest)
    return manifest
