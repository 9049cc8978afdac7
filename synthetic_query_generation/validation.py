"""Upstream's names for judging one plan."""

from collections.abc import Iterable

from tripforge.cities import Lang
from tripforge.dsl import compile_program
from tripforge.evaluator import Evaluator
from tripforge.plans import Plan, trip_of
from tripforge.sandbox import open_sandbox
from tripforge.sandbox.locate import SandboxSource


def validate_constraints(plan: Plan, codes: Iterable[str], lang: Lang, sandbox: SandboxSource = None) -> list[bool]:
    """Whether each program holds on the plan."""
    world = open_sandbox(sandbox, lang)
    return [compile_program(code).holds(plan, world) for code in codes]


def seed_plan_commonsense_errors(plan: Plan, lang: Lang, sandbox: SandboxSource = None) -> list[str]:
    """Why the plan fails the schema or commonsense; empty if it is valid."""
    evaluator = Evaluator(open_sandbox(sandbox, lang))
    return list(map(str, evaluator.schema(plan) or evaluator.commonsense(trip_of(plan), plan)))
