"""Where a trial keeps its plans and trajectories, and which of its queries are done."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from trials.attempt import Attempt, Trajectory
from tripforge.dataset.layout import json_files
from tripforge.outputs import Earlier, OutputFolder, output_folder
from tripforge.plans import read_plan_file
from tripforge.reading import read_json, typed

JOB = "trial"
_SETTINGS_FILE = "run.json"


@dataclass(frozen=True)
class Run:
    """Where one method's files lie. `plans` holds nothing but plans, so that any reader of plans takes it."""

    output_dir: Path
    method: str

    @property
    def plans(self) -> Path:
        return self.output_dir / "results" / self.method

    @property
    def records(self) -> Path:
        return self.output_dir / "runs" / self.method

    def has_plan(self, uid: str) -> bool:
        return (self.plans / _plan_name(uid)).is_file()


def _plan_name(uid: str) -> str:
    return f"{uid}.json"


def _trajectory_name(uid: str) -> str:
    return f"trajectories/{uid}.json"


@dataclass(frozen=True)
class RunStore:
    plans: OutputFolder
    records: OutputFolder

    def is_done(self, uid: str) -> bool:
        is_stored = self.plans.has(_plan_name(uid)) and self.records.has(_trajectory_name(uid))
        return is_stored and not self.trajectory(uid).was_cut_off

    def require_free(self, uid: str) -> None:
        self.plans.require_free(_plan_name(uid))
        self.records.require_free(_trajectory_name(uid))

    def save(self, done: Attempt) -> None:
        self.plans.remove(_plan_name(done.uid))  # a kill must not leave an old plan with a new trajectory
        self.records.write_json(_trajectory_name(done.uid), done.trajectory)
        self.plans.write_json(_plan_name(done.uid), done.plan)

    def plan(self, uid: str) -> Any:
        return read_plan_file(self.plans.path / _plan_name(uid)).plan

    def trajectory(self, uid: str) -> Trajectory:
        file = self.records.path / _trajectory_name(uid)
        return typed(read_json(file), Trajectory, file)


@contextmanager
def open_store(run: Run, settings: Mapping[str, object], sources: Sequence[Path]) -> Iterator[RunStore]:
    """Claim a run's two folders. Once there is a plan, the settings and the data cannot change."""
    with (
        output_folder(run.plans, JOB, settings, sources=sources, earlier=partial(_earlier_plans, run)) as plans,
        output_folder(run.records, JOB, sources=sources, earlier=_earlier_records) as records,
    ):
        records.write_json(_SETTINGS_FILE, settings)
        yield RunStore(plans, records)


def _earlier_plans(run: Run, folder: Path) -> Earlier | None:
    """Version 0.1.0 kept no ledger, but a trajectory for each plan and the settings in run.json."""
    if not (file := run.records / _SETTINGS_FILE).is_file():
        return None
    settings = typed(read_json(file), dict[str, object], file)
    settings.pop("max_tokens", None)
    ours = [plan.name for plan in json_files(folder) if (run.records / _trajectory_name(plan.stem)).exists()]
    return Earlier(dict.fromkeys(ours, ""), settings)


def _earlier_records(folder: Path) -> Earlier | None:
    return Earlier.of_whole(folder) if (folder / _SETTINGS_FILE).is_file() else None
