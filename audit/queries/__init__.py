"""Auditing anyone's queries: programs, text, source and sandbox."""

from audit.queries.inputs import Sandboxes, pair_with_source
from audit.queries.record import audit_query
from audit.queries.run import QueryAudit, audit_queries
from audit.queries.stages import Audited, Stage

__all__ = ["Audited", "QueryAudit", "Sandboxes", "Stage", "audit_queries", "audit_query", "pair_with_source"]
