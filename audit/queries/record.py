"""The audit of one record."""

from dataclasses import replace
from typing import NamedTuple

from audit.dataset.users_kinds import check_users_kinds
from audit.discovery import rules_in
from audit.findings import Finding, errors_in
from audit.queries.constancy import NEVER_FAILS, has_benchmarks_slip, mended
from audit.queries.subject import UNREADABLE_PROGRAM, QueryUnderAudit, ReadProgram
from audit.settling.stamps import TextStatus, standing, text_status
from audit.text import check_text, is_too_large
from catalogs.catalog import Catalog
from catalogs.plugins import load_catalog
from tripforge.queries import Query
from tripforge.sandbox import Sandbox


class RecordFindings(NamedTuple):
    findings: list[Finding]
    text_status: TextStatus


def audit_query(
    query: Query,
    source: Query | None = None,
    sandbox: Sandbox | None = None,
    *,
    source_sandbox: Sandbox | None = None,
    catalog: Catalog | None = None,
    trust_catalog: bool = True,
) -> list[Finding]:
    """Every rule's findings for one query: on its programs, then on its text.

    `source` is its original. `sandbox` is in the query's language, or Chinese for an English query, which then has
    its hotels and labels checked. With the Chinese `source_sandbox` beside an English one, its places are compared
    with the source's. `catalog` and `trust_catalog` are as in `check_text`.
    """
    subject = QueryUnderAudit(query, source, sandbox, source_sandbox, catalog or load_catalog(), trust_catalog)
    return audit_record(subject).findings


def audit_record(subject: QueryUnderAudit) -> RecordFindings:
    if is_too_large(subject.query):
        return RecordFindings(check_text(subject.query), "unverified")
    findings = _program_findings(subject)
    if subject.source and any(finding.origin != "source" for finding in findings):
        findings = _with_origins(findings, subject, subject.source)
    on_text = _text_findings(subject, subject.query)
    if errors_in(on_text) and (constant := [program for program in subject.parsed_programs if program.is_constant]):
        findings, on_text = _blame_the_programs(subject, constant, findings, on_text)
    on_text += check_users_kinds(subject.query, subject.catalog, None, subject.sandbox_in_language)
    status = text_status(subject.query, on_text)
    return RecordFindings(findings + standing(on_text, status), status)


def _program_findings(subject: QueryUnderAudit) -> list[Finding]:
    return [finding for rule in rules_in("audit.queries.rules") for finding in rule(subject)]


def _text_findings(subject: QueryUnderAudit, query: Query) -> list[Finding]:
    return check_text(
        query,
        subject.source,
        sandbox=subject.sandbox_in_language,
        source_sandbox=subject.source_sandbox,
        catalog=subject.catalog,
        trust_catalog=subject.trust_catalog,
    )


def _with_origins(findings: list[Finding], subject: QueryUnderAudit, source: Query) -> list[Finding]:
    """A fault that the source's program has too is the source's."""
    sandbox = subject.sandbox if subject.sandbox and subject.sandbox.lang == source.lang else None
    original = replace(subject, query=source, source=None, sandbox=sandbox, source_sandbox=None)
    faults = {(fault.code, fault.ref) for fault in _program_findings(original)}
    return [replace(found, origin="source") if (found.code, found.ref) in faults else found for found in findings]


def _as_meant(subject: QueryUnderAudit, program: ReadProgram) -> str:
    """Only the benchmark's own slip is known well enough to hold a text to what was meant."""
    meant = mended(subject, program) if has_benchmarks_slip(program) else None
    return meant or UNREADABLE_PROGRAM


def _blame_the_programs(
    subject: QueryUnderAudit, constant: list[ReadProgram], findings: list[Finding], on_text: list[Finding]
) -> tuple[list[Finding], list[Finding]]:
    """Drop the errors that a text has only because of a slip in a program, and make that slip the error.

    A program that can never fail stays a warning unless the text asks for something in its place.
    """
    as_meant = {program.source: _as_meant(subject, program) for program in constant}
    programs = tuple(as_meant.get(source, source) for source in subject.query.programs)
    remaining = _text_findings(subject, replace(subject.query, programs=programs))
    if len(errors_in(remaining)) >= len(errors_in(on_text)):
        return findings, on_text
    if not any(error.span and error not in remaining for error in errors_in(on_text)):
        return findings, remaining
    blamed = {(NEVER_FAILS.name, program.field) for program in constant if not has_benchmarks_slip(program)}
    return [replace(f, severity="error") if (f.code, f.ref) in blamed else f for f in findings], remaining
