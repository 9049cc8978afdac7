"""The audit of one record."""

from dataclasses import replace

from audit.discovery import rules_in
from audit.findings import Finding
from audit.queries.subject import QueryUnderAudit
from audit.text import check_text, is_too_large
from tripforge.queries import Query
from tripforge.sandbox import Sandbox


def _program_findings(subject: QueryUnderAudit) -> list[Finding]:
    return [finding for rule in rules_in("audit.queries.rules") for finding in rule(subject)]


def _with_origins(findings: list[Finding], source: Query, sandbox: Sandbox | None) -> list[Finding]:
    """A fault that the source's program has too is the source's."""
    in_language = sandbox if sandbox and sandbox.lang == source.lang else None
    faults = {(fault.code, fault.field) for fault in _program_findings(QueryUnderAudit(source, None, in_language))}
    return [replace(found, origin="source") if (found.code, found.field) in faults else found for found in findings]


def audit_query(
    query: Query,
    source: Query | None = None,
    sandbox: Sandbox | None = None,
    *,
    source_sandbox: Sandbox | None = None,
    trust_catalog: bool = True,
) -> list[Finding]:
    """Every rule's findings for one query: on its programs, then on its text.

    `source` is its original. `sandbox` is in the query's language, or Chinese for an English query, which then has
    its hotels and labels checked. With the Chinese `source_sandbox` beside an English one, its places are compared
    with the source's. `trust_catalog` is as in `check_text`.
    """
    if is_too_large(query):
        return check_text(query)
    findings = _program_findings(QueryUnderAudit(query, source, sandbox, source_sandbox))
    if source and any(finding.origin != "source" for finding in findings):
        findings = _with_origins(findings, source, sandbox)
    return findings + check_text(query, source, trust_catalog=trust_catalog)
