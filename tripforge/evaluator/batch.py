"""Judging a file of plans against a file of queries, both streamed."""

import gzip
import marshal
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, BinaryIO

from msgspec.structs import asdict

from tripforge.batching import batched
from tripforge.cities import LANGUAGE_NAMES, Lang
from tripforge.dsl.program import compile_ahead
from tripforge.errors import InputError
from tripforge.evaluator.judge import RECORD_FIELDS, Evaluator
from tripforge.evaluator.metrics import Metrics
from tripforge.evaluator.scores import Evaluation
from tripforge.evaluator.verdict import Reason, Verdict
from tripforge.plans import PlanEntry, iter_plans
from tripforge.queries import Query, common_lang, iter_queries, read_uids
from tripforge.reading import format_of
from tripforge.sandbox import Sandbox, open_sandbox
from tripforge.sandbox.locate import SandboxSource
from tripforge.workers import default_workers, parallel_map
from tripforge.writing import json_line

_JOB = "evaluate"
# Each worker has to load the sandbox again, which only a long run repays.
_PLANS_BEFORE_WORKERS = 3000
_QUERIES_AHEAD = 100

_QueryWithPlan = tuple[Query, PlanEntry | None]


@dataclass
class Coverage:
    """The lists of an `Evaluation`, as they grow."""

    missing_plans: list[str] = field(default_factory=list)
    unreadable_plans: list[str] = field(default_factory=list)
    plans_without_query: list[str] = field(default_factory=list)
    plans_in_other_language: list[str] = field(default_factory=list)
    queries_left_out: int = 0
    queries_without_constraints: list[str] = field(default_factory=list)
    queries_with_faulty_programs: list[str] = field(default_factory=list)
    queries_with_faulty_trips: list[str] = field(default_factory=list)
    queries_with_unknown_names: list[str] = field(default_factory=list)

    def note_query_faults(self, verdict: Verdict) -> None:
        codes = {reason.code for reason in verdict.reasons}
        if "faulty_program" in codes:
            self.queries_with_faulty_programs.append(verdict.uid)
        if "faulty_trip" in codes:
            self.queries_with_faulty_trips.append(verdict.uid)
        if "unknown_name" in codes:
            self.queries_with_unknown_names.append(verdict.uid)


def _packed(entry: PlanEntry) -> bytes:
    try:
        return marshal.dumps((entry.uid, entry.plan, entry.problem))
    except ValueError:
        raise InputError(f"The plan {entry.uid} is nested too deeply to be read. Remove it.") from None


class _PlanStream:
    """Hands out plans by uid. Those that come before their turn wait in a temporary file, not in memory."""

    def __init__(self, entries: Iterator[PlanEntry]) -> None:
        self._entries = entries
        self._waiting: dict[str, tuple[int, int]] = {}
        self._spool: IO[bytes] | None = None

    def take(self, uid: str) -> PlanEntry | None:
        if self._spool and uid in self._waiting:
            offset, size = self._waiting.pop(uid)
            self._spool.seek(offset)
            return PlanEntry(*marshal.loads(self._spool.read(size)))
        for entry in self._entries:
            if entry.uid == uid:
                return entry
            self._spool = self._spool or tempfile.TemporaryFile()  # noqa: SIM115
            self._waiting[entry.uid] = self._spool.seek(0, 2), self._spool.write(_packed(entry))
        return None

    def untaken(self) -> list[str]:
        return [*self._waiting, *(entry.uid for entry in self._entries)]

    def close(self) -> None:
        if self._spool:
            self._spool.close()


class _Pairing:
    """Pairs each chosen query with its plan, and notes what does not pair."""

    def __init__(self, plans: _PlanStream, sandbox: Sandbox, uids: Iterable[str] | None, only_given: bool) -> None:
        self.coverage = Coverage()
        self.plan_langs: Counter[Lang | None] = Counter()
        self._plans = plans
        self._lang = sandbox.lang
        self._cities = sandbox.known_cities
        self._wanted = None if uids is None else dict.fromkeys(uids, True)
        self._only_given = only_given

    def cases(self, queries: Iterable[Query], source: object) -> Iterator[_QueryWithPlan]:
        coverage, wanted = self.coverage, self._wanted
        unwanted: set[str] = set()
        for query in queries:
            if wanted is not None and not wanted.pop(query.uid, False):
                unwanted.add(query.uid)
                continue
            common_lang([query], self._lang)
            entry = self._plans.take(query.uid)
            if entry is None and self._only_given:
                coverage.queries_left_out += 1
                continue
            self._note(query, entry)
            yield query, entry
        if wanted:
            raise InputError(
                f"{source} lacks {len(wanted)} of the listed uids: {', '.join(islice(wanted, 10))}. "
                "Give the queries that the list was made for."
            )
        coverage.queries_left_out += len(unwanted)
        coverage.plans_without_query = [uid for uid in self._plans.untaken() if uid not in unwanted]

    def _note(self, query: Query, entry: PlanEntry | None) -> None:
        if query.lacks_programs:
            self.coverage.queries_without_constraints.append(query.uid)
        if entry is None:
            self.coverage.missing_plans.append(query.uid)
        elif entry.problem:
            self.coverage.unreadable_plans.append(query.uid)
        elif isinstance(entry.plan, dict):
            lang = self._cities.lang_of(entry.plan.get("start_city"), entry.plan.get("target_city"))
            self.plan_langs[lang] += 1
            if lang and lang != self._lang:
                self.coverage.plans_in_other_language.append(query.uid)


def _judged_in_process(workers: int | None) -> int | None:
    """How many plans are judged before any worker starts; None for all."""
    if (workers or default_workers()) == 1:
        return None
    return 0 if workers else _PLANS_BEFORE_WORKERS


def _compiled_ahead(queries: Iterator[Query], count: int | None) -> Iterator[Query]:
    """Compiles the first `count` in batches, which is much quicker than one query between every two verdicts."""
    for batch in batched(islice(queries, count), _QUERIES_AHEAD):
        for query in batch:
            compile_ahead(query.programs)
        yield from batch
    yield from queries


def _judge(evaluator: Evaluator, query: Query, entry: PlanEntry | None) -> Verdict:
    verdict = evaluator.judge(query, entry.plan if entry else {})
    if entry is None:
        verdict.reasons.insert(0, Reason("missing_plan", "there is no plan for this query, so it is scored as {}"))
    elif entry.problem:
        # The message is cut to the file's own name, so that verdicts do not depend on where the folder lies.
        name = f"{entry.uid}."
        verdict.reasons.insert(0, Reason("unreadable_plan", name + entry.problem.rpartition(name)[2]))
    return verdict


def _judge_packed(evaluator: Evaluator, case: tuple[Query, bytes | None]) -> Verdict:
    return _judge(evaluator, case[0], PlanEntry(*marshal.loads(case[1])) if case[1] else None)


def _slim(query: Query) -> Query:
    return replace(query, text="", record={name: query.record.get(name) for name in RECORD_FIELDS})


def _verdicts(evaluator: Evaluator, cases: Iterator[_QueryWithPlan], workers: int | None) -> Iterator[Verdict]:
    for query, entry in islice(cases, _judged_in_process(workers)):
        yield _judge(evaluator, query, entry)
    packed = ((_slim(query), entry and _packed(entry)) for query, entry in cases)
    yield from parallel_map(partial(_judge_packed, evaluator), packed, workers=workers, chunk_size=64)


@contextmanager
def _verdict_file(path: Path, sandbox: Path, *inputs: Path) -> Iterator[BinaryIO | gzip.GzipFile]:
    from tripforge.outputs import output_file

    # A JSONL file may lie in a folder of plans or queries, as their readers pass over it.
    may_lie_inside = format_of(path) == ".jsonl"
    sources = [sandbox, *(source for source in inputs if source.is_file() or not may_lie_inside)]
    with (
        output_file(path, _JOB, sources=sources, about=inputs) as stream,
        gzip.GzipFile("", "wb", 6, stream, mtime=0) if path.suffix.lower() == ".gz" else nullcontext(stream) as output,
    ):
        yield output


def _listed_uids(file: Path) -> list[str]:
    if uids := read_uids(file):
        return uids
    raise InputError(f"{file} lists no uid. Write one a line.")


def evaluate_plans(
    queries: Path | str,
    plans: Path | str,
    sandbox: SandboxSource = None,
    *,
    verdicts: Path | str | None = None,
    lang: Lang | None = None,
    uids: Iterable[str] | Path | str | None = None,
    only_given: bool = False,
    all_schema_faults: bool = False,
    workers: int | None = None,
) -> Evaluation:
    """Judge each query's plan. The file `verdicts` gets a line for each query, in order.

    A query with no plan is scored as `{}`, unless `only_given` leaves it out. `uids` chooses some of the queries: it
    is a list, or a file with one on each line.
    """
    from tripforge.console import progress

    inputs = [Path(queries), Path(plans)]
    if isinstance(uids, Path | str):
        inputs.append(Path(uids))
        uids = _listed_uids(Path(uids))
    remaining = iter_queries(queries)
    first = next(remaining)
    lang = common_lang([first], lang)
    world = open_sandbox(sandbox, lang, data=queries)
    evaluator = Evaluator(world, all_schema_faults=all_schema_faults, scores_only=not verdicts)
    metrics = Metrics()
    with ExitStack() as stack:
        output = stack.enter_context(_verdict_file(Path(verdicts), world.root, *inputs)) if verdicts else None
        pairing = _Pairing(stack.enter_context(closing(_PlanStream(iter_plans(plans)))), world, uids, only_given)
        if uids is None and not only_given:  # else most queries may go unjudged
            remaining = _compiled_ahead(remaining, _judged_in_process(workers))
        cases = pairing.cases(chain([first], remaining), queries)
        for verdict in progress(_verdicts(evaluator, cases, workers), "Judging plans"):
            metrics.add(verdict)
            pairing.coverage.note_query_faults(verdict)
            if output:
                output.write(json_line(verdict))
        scores = metrics.scores()
        if not scores.cases:
            raise InputError(f"No chosen query of {queries} has a plan in {plans}. Check that their uids match.")
        strangers = pairing.coverage.plans_in_other_language
        if len(strangers) > pairing.plan_langs[lang]:
            raise InputError(
                f"The queries are in {LANGUAGE_NAMES[lang]}, but most plans in {plans} are not, such as "
                f"{strangers[0]}. Give queries and plans of one language."
            )
    return Evaluation(lang=lang, **asdict(scores), **vars(pairing.coverage))
