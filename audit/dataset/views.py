"""Records as the report page shows them, packed in compressed batches that the page opens when it needs them."""

from base64 import b64encode
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import msgspec

from tripforge.dataset import DatasetRecord
from tripforge.plans import Activity
from tripforge.writing import gzip_bytes

_BATCH = 200


class Listing(NamedTuple):
    """What the page lists and searches."""

    uid: str
    start: str
    target: str
    days: int
    people: int
    split: str | None
    level: str | None
    blind: tuple[int, int]  # how many requirement-blind plans meet the query, of how many
    keys: list[str]
    text: str


class View(NamedTuple):
    head: Listing
    body: bytes  # JSON: entries, programs, the seed plan's days, and each counter-plan's
    counter_plans: int


def _row(activity: Activity) -> tuple[Any, ...]:
    """The fields that `stopOf` in report.js names."""
    legs = activity["transports"]
    journey = None
    if legs:
        ride = legs[len(legs) // 2]
        journey = ride["mode"], legs[0]["start_time"], legs[-1]["end_time"], ride["cost"], ride.get("cars")
    place = activity.get("position") or (
        f"{activity.get('TrainID') or activity['FlightID']} {activity['start']} → {activity['end']}"
    )
    times = activity["start_time"], activity["end_time"]
    return activity["type"], place, *times, activity["cost"], activity.get("rooms"), journey


def _days(plan: Any, seed_plan: Any = None) -> list[Any] | None:
    """A plan's rows by day, with None for a day that is as in the seed plan. None for a missing or malformed plan."""
    try:
        shared = seed_plan["itinerary"] if seed_plan else []
        return [
            None if [day] == shared[index : index + 1] else list(map(_row, day["activities"]))
            for index, day in enumerate(plan["itinerary"])
        ]
    except (LookupError, TypeError, AttributeError):
        return None


def view_of(record: DatasetRecord, seed_plan: Any, counter_plans: Any) -> View:
    generation, seed = record.generation_profile, _days(seed_plan)
    counters = [_days(plan, seed_plan) for plan in counter_plans] if seed and isinstance(counter_plans, list) else []
    measured = generation.difficulty
    head = Listing(
        *(record.uid, record.start_city, record.target_city, record.days, record.people_number),
        split=generation.split,
        level=measured.level if measured else None,
        blind=(measured.blind_passes, measured.blind_plans) if measured else (0, 0),
        keys=generation.constraint_keys,
        text=record.nature_language,
    )
    body = msgspec.json.encode([record.hard_logic_nl, record.hard_logic_py, seed, counters])
    return View(head, body, len(counters) - counters.count(None))


def packed(json: bytes) -> str:
    return b64encode(gzip_bytes(json, level=5)).decode()


class Gallery:
    """The views of one dataset, and the counts behind its charts."""

    def __init__(self) -> None:
        self.counts: defaultdict[str, Counter[Any]] = defaultdict(Counter)
        self._batches: list[tuple[str, str]] = []
        self._waiting: list[View] = []

    def add(self, view: View) -> None:
        head = view.head
        self.counts["key"].update(head.keys)
        for name in ("target", "days", "level"):
            self.counts[name][getattr(head, name)] += 1
        self.counts["total"].update(
            records=1, counter_plans=view.counter_plans, blind_passes=head.blind[0], blind_plans=head.blind[1]
        )
        self._waiting.append(view)
        if len(self._waiting) == _BATCH:
            self._pack()

    def batches(self) -> list[tuple[str, str]]:
        """For each batch, its heads and its bodies: JSON lists, gzipped, in base 64."""
        self._pack()
        return self._batches

    def _pack(self) -> None:
        if views := self._waiting:
            heads = msgspec.json.encode([view.head for view in views])
            self._batches.append((packed(heads), packed(b"[%b]" % b",".join(view.body for view in views))))
            self._waiting = []
