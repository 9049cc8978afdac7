"""Plans in the benchmark's JSON form, and the one reader for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from tripforge.dataset.layout import SEED_PLANS_FOLDER, UidFolder
from tripforge.dataset.shards import StoredFile
from tripforge.errors import InputError
from tripforge.hashing import digest
from tripforge.queries import Trip, check_uid
from tripforge.reading import JSONL_ENDINGS, format_of, iter_jsonl, read_json

Plan = dict[str, Any]
Activity = dict[str, Any]

MEALS = ("breakfast", "lunch", "dinner")
INTERCITY: tuple[Literal["train", "airplane"], ...] = ("train", "airplane")
JOURNEY_MODES = ("walk", "metro", "taxi")
SERVICE_ID_KEYS = {"train": "TrainID", "airplane": "FlightID"}
_FORMS = 'Give a folder of <uid>.json, or JSONL of {"uid", "plan"}.'


@dataclass(frozen=True, slots=True)
class PlanEntry:
    uid: str
    plan: Any  # whatever the file held; `{}` if it could not be read
    problem: str | None = None  # why it could not be read


def trip_of(plan: Plan) -> Trip:
    """The trip that a plan which passes the schema says it is for."""
    return Trip(plan["start_city"], plan["target_city"], len(plan["itinerary"]), int(plan["people_number"]))


def plan_digest(trip: Trip, itinerary: Any) -> str:
    """What makes two plans the same one. Other keys that a planner adds, such as its running time, do not count."""
    party = {"people_number": trip.people, "start_city": trip.start_city, "target_city": trip.target_city}
    return digest(party | {"itinerary": itinerary})[:16]


def read_plan_file(file: StoredFile) -> PlanEntry:
    """One `<uid>.json`. A broken file is an agent's bad answer, so it is an entry with a problem and not an error."""
    try:
        return PlanEntry(file.stem, read_json(file, allow_nan=True))
    except InputError as error:
        if not isinstance(file, Path):  # a damaged shard is no agent's doing
            raise
        return PlanEntry(file.stem, {}, str(error))


def _plan_lines(path: Path) -> Iterator[PlanEntry]:
    for where, line in iter_jsonl(path, allow_nan=True):
        if not isinstance(line, dict) or not {"uid", "plan"} <= line.keys():
            found = ", ".join(line) if isinstance(line, dict) else type(line).__name__
            raise InputError(f'{where} must be {{"uid": ..., "plan": ...}}, but it has: {found}.')
        yield PlanEntry(check_uid(line["uid"], where), line["plan"])


def iter_plans(path: Path | str) -> Iterator[PlanEntry]:
    """Stream a folder of `<uid>.json` or JSONL of `{"uid", "plan"}`. No plan, or a repeated uid, is an error."""
    path = Path(path)
    if not path.is_dir() and not (path.exists() and format_of(path) in JSONL_ENDINGS):
        problem = "is not a JSONL file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}. {_FORMS}")
    seen: set[str] = set()
    for entry in map(read_plan_file, UidFolder(path).files()) if path.is_dir() else _plan_lines(path):
        if entry.uid in seen:
            raise InputError(f"{path} has the uid {entry.uid!r} twice. Keep one plan for each query.")
        seen.add(entry.uid)
        yield entry
    if not seen:
        seed_plans = path / SEED_PLANS_FOLDER
        remedy = f"This dataset's own are in {seed_plans}." if seed_plans.is_dir() else _FORMS
        raise InputError(f"{path} holds no plans. {remedy}")
