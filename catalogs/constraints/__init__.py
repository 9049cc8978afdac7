"""The catalog of constraints: for each kind its parameters, program and wording, and how it is read off a plan."""

from catalogs.constraints.builtin import BUILTIN_KINDS, FAMILIES, KINDS, recognise, signature, template_catalog
from catalogs.constraints.compose import STYLES, Style, Wording, compose_text
from catalogs.constraints.context import Context
from catalogs.constraints.families.basic import basic_constraints
from catalogs.constraints.families.logic import either
from catalogs.constraints.habits import Habits
from catalogs.constraints.kind import TRICKY_TAGS, Constraint, Kind

__all__ = [
    "BUILTIN_KINDS",
    "FAMILIES",
    "KINDS",
    "STYLES",
    "TRICKY_TAGS",
    "Constraint",
    "Context",
    "Habits",
    "Kind",
    "Style",
    "Wording",
    "basic_constraints",
    "compose_text",
    "either",
    "recognise",
    "signature",
    "template_catalog",
]
