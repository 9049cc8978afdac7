"""Running an agent on a split: the folders, resuming, and the report."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from msgspec import structs

from catalogs.catalog import Catalog
from catalogs.conventions import conventions_markdown
from catalogs.plugins import Plugins, load_catalog
from trials.agents.outside import OutsideAgent, command_words, sandbox_copy
from trials.agents.task import Task
from trials.attempt import FORMAT_VERSION, Attempt, ModelAgent, attempt, solve_task
from trials.report import RunSummary, read_report, reports_under, write_comparison, write_report
from trials.runner import run_tasks
from trials.scoring import Scored, summarise_run
from trials.settings import TrialSettings
from trials.store import Run, RunStore, open_store
from tripforge.cities import Lang
from tripforge.console import progress
from tripforge.errors import InputError, did_you_mean
from tripforge.evaluator import Evaluator
from tripforge.evaluator.goals import GOAL_FIELDS
from tripforge.hashing import digest
from tripforge.llm import Model, ModelOptions, using_model
from tripforge.public import is_private
from tripforge.queries import Query, common_lang, read_queries, read_uids
from tripforge.sandbox import Sandbox, open_sandbox
from tripforge.sandbox.locate import SandboxSource
from tripforge.solver.solver import Solver
from tripforge.workers import default_workers, parallel_map
from tripforge.writing import json_line

_MODEL_SETTINGS = ("model", "temperature", "top_p")  # not max_tokens: a reply that it cuts off is never scored


@dataclass(frozen=True)
class TrialResult:
    run: Run
    summary: RunSummary
    compared: list[RunSummary]  # the other runs in the report
    report: Path | None  # None after a dry run

    @property
    def ok(self) -> bool:
        return not self.summary.unfinished


def _fingerprint(queries: Sequence[Query]) -> str:
    return digest(sorted(map(_query_digest, queries)))


def _query_digest(query: Query) -> str:
    goal = [query.record[name] for name in GOAL_FIELDS if query.record.get(name)]
    return digest(query.uid, query.trip, query.text, query.programs, *goal)


def _identity(
    settings: TrialSettings, model: Model | None, sandbox: Sandbox, queries: Sequence[Query]
) -> dict[str, Any]:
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
    evaluator = Evaluator(sandbox)
    for query in queries:
        evaluator.check_trip(query)
        if settings.oracle_translation and query.lacks_programs:
            raise InputError(
                f"Query {query.uid} has no hard_logic_py, as in a private split, and rule-nesy and "
                "--oracle-translation need it. Give --queries the dataset that has the programs, such as OUT/zh."
            )
        if query.programs and not (query.text or settings.oracle_translation):
            raise InputError(f"Query {query.uid} has no nature_language. Add it, or give --oracle-translation.")


def _allowed(queries: list[Query], settings: TrialSettings) -> list[Query]:
    """Without the private queries, if the agent would be shown their programs."""
    if not settings.shows_programs_outside:
        return queries
    if public := [query for query in queries if not is_private(query.record)]:
        return public
    raise InputError(
        "These queries are private, and --oracle-translation would give their programs to the agent. Leave it out."
    )


def _attempt_all(
    queries: Sequence[Query],
    settings: TrialSettings,
    sandbox: Sandbox,
    catalog: Catalog,
    model: Model | None,
    workers: int | None,
    save: Callable[[Attempt], None],
) -> dict[str, str]:
    """Save each attempt as it ends, and return the unfinished uids with their reasons."""
    if not queries:
        return {}
    if settings.agent == "rule-nesy":
        solve = partial(solve_task, Solver(sandbox, time_limit=settings.seconds, seed=settings.seed))
        tasks = (Task.of(query, settings) for query in queries)
        attempts = parallel_map(partial(attempt, solve), tasks, workers=workers, chunk_size=4)
        for done in progress(attempts, "Solving", len(queries)):
            save(done)
        return {}
    by_uid, stop = {query.uid: query for query in queries}, threading.Event()
    conventions = conventions_markdown(catalog.conventions, sandbox.lang)
    with ExitStack() as stack:
        agent: ModelAgent | OutsideAgent
        if model:
            agent = ModelAgent(settings, sandbox, model, stop)
        else:
            agent = OutsideAgent(settings, sandbox, stack.enter_context(sandbox_copy(sandbox)), stop)
        most_workers = model.workers if model else workers or default_workers()
        return run_tasks(
            list(by_uid),
            lambda uid: save(attempt(agent, Task.of(by_uid[uid], settings, conventions))),
            workers=min(workers or most_workers, most_workers),
            stop=stop,
        )


def _judged(store: RunStore, queries: Sequence[Query], sandbox: Sandbox) -> Iterator[Scored]:
    evaluator = Evaluator(sandbox)
    with store.records.open("verdicts.jsonl") as verdicts:
        for query in queries:
            plan = store.plan(query.uid)
            verdict = evaluator.judge(query, plan)
            verdicts.write(json_line(verdict))
            yield Scored(query, verdict, store.trajectory(query.uid), plan)


def _runs_in(folders: Sequence[Path | str]) -> list[RunSummary]:
    return [summary for folder in folders for summary in read_report(Path(folder))]


def _model_for(settings: TrialSettings, model: Model | None) -> Model | None:
    if settings.uses_model and model is None:
        raise InputError(f"The agent {settings.agent} needs a model. Give --model or --api-config.")
    if model and model.dry_run and not settings.uses_model:
        raise InputError(f"--dry-run estimates model calls, and the agent {settings.agent} makes none. Leave it out.")
    return model if settings.uses_model else None


def _method(settings: TrialSettings, model: Model | None, lang: Lang) -> str:
    if model:
        return settings.method_name(model.settings.model, lang)
    program = Path(command_words(settings.command)[0]).stem if settings.agent == "command" else "rule"
    return settings.method_name(program, lang)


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
    compare: Sequence[Path | str] = (),
    plugin: Plugins = None,
) -> TrialResult:
    """Try the queries that have no plan yet, judge all, and report beside the other runs of `output_dir`.

    `uids` and `limit` choose some of the queries. `compare` names more folders that hold a report.
    """
    model, catalog = _model_for(settings, model), load_catalog(plugin)
    everything = read_queries(queries)
    opened = open_sandbox(sandbox, common_lang(everything, lang), data=queries)
    chosen = _chosen(everything, uids, limit)
    allowed = _allowed(chosen, settings)
    _check(allowed, settings, opened)
    # A number tells each from a run of the same name in this folder.
    elsewhere = [structs.replace(other, name=f"{other.name} ({n})") for n, other in enumerate(_runs_in(compare), 2)]
    run = Run(Path(output_dir), _method(settings, model, opened.lang))
    if model and model.dry_run:
        due = [query for query in allowed if not run.has_plan(query.uid)]
        _attempt_all(due, settings, opened, catalog, model, workers, save=lambda _: None)
        return TrialResult(run, RunSummary(name=run.method, scored=0), [], None)
    with open_store(run, _identity(settings, model, opened, everything), [Path(queries), opened.root]) as store:
        due = [query for query in allowed if not store.is_done(query.uid)]
        for query in due:
            store.require_free(query.uid)
        unfinished = _attempt_all(due, settings, opened, catalog, model, workers, store.save)
        done = [query for query in allowed if query.uid not in unfinished]
        summary = structs.replace(
            summarise_run(run.method, _judged(store, done, opened), opened, catalog),
            unfinished=unfinished,
            private_left_out=len(chosen) - len(allowed),
            fingerprint=digest(opened.fingerprint, _fingerprint(done)),
        )
        write_report([summary], store.records)
    siblings = [folder for folder in reports_under(run.records.parent) if folder != run.records]
    others = [*_runs_in(siblings), *elsewhere]
    return TrialResult(run, summary, others, write_comparison([summary, *others], run.records.parent))


def listed_uids(files: Sequence[Path]) -> list[str]:
    uids = [uid for file in files for uid in read_uids(file)]
    if not uids:
        raise InputError(f"{files[0]} lists no uid. Write one a line.")
    return uids


def try_agent(
    queries: Path | str,
    output_dir: Path | str,
    *,
    agent: str,
    sandbox: SandboxSource = None,
    model: Model | str | None = None,
    oracle_translation: bool = False,
    refine_steps: int = TrialSettings.refine_steps,
    call_limit: int = TrialSettings.call_limit,
    time_limit: float | None = None,
    max_tokens: int | None = None,
    seed: int = 0,
    command: str = "",
    pass_env: Sequence[str] = (),
    method: str | None = None,
    lang: Lang | None = None,
    uids: Sequence[str] | Path | str | None = None,
    limit: int | None = None,
    workers: int | None = None,
    compare: Sequence[Path | str] = (),
    plugin: Plugins = None,
    **model_options: Unpack[ModelOptions],
) -> TrialResult:
    """`run_trial` with the command's options as keywords. `uids` is a list, or a file of one a line."""
    settings = TrialSettings(
        agent, oracle_translation, refine_steps, call_limit, time_limit, seed, command, tuple(pass_env), method
    )
    if isinstance(uids, Path | str):
        uids = listed_uids([Path(uids)])
    with ExitStack() as stack:
        model = stack.enter_context(using_model(model, workers=workers, needed=settings.uses_model, **model_options))
        if model and max_tokens:
            model = stack.enter_context(Model(model.settings.replace(max_tokens=max_tokens), usage=model.usage))
        return run_trial(
            queries,
            settings,
            output_dir,
            sandbox,
            model=model,
            lang=lang,
            uids=uids,
            limit=limit,
            workers=workers,
            compare=compare,
            plugin=plugin,
        )
