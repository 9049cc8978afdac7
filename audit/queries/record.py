"""The audit of one record."""

from collections import Counter
from dataclasses import replace

from audit.discovery import rules_in
from audit.findings import Finding
from audit.queries.case import Case
from audit.queries.rules.syntax import SYNTAX
from audit.text import check_text
from audit.text.checker import is_too_large
from audit.text.rules.additions import ADDED
from tripforge.queries import Query
from tripforge.sandbox import Sandbox


def _program_findings(case: Case) -> list[Finding]:
    return [finding for rule in rules_in("audit.queries.rules") for finding in rule(case)]


def _with_origins(findings: list[Finding], source: Query, sandbox: Sandbox | None) -> list[Finding]:
    """A fault that the source's program has too is the source's."""
    in_language = sandbox if sandbox and sandbox.lang == source.lang else None
    faults = Counter((fault.code, fault.field) for fault in _program_findings(Case(source, None, in_language)))
    return [replace(found, origin="source") if faults[found.code, found.field] else found for found in findings]


def audit_query(
    query: Query, source: Query | None = None, sandbox: Sandbox | None = None, *, trust_catalog: bool = True
) -> list[Finding]:
    """Every rule's findings for one query: on its programs, then on its text.

    `source` is its original. `sandbox` is in the query's language, or Chinese for an English query, which then has
    its hotels and labels checked.
    """
    if is_too_large(query):
        return check_text(query)
    case = Case(query, source, sandbox)
    findings = _program_findings(case)
    if source and any(finding.origin != "source" for finding in findings):
        findings = _with_origins(findings, source, sandbox)
    in_text = check_text(query, source, trust_catalog=trust_catalog)
    if len(case.programs) < len(query.programs) and any(finding.code == SYNTAX.name for finding in findings):
        # The clause of a program that cannot be read is not an addition.
        in_text = [finding for finding in in_text if finding.code not in (ADDED.name, "and_made_or")]
    return findings + in_text
