"""Translating a stream of records, with their plans, into a folder: rules in processes, then the model in threads."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from audit.findings import Code, Finding, errors_in
from catalogs.constraints import KINDS, Kind
from translation.glossary import Glossary
from translation.outputs import Outcome, OutputFolder
from translation.plans import PlanTranslator, verdict_changes
from translation.records import translate_query
from translation.terms import TripTerms
from tripforge.console import progress
from tripforge.hashing import digest
from tripforge.llm import Model
from tripforge.queries import Query, common_lang, read_query_file
from tripforge.reading import parse_json, read_text
from tripforge.sandbox import Sandbox
from tripforge.workers import default_workers, parallel_map
from tripforge.writing import gzip_bytes, json_bytes, json_line, write_bytes

if TYPE_CHECKING:
    from tripforge.evaluator import Evaluator

VERDICT_CHANGED = Code("verdict_changed", "error", "A plan gets another verdict in English than in Chinese.")

PLAN_FILES = {"plans": "{}.json", "seed_plans": "{}.json", "counter_plans": "{}.json.gz"}
_GZIP_LEVEL = 3  # nearly as small as the default, in half the time


class Task(NamedTuple):
    uid: str
    source: Query | Path  # a file is read by the worker
    plans: Mapping[str, str | Path]  # by output folder: JSON text, or a file
    earlier: Outcome | None = None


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

    def summary(self) -> dict[str, object]:
        methods = [outcome.method for outcome in self.outcomes if outcome.files]
        counts = {"translated": len(methods), "by_rule": methods.count("rule"), "by_model": methods.count("model")}
        return counts | {"untranslated": len(self.untranslated), "untranslated_uids": self.untranslated}


@dataclass
class RecordJob:
    """Translates and writes one record. With `english`, its plans are judged again there first."""

    glossary: Glossary
    output: Path
    english: Sandbox | None = None
    chinese: Sandbox | None = None  # needed to compare the verdicts of plans that need not be valid
    kinds: Mapping[str, Kind] | None = None
    stand_ins: bool = False
    _plan_translators: dict[tuple[str, str], PlanTranslator] = field(default_factory=dict)

    def __call__(self, task: Task, model: Model | None = None) -> Outcome:
        query = task.source if isinstance(task.source, Query) else read_query_file(task.source)
        common_lang([query], "zh")
        texts = {name: plan if isinstance(plan, str) else read_text(plan) for name, plan in task.plans.items()}
        stamp = digest(
            self.glossary.fingerprint, bool(self.english), self.stand_ins, json_line(query.record).decode(), texts
        )
        earlier = task.earlier if task.earlier and task.earlier.stamp == stamp else None
        if earlier and not all((self.output / name).exists() for name in earlier.files):
            earlier = None
        if earlier and model is None:
            return earlier
        record, findings, method = translate_query(
            query, self.glossary, model, self.kinds or KINDS, stand_ins=self.stand_ins
        )
        if record is None:
            return earlier or Outcome(query.uid, stamp, findings=tuple(findings))
        cities = query.trip.target_city, query.trip.start_city
        if cities not in self._plan_translators:
            self._plan_translators[cities] = PlanTranslator(TripTerms(self.glossary, *cities))
        plans = {name: self._plan_translators[cities].text(text) for name, text in texts.items()}
        if self.english and plans:
            findings += self._judge_again(query, Query.from_record(record), texts, plans)
        if errors_in(findings):
            return Outcome(query.uid, stamp, method, findings=tuple(findings))
        files = {f"{name}/{PLAN_FILES[name].format(query.uid)}": text.encode() for name, text in plans.items()}
        files[f"data/{query.uid}.json"] = json_bytes(record)
        for name, content in files.items():
            write_bytes(self.output / name, gzip_bytes(content, _GZIP_LEVEL) if name.endswith(".gz") else content)
        return Outcome(query.uid, stamp, method, tuple(files), tuple(findings))

    @cached_property
    def _evaluators(self) -> dict[str, "Evaluator"]:
        from tripforge.evaluator import Evaluator

        return {sandbox.lang: Evaluator(sandbox) for sandbox in (self.chinese, self.english) if sandbox}

    def _judge_again(
        self, source: Query, query: Query, before: Mapping[str, str], after: Mapping[str, str]
    ) -> Iterator[Finding]:
        if "plans" in after:
            verdicts = (
                self._evaluators[asked.lang].judge(asked, json.loads(texts["plans"]))
                for asked, texts in ((source, before), (query, after))
            )
            if changes := list(verdict_changes(*verdicts)):
                yield VERDICT_CHANGED.at(query.uid, "plan", f"In English the verdict differs on: {'; '.join(changes)}.")
        elif faults := self._broken_proofs(query, after):
            inherited = "zh" in self._evaluators and self._broken_proofs(source, before)
            yield from (replace(fault, origin="source" if inherited else "translation") for fault in faults)

    def _broken_proofs(self, query: Query, texts: Mapping[str, str]) -> list[Finding]:
        from audit.dataset.proofs import check_counter_plans, check_seed_plan

        faults: list[Finding] = []
        for name, text in texts.items():
            check = check_seed_plan if name == "seed_plans" else check_counter_plans
            plans = parse_json(text, f"{name}/{PLAN_FILES[name].format(query.uid)}", allow_nan=True)
            faults += errors_in(check(query, plans, self._evaluators[query.lang]))
        return faults


def _wants_model(outcome: Outcome) -> bool:
    if outcome.files:
        return outcome.method == "model"  # asked again, in case the model's settings have changed
    return any(finding.field == "nature_language" for finding in outcome.findings)


def run_job(
    job: RecordJob, tasks: list[Task], folder: OutputFolder, model: Model | None, workers: int | None
) -> Translation:
    """Do the tasks, skipping what the folder already has, and leave only their records in it."""
    tasks = [task._replace(earlier=folder.earlier.get(task.uid)) for task in tasks]

    def noted(outcomes: Iterable[Outcome], description: str, total: int) -> dict[str, Outcome]:
        return {outcome.uid: folder.note(outcome) for outcome in progress(outcomes, description, total)}

    if model and workers:  # it then counts calls in flight, and may be far above the number of cores
        workers = min(workers, default_workers())
    outcomes = noted(parallel_map(job, tasks, workers=workers, chunk_size=128), "Translating", len(tasks))
    if model and (left := [task for task in tasks if _wants_model(outcomes[task.uid])]):
        answered = model.map(lambda task: job(task, model), left)
        outcomes |= noted(answered, "Asking the model", len(left))
    folder.keep_only(outcomes.values())
    return Translation(list(outcomes.values()))
