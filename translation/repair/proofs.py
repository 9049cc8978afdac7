"""A record's seed plan and counter-plans after an edit: those that still hold are kept, and the others found again."""

import gzip
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from audit.findings import PROGRAMS, errors_in
from translation.outputs import plans_of
from translation.repair.metadata import earlier_positions
from tripforge.dataset.layout import Layout, counter_plans_name, seed_plan_name
from tripforge.dataset.shards import gzipped_file
from tripforge.queries import Query
from tripforge.writing import json_bytes

if TYPE_CHECKING:
    from tripforge.solver import Solver

PlanFiles = dict[str, bytes]  # by their names in a dataset


class Proofs(NamedTuple):
    files: PlanFiles
    problem: str = ""  # what could not be proved


def plan_files(split: Layout, uid: str, new_names: Mapping[str, str]) -> PlanFiles:
    """A record's plans with the new names of places. A file that has none of them keeps its bytes."""
    files = plans_of(split, uid)
    if not new_names:
        return files
    from translation.plans import renamed_in_plans  # it loads the glossary

    for name, content in files.items():
        with suppress(OSError, EOFError, ValueError):  # a broken file is for the audit to report
            text = _unpacked(name, content).decode()
            if (renamed := renamed_in_plans(text, new_names)) != text:
                files[name] = gzipped_file(renamed.encode()) if name.endswith(".gz") else renamed.encode()
    return files


def _unpacked(name: str, content: bytes) -> bytes:
    return gzip.decompress(content) if name.endswith(".gz") else content


def _plans_in(files: PlanFiles, name: str) -> Any:
    with suppress(KeyError, OSError, EOFError, ValueError):
        return msgspec.json.decode(_unpacked(name, files[name]))
    return None


def proved_again(given: Query, query: Query, files: PlanFiles, solver: "Solver", *, with_counters: bool) -> Proofs:
    """The proofs of `query`, a new version of `given`, starting from the plans in `files`."""
    from audit.dataset.proofs import check_seed_plan
    from audit.drafting import feasibility

    seed_name, counters_name = seed_plan_name(query.uid), counter_plans_name(query.uid)
    files, seed_plan = dict(files), _plans_in(files, seed_name)
    if seed_plan is None or errors_in(check_seed_plan(query, seed_plan, solver.evaluator)):
        verdict = feasibility(solver, query)
        if verdict.plan is None:
            return Proofs({}, verdict.explanation)
        seed_plan = verdict.plan
        files[seed_name] = json_bytes(seed_plan)
    if not with_counters:
        return Proofs(files)
    stored = _plans_in(files, counters_name)
    earlier = dict(enumerate(stored)) if isinstance(stored, list) else {}
    plans = [
        None if index is None else earlier.get(index) for index in earlier_positions(given.programs, query.programs)
    ]
    problems = _find_counter_plans(query, seed_plan, plans, solver)
    if plans != stored:
        files[counters_name] = gzipped_file(msgspec.json.encode(plans))
    return Proofs(files, " ".join(problems))


def _find_counter_plans(query: Query, seed_plan: Any, plans: list[Any], solver: "Solver") -> list[str]:
    """Put a new plan in place of each that is missing or wrong, and say where none was found."""
    from audit.dataset.proofs import check_counter_plans
    from tripforge.solver.counters import find_counter_plan, is_basic

    problems = []
    for index in [fault.ref.index for fault in check_counter_plans(query, plans, solver.evaluator)]:
        assert index is not None
        plans[index] = None
        if not is_basic(query.programs[index]):
            counter = find_counter_plan(solver, query, seed_plan, index)
            plans[index] = counter.plan
            if counter.plan is None:
                problems.append(f"{PROGRAMS.item(index)} has no counter-plan: {counter.reason}.")
    return problems
