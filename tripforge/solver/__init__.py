"""Finding a plan for anyone's query, or proving that there is none."""

from tripforge.solver.solution import Solution
from tripforge.solver.solver import Solver

__all__ = ["Solution", "Solver"]
