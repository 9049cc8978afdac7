"""Finding a plan for anyone's query, or proving that there is none."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tripforge.solver.solution import Solution
    from tripforge.solver.solver import Solver

__all__ = ["Solution", "Solver"]


def __getattr__(name: str) -> object:
    """Import on first use, so that the command's help stays quick."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{name.lower()}"), name)
