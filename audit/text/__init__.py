"""The one reader of Chinese and English requests, and the checker that compares a reading with programs.

Its ways of reading names and figures, and the codes for their faults, also serve audits of other kinds of request.
"""

from audit.text.checker import check_text, is_too_large, locate_programs, verify_text
from audit.text.codes import (
    ADDED,
    CITY,
    DROPPED,
    FLOAT_NOISE,
    LEFTOVER_CHINESE,
    NAME_MISMATCH,
    NAME_SPACING,
    NUMBER,
    PEOPLE,
    TIME,
    TOO_LARGE,
    TRUNCATED,
    UNVERIFIED,
)
from audit.text.comparing.spelling import NOISY_NUMBER
from audit.text.comparing.subject import is_free_form
from audit.text.labels import label_key
from audit.text.names import find_names, squeeze
from audit.text.reader.model import Choice, Reading, TripReading, Wish
from audit.text.reader.read import MAX_TEXT_CHARACTERS, bound_of, language_of, numbers_in, read_text, tokenize
from audit.text.reader.tokens import Span
from audit.text.verdict import Status, Verdict, status_of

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
    "Choice",
    "Reading",
    "Span",
    "Status",
    "TripReading",
    "Verdict",
    "Wish",
    "bound_of",
    "check_text",
    "find_names",
    "is_free_form",
    "is_too_large",
    "label_key",
    "language_of",
    "locate_programs",
    "numbers_in",
    "read_text",
    "squeeze",
    "status_of",
    "tokenize",
    "verify_text",
]
