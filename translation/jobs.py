"""Translating a stream of records, with their plans, into a folder: rules in processes, then the model in threads."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from audit.findings import TEXT, Code, Finding, errors_in
from translation.exchange.memory import Memory
from translation.glossary import Glossary
from translation.outputs import Done, Outcome, RecordFolder, as_lines, plan_names
from translation.plans import PlanTranslator, verdict_changes
from translation.records import translate_query
from translation.terms import TripTerms
from translation.text.checking import TextChecker
from tripforge.console import progress
from tripforge.dataset import StoredFile
from tripforge.dataset.layout import COUNTER_PLANS_FOLDER, GOAL_FOLDERS, PLANS_FOLDER, SEED_PLANS_FOLDER, record_name
from tripforge.dataset.shards import gzipped_file
from tripforge.hashing import digest
from tripforge.llm import Model
from tripforge.queries import Query, common_lang, read_query_file
from tripforge.reading import parse_json, read_text
from tripforge.sandbox import Sandbox
from tripforge.workers import default_workers, parallel_map
from tripforge.writing import json_bytes, json_line

if TYPE_CHECKING:
    from tripforge.evaluator import Evaluator

VERDICT_CHANGED = Code("verdict_changed", "error", "A plan gets another verdict in English than in Chinese.")


class Task(NamedTuple):
    uid: str
    source: Query | StoredFile  # a file is read by the worker
    plans: Mapping[str, str | StoredFile]  # by output folder: JSON text, or a file
    is_private: bool = False  # an older dataset says so only in its manifest
    earlier: Outcome | None = None

    def read(self) -> Query:
        query = self.source if isinstance(self.source, Query) else read_query_file(self.source)
        return replace(query, record=query.record | {"private": True}) if self.is_private else query


@dataclass
class Translation:
    """How a run ended."""

    outcomes: list[Outcome]
    notes: list[Finding] = field(default_factory=list)  # about no single record

    @property
    def translated(self) -> list[str]:
        return [outcome.uid for outcome in self.outcomes if outcome.files]

    @property
    def untranslated(self) -> list[str]:
        return [outcome.uid for outcome in self.outcomes if not outcome.files]

    @property
    def findings(self) -> list[Finding]:
        return self.notes + [finding for outcome in self.outcomes for finding in outcome.findings]

    @property
    def ok(self) -> bool:
        return not errors_in(self.findings)

    @property
    def texts(self) -> Counter[str]:
        """How many of the English texts have each status. One that stayed wrong counts, though it is left out."""
        return Counter(outcome.text_status for outcome in self.outcomes if outcome.text_status)

    def summary(self) -> dict[str, object]:
        methods = [outcome.method for outcome in self.outcomes if outcome.files]
        counts = {"translated": len(methods), "by_rule": methods.count("rule"), "by_model": methods.count("model")}
        counts |= {"by_memory": methods.count("memory")} if "memory" in methods else {}
        return counts | {"untranslated": len(self.untranslated), "untranslated_uids": self.untranslated}


@dataclass
class RecordJob:
    """Translates one record into the bytes of its files. With `english`, its plans are judged again there first."""

    glossary: Glossary
    checker: TextChecker
    english: Sandbox | None = None
    chinese: Sandbox | None = None  # needed to compare the verdicts of plans that need not be valid
    stand_ins: bool = False
    memory: Memory | None = None
    _plan_translators: dict[tuple[str, str], PlanTranslator] = field(default_factory=dict)

    def __call__(self, task: Task, model: Model | None = None) -> Done:
        query = task.read()
        common_lang([query], "zh")
        texts = {name: plan if isinstance(plan, str) else read_text(plan) for name, plan in task.plans.items()}
        stamp = digest(
            self._settings, json_line(query.record).decode(), texts, self.memory.find(query) if self.memory else None
        )
        earlier = task.earlier if task.earlier and task.earlier.stamp == stamp else None
        if earlier and model is None:
            return Done(earlier, {})
        done = self._translate(query, texts, stamp, model)
        return Done(earlier, {}) if earlier and not done.contents else done

    @cached_property
    def _settings(self) -> str:
        return digest(
            self.glossary.fingerprint, bool(self.english), self.stand_ins, self.checker.catalog.plugin_digests
        )

    def _translate(self, query: Query, texts: Mapping[str, str], stamp: str, model: Model | None) -> Done:
        result = translate_query(
            query, self.glossary, model, self.checker, stand_ins=self.stand_ins, memory=self.memory
        )
        findings, contents = result.findings, {}
        if result.record is not None:
            translator = self._plan_translator(query)
            plans = {folder: translator.text(text) for folder, text in texts.items()}
            if self.english and plans:
                findings += self._judge_again(query, Query.from_record(result.record), texts, plans)
            if not errors_in(findings):
                contents = _plan_files(query.uid, plans) | {record_name(query.uid): json_bytes(result.record)}
        outcome = Outcome(query.uid, stamp, result.method, tuple(contents), as_lines(findings), result.text_status)
        return Done(outcome, contents)

    def _plan_translator(self, query: Query) -> PlanTranslator:
        cities = query.trip.target_city, query.trip.start_city
        if cities not in self._plan_translators:
            self._plan_translators[cities] = PlanTranslator(TripTerms(self.glossary, *cities))
        return self._plan_translators[cities]

    @cached_property
    def _evaluators(self) -> dict[str, "Evaluator"]:
        from tripforge.evaluator import Evaluator

        return {sandbox.lang: Evaluator(sandbox) for sandbox in (self.chinese, self.english) if sandbox}

    def _judge_again(
        self, source: Query, query: Query, before: Mapping[str, str], after: Mapping[str, str]
    ) -> Iterator[Finding]:
        if PLANS_FOLDER in after:
            verdicts = (
                self._evaluators[asked.lang].judge(asked, json.loads(texts[PLANS_FOLDER]))
                for asked, texts in ((source, before), (query, after))
            )
            if changes := list(verdict_changes(*verdicts)):
                yield VERDICT_CHANGED.at(query.uid, "plan", f"In English the verdict differs on: {'; '.join(changes)}.")
        elif faults := self._broken_proofs(query, after):
            inherited = "zh" in self._evaluators and self._broken_proofs(source, before)
            yield from (replace(fault, origin="source" if inherited else "translation") for fault in faults)

    def _broken_proofs(self, query: Query, texts: Mapping[str, str]) -> list[Finding]:
        from audit.dataset.goals import check_goal
        from audit.dataset.proofs import check_counter_plans, check_seed_plan

        faults: list[Finding] = []
        names, evaluator = plan_names(query.uid), self._evaluators[query.lang]
        plans = {folder: parse_json(text, names[folder], allow_nan=True) for folder, text in texts.items()}
        for folder, check in ((SEED_PLANS_FOLDER, check_seed_plan), (COUNTER_PLANS_FOLDER, check_counter_plans)):
            if folder in plans:
                faults += check(query, plans[folder], evaluator)
        if not plans.keys().isdisjoint(GOAL_FOLDERS):
            faults += check_goal(query, plans, evaluator)
        return errors_in(faults)


def _plan_files(uid: str, plans: Mapping[str, str]) -> dict[str, bytes]:
    names = plan_names(uid)
    files = {names[folder]: text.encode() for folder, text in plans.items()}
    return {name: gzipped_file(data) if name.endswith(".gz") else data for name, data in files.items()}


def _wants_model(outcome: Outcome) -> bool:
    """A model's own translation is asked for again, in case its settings have changed. The cache answers if not."""
    if outcome.files:
        return outcome.method == "model" or outcome.text_status == "unverified"
    return any(finding.ref == TEXT for finding in outcome.findings)


def run_job(
    job: RecordJob,
    tasks: Sequence[Task],
    folder: RecordFolder,
    model: Model | None,
    workers: int | None,
    scheduler: str | None = None,
) -> Translation:
    """Do the tasks, skipping what the folder already has, and leave only their records in it."""

    def resumed(task: Task) -> Task:
        return task._replace(earlier=folder.earlier(task.uid))

    def written(results: Iterable[Done], description: str, total: int) -> dict[str, Outcome]:
        return {done.outcome.uid: folder.add(done) for done in progress(results, description, total)}

    if model and workers:  # it then counts calls in flight, and may be far above the number of cores
        workers = min(workers, default_workers())
    by_rule = parallel_map(job, map(resumed, tasks), workers=workers, chunk_size=128, scheduler=scheduler)
    outcomes = written(by_rule, "Translating", len(tasks))
    if model:
        left = [resumed(task) for task in tasks if _wants_model(outcomes[task.uid])]
        settling = replace(job, checker=job.checker.settling_with(model))
        outcomes |= written(model.map(lambda task: settling(task, model), left), "Asking the model", len(left))
    folder.keep_only(outcomes.values())
    return Translation(list(outcomes.values()))
