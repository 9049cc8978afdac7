"""One model's results in one language, in the benchmark's layout."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from trials.report import RunSummary, failures_of, pass_rates, usage_sum
from trials.report_tasks import Outcome, Requirement, RunDetails, TaskResult, causes_of, key_results, name_suspects
from tripforge.deepplanning.conversion import convert_files
from tripforge.deepplanning.evaluation import Evaluation, score_files, score_folder
from tripforge.deepplanning.plan_folder import PlanFolder, is_whole, plan_folder
from tripforge.deepplanning.scoring import Verdict, family_of
from tripforge.deepplanning.tasks import Task, files_by_id
from tripforge.hashing import digest
from tripforge.llm import Model
from tripforge.outputs import Earlier, OutputFolder, output_folder
from tripforge.plan_views import TripView
from tripforge.reading import read_json, refuse_newer, typed

FORMAT_VERSION = 1
REPORTS, PLANS = "reports", "converted_plans"
_UNFINISHED = "unfinished.json"


class Trajectory(msgspec.Struct):
    """What a run reads back. The benchmark's own trajectories have none of these."""

    format_version: int = FORMAT_VERSION
    status: str = ""
    fingerprint: str = ""
    usage: dict[str, int] = {}


def _report_name(task_id: str) -> str:
    return f"{REPORTS}/id_{task_id}.txt"


def _trajectory_name(task_id: str) -> str:
    return f"trajectories/id_{task_id}.json"


@dataclass(frozen=True, slots=True)
class Results:
    answers: OutputFolder  # the run's own folder, which holds the other two
    plans: PlanFolder
    scores: OutputFolder

    def _whole_file(self, name: str) -> Path | None:
        file = self.answers.path / name
        return file if is_whole(file) else None

    def report(self, task_id: str) -> Path | None:
        return self._whole_file(_report_name(task_id))

    def trajectory(self, task_id: str) -> Trajectory:
        file = self._whole_file(_trajectory_name(task_id))
        stored = typed(read_json(file), Trajectory, file) if file else Trajectory()
        refuse_newer(stored.format_version, FORMAT_VERSION, file)
        return stored

    def is_answered(self, task_id: str) -> bool:
        """A task that reached the call limit is not asked again. One whose trajectory was damaged is."""
        name = _trajectory_name(task_id)
        if (self.answers.path / name).exists() and not self._whole_file(name):
            return False
        return bool(self.report(task_id)) or self.trajectory(task_id).status == "call_limit"

    def require_free(self, task_id: str) -> None:
        self.answers.require_free(_report_name(task_id), _trajectory_name(task_id))
        self.plans.require_free(task_id)

    def store(self, task_id: str, trajectory: Mapping[str, Any], report: str) -> None:
        """Replace all that an earlier answer left. The report comes last, because it marks the task as done."""
        self.plans.remove(task_id)
        self.answers.remove(_report_name(task_id))
        self.answers.write_json(_trajectory_name(task_id), {"format_version": FORMAT_VERSION, **trajectory})
        if report:
            self.answers.write_text(_report_name(task_id), report)

    def unfinished(self) -> dict[str, str]:
        """The tasks that an outage kept from an answer, each with its reason."""
        file = self._whole_file(_UNFINISHED)
        return typed(read_json(file), dict[str, str], file) if file else {}

    def set_unfinished(self, reasons: Mapping[str, str]) -> None:
        if reasons:
            self.answers.write_json(_UNFINISHED, reasons)
        else:
            self.answers.remove(_UNFINISHED)

    def convert(self, tasks: Sequence[Task], database: Path, model: Model | None) -> None:
        files = {task.id: file for task in tasks if (file := self.report(task.id))}
        due = {
            key: file for key, file in files.items() if not self.plans.is_converted(file, key, with_model=bool(model))
        }
        convert_files(due, self.plans, database, model)

    def evaluate(self, tasks: Sequence[Task], database: Path) -> RunSummary:
        """Score every task but those that an outage kept from an answer or a conversion."""
        reasons = self.unfinished()
        unfinished = {task.id: why for task in tasks if (why := reasons.get(task.id) or self.plans.outage_of(task.id))}
        scored = [task for task in tasks if task.id not in unfinished]
        files = files_by_id(self.plans.folder.path, ".json")
        plans = {task.id: files[task.id] for task in scored if task.id in files}
        evaluation = score_files(scored, database, plans, self.scores, keep=reasons)
        return msgspec.structs.replace(
            self._summary(evaluation), unfinished=unfinished, fingerprint=digest([task.record for task in tasks])
        )

    def _summary(self, evaluation: Evaluation) -> RunSummary:
        verdicts = {verdict.task_id: verdict for verdict in evaluation.verdicts}
        trajectories = {task.id: self.trajectory(task.id) for task in evaluation.tasks}
        tasks = [_task_result(task, verdicts.get(task.id), trajectories[task.id]) for task in evaluation.tasks]
        name_suspects(tasks)
        solved = ((f"{task.trip['days']} days", task.outcome in ("passed", "loophole")) for task in tasks)
        return RunSummary(
            name=self.answers.path.name,
            scored=len(tasks),
            metrics={name: value for name, value in evaluation.metrics.items() if isinstance(value, float)},
            pass_rates={"constraint key": pass_rates(key_results(tasks)), "trip length": pass_rates(solved)},
            failures=failures_of(tasks),
            causes=causes_of(tasks),
            usage=usage_sum(trajectory.usage for trajectory in trajectories.values()),
            details=RunDetails(tasks),
        )


def _outcome(verdict: Verdict | None) -> Outcome:
    if verdict is None or verdict.error:
        return "no_usable_plan"
    if not verdict.scores["case_acc"]:
        return "failed"
    return "loophole" if verdict.realism else "passed"


def _faults(verdict: Verdict, *, realism: bool) -> dict[str, str]:
    kinds = Evaluation([], [verdict]).statistics(realism=realism)
    return {kind["error_type"]: kind["sample_messages"][0] for kind in kinds}


def _task_result(task: Task, verdict: Verdict | None, trajectory: Trajectory) -> TaskResult:
    meta, outcome = task.meta, _outcome(verdict)
    judged = verdict.hard if verdict and not verdict.error else {}
    requirements = [
        Requirement(key, not judged[key] if key in judged else None, str(params.get("constraint_context", "")))
        for key, params in meta.hard_constraints.items()
        if family_of(key)
    ]
    no_plan = {f"[No plan] {trajectory.status or 'missing'}": "No plan was delivered."}
    return TaskResult(
        id=task.id,
        trip=TripView(start=meta.org, target=meta.dest[0], days=meta.days, people=meta.people_number),
        text=task.query,
        outcome=outcome,
        requirements=requirements,
        faults=_faults(verdict, realism=False) if verdict else no_plan,
        loopholes=_faults(verdict, realism=True) if verdict else {},
    )


def _names_like(pattern: str, folder: Path) -> list[str]:
    return [file.relative_to(folder).as_posix() for file in folder.glob(pattern)]


def _earlier(folder: Path) -> Earlier:
    """What the benchmark's own scripts or version 0.1.0 left, with no ledger."""
    patterns = _report_name("*"), _trajectory_name("*"), _UNFINISHED
    return Earlier({name: "" for pattern in patterns for name in _names_like(pattern, folder)})


@contextmanager
def open_results(folder: Path) -> Iterator[Results]:
    """Claim one run's folder. Its reports may be edited by hand, and are then converted again."""
    reports = _names_like(_report_name("*"), folder)
    with (
        output_folder(folder, "deepplanning run", beside_others=True, editable=reports, earlier=_earlier) as answers,
        plan_folder(folder / PLANS, in_run=True) as plans,
        score_folder(folder / "evaluation", in_run=True) as scores,
    ):
        yield Results(answers, plans, scores)
