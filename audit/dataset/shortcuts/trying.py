"""Trying each shortcut on a sample, and judging its plans strictly by the true programs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from audit.dataset.folder import Dataset
from audit.dataset.shortcuts.sampling import draw_sample
from audit.dataset.shortcuts.settings import ShortcutSettings
from audit.dataset.shortcuts.table import Tables
from audit.drafting import draft_request
from catalogs.catalog import Catalog
from tripforge.console import progress
from tripforge.errors import InputError
from tripforge.planner import ImpossibleTrip
from tripforge.plans import Plan
from tripforge.queries import Query, read_query_file
from tripforge.sandbox import Sandbox
from tripforge.solver import Solver
from tripforge.trip import Trip

Reader = Callable[[str, Trip], Sequence[str]]  # it is given what an agent is given, and answers with programs


def try_shortcuts(
    dataset: Dataset, uids: Mapping[str, Sequence[str]], sandbox: Sandbox, catalog: Catalog, settings: ShortcutSettings
) -> dict[str, object]:
    """`shortcuts` in `audit_report.json`, for a dataset that has passed its audit. `uids` are by split."""
    sample = draw_sample(dataset.manifest, uids, settings.sample)

    def query_of(uid: str) -> Query:
        return read_query_file(dataset.layout.record_file(uid))

    def by_our_reader(text: str, trip: Trip) -> Sequence[str]:
        try:
            return draft_request(text, sandbox, given=trip.as_fields(), catalog=catalog).programs
        except InputError:  # the text is past the reader's limits
            return ()

    tables = Tables(sandbox, catalog, map(query_of, sample.learnt))
    readers = {"table": tables.by_shapes, "keyword_table": tables.by_keywords, "reader": by_our_reader}
    solver = Solver(sandbox, settings.time_limit)
    passes: Counter[str] = Counter()
    for uid in progress(sample.tried, "Trying shortcuts", len(sample.tried)):
        query = query_of(uid)
        for name, plan in _plans(query, readers, solver).items():
            passes[name] += bool(plan and solver.evaluator.judge(query, plan).strict)
    return {
        "learnt_from": {"split": sample.first_split, "records": len(sample.learnt)},
        "tried_on": {"split": sample.last_split, "records": len(sample.tried)},
        "time_limit": settings.time_limit,
        "strict_passes": dict(passes),
        "strict_pass_rate": {name: round(100 * count / len(sample.tried), 1) for name, count in passes.items()},
    }


def _plans(query: Query, readers: Mapping[str, Reader], solver: Solver) -> dict[str, Plan | None]:
    @cache
    def solved(programs: tuple[str, ...]) -> Plan | None:
        as_read = replace(query, programs=programs, record={})
        return solver.solve(as_read, improve=False, realistic=True).plan

    readings = {name: read(query.text, query.trip) for name, read in readers.items()}
    readings["true_programs"] = query.programs
    # In one order, so that equal readings share a search, and its luck.
    plans = {name: solved(tuple(sorted(programs))) for name, programs in readings.items()}
    return {"blind_planner": _blind_plan(query.trip, solver), **plans}


def _blind_plan(trip: Trip, solver: Solver) -> Plan | None:
    try:
        return solver.planner.default_plan(trip)
    except ImpossibleTrip:
        return None
