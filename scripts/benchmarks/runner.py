"""Measuring cases, the most telling first, within a time budget."""

import shlex
import statistics
import sys
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import astuple
from pathlib import Path
from string import Formatter
from typing import Any

from benchmarks.inputs import Inputs, Sources
from benchmarks.model import Case, Cost, Failed, Result, Size, Skipped, Way
from benchmarks.processes import TRIPFORGE, run_metered

Run = tuple[Case, Size, Way]


class _AsPython(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return repr(value)


def _processes(case: Case, way: Way, inputs: Any) -> list[list[str]]:
    if way == "command":
        return [
            [*TRIPFORGE, *(word.format_map(inputs) for word in shlex.split(command))]
            for command in case.command.split(" && ")
        ]
    module, _, code = case.python.partition(": ")
    code = _AsPython().vformat(code, (), inputs)
    if case.unit:
        code = f"import json; print(json.dumps({code}))"
    return [[sys.executable, "-c", f"from {module} import *; from pathlib import PosixPath; {code}"]]


def _measure_once(case: Case, size: Size, way: Way, sources: Sources) -> tuple[Cost, str]:
    with tempfile.TemporaryDirectory(dir=sources.cache, prefix="run-") as scratch, ExitStack() as servers:
        inputs = Inputs(sources, case.sizes[size], Path(scratch), servers)
        commands = _processes(case, way, inputs)
        runs = [
            run_metered(command, inputs.scratch, inputs.variables, sources.deadline, finds_faults=case.finds_faults)
            for command in commands
        ]
        if case.keeps and way == "command":
            inputs.keep_output_as(case.keeps)
    cpu, wall, megabytes = ([cost[name] for cost, _ in runs] for name in ("cpu", "wall", "megabytes"))
    figure, note, summary = sum(cpu), "", runs[-1][1]
    if case.unit:
        figure, note = summary if isinstance(summary, list) else (summary, "")
    elif way == "command":
        note = ", ".join(f"{summary.get(key)} {key}" for key in case.notes)
    return Cost(sum(cpu), sum(wall), max(megabytes), figure), note


def measure(case: Case, size: Size, way: Way, sources: Sources, repeat: int = 1) -> Result:
    """The median of `repeat` runs, each in a new process with empty caches and an empty output folder."""
    try:
        costs, notes = zip(*(_measure_once(case, size, way, sources) for _ in range(repeat)), strict=True)
    except Skipped as reason:
        return Result(case.name, size, way, "skipped", note=str(reason))
    except Failed as reason:
        return Result(case.name, size, way, "failed", note=str(reason).replace(f"{sources.cache}/", ""))
    median = Cost(*map(statistics.median, zip(*map(astuple, costs), strict=True)))
    return Result(case.name, size, way, "ok", median, notes[0])


def _rank(run: Run) -> int:
    """Small inputs, then every run that has a goal, then the usual Python calls, then the other large inputs."""
    case, size, way = run
    wrapped = way != case.ways[0]
    if size == "large":
        return 5 if wrapped else 2 if any(goal.size == size for goal in case.goals) else 4
    return 0 if size == "small" else 3 if wrapped else 1


def _expected_seconds(run: Run, walls: Mapping[tuple[str, Size], float]) -> float:
    """From the same size if it was run, else on the line through the two smaller sizes."""
    case, size, _ = run
    if (case.name, size) in walls or size != "large" or (case.name, "usual") not in walls:
        return walls.get((case.name, size), 0)
    usual, small = walls[case.name, "usual"], walls.get((case.name, "small"), 0)
    return usual + max(usual - small, 0) * (case.sizes["large"] / case.sizes["usual"] - 1)


def measure_all(cases: Sequence[Case], sizes: Collection[str], sources: Sources, repeat: int = 1) -> Iterator[Result]:
    """A run that is not expected to end by the deadline is reported as skipped."""
    runs = [(case, size, way) for case in cases for size in case.sizes if size in sizes for way in case.ways]
    walls: dict[tuple[str, Size], float] = {}
    while runs:
        run = min(runs, key=lambda run: (_rank(run), _expected_seconds(run, walls)))
        runs.remove(run)
        case, size, way = run
        if time.monotonic() + repeat * _expected_seconds(run, walls) > sources.deadline:
            yield Result(case.name, size, way, "skipped", note="over the time budget")
            continue
        result = measure(case, size, way, sources, repeat)
        if result.cost:
            walls[case.name, size] = result.cost.wall
        yield result
