"""The glossary of a review as TBX. An edited term comes back as a decision to rename it."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from translation.exchange.tbx import tbx_bytes
from translation.glossary.entries import Term
from translation.glossary.ordering import count_uses, review_order
from translation.glossary.sheet import SheetLine, read_sheet, sheet_rows
from translation.review.cases import UnderReview
from translation.review.decisions import Decision
from translation.review.desk import Desk
from tripforge.errors import InputError
from tripforge.hashing import digest


def terms_bytes(desk: Desk, cases: Iterable[UnderReview], code: str) -> bytes:
    """Every name, whichever records are chosen, in the order of review."""
    entries = [entry for entry in desk.names.entries() if entry.term.kind != "dish"]
    uses = count_uses(entries, (case.query for case in desk.cases.values()), desk.repairer.cities)
    return tbx_bytes(sheet_rows(review_order(entries, uses), uses=uses))


def _renaming(desk: Desk, line: SheetLine) -> Decision:
    term, english = line.entry.term, line.entry.en
    current = desk.names.entry(term).en
    seen = current if line.was_written_with(current) else "another name"
    note = line.remarks.get("comment", "")
    return desk.renaming(term, english, note, seen=seen, id=digest("tbx", term, line.seal, english)[:16])


def read_terms(desk: Desk, file: Path) -> tuple[list[Decision], list[str]]:
    """A rename for each term that was edited, and a message for each that cannot be one."""
    by_name: dict[str, list[Term]] = defaultdict(list)
    for entry in desk.names.entries():
        by_name[entry.term.zh].append(entry.term)
    decisions, problems = [], []
    for line in read_sheet(file, desk.repairer.cities, by_name.__getitem__):
        try:
            if line.edited:
                decisions.append(_renaming(desk, line))
        except InputError as error:
            problems.append(f"{line.where}: {error}")
    return decisions, problems
