"""The one text checker: it compares a query's Chinese or English text with its programs, clause by clause.

Its ways of reading names and figures, and the codes for their faults, also serve audits of other kinds of request.
"""

from audit.text.checker import LEFTOVER_CHINESE, TOO_LARGE, check_text, locate_programs
from audit.text.comparison import banned_names
from audit.text.names import find_names, squeeze
from audit.text.quantities import numbers_in, tokenize
from audit.text.reading import MAX_TEXT_CHARACTERS, is_free_form, is_too_large
from audit.text.rules.additions import ADDED
from audit.text.rules.ending import TRUNCATED
from audit.text.rules.header import CITY, PEOPLE
from audit.text.rules.names import NAME_MISMATCH, NAME_SPACING
from audit.text.rules.values import DROPPED, NUMBER, TIME
from audit.text.tokens import Span

__all__ = [
    "ADDED",
    "CITY",
    "DROPPED",
    "LEFTOVER_CHINESE",
    "MAX_TEXT_CHARACTERS",
    "NAME_MISMATCH",
    "NAME_SPACING",
    "NUMBER",
    "PEOPLE",
    "TIME",
    "TOO_LARGE",
    "TRUNCATED",
    "Span",
    "banned_names",
    "check_text",
    "find_names",
    "is_free_form",
    "is_too_large",
    "locate_programs",
    "numbers_in",
    "squeeze",
    "tokenize",
]
