"""The constraint language: small Python programs, checked, compiled once and run within bounds."""

from tripforge.dsl.functions import FUNCTIONS
from tripforge.dsl.literals import Lifted, lift_literals
from tripforge.dsl.program import Outcome, Program, compile_program
from tripforge.dsl.syntax import ProgramError, parse_program, repair_apostrophes

__all__ = [
    "FUNCTIONS",
    "Lifted",
    "Outcome",
    "Program",
    "ProgramError",
    "compile_program",
    "lift_literals",
    "parse_program",
    "repair_apostrophes",
]
