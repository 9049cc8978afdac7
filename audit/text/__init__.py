"""The one text checker: it compares a query's Chinese or English text with its programs, clause by clause."""

from audit.text.checker import check_text, locate_programs
from audit.text.quantities import numbers_in

__all__ = ["check_text", "locate_programs", "numbers_in"]
