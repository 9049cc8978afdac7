"""From an agent's text report to a plan. Nothing is invented, and every value points to its line."""

from .parser import convert_report, plan_blocks
from .result import Conversion, Problem

__all__ = ["Conversion", "Problem", "convert_report", "plan_blocks"]
