"""The one text checker: it compares a query's Chinese or English text with its programs, clause by clause.

Its ways of reading names and figures, and the codes for their faults, also serve audits of other kinds of request.
"""

from audit.text.checker import LEFTOVER_CHINESE, TOO_LARGE, check_text, locate_programs, verify_text
from audit.text.comparison import banned_names
from audit.text.lexicon import label_key
from audit.text.names import find_names, squeeze
from audit.text.quantities import numbers_in, tokenize
from audit.text.reading import MAX_TEXT_CHARACTERS, is_free_form, is_too_large
from audit.text.rules.additions import ADDED
from audit.text.rules.ending import TRUNCATED
from audit.text.rules.header import CITY, PEOPLE
from audit.text.rules.names import NAME_MISMATCH, NAME_SPACING
from audit.text.rules.precision import FLOAT_NOISE, NOISY_NUMBER
from audit.text.rules.values import DROPPED, NUMBER, TIME
from audit.text.tokens import Span
from audit.text.verdict import UNVERIFIED, Status, Verdict, status_of

__all__ = [
    "ADDED",
    "CITY",
    "DROPPED",
    "FLOAT_NOISE",
    "LEFTOVER_CHINESE",
    "MAX_TEXT_CHARACTERS",
    "NAME_MISMATCH",
    "NAME_SPACING",
    "NOISY_NUMBER",
    "NUMBER",
    "PEOPLE",
    "TIME",
    "TOO_LARGE",
    "TRUNCATED",
    "UNVERIFIED",
    "Span",
    "Status",
    "Verdict",
    "banned_names",
    "check_text",
    "find_names",
    "is_free_form",
    "is_too_large",
    "label_key",
    "locate_programs",
    "numbers_in",
    "squeeze",
    "status_of",
    "tokenize",
    "verify_text",
]
