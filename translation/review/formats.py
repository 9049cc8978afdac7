"""The files that decisions can be made in, by the endings of their names."""

from collections.abc import Callable, Iterable
from pathlib import Path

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
}
WRITERS: dict[str, Writer] = {".xlsx": workbook_bytes, ".csv": csv_bytes}
