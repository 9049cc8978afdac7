"""Auditing a sandbox, and its two languages against each other."""

from audit.sandbox.database import Fault
from audit.sandbox.run import audit_sandbox, sandbox_report

__all__ = ["Fault", "audit_sandbox", "sandbox_report"]
