"""The files that decisions can be made in, by the endings of their names."""

from collections.abc import Callable, Iterable
from pathlib import Path

from translation.exchange.terms import read_terms, terms_bytes
from translation.exchange.xliff import read_xliff, xliff_bytes
from translation.review.adjudication import read_adjudication
from translation.review.cases import UnderReview
from translation.review.decisions import Decision
from translation.review.desk import Desk
from translation.review.sheets import csv_bytes, read_sheet, workbook_bytes

# Gives a file's decisions, not yet recorded, and a message for each part of it that is damaged.
Reader = Callable[[Desk, Path], tuple[list[Decision], list[str]]]
# Takes the records to show and the one kind of finding to decide, if there is only one.
Writer = Callable[[Desk, Iterable[UnderReview], str], bytes]

READERS: dict[str, Reader] = {
    ".xlsx": read_sheet,
    ".csv": read_sheet,
    ".tsv": read_sheet,
    ".txt": read_sheet,
    ".json": read_adjudication,
    ".xlf": read_xliff,
    ".xliff": read_xliff,
    ".tbx": read_terms,
}
WRITERS: dict[str, Writer] = {
    ".xlsx": workbook_bytes,
    ".csv": csv_bytes,
    ".xlf": xliff_bytes,
    ".xliff": xliff_bytes,
    ".tbx": terms_bytes,
}
