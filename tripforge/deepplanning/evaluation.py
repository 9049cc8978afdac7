"""Scoring a folder of converted plans, and the summary of a split."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tripforge.cities import LANGUAGE_NAMES, han_pattern
from tripforge.console import progress
from tripforge.errors import InputError
from tripforge.outputs import Earlier, OutputFolder, output_folder
from tripforge.reading import read_json
from tripforge.workers import parallel_map

from .checks import DIMENSIONS
from .database import language_folder, open_database
from .plans import MalformedPlan, plan_of
from .scoring import FORMAT_VERSION, WEIGHT, Verdict, failed_verdict, score_plan
from .tasks import Ids, Task, files_by_id, lang_of_tasks, read_tasks, select_tasks, some

SUMMARY_FILE = "evaluation_summary.json"


@dataclass(frozen=True, slots=True)
class Evaluation:
    tasks: Sequence[Task]
    verdicts: Sequence[Verdict]  # one for each task that has a plan
    stray_plans: Sequence[str] = ()  # ids that no task has
    without_matrix: Sequence[str] = ()  # tasks whose transfer times could not be checked

    @property
    def metrics(self) -> dict[str, Any]:
        """Sums over the number of tasks, so a missing or unreadable plan counts as 0."""
        count, scores = len(self.tasks) or 1, [verdict.scores for verdict in self.verdicts]
        dimensions = [verdict.dimensions for verdict in self.verdicts]
        perfect = {name: int(sum(scored[name] for scored in dimensions)) for name in DIMENSIONS}

        def mean(name: str) -> float:
            return sum(scored[name] for scored in scores) / count

        return {
            "delivery_rate": len(self.verdicts) / count,
            "commonsense_score": mean("commonsense_weighted_score"),
            "commonsense_dimensions": {
                name: {"weight": WEIGHT, "score": passed / count, "perfect_count": passed}
                for name, passed in perfect.items()
            },
            **{name: mean(name) for name in ("personalized_score", "composite_score", "case_acc")},
        }

    def statistics(self, *, realism: bool = False) -> list[dict[str, Any]]:
        """The kinds of failure, commonest first: those that cost points, or those under realism."""
        affected: dict[str, dict[str, str]] = defaultdict(dict)
        for verdict in self.verdicts:
            for kind, faults in _failures(verdict, realism):
                affected[kind][verdict.task_id] = "; ".join(faults)
        ranked = sorted(affected.items(), key=lambda entry: (-len(entry[1]), entry[0]))
        return [
            {
                "rank": rank,
                "error_type": kind,
                "count": len(messages),
                "affected_samples": list(messages),
                "sample_messages": list(messages.values())[:3],
            }
            for rank, (kind, messages) in enumerate(ranked, 1)
        ]

    def summary(self) -> dict[str, Any]:
        delivered = {verdict.task_id for verdict in self.verdicts}
        failed = sum(verdict.error is not None for verdict in self.verdicts)
        return {
            "format_version": FORMAT_VERSION,
            "total_test_samples": len(self.tasks),
            "plan_files_found": len(self.verdicts),
            "evaluation_success_count": len(self.verdicts) - failed,
            "evaluation_failed_count": failed,
            "elapsed_time": None,  # the benchmark's keys, left empty so that a rerun gives the same bytes
            "max_workers": None,
            "metrics": self.metrics,
            "error_statistics": self.statistics(),
            "realism_statistics": self.statistics(realism=True),
            "missing_plans": [task.id for task in self.tasks if task.id not in delivered],
            "stray_plans": list(self.stray_plans),
            "without_matrix": list(self.without_matrix),
            "results": [
                {
                    "sample_id": verdict.task_id,
                    "success": verdict.error is None,
                    "scores": verdict.scores,
                    "commonsense_dimension_scores": verdict.dimensions,
                    "error": verdict.error,
                }
                for verdict in self.verdicts
            ],
        }


def _failures(verdict: Verdict, realism: bool) -> Iterator[tuple[str, list[str]]]:
    groups = {"Realism": verdict.realism} if realism else {"Commonsense": verdict.commonsense, "Hard": verdict.hard}
    if verdict.error and not realism:
        groups = {"Error": {"not_scored": [verdict.error]}}
    for group, results in groups.items():
        yield from ((f"[{group}] {name}", faults) for name, faults in results.items() if faults)


def _score_file(folder: Path, job: tuple[Task, Path]) -> Verdict:
    task, path = job
    if (tables := open_database(folder, task.id)) is None:
        return failed_verdict(task, f"The database has no folder id_{task.id}")
    try:
        plan = read_json(path, allow_nan=True)
    except InputError as error:
        return failed_verdict(task, str(error).replace(str(path), path.name))
    return score_plan(task, plan, tables)


def _in_other_language(task: Task, path: Path) -> bool:
    try:
        plan = plan_of(read_json(path, allow_nan=True))
    except (InputError, MalformedPlan):
        return False
    names = [stop.name for stop in plan.of_kind("attraction", "hotel") if stop.name]
    return bool(names) and all(bool(han_pattern().search(name)) != (task.lang == "zh") for name in names)


def _score_name(task_id: str) -> str:
    return f"id_{task_id}_score.json"


def score_folder(
    path: Path, *, sources: Sequence[Path] = (), in_run: bool = False
) -> AbstractContextManager[OutputFolder]:
    """Claim a folder for scores. `in_run`: it is part of a run's, so the benchmark's own scorer may have filled it."""

    def earlier(folder: Path) -> Earlier:
        files = [*folder.glob(SUMMARY_FILE), *folder.glob(_score_name("*"))]
        # Version 0.1.0 kept no ledger, but put a version in each file.
        return Earlier({file.name: "" for file in files if in_run or b'"format_version"' in file.read_bytes()})

    return output_folder(
        path, "deepplanning evaluate", sources=sources, about=sources, beside_others=True, earlier=earlier
    )


def score_files(
    tasks: Sequence[Task],
    folder: Path,
    plans: dict[str, Path],
    output: OutputFolder,
    workers: int | None = None,
    *,
    keep: Collection[str] = (),
) -> Evaluation:
    """Score each task's plan file against the tables under `folder`, and write the score files and the summary.

    Earlier score files are removed, except those of the tasks in `keep`.
    """
    jobs = [(task, plans[task.id]) for task in tasks if task.id in plans]
    scored = parallel_map(partial(_score_file, folder), jobs, workers=workers)
    unchecked = [task.id for task, _ in jobs if (tables := open_database(folder, task.id)) and not tables.has_matrix]
    stray = sorted(plans.keys() - {task.id for task in tasks})
    evaluation = Evaluation(tasks, list(progress(scored, "Scoring", len(jobs))), stray, unchecked)
    scores = {_score_name(verdict.task_id): verdict for verdict in evaluation.verdicts}
    output.require_free(SUMMARY_FILE, *scores)
    kept = {*scores, *map(_score_name, keep)}
    output.remove(*(name for name in output.names if name not in kept))
    for name, verdict in scores.items():
        output.write_json(name, verdict.as_record())
    output.write_json(SUMMARY_FILE, evaluation.summary())
    return evaluation


def evaluate_plans(
    queries: Path | str,
    database: Path | str,
    plans: Path | str,
    output_dir: Path | str,
    *,
    ids: Ids = None,
    workers: int | None = None,
) -> Evaluation:
    """Score a folder of converted plans; `ids`, such as `0-10,15`, narrows the split to those tasks."""
    queries, database, plans = Path(queries), Path(database), Path(plans)
    every_task = read_tasks(queries)
    tasks, lang = select_tasks(every_task, ids), lang_of_tasks(every_task)
    folder = language_folder(database, lang)
    if (plans / "converted_plans").is_dir():
        plans /= "converted_plans"
    files = files_by_id(plans, ".json")
    delivered = [task for task in tasks if task.id in files]
    if not delivered:
        raise InputError(f"{plans} has no plan for these tasks. Name them like id_{tasks[0].id}_converted.json.")
    if not any(open_database(folder, task.id) for task in delivered):
        raise InputError(f"{folder} has no tables for these plans, such as id_{delivered[0].id}. Check --database.")
    if all(_in_other_language(task, files[task.id]) for task in delivered):
        raise InputError(f"{queries} is in {LANGUAGE_NAMES[lang]} but {plans} is not. Name the other query file.")
    left_out = {task.id for task in every_task} - {task.id for task in tasks}
    with score_folder(Path(output_dir), sources=[plans, folder]) as output:
        return score_files(tasks, folder, {key: files[key] for key in files if key not in left_out}, output, workers)


def describe(evaluation: Evaluation) -> str:
    """The summary for a terminal, with every component of the scores."""
    record = evaluation.summary()
    lines = [f"{record['plan_files_found']} plans for {record['total_test_samples']} tasks"]
    for name, value in record["metrics"].items():
        if isinstance(value, dict):
            lines += [f"    {dimension:<28}{scored['score']:.4f}" for dimension, scored in value.items()]
        else:
            lines.append(f"  {name:<30}{value:.4f}")
    for title, key in (
        ("Commonest failures", "error_statistics"),
        ("Not scored, but unrealistic", "realism_statistics"),
    ):
        if entries := record[key][:5]:
            lines += [f"{title}:", *(f"  {entry['count']:>4}  {entry['error_type']}" for entry in entries)]
    notices = {
        "No plan, scored 0": record["missing_plans"],
        "Could not be judged, scored 0": [f"{v.task_id} ({v.error})" for v in evaluation.verdicts if v.error],
        "No distance matrix, so transfer times pass unchecked": record["without_matrix"],
        "Plans for no task": record["stray_plans"],
    }
    return "\n".join(lines + [f"{title}: {some(ids)}" for title, ids in notices.items() if ids])
