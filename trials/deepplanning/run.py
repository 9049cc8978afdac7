"""A run: inference, conversion and evaluation, for each model in each language."""

import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from trials.conversation import Conversation, LimitReached
from trials.report import RunSummary, write_comparison
from trials.runner import STOPPED, run_tasks
from tripforge.cities import LANGUAGE_NAMES, Lang
from tripforge.deepplanning.database import Database, language_folder, open_database
from tripforge.deepplanning.reports import plan_blocks
from tripforge.deepplanning.tasks import Ids, Task, lang_of_tasks, read_tasks, select_tasks
from tripforge.errors import InputError
from tripforge.hashing import digest, tree_fingerprint
from tripforge.llm import BadReply, Model, ModelSettings
from tripforge.writing import refuse_overlap

from .prompt import SYSTEM_MESSAGES
from .results import PLANS, REPORTS, Results, open_results
from .settings import Stage
from .tools import task_tools


@dataclass(frozen=True)
class RunOptions:
    start_from: Stage = "inference"
    ids: Ids = None  # narrows the split
    rerun_ids: Ids = None  # inference is for these tasks alone, done or not
    workers: int = 10  # for each model
    max_llm_calls: int = 150  # for each task
    converter: ModelSettings | None = None  # respells the lines that the parser cannot read
    on_answer: Callable[[Mapping[str, Any]], object] | None = None  # gets each new trajectory


class _Run(NamedTuple):
    name: str  # of the model
    lang: Lang
    tasks: Sequence[Task]
    database: Path
    results: Results

    def tables(self, task: Task) -> Database:
        if tables := open_database(self.database, task.id):
            return tables
        raise InputError(f"{self.database} has no folder id_{task.id}. Add it, or choose other tasks with --ids.")

    def fingerprint(self, task: Task) -> str:
        """Of all that the model can see."""
        return digest(task.query, tree_fingerprint(self.tables(task).folder))


class _Turn(NamedTuple):
    """One task of one run. In this order the runs take turns, so that all the models work at once."""

    position: int  # among the run's due tasks
    run: int
    task_id: str


def _due(run: _Run, options: RunOptions) -> list[Task]:
    if options.rerun_ids is not None:
        return select_tasks(run.tasks, options.rerun_ids)
    due, changed, unfinished = [], [], run.results.unfinished()
    for task in run.tasks:
        if task.id in unfinished or not run.results.is_answered(task.id):
            due.append(task)
        elif (answered := run.results.trajectory(task.id).fingerprint) and answered != run.fingerprint(task):
            changed.append(task.id)
    if changed:
        raise InputError(
            f"{run.results.answers.path} answers other requests or tables than today's. "
            f"Give --rerun-ids {','.join(changed)}, or another --output-dir."
        )
    return due


def _answer(run: _Run, task: Task, model: Model, options: RunOptions, stop: threading.Event) -> None:
    opening = [{"role": "system", "content": SYSTEM_MESSAGES[run.lang]}, {"role": "user", "content": task.query}]
    chat = Conversation(model, opening, call_limit=options.max_llm_calls, stop=stop)
    started, report, error = time.monotonic(), "", None
    try:
        reply = chat.use_tools(task_tools(run.tables(task), run.lang))
        report = "\n\n".join(reply[start:end].strip() for start, end in plan_blocks(reply)).strip()
        status = "answered" if report else "no_plan_block"
    except (LimitReached, BadReply) as failure:
        status = failure.status if isinstance(failure, LimitReached) else "bad_reply"
        error = str(failure)
    trajectory = {
        "id": f"id_{task.id}",
        "query": task.query,
        "model": run.name,
        "language": run.lang,
        "final_plan": report,
        "messages": chat.messages,
        "elapsed_time": round(time.monotonic() - started, 3),
        "success": bool(report),
        "status": status,
        "error": error,
        "usage": chat.usage,
        "fingerprint": run.fingerprint(task),
    }
    run.results.store(task.id, trajectory, report)
    if options.on_answer:
        options.on_answer(trajectory)


def _infer(runs: Sequence[_Run], models: Mapping[str, Model], options: RunOptions) -> None:
    due = [{task.id: task for task in _due(run, options)} for run in runs]
    for run, tasks in zip(runs, due, strict=True):
        for task in tasks.values():
            run.tables(task)  # a missing folder or an edited file ends the run before any call is paid for
            run.results.require_free(task.id)
    turns = sorted(
        _Turn(position, number, task_id) for number, tasks in enumerate(due) for position, task_id in enumerate(tasks)
    )
    stop, answered = threading.Event(), set()

    def job(turn: _Turn) -> None:
        run = runs[turn.run]
        _answer(run, due[turn.run][turn.task_id], models[run.name], options, stop)
        answered.add(turn)

    reasons: Mapping[_Turn, str] = {}
    try:
        reasons = run_tasks(turns, job, workers=options.workers * len(models), stop=stop)
    finally:
        for number, run in enumerate(runs):
            earlier = {key: why for key, why in run.results.unfinished().items() if key not in due[number]}
            left = (turn for turn in turns if turn.run == number and turn not in answered)
            now = {turn.task_id: reasons.get(turn, STOPPED) for turn in left}
            run.results.set_unfinished(earlier | now)


class _Split(NamedTuple):
    lang: Lang
    tasks: Sequence[Task]
    database: Path


def _folders(
    names: Sequence[str], queries: Sequence[Path], database: Path, output_dir: Path, ids: Ids
) -> dict[Path, tuple[str, _Split]]:
    """Each run's folder, with its model's name and its tasks."""
    folders: dict[Path, tuple[str, _Split]] = {}
    for file in queries:
        tasks = select_tasks(read_tasks(file), ids)
        lang = lang_of_tasks(tasks)
        tables = language_folder(database, lang)
        refuse_overlap(output_dir, file, tables)
        for name in names:
            folder = output_dir / (re.sub(r"[^\w.+@-]", "_", name) + f"_{lang}")
            if folder in folders:
                raise InputError(
                    f"Two runs in {LANGUAGE_NAMES[lang]} would share {folder}. Name each model and file once."
                )
            folders[folder] = name, _Split(lang, tasks, tables)
    return folders


def _require_earlier_stages(folder: Path, start_from: Stage) -> None:
    needed = folder / (REPORTS if start_from == "conversion" else PLANS)
    if start_from != "inference" and not any(needed.glob("id_*")):
        raise InputError(f"{needed} has nothing for {start_from}. Check --model, --language and --output-dir.")


def run_benchmark(
    models: Mapping[str, ModelSettings | None],
    queries: Sequence[Path | str] | Path | str,
    database: Path | str,
    output_dir: Path | str,
    options: RunOptions | None = None,
) -> list[RunSummary]:
    """Run each model, by name, on each query file, and write the report. Only inference needs a model's settings."""
    options, output_dir = options or RunOptions(), Path(output_dir)
    files = [Path(queries)] if isinstance(queries, Path | str) else list(map(Path, queries))
    folders = _folders(list(models), files, Path(database), output_dir, options.ids)
    for folder in folders:
        _require_earlier_stages(folder, options.start_from)
    with ExitStack() as stack:
        runs = [
            _Run(name, *split, stack.enter_context(open_results(folder))) for folder, (name, split) in folders.items()
        ]
        if options.start_from == "inference":
            opened = {}
            for name, settings in models.items():
                if settings is None:
                    raise InputError(f"Inference needs the settings of {name}.")
                opened[name] = stack.enter_context(Model(settings.replace(workers=options.workers), cache=False))
            _infer(runs, opened, options)
        if options.start_from != "evaluation":
            converter = stack.enter_context(Model(options.converter, cache=False)) if options.converter else None
            for run in runs:
                run.results.convert(run.tasks, run.database, converter)
        summaries = [run.results.evaluate(run.tasks, run.database) for run in runs]
    write_comparison(summaries, output_dir)
    return summaries
