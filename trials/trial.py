"""Running an agent on a split: the folders, resuming, and the report."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs

from trials.agents.outside import OutsideAgent, command_words, sandbox_copy
from trials.attempt import FORMAT_VERSION, Attempt, ModelAgent, attempt, solve_task
from trials.report import RunSummary, read_report, write_report
from trials.runner import run_tasks
from trials.scoring import Scored, lacks_programs, summarise_run
from trials.settings import TrialSettings
from tripforge.cities import Lang
from tripforge.console import progress
from tripforge.errors import InputError, did_you_mean
from tripforge.evaluator import Evaluator
from tripforge.hashing import digest
from tripforge.llm import Model
from tripforge.plans import read_plan_file
from tripforge.queries import Query, common_lang, read_queries
from tripforge.reading import json_files, read_json
from tripforge.sandbox import Sandbox, open_sandbox
from tripforge.sandbox.locate import SandboxSource
from tripforge.solver.solver import Solver
from tripforge.workers import default_workers, parallel_map
from tripforge.writing import (
    atomic_file,
    claimed_folder,
    is_written,
    json_line,
    refuse_foreign_files,
    refuse_other_settings,
    refuse_overlap,
    write_json,
)

_MODEL_SETTINGS = ("model", "temperature", "top_p")  # not max_tokens: a reply that it cuts off is never scored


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

    def files(self, uid: str) -> tuple[Path, Path]:
        return self.plans / f"{uid}.json", self.records / "trajectories" / f"{uid}.json"

    def is_done(self, uid: str) -> bool:
        return all(map(is_written, self.files(uid)))

    def save(self, done: Attempt) -> None:
        plan_file, trajectory_file = self.files(done.trajectory["uid"])
        plan_file.unlink(missing_ok=True)  # a kill must not leave an old plan with a new trajectory
        write_json(trajectory_file, done.trajectory)
        write_json(plan_file, done.plan)

    @contextmanager
    def claimed(self, identity: Mapping[str, object]) -> Iterator[None]:
        """Keep other runs out. Once there is a plan, the settings and the data cannot change."""
        with claimed_folder(self.plans), claimed_folder(self.records):
            if not (self.records / "run.json").exists():
                refuse_foreign_files(self.plans)
            elif json_files(self.plans):
                stored = read_json(self.records / "run.json")
                stored.pop("max_tokens", None)
                refuse_other_settings(self.plans, stored, identity)
            write_json(self.records / "run.json", identity)
            yield


@dataclass(frozen=True)
class TrialResult:
    run: Run
    summary: RunSummary
    compared: list[RunSummary]  # the other runs in the report
    report: Path | None  # None after a dry run


def _fingerprint(queries: Sequence[Query]) -> str:
    return digest(sorted(digest(query.uid, query.trip, query.text, query.programs) for query in queries))


def _identity(settings: TrialSettings, model: Model | None, sandbox: Sandbox, queries: Sequence[Query]) -> Any:
    """All that could change a result. A command may hold a key, so only its digest is kept."""
    return {
        "format_version": FORMAT_VERSION,
        **{name: getattr(settings, name) for name in ("agent", "oracle_translation", "refine_steps", "call_limit")},
        "time_limit": settings.seconds,
        "seed": settings.seed,
        "command_digest": digest(settings.command) if settings.command else None,
        **{name: getattr(model.settings, name) for name in _MODEL_SETTINGS if model},
        "lang": sandbox.lang,
        "queries_fingerprint": _fingerprint(queries),
        "sandbox_fingerprint": sandbox.fingerprint,
    }


def _chosen(queries: list[Query], uids: Sequence[str] | None, limit: int | None) -> list[Query]:
    by_uid = {query.uid: query for query in queries}
    for uid in uids or ():
        if uid not in by_uid:
            raise InputError(f"--queries has no query {uid!r}.{did_you_mean(uid, by_uid)}")
    return [by_uid[uid] for uid in dict.fromkeys(by_uid if uids is None else uids)][:limit]


def _check(queries: Sequence[Query], settings: TrialSettings, sandbox: Sandbox) -> None:
    for query in queries:
        for city in query.trip.start_city, query.trip.target_city:
            sandbox.city(city)
        if settings.oracle_translation and lacks_programs(query):
            raise InputError(
                f"Query {query.uid} has no hard_logic_py, as in a private split, and rule-nesy and "
                "--oracle-translation need it. Give --queries the dataset that has the programs, such as OUT/zh."
            )
        if query.programs and not (query.text or settings.oracle_translation):
            raise InputError(f"Query {query.uid} has no nature_language. Add it, or give --oracle-translation.")


def _attempt_all(
    queries: Sequence[Query],
    settings: TrialSettings,
    sandbox: Sandbox,
    model: Model | None,
    workers: int | None,
    save: Callable[[Attempt], None],
) -> dict[str, str]:
    """Save each attempt as it ends, and return the unfinished uids with their reasons."""
    if settings.agent == "rule-nesy":
        solve = partial(solve_task, Solver(sandbox, time_limit=settings.seconds, seed=settings.seed))
        attempts = parallel_map(partial(attempt, solve, show_programs=True), queries, workers=workers, chunk_size=4)
        for done in progress(attempts, "Solving", len(queries)):
            save(done)
        return {}
    by_uid, stop = {query.uid: query for query in queries}, threading.Event()
    with ExitStack() as stack:
        agent: ModelAgent | OutsideAgent
        if model:
            agent = ModelAgent(settings, sandbox, model, stop)
        else:
            agent = OutsideAgent(settings, sandbox, stack.enter_context(sandbox_copy(sandbox)), stop)
        return run_tasks(
            list(by_uid),
            lambda uid: save(attempt(agent, by_uid[uid], show_programs=settings.oracle_translation)),
            workers=min(workers or model.workers, model.workers) if model else workers or default_workers(),
            stop=stop,
        )


def _judged(run: Run, queries: Sequence[Query], sandbox: Sandbox) -> Iterator[Scored]:
    evaluator = Evaluator(sandbox)
    with atomic_file(run.records / "verdicts.jsonl") as verdicts:
        for query in queries:
            plan_file, trajectory_file = run.files(query.uid)
            verdict = evaluator.judge(query, read_plan_file(plan_file).plan)
            verdicts.write(json_line(verdict))
            yield Scored(query, verdict, read_json(trajectory_file))


def _runs_in(folders: Sequence[Path]) -> list[tuple[int, RunSummary]]:
    """Each run with a number, from 2, that tells it from a run of the same name elsewhere."""
    return list(enumerate((summary for folder in folders for summary in read_report(folder)), 2))


def run_trial(
    queries: Path | str,
    settings: TrialSettings,
    output_dir: Path | str,
    sandbox: SandboxSource = None,
    *,
    model: Model | None = None,
    lang: Lang | None = None,
    uids: Sequence[str] | None = None,
    limit: int | None = None,
    workers: int | None = None,
    compare: Sequence[Path] = (),
) -> TrialResult:
    """Try the queries that have no plan yet, judge all, and report beside the other runs of `output_dir`.

    `uids` and `limit` choose some of the queries. `compare` names more folders that hold a report.
    """
    if settings.uses_model and model is None:
        raise InputError(f"The agent {settings.agent} needs a model. Give --model or --api-config.")
    if model and model.dry_run and not settings.uses_model:
        raise InputError(f"--dry-run estimates model calls, and the agent {settings.agent} makes none. Leave it out.")
    model = model if settings.uses_model else None
    everything = read_queries(queries)
    opened = open_sandbox(sandbox, common_lang(everything, lang), data=queries)
    chosen = _chosen(everything, uids, limit)
    _check(chosen, settings, opened)
    others = [structs.replace(other, name=f"{other.name} ({number})") for number, other in _runs_in(compare)]
    program = Path(command_words(settings.command)[0]).stem if settings.agent == "command" else "rule"
    run = Run(Path(output_dir), settings.method_name(model.settings.model if model else program, opened.lang))
    for folder in run.plans, run.records:
        refuse_overlap(folder, Path(queries), opened.root)

    def attempt_rest(save: Callable[[Attempt], None]) -> dict[str, str]:
        rest = [query for query in chosen if not run.is_done(query.uid)]
        return _attempt_all(rest, settings, opened, model, workers, save) if rest else {}

    if model and model.dry_run:
        attempt_rest(lambda _: None)
        return TrialResult(run, RunSummary(name=run.method, scored=0), [], None)
    with run.claimed(_identity(settings, model, opened, everything)):
        unfinished = attempt_rest(run.save)
        done = [query for query in chosen if query.uid not in unfinished]
        fingerprint = digest(opened.fingerprint, _fingerprint(done))
        summary = summarise_run(run.method, _judged(run, done, opened), unfinished, fingerprint)
        write_report([summary], run.records)
    siblings = [file.parent for file in sorted(run.records.parent.glob("*/report.json")) if file.parent != run.records]
    others = [*(sibling for _, sibling in _runs_in(siblings)), *others]
    return TrialResult(run, summary, others, write_report([summary, *others], run.records.parent))
