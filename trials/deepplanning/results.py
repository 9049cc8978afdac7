"""One model's results in one language, in the benchmark's layout."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from trials.report import Failure, RunSummary, pass_rates, usage_sum
from tripforge.deepplanning.conversion import convert_files, is_converted, outage_of, plan_file, sources_file
from tripforge.deepplanning.evaluation import Evaluation, score_files
from tripforge.deepplanning.scoring import family_of
from tripforge.deepplanning.tasks import Task, files_by_id
from tripforge.hashing import digest
from tripforge.llm import Model
from tripforge.reading import read_json, refuse_newer, typed
from tripforge.writing import write_json, write_text

FORMAT_VERSION = 1


class Trajectory(msgspec.Struct):
    """What a run reads back. The benchmark's own trajectories have none of these."""

    format_version: int = FORMAT_VERSION
    status: str = ""
    fingerprint: str = ""
    usage: dict[str, int] = {}


@dataclass(frozen=True, slots=True)
class Results:
    folder: Path

    @property
    def plans(self) -> Path:
        return self.folder / "converted_plans"

    @property
    def _unfinished_file(self) -> Path:
        return self.folder / "unfinished.json"

    def report_file(self, task_id: str) -> Path:
        return self.folder / "reports" / f"id_{task_id}.txt"

    def trajectory_file(self, task_id: str) -> Path:
        return self.folder / "trajectories" / f"id_{task_id}.json"

    def trajectory(self, task_id: str) -> Trajectory:
        file = self.trajectory_file(task_id)
        stored = typed(read_json(file), Trajectory, file) if file.is_file() else Trajectory()
        refuse_newer(stored.format_version, FORMAT_VERSION, file)
        return stored

    def store(self, task_id: str, trajectory: Mapping[str, Any], report: str) -> None:
        """Replace all that an earlier answer left. The report comes last, because it marks the task as done."""
        for earlier in (plan_file(self.plans, task_id), sources_file(self.plans, task_id), self.report_file(task_id)):
            earlier.unlink(missing_ok=True)
        write_json(self.trajectory_file(task_id), {"format_version": FORMAT_VERSION, **trajectory})
        if report:
            write_text(self.report_file(task_id), report)

    def unfinished(self) -> dict[str, str]:
        """The tasks that an outage kept from an answer, each with its reason."""
        file = self._unfinished_file
        return typed(read_json(file), dict[str, str], file) if file.is_file() else {}

    def set_unfinished(self, reasons: Mapping[str, str]) -> None:
        if reasons:
            write_json(self._unfinished_file, reasons)
        else:
            self._unfinished_file.unlink(missing_ok=True)

    def convert(self, tasks: Sequence[Task], database: Path, model: Model | None) -> None:
        files = {task.id: file for task in tasks if (file := self.report_file(task.id)).is_file()}
        done = [key for key, file in files.items() if is_converted(file, self.plans, key, with_model=bool(model))]
        convert_files({key: file for key, file in files.items() if key not in done}, self.plans, database, model)

    def evaluate(self, tasks: Sequence[Task], database: Path) -> RunSummary:
        """Score every task but those that an outage kept from an answer or a conversion."""
        reasons = self.unfinished()
        unfinished = {task.id: why for task in tasks if (why := reasons.get(task.id) or outage_of(self.plans, task.id))}
        scored = [task for task in tasks if task.id not in unfinished]
        files = files_by_id(self.plans, ".json")
        plans = {task.id: files[task.id] for task in scored if task.id in files}
        evaluation = score_files(scored, database, plans, self.folder / "evaluation", keep=reasons)
        return msgspec.structs.replace(
            self._summary(evaluation), unfinished=unfinished, fingerprint=digest([task.record for task in tasks])
        )

    def _summary(self, evaluation: Evaluation) -> RunSummary:
        tasks, verdicts = evaluation.tasks, {verdict.task_id: verdict for verdict in evaluation.verdicts}
        trajectories = {task.id: self.trajectory(task.id) for task in tasks}
        undelivered = Counter(trajectories[task.id].status or "missing" for task in tasks if task.id not in verdicts)
        failures = [
            *(Failure(f"[No plan] {status}", count) for status, count in undelivered.items()),
            *(
                Failure(kind["error_type"], kind["count"], kind["sample_messages"][0])
                for kind in evaluation.statistics()
            ),
        ]
        met = (
            (key, task.id in verdicts and not verdicts[task.id].hard[key])
            for task in tasks
            for key in filter(family_of, task.meta.hard_constraints)
        )
        solved = {key for key, verdict in verdicts.items() if verdict.scores["case_acc"]}
        return RunSummary(
            name=self.folder.name,
            scored=len(tasks),
            metrics={name: value for name, value in evaluation.metrics.items() if isinstance(value, float)},
            pass_rates={
                "constraint key": pass_rates(met),
                "trip length": pass_rates((f"{task.meta.days} days", task.id in solved) for task in tasks),
            },
            failures=sorted(failures, key=lambda failure: -failure.count),
            usage=usage_sum(trajectory.usage for trajectory in trajectories.values()),
        )
