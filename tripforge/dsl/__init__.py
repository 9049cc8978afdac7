"""The constraint language: small Python programs, checked, compiled once and run within bounds."""

from tripforge.dsl.functions import FUNCTIONS
from tripforge.dsl.syntax import ProgramError, parse_program, repair_apostrophes

__all__ = ["FUNCTIONS", "ProgramError", "parse_program", "repair_apostrophes"]
