"""Auditing anyone's queries: programs, text, source and sandbox."""

from audit.queries.inputs import Sandboxes, pair_with_source
from audit.queries.record import audit_query
from audit.queries.run import Audited, QueryAudit, Stage, audit_queries

__all__ = ["Audited", "QueryAudit", "Sandboxes", "Stage", "audit_queries", "audit_query", "pair_with_source"]
