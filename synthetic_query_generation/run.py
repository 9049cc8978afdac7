"""The run loop: fill numbered slots until the first N distinct records are known, then write the manifest."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from synthetic_query_generation.config import FromPlansConfig, SamplingConfig, SplitConfig
from synthetic_query_generation.exclusion import excluded_signatures
from synthetic_query_generation.journal import Entry, Journal, Outcome
from synthetic_query_generation.manifest import Manifest, dataset_manifest
from synthetic_query_generation.records import RecordMaker, Task
from synthetic_query_generation.registry import ConstraintGeneratorRegistry
from tripforge.console import progress
from tripforge.errors import InputError
from tripforge.hashing import digest, file_sha256
from tripforge.planner import Planner
from tripforge.workers import parallel_map
from tripforge.writing import write_json, write_text

# A record is made in the same way by every tripforge with this number. Raise it with any change to the bytes.
GENERATOR_REVISION = 2
_HOPELESS = 60  # slots in a row without a record, after which our own planner is asked no more
_SMALLEST_BATCH, _LARGEST_BATCH = 32, 128  # tasks that a worker gets at a time
_QUOTA_SLACK = 0.05  # a quota is missed if it lacks more than this share of all the records
_PROBE = 2  # slots tried at a time until the first record shows that the settings can be met


class Source(NamedTuple):
    """Where seed plans come from."""

    task: Callable[[int, str], Task]  # from a slot and the run's key
    slots: int | None = None  # how many there are, if not endless
    settings: dict[str, Any] | None = None  # what identifies it


def generate(
    config: SamplingConfig, folder: Path, planner: Planner, registry: ConstraintGeneratorRegistry, source: Source
) -> Manifest:
    """Make, resume, extend or merge the dataset in `folder`. It may hold fewer records than were asked for."""
    excluded = excluded_signatures(config.exclude, planner.sandbox.lang)
    settings = config.record_settings() | (source.settings or {})
    settings |= {
        "lang": planner.sandbox.lang,
        "generator_revision": GENERATOR_REVISION,
        "sandbox_fingerprint": planner.sandbox.fingerprint,
        "kinds": digest(list(registry.kinds), registry.names(), sorted(map(file_sha256, config.plugin)))[:16],
        "excluded_queries": digest(excluded)[:16] if excluded else None,
        "avoided_places": digest(planner.avoid)[:16] if any(planner.avoid.values()) else None,
    }
    flat = isinstance(config, FromPlansConfig) and config.flat_output
    with Journal(folder, settings, flat=flat, seed_plans=config.keeps_seed_plans).opened() as journal:
        if (made := sum(bool(entry.uid) for entry in journal.entries.values())) > config.num_records:
            raise InputError(f"{folder} already holds {made} records. Ask for at least as many, or use a new folder.")
        part, parts = config.shard_part
        if any(slot % parts != part for slot in journal.entries):
            raise InputError(
                f"{folder} holds records that are not of --shard {config.shard}. Give each its own folder."
            )
        for shard in config.merge:
            inner = shard / planner.sandbox.lang  # where `build` keeps the dataset
            journal.adopt(inner if inner.is_dir() else shard, config.num_records)
        # An exclusion starts fresh streams, so that the same seed does not give the excluded seed plans again.
        run_key = digest(config.stream_key, excluded)
        run = _Run(config, journal, RecordMaker(config, planner, registry), source, run_key)
        entries = run.shard() if config.shard else run.whole(excluded)
        journal.rewrite()
        manifest = dataset_manifest(config, settings, registry, journal, entries)
        manifest["missed_quotas"] = run.missed_quotas(entries)
        write_text(folder / "uids.txt", "".join(f"{entry.uid}\n" for entry in entries if entry.uid))
        write_json(folder / "manifest.json", manifest)
    return manifest


def _dealt(config: SamplingConfig, task: Task) -> list[str]:
    """What the user's quotas ask of one task."""
    wish, trip = task.wish, task.trips[0]
    values = [f"{'with' if wanted else 'without'} {name}" for name, wanted in (wish.keys | wish.families).items()]
    values += [f"difficulty {wish.level}"] if wish.level else []
    if isinstance(config, SplitConfig):
        values += [f"to {trip.target_city}"] if config.city_quota else []
        values += [f"{trip.days}-day trips"] if config.days_quota else []
    return values


def _batches(tasks: list[Task]) -> Iterator[list[Task]]:
    """Tasks on one route share blind plans, so they stay together as far as the size of a batch allows."""

    def route(task: Task) -> tuple[str, str]:
        return task.trips[0].target_city, task.trips[0].start_city

    batch: list[Task] = []
    for task in sorted(tasks, key=lambda task: (route(task), task.trips[0])):
        if len(batch) == _LARGEST_BATCH or (len(batch) >= _SMALLEST_BATCH and route(task) != route(batch[-1])):
            yield batch
            batch = []
        batch.append(task)
    if batch:
        yield batch


def _make_all(maker: RecordMaker, tasks: list[Task]) -> list[Outcome]:
    return list(map(maker, tasks))


class _Run:
    def __init__(self, config: SamplingConfig, journal: Journal, maker: RecordMaker, source: Source, key: str) -> None:
        self._config, self._journal, self._maker, self._source, self._key = config, journal, maker, source, key

    def shard(self) -> list[Entry]:
        """This shard's share of the first N slots. The merge finds the duplicates and makes up for them."""
        part, parts = self._config.shard_part
        slots = range(part, min(self._config.num_records, self._source.slots or self._config.num_records), parts)
        self._fill(slots)
        return [self._journal.entries[slot] for slot in slots if slot in self._journal.entries]

    def whole(self, excluded: set[str]) -> list[Entry]:
        """Entries in slot order, up to the one that completes the dataset."""
        wanted, total = self._config.num_records, self._source.slots
        entries: list[Entry] = []
        signatures: set[str] = set()
        plan_splits: dict[str, str] = {}
        failures = 0
        for slot in count() if total is None else range(total):
            if slot not in self._journal.entries:
                end = slot + (wanted - len(signatures) if signatures else min(wanted, _PROBE))
                self._fill(range(slot, end if total is None else min(end, total)))
            if not (entry := self._journal.entries.get(slot)):
                break
            entries.append(entry)
            if entry.uid and (entry.signature in signatures or excluded & {entry.signature, entry.outline}):
                self._journal.reject(entry, "duplicate_signature" if entry.signature in signatures else "excluded")
            elif entry.uid and plan_splits.setdefault(entry.plan_digest, entry.split) != entry.split:
                self._journal.reject(entry, "seed_plan_in_another_split")
            elif entry.uid:
                signatures.add(entry.signature)
            failures = 0 if entry.uid else failures + 1
            if len(signatures) == wanted or (total is None and failures == _HOPELESS):
                break
        for entry in self._journal.entries.values():
            if entry.uid and entry.slot >= len(entries):
                self._journal.reject(entry, "after_giving_up")
        return entries

    def missed_quotas(self, entries: Sequence[Entry]) -> list[str]:
        """A slot that gives no record is made up for by a later one, which may have been dealt other values."""
        if all(entry.uid for entry in entries):
            return []
        dealt = [_dealt(self._config, self._source.task(entry.slot, self._key)) for entry in entries]
        kept = [values for values, entry in zip(dealt, entries, strict=True) if entry.uid]
        wanted, got = (Counter(chain.from_iterable(slots)) for slots in (dealt[: len(kept)], kept))
        slack = max(2, _QUOTA_SLACK * len(kept))
        return [
            f"{value}: {got[value]:,} records instead of {wanted[value]:,}"
            for value in sorted(wanted)
            if wanted[value] - got[value] > slack
        ]

    def _fill(self, slots: Sequence[int]) -> None:
        """Work on the slots that have no entry."""
        config = self._config
        tasks = [self._source.task(slot, self._key) for slot in slots if slot not in self._journal.entries]
        batches = parallel_map(
            partial(_make_all, self._maker),
            _batches(tasks),
            workers=config.workers,
            chunk_size=1,
            scheduler=config.scheduler,
        )
        made: Counter[bool] = Counter(bool(entry.uid) for entry in self._journal.entries.values())
        for outcome in progress(chain.from_iterable(batches), "Proving requirements", len(tasks)):
            self._journal.add(outcome)
            made[bool(outcome.entry.uid)] += 1
            if self._source.slots is None and made[False] >= _HOPELESS and not made[True]:
                break
