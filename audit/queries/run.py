"""The audit of a whole file or folder of queries."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from audit.findings import Code, Finding
from audit.findings_page import Evidence, file_names
from audit.queries.evidence import lacks_derived_name, naming_advice, shown_query
from audit.queries.inputs import Sandboxes, pair_with_source
from audit.queries.record import RecordFindings
from audit.queries.stages import Audited, Stage
from audit.reporting import AuditOutput, AuditReport, audit_output
from audit.settling.stamps import TEXT_STATUSES, stamp, stamp_of, with_stamp
from catalogs.catalog import Catalog
from catalogs.plugins import Plugins, load_catalog
from tripforge.console import progress
from tripforge.errors import InputError
from tripforge.queries import Query, Record
from tripforge.sandbox.locate import SandboxSource
from tripforge.workers import parallel_map
from tripforge.writing import refuse_overlap

if TYPE_CHECKING:
    from audit.model.stage import Scope
    from tripforge.llm import Model, ModelOptions

UNREADABLE = Code("unreadable_record", "error", "A record is not valid JSON, lacks a field or repeats a uid.")
SOURCE_UNUSED = Code("source_unused", "warning", "No record of --source has the uid of a query.")

DEFAULT_OUTPUT_DIR = Path("artifacts/audit-queries")
STAMPED_FILE = "stamped_queries.jsonl"

_CHUNK = 256
_WORTH_WORKERS = 2000  # records; for fewer, starting workers costs more than it saves


@dataclass
class QueryAudit:
    records: int = 0
    findings: list[Finding] = field(default_factory=list)
    with_source: int = 0  # how many records had a source
    with_sandbox: int = 0
    texts: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(TEXT_STATUSES, 0)))
    stamped: list[Record] = field(default_factory=list)  # with a model: each record, saying how it was verified
    model_details: dict[str, object] = field(default_factory=dict)
    evidence: Evidence = field(default_factory=Evidence, compare=False, repr=False)
    output: AuditOutput | None = field(default=None, compare=False)  # where it was written, if it was

    @property
    def ok(self) -> bool:
        return bool(self.summary()["status"] == "passed")

    def summary(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return self.report().summary()

    def report(self) -> AuditReport:
        details = {"with_source": self.with_source, "with_sandbox": self.with_sandbox, **self.model_details}
        return AuditReport("Query audit", self.records, self.findings, details, self.texts, self.evidence)


def audit_queries(
    queries: Path | str,
    source: Path | str | None = None,
    sandbox: SandboxSource = None,
    *,
    output_dir: Path | str | None = None,
    findings: Path | str | None = None,
    plugin: Plugins = None,
    solve: bool = False,
    model: "Model | str | None" = None,
    model_scope: "Scope" = "all",
    reaudit: bool = True,
    workers: int | None = None,
    stages: Sequence[Stage] = (),
    **model_options: "Unpack[ModelOptions]",
) -> QueryAudit:
    """Audit every query by rule, by the solver and a model if they are asked for, and then by each further stage.

    Nothing is written unless `output_dir` or `findings` is given.
    """
    catalog, sandboxes = load_catalog(plugin), Sandboxes.open(sandbox)
    inputs = [Path(queries), Path(source) if source else None, *(world.root for world in sandboxes.by_lang.values())]
    with ExitStack() as stack:
        output = None
        if output_dir or findings:
            output = stack.enter_context(audit_output(output_dir or DEFAULT_OUTPUT_DIR, findings, sources=inputs))
        checks = None
        if model or model_options:
            from audit.queries.by_model import model_checks

            asking = model_checks(model, sandboxes, model_scope, reaudit=reaudit, workers=workers, **model_options)
            checks = stack.enter_context(asking)
        if output and checks:
            refuse_overlap(output.folder.path / STAMPED_FILE, *inputs)
            output.folder.require_free(STAMPED_FILE)
        if checks:
            stages = [checks.stage, *stages]
        if solve:
            from audit.queries.solving import solve_stage

            stages = [solve_stage(sandbox, workers=1 if checks else workers), *stages]
        audit = _run(queries, source, sandboxes, catalog, stages, None if checks else workers, keep=bool(checks))
        audit.model_details = checks.details() if checks else {}
        if output and not (checks and checks.is_dry_run):
            _write(audit, output)
    return audit


def _write(audit: QueryAudit, output: AuditOutput) -> None:
    output.write(audit.report())
    if audit.stamped:
        output.folder.write_jsonl(STAMPED_FILE, audit.stamped)
    audit.output = output


def _audit_pair(sandboxes: Sandboxes, catalog: Catalog, pair: tuple[Query, Query | None]) -> RecordFindings:
    query, source = pair
    found = sandboxes.audit_record(query, source, catalog)
    if query.lang == "zh" and not source:  # it is the original
        return found._replace(findings=[replace(finding, origin="source") for finding in found.findings])
    return found


def _by_rule(
    records: Iterator[tuple[Query, Query | None]], sandboxes: Sandboxes, catalog: Catalog, workers: int | None
) -> Iterator[Audited]:
    head = list(islice(records, _WORTH_WORKERS))
    workers = workers or (1 if len(head) < _WORTH_WORKERS else None)
    pairs, jobs = tee(chain(head, records))
    results = parallel_map(partial(_audit_pair, sandboxes, catalog), jobs, workers=workers, chunk_size=_CHUNK)
    return (Audited(*pair, *found) for found, pair in zip(results, pairs, strict=True))


def _run(
    queries: Path | str,
    source: Path | str | None,
    sandboxes: Sandboxes,
    catalog: Catalog,
    stages: Sequence[Stage],
    workers: int | None,
    *,
    keep: bool,
) -> QueryAudit:
    """Records stream through. Only their findings and what the page shows with them are kept, unless `keep` is set."""
    unreadable: list[InputError] = []
    stream = _by_rule(pair_with_source(queries, source, unreadable.append), sandboxes, catalog, workers)
    for stage in stages:
        stream = stage(stream)
    audit, name, lacking_names = QueryAudit(), Path(queries).name, 0
    for audited in progress(stream, "Auditing"):
        audit.records += 1
        audit.findings += audited.findings
        audit.with_source += audited.source is not None
        audit.with_sandbox += sandboxes.for_query(audited.query) is not None
        audit.texts[audited.text_status] += 1
        lacking_names += lacks_derived_name(audited, sandboxes.by_lang.get("en"))
        if audited.findings:
            audit.evidence.keep(audited.query.uid, shown_query(audited))
        if keep:
            audit.stamped.append(_stamped(audited))
    audit.records += len(unreadable)
    audit.findings += [UNREADABLE.at(name, "record", str(error)) for error in unreadable]
    if source and not audit.with_source:
        message = f"{Path(source).name} has none of these uids, so nothing was compared."
        audit.findings.append(SOURCE_UNUSED.at(name, "uid", message))
    audit.evidence.files = file_names(queries=queries, source=source, sandbox=sandboxes.folder)
    audit.evidence.advice = [naming_advice(lacking_names)] if lacking_names else []
    return audit


def _stamped(audited: Audited) -> Record:
    query = audited.query
    if audited.text_status in ("unverified", "wrong"):
        return with_stamp(query.record, None)
    return with_stamp(query.record, audited.verification or stamp_of(query) or stamp(query, "rule"))
