"""Records as the dataset's page shows them, and the counts behind its charts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from tripforge.dataset import DatasetRecord, Layout, StoredFile
from tripforge.dsl import compile_program
from tripforge.pages import Shelf
from tripforge.plan_views import PlanRows, plan_rows
from tripforge.sandbox import Sandbox

# How many records a page lists, by the dataset's layout. Each takes half as much room as it does in shards.
_MOST_LISTED, _MOST_LISTED_OF_SHARDS = 10_000, 200


class Listing(NamedTuple):
    """What the page lists and filters by."""

    uid: str
    start: str
    target: str
    days: int
    people: int
    split: str | None
    level: str | None
    keys: list[str]


class View(NamedTuple):
    head: Listing
    text: str
    body: bytes | None  # JSON, with the fields that `recordView` in dataset.js names; None if it is only counted
    totals: dict[str, int]


def _counter_view(plan: Any, seed_plan: Any, program: str, sandbox: Sandbox | None) -> tuple[PlanRows, str] | None:
    """The days in which a counter-plan differs from the seed plan, and why its program does not hold on it."""
    if plan is None or (rows := plan_rows(plan, like=seed_plan)) is None:
        return None
    return rows, compile_program(program).run(plan, sandbox).reason if sandbox else ""


def _goal(record: DatasetRecord) -> list[object] | None:
    """The wish of a preference query, with its typical score and the best found."""
    parts = record.preference, record.preference_typical, record.preference_best
    return [None if part is msgspec.UNSET else part for part in parts] if record.preference else None


def last_listed(layout: Layout, files: Sequence[StoredFile]) -> str:
    """The page lists the records up to this file name. A uid is a hash, so they are a fair sample."""
    listed = files[: _MOST_LISTED_OF_SHARDS if layout.is_sharded else _MOST_LISTED]
    return listed[-1].name if listed else ""


def view_of(
    record: DatasetRecord, seed_plan: Any, counter_plans: Any, sandbox: Sandbox | None, *, listed: bool
) -> View:
    generation = record.generation_profile
    counter_plans = counter_plans if isinstance(counter_plans, list) else []
    measured = generation.difficulty
    passes, blind_plans = (measured.blind_passes, measured.blind_plans) if measured else (0, 0)
    head = Listing(
        *(record.uid, record.start_city, record.target_city, record.days, record.people_number),
        split=generation.split,
        level=measured.level if measured else None,
        keys=generation.constraint_keys,
    )
    counters = sum(isinstance(plan, dict) for plan in counter_plans)
    totals = {"counter_plans": counters, "blind_passes": passes, "blind_plans": blind_plans}
    if not listed:
        return View(head, "", None, totals)
    seed, pairs = plan_rows(seed_plan), zip(counter_plans, record.hard_logic_py, strict=False)
    body = {
        "text": record.nature_language,
        "sentences": record.hard_logic_nl,
        "programs": record.hard_logic_py,
        "seed": seed,
        "counters": [_counter_view(plan, seed_plan, program, sandbox) for plan, program in pairs] if seed else [],
        "goal": _goal(record),
        "blind": (passes, blind_plans),
    }
    return View(head, record.nature_language, msgspec.json.encode(body), totals)


class Gallery:
    """The views of one dataset. Without a sandbox, its page has no maps."""

    def __init__(self, sandbox: Sandbox | None) -> None:
        self.sandbox = sandbox
        self.shelf = Shelf()
        self.counts: defaultdict[str, Counter[Any]] = defaultdict(Counter)

    def add(self, view: View) -> None:
        self.counts["key"].update(set(view.head.keys))
        for name in ("start", "target", "days", "people", "split", "level"):
            self.counts[name][getattr(view.head, name)] += 1
        self.counts["total"].update(view.totals, records=1)
        if view.body:
            self.shelf.add(view.head, view.text, msgspec.Raw(view.body))
