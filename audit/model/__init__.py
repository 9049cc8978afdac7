"""Auditing queries with a model, which must quote its evidence."""

from audit.model.opinion import Evidence, Opinion, ask_opinion
from audit.model.reaudit import Reaudit, reaudit
from audit.model.stage import MODEL_UNCHECKED, ModelAudit, ModelScopeOption, ReauditOption, Scope

__all__ = [
    "MODEL_UNCHECKED",
    "Evidence",
    "ModelAudit",
    "ModelScopeOption",
    "Opinion",
    "Reaudit",
    "ReauditOption",
    "Scope",
    "ask_opinion",
    "reaudit",
]
