"""The constraint language: small Python programs, checked, compiled once and run within bounds."""

from tripforge.dsl.budget import QueryBudget
from tripforge.dsl.functions import FUNCTIONS
from tripforge.dsl.literals import Lifted, lift_literals
from tripforge.dsl.program import Outcome, OwnFault, Program, Trace, compile_program
from tripforge.dsl.syntax import ProgramError, parse_program, repair_apostrophes

__all__ = [
    "FUNCTIONS",
    "Lifted",
    "Outcome",
    "OwnFault",
    "Program",
    "ProgramError",
    "QueryBudget",
    "Trace",
    "compile_program",
    "lift_literals",
    "parse_program",
    "repair_apostrophes",
]
