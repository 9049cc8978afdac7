"""What a record says of itself: its file, its lists, its seed plan's path, its difficulty and its privacy."""

from collections.abc import Iterator

from msgspec import UNSET

from audit.dataset.folder import Dataset
from audit.findings import PROGRAMS, SENTENCES, Code, Finding
from tripforge.dataset import DatasetRecord, Difficulty, Manifest
from tripforge.dataset.difficulty import difficulty_of
from tripforge.dataset.layout import seed_plan_name
from tripforge.sandbox import Sandbox

BAD_RECORD = Code(
    "bad_record", "error", "A record's uid, lists, cities or seed_plan_path do not fit its files or sandbox.", "source"
)
WRONG_DIFFICULTY = Code("wrong_difficulty", "error", "A record's difficulty does not follow from its counts.", "source")
PRIVACY_MISMATCH = Code(
    "privacy_mismatch", "error", "A record's `private` is at odds with the manifest's private splits.", "source"
)

LEVELS = ("easy", "medium", "hard")
_PARALLEL_LISTS = ("constraint_keys", "constraint_categories", "constraint_tags", "constraint_metadata")


def check_shape(uid: str, record: DatasetRecord, sandbox: Sandbox) -> Iterator[Finding]:
    """The faults that leave nothing else to be checked. `uid` is the file's."""
    if record.uid != uid:
        yield BAD_RECORD.at(uid, "uid", f"The file {uid}.json holds the uid {record.uid!r}.")
    if not (count := len(record.hard_logic_py)):
        yield BAD_RECORD.at(uid, PROGRAMS, "The record has no program.")
    parallel = {name: getattr(record.generation_profile, name) for name in _PARALLEL_LISTS}
    for name, values in (parallel | {SENTENCES.name: record.hard_logic_nl}).items():
        if values is not None and len(values) != count:
            yield BAD_RECORD.at(uid, name, f"{name} has {len(values)} entries, but {PROGRAMS} has {count}.")
    for name in ("start_city", "target_city"):
        if (city := getattr(record, name)) not in sandbox.cities:
            yield BAD_RECORD.at(uid, name, f"The sandbox has no city {city!r}. It has {', '.join(sandbox.cities)}.")


def check_bookkeeping(record: DatasetRecord, dataset: Dataset) -> Iterator[Finding]:
    uid, own_plan = record.uid, seed_plan_name(record.uid)
    # Upstream's path is one of the machine that made the dataset.
    if dataset.is_ours and record.seed_plan_path not in (None, own_plan):
        message = f"It is {record.seed_plan_path!r}, but the record's seed plan is {own_plan}."
        yield BAD_RECORD.at(uid, "seed_plan_path", message, suggestion=own_plan)
    if (difficulty := record.generation_profile.difficulty) and (fault := _difficulty_fault(difficulty)):
        yield WRONG_DIFFICULTY.at(uid, "difficulty", fault)
    if record.private is not UNSET and not dataset.manifest_fault:
        yield from check_privacy(uid, record.split, dataset.manifest, is_private=record.private)


def check_privacy(uid: str, split: str, manifest: Manifest, *, is_private: bool) -> Iterator[Finding]:
    if is_private != (split in manifest.private_splits):
        own, listed = ("is", "does not list") if is_private else ("is not", "lists")
        message = f"The record {own} private, but the manifest {listed} its split {split} as private."
        yield PRIVACY_MISMATCH.at(uid, "private", message)


def _difficulty_fault(stated: Difficulty) -> str | None:
    counts = f"{stated.blind_passes} of {stated.blind_plans} blind plans pass"
    if not 0 <= stated.blind_passes <= stated.blind_plans:
        return f"It says that {counts}."
    derived = difficulty_of(stated.blind_plans, stated.blind_passes)
    if stated.rated_by is not UNSET:  # the level does not come from these counts
        if stated.level not in LEVELS:
            return f"It is {stated.level!r}, which is none of {', '.join(LEVELS)}."
    elif stated.level != derived.level:
        return f"It is {stated.level}, but {counts}, which is {derived.level}."
    if stated.blind_pass_rate != derived.blind_pass_rate:
        return f"Its pass rate is {stated.blind_pass_rate}, but {counts}."
    return None
