"""Drafting and proving a survey's requests into a folder. A second run goes on where the first stopped."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from audit.drafting import draft_request, feasibility
from audit.drafting.annotation import INCOMPLETE_FOLDER
from audit.drafting.near_duplicates import near_duplicates
from audit.drafting.personal_data import PERSONAL_CODES, personal_data_in
from audit.drafting.remarks import NEVER_BINDS, remark_on_conflict, remarks_on_draft
from audit.drafting.weighing import weighed
from audit.findings import PROGRAMS, TEXT, Finding, errors_in
from audit.model.stage import MODEL_UNCHECKED
from audit.queries.record import audit_query
from audit.reporting import FINDINGS_FILE, PAGE_FILE, AuditOutput, AuditReport
from audit.text import TOO_LARGE
from catalogs.catalog import Catalog
from synthetic_query_generation.annotation.requests import Request
from tripforge.cities import Lang
from tripforge.console import counted, progress
from tripforge.dataset.layout import counter_plans_name, record_name, seed_plan_name
from tripforge.errors import InputError
from tripforge.journal import Journal
from tripforge.llm import Model, ModelError
from tripforge.outputs import OutputFolder
from tripforge.queries import Query, Record, read_query_file
from tripforge.sandbox import Sandbox
from tripforge.solver import Solver
from tripforge.solver.counters import find_counter_plans
from tripforge.workers import parallel_map, threaded_map
from tripforge.writing import gzip_bytes, json_bytes

_STATUSES = ("solved", "impossible", "unsolved", "incomplete")
_CHUNK = 8
_COUNTER_TIME_LIMIT = 2.0  # a longer search seldom finds a counter-plan that this one missed


class _Drafted(NamedTuple):
    record: Record
    findings: list[Finding]
    origins: list[str]  # of its wishes
    is_whole: bool  # whether it has all of its trip


class _Line(msgspec.Struct):
    uid: str
    status: str
    files: list[str]
    origins: list[str]
    findings: list[dict[str, Any]]

    @property
    def awaits_model(self) -> bool:
        return any(finding["code"] == MODEL_UNCHECKED.name for finding in self.findings)


@dataclass(frozen=True)
class AnnotationResult:
    output_dir: Path
    statuses: Mapping[str, int]  # how many requests are solved, impossible, unsolved and incomplete
    wishes: Mapping[str, int]  # how many programs were drafted by rule and by a model
    findings: Sequence[Finding]

    @property
    def ok(self) -> bool:
        return bool(self.summary()["status"] == "passed")

    def report(self) -> AuditReport:
        details: dict[str, object] = {**self.statuses, "wishes": dict(self.wishes)}
        if any(finding.code == MODEL_UNCHECKED.name for finding in self.findings):
            details["status"] = "incomplete"
        return AuditReport("Annotation", sum(self.statuses.values()), self.findings, details)

    def summary(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return self.report().summary()

    def lines(self) -> list[str]:
        statuses = ", ".join(f"{count:,} {status}" for status, count in self.statuses.items())
        programs = counted(sum(self.wishes.values()), "program")
        by_model = f", {count:,} of them by the model" if (count := self.wishes.get("model")) else ""
        return [
            f"Requests: {statuses}. Drafted {programs} for their wishes{by_model}.",
            f"Queries: {self.output_dir / 'data'}",
            f"Findings: {self.output_dir / FINDINGS_FILE}",
            f"Report: {self.output_dir / PAGE_FILE}",
        ]


class Drafter:
    """Drafts requests by rule, and then by a model if there is one."""

    def __init__(self, sandboxes: Mapping[Lang, Sandbox], catalog: Catalog, model: Model | None) -> None:
        self.sandboxes, self.catalog, self._model = sandboxes, catalog, model

    def drafts(self, requests: Iterable[Request]) -> Iterator[_Drafted]:
        if self._model is None:
            return map(self._draft, requests)
        return threaded_map(self._draft, requests, workers=self._model.workers)

    def _draft(self, request: Request) -> _Drafted:
        uid, sandbox, findings = request.uid, self.sandboxes[request.lang], []
        try:
            draft = draft_request(request.text, sandbox, given=request.given_for(sandbox), catalog=self.catalog)
        except InputError as error:
            record = {"uid": uid, "nature_language": request.text} | request.kept
            return _Drafted(record, [TOO_LARGE.at(uid, TEXT, str(error), origin="source")], [], False)
        if self._model and request.text.strip():
            from audit.drafting.by_model import ModelDrafter

            try:
                draft = ModelDrafter(self._model, sandbox, self.catalog).complete(draft)
            except ModelError as error:
                findings.append(MODEL_UNCHECKED.at(uid, TEXT, str(error), origin="source"))
        record = draft.record(uid) | request.kept
        findings += [*personal_data_in(record), *remarks_on_draft(uid, draft)]
        return _Drafted(record, findings, [wish.origin for wish in draft.wishes], not draft.missing)


class _Prover:
    """It travels to the workers, each of which keeps its solvers."""

    def __init__(self, sandboxes: Mapping[Lang, Sandbox], catalog: Catalog) -> None:
        self._catalog = catalog
        self._solvers = {lang: Solver(sandbox) for lang, sandbox in sandboxes.items()}
        self._breakers = {lang: Solver(sandbox, _COUNTER_TIME_LIMIT) for lang, sandbox in sandboxes.items()}

    def __call__(self, drafted: _Drafted) -> tuple[_Line, dict[str, bytes]]:
        uid, findings = drafted.record["uid"], list(drafted.findings)
        if drafted.is_whole:
            files = {record_name(uid): json_bytes(drafted.record)}
            status = self._prove(Query.from_record(drafted.record), files, findings)
        else:
            status, files = "incomplete", {f"{INCOMPLETE_FOLDER}/{uid}.json": json_bytes(drafted.record)}
        return _Line(uid, status, list(files), drafted.origins, [finding.as_record() for finding in findings]), files

    def _prove(self, query: Query, files: dict[str, bytes], findings: list[Finding]) -> str:
        """Adds the query's plans to `files`, and what stands in their way to `findings`. Returns its status."""
        uid, solver = query.uid, self._solvers[query.lang]
        audited = audit_query(query, sandbox=solver.sandbox, catalog=self._catalog)
        errors = errors_in(weighed(query, audited, self._catalog))
        findings += [error for error in errors if error.code not in PERSONAL_CODES]  # which drafting has found
        verdict = feasibility(solver, query, self._catalog)
        if verdict.plan is None:
            findings.append(remark_on_conflict(uid, verdict))
            return verdict.status
        plans, missing = find_counter_plans(self._breakers[query.lang], query, verdict.plan)
        files[seed_plan_name(uid)] = json_bytes(verdict.plan)
        files[counter_plans_name(uid)] = gzip_bytes(msgspec.json.encode(plans))
        for index, reason in missing.items():
            findings.append(NEVER_BINDS.at(uid, PROGRAMS.item(index), f"It has no counter-plan: {reason}."))
        return verdict.status


def annotate_requests(
    requests: Sequence[Request], drafter: Drafter, folder: OutputFolder, *, workers: int | None = None
) -> AnnotationResult:
    journal = Journal(folder, _Line, key=lambda line: line.uid, files=lambda line: line.files)
    done = {uid for uid, line in journal.finished.items() if not line.awaits_model}
    waiting = [request for request in requests if request.uid not in done]
    prove = _Prover(drafter.sandboxes, drafter.catalog)
    proofs = parallel_map(prove, drafter.drafts(waiting), workers=workers, chunk_size=_CHUNK)
    for line, files in progress(proofs, "Annotating", len(waiting)):
        if earlier := journal.finished.get(line.uid):
            folder.remove(*set(earlier.files).difference(files))
        journal.add(line, files)
    lines = [journal.finished[request.uid] for request in requests]
    journal.rewrite(lines)
    findings = [Finding.from_record(finding) for line in lines for finding in line.findings]
    whole = (folder.path / record_name(line.uid) for line in lines if line.status != "incomplete")
    findings += near_duplicates(map(read_query_file, whole))
    statuses = dict.fromkeys(_STATUSES, 0) | Counter(line.status for line in lines)
    wishes = dict(sorted(Counter(origin for line in lines for origin in line.origins).items()))
    result = AnnotationResult(folder.path, statuses, wishes, findings)
    AuditOutput(folder, folder.path / FINDINGS_FILE).write(result.report())
    return result
