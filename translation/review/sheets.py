"""Decisions through a spreadsheet, as xlsx or CSV."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from audit.findings import Finding
from audit.queries.rules.source import TRIP_CHANGED
from translation.repair.edits import edited, with_trip
from translation.repair.repairer import Repair
from translation.review.decisions import Decision, fingerprint
from translation.review.desk import Desk, UnderReview
from tripforge.errors import did_you_mean
from tripforge.extras import from_extra
from tripforge.hashing import digest
from tripforge.queries import Query
from tripforge.reading import refuse_newer
from tripforge.tables import Row, iter_table
from tripforge.writing import csv_text

# Column widths in characters, in the sheet's order.
_COLUMNS = {
    "uid": 23,
    "decision": 10,
    "findings": 48,
    "source_text": 40,
    "text": 56,
    "new_text": 56,
    "proposal": 36,
    "note": 24,
    "programs": 70,
    "new_programs": 70,
    "key": 20,
}
_SHEET = "Review"
_REQUIRED = ("key", "decision", "new_text")
_EDITABLE = ("decision", "new_text", "new_programs", "note")
_ACTIONS = ("accept", "keep", "edit")
_CELL_LIMIT = 32_000  # Excel's is 32,767
_PROGRAM_BREAK = "\n# ---\n"
# Excel turns a long uid in a CSV file into 2.02503E+19, so rows are known by a key that cannot pass for a number.
# Its parts: the format, the uid, the record's version, a digest of the proposal, and the codes that `keep` and
# `accept` would decide. Format 1 has no codes.
_KEY = re.compile(r"v(\d{1,6})/([^/]+)/([0-9a-f]{16}(?:\.[0-9a-f]{8})?)/([0-9a-f]{8})(?:/([\w+-]*)/([\w+-]*))?")
_KEY_VERSION = 2
_FORMULA = re.compile(r"'*\s*[=+\-@]")


def workbook_bytes(desk: Desk, cases: Iterable[UnderReview], code: str) -> bytes:
    return _workbook(_rows(desk, cases, code))


def csv_bytes(desk: Desk, cases: Iterable[UnderReview], code: str) -> bytes:
    return spreadsheet_csv(_rows(desk, cases, code)).encode()


def _rows(desk: Desk, cases: Iterable[UnderReview], code: str) -> list[list[str]]:
    return [list(_COLUMNS), *(_row(desk, case, code) for case in cases)]


def spreadsheet_csv(rows: Iterable[Sequence[str]]) -> str:
    """CSV that Excel opens as UTF-8, with an apostrophe before each cell that it would run as a formula."""
    return "\ufeff" + csv_text([f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in rows)


def _row(desk: Desk, case: UnderReview, code: str) -> list[str]:
    query, source, repair = case.query, case.given.source, desk.proposal(case, code)
    proposed = repair.query if repair else query
    offered = [_fitting(proposed.text), _fitting(_PROGRAM_BREAK.join(proposed.programs))]
    findings = [found for found in case.open_findings if code in ("", found.code)]
    shown_codes = "+".join(sorted({found.code for found in findings})) or code
    mended_codes = "+".join(repair.codes) if repair else ""
    cells = {
        "uid": query.uid,
        "findings": "\n".join(_in_words(desk, found) for found in findings),
        "source_text": source.text if source else "",
        "text": query.text,
        "new_text": offered[0],
        "proposal": _proposal_words(desk, case, repair) if repair else "",
        "programs": _PROGRAM_BREAK.join(query.programs),
        "new_programs": offered[1],
        "key": f"v{_KEY_VERSION}/{query.uid}/{case.version}/{_offer_mark(offered)}/{shown_codes}/{mended_codes}",
    }
    return [cells.get(name, "")[:_CELL_LIMIT] for name in _COLUMNS]


def _proposal_words(desk: Desk, case: UnderReview, repair: Repair) -> str:
    others = desk.also_rewritten(case, repair)
    return f"{repair.describe()} It also mends {', '.join(others)}." if others else repair.describe()


def _in_words(desk: Desk, finding: Finding) -> str:
    return f"{finding.severity} {finding.code} in {desk.inputs.field_name(finding.ref)}: {finding.message}"


def _fitting(text: str) -> str:
    """An empty cell leaves its field alone, which is safer than one cut short."""
    return text if len(text.encode("utf-16-le")) <= 2 * _CELL_LIMIT else ""


def _plain(cell: str) -> str:
    return re.sub(r"\r\n?", "\n", cell).strip()


def _offer_mark(cells: Iterable[str]) -> str:
    return digest(*map(_plain, cells))[:8]


def _workbook(rows: Sequence[Sequence[str]]) -> bytes:
    with from_extra("review", "Writing an xlsx file"):
        from xlsxwriter import Workbook

    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet(_SHEET)
        text = {"num_format": "@", "text_wrap": True, "valign": "top"}
        editable = text | {"bg_color": "#FFF8E1", "border": 1, "border_color": "#DDDDDD"}
        for column, (name, width) in enumerate(_COLUMNS.items()):
            sheet.set_column(column, column, width, book.add_format(editable if name in _EDITABLE else text))
        sheet.set_row(0, None, book.add_format({"bold": True, "bg_color": "#DFE3E8"}))
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take this for its own markup
                    cell += " "
                if cell:
                    sheet.write_string(number, column, cell)
        sheet.freeze_panes(1, 2)
        sheet.autofilter(0, 0, len(rows) - 1, len(_COLUMNS) - 1)
        sheet.data_validation(1, 1, len(rows), 1, {"validate": "list", "source": list(_ACTIONS)})
        sheet.ignore_errors({"number_stored_as_text": f"A1:A{len(rows)}"})
    return buffer.getvalue()


def _read_rows(file: Path) -> Iterator[Row]:
    rows = iter_table(file, _REQUIRED, tuple(_COLUMNS), count_rows=True, sheet=_SHEET)
    if file.suffix.lower() == ".xlsx":
        return rows
    return (Row(row.line, {name: _unguarded(cell) for name, cell in row.cells.items()}) for row in rows)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_sheet(desk: Desk, file: Path) -> tuple[list[Decision], list[str]]:
    """The decisions in a sheet, and a message for each row that is damaged."""
    by_uid: dict[str, list[tuple[str, Decision]]] = {}
    decisions, problems = [], []
    for row in _read_rows(file):
        try:
            decision = _decision(desk, row.cells)
        except _BadRow as problem:
            problems.append(f"{file}, row {row.line}: {problem}")
            continue
        if decision and decision.action == "note":
            decisions.append(decision)
        elif decision:
            by_uid.setdefault(decision.uid, []).append((str(row.line), decision))
    for uid, rows in by_uid.items():
        if len({(decision.text, decision.programs, decision.kept) for _, decision in rows}) == 1:
            _, first = rows[0]
            decisions.append(first)
        else:
            lines = " and ".join(line for line, _ in rows)
            problems.append(f"{file}, rows {lines}: {uid} is decided in different ways. Keep one row.")
    return decisions, problems


class _BadRow(Exception):
    pass


class _FilledRow(NamedTuple):
    uid: str
    seen: str  # the record's version when the sheet was exported
    action: str  # empty if the row is not decided
    is_retyped: bool  # whether the proposal was changed
    shown_codes: list[str]
    mended_codes: list[str]
    is_older: bool  # its key is of format 1

    def shows(self, case: UnderReview) -> bool:
        """Whether the row has the record's present text and programs."""
        return self.seen.partition(".")[0] == fingerprint(case.query)

    def version_seen(self, case: UnderReview) -> str:
        """A key of format 1 tells only the content, so the one later decision that it cannot show is a keep."""
        was_kept = case.decision is not None and case.decision.action == "keep"
        return case.version if self.is_older and self.shows(case) and not was_kept else self.seen


def _filled_row(cells: dict[str, str]) -> _FilledRow | None:
    """None for a row that is about no record, such as a line of remarks."""
    action = cells["decision"].strip().lower()
    if version := re.match(r"v(\d{1,6})/", cells["key"].strip()):
        refuse_newer(int(version[1]), _KEY_VERSION, "The sheet")
    if not (key := _KEY.fullmatch(cells["key"].strip())):
        if action or cells["key"].strip():
            raise _BadRow(f"the key {cells['key']!r} is damaged. Copy the cell from a new export.")
        return None
    key_version, uid, seen, offer_mark, shown, mended = key.groups("")
    is_retyped = "new_programs" in cells and _offer_mark([cells["new_text"], cells["new_programs"]]) != offer_mark
    if is_retyped and action in ("", "keep"):
        raise _BadRow(f"{uid} was edited, but its decision is {action or 'empty'}. Write `edit`, or undo the edit.")
    if action and action not in _ACTIONS:
        raise _BadRow(f"{uid} has the decision {action!r}, not accept, keep or edit.{did_you_mean(action, _ACTIONS)}")
    shown_codes, mended_codes = ([*filter(None, codes.split("+"))] for codes in (shown, mended))
    return _FilledRow(uid, seen, action, is_retyped, shown_codes, mended_codes, key_version == "1")


def _decision(desk: Desk, cells: dict[str, str]) -> Decision | None:
    if not (row := _filled_row(cells)):
        return None
    case, note = desk.cases.get(row.uid), _plain(cells.get("note", ""))
    if case and row.shows(case):
        _check_fixed_cells(desk, case.query, cells)
    if not row.action and not note:
        return None
    if case is None:
        raise _BadRow(f"{row.uid} is not among the queries.")
    typed = [_plain(cells.get(name, "")) for name in ("new_text", "new_programs")]
    row_id = digest("sheet", cells["key"].strip(), row.action, typed)[:16]
    if not row.action or (row_id, row.uid) in desk.history.positions:  # then only its note can be new
        return _new_note(desk, case, note, row_id)
    decide = partial(desk.decision, case, note=note, seen=row.version_seen(case), id=row_id)
    if row.action == "keep":
        return decide("keep", None, row.shown_codes)
    query = _as_typed(case.query, *typed)
    if row.is_retyped:
        return decide("edit", query, row.shown_codes)
    return decide("accept", _with_proposed_trip(desk, case, query, row) if row.shows(case) else query, row.mended_codes)


def _new_note(desk: Desk, case: UnderReview, note: str, row_id: str) -> Decision | None:
    if not note or any(made.note == note for made in desk.history.actions.get(row_id, ())):
        return None
    return desk.decision(case, "note", note=note, id=digest("note", case.query.uid, note)[:16])


def _with_proposed_trip(desk: Desk, case: UnderReview, query: Query, row: _FilledRow) -> Query:
    """A proposal may also mend the trip's fields, which have no cells."""
    if TRIP_CHANGED.name in row.mended_codes and (repair := desk.proposal(case, TRIP_CHANGED.name)):
        query = with_trip(query, repair.query.trip)
    if query is case.query:
        remedy = "Edit them, or write `keep`."
        raise _BadRow(f"{row.uid} says {row.action}, but new_text and new_programs change nothing. {remedy}")
    return query


def _check_fixed_cells(desk: Desk, query: Query, cells: dict[str, str]) -> None:
    """Catch work that would be lost: an edit in the wrong column, or columns sorted apart from each other."""
    shown = cells.get("uid", "").strip()
    if shown != query.uid and shown in desk.cases and not query.uid.endswith(shown):
        raise _BadRow(f"the uid is {shown} but the key is that of {query.uid}. Were the columns sorted apart?")
    for name, value in (("text", query.text), ("programs", _PROGRAM_BREAK.join(query.programs))):
        if cells.get(name, "").strip() and _plain(cells[name]) != _plain(value[:_CELL_LIMIT]):
            raise _BadRow(f"{query.uid} was changed in the column {name}. Put it back, and edit new_{name}.")


def _as_typed(query: Query, text: str, programs: str) -> Query:
    """The record as the cells have it. What differs only as a spreadsheet would make it differ stays as it was."""
    known = {_plain(value): value for value in (query.text, *query.programs)}
    typed = [_plain(part) for part in re.split(r"(?m)^# ---[ \t]*$", _plain(programs)) if part.strip()]
    return edited(query, known.get(_plain(text), _plain(text)) or None, [known.get(p, p) for p in typed] or None)
