"""The audit of a whole file or folder of queries."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path
from typing import NamedTuple

from audit.findings import Code, Finding
from audit.queries.inputs import Sandboxes, pair_with_source
from audit.reporting import AuditReport
from tripforge.console import progress
from tripforge.errors import InputError
from tripforge.queries import Query
from tripforge.sandbox.locate import SandboxSource
from tripforge.workers import parallel_map, threaded_map

UNREADABLE = Code("unreadable_record", "error", "A record is not valid JSON, lacks a field or repeats a uid.")
SOURCE_UNUSED = Code("source_unused", "warning", "No record of --source has the uid of a query.")

_CHUNK = 256
_WORTH_WORKERS = 2000  # records; for fewer, starting workers costs more than it saves


class Audited(NamedTuple):
    query: Query
    source: Query | None
    findings: list[Finding]


# A further check of the stream of audited records, which passes each on with any findings of its own.
Stage = Callable[[Iterator[Audited]], Iterator[Audited]]


def threaded_stage(more_findings: Callable[[Query, Query | None, list[Finding]], list[Finding]], workers: int) -> Stage:
    """A stage that waits on something, such as a model."""

    def extend(audited: Audited) -> Audited:
        return audited._replace(findings=audited.findings + more_findings(*audited))

    return partial(threaded_map, extend, workers=workers)


@dataclass(frozen=True)
class QueryAudit:
    records: int
    findings: list[Finding]
    with_source: int  # how many records had a source
    with_sandbox: int

    def report(self, **details: object) -> AuditReport:
        details = {"with_source": self.with_source, "with_sandbox": self.with_sandbox, **details}
        return AuditReport("Query audit", self.records, self.findings, details)


def _audit_pair(sandboxes: Sandboxes, pair: tuple[Query, Query | None]) -> list[Finding]:
    query, source = pair
    findings = sandboxes.audit(query, source)
    is_original = query.lang == "zh" and not source
    return [replace(finding, origin="source") for finding in findings] if is_original else findings


def audit_queries(
    queries: Path | str,
    source: Path | str | None = None,
    sandbox: SandboxSource = None,
    *,
    workers: int | None = None,
    stages: Sequence[Stage] = (),
) -> QueryAudit:
    """Audit every query by rule, then by each further stage. Records stream through; only findings are kept."""
    sandboxes = Sandboxes.open(sandbox)
    unreadable: list[InputError] = []
    records = pair_with_source(queries, source, unreadable.append)
    head = list(islice(records, _WORTH_WORKERS))
    workers = workers or (1 if len(head) < _WORTH_WORKERS else None)
    pairs, jobs = tee(chain(head, records))
    results = parallel_map(partial(_audit_pair, sandboxes), jobs, workers=workers, chunk_size=_CHUNK)
    stream: Iterator[Audited] = (Audited(*pair, findings) for findings, pair in zip(results, pairs, strict=True))
    for stage in stages:
        stream = stage(stream)
    findings: list[Finding] = []
    counts: Counter[str] = Counter()
    for audited in progress(stream, "Auditing"):
        findings += audited.findings
        counts["records"] += 1
        counts["sources"] += audited.source is not None
        counts["sandboxes"] += sandboxes.for_query(audited.query) is not None
    name = Path(queries).name
    findings += [UNREADABLE.at(name, "record", str(error)) for error in unreadable]
    if source and not counts["sources"]:
        findings.append(
            SOURCE_UNUSED.at(name, "uid", f"{Path(source).name} has none of these uids, so nothing was compared.")
        )
    return QueryAudit(counts["records"] + len(unreadable), findings, counts["sources"], counts["sandboxes"])
