"""The run loop: fill numbered slots until the first N distinct records are known, then write the manifest."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from catalogs.catalog import Catalog
from synthetic_query_generation.config import FromPlansConfig, SamplingConfig, SplitConfig
from synthetic_query_generation.exclusion import excluded_signatures
from synthetic_query_generation.manifest import dataset_manifest
from synthetic_query_generation.records import RecordMaker
from synthetic_query_generation.slots import JOB, Outcome, Slot, Slots, earlier_dataset, private_splits_in
from synthetic_query_generation.tasks import Task
from tripforge.batching import batched
from tripforge.cities import Lang
from tripforge.console import progress
from tripforge.dataset import MANIFEST_FILE, UIDS_FILE, Layout, Manifest
from tripforge.dataset.layout import wants_shards
from tripforge.errors import InputError
from tripforge.hashing import digest
from tripforge.outputs import finished_elsewhere, output_folder
from tripforge.planner import Planner
from tripforge.workers import default_workers, parallel_map

# A record is made in the same way by every tripforge with this number. Raise it with any change to the bytes.
GENERATOR_REVISION = 3
_HOPELESS = 60  # slots in a row without a record, after which our own planner is asked no more
_SMALLEST_BATCH, _LARGEST_BATCH = 32, 256  # tasks that a worker gets at a time
_BATCHES_A_WORKER = 4  # at the least, so that the workers end together
_SORTED_AT_ONCE = 20_000  # tasks, which bounds the memory that they take
_QUOTA_SLACK = 0.05  # a quota is missed if it lacks more than this share of all the records
_PROBE = 2  # slots tried at a time until the first record shows that the settings can be met


class Source(NamedTuple):
    """Where seed plans come from."""

    task: Callable[[int, str], Task]  # from a slot and the run's key
    slots: int | None = None  # how many there are, if not endless
    settings: dict[str, Any] | None = None  # what identifies it


def generate(config: SamplingConfig, folder: Path, planner: Planner, catalog: Catalog, source: Source) -> Manifest:
    """Make, resume, extend or merge the dataset in `folder`. It may hold fewer records than were asked for."""
    sandbox = planner.sandbox
    excluded = excluded_signatures(config.exclude, sandbox, catalog)
    settings = config.record_settings() | (source.settings or {})
    settings |= {
        "lang": sandbox.lang,
        "generator_revision": GENERATOR_REVISION,
        "sandbox_fingerprint": sandbox.fingerprint,
        "kinds": digest(list(catalog.kinds), catalog.names(), catalog.plugin_digests)[:16],
        "excluded_queries": digest(excluded)[:16] if excluded else None,
        "avoided_places": digest(planner.avoid)[:16] if any(planner.avoid.values()) else None,
    }
    flat = isinstance(config, FromPlansConfig) and config.flat_output
    with output_folder(folder, JOB, settings, sources=[sandbox.root], earlier=earlier_dataset) as output:
        output.require_free(UIDS_FILE, MANIFEST_FILE)
        sharded = not flat and wants_shards(config.layout, config.num_records, Layout(folder))
        slots = Slots(output, flat=flat, sharded=sharded, seed_plans=config.keeps_seed_plans)
        _refuse_other_extent(config, slots)
        parts = {part: finished_elsewhere(part, JOB, settings) for part in _merged_parts(config, sandbox.lang)}
        private = private_splits(config, folder, sandbox.lang)
        slots.keep_private(private)
        for part, is_whole in parts.items():
            slots.adopt(part, is_whole, config.num_records)
        # An exclusion starts fresh streams, so that the same seed does not give the excluded seed plans again.
        # So does a plugin or a phrasebook, or a private test made with one would repeat the public split.
        key = digest(config.stream_key, excluded, *catalog.plugin_digests)
        run = _Run(config, slots, RecordMaker(config, planner, catalog), source, key)
        filled = run.part() if config.shard else run.whole(excluded)
        slots.put_in_order()
        manifest = dataset_manifest(config, settings, catalog, Layout(folder, flat), filled)
        manifest.missed_quotas = run.missed_quotas(filled) + _empty_splits(config, filled)
        manifest.private_splits = private
        output.write_text(UIDS_FILE, "".join(f"{slot.uid}\n" for slot in filled if slot.uid))
        output.write_json(MANIFEST_FILE, manifest)
    return manifest


def private_splits(config: SamplingConfig, folder: Path, lang: Lang) -> list[str]:
    """Those that this run names, that an earlier run in the folder named, or that a merged part has."""
    named = config.private_splits if isinstance(config, SplitConfig) else frozenset()
    return sorted(named.union(*map(private_splits_in, [folder, *_merged_parts(config, lang)])))


def _merged_parts(config: SamplingConfig, lang: Lang) -> list[Path]:
    """The datasets to merge. `build` keeps its own in a folder named for the language."""
    return [part / lang if (part / lang).is_dir() else part for part in config.merge]


def _refuse_other_extent(config: SamplingConfig, slots: Slots) -> None:
    folder = slots.folder.path
    if (made := sum(bool(slot.uid) for slot in slots.filled.values())) > config.num_records:
        raise InputError(f"{folder} already holds {made} records. Ask for at least as many, or use a new folder.")
    part, parts = config.shard_part
    if any(number % parts != part for number in slots.filled):
        raise InputError(f"{folder} holds records that are not of --shard {config.shard}. Give each its own folder.")


def _empty_splits(config: SamplingConfig, filled: Sequence[Slot]) -> list[str]:
    empty = config.splits.keys() - {slot.split for slot in filled if slot.uid}
    return [] if config.shard else [f"split {name}: no record" for name in sorted(empty)]


def _dealt(config: SamplingConfig, task: Task) -> list[str]:
    """What the user's quotas ask of one task."""
    wish, trip = task.wish, task.trips[0]
    values = [f"{'with' if wanted else 'without'} {name}" for name, wanted in (wish.keys | wish.families).items()]
    values += [f"difficulty {wish.level}"] if wish.level else []
    values += [f"goal {wish.goal}"] if wish.goal else []
    if isinstance(config, SplitConfig):
        values += [f"to {trip.target_city}"] if config.city_quota else []
        values += [f"{trip.days}-day trips"] if config.days_quota else []
    return values


def _batches(tasks: list[Task], workers: int | None) -> Iterator[list[Task]]:
    """Tasks on one route share blind plans, and those to one city its tables, so they stay together as far as they can.

    A cluster's number of `workers` is not known, and it gets small batches.
    """
    enough = max(len(tasks) // (_BATCHES_A_WORKER * workers) if workers else 0, _SMALLEST_BATCH)

    def route(task: Task) -> tuple[str, str]:
        return task.trips[0].target_city, task.trips[0].start_city

    def ends_before(task: Task, batch: list[Task]) -> bool:
        if len(batch) < _SMALLEST_BATCH or route(task) == route(batch[-1]):
            return len(batch) == _LARGEST_BATCH
        return len(batch) >= min(enough, _LARGEST_BATCH) or route(task)[0] != route(batch[-1])[0]

    batch: list[Task] = []
    for task in sorted(tasks, key=lambda task: (route(task), task.trips[0])):
        if ends_before(task, batch):
            yield batch
            batch = []
        batch.append(task)
    if batch:
        yield batch


def _clash(slot: Slot, signatures: set[str], excluded: set[str], plan_splits: dict[str, str]) -> str | None:
    """Why a record cannot join the earlier ones."""
    if slot.signature in signatures:
        return "duplicate_signature"
    if excluded & {slot.signature, slot.outline}:
        return "excluded"
    if plan_splits.get(slot.plan_digest, slot.split) != slot.split:
        return "seed_plan_in_another_split"
    return None


def _make_all(maker: RecordMaker, tasks: list[Task]) -> list[Outcome]:
    return list(map(maker, tasks))


class _Run:
    def __init__(self, config: SamplingConfig, slots: Slots, maker: RecordMaker, source: Source, key: str) -> None:
        self._config, self._slots, self._maker, self._source, self._key = config, slots, maker, source, key

    def part(self) -> list[Slot]:
        """This part's share of the first N slots. The merge finds the duplicates and makes up for them."""
        part, parts = self._config.shard_part
        numbers = range(part, min(self._config.num_records, self._source.slots or self._config.num_records), parts)
        self._fill(numbers)
        return [self._slots.filled[number] for number in numbers if number in self._slots.filled]

    def whole(self, excluded: set[str]) -> list[Slot]:
        """The slots in order, up to the one that completes the dataset."""
        wanted, total = self._config.num_records, self._source.slots
        filled: list[Slot] = []
        signatures: set[str] = set()
        plan_splits: dict[str, str] = {}
        failures = 0
        for number in count() if total is None else range(total):
            if number not in self._slots.filled:
                end = number + (wanted - len(signatures) if signatures else min(wanted, _PROBE))
                self._fill(range(number, end if total is None else min(end, total)))
            if not (slot := self._slots.filled.get(number)):
                break
            filled.append(slot)
            if slot.uid and (clash := _clash(slot, signatures, excluded, plan_splits)):
                self._slots.reject(slot, clash)
            if slot.uid:
                signatures.add(slot.signature)
                plan_splits[slot.plan_digest] = slot.split
            failures = 0 if slot.uid else failures + 1
            if len(signatures) == wanted or (total is None and failures == _HOPELESS):
                break
        for slot in self._slots.filled.values():
            if slot.uid and slot.number >= len(filled):
                self._slots.reject(slot, "after_giving_up")
        return filled

    def missed_quotas(self, filled: Sequence[Slot]) -> list[str]:
        """A slot that gives no record is made up for by a later one, which may have been dealt other values."""
        if all(slot.uid for slot in filled):
            return []
        dealt = [_dealt(self._config, self._source.task(slot.number, self._key)) for slot in filled]
        kept = [values for values, slot in zip(dealt, filled, strict=True) if slot.uid]
        wanted, got = (Counter(chain.from_iterable(values)) for values in (dealt[: len(kept)], kept))
        slack = max(2, _QUOTA_SLACK * len(kept))
        return [
            f"{value}: {got[value]:,} records instead of {wanted[value]:,}"
            for value in sorted(wanted)
            if wanted[value] - got[value] > slack
        ]

    def _fill(self, numbers: Sequence[int]) -> None:
        """Work on the slots that are not yet filled."""
        config = self._config
        numbers = [number for number in numbers if number not in self._slots.filled]
        tasks = (
            [self._source.task(number, self._key) for number in window] for window in batched(numbers, _SORTED_AT_ONCE)
        )
        workers = None if config.scheduler else config.workers or default_workers()
        batches = parallel_map(
            partial(_make_all, self._maker),
            (batch for window in tasks for batch in _batches(window, workers)),
            workers=config.workers,
            chunk_size=1,
            scheduler=config.scheduler,
        )
        made: Counter[bool] = Counter(bool(slot.uid) for slot in self._slots.filled.values())
        for outcome in progress(chain.from_iterable(batches), "Proving requirements", len(numbers)):
            self._slots.add(outcome)
            made[bool(outcome.slot.uid)] += 1
            if self._source.slots is None and made[False] >= _HOPELESS and not made[True]:
                break
